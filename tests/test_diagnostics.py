import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import reduction as reference
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import config_context

from dbcfast import diagnostics
from dbcfast.diagnostics import (
    asymmetry,
    eigenvalue_spectrum,
    from_similarities,
    negative_eigenfraction,
    symmetrize,
    triangle_violations,
)

SHARES = [asymmetry, negative_eigenfraction, triangle_violations]


def arbitrary(n, seed=0):
    return np.random.default_rng(seed).integers(0, 9, (n, n)) * (1 - np.eye(n))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(3, 14), st.integers(0, 99))
def test_measures_match_their_definitions(n, seed):
    D = arbitrary(n, seed)
    values = reference.spectrum(D)
    assert_allclose(eigenvalue_spectrum(D), values, atol=1e-10)
    assert negative_eigenfraction(D) == pytest.approx(-values[values < 0].sum() / abs(values).sum())
    assert triangle_violations(D) == pytest.approx(reference.triangle_violations(D))
    with config_context(working_memory=1e-3):
        assert asymmetry(pd.DataFrame(D.astype(np.uint8))) == pytest.approx(reference.asymmetry(D))


@pytest.mark.parametrize("measure", [*SHARES, lambda D: triangle_violations(D, exact_up_to=0)])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_rounding_is_no_violation(measure, dtype):
    on_a_line = np.random.default_rng(0).normal(size=(80, 1)) * [1, 2, 3]
    assert measure(cdist(on_a_line, on_a_line).astype(dtype)) == 0


@pytest.mark.parametrize("measure", SHARES)
def test_scale_and_tiny_matrices(measure):
    D = arbitrary(12)
    for scale in (1e-200, 1e200, 2e307):
        assert measure(D * scale) == pytest.approx(measure(D))
    assert measure([[0]]) == measure([[0, 1], [1, 0]]) == measure(np.zeros((4, 4))) == 0


@pytest.mark.parametrize("n", [4, 40])
def test_sampled_triangles_estimate_the_exact_share(n):
    D = arbitrary(n, 1) + np.eye(n)
    assert triangle_violations(D) > 0
    assert triangle_violations(D, exact_up_to=0) == pytest.approx(triangle_violations(D), abs=0.002)


def test_symmetrize():
    D = arbitrary(9).astype(np.float32)
    for method, expected in [("mean", (D + D.T) / 2), ("min", np.minimum(D, D.T)), ("max", np.maximum(D, D.T))]:
        with config_context(working_memory=1e-3):
            assert_array_equal(symmetrize(D, method), expected, strict=True)
    with pytest.raises(ValueError, match="'mean', 'min', 'max'"):
        symmetrize(D, "sum")


def test_inner_products_become_distances():
    rng = np.random.default_rng(0)
    X, twist = rng.normal(size=(20, 3)), rng.normal(size=(20, 20))
    X[1] = X[0]
    with config_context(working_memory=1e-3):
        D = from_similarities(X @ X.T + (twist - twist.T))
    assert_allclose(D, cdist(X, X), atol=1e-7)
    assert_array_equal(D, D.T)
    assert not D.diagonal().any()


def test_impossible_similarities_are_refused():
    with pytest.raises(ValueError, match=r"rows 1 and 2.*diagonal"):
        from_similarities([[1, 0, 0], [0, 1, 2], [0, 2, 1]])


@pytest.mark.parametrize("name", diagnostics.__all__)
@pytest.mark.parametrize(
    ("D", "message"),
    [
        (np.ones((2, 3)), "square"),
        ([[0, 1], [np.inf, 0]], "row 1"),
        (sparse.eye_array(2), "needs every cell"),
        (np.eye(2) * 1j, "Complex"),
        (np.ma.masked_equal(np.eye(2), 0), "masked"),
    ],
)
def test_refusals(name, D, message):
    with pytest.raises((TypeError, ValueError), match=message):
        getattr(diagnostics, name)(D)
