"""Vector quantisation: k-means in each class."""

from typing import Any

import numpy as np
from scipy import sparse

from .._base import Array
from .._base.parameters import check_count
from .._data.dense import float_type
from .._data.objects import joined
from .._data.repeats import fingerprints
from .._data.sparse import as_csr
from .._matrix.lazy import NO_COLUMN
from .._training.training_set import TrainingSet
from .._training.view import Prototypes
from ..metrics._norms import EUCLIDEAN
from ._budget import BudgetSelector


class VQ(BudgetSelector):
    """The centres of a Euclidean k-means in each class, by Lloyd's steps from a k-means++ start.

    A class with fewer distinct rows than its budget gives just those, unless the budget covers all its rows.
    Time O(n m d) a step, memory O(n d).

    Parameters
    ----------
    n_prototypes : int or float, default=0.1
        A count or a fraction, shared out by class size with at least one each.
    per_class : int, optional
        In place of `n_prototypes`: this many for each class.
    max_iter : int, default=30
        The most steps to take.
    random_state : int or RandomState, optional
    n_jobs : int, optional

    Examples
    --------
    >>> VQ(per_class=1).fit([[0], [1], [10], [12]], [0, 0, 1, 1]).prototypes_.ravel()
    array([ 0.5, 11. ])
    """

    def __init__(
        self,
        n_prototypes: float = 0.1,
        *,
        per_class: int | None = None,
        max_iter: int = 30,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.per_class = per_class
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def make(self, data: TrainingSet) -> Prototypes:
        return class_means(data, self.quotas(data), check_count(self.max_iter, "max_iter"))


def class_means(
    data: TrainingSet,
    quotas: list[tuple[Array, int]],
    max_iter: int,
    weights: Array | None = None,
    coordinates: Array | None = None,
) -> Prototypes:
    """k-means on each list of members, with its own k. Rows may have weights, and other coordinates to cluster by.

    Each mean gets the commonest label among its rows.
    """
    X = data.objects if sparse.issparse(data.objects) else data.vectors("VQ")
    weights = np.ones(len(data)) if weights is None else weights
    coordinates = X if coordinates is None else coordinates
    centres, labels = [], []
    for members, count in data.progress(quotas, "k-means"):
        if count >= len(members):
            centres.append(X[members])
            labels.append(data.labels[members])
        else:
            cells = _k_means(coordinates[members], weights[members], count, max_iter, data)
            centres.append(_cell_means(X[members], weights[members], cells))
            labels.append(_commonest(data.labels[members], cells))
    return Prototypes(joined(centres), np.concatenate(labels))


def _commonest(labels: Array, cells: Array) -> Array:
    n_classes = labels.max() + 1
    pairs, counts = np.unique(cells * n_classes + labels, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs // n_classes))]
    return pairs[np.unique(pairs // n_classes, return_index=True)[1]] % n_classes


def _k_means(X: Array, weights: Array, k: int, max_iter: int, data: TrainingSet) -> Array:
    """Each row's cell. A step that would empty a cell is not taken."""
    cells = _seed(X, weights, k, data.random, data.n_jobs)
    for _ in data.progress(range(max_iter - 1), "k-means"):
        centres = _cell_means(X, weights, cells)
        moved = EUCLIDEAN.bind(X, centres, None, data.n_jobs).nearest()[1][:, 0]
        if np.array_equal(moved, cells) or not np.bincount(moved, minlength=centres.shape[0]).all():
            break
        cells = moved
    return cells


def _cell_means(X: Array, weights: Array, cells: Array) -> Array:
    shares = weights / np.bincount(cells, weights)[cells]
    if sparse.issparse(X):
        return as_csr(sparse.csr_array((shares.astype(float_type(X)), (cells, np.arange(len(cells))))) @ X)
    origin, n_features = X[0].astype(np.float64), X.shape[1]
    terms = (X - origin) * shares[:, None]
    offsets = np.bincount((cells[:, None] * n_features + np.arange(n_features)).ravel(), terms.ravel())
    return (origin + offsets.reshape(-1, n_features)).astype(X.dtype, copy=False)


def _seed(X: Array, weights: Array, k: int, random: np.random.RandomState, n_jobs: int | None) -> Array:
    """The cells of k-means++, drawing more seeds at once as they add up, so that the tile gets whole blocks."""
    n = len(weights)
    gaps, cells = np.full(n, np.inf), np.full(n, NO_COLUMN)
    seeds = drawn = random.randint(n, size=1)
    while True:
        EUCLIDEAN.bind(X, X[drawn], None, n_jobs).update_nearest(gaps, cells, len(seeds) - len(drawn))
        count = min(k - len(seeds), 1 + len(seeds) // 2, int(np.count_nonzero(gaps)))
        if count == 0:
            return cells
        # The fastest are a draw without replacement, with odds of weight times gap squared.
        speeds = gaps * np.sqrt(weights / random.standard_exponential(n))
        drawn = np.flatnonzero(speeds >= np.partition(speeds, -count)[-count])[:count]
        drawn = np.fromiter(dict(zip(fingerprints(X[drawn]).tolist(), drawn, strict=True)).values(), np.intp)
        seeds = np.concatenate([seeds, drawn])
