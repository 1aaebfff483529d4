"""The drop-in for SciPy's cdist and pdist."""

import numpy as np
import pytest
from inputs import size
from scipy.spatial import distance as theirs

from dbcfast import distance as ours

VECTORS = ["euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "seuclidean", "mahalanobis", "cosine"]
VECTORS += ["correlation", "hamming", "braycurtis", "canberra", "jensenshannon"]
BITS = ["jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule", "hamming"]


def run(compare, function, metric, sides, target, **keywords):
    own, peer = (getattr(module, function) for module in (ours, theirs))
    np.testing.assert_allclose(own(*sides, metric, **keywords), peer(*sides, metric, **keywords), rtol=1e-8)
    shape = (len(sides[0]), len(sides[-1]), sides[0].shape[1])
    kind = "".join(f" with {keyword}" for keyword in keywords) + " on bits" * (sides[0].dtype == bool)
    peers = {"SciPy": lambda: peer(*sides, metric, **keywords)}
    compare(f"{function}, {metric}{kind}, {size(shape)}", lambda: own(*sides, metric, **keywords), peers, target)


@pytest.mark.parametrize("metric", VECTORS)
@pytest.mark.parametrize(
    "shape", [(12, 9, 5), (301, 203, 11), (1003, 501, 61), (401, 203, 501), (12, 5), (1003, 11), (501, 130)], ids=str
)
def bench_vectors(compare, metric, shape):
    *counts, d = shape
    if metric == "mahalanobis" and d > 200:
        pytest.skip("SciPy takes many seconds")
    sides = [np.random.default_rng(n).random((n, d)) for n in counts]
    target = 0.8 if counts[0] == 12 else 6 if metric == "jensenshannon" else 3
    run(
        compare, ["pdist", "cdist"][len(counts) - 1], metric, sides, target, **{"p": 3} if metric == "minkowski" else {}
    )


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "minkowski", "braycurtis", "canberra", "hamming"])
def bench_weights(compare, metric):
    X, Y, (w,) = (np.random.default_rng(n).random((n, 61)) for n in (1003, 501, 1))
    run(compare, "cdist", metric, [X, Y], 3, w=w, **{"p": 1.5} if metric == "minkowski" else {})


@pytest.mark.parametrize("metric", BITS)
@pytest.mark.parametrize(("n", "m", "d"), [(12, 9, 5), (701, 503, 2048)])
def bench_bits(compare, metric, n, m, d):
    sides = [np.random.default_rng(count).random((count, d)) < 0.3 for count in (n, m)]
    run(compare, "cdist", metric, sides, 0.8 if n == 12 else 200)
