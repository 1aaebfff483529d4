"""Exact nearest neighbours under any metric, with scikit-learn's interface."""

import math
import numbers
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from ._base import Array
from ._base.memory import row_blocks
from ._base.model import atomic_fit
from ._base.parameters import check_choice, check_count
from ._data.objects import Objects, object_array
from ._data.targets import encode_labels
from ._defaults.policies import all_objects
from ._estimators.base import PrototypeEstimator
from ._search.dissimilarities import Dissimilarities
from ._training.training_set import TrainingSet
from ._training.view import View
from .metrics import MetricLike
from .metrics._table import with_keywords

__all__ = ["KNeighborsClassifier", "NearestNeighbors"]

_TRIAL_ROWS = 16


class _Neighbors(PrototypeEstimator):
    """Every training object is a prototype."""

    n_neighbors: int
    algorithm: str
    p: float
    metric_params: dict[str, Any] | None

    def _metric(self) -> MetricLike:
        keywords = {"p": self.p} if isinstance(self.metric, str) and self.metric == "minkowski" else {}
        keywords |= self.metric_params or {}
        return with_keywords(self.metric, keywords) if keywords else self.metric

    def _index(self, X: Any) -> None:
        """No label shapes the metric, so that it is that of `pairwise`."""
        check_choice(self.algorithm, "algorithm", ("auto", "ball_tree", "kd_tree", "brute"))
        k = check_count(self.n_neighbors, "n_neighbors")
        data = TrainingSet.from_input(X, None, self._metric(), random_state=0, n_jobs=self.n_jobs)
        data.record_schema(self, X)
        self.view_, self.n_samples_fit_ = View(data.metric, all_objects(data)), len(data)
        self.prototype_labels_ = None
        # A given matrix's prototypes are only the numbers of its columns.
        self._matrix_ = data.objects.copy() if data.collection.is_pairwise else None
        if not data.metric.costly and self._matrix_ is None:
            trial = data.collection.take(np.arange(0, len(data), 1 + len(data) // _TRIAL_ROWS))
            self.view_.measure(trial, 1).prepare_search(k + 1)

    def _first_view(self) -> View:
        return self.view_

    def _own(self) -> Dissimilarities:
        """The training objects against themselves."""
        view = self._fitted_view()
        objects = view.prototypes.objects if self._matrix_ is None else self._matrix_
        if view.metric.costly or self._matrix_ is not None:
            return view.metric.bind(objects, objects, view.prototypes.labels, self.n_jobs)
        return view.reference.against(objects, self.n_jobs)

    def _in_batches(self, X: Any) -> list[Objects]:
        objects = self._read_new(X)
        if len(objects) == 1:
            return [objects]
        return [objects.take(rows) for rows in row_blocks(len(objects), self.view_.row_bytes(objects, 1))]

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """Each object's dissimilarities to its nearest training objects, and their rows. Ties go to the lowest row.

        Without X, each training object's nearest others.
        """
        k = check_count(self.n_neighbors if n_neighbors is None else n_neighbors, "n_neighbors")
        if k > (available := len(self._fitted_view()) - (X is None)):
            raise ValueError(f"n_neighbors is {k}, but there are only {available} sample(s) to choose from.")
        if X is None:
            found: Any = self._own().nearest_others(k)
        else:
            parts = [self.view_.measure(objects, self.n_jobs).nearest(k) for objects in self._in_batches(X)]
            found = parts[0] if len(parts) == 1 else tuple(map(np.concatenate, zip(*parts, strict=True)))
        return found if return_distance else found[1]

    def kneighbors_graph(self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity") -> Any:
        """`kneighbors` as a CSR matrix of ones, or with `mode="distance"` of dissimilarities, nearest first."""
        values, columns = self.kneighbors(X, n_neighbors)
        return self._graph(values.ravel(), columns.ravel(), np.arange(0, values.size + 1, values.shape[1]), mode)

    def _graph(self, values: Array, columns: Array, starts: Array, mode: str) -> Any:
        check_choice(mode, "mode", ("connectivity", "distance"))
        cells = values if mode == "distance" else np.ones(len(values))
        return sparse.csr_matrix((cells, columns, starts), (len(starts) - 1, self.n_samples_fit_))


class NearestNeighbors(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Neighbors):
    """An index of objects, for exact searches by count or by radius.

    Parameters
    ----------
    n_neighbors : int, default=5
    radius : float, default=1.0
    algorithm, leaf_size
        As in scikit-learn, but without effect: the route is chosen from the data, and all give the same result.
    metric : str, Metric or callable, default="minkowski"
        See `dbcfast.metrics`.
    p : float, default=2
        For "minkowski".
    metric_params : dict, optional
        The metric's keywords, as in `dbcfast.pairwise`.
    n_jobs : int, optional
        Threads. By default every core that the process may use.

    Attributes
    ----------
    n_samples_fit_ : int

    Examples
    --------
    >>> NearestNeighbors(n_neighbors=1, metric="levenshtein").fit(["cat", "dog"]).kneighbors(["cot"])
    (array([[1.]]), array([[0]]))
    """

    def __init__(
        self,
        *,
        n_neighbors: int = 5,
        radius: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Any = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    @atomic_fit
    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep a copy of the objects, and index them. y is not used."""
        self._index(X)
        return self

    def _within(self, X: Any, radius: float | None, by_value: bool) -> tuple[Array, Array, Array]:
        radius = self.radius if radius is None else radius
        if not isinstance(radius, numbers.Real) or radius < 0 or math.isnan(radius):
            raise ValueError(f"radius must be one number of at least 0, not {radius!r}.")
        if X is None:
            parts = [self._own().within(radius, np.arange(self.n_samples_fit_, dtype=np.intp), by_value)]
        else:
            batches = self._in_batches(X)
            parts = [self.view_.measure(objects, self.n_jobs).within(radius, None, by_value) for objects in batches]
        values, columns, counts = map(np.concatenate, zip(*(part for own in parts for part in own), strict=True))
        return values, columns, np.append(0, counts.cumsum())

    def radius_neighbors(
        self, X: Any = None, radius: float | None = None, return_distance: bool = True, sort_results: bool = False
    ) -> Any:
        """For each object, an array of the dissimilarities up to and including `radius`, and one of their rows.

        They are in the order of the rows, or with `sort_results` nearest first. Without X, the training objects are
        searched for, each without itself.
        """
        values, columns, starts = self._within(X, radius, sort_results)
        edges = starts.tolist()
        spans = list(map(slice, edges[:-1], edges[1:], strict=True))
        rows = object_array([columns[span] for span in spans])
        return (object_array([values[span] for span in spans]), rows) if return_distance else rows

    def radius_neighbors_graph(
        self, X: Any = None, radius: float | None = None, mode: str = "connectivity", sort_results: bool = False
    ) -> Any:
        """`radius_neighbors` as a CSR matrix of ones, or with `mode="distance"` of dissimilarities."""
        return self._graph(*self._within(X, radius, sort_results), mode)

    def transform(self, X: Any) -> Any:
        """The graph of dissimilarities that estimators take with `metric="precomputed"`.

        As from scikit-learn's `KNeighborsTransformer`, it has `n_neighbors + 1` to a row, since a training object
        finds itself.
        """
        return self.kneighbors_graph(X, min(self.n_neighbors + 1, len(self._fitted_view())), "distance")

    @property
    def _n_features_out(self) -> int:
        return self.n_samples_fit_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class KNeighborsClassifier(ClassifierMixin, _Neighbors):
    """The nearest training objects vote. A tied vote goes to the first class.

    Parameters
    ----------
    n_neighbors : int, default=5
    weights : "uniform", "distance" or callable, default="uniform"
        A vote counts 1, or the inverse of its dissimilarity, or what a function makes of the array of dissimilarities.
        Under "distance", neighbours at 0 decide alone.
    algorithm, leaf_size, p, metric, metric_params, n_jobs
        As for `NearestNeighbors`.

    Attributes
    ----------
    classes_ : ndarray
    n_samples_fit_ : int

    Examples
    --------
    >>> KNeighborsClassifier(1).fit([[0], [1], [7]], list("aab")).predict([[6]]).tolist()
    ['b']
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: Any = "uniform",
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float = 2,
        metric: Any = "minkowski",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    @atomic_fit
    def fit(self, X: Any, y: Any) -> Self:
        """Keep a copy of the objects and their labels, and index them."""
        if not callable(self.weights):
            check_choice(self.weights, "weights", ("uniform", "distance", None))
        self._index(X)
        self.classes_, self._labels_ = encode_labels(y, self.n_samples_fit_, min_classes=1)
        return self

    def _vote_weights(self, values: Array) -> Array:
        if callable(self.weights):
            if (weights := np.asarray(self.weights(values), np.float64)).shape != values.shape:
                raise ValueError(f"weights must give one for each neighbour, {values.shape}, not {weights.shape}.")
            return weights
        if self.weights != "distance":
            return np.ones(values.shape)
        # Relative to the nearest, no inverse overflows.
        return np.divide(values[:, :1], values, out=np.ones(values.shape), where=values > values[:, :1])

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the votes. With X=None, each training object is left out of its own."""
        values, rows = self.kneighbors(X)
        n, c = len(rows), len(self.classes_)
        cells = self._labels_[rows] + c * np.arange(n)[:, None]
        votes = np.bincount(cells.ravel(), self._vote_weights(values).ravel(), n * c).reshape(n, c)
        if not np.all(((totals := votes.sum(axis=1, keepdims=True)) > 0) & (totals < np.inf)):
            raise ValueError("The weights of some object's neighbours are all 0, or are not finite.")
        return votes / totals

    def predict(self, X: Any) -> Array:
        """The class with the most votes."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]
