"""Each field's metric, beside that field's tool."""

import numpy as np
import pandas as pd
import pytest
from inputs import sides, size, walks
from scipy import sparse
from sklearn.metrics import pairwise_distances
from sklearn.metrics.pairwise import haversine_distances

from dbcfast import nearest, pairwise
from dbcfast._core import SIMD_LEVEL, cpu


@pytest.mark.parametrize(("n", "m"), [(101, 203), (1003, 2003)])
def bench_tanimoto(compare, n, m):
    structures = pytest.importorskip("rdkit.DataStructs")
    X, Y = (np.random.default_rng(count).random((count, 2048)) < 0.03 for count in (n, m))
    A, B = (
        [structures.CreateFromBitString("".join("01"[bit] for bit in row)) for row in side.tolist()] for side in (X, Y)
    )

    def theirs():
        return [structures.BulkTanimotoSimilarity(a, B, returnDistance=True) for a in A]

    np.testing.assert_allclose(pairwise(X, Y, "tanimoto"), theirs(), atol=1e-15)
    compare(f"Tanimoto, {size((n, m, 2048))}", lambda: pairwise(X, Y, "tanimoto"), {"RDKit's bulk call": theirs}, 10)


@pytest.mark.parametrize(
    ("n", "m", "bits"), [(101, 2003, 256), (501, 50_003, 64), (501, 50_003, 256), (501, 20_003, 2048)]
)
def bench_packed_hamming(compare, n, m, bits):
    faiss = pytest.importorskip("faiss")
    X, Y = (np.random.default_rng(count).integers(256, size=(count, bits // 8), dtype=np.uint8) for count in (n, m))

    def ours():
        return nearest(X, Y, 5, "hamming", packed=True)

    np.testing.assert_array_equal(ours()[0] * bits, faiss.knn_hamming(X, Y, 5)[0])
    target = 2 if SIMD_LEVEL == "avx512" and cpu.COUNTS_BITS else None
    compare(
        f"5 nearest, packed Hamming, {size((n, m, bits))}", ours, {"faiss": lambda: faiss.knn_hamming(X, Y, 5)}, target
    )


@pytest.mark.parametrize(("n", "m"), [(41, 23), (2003, 1003)])
def bench_haversine(compare, n, m):
    X, Y = (np.random.default_rng(count).uniform(-1.5, 1.5, (count, 2)) for count in (n, m))
    peers = {"scikit-learn": lambda: haversine_distances(X, Y)}
    compare(f"haversine, {n:,} x {m:,}", lambda: pairwise(X, Y, "haversine"), peers, 2)


@pytest.mark.parametrize("shape", [(41, 23, 9), (2003, 1003, 21), (1003, 997, 401)], ids=size)
def bench_nan_euclidean(compare, shape):
    X, Y = (np.where(side > 1.3, np.nan, side) for side in sides(*shape))
    peers = {"scikit-learn": lambda: pairwise_distances(X, Y, "nan_euclidean")}
    compare(f"nan_euclidean, {size(shape)}", lambda: pairwise(X, Y, "nan_euclidean"), peers, 2)


def documents(count, n_words, length, skewed):
    """Sparse rows whose features are equally common, or follow Zipf's law as words do."""
    random = np.random.default_rng(count)
    odds = 1 / np.arange(1, n_words + 1) if skewed else np.ones(n_words)
    words = random.choice(n_words, count * length, p=odds / odds.sum())
    return sparse.csr_matrix((random.random(len(words)), (np.arange(len(words)) // length, words)), (count, n_words))


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine"])
@pytest.mark.parametrize(("n", "m", "skewed"), [(41, 23, True), (2003, 1003, False), (2003, 1003, True)])
def bench_sparse_rows(compare, metric, n, m, skewed):
    X, Y = (documents(count, 20_000, 80, skewed) for count in (n, m))
    np.testing.assert_allclose(pairwise(X, Y, metric), pairwise_distances(X, Y, metric), rtol=1e-12)
    name = f"sparse {metric}, {size((n, m, 20_000))}, {'Zipf' if skewed else 'even'}"
    compare(name, lambda: pairwise(X, Y, metric), {"scikit-learn": lambda: pairwise_distances(X, Y, metric)}, 2)


@pytest.mark.parametrize("n", [101, 1003])
def bench_gower(compare, n):
    gower, random = pytest.importorskip("gower"), np.random.default_rng(0)
    frame = pd.DataFrame(random.random((n, 8))).add_prefix("x")
    for name in "abcd":
        frame[name] = pd.Series(random.choice(list("uvwxyz"), n), dtype=object)
    np.testing.assert_allclose(pairwise(frame, metric="gower"), gower.gower_matrix(frame), atol=1e-6)
    peers = {"gower": lambda: gower.gower_matrix(frame)}
    compare(f"Gower, {n:,} rows of 12", lambda: pairwise(frame, metric="gower"), peers, 20)


@pytest.mark.parametrize("metric", ["dtw", "adtw", "msm", "twe", "erp", "lcss"])
@pytest.mark.parametrize(("n", "m", "length", "channels"), [(23, 31, 50, 1), (61, 47, 200, 1), (31, 47, 100, 3)])
def bench_elastic(compare, metric, n, m, length, channels):
    aeon = pytest.importorskip("aeon.distances")
    X, Y = np.split(np.ascontiguousarray(walks(n + m, length, channels).transpose(0, 2, 1)), [n])

    def ours():
        return pairwise(X, Y, metric, channels_first=True)

    np.testing.assert_allclose(ours() ** (1 + (metric == "dtw")), aeon.pairwise_distance(X, Y, metric), rtol=1e-12)
    name = f"{metric}, {n} x {m} series of {length} x {channels}"
    compare(name, ours, {"aeon": lambda: aeon.pairwise_distance(X, Y, metric)}, 15)


@pytest.mark.parametrize("shape", [(101, 53, 16), (1003, 501, 4), (1003, 501, 61)], ids=size)
def bench_compiled_function(compare, shape):
    numba, (X, Y) = pytest.importorskip("numba"), sides(*shape)

    def excess(a, b, n):
        total = 0.0
        for k in range(n):
            total += max(a[k] - b[k], 0.0)
        return total

    inlined, function = numba.njit(excess), numba.cfunc("float64(CPointer(float64), CPointer(float64), intp)")(excess)

    @numba.njit
    def loop(X, Y):
        out = np.empty((len(X), len(Y)))
        for i in range(len(X)):
            for j in range(len(Y)):
                out[i, j] = inlined(X[i], Y[j], X.shape[1])
        return out

    np.testing.assert_allclose(pairwise(X, Y, function), loop(X, Y))
    compare(f"a cfunc, {size(shape)}", lambda: pairwise(X, Y, function), {"a Numba loop": lambda: loop(X, Y)}, 0.5)
