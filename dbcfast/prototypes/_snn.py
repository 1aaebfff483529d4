"""The selective nearest neighbour rule, as a set cover."""

import numpy as np
from scipy import optimize, sparse

from .._base import Array
from .._base.parameters import check_choice
from .._search.dissimilarities import Dissimilarities
from .._training.training_set import TrainingSet
from ..metrics import MetricLike
from ._base import Selector
from ._cnn import warn_if_inconsistent

_LARGEST_CLASS = {"auto": 200, "exact": 1000, "greedy": 0}


class SNN(Selector):
    """A smallest subset in which each object has a prototype of its class nearer than any enemy in the full set.

    This is the selective subset of Ritter, Woodruff, Lowry and Isenhour (1975), as it is usually described; it was
    not checked against their paper. It leaves no 1-NN training error. Each class is a set cover. The greedy cover
    takes O(n^2) time and O(n) memory. The exact one, by SciPy's `milp`, holds the square of a class's size, and its
    time can grow exponentially.

    Parameters
    ----------
    solver : "auto", "exact" or "greedy", default="auto"
        "auto" is exact for classes of up to 200 objects, and greedy beyond. "exact" refuses more than 1,000.
        A greedy cover has no spare prototype, but need not be the smallest.
    metric : str, Metric or callable, optional
        By default the enclosing estimator's, else Euclidean.
    n_jobs : int, optional

    Examples
    --------
    >>> SNN().fit([[0], [1], [4], [5]], [0, 0, 0, 1]).prototype_indices_
    array([2, 3])
    """

    needs_labels = True

    def __init__(self, *, solver: str = "auto", metric: MetricLike | None = None, n_jobs: int | None = None) -> None:
        self.solver = solver
        self.metric = metric
        self.n_jobs = n_jobs

    def select(self, data: TrainingSet) -> Array:
        check_choice(self.solver, "solver", tuple(_LARGEST_CLASS))
        limit, largest = _LARGEST_CLASS[self.solver], data.class_counts.max()
        if self.solver == "exact" and largest > limit:
            raise ValueError(
                f"Exact SNN is too costly for a class of {largest:,} objects (the limit is {limit:,}). "
                "Use solver='greedy', or RNN."
            )
        D, kept, n_uncovered = data.dissimilarities, [], 0
        for members in data.members():
            enemies = data.labels != data.labels[members[0]]
            reach = D.subset(members, enemies).nearest()[0] if enemies.any() else np.full((len(members), 1), np.inf)
            solve = _exact_cover if len(members) <= limit else _greedy_cover
            chosen, n_left = solve(D.among(members), reach)
            kept.append(members[chosen] if len(chosen) else members[:1])
            n_uncovered += n_left
        warn_if_inconsistent(n_uncovered)
        return np.sort(np.concatenate(kept))


def _exact_cover(D: Dissimilarities, reach: Array) -> tuple[Array, int]:
    """The fewest columns that put a cell below `reach` in every row that has one, and how many rows have none."""
    covers = D.fill() < reach
    covers = covers[covers.any(axis=1)]
    ones = np.ones(D.shape[1])
    result = optimize.milp(
        ones,
        integrality=ones,
        bounds=optimize.Bounds(0, 1),
        constraints=optimize.LinearConstraint(sparse.csc_matrix(covers, dtype=float), lb=1),
    )
    return np.flatnonzero(result.x > 0.5), len(reach) - len(covers)


def _greedy_cover(D: Dissimilarities, reach: Array) -> tuple[Array, int]:
    """The same by adding the column that covers the most new rows, and then dropping those that became spare."""

    def count_covered(rows: Array) -> Array:
        counts = np.zeros(len(reach), np.intp)
        for some, block in D.subset(rows).blocks():
            counts += (block < reach[rows[some]]).sum(axis=0, dtype=np.int32)
        return counts

    def covered_by(column: int) -> Array:
        return (D.subset(None, [column]).fill() < reach)[:, 0]

    gains, n_covers, chosen = count_covered(np.arange(len(reach))), np.zeros(len(reach), np.intp), []
    while gains[best := int(gains.argmax())]:
        rows = covered_by(best)
        gains -= count_covered(np.flatnonzero(rows & (n_covers == 0)))
        n_covers += rows
        chosen.append(best)
    needed = []
    for column in reversed(chosen):
        rows = covered_by(column)
        if n_covers[rows].min() > 1:
            n_covers -= rows
        else:
            needed.append(column)
    return np.array(needed, np.intp), int(np.count_nonzero(n_covers == 0))
