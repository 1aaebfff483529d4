"""What a careful user would write in Numba where no library has the method."""

import numba
import numpy as np


@numba.njit(inline="always")
def squared_gap(A, i, B, j):
    total = A.dtype.type(0)
    for k in range(A.shape[1]):
        total += (A[i, k] - B[j, k]) ** 2
    return total


@numba.njit(fastmath=True)
def raise_to_farthest(A, B, farthest):
    for i in range(len(A)):
        nearest = np.inf
        for j in range(len(B)):
            nearest = min(nearest, squared_gap(A, i, B, j))
            if nearest <= farthest:
                break
        farthest = max(farthest, nearest)
    return farthest


@numba.njit(fastmath=True)
def hausdorff(X, Y):
    """Taha and Hanbury's early break, on (sets, points, features) arrays whose points are in random order."""
    out = np.empty((len(X), len(Y)))
    for i in range(len(X)):
        for j in range(len(Y)):
            out[i, j] = np.sqrt(raise_to_farthest(Y[j], X[i], raise_to_farthest(X[i], Y[j], 0.0)))
    return out


@numba.njit
def cnn(X, y):
    """Hart's rule, with each row remembering its nearest prototype and how many it has met."""
    n = len(X)
    prototypes, kept, is_kept = np.empty_like(X), np.zeros(n, np.intp), np.zeros(n, np.bool_)
    gaps, owners, met = np.full(n, np.inf), np.zeros(n, np.intp), np.zeros(n, np.intp)
    prototypes[0], is_kept[0], count, before = X[0], True, 1, 0
    while count > before:
        before = count
        for i in range(n):
            if is_kept[i]:
                continue
            gap, owner = gaps[i], owners[i]
            for j in range(met[i], count):
                trial = squared_gap(X, i, prototypes, j)
                if trial < gap:
                    gap, owner = trial, j
            gaps[i], owners[i], met[i] = gap, owner, count
            if y[kept[owner]] != y[i]:
                prototypes[count], kept[count], is_kept[i] = X[i], i, True
                count += 1
    return kept[:count]


# With leave to reorder the sum, Numba vectorises it over the features.
cnn_with_fastmath = numba.njit(fastmath=True)(cnn.py_func)


@numba.njit
def excess(a, b, n):
    total = 0.0
    for k in range(n):
        total += max(a[k] - b[k], 0.0)
    return total


excess_as_cfunc = numba.cfunc("float64(CPointer(float64), CPointer(float64), intp)")(excess.py_func)


@numba.njit
def excesses(X, Y):
    out = np.empty((len(X), len(Y)))
    for i in range(len(X)):
        for j in range(len(Y)):
            out[i, j] = excess(X[i], Y[j], X.shape[1])
    return out
