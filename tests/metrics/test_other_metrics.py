"""Mahalanobis distance, strings, callables, given matrices, and a metric of a user's own."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import metrics as naive
from scipy.spatial.distance import pdist, squareform
from sklearn import config_context
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.datasets import load_breast_cancer

from dbcfast import DissimilarityClassifier, DissimilaritySpace, nearest, pairwise
from dbcfast.metrics import DTW, Mahalanobis
from dbcfast.prototypes import CNN, ENN, Chain, Given, KCentres


def correlated(rng, n, d):
    return rng.normal(size=(n, d)) @ rng.normal(size=(d, d)) + 5


def class_matrix(X, y, queries, **options):
    return DissimilaritySpace(Mahalanobis(**options), "all").fit(X, y).transform(queries)


def shrunk(deviations, freedom, shrinkage):
    S = deviations.T @ deviations / freedom
    if shrinkage != "auto":
        return (1 - shrinkage) * S + shrinkage * np.trace(S) / len(S) * np.eye(len(S))
    share = ledoit_wolf_shrinkage(deviations / np.sqrt(S.diagonal()))
    return (1 - share) * S + share * np.diag(S.diagonal())


@pytest.mark.parametrize("covariance", ["class", "pooled"])
@pytest.mark.parametrize(("d", "shrinkage"), [(4, 0), (4, 0.01), (4, "auto"), (20, "auto"), (150, 0.1), (150, "auto")])
def test_mahalanobis_uses_the_covariance_of_the_prototypes_class(rng, covariance, d, shrinkage):
    X, y, queries = correlated(rng, 33, d), np.arange(33) % 3, correlated(rng, 5, d)
    deviations = X - np.array([X[y == label].mean(axis=0) for label in y])
    own = [shrunk(deviations[y == k], 10, shrinkage) if covariance == "class" else None for k in range(3)]
    S = own if covariance == "class" else [shrunk(deviations, 30, shrinkage)] * 3
    expected = [[naive.mahalanobis(x, z, S[k]) for z, k in zip(X, y, strict=True)] for x in queries]
    assert_allclose(class_matrix(X, y, queries, covariance=covariance, shrinkage=shrinkage), expected, rtol=1e-9)


def test_a_huge_class_gets_its_covariance_from_a_sample(rng):
    X, y = correlated(rng, 120_000, 2), np.arange(120_000) < 10
    D = DissimilaritySpace(Mahalanobis(shrinkage=0), Given([0, 10])).fit(X, y).transform(X[20:21])[0]
    assert_allclose(D[0], naive.mahalanobis(X[20], X[0], np.cov(X[:10].T)))
    assert_allclose(D[1], naive.mahalanobis(X[20], X[10], np.cov(X[10:].T)), rtol=0.02)


def test_a_given_covariance_is_used_unshrunk(rng):
    X, Y = correlated(rng, 7, 5), correlated(rng, 40, 5)
    expected = naive.matrix(lambda x, z: naive.mahalanobis(x, z, np.cov(Y.T)), X, Y)
    assert_allclose(pairwise(X, Y, Mahalanobis(np.cov(Y.T))), expected, rtol=1e-9)
    assert_allclose(pairwise(X, Y, Mahalanobis(shrinkage=0, squared=True)), expected**2, rtol=1e-9)


def test_units_offsets_and_constant_columns_do_not_matter(rng):
    X, y = correlated(rng, 30, 4).round(2), np.arange(30) % 2
    expected = class_matrix(X, y, X)
    for changed in (X * [1e200, 1, 1e-200, 1e6], X + 1e6, np.column_stack([X, np.full(30, 0.1)])):
        assert_allclose(class_matrix(changed, y, changed), expected, rtol=1e-6)


@pytest.mark.parametrize("options", [{}, {"shrinkage": 0.01}, {"covariance": "pooled"}], ids=str)
def test_tiny_and_degenerate_classes(rng, options):
    X, y = rng.normal(size=(10, 6)), np.array([0, 1, 1, 2, 2, 2, 3, 3, 3, 3])
    X[3:6], X[6:, 0] = X[3], 1
    D = class_matrix(X, y, X, **options)
    assert not D.diagonal().any()
    assert 0.1 < np.median(D) < D.max() < 1e3
    assert pairwise([[3, 4]], [[0, 0]], Mahalanobis(**options)) == 5


def test_singular_covariances_are_refused_though_cholesky_may_pass(rng):
    for _ in range(50):
        factor = rng.normal(size=(6, 5))
        with pytest.raises(ValueError, match="positive definite"):
            pairwise(np.eye(6), metric=Mahalanobis(factor @ factor.T))


@given(st.lists(st.text("abé😀\0", max_size=70), min_size=1, max_size=6))
def test_levenshtein_matches_its_definition(strings):
    assert_array_equal(pairwise(strings, metric="levenshtein"), naive.matrix(naive.levenshtein, strings, strings))


@pytest.mark.parametrize("hold", [tuple, np.array, pd.Series, pl.Series, pd.Categorical, pd.DataFrame])
def test_strings_in_any_container(hold):
    strings = ["tree", "", "three", "thee"]
    assert_array_equal(pairwise(hold(strings), metric="levenshtein"), pairwise(strings, metric="levenshtein"))


@pytest.mark.parametrize("metric", ["hausdorff", DTW(2)], ids=str)
def test_sets_and_series_in_any_container(rng, metric):
    cube = rng.integers(256, size=(6, 5, 2), dtype=np.uint8)
    expected = pairwise([np.array(item, float) for item in cube], metric=metric)
    frames = [pd.DataFrame(item) for item in cube]
    for held in (cube, cube.tolist(), tuple(cube), pd.Series(list(cube)), frames, np.asfortranarray(cube, ">f8")):
        assert_array_equal(pairwise(held, metric=metric), expected)
    assert_array_equal(pairwise(cube[:, :, 0], metric=metric), pairwise(cube[:, :, :1], metric=metric))


def test_long_rows_of_bytes_give_the_bits_of_float64(rng):
    X = rng.choice(np.array([0, 1, 255], np.uint8), size=(70, 1031))
    X[0], X[1] = 0, 255
    assert_array_equal(pairwise(X), pairwise(X.astype(float)))
    assert_array_equal(nearest(X, X[::-1], 3), nearest(X.astype(float), X[::-1], 3))


def test_a_callable_gets_the_objects_and_need_not_be_symmetric():
    sets = [{1}, {1, 2}, {1, 2, 3}]
    assert pairwise(sets, metric=lambda a, b: len(a - b)).tolist() == [[0, 0, 0], [1, 0, 0], [2, 1, 0]]
    for rows in ([[0], [255]], np.array([[0], [255]], np.uint8), pd.DataFrame([[0], [255]])):
        assert pairwise(rows, metric=lambda a, b: np.abs(a - b).sum())[0, 1] == 255


def test_a_callables_exception_comes_through_unchanged():
    error = KeyError("mine")

    def fail(a, b):
        raise error

    for n_jobs in (None, 2):
        with pytest.raises(KeyError) as raised:
            pairwise(np.ones((200, 1)), metric=fail, n_jobs=n_jobs)
        assert raised.value is error


@pytest.mark.parametrize("prototypes", ["all", 10, CNN(), KCentres(5), Chain([ENN(), CNN()])], ids=str)
def test_fit_measures_no_pair_twice_and_predict_only_the_prototypes(rng, prototypes):
    values, pairs = rng.normal(size=70), []

    def gap(i, j):
        pairs.append((i, j))
        return abs(values[i] - values[j])

    y = values[:60] + rng.normal(size=60) > 0
    model = DissimilarityClassifier(gap, prototypes).fit(range(60), y)
    assert len(pairs) == len(set(pairs))
    pairs.clear()
    predictions = model.predict(range(60, 70))
    assert sorted(pairs) == [(i, j) for i in range(60, 70) for j in sorted(model.prototype_indices_)]
    with config_context(working_memory=0.004):
        assert_array_equal(model.fit(range(60), y).predict(range(60, 70)), predictions)


def test_rounding_just_below_zero_counts_as_zero(rng):
    X = rng.normal(size=(50, 3))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    D = 1 - X @ X.T
    assert D.min() < 0
    assert_array_equal(pairwise(D, metric="precomputed"), D.clip(0))
    assert_array_equal(pairwise(range(50), metric=lambda i, j: D[i, j]), D.clip(0))
    with pytest.raises(ValueError, match="Negative"):
        pairwise(D - 1e-12, metric="precomputed")


def test_given_matrices_in_pairwise_and_nearest():
    D = pd.DataFrame([[0, 5, 1], [1, 0, 2], [9, 3, 0]])
    assert_array_equal(pairwise(D, metric="precomputed"), D)
    assert nearest(D, metric="precomputed")[1].ravel().tolist() == [2, 0, 1]
    assert nearest([[4, 2, 2]], D, k=2, metric="precomputed")[1].tolist() == [[1, 2]]


def test_mahalanobis_without_labels_is_scipys_unless_the_covariance_is_singular():
    X = load_breast_cancer().data
    np.testing.assert_allclose(pairwise(X, metric="mahalanobis"), squareform(pdist(X, "mahalanobis")), rtol=1e-6)
    assert np.isfinite(pairwise(np.column_stack([X, X[:, 0]]), metric="mahalanobis")).all()
