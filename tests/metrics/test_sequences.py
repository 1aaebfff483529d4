"""Hausdorff distances and dynamic time warping."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import metrics as naive

from dbcfast import pairwise
from dbcfast.metrics import DTW, Hausdorff

TOLERANCE = {np.float64: 1e-12, np.float32: 1e-4}
EVERY_METRIC = [Hausdorff(), Hausdorff("modified"), Hausdorff("mean"), DTW(), DTW(3)]
precisions = pytest.mark.parametrize("dtype", [np.float64, np.float32])


def ragged(rng, count, longest, d, dtype=np.float64):
    return [rng.normal(size=(rng.integers(1, longest + 1), d)).astype(dtype) for _ in range(count)]


@precisions
@given(
    seed=st.integers(0, 99),
    counts=st.tuples(st.integers(1, 19), st.integers(1, 19)),
    size=st.sampled_from([(3, 1), (9, 2), (150, 2), (120, 3), (90, 5), (6, 166)]),
    variant=st.sampled_from(["max", "modified", "mean"]),
    directed=st.booleans(),
)
def test_hausdorff_matches_its_definition(dtype, seed, counts, size, variant, directed):
    rng = np.random.default_rng(seed)
    X, Y = (ragged(rng, count, *size, dtype) for count in counts)
    D = pairwise(X, Y, Hausdorff(variant, directed))
    assert D.dtype == dtype
    assert_allclose(D, naive.matrix(lambda a, b: naive.hausdorff(a, b, variant, directed), X, Y), rtol=TOLERANCE[dtype])


@precisions
@given(
    seed=st.integers(0, 99),
    counts=st.tuples(st.integers(1, 7), st.integers(1, 19)),
    size=st.sampled_from([(2, 1), (7, 1), (23, 1), (14, 3)]),
    window=st.sampled_from([None, 0, 1, 2, 5, 100]),
    swap=st.booleans(),
)
def test_dtw_matches_its_definition(dtype, seed, counts, size, window, swap):
    rng = np.random.default_rng(seed)
    X, Y = (ragged(rng, count, *size, dtype) for count in counts[:: -1 if swap else 1])
    expected = naive.matrix(lambda a, b: naive.dtw(a, b, window), X, Y)
    assert_allclose(pairwise(X, Y, DTW(window)), expected, rtol=TOLERANCE[dtype])


@precisions
@pytest.mark.parametrize("metric", EVERY_METRIC, ids=str)
def test_exact_symmetry_and_no_bit_depends_on_batch_or_threads(rng, metric, dtype):
    X = ragged(rng, 75, 130, 2, dtype)
    X[40] = X[2].copy()
    D = pairwise(X, metric=metric, n_jobs=1)
    assert_array_equal(D, D.T)
    assert_array_equal(pairwise(X, list(X), metric, n_jobs=3), D)
    assert_array_equal(pairwise(X[3:4], X, metric), D[3:4])
    assert_array_equal(pairwise(X, X[8:9], metric), D[:, 8:9])
    assert D[2, 40] == 0
    assert not D.diagonal().any()


@precisions
@pytest.mark.parametrize("metric", EVERY_METRIC, ids=str)
@pytest.mark.parametrize("sign", [1, -1])
def test_extreme_scales(rng, metric, dtype, sign):
    X = ragged(rng, 11, 100, 2, dtype)
    scale = dtype(2.0 ** (sign * (660 if dtype == np.float64 else 83)))
    assert_array_equal(pairwise([x * scale for x in X], metric=metric), pairwise(X, metric=metric) * scale)


def test_float32_points_with_many_features():
    a, b = np.ones((2, 100_000), np.float32), np.full((1, 100_000), 1.1, np.float32)
    assert_allclose(pairwise([a], [b], "hausdorff"), naive.hausdorff(a, b), rtol=1e-4)
