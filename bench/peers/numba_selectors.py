"""The selectors whose loop is serial, as one would write them in Numba."""

import numba
import numpy as np
from sklearn.metrics import euclidean_distances
from sklearn.svm import SVC

from .plain_selectors import condense


@numba.njit
def _border(squares, y):
    on_border = np.zeros(len(y), np.bool_)
    for a in range(len(y)):
        order = np.argsort(squares[a])[1:]
        for rank, b in enumerate(order):
            if y[b] != y[a] and not on_border[a]:
                for c in order[:rank]:
                    if squares[a, c] + squares[c, b] < squares[a, b]:
                        break
                else:
                    on_border[a] = True
    return np.flatnonzero(on_border)


def tomek_second(X, y):
    squares = euclidean_distances(X, squared=True)
    border = _border(squares, y)
    return border[condense(squares[np.ix_(border, border)], y[border])[0]]


@numba.njit(fastmath=True)
def _lvq3_steps(X, y, Z, labels, order):
    for step, i in enumerate(order):
        first, second, least, next_least = 0, 0, 1e300, 1e300
        for j in range(len(Z)):
            square = 0.0
            for f in range(X.shape[1]):
                square += (X[i, f] - Z[j, f]) ** 2
            if square < least:
                first, second, least, next_least = j, first, square, least
            elif square < next_least:
                second, next_least = j, square
        rate, n_right = 0.05 * (1 - step / len(order)), int(labels[first] == y[i]) + int(labels[second] == y[i])
        if n_right == 2 or (n_right == 1 and least > (0.7 / 1.3) ** 2 * next_least):
            for j in (first, second):
                factor = 0.1 * rate if n_right == 2 else rate if labels[j] == y[i] else -rate
                for f in range(X.shape[1]):
                    Z[j, f] += factor * (X[i, f] - Z[j, f])
    return Z


def lvq3(X, y, start):
    rng = np.random.default_rng(0)
    return _lvq3_steps(X, y, X[start], y[start], np.concatenate([rng.permutation(len(y)) for _ in range(10)]))


def hyb(X, y):
    return lvq3(X, y, SVC(kernel="linear", C=10, max_iter=100_000).fit(X, y).support_)
