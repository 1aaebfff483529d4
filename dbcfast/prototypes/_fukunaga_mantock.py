"""Subsets that keep a class's density."""

from typing import Any

import numpy as np

from .._base import Array
from .._search.dissimilarities import Dissimilarities
from .._training.training_set import TrainingSet
from ..metrics import MetricLike
from ._budget import BudgetSelector


class FukunagaMantock(BudgetSelector):
    """In each class, a subset whose nearest-neighbour density estimate stays close to that of the whole class.

    After Fukunaga and Mantock (1984), but not checked against their paper. This variant minimises the mean over the
    class of log(r_subset / r_class), where r_class is an object's least positive dissimilarity within its class, and
    r_subset its dissimilarity to the nearest prototype, but at least r_class. From a random start it swaps a prototype
    for another object until no swap helps. Time O(n^2) a pass in each class, and a few passes. Memory O(n).

    Parameters
    ----------
    n_prototypes : int or float, default=0.1
        A count or a fraction, shared out by class size with at least one each.
    per_class : int, optional
        In place of `n_prototypes`: this many for each class.
    metric : str, Metric or callable, optional
        By default the enclosing estimator's, else Euclidean.
    random_state : int or RandomState, optional
    n_jobs : int, optional

    Examples
    --------
    >>> sorted(FukunagaMantock(2).fit([[0], [1], [2], [10], [11], [12]]).prototype_indices_.tolist())
    [1, 4]
    """

    def __init__(
        self,
        n_prototypes: float = 0.1,
        *,
        per_class: int | None = None,
        metric: MetricLike | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.per_class = per_class
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def select(self, data: TrainingSet) -> Array:
        kept = []
        for members, count in data.progress(self.quotas(data), "FukunagaMantock"):
            start = data.random.permutation(len(members))[:count]
            kept.append(members[_improve(data.dissimilarities.among(members), start)])
        return np.concatenate(kept)


def _improve(D: Dissimilarities, kept: Array) -> Array:
    """Try each object in place of the best prototype to lose. Each row's two nearest price all such swaps at once."""
    n, m = D.shape[0], len(kept)
    floors = np.concatenate([np.where(block > 0, block, np.inf).min(axis=1) for _, block in D.blocks()])
    floors = np.minimum(floors, np.finfo(floors.dtype).max).astype(np.float64)
    costs, owners = np.full((2, n), np.inf), np.zeros((2, n), np.intp)
    k = min(m, 2)

    def assign(rows: Array) -> None:
        gaps, nearest = D.subset(rows, kept).nearest(k)
        costs[:k, rows], owners[:k, rows] = np.log(np.maximum(gaps.T, floors[rows])), nearest.T

    assign(np.arange(n))
    rounding, improved = 1e-10 * n, True
    while improved:
        improved = False
        for some, block in D.T.blocks():
            for candidate, column in enumerate(np.log(np.maximum(block, floors)), some.start):
                if_added = np.minimum(column, costs[0])
                losses = np.bincount(owners[0], np.minimum(column, costs[1]) - if_added, m)
                if (least := losses.min()) + (if_added - costs[0]).sum() < -rounding and candidate not in kept:
                    out = np.argmax(losses <= least + rounding / 2)
                    kept[out], improved = candidate, True
                    assign(np.flatnonzero((owners[:k] == out).any(axis=0) | (column < costs[1])))
    return kept
