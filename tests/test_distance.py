"""`dbcfast.distance` gives what SciPy gives, on our own cases and on those of the installed SciPy's tests."""

import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance as theirs

from dbcfast import distance as ours

NAMES = list(ours._SHORT_NAMES)
each_metric = pytest.mark.parametrize("metric", NAMES)
# On Windows, SciPy's own functions read past the end of an array of long doubles, which are only doubles there.
TYPES = "?BiefdF" + "g" * (np.dtype("g").itemsize > 8)


def outcome(function, *arguments, **keywords):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return function(*arguments, **keywords)
        except Exception as error:
            return type(error)


def assert_alike(X, Y, metric, **keywords):
    for name, sides in (("cdist", (X, Y)), ("cdist", (X, X)), ("pdist", (X,))):
        found, expected = (outcome(getattr(module, name), *sides, metric, **keywords) for module in (ours, theirs))
        if isinstance(expected, type):
            assert found is expected
        else:
            assert found.dtype == expected.dtype
            # Near 0, SciPy's Jensen-Shannon loses half its digits, and may take the root of a negative number.
            expected = np.where(np.isnan(expected) & (found < 1e-7) & (metric == "jensenshannon"), 0, expected)
            assert_allclose(found, expected, rtol=1e-9, atol=1e-7 if metric == "jensenshannon" else 1e-12)


@each_metric
@given(st.integers(0, 2**16), st.sampled_from([1, 3, 17, 70, 300]), st.sampled_from(TYPES), st.booleans())
def test_values_and_types(metric, seed, d, dtype, weighted):
    rng = np.random.default_rng(seed)
    d = min(d, 3) if metric == "mahalanobis" else d
    X, Y = ((rng.random((n, d)) * 9 * (rng.random((n, d)) < 0.7)).astype(dtype) for n in (21, 35))
    if metric in ("jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"):
        X, Y = (X != 0).astype(dtype), (Y != 0).astype(dtype)
    if not (metric == "correlation" and weighted and d < 17):
        assert_alike(X, np.asfortranarray(Y), metric, **({"w": rng.random(d) + 0.1} if weighted else {}))


@each_metric
@pytest.mark.parametrize("value", [0, -1, np.nan, np.inf])
@pytest.mark.parametrize("place", [np.s_[2], np.s_[2:4], np.s_[2, 1]], ids=str)
def test_odd_rows(rng, metric, value, place):
    X = rng.integers(2, size=(20, 5)) + np.eye(20, 5) * (metric != "dice")
    X[place] = value
    if metric in ("jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"):
        X = X != 0
    assert_alike(X, X[:7], metric)


@each_metric
@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 3), (3,), (2, 2, 2)], ids=str)
def test_odd_shapes(metric, shape):
    assert_alike(np.ones(shape), np.eye(4, 3), metric)


@pytest.mark.parametrize("p", [0.3, 1, 2, 3, 7, 2.5, np.inf, 0, -1, "2"])
def test_minkowski(rng, p):
    X, Y = rng.normal(size=(2, 30, 9))
    assert_alike(X, Y, "Minkowski", p=p)
    assert_alike(X, Y, "mi", p=p, w=np.arange(9))


def test_given_spreads(rng):
    (X, Y), root = rng.normal(size=(2, 30, 4)), rng.normal(size=(4, 4))
    for VI in (root @ root.T, root, root[:, :2] @ root[:, :2].T):
        assert_alike(X, Y, "mahalanobis", VI=VI)
    for V in ([1, 2, 3, 4], [1, 0, 1, 1], [1, 2], [1, -1, 1, 1]):
        assert_alike(X, Y, "seuclidean", V=V)


@each_metric
def test_plain_input_never_reaches_scipy(rng, monkeypatch, metric):
    monkeypatch.setattr(ours, "_scipy", None)
    X = rng.integers(2, size=(30, 12))
    out, flat = np.empty((30, 30)), np.empty(435)
    assert ours.cdist(X, X, metric, out=out) is out
    assert ours.pdist(X, metric, out=flat) is flat


@pytest.mark.parametrize(("n", "d"), [(2, 1), (1100, 3), (700, 300)])
def test_the_condensed_form_over_many_blocks_and_threads(rng, n, d):
    X = rng.normal(size=(n, d))
    assert_array_equal(ours.pdist(X), ours.cdist(X, X)[np.triu_indices(n, 1)])


def test_scipys_own_tests():
    suite = Path(theirs.__file__).parent / "tests" / "test_distance.py"
    if not suite.exists():
        pytest.skip("this SciPy was installed without its tests")
    program = (
        "import sys, types, pytest, scipy.spatial.distance as theirs, dbcfast.distance as ours\n"
        "ours._scipy = types.SimpleNamespace(cdist=theirs.cdist, pdist=theirs.pdist)\n"
        "theirs.cdist, theirs.pdist = ours.cdist, ours.pdist\n"
        f"pytest.main(['-q', '-p', 'no:cacheprovider', '-m', 'not slow', {str(suite)!r}])"
    )
    report = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert re.findall(r"^(?:FAILED|ERROR) .*", report, re.MULTILINE) == []
    assert int(re.search(r"(\d+) passed", report)[1]) > 300
