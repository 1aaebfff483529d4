"""Prototypes with a weight in a sparse linear classifier."""

import warnings
from typing import Any

import numpy as np
from scipy import optimize

from .._base import Array
from .._base.parameters import check_positive
from .._training.training_set import TrainingSet
from ..metrics import MetricLike
from ._base import Selector
from ._kcentres import KCentres

# Rows x columns. Beyond this, one programme on noisy data takes minutes.
_MOST_CELLS = 5_000_000
_TOLERANCE = 1e-7


class LinProg(Selector):
    """The columns that an L1-penalised linear classifier uses: the LinProg of Pękalska, Duin and Paclík (2006).

    It minimises ``sum |w_j| + C sum slack_i`` under ``y_i (sum w_j d(x_i, z_j) + b) >= 1 - slack_i``, for each class
    against the rest, and keeps every column with a weight. SciPy's `linprog` solves the dual, which gains columns only
    as they are needed. Time is typically O(n^3) for each class and memory O(n^2). More than five million
    dissimilarities (2,236 objects) are refused.

    Parameters
    ----------
    C : float, default=1
        The price of slack. More keeps more prototypes, as do larger dissimilarities.
    metric : str, Metric or callable, optional
        By default the enclosing estimator's, else Euclidean.
    n_jobs : int, optional

    Examples
    --------
    >>> len(LinProg().fit([[0], [1], [2], [10], [11], [12]], [0, 0, 0, 1, 1, 1]).prototypes_)
    1
    """

    needs_labels = True

    def __init__(self, *, C: float = 1.0, metric: MetricLike | None = None, n_jobs: int | None = None) -> None:
        self.C = C
        self.metric = metric
        self.n_jobs = n_jobs

    def select(self, data: TrainingSet) -> Array:
        _check_programme(len(data), len(data), self.C, "Use KCentresLP, Greedy or Recursive(LinProg(), max_size=1000).")
        return _weighted_columns(data, np.arange(len(data)), self.C)


class KCentresLP(KCentres):
    """`LinProg` with all objects as rows, but only the centres that `KCentres` chose as columns.

    It follows the usual description of the KCentres-LP of Pękalska, Duin and Paclík (2006), and was not checked against
    their text. With m centres, time is typically O(n m^2) for each class and memory O(n m), under `LinProg`'s limit.

    Parameters
    ----------
    n_prototypes : int or float, default=0.1
        The centres, and so the most prototypes: a count or a fraction, shared out by class size.
    per_class : int, optional
        In place of `n_prototypes`: this many centres for each class.
    C : float, default=1
        As in `LinProg`.
    init, n_init, metric, random_state, n_jobs
        As in `KCentres`.

    Examples
    --------
    >>> len(KCentresLP(4, random_state=0).fit([[0], [1], [2], [10], [11], [12]], [0, 0, 0, 1, 1, 1]).prototypes_)
    1
    """

    needs_labels = True

    def __init__(
        self,
        n_prototypes: float = 0.1,
        *,
        per_class: int | None = None,
        C: float = 1.0,
        init: str = "farthest",
        n_init: int = 1,
        metric: MetricLike | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            n_prototypes,
            per_class=per_class,
            init=init,
            n_init=n_init,
            metric=metric,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.C = C

    def select(self, data: TrainingSet) -> Array:
        _check_programme(len(data), self.total(data), self.C, "Use a smaller n_prototypes, or Greedy.")
        return _weighted_columns(data, np.sort(super().select(data)), self.C)


def _check_programme(n_rows: int, n_columns: int, C: float, instead: str) -> None:
    check_positive(C, "C")
    if n_rows * n_columns > _MOST_CELLS:
        raise ValueError(
            f"A linear programme on {n_rows:,} x {n_columns:,} dissimilarities is too costly "
            f"(the limit is {_MOST_CELLS:,}). {instead}"
        )


def _weighted_columns(data: TrainingSet, columns: Array, C: float) -> Array:
    D = data.dissimilarities.subset(None, columns).fill().astype(np.float64, copy=False)
    # The solver's tolerances are absolute, so the scale moves from D into C. The intercept absorbs the column means.
    scale = float(D.max()) or 1.0
    D /= scale
    D -= D.mean(axis=0)
    price = float(np.clip(C * scale, 1e-9, 1e7))
    present = np.unique(data.labels)
    signs = [np.where(data.labels == label, 1.0, -1.0) for label in (present[:1] if len(present) == 2 else present)]
    used = np.unique(np.concatenate([_solve(D, y, price) for y in data.progress(signs, "Linear programmes")]))
    if len(used):
        return columns[used]
    warnings.warn(
        f"At C={C}, no prototype is worth a weight, so only the one most related to the labels is kept. "
        "Raise C, or scale the dissimilarities up.",
        stacklevel=2,
    )
    return columns[[np.abs(np.array(signs) @ D).max(axis=0).argmax()]]


def _solve(D: Array, y: Array, C: float) -> Array:
    """Maximise sum(a) for 0 <= a <= C, a @ y = 0 and |(a y) @ D| <= 1. The weights are those limits' multipliers."""
    columns, sides = np.empty(0, np.intp), np.empty(0)
    while True:
        result = optimize.linprog(
            -np.ones(len(y)),
            A_ub=sides[:, None] * D.T[columns] * y,
            b_ub=np.ones(len(columns)),
            A_eq=y[None],
            b_eq=[0],
            bounds=(0, C),
            method="highs-ds",
            options={"presolve": False},
        )
        if not result.success:
            raise RuntimeError(f"The linear programme failed: {result.message} Try a smaller C.")
        pulls = (result.x * y) @ D
        excess = np.abs(pulls) - 1
        excess[columns[sides == np.sign(pulls[columns])]] = -1
        if excess.max() <= _TOLERANCE:
            return columns[result.ineqlin.marginals < -_TOLERANCE]
        # Columns that are nearly over their limit come in too, since each round starts from nothing.
        worst = np.argsort(-excess, kind="stable")[: min(np.sum(excess > -0.2), 20 + len(columns) // 2)]
        columns, sides = np.r_[columns, worst], np.r_[sides, np.sign(pulls[worst])]
