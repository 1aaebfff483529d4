"""What a policy may ask of the training data, whether that is in memory or on Dask."""

from collections.abc import Callable
from typing import Any, Protocol, Self

import numpy as np

from .._base import Array
from .._data.objects import Objects
from ..metrics import Metric
from .batches import Batches
from .training_set import TrainingSet
from .view import Prototypes, View


def sample_size(n_features: int | None) -> int:
    """How many objects a learned metric and the default prototypes may look at."""
    return int(np.clip(4_000_000 // (n_features or 1), 5000, 20_000))


class TrainingData(Protocol):
    @property
    def metric(self) -> Metric:
        """The fitted metric."""

    @property
    def classes(self) -> Array | None: ...

    @property
    def class_counts(self) -> Array: ...

    @property
    def class_totals(self) -> Array:
        """The weight of each class."""

    @property
    def n_features(self) -> int | None: ...

    def __len__(self) -> int: ...

    def record_schema(self, model: Any, X: Any) -> None:
        """Give a model the number and the names of the features in X."""

    def under_fitted(self, metric: Metric) -> Self:
        """The same objects under a metric that needs no more fitting."""

    def converted(self, convert: Callable[[Any], Objects], n_features: int, metric: Metric) -> Self:
        """The objects as the rows that `convert` makes of them, under a metric that needs no fitting."""

    def sample(self, size: int) -> TrainingData:
        """A stratified sample. Prototypes that are chosen from it have their indices in the whole set."""

    def reweighted(self, weigh: Callable[[Array, Array], Array]) -> Self:
        """Each weight times `weigh(positions, labels)`, with each class as heavy as now. A factor of 0 drops a row."""

    def apply[Result](self, function: Callable[[TrainingSet], Result]) -> Result:
        """Run a function where the objects are. They must be few enough for one process, as a sample is."""

    def choose(self, selector: Any) -> Prototypes:
        """Run a selector on all the objects."""

    def in_model_order(self, prototypes: Prototypes) -> Prototypes:
        """Chosen prototypes, in the order in which a model keeps them."""

    def batches(self, view: View) -> Batches:
        """All the objects' features under a view."""

    def in_memory(self, refusal: str) -> TrainingSet:
        """The whole set, or a ValueError if it must not be gathered. `refusal` says what to do instead."""
