"""Forward selection by the leave-one-out 1-NN error."""

import numpy as np

from .._base import Array
from .._training.training_set import TrainingSet
from ..metrics import MetricLike
from ._budget import BudgetSelector


class FeatSel(BudgetSelector):
    """Add, one at a time, the prototype that gives the least leave-one-out 1-NN error on the training set.

    This is the FeatSel of Pękalska, Duin and Paclík (2006). Ties go to the smaller sum of dissimilarities to the
    nearest prototype, then to the lowest index. Selections are nested. Only objects that change prototype are measured
    again, so time is typically O(n^2 log m), and O(n^2 m) at worst. Memory O(n).

    Parameters
    ----------
    n_prototypes : int or float, default=0.1
        A count or a fraction. It is not shared out by class.
    per_class : int, optional
        In place of `n_prototypes`: this many for each class.
    metric : str, Metric or callable, optional
        By default the enclosing estimator's, else Euclidean.
    n_jobs : int, optional

    Examples
    --------
    >>> FeatSel(2).fit([[0], [1], [2], [3], [10], [11], [12]], [0, 0, 0, 0, 1, 1, 1]).prototype_indices_
    array([3, 5])
    """

    needs_labels = True
    nested = True

    def __init__(
        self,
        n_prototypes: float = 0.1,
        *,
        per_class: int | None = None,
        metric: MetricLike | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.per_class = per_class
        self.metric = metric
        self.n_jobs = n_jobs

    def select(self, data: TrainingSet) -> Array:
        D, labels, n, budget = data.dissimilarities, data.labels, len(data), self.total(data)
        # For each object: its gap to the nearest prototype, the same leaving itself out, and whether that one errs.
        gaps, other_gaps, is_wrong = np.full(n, np.inf), np.full(n, np.inf), np.ones(n, bool)
        # For each candidate, if it were added: the errors, and the sum of the gaps.
        errors, sums = n - data.class_counts[labels] + 1, D.T.row_sum()
        rounding = 1e-11 * sums.min()
        room, is_open = np.full(labels.max() + 1, self.per_class or budget), np.ones(n, bool)
        chosen: list[int] = []
        for _ in data.progress(range(budget), "FeatSel"):
            tied = np.flatnonzero(is_open & (errors == errors[is_open].min()))
            best = tied[np.argmax(sums[tied] <= sums[tied].min() + rounding)]
            chosen.append(best)
            if len(chosen) == budget:
                break
            room[labels[best]] -= 1
            is_open[best] = False
            is_open &= room[labels] > 0

            column = D.subset(None, [best]).fill()[:, 0]
            is_taken = column < other_gaps
            is_taken[best] = False
            changed = np.flatnonzero(is_taken | (column < gaps))
            new_gaps = np.minimum(gaps, column)
            new_other_gaps = np.where(is_taken, column, other_gaps)
            now_wrong = np.where(is_taken, labels != labels[best], is_wrong)
            for some, block in D.subset(changed).blocks():
                rows = changed[some]
                sums -= (np.clip(block, new_gaps[rows, None], gaps[rows, None]) - new_gaps[rows, None]).sum(axis=0)
                block[np.arange(len(rows)), rows] = np.inf
                is_enemy = labels[rows, None] != labels
                errors += _errors(block, is_enemy, new_other_gaps[rows], now_wrong[rows])
                errors -= _errors(block, is_enemy, other_gaps[rows], is_wrong[rows])
            gaps, other_gaps, is_wrong = new_gaps, new_other_gaps, now_wrong
        return np.array(chosen)


def _errors(block: Array, is_enemy: Array, gaps: Array, is_wrong: Array) -> Array:
    """For each column, how many of the block's rows would be wrong if it joined the prototypes."""
    takes = block < gaps[:, None]
    return ((takes & is_enemy) | (~takes & is_wrong[:, None])).sum(axis=0, dtype=np.int32)
