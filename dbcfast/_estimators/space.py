"""The transformer into dissimilarity space."""

from functools import partial
from typing import Any, Self

from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from .._base import Array
from .._base.model import State, atomic_fit
from .._data.objects import Objects
from .._data.targets import TargetReader
from .._defaults.choice import are_classes, policy_for, spaces_metric
from .._training.view import View
from .base import PrototypeEstimator


class DissimilaritySpace(ClassNamePrefixFeaturesOutMixin, TransformerMixin, PrototypeEstimator):
    """Describe each object by its dissimilarities to some prototypes.

    Parameters
    ----------
    metric : str, Metric or callable, default="euclidean"
        See `dbcfast.metrics`. With "precomputed", X is square at `fit`. Later it has a column for each training
        object, or only the columns `prototype_indices_`, in that order.
    prototypes : "auto", "all", int or selector, default="auto"
        "auto" and a count give k-means in each class for vectors. Other objects are all kept up to 2,000, and
        chosen as for the classifier (without labels, by `KCentres`) beyond that or under a count.
        Under "series", they give 2,048 or that many short pieces, and a feature is a series' least distance to one.
    random_state : int, RandomState or None, default=0
        Also serves a selector that has none of its own.
    n_jobs : int, optional
        Threads. By default every core that the process may use.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    prototype_labels_ : ndarray or None
        The class of each prototype.

    Examples
    --------
    >>> DissimilaritySpace("levenshtein").fit(["cat", "dog"]).transform(["cot"])
    array([[1., 2.]])
    """

    def __init__(
        self,
        metric: Any = "euclidean",
        prototypes: Any = "auto",
        *,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.metric = metric
        self.prototypes = prototypes
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @atomic_fit
    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the metric and choose the prototypes. Without classes in y, all objects count as one class.

        y may be a regressor's target. Numbers are not taken for classes if some are not whole, if there are more
        distinct ones than a count of prototypes, or if there are over 20 and a quarter of them occur only once. Under
        "auto", whole numbers are always classes for up to 500 objects, and never if over 500 are distinct.
        """
        read_targets = TargetReader(are_classes=partial(are_classes, self.prototypes))
        data = self._read(X, y, spaces_metric(self, X), read_targets)
        self.view_ = policy_for(data, classifies=False)(self.prototypes).view(data)
        self.prototype_labels_ = self.view_.prototypes.label_names(data.classes)
        return self

    def transform(self, X: Any) -> Array:
        """The (objects, prototypes) matrix. For a Dask array, a lazy one."""
        return self._map(X, DissimilaritySpace._measure)

    def _measure(self, objects: Objects, n_jobs: int | None, out: Array | None) -> Array:
        return self.view_.measure(objects, n_jobs).fill(out)

    def _first_view(self) -> View:
        return self.view_

    def _row_bytes(self, objects: Objects) -> int:
        return self.view_.row_bytes(objects, 1)

    @property
    def _n_features_out(self) -> int:
        return len(self._fitted_view())

    def _migrate(self, state: State, version: int) -> State:
        return {"view_" if name == "representation_" else name: value for name, value in state.items()}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
