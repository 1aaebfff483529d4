"""The metrics, straight from their definitions, in extended precision where the platform has it."""

from collections import Counter
from decimal import Decimal, localcontext

import numpy as np


def matrix(function, X, Y):
    return np.array([[function(x, y) for y in Y] for x in X], dtype=float)


def gaps(x, y):
    return np.abs(np.asarray(x, np.longdouble) - np.asarray(y, np.longdouble))


def minkowski(x, y, p):
    largest = gaps(x, y).max()
    if largest == 0 or p == np.inf:
        return largest
    return largest * np.sum((gaps(x, y) / largest) ** np.longdouble(p)) ** (1 / np.longdouble(p))


def cosine(x, y):
    x, y = np.asarray(x, np.longdouble), np.asarray(y, np.longdouble)
    if not (x.any() and y.any()):
        return float(x.any() or y.any())
    x, y = x / np.abs(x).max(), y / np.abs(y).max()
    return 1 - x @ y / np.sqrt((x @ x) * (y @ y))


def correlation(x, y):
    x, y = (np.asarray(v, np.longdouble) - v[0] for v in (x, y))
    return cosine(x - x.mean(), y - y.mean())


VECTOR_METRICS = {
    "euclidean": lambda x, y: minkowski(x, y, 2),
    "sqeuclidean": lambda x, y: np.sum(gaps(x, y) ** 2),
    "cityblock": lambda x, y: minkowski(x, y, 1),
    "chebyshev": lambda x, y: minkowski(x, y, np.inf),
    "cosine": cosine,
    "correlation": correlation,
    "hamming": lambda x, y: np.mean(x != y),
    "minkowski": lambda x, y: minkowski(x, y, 2),
    "canberra": lambda x, y: sum(abs(a - b) / (abs(a) + abs(b)) for a, b in zip(x, y, strict=True) if a or b),
    "median": lambda x, y: np.median(gaps(x, y)),
}


def jensen_shannon(x, y):
    """In 60 digits, since its terms cancel."""
    with localcontext(prec=60):
        p, q = ([Decimal(float(a)) / sum(Decimal(float(b)) for b in v) for a in v] for v in (x, y))
        terms = [c * (2 * c / (a + b)).ln() for a, b in zip(p, q, strict=True) for c in (a, b) if c]
        return float(abs(sum(terms) / 2).sqrt())


def aitchison(x, y):
    x, y = (np.where(v > 0, v, v[v > 0].min() / 2) for v in (x, y))
    return minkowski(*(np.log(v / np.exp(np.log(v).mean())) for v in (x, y)), 2)


def haversine(x, y):
    """By Vincenty's form, which is well conditioned everywhere."""
    (a, turn), b = np.asarray([x[0], y[1] - x[1]], np.longdouble), np.longdouble(y[0])
    across = np.hypot(np.cos(b) * np.sin(turn), np.cos(a) * np.sin(b) - np.sin(a) * np.cos(b) * np.cos(turn))
    return np.arctan2(across, np.sin(a) * np.sin(b) + np.cos(a) * np.cos(b) * np.cos(turn))


def nan_euclidean(x, y):
    return np.sqrt(np.nanmean(gaps(x, y) ** 2) * len(x))


def overlap(name, x, y, w=1):
    x, y = x != 0, y != 0
    both, first, second, neither = (np.sum(w * cells) for cells in (x & y, x & ~y, ~x & y, ~x & ~y))
    differ, agree = first + second, both + neither
    above, below = {
        "jaccard": (differ, both + differ),
        "dice": (differ, 2 * both + differ),
        "rogerstanimoto": (2 * differ, agree + 2 * differ),
        "russellrao": (differ + neither, agree + differ),
        "sokalsneath": (2 * differ, both + 2 * differ),
        "yule": (2 * first * second, both * neither + first * second),
    }[name]
    return above / below if below else 0


OVERLAPS = ["jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"]


def point_gaps(a, b):
    a, b = (np.asarray(points, float).reshape(len(points), -1) for points in (a, b))
    return np.hypot.reduce(np.abs(a[:, None] - b), axis=2)


def hausdorff(a, b, variant="max", directed=False, percentile=100):
    between = point_gaps(a, b)
    summary = (lambda values: np.percentile(values, percentile)) if variant == "max" else np.mean
    forward, backward = summary(between.min(axis=1)), summary(between.min(axis=0))
    if directed:
        return forward
    return {"mean": (forward + backward) / 2, "chamfer": forward + backward}.get(variant, max(forward, backward))


