"""Bits, sets and sparse rows, in every dress."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import metrics as naive
from scipy import sparse
from sklearn.datasets import load_digits

from dbcfast import DissimilarityClassifier, DissimilaritySpace, nearest, pairwise
from dbcfast._core import cpu, kernels
from dbcfast._matrix.lazy import LazyMatrix
from dbcfast.metrics import NAMES, Hamming, Jaccard
from dbcfast.prototypes import CNN, VQ, Greedy, KCentres, Recursive

seeds = st.integers(0, 2**16)
NORMS = ["euclidean", "sqeuclidean", "cityblock", "cosine"]


@pytest.mark.parametrize("name", [*naive.OVERLAPS, "hamming"])
@given(seeds, st.sampled_from([8, 64, 72, 200, 8400]), st.sampled_from([0.02, 0.5, 1]))
def test_bits_in_every_dress(name, seed, d, density):
    X = np.random.default_rng(seed).random((19, d)) < density
    X[0] = False
    define = naive.VECTOR_METRICS.get(name) or (lambda x, y: naive.overlap(name, x, y))
    expected = naive.matrix(define, X[:6], X)
    dresses = [np.asfortranarray, np.uint8, np.int64, np.float64] + [sparse.csc_matrix] * (name != "hamming")
    for dress in dresses:
        assert_array_equal(pairwise(dress(X[:6]), dress(X), name), expected)
        assert_array_equal(pairwise(X[:6], dress(X), name), expected)
    assert_array_equal(pairwise(np.packbits(X[:6], axis=1), np.packbits(X, axis=1), name, packed=True), expected)


@pytest.mark.parametrize("term", ["DIFFERING_BITS", "DIFFERING_BITS_BY_VPOPCNT"][: 1 + cpu.COUNTS_BITS])
def test_words_that_look_like_nan_keep_their_bits(rng, term):
    words = rng.integers(2**63, size=(70, 3), dtype=np.uint64) | np.uint64(0x7FF << 52)
    bits = np.unpackbits(words.view(np.uint8), axis=1)
    source = kernels.Norms(words.view(float), words.view(float), kernels.Term[term])
    assert_array_equal(LazyMatrix(source).fill(), (bits[:, None] != bits).sum(axis=2))


@pytest.mark.parametrize("name", naive.OVERLAPS)
def test_weighted_bits(rng, name):
    X, w = rng.random((30, 6)) < 0.5, rng.random(6)
    expected = naive.matrix(lambda x, y: naive.overlap(name, x, y, w), X, X)
    for dress in (np.asarray, sparse.csr_array):
        assert_allclose(pairwise(dress(X), metric=name, w=w), expected, atol=1e-13)


@pytest.mark.parametrize("name", ["jaccard", "dice"])
@given(st.lists(st.frozensets(st.sampled_from([-1, -2, "a", 97, (0, 1), None])), min_size=2, max_size=9))
def test_sets(name, sets):
    def define(a, b):
        return len(a ^ b) / ((len(a | b) if name == "jaccard" else len(a) + len(b)) or 1)

    assert_array_equal(pairwise(pd.Series(sets), list(map(set, sets[:2])), name), naive.matrix(define, sets, sets[:2]))


@pytest.mark.parametrize("metric", [Jaccard, Hamming])
def test_a_model_gives_the_same_for_packed_bits(metric):
    X, y = load_digits(return_X_y=True)
    bits, packed = X[:300] > 7, np.packbits(X[:300] > 7, axis=1)
    expected = DissimilarityClassifier(metric(), KCentres(30)).fit(bits, y[:300]).predict_proba(bits)
    model = DissimilarityClassifier(metric(packed=True), KCentres(30)).fit(packed, y[:300])
    assert_array_equal(model.predict_proba(packed), expected)


def test_refusals():
    for X in (np.eye(8, dtype=bool), np.eye(8) * 300):
        with pytest.raises(ValueError, match="packbits"):
            pairwise(X, metric="jaccard", packed=True)
    with pytest.raises(TypeError, match="Row 1 of X must be a set"):
        pairwise([{1}, None], metric="jaccard")
    with pytest.raises(TypeError, match="jaccard, dice"):
        pairwise([{1}], metric="yule")
    with pytest.raises(TypeError, match="sparse"):
        pairwise(sparse.eye_array(3), metric="chebyshev")
    with pytest.raises(ValueError, match="NaN or infinity in row 2"):
        pairwise(sparse.diags_array([1, 0, np.nan]))


@pytest.mark.parametrize("name", NORMS)
@given(seeds, st.sampled_from([0.01, 0.1, 0.6]), st.sampled_from([1e-120, 1, 1e120]), st.sampled_from([0, 1e9]))
def test_sparse_rows_are_exact_on_near_duplicates_and_offsets(name, seed, density, scale, offset):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 50)) * (rng.random((40, 50)) < density)
    X[:, 0] += offset
    X[1], X[2], X[3] = X[0], X[0] * (1 + 1e-11), 0
    X *= scale
    expected = naive.matrix(naive.VECTOR_METRICS[name], X[:6], X)
    found = pairwise(sparse.coo_array(X[:6]), sparse.csc_matrix(X), name)
    assert_allclose(found, expected, rtol=1e-12, atol=1e-14 * (name == "cosine"))


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_sparse_rows_at_extreme_scales(rng, scale):
    X = rng.normal(size=(20, 9)).clip(0)
    assert_allclose(pairwise(sparse.csr_array(X * scale)), pairwise(X) * scale, rtol=1e-12)


@pytest.mark.parametrize("name", [*NORMS, "jaccard"])
def test_any_part_of_a_sparse_matrix_has_the_same_bits(rng, name):
    X = sparse.csr_array(rng.normal(size=(1300, 60)) * (rng.random((1300, 60)) < np.linspace(0, 0.3, 60)))
    D = NAMES[name].bind(X, X)
    whole = pairwise(X, X[:], name)
    assert_array_equal(D.fill(), whole)
    for columns in ([0, 1299], rng.permutation(1300)[:90]):
        assert_array_equal(D.subset(None, columns).fill(), whole[:, columns])
    assert_array_equal(nearest(X, k=3, metric=name), naive.nearest(whole, 3, leave_self_out=True))


@pytest.mark.parametrize("name", [*NORMS, "jaccard"])
def test_sparse_rows_of_huge_width_are_never_made_dense(name):
    X, y = load_digits(return_X_y=True)
    narrow = sparse.csr_array(X[:400].astype("f4"))
    wide = sparse.csr_array((narrow.data, narrow.indices.astype(np.int64) << 34, narrow.indptr), (400, 2**40))
    D = pairwise(wide[:9], wide, name)
    assert D.dtype == np.float32
    assert_allclose(D, pairwise(X[:9], X[:400], name), rtol=1e-6, atol=1e-7)
    for scheme in (CNN(), Greedy(40), Recursive(KCentres(40), max_size=100)):
        model = DissimilarityClassifier(name, scheme).fit(wide[:300], y[:300])
        assert model.score(wide[300:], y[300:400]) > 0.7


@pytest.mark.parametrize("prototypes", ["auto", 30, VQ(30)], ids=str)
def test_sparse_and_dense_rows_give_the_same_model(rng, prototypes):
    X, y = rng.normal(size=(700, 20)).clip(0), np.arange(700) % 2
    X[:, 0] *= 1 + 2 * y
    for estimator, method in ((DissimilarityClassifier, "predict_proba"), (DissimilaritySpace, "transform")):
        dense, other = (estimator("euclidean", prototypes).fit(dress(X), y) for dress in (np.array, sparse.csr_matrix))
        assert sparse.issparse(other.prototypes_)
        assert_allclose(getattr(other, method)(X), getattr(dense, method)(sparse.csr_array(X)), atol=1e-6)
