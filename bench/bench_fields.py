"""Each field's metric, beside that field's tool."""

from functools import partial

import numpy as np
import pytest
from cases import Case, Prepared, cases, close, using
from inputs import bits, documents, mixed_frame, sides, size, uniform, walks
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import pairwise_distances
from sklearn.metrics.pairwise import haversine_distances

from dbcfast import nearest, pairwise
from dbcfast._core import SIMD_LEVEL, cpu


@Prepared
def by_rdkit(X, Y):
    structures = pytest.importorskip("rdkit.DataStructs")
    A, B = (
        [structures.CreateFromBitString("".join("01"[bit] for bit in row)) for row in side.tolist()] for side in (X, Y)
    )
    return lambda: [structures.BulkTanimotoSimilarity(a, B, returnDistance=True) for a in A]


@pytest.mark.kernel
@cases(counts=[(101, 203), (1003, 2003)])
def bench_tanimoto(counts):
    name, ours = f"Tanimoto, {size((*counts, 2048))}", partial(pairwise, metric="tanimoto")
    return Case(name, lambda: bits(counts, 2048, 0.03), ours, {"RDKit's bulk call": by_rdkit}, 10, close(atol=1e-15))


@pytest.mark.kernel
@cases((101, 2003, 256), (501, 50_003, 64), (501, 50_003, 256), (501, 20_003, 2048))
def bench_packed_hamming(n, m, n_bits):
    return Case(
        f"5 nearest, packed Hamming, {size((n, m, n_bits))}",
        lambda: sides(n, m, n_bits // 8, "uint8"),
        lambda X, Y: nearest(X, Y, 5, "hamming", packed=True),
        {"faiss": using("faiss", lambda faiss, X, Y: faiss.knn_hamming(X, Y, 5))},
        target=2 if SIMD_LEVEL == "avx512" and cpu.COUNTS_BITS else None,
        check=lambda ours, theirs: assert_array_equal(ours[0] * n_bits, theirs[0]),
    )


@pytest.mark.kernel
@cases(counts=[(41, 23), (2003, 1003)])
def bench_haversine(counts):
    ours, peers = partial(pairwise, metric="haversine"), {"scikit-learn": haversine_distances}
    return Case(f"haversine, {size(counts)}", lambda: [3 * side - 1.5 for side in uniform(counts, 2)], ours, peers, 2)


@pytest.mark.kernel
@cases(shape=[(41, 23, 9), (2003, 1003, 21), (1003, 997, 401)])
def bench_nan_euclidean(shape):
    def inputs():
        return *(np.where(side > 1.3, np.nan, side) for side in sides(*shape)), "nan_euclidean"

    return Case(f"nan_euclidean, {size(shape)}", inputs, pairwise, {"scikit-learn": pairwise_distances}, 2)


@cases((41, 23, True), (2003, 1003, False), (2003, 1003, True), metric=["euclidean", "cityblock", "cosine"])
def bench_sparse_rows(n, m, skewed, metric):
    def inputs():
        return *(documents(count, 20_000, 80, skewed) for count in (n, m)), metric

    name = f"sparse {metric}, {size((n, m, 20_000))}, {'Zipf' if skewed else 'even'}"
    return Case(name, inputs, pairwise, {"scikit-learn": pairwise_distances}, 2, close(rtol=1e-12))


@cases(n=[101, 1003])
def bench_gower(n):
    ours, peers = partial(pairwise, metric="gower"), {"gower": using("gower", lambda gower, X: gower.gower_matrix(X))}
    return Case(f"Gower, {n:,} rows of 12", lambda: [mixed_frame(n)], ours, peers, 20, close(atol=1e-6))


@pytest.mark.kernel
@cases((23, 31, 50, 1), (61, 47, 200, 1), (31, 47, 100, 3), metric=["dtw", "adtw", "msm", "twe", "erp", "lcss"])
def bench_elastic(n, m, length, channels, metric):
    return Case(
        f"{metric}, {n} x {m} series of {length} x {channels}",
        lambda: np.split(np.ascontiguousarray(walks(n + m, length, channels).transpose(0, 2, 1)), [n]),
        partial(pairwise, metric=metric, channels_first=True),
        {"aeon": using("aeon.distances", lambda aeon, X, Y: aeon.pairwise_distance(X, Y, metric))},
        target=15,
        check=lambda ours, theirs: assert_allclose(ours ** (1 + (metric == "dtw")), theirs, rtol=1e-12),
    )


@cases(shape=[(101, 53, 16), (1003, 501, 4), (1003, 501, 61)])
def bench_compiled_function(shape):
    ours = using("peers.loops", lambda loops, X, Y: pairwise(X, Y, loops.excess_as_cfunc))
    peers = {"a Numba loop": using("peers.loops", lambda loops, X, Y: loops.excesses(X, Y))}
    return Case(f"a cfunc, {size(shape)}", lambda: sides(*shape), ours, peers, 0.5, close())
