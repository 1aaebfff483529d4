"""The reductions over blocks, against the same reductions of the whole matrix."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dbcfast._training.view import BASES
from dbcfast.metrics import NAMES

precisions = pytest.mark.parametrize("dtype", [np.float64, np.float32])


@precisions
@pytest.mark.parametrize(("n", "m", "c"), [(1, 1, 1), (7, 35, 3), (70, 1100, 9)])
def test_sums_maxima_scores_and_transposes(rng, n, m, c, dtype):
    D = NAMES["precomputed"].bind(matrix := rng.random((n, m)).astype(dtype), np.arange(m))
    tolerance = 200 * np.finfo(dtype).eps
    weights, lists = rng.random((c, m)), rng.integers(m, size=(n, 3))
    assert_array_equal(D.row_max(), matrix.max(axis=1))
    assert_array_equal(D.T.fill(), matrix.T)
    assert_array_equal(D.T.T.fill(), matrix)
    assert_array_equal(D.gather(lists), np.take_along_axis(matrix, lists, axis=1))
    assert_allclose(D.T.row_sum(), matrix.sum(axis=0, dtype=float), rtol=tolerance)
    assert_allclose(D.times(weights), matrix @ weights.T, rtol=tolerance)
    u = matrix / 0.05
    for name, expected in {
        "linear": u,
        "square": u**2,
        "exponential": np.exp(-u),
        "multiquadric": np.hypot(u, 1),
    }.items():
        assert_allclose(D.radial(BASES[name], 0.05).fill(), expected, rtol=tolerance)


def test_a_subset_refuses_positions_outside_it(rng):
    X = rng.random((5, 2))
    for positions in ([5], [-1]):
        with pytest.raises(IndexError):
            NAMES["euclidean"].bind(X, X).subset(positions)
