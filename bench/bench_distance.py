"""The drop-in for SciPy's cdist and pdist."""

from functools import partial

import numpy as np
import pytest
from cases import Case, cases, close
from inputs import bits, size, uniform
from scipy.spatial import distance as theirs

from dbcfast import distance as ours

VECTORS = ["euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "seuclidean", "mahalanobis", "cosine"]
VECTORS += ["correlation", "hamming", "braycurtis", "canberra", "jensenshannon"]
BITS = ["jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule", "hamming"]


def drop_in(metric, shape, target, on_bits=False, **keywords):
    """cdist if the shape has two counts of rows, and pdist if it has one."""
    *counts, d = shape
    function = "cdist" if len(counts) == 2 else "pdist"
    own, peer = (partial(getattr(module, function), metric=metric, **keywords) for module in (ours, theirs))
    kind = "".join(f" with {keyword}" for keyword in keywords) + " on bits" * on_bits
    name = f"{function}, {metric}{kind}, {size((counts[0], counts[-1], d))}"
    inputs = partial(bits, counts, d, 0.3) if on_bits else partial(uniform, counts, d)
    return Case(name, inputs, own, {"SciPy": peer}, target, close(rtol=1e-8))


def on_vectors(metric, shape):
    target = 0.8 if shape[0] == 12 else 6 if metric == "jensenshannon" else 3
    return drop_in(metric, shape, target, **{"p": 3} if metric == "minkowski" else {})


bench_tiny = cases(shape=[(12, 9, 5), (12, 5)], metric=VECTORS)(on_vectors)
bench_cdist = pytest.mark.kernel(cases(shape=[(301, 203, 11), (1003, 501, 61)], metric=VECTORS)(on_vectors))
bench_pdist = cases(shape=[(1003, 11), (501, 130)], metric=VECTORS)(on_vectors)
# SciPy's Mahalanobis distance would take many seconds.
bench_wide = cases(shape=[(401, 203, 501)], metric=[name for name in VECTORS if name != "mahalanobis"])(on_vectors)


@cases(metric=["euclidean", "cityblock", "minkowski", "braycurtis", "canberra", "hamming"])
def bench_weights(metric):
    w = np.random.default_rng(1).random(61)
    return drop_in(metric, (1003, 501, 61), 3, w=w, **{"p": 1.5} if metric == "minkowski" else {})


@cases(((12, 9, 5), 0.8), ((701, 503, 2048), 200), metric=BITS)
def bench_bits(shape, target, metric):
    return drop_in(metric, shape, target, on_bits=True)
