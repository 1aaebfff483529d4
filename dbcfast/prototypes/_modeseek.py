"""Modes of each class's density."""

import numpy as np

from .._base import Array
from .._base.parameters import check_count
from .._search.dissimilarities import Dissimilarities
from .._training.training_set import TrainingSet
from ..metrics import MetricLike
from ._budget import BudgetSelector


class ModeSeek(BudgetSelector):
    """In each class, the objects that are the densest of their own neighbourhood, densest first.

    Density is 1 / the dissimilarity to the k-th neighbour, the object itself counted; ties go to the lowest index.
    This is the ModeSeek of Pękalska, Duin and Paclík (2006). Under a budget it keeps the densest modes, and lowers k
    until there are enough. Time O(n^2) in each class, memory O(n k).

    Parameters
    ----------
    n_prototypes : int or float, optional
        A count or a fraction, shared out by class size with at least one each. By default, every mode.
    per_class : int, optional
        In place of `n_prototypes`: this many for each class.
    n_neighbors : int, default=10
        k, capped by the size of the class.
    metric : str, Metric or callable, optional
        By default the enclosing estimator's, else Euclidean.
    n_jobs : int, optional

    Examples
    --------
    >>> ModeSeek(n_neighbors=3).fit([[0], [2], [4], [10], [11], [12]]).prototype_indices_
    array([4, 1])
    """

    def __init__(
        self,
        n_prototypes: float | None = None,
        *,
        per_class: int | None = None,
        n_neighbors: int = 10,
        metric: MetricLike | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_prototypes = n_prototypes  # type: ignore[assignment]  # Only here is a budget optional.
        self.per_class = per_class
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.n_jobs = n_jobs

    def select(self, data: TrainingSet) -> Array:
        k, D = check_count(self.n_neighbors, "n_neighbors"), data.dissimilarities
        has_budget = self.n_prototypes is not None or self.per_class is not None
        quotas = self.quotas(data) if has_budget else [(members, None) for members in data.members()]
        return np.concatenate([members[_modes(D.among(members), k, count)] for members, count in quotas])


def _modes(D: Dissimilarities, k: int, count: int | None) -> Array:
    n = D.shape[0]
    n_others = min(k, n) - 1
    if n_others:
        radii, neighbours = D.nearest_others(n_others)
    for size in range(n_others, 0, -1):
        order = np.argsort(radii[:, size - 1], kind="stable")
        ranks = np.argsort(order)
        modes = order[(ranks < ranks[neighbours[:, :size]].min(axis=1))[order]]
        if len(modes) >= (count or 1):
            return modes[:count]
    return np.arange(n)[:count]  # Alone in its neighbourhood, every object is a mode.
