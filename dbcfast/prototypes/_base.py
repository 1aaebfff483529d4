"""What all prototype schemes share."""

import copy
from typing import Any, ClassVar, Self

from sklearn.utils import Tags

from .._base import Array
from .._base.model import Model, atomic_fit
from .._data.frame import frame_like, is_frame, rows_of, series_like
from .._data.targets import TargetReader
from .._training.training_set import TrainingSet
from .._training.view import Prototypes
from ..metrics import MetricLike
from ..metrics._table import traits_of


class Selector(Model):
    """Base class of the schemes that select or create prototypes.

    A selecting method defines `select`. One that creates prototypes, or runs other schemes, defines `make`.
    Parameters named `metric`, `random_state` and `n_jobs` override the enclosing estimator's unless they are None.

    Attributes
    ----------
    prototypes_ : ndarray
        The prototypes, indexed like the objects. For a given matrix, their column numbers.
    prototype_labels_ : ndarray or None
        Their labels, or None if there were none.
    prototype_indices_ : ndarray or None
        Their rows in the training set, or None if they were created.
    """

    needs_labels: ClassVar[bool] = False
    _takes_sparse: ClassVar[bool] = True

    def select(self, data: TrainingSet) -> Array:
        """The positions of the objects to keep, from `data.dissimilarities` and `data.labels`."""
        raise NotImplementedError(f"{type(self).__name__} must define `select` or `make`.")

    def _among(self, positions: Array) -> Self:
        """The selector for when only the objects at these positions are left."""
        return self

    def make(self, data: TrainingSet) -> Prototypes:
        """The prototypes themselves. `data.choose(selector)` runs another scheme, and `data.take` keeps objects."""
        return data.take(self.select(data))

    def input_metric(self) -> MetricLike | None:
        """The metric that says what kind of objects `fit` takes: this scheme's own, or else an inner scheme's."""
        values = self.get_params(deep=False).values()
        inner = [item for value in values for item in (value if isinstance(value, list | tuple) else [value])]
        metrics = [
            getattr(self, "metric", None),
            *(item.input_metric() for item in inner if isinstance(item, Selector)),
        ]
        return next((metric for metric in metrics if metric is not None), None)

    def _usual_metric(self, X: Any) -> MetricLike:
        return "euclidean"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose prototypes from the objects X with labels y."""
        self._fit(X, y)
        return self

    def fit_resample(self, X: Any, y: Any = None) -> tuple[Any, Any]:
        """Fit, and return the prototypes and their labels.

        A frame or a series gives its own kind, and selected rows keep their index and types. A given matrix gives the
        square part among the prototypes.
        """
        data = self._fit(X, y)
        indices, labels = self.prototype_indices_, copy.copy(self.prototype_labels_)
        if indices is None:
            return frame_like(X, self.prototypes_) if is_frame(X) else self.prototypes_.copy(), series_like(y, labels)
        own_labels = rows_of(y, indices)
        return data.collection.as_given(X, indices), labels if own_labels is None else own_labels

    @atomic_fit
    def _fit(self, X: Any, y: Any) -> TrainingSet:
        read_targets = TargetReader(min_classes=2 if self.needs_labels and y is not None else 1)
        data = TrainingSet.from_input(X, y, self.input_metric() or self._usual_metric(X), read_targets)
        data.record_schema(self, X)
        chosen = data.choose(self)
        self.prototypes_ = chosen.objects
        self.prototype_labels_ = chosen.label_names(data.classes)
        self.prototype_indices_ = chosen.indices
        return data

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.needs_labels
        traits_of(self.input_metric() or "euclidean")._describe(tags.input_tags)
        tags.input_tags.sparse &= self._takes_sparse
        return tags
