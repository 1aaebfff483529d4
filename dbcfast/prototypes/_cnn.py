"""Hart's condensed nearest neighbour rule."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from .._base import Array
from .._core import condense, kernels
from .._search.dissimilarities import Dissimilarities
from .._training.training_set import TrainingSet
from ..metrics import MetricLike
from ._base import Selector


class CNN(Selector):
    """A subset under which the 1-NN rule gets every training object right (Hart, 1968).

    Keep the first object. Sweep the rest in order, keeping at once each that the kept set gets wrong, until a sweep
    keeps none. Ties go to the object kept first, and indices come in the order kept. Few pairs are measured twice:
    time O(n m), memory O(n).

    Parameters
    ----------
    shuffle : bool, default=False
        Sweep in a random order.
    metric : str, Metric or callable, optional
        By default the enclosing estimator's, else Euclidean.
    random_state : int or RandomState, optional
    n_jobs : int, optional

    Examples
    --------
    >>> CNN().fit([[0], [1], [2], [10], [11]], [0, 0, 0, 1, 1]).prototype_indices_
    array([0, 3])
    """

    needs_labels = True

    def __init__(
        self,
        *,
        shuffle: bool = False,
        metric: MetricLike | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.shuffle = shuffle
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def select(self, data: TrainingSet) -> Array:
        order = data.random.permutation(len(data)) if self.shuffle else np.arange(len(data))
        return order[hart(data.dissimilarities.among(order), data.labels[order])]


def hart(D: Dissimilarities, labels: Array, substitute: Callable[[int, int], int] | None = None) -> Array:
    """The positions that Hart's rule keeps from a square matrix. See `condense.condense` for `substitute`."""
    update = kernels.Nearest.__new__(kernels.Nearest)
    kept, gaps = condense.condense(D.source, D.rows, D.columns, labels, update, D.n_jobs, substitute)
    # An object that was kept can stay wrong only if an earlier prototype is as near to it as it is to itself.
    suspects = np.flatnonzero(gaps <= D.subset(kept).gather(kept[:, None])[:, 0])
    nearest = D.subset(kept[suspects], kept).nearest()[1][:, 0]
    warn_if_inconsistent(np.count_nonzero(labels[kept[nearest]] != labels[kept[suspects]]))
    return kept


def warn_if_inconsistent(n_wrong: int | np.integer[Any]) -> None:
    """Tell the user when a condensing method had to end with training errors."""
    if n_wrong:
        warnings.warn(
            f"No consistent subset exists: {n_wrong} of the objects have duplicates with conflicting labels, "
            "and stay misclassified.",
            stacklevel=2,
        )
