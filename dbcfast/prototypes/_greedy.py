"""Forward selection by least squares."""

from typing import Any

import numpy as np

from .._base import Array
from .._base.memory import require_memory, row_blocks
from .._base.parameters import check_count
from .._base.progress import progress, stage
from .._training.moments import ClassMoments
from .._training.training_set import TrainingSet
from ..metrics import MetricLike
from ._budget import BudgetSelector

# Each column is penalised by this share of its variance, so that near-copies of chosen columns gain nothing.
_RIDGE = 1e-6
# Candidates are correlated, so they count as fewer tries: their number to this power.
_INDEPENDENCE = 0.3


class Greedy(BudgetSelector):
    """Add, one at a time, the column that most improves a least-squares fit of the one-hot labels.

    Selections are nested: one run gives every smaller budget. With p candidates, time is O(n p^2 + p m^2) and memory
    O(p^2). Beyond 5 p objects, a sample of that many is fitted.

    Parameters
    ----------
    n_prototypes : int or float, default=0.1
        A count or a fraction. It is not shared out by class.
    per_class : int, optional
        In place of `n_prototypes`: this many for each class.
    n_candidates : int, default=2000
        The size of the random pool to choose from. It grows to half as much again as a larger budget.
    metric : str, Metric or callable, optional
        By default the enclosing estimator's, else Euclidean.
    random_state : int or RandomState, optional
    n_jobs : int, optional

    Examples
    --------
    >>> Greedy(1).fit([[0], [1], [5], [9], [10]], [0, 0, 1, 0, 0]).prototype_indices_
    array([2])
    """

    needs_labels = True
    nested = True

    def __init__(
        self,
        n_prototypes: float = 0.1,
        *,
        per_class: int | None = None,
        n_candidates: int = 2000,
        metric: MetricLike | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.per_class = per_class
        self.n_candidates = n_candidates
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def select(self, data: TrainingSet) -> Array:
        budget, size = self.total(data), check_count(self.n_candidates, "n_candidates")
        size = min(len(data), size if budget <= size else budget * 3 // 2)
        pool, rows = data.draw(size), data.draw(5 * size)
        if self.per_class is not None and size < len(data):
            # A small class must have its count among the candidates too.
            pool = np.union1d(pool, self.draw_by_class(data))
        purpose = f"Greedy selection from {len(pool):,} candidates"
        require_memory(24.0 * len(pool) ** 2, purpose, "Keep fewer prototypes.")
        D = data.dissimilarities.subset(rows, pool)
        with stage(0.98 if data.metric.is_slow else 0.8, "Measuring"):
            moments = ClassMoments.total(
                ClassMoments.of(D.subset(some).fill_with_progress(), data.targets.take(rows[some]))
                for some in progress(row_blocks(len(rows), 8 * len(pool)))
            )
        gram, targets = moments.total_scatter(), moments.label_scatter()
        unexplained = gram.diagonal() * (1 + _RIDGE) + np.finfo(float).tiny
        unexplained_labels = float(moments.weights @ (1 - moments.priors))
        factor = np.empty((budget, len(pool)))
        room = np.full(data.labels.max() + 1, self.per_class or budget)
        is_open = np.ones(len(pool), bool)
        chosen: list[int] = []
        for step in data.progress(range(budget), "Greedy selection"):
            if not is_open.any():
                break
            gains = np.where(is_open, np.einsum("ij,ij->i", targets, targets) / unexplained, -1)
            # Gains that differ only by rounding go to the lowest index.
            best = int(np.argmax(gains >= gains.max() * (1 - 1e-7)))
            unexplained_labels -= gains[best]
            if self._is_chance(gains[best], unexplained_labels / max(1, len(rows) - step), len(pool), data):
                break
            pivot = np.sqrt(unexplained[best])
            factor[step] = (gram[best] - factor[:step, best] @ factor[:step]) / pivot
            targets -= np.outer(factor[step], targets[best] / pivot)
            unexplained = np.maximum(unexplained - factor[step] ** 2, _RIDGE * gram.diagonal() + np.finfo(float).tiny)
            chosen.append(best)
            room[data.labels[pool[best]]] -= 1
            is_open[best] = False
            is_open &= room[data.labels[pool]] > 0
        return pool[chosen]

    def _is_chance(self, gain: float, noise: float, n_candidates: int, data: TrainingSet) -> bool:
        """Whether to stop at a column that removes `gain` of the squared error, of which each row has `noise`."""
        return False


class GuardedGreedy(Greedy):
    """`Greedy` while a column gains more than the best of the pool would by chance, and then random objects.

    Columns that were chosen for fitting noise would give the labels away to leave-one-out.
    """

    def _is_chance(self, gain: float, noise: float, n_candidates: int, data: TrainingSet) -> bool:
        # Laurent and Massart's bound on the largest of so many chi-squared variables.
        freedom, log_tries = max(1, len(data.members()) - 1), _INDEPENDENCE * np.log(n_candidates)
        return bool(gain * freedom < noise * (freedom + 2 * np.sqrt(freedom * log_tries) + 2 * log_tries))

    def select(self, data: TrainingSet) -> Array:
        chosen, budget = super().select(data), self.total(data)
        others = data.random.permutation(np.setdiff1d(data.draw(budget), chosen))
        return np.concatenate([chosen, others[: budget - len(chosen)]])
