"""Each route to the nearest neighbours, against a sort of the whole matrix."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import metrics as naive
from scipy.spatial import cKDTree

from dbcfast import nearest, pairwise
from dbcfast._core import kernels
from dbcfast._search.routes import by_half_scan, by_route
from dbcfast.metrics import NAMES, Hausdorff, Minkowski

Route = kernels.Route

precisions = pytest.mark.parametrize("dtype", [np.float64, np.float32])


@precisions
@given(
    n=st.sampled_from([1, 3, 70]),
    m=st.sampled_from([2, 7, 65, 530, 2100]),
    k=st.sampled_from([1, 2, 5, 13, 40, 100, 2100]),
    levels=st.sampled_from([2, 1000]),
    n_jobs=st.sampled_from([1, 3]),
)
def test_nearest_sorts_the_matrix_with_ties_to_the_lowest_index(dtype, n, m, k, levels, n_jobs):
    rng = np.random.default_rng(m)
    X, Y = (rng.integers(levels, size=(count, 5)).astype(dtype) for count in (n, m))
    k = min(k, m)
    values, indices = nearest(X, Y, k, n_jobs=n_jobs)
    assert values.dtype == dtype
    assert_array_equal((values, indices), naive.nearest(pairwise(X, Y), k))


@pytest.mark.parametrize("k", [1, 4, 1099])
def test_nearest_leaves_each_object_out_but_not_its_duplicates(rng, k):
    X = rng.integers(6, size=(1100, 4))
    assert_array_equal(nearest(X, k=k), naive.nearest(pairwise(X), k, leave_self_out=True))


@precisions
@given(
    shape=st.tuples(st.sampled_from([2, 17, 300, 1301]), st.sampled_from([3, 70])),
    metric=st.sampled_from(["euclidean", "hamming", "dtw"]),
    k=st.sampled_from([1, 3, 70]),
    n_jobs=st.sampled_from([1, 2, 5]),
)
def test_half_the_cells_give_the_neighbours_of_all(dtype, shape, metric, k, n_jobs):
    X = np.random.default_rng(k).integers(3, size=shape).astype(dtype)
    X = NAMES[metric].check(X[:, :9] if metric == "dtw" else X, "X")
    D, k = NAMES[metric].bind(X, X, None, n_jobs), min(k, len(X) - 1)
    assert_array_equal(by_half_scan(D, k), by_route(D, k, np.arange(len(X)), Route.SCAN))


@precisions
@pytest.mark.parametrize("k", [1, 2])
def test_different_squares_with_one_root_are_a_tie(dtype, k):
    Y = np.full((700, 2), 5, dtype)
    Y[[3, 600]], Y[[4, 650]] = [1, np.sqrt(np.finfo(dtype).eps)], [1, 0]
    assert pairwise(np.zeros((1, 2), dtype), Y[3:4], "sqeuclidean") > 1
    assert nearest(np.zeros((1, 2), dtype), Y, k)[1][0].tolist() == [3, 4][:k]


@precisions
def test_nearest_among_values_of_every_scale(rng, dtype):
    limit = 250 if dtype == np.float64 else 30
    X = (rng.normal(size=(1200, 3)) * 10.0 ** np.sort(rng.uniform(-limit, limit, (1200, 1)), axis=0)).astype(dtype)
    for k in (1, 3):
        assert_array_equal(nearest(X, k=k), naive.nearest(pairwise(X), k, leave_self_out=True))


def test_nearest_when_distances_overflow():
    values, indices = nearest([[1e200]], [[0], [-1]], k=2, metric="sqeuclidean")
    assert np.isinf(values).all()
    assert indices.tolist() == [[0, 1]]


def test_neighbours_in_two_far_groups(rng):
    X = rng.normal(size=(40, 3)) + np.repeat([[1e8], [-1e8]], 20, axis=0)
    expected = naive.nearest(naive.matrix(naive.VECTOR_METRICS["euclidean"], X, X), 1, leave_self_out=True)
    assert_array_equal(nearest(X)[1], expected[1])


def awkward(rng, kind, shape, dtype):
    X, is_single = rng.normal(size=shape), dtype == np.float32
    if kind == "outliers":
        X[rng.integers(len(X), size=9), 0] *= 1e6
    elif kind == "offset":
        X += 1e4 if is_single else 1e12
    elif kind == "duplicates":
        X = X[rng.integers(12, size=len(X))]
    elif kind == "grid":
        X = X.round() + 0.1
    elif kind in ("tiny", "huge"):
        X *= (1e25 if is_single else 1e170) ** (1 if kind == "huge" else -1)
    elif kind == "row scales":
        X *= 10.0 ** rng.uniform(-25, 25, (len(X), 1))
    elif kind == "feature scales":
        X *= 10.0 ** rng.uniform(-3, 3, shape[1])
    return X.astype(dtype)


KINDS = ["plain", "outliers", "offset", "duplicates", "grid", "tiny", "huge", "row scales", "feature scales"]


@precisions
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("d", "k"), [(2, 1), (3, 9), (48, 5), (5, 60)])
def test_deep_trees_and_long_screens_agree_with_a_scan(rng, dtype, kind, d, k):
    X = awkward(rng, kind, (20_011, d), dtype)
    D, rows = NAMES["euclidean"].bind(X, X), rng.integers(len(X), size=100).repeat(3)
    for excluded in (rows, None):
        expected = by_route(D.subset(rows), k, excluded, Route.SCAN)
        for route in (Route.TREE, Route.SCREEN):
            assert_array_equal(by_route(D.subset(rows), k, excluded, route), expected)


@precisions
@pytest.mark.parametrize("kind", KINDS)
@given(
    metric=st.sampled_from(["euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine", "cubes", "weighted"]),
    m=st.sampled_from([33, 600, 2100]),
    d=st.sampled_from([1, 2, 7, 40, 301]),
    k=st.sampled_from([1, 3, 10, 20]),
    seed=st.integers(0, 99),
)
def test_every_route_gives_the_bits_and_ties_of_a_scan(dtype, kind, metric, m, d, k, seed):
    rng = np.random.default_rng(seed)
    X = awkward(rng, kind, (m, d), dtype)
    metric = {"cubes": Minkowski(3), "weighted": Minkowski(2, w=rng.random(d)), **NAMES}[metric]
    D, rows = metric.fitted(X).bind(X, X), rng.permutation(m)[:31]
    for part, excluded in [(D.subset(rows), rows), (D.subset(rows, rng.permutation(m)[: m - 9]), None)]:
        expected = by_route(part, k, excluded, Route.SCAN)
        for route in (Route.TREE, Route.SCREEN, Route.CHEAPEST):
            assert_array_equal(by_route(part, k, excluded, route), expected)


@precisions
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("d", [3, 60])
def test_large_searches_by_count_and_by_radius(rng, dtype, kind, d):
    X = awkward(rng, kind, (3000, d), dtype)
    D, matrix = NAMES["euclidean"].bind(X, X, None, 2), pairwise(X)
    expected = by_route(D, 4, np.arange(len(X)), Route.SCAN)
    assert_array_equal(D.nearest_others(4), expected)
    radius = float(np.sort(expected[0][:, -1])[300])
    values, columns, counts = map(np.concatenate, zip(*D.within(radius), strict=True))
    assert_array_equal(columns, np.nonzero(matrix <= radius)[1])
    assert_array_equal(values, matrix[matrix <= radius])
    assert_array_equal(counts, np.sum(matrix <= radius, axis=1))


@pytest.mark.parametrize("d", [2, 50])
def test_a_reference_gives_the_same_before_and_after_it_keeps_an_index(rng, d):
    X = rng.normal(size=(20_000, d))
    reference = NAMES["euclidean"].prepare(X)
    for count in (1, 500, 500, 1):
        D = reference.against(rng.normal(size=(count, d)), 1)
        assert_array_equal(D.nearest(3), by_route(D, 3, None, Route.SCAN))


@pytest.mark.parametrize("dtype", [np.uint8, np.int8])
@pytest.mark.parametrize("d", [1, 67, 2500, 70_001])
def test_bytes_are_measured_exactly(rng, dtype, d):
    X = rng.integers(256, size=(90 if d < 9000 else 35, d), dtype=np.uint8).view(dtype)
    X[0], X[-1] = np.iinfo(dtype).min, np.iinfo(dtype).max
    wide = X.astype(np.int64)
    squares = np.array([np.sum((wide - row) ** 2, axis=1) for row in wide])
    assert_array_equal(pairwise(X[:33], X, "sqeuclidean"), squares[:33])
    assert_array_equal(pairwise(X), np.sqrt(squares))


@precisions
def test_large_point_sets_are_searched(rng, dtype):
    A, B = (rng.normal(size=(count, 3)).astype(dtype) for count in (9000, 7000))
    for other in (B, A + dtype(1e-3)):
        both = [cKDTree(second).query(first)[0] for first, second in [(A, other), (other, A)]]
        assert_allclose(pairwise([A], [other], Hausdorff()), max(map(np.max, both)), rtol=1e-4)
        assert_allclose(pairwise([A], [other], "modified_hausdorff"), max(map(np.mean, both)), rtol=1e-4)
