import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from dbcfast import DissimilarityClassifier, pairwise
from dbcfast._core import kernels
from dbcfast._defaults.curve_learning import leave_one_out_loss
from dbcfast.metrics._curved import Curved

shapes = given(st.integers(1, 23), st.integers(1, 37), st.integers(1, 6), st.integers(0, 99))


def random_curves(rng, d, n_pieces):
    return Curved(np.sort(rng.normal(size=(n_pieces + 1, d)), axis=0), rng.uniform(0.1, 1, (n_pieces, d)))


def naive_heights(metric, X):
    levels = np.vstack([np.zeros(X.shape[1]), np.cumsum(np.diff(metric.knots, axis=0) * metric.slopes, axis=0)])
    return np.column_stack([np.interp(*line) for line in zip(X.T, metric.knots.T, levels.T, strict=True)])


@shapes
def test_the_metric_is_city_block_between_interpolated_heights(n, d, n_pieces, seed):
    rng = np.random.default_rng(seed)
    metric, X = random_curves(rng, d, n_pieces), rng.standard_cauchy((n, d)).astype(["f4", "f8"][seed % 2])
    heights = naive_heights(metric, X)
    assert_allclose(metric.embed(X, 2), heights, atol=1e-6)
    assert_array_equal(metric.embed(X[-1:], 1), metric.embed(X, 2)[-1:])
    assert_allclose(pairwise(X, X.copy(), metric), cdist(heights, heights, "cityblock"), atol=1e-4)


@shapes
def test_the_slopes_gradient_follows_its_definition(n, d, n_pieces, seed):
    rng = np.random.default_rng(seed)
    metric, X, pulls = random_curves(rng, d, n_pieces), rng.normal(size=(n, d)).round(), rng.normal(size=(n, n))
    pulls, heights, found = (pulls + pulls.T).astype("f4"), metric.embed(X, 1), np.zeros((n_pieces, d))
    kernels.slope_gradient(X, heights, pulls, metric.knots, found)
    parts = X[:, None].clip(metric.knots[:-1], metric.knots[1:])
    assert_allclose(found, np.einsum("ij,ijpk->pk", pulls, np.abs(parts[:, None] - parts)) / 2, atol=1e-3)


def test_the_loss_is_that_of_refitting_and_its_gradient_matches_finite_differences(rng):
    metric, X, y = random_curves(rng, 3, 4), rng.normal(size=(30, 3)), np.arange(30) % 3
    X[:, 0] += y - 1

    def naive(slopes, ridge):
        heights = naive_heights(Curved(metric.knots, slopes), X)
        K, wanted, total = np.exp(-cdist(heights, heights, "cityblock")) + 1, np.eye(3)[y] - 1 / 3, 0
        for i, others in enumerate(~np.eye(30, dtype=bool)):
            duals = np.linalg.solve(K[others][:, others] + ridge * np.eye(29), wanted[others])
            total += np.sum((K[i, others] @ duals - wanted[i]) ** 2)
        return np.log(total) / 2

    loss, by_slope, by_ridge = leave_one_out_loss(metric, 0.3, X, y)
    assert loss == pytest.approx(naive(metric.slopes, 0.3), abs=1e-4)
    step = 1e-6 * rng.normal(size=by_slope.shape)
    assert np.vdot(by_slope, step) == pytest.approx(
        naive(metric.slopes + step, 0.3) - naive(metric.slopes, 0.3), 0.01, 0
    )
    assert by_ridge == pytest.approx((naive(metric.slopes, 0.3 + 1e-6) - naive(metric.slopes, 0.3)) / 1e-6, 0.01)


def test_thresholds_on_skewed_columns_need_the_ranked_view(rng):
    X = rng.lognormal(0, 3, (2400, 8))
    y = (X[:, 0] > 0.5) ^ (X[:, 1] > 2)
    both, smooth = (DissimilarityClassifier(prototypes=count).fit(X[::2], y[::2]) for count in ("auto", 256))
    assert both.score(X[1::2], y[1::2]) > max(0.96, smooth.score(X[1::2], y[1::2]) + 0.03)
