"""The support vectors of a linear SVM, one class against another, on features of any scale."""

import warnings
from itertools import combinations

import numpy as np
from scipy import linalg
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from .._base import Array
from .._core.threads import serial_blas
from .._data.sampling import members_by_class

_C = 10.0
_MOST_STEPS, _GAP = 200, 1e-9
_LEAST_LIBSVM_STEPS, _MOST_LIBSVM_STEPS, _PRODUCTS_IN_A_LIBSVM_STEP = 3000, 100_000, 500


def linear_support(X: Array, labels: Array) -> Array:
    """libsvm is quick on many features and clear margins. Elsewhere it can need billions of steps, and Newton 50."""
    # libsvm keeps inner products in float32. An offset would drown them, and a huge scale overflow them.
    centred = X - X.mean(axis=0, dtype=np.float64)
    centred /= max(1, np.abs(centred).max() / 1e6)
    # It gets about as long as Newton's method would take.
    n_steps = min(_LEAST_LIBSVM_STEPS + X.size * X.shape[1] // _PRODUCTS_IN_A_LIBSVM_STEP, _MOST_LIBSVM_STEPS)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm = SVC(kernel="linear", C=_C, max_iter=n_steps).fit(centred, labels)
    if not svm.fit_status_:
        return np.sort(svm.support_)
    pairs = [np.concatenate(pair) for pair in combinations(members_by_class(labels), 2)]
    return np.unique(
        np.concatenate([rows[_interior_point(centred[rows], labels[rows] == labels[rows[0]])] for rows in pairs])
    )


@serial_blas()
def _interior_point(X: Array, is_first: Array) -> Array:
    """Which rows are support vectors, by primal-dual Newton steps.

    A row's margin exceeds 1 by `room - slack`. `alpha` and `spare` = C - alpha are the multipliers of those two.
    """
    n = len(X)
    X = linalg.qr(X.T, mode="economic")[1].T if X.shape[1] > n else X
    A = np.column_stack([X, np.ones(n)]) * np.where(is_first, 1.0, -1.0)[:, None]
    penalised = np.append(np.ones(X.shape[1]), 0)
    w, (room, slack), (alpha, spare) = np.zeros(A.shape[1]), np.ones((2, n)), np.full((2, n), _C / 2)
    for _ in range(_MOST_STEPS):
        gap = (alpha @ room + spare @ slack) / (2 * n)
        if gap < _GAP * alpha.mean():
            break
        aim, weights = gap / 5, 1 / (room / alpha + slack / spare)
        shortfall = 1 - A @ w + aim / alpha - aim / spare
        step = np.linalg.solve(
            (A.T * weights) @ A + np.diag(penalised), A.T @ (alpha + weights * shortfall) - penalised * w
        )
        more = weights * (shortfall - A @ step)
        values = np.array([alpha, spare, room, slack])
        moves = np.array([more, -more, (aim - room * more) / alpha - room, (aim + slack * more) / spare - slack])
        length = 1 / max(1, np.max(-moves / values) / 0.99)
        w, (alpha, spare, room, slack) = w + length * step, values + length * moves
    return alpha > room * alpha.mean()
