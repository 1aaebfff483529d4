"""Each route to the nearest neighbours, against a sort of the whole matrix."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from reference import metrics as naive

from dbcfast import nearest, pairwise
from dbcfast._search.scan import by_half_scan, by_scan
from dbcfast._search.tree import by_tree
from dbcfast.metrics import NAMES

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
    assert_array_equal(by_half_scan(D, k), by_scan(D, k, np.arange(len(X))))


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


@precisions
@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev"])
@pytest.mark.parametrize("spacing", [1e-9, 0.1, 2])
def test_the_tree_gives_the_bits_and_ties_of_a_scan(rng, metric, spacing, dtype):
    X = ((rng.normal(size=(5000, 3)) / spacing).round() * spacing).astype(dtype)
    D = NAMES[metric].bind(X, X)
    for part, excluded in [(D, np.arange(len(X))), (D.subset(np.arange(0, 5000, 7), np.arange(4000)), None)]:
        assert_array_equal(by_tree(part, 3, excluded), by_scan(part, 3, excluded))


def test_a_reference_builds_its_tree_once(rng):
    X = rng.normal(size=(20_000, 2))
    reference = NAMES["euclidean"].prepare(X)
    first, second = (reference.against(X[start : start + 2000] + 0.01, 1) for start in (0, 2000))
    assert_array_equal(first.nearest(3), by_scan(first, 3, None))
    assert first.coordinates[1].tree(None) is second.coordinates[1].tree(None)