def aligned(n, m, window, cell, above=np.inf, left=np.inf):
    """The last of a table of `cell(i, j, diagonal, above, left)`, with the given borders."""
    best = np.full((n + 1, m + 1), np.inf)
    best[0, 0], best[0, 1:], best[1:, 0] = 0, above, left
    for i, j in np.ndindex(n, m):
        if window is None or min(0, m - n) - window <= j - i <= max(0, m - n) + window:
            best[i + 1, j + 1] = cell(i, j, best[i, j], best[i, j + 1], best[i + 1, j])
    return best[n, m]


def adtw(a, b, window=None, warp_penalty=1):
    costs = point_gaps(a, b) ** 2
    return aligned(*costs.shape, window, lambda i, j, both, *one: costs[i, j] + min(both, min(one) + warp_penalty))


def dtw(a, b, window=None):
    return np.sqrt(adtw(a, b, window, 0))


def frechet(a, b, window=None):
    costs = point_gaps(a, b)
    return aligned(*costs.shape, window, lambda i, j, *before: max(costs[i, j], min(before)))


def lcss(a, b, window=None, epsilon=1):
    match = point_gaps(a, b) <= epsilon
    return 1 + aligned(*match.shape, window, lambda i, j, both, *one: min(both - match[i, j], *one), 0, 0) / min(
        match.shape
    )


def erp(a, b, window=None, g=0):
    costs, (x, y) = point_gaps(a, b), (point_gaps(s, np.full_like(s[:1], g))[:, 0] for s in (a, b))

    def cell(i, j, both, above, left):
        return min(both + costs[i, j], above + x[i], left + y[j])

    return aligned(*costs.shape, window, cell, y.cumsum(), x.cumsum())


def msm(a, b, window=None, c=1):
    if a.ndim > 1:
        return sum(msm(x, y, window, c) for x, y in zip(a.T, b.T, strict=True))

    def split(new, one, other):
        return c if min(one, other) <= new <= max(one, other) else c + min(abs(new - one), abs(new - other))

    def cell(i, j, both, above, left):
        return min(both + abs(a[i] - b[j]), above + split(a[i], a[i - 1], b[j]), left + split(b[j], b[j - 1], a[i]))

    return aligned(len(a), len(b), window, cell)


def twe(a, b, window=None, nu=0.001, lmbda=1):
    a, b = (np.concatenate([np.zeros_like(s[:1]), s]) for s in (a, b))
    costs, x, y = point_gaps(a, b), point_gaps(a, a).diagonal(1), point_gaps(b, b).diagonal(1)

    def cell(i, j, both, above, left):
        match = costs[i + 1, j + 1] + costs[i, j] + 2 * nu * abs(i - j)
        return min(both + match, above + x[i] + nu + lmbda, left + y[j] + nu + lmbda)

    return aligned(len(x), len(y), window, cell)


ELASTIC = {"dtw": dtw, "adtw": adtw, "frechet": frechet, "lcss": lcss, "erp": erp, "msm": msm, "twe": twe}


def jaro_winkler(a, b):
    reach, taken, own = max(0, max(len(a), len(b)) // 2 - 1), [], []
    for i, letter in enumerate(a):
        near = range(max(0, i - reach), min(len(b), i + reach + 1))
        if (j := next((j for j in near if b[j] == letter and j not in taken), None)) is not None:
            taken.append(j)
            own.append(letter)
    if not own:
        return float(a != b)
    swaps = sum(letter != b[j] for letter, j in zip(own, sorted(taken), strict=True)) // 2
    jaro = (len(own) / len(a) + len(own) / len(b) + 1 - swaps / len(own)) / 3
    prefix = max(k for k in range(min(4, len(a), len(b)) + 1) if a[:k] == b[:k])
    return (1 - jaro) * (1 - 0.1 * prefix * (jaro > 0.7))


def ngram_matrix(X, Y, lengths=(1, 2, 3, 4)):
    rows, columns = (
        [Counter(s[i : i + n] for n in lengths for i in range(len(s) - n + 1)) for s in side] for side in (X, Y)
    )
    idf = {
        gram: 1 + np.log((1 + len(Y)) / (1 + sum(gram in own for own in columns))) for own in columns for gram in own
    }

    def vector(own):
        n_unseen = sum(count for gram, count in own.items() if gram not in idf)
        return [own[gram] * idf[gram] for gram in idf] + [(1 + np.log(1 + len(Y))) * np.sqrt(n_unseen)]

    return matrix(cosine, list(map(vector, rows)), list(map(vector, columns)))


def levenshtein(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        previous, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(previous[j] + 1, row[-1] + 1, previous[j - 1] + (x != y)))
    return row[-1]


def mahalanobis(x, z, covariance):
    return np.sqrt((x - z) @ np.linalg.solve(covariance, x - z))


def nearest(D, k, leave_self_out=False):
    D = np.array(D)
    if leave_self_out:
        np.fill_diagonal(D, np.nan)
    indices = np.argsort(D, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(D, indices, axis=1), indices
