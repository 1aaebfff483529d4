"""Users' functions: how often they are called, what they are given, and compiled ones."""

import ctypes

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import problem
from scipy import LowLevelCallable
from sklearn.model_selection import cross_val_score

from dbcfast import DissimilarityClassifier, DissimilaritySpace, pairwise
from dbcfast.metrics import Combined, Function

X, Y, _ = problem("vectors")


class Counted:
    calls = 0

    def __call__(self, a, b):
        Counted.calls += 1
        return abs(a - b)


def calls_in(work):
    Counted.calls = 0
    work()
    return Counted.calls


def test_a_symmetric_function_is_called_once_for_each_pair(rng):
    numbers, metric = rng.random(150).tolist(), Function(Counted(), symmetric=True)
    assert calls_in(lambda: pairwise(numbers, metric=metric)) == 150 * 151 // 2
    assert calls_in(lambda: DissimilarityClassifier(metric).fit(numbers, np.arange(150) % 2)) == 150 * 151 // 2
    assert_array_equal(pairwise(numbers, metric=metric), pairwise(numbers, metric=Counted()))


@pytest.mark.parametrize("estimator", [DissimilarityClassifier, DissimilaritySpace])
@pytest.mark.parametrize("has_labels", [True, False])
def test_a_small_budget_measures_few_pairs(rng, estimator, has_labels):
    numbers = rng.random(600)
    y = numbers > 0.5 if has_labels or estimator is DissimilarityClassifier else None
    assert calls_in(lambda: estimator(Counted(), 10).fit(numbers.tolist(), y)) < 30_000


def test_rows_of_a_frame_have_names_and_are_still_arrays():
    frame = pd.DataFrame({"size": [1.0, 2, 4], "price": [10, 20, 50], "town": list("aab")})

    def by_name(a, b):
        return abs(a["size"] - b["size"]) + abs(a.price - b[1]) + (a["town"] != b["town"])

    expected = [[0, 11, 44], [11, 0, 33], [44, 33, 0]]
    assert_array_equal(pairwise(frame, metric=by_name), expected)
    assert_array_equal(pairwise(pl.from_pandas(frame.iloc[:, ::-1]), frame, by_name), expected)
    model = DissimilaritySpace(by_name).fit(frame)
    assert_array_equal(model.transform(frame.iloc[:, ::-1]), expected)
    numbers = frame[["size", "price"]]
    assert_array_equal(pairwise(numbers, metric=lambda a, b: abs(a - b)["size"]), pairwise(frame[["size"]]))
    assert pairwise(numbers.assign(id=2**60 + np.arange(3)), metric=lambda a, b: a["id"] != b["id"]).sum() == 6
    assert_array_equal(pairwise(numbers, metric=lambda a, b: np.abs(a - b).sum()), pairwise(numbers, metric="l1"))


def test_keywords_reach_names_and_functions():
    assert_array_equal(pairwise(X, metric=lambda a, b, k: abs(a[k] - b[k]), k=2), pairwise(X[:, 2:3]))
    with pytest.raises(TypeError, match=r"'euclidean' takes no keyword 'p'. It takes: w"):
        pairwise(X, metric="euclidean", p=3)
    with pytest.raises(TypeError, match="go only with"):
        pairwise(X, metric=Function(max), p=3)


def low_level(real, body, user_data=None):
    pointer = ctypes.POINTER(real)
    function = ctypes.CFUNCTYPE(real, pointer, pointer, ctypes.c_ssize_t, ctypes.c_void_p)(body)
    return LowLevelCallable(function, user_data)


@pytest.mark.parametrize("real", [ctypes.c_double, ctypes.c_float])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_low_level_callable(real, dtype):
    factor = ctypes.c_double(3)

    def body(a, b, n, data):
        return ctypes.c_double.from_address(data).value * sum(max(a[k] - b[k], 0) for k in range(n))

    found = pairwise(
        X[:9].astype(dtype), X.astype(dtype), low_level(real, body, ctypes.c_void_p(ctypes.addressof(factor)))
    )
    assert found.dtype == dtype
    assert_allclose(found, 3 * (X[:9, None] - X).clip(0).sum(axis=2), atol=1e-5)


def test_a_compiled_function_survives_cloning():
    metric = low_level(ctypes.c_double, lambda a, b, n, _: sum(abs(a[k] - b[k]) for k in range(n)))
    for given in (metric, Function(metric, True), Combined([("own", metric, [0, 1]), ("rest", "euclidean")])):
        assert cross_val_score(DissimilarityClassifier(given, 6), X, Y, cv=2, error_score="raise").min() > 0.85


def test_a_numba_cfunc():
    numba = pytest.importorskip("numba")
    function = numba.cfunc("float64(CPointer(float64), CPointer(float64), intc)")(
        lambda a, b, n: abs(a[n - 1] - b[n - 1])
    )
    assert_array_equal(pairwise(X, metric=function), pairwise(X[:, 3:]))
    assert cross_val_score(DissimilarityClassifier(function, 6), X[:, :3], Y, error_score="raise").min() > 0.4


def test_bad_compiled_functions_are_refused():
    with pytest.raises(ValueError, match="gave nan for row 0 and column 0"):
        pairwise(X, metric=low_level(ctypes.c_double, lambda *_: np.nan))
    with pytest.raises(TypeError, match=r"This one is `double \(double\)`"):
        pairwise(X, metric=LowLevelCallable(ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(abs)))
