"""Metrics on rows of numbers. tests/core/test_processes.py runs this folder again at each other SIMD level."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import metrics as naive

from dbcfast import pairwise
from dbcfast.metrics import Minkowski

TOLERANCE = {np.float64: 1e-12, np.float32: 1e-4}
POWERS = [0.02, 0.3, 0.8, 1, 1.5, 2, 3, 4, 7, 31, 200, np.inf]
EVERY_METRIC = [*naive.VECTOR_METRICS, Minkowski(0.8), Minkowski(3), Minkowski(6), "mahalanobis"]
precisions = pytest.mark.parametrize("dtype", [np.float64, np.float32])
every_metric = pytest.mark.parametrize("metric", EVERY_METRIC, ids=str)


@precisions
@pytest.mark.parametrize("name", naive.VECTOR_METRICS)
@pytest.mark.parametrize(("n", "m", "d"), [(1, 1, 1), (5, 67, 3), (37, 1, 18), (41, 3, 7), (6, 19, 131), (1, 70, 300)])
def test_named_metrics_match_their_definitions(rng, name, n, m, d, dtype):
    X, Y = (rng.normal(size=(count, d)).round(1).astype(dtype) for count in (n, m))
    D = pairwise(X, Y, name)
    assert D.dtype == dtype
    slack = 20 * np.finfo(dtype).eps if name in ("cosine", "correlation") else 0
    assert_allclose(D, naive.matrix(naive.VECTOR_METRICS[name], X, Y), rtol=TOLERANCE[dtype], atol=slack)


@precisions
@given(
    seed=st.integers(0, 99),
    shape=st.tuples(st.integers(1, 11), st.integers(1, 37), st.sampled_from([1, 2, 5, 17, 129])),
    p=st.sampled_from(POWERS),
    scale=st.sampled_from([-1, -0.6, -0.1, 0, 0.1, 0.6, 1]),
    offset=st.sampled_from([0, 1e5]),
)
def test_lp_keeps_its_bound_at_any_scale(dtype, seed, shape, p, scale, offset):
    rng = np.random.default_rng(seed)
    n, m, d = shape if p > 0.1 else (*shape[:2], 1)
    unit = (1e200 if dtype == np.float64 else 1e25) ** scale
    X, Y = (((rng.normal(size=(count, d)) + offset) * unit).astype(dtype) for count in (n, m))
    expected = naive.matrix(lambda x, y: naive.minkowski(x, y, p), X, Y)
    assert_allclose(pairwise(X, Y, Minkowski(p)), expected, rtol=TOLERANCE[dtype])


@pytest.mark.parametrize("d", range(1, 70))
def test_median_for_every_network_size(rng, d):
    X, Y = rng.normal(size=(30, d)), rng.normal(size=(40, d))
    assert_allclose(pairwise(X, Y, "median"), np.median(np.abs(X[:, None] - Y), axis=2), rtol=1e-15)


@precisions
@every_metric
def test_self_matrix_is_exactly_symmetric_with_exact_zeros(rng, metric, dtype):
    X = (rng.normal(size=(203, 45)) + 100).astype(dtype)
    X[150] = X[3]
    D = pairwise(X, metric=metric)
    assert_array_equal(D, D.T)
    assert_array_equal(D, pairwise(X, X.copy(), metric))
    assert not D.diagonal().any()
    assert D[3, 150] == 0


@precisions
@every_metric
def test_no_bit_depends_on_batch_or_threads(rng, metric, dtype):
    X, Y = (rng.normal(size=(count, 141)).astype(dtype) for count in (150, 333))
    D = pairwise(X, Y, metric, n_jobs=1)
    assert_array_equal(pairwise(X, Y, metric, n_jobs=3), D)
    assert_array_equal(pairwise(X[7:8], Y, metric), D[7:8])
    assert_array_equal(pairwise(X[5:12], Y, metric), D[5:12])
    if metric != "mahalanobis":
        assert_array_equal(pairwise(X, Y[9:10], metric), D[:, 9:10])
        assert_array_equal(pairwise(X, Y[9:11], metric), D[:, 9:11])


def unaligned(X):
    buffer = np.zeros(X.nbytes + 1, np.uint8)
    view = buffer[1:].view(X.dtype).reshape(X.shape)
    view[:] = X
    return view


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


LAYOUTS = [
    np.asfortranarray,
    lambda X: X[:, ::-1].copy()[:, ::-1],
    lambda X: np.repeat(X, 2, axis=0)[::2],
    lambda X: X.astype(X.dtype.newbyteorder(">")),
    unaligned,
    read_only,
    np.ma.array,
]


@given(
    metric=st.sampled_from(EVERY_METRIC),
    layout=st.sampled_from(LAYOUTS),
    dtype=st.sampled_from(["f4", "f8", "f2", "u1", "i8", "?"]),
    shape=st.tuples(st.integers(2, 30), st.integers(1, 20)),
)
def test_any_layout_and_type_equals_a_clean_copy(metric, layout, dtype, shape):
    X = np.random.default_rng(0).integers(0, 256, shape).astype(dtype)
    clean = X.astype(np.float32 if dtype == "f4" else np.float64)
    D = pairwise(layout(X), layout(X[:5]), metric)
    assert D.dtype == clean.dtype
    assert_array_equal(D, pairwise(clean, clean[:5], metric))


@every_metric
def test_mixed_precisions_are_measured_in_float64(rng, metric):
    X, Y = rng.normal(size=(9, 4)).astype(np.float32), rng.normal(size=(11, 4))
    assert_array_equal(pairwise(X, Y, metric), pairwise(X.astype(float), Y, metric))


def test_cases_that_the_expanded_square_gets_wrong():
    assert pairwise([[1e9]], [[1e9 + 1]]) == 1
    assert pairwise([[0, 0]], [[50, 40]], Minkowski(200)) == 50
    assert_allclose(pairwise([[1e300, 1e-300]], [[1e300, 0]]), 1e-300, rtol=1e-15)
    assert_allclose(pairwise([[5e-324, 0]], [[0, 0]], Minkowski(0.5)), 5e-324)
    black, white = np.zeros((1, 70_000), np.uint8), np.full((1, 70_000), 255, np.uint8)
    assert_allclose(pairwise(black, white), 255 * np.sqrt(70_000), rtol=1e-14)


@pytest.mark.parametrize("p", [0.8, 1, 2, 3])
def test_float32_with_many_features(p):
    X, Y = np.ones((1, 100_000), np.float32), np.full((1, 100_000), 1.1, np.float32)
    assert_allclose(pairwise(X, Y, Minkowski(p)), float(naive.minkowski(X[0], Y[0], p)), rtol=1e-4)


@precisions
@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_angles_ignore_scale_and_are_finite_without_a_direction(rng, metric, dtype):
    X = rng.normal(size=(4, 6)).astype(dtype)
    far = dtype(1e200 if dtype == np.float64 else 1e25)
    for scale in (far, 1 / far):
        assert_allclose(pairwise(X * scale, X, metric), pairwise(X, metric=metric), atol=20 * np.finfo(dtype).eps)
    for level in [0] if metric == "cosine" else [0, 0.1, 7, far, 1 / far]:
        flat = np.full((1, 6), level, dtype)
        assert_allclose(pairwise(flat, X, metric), 1, rtol=1e-6)
        assert pairwise(flat, flat * 3, metric) == 0
