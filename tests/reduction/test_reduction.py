import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import reduction as reference
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from dbcfast._base import memory
from dbcfast.reduction import DirectLDA, HeteroscedasticLDA, PseudoEuclidean

REDUCERS = [DirectLDA(), HeteroscedasticLDA(), PseudoEuclidean(5)]
each_reducer = pytest.mark.parametrize("reducer", REDUCERS, ids=lambda reducer: type(reducer).__name__)
each_discriminant = pytest.mark.parametrize("kind", [DirectLDA, HeteroscedasticLDA])


def classes(sizes, d, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return rng.normal(size=(len(y), d)) * rng.uniform(0.5, 2, (len(sizes), d))[y] + rng.normal(size=(len(sizes), d))[
        y
    ], y


def square_problem():
    X, y = classes([8, 9, 7], 4)
    return cdist(X, X, "cityblock"), y


def assert_same_axes(ours, theirs, tolerance=1e-7):
    assert ours.shape == theirs.shape
    assert_allclose(ours * np.sign(np.sum(ours * theirs, axis=0)), theirs, atol=tolerance * abs(theirs).max())


@parametrize_with_checks(REDUCERS)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


shapes = given(st.lists(st.integers(1, 14), min_size=1, max_size=5), st.integers(1, 40), st.integers(0, 99))


@settings(derandomize=True, deadline=None, max_examples=60)
@shapes
def test_direct_lda_matches_its_definition(sizes, d, seed):
    X, y = classes([*sizes, 9], d, seed)
    assert_same_axes(DirectLDA().fit(X, y).components_.T, reference.direct_lda(X, y))


@settings(derandomize=True, deadline=None, max_examples=100)
@shapes
def test_heteroscedastic_lda_matches_the_dense_formula(sizes, d, seed):
    X, y = classes([*sizes, 3], d, seed)
    g, r = [(0.01, 0.5), (0.3, 0.05), (1, 0.5), (0.001, 1)][seed % 4]
    ours = HeteroscedasticLDA(shrinkage=g, pooling=r).fit(X, y)
    assert_same_axes(ours.components_.T, reference.heteroscedastic_lda(X, y, g=g, r=r))


def test_heteroscedastic_lda_gives_more_components_than_classes():
    X, y = classes([20, 30], 6)
    assert_same_axes(HeteroscedasticLDA(4).fit(X, y).components_.T, reference.heteroscedastic_lda(X, y, 4))


def test_full_pooling_is_lda():
    X, y = classes([30, 30, 30], 5)
    ours = HeteroscedasticLDA(shrinkage=1e-12, pooling=1).fit(X, y).components_.T
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(X, y).scalings_[:, :2]
    assert_same_axes(ours / np.linalg.norm(ours, axis=0), theirs / np.linalg.norm(theirs, axis=0))


def test_constant_columns_and_duplicates_follow_the_definitions():
    X, y = classes([4, 5, 6], 20)
    X, y = np.c_[np.r_[X, X], np.full(30, 0.1)], np.r_[y, y]
    assert_same_axes(DirectLDA().fit(X, y).components_.T, reference.direct_lda(X, y))
    assert_same_axes(HeteroscedasticLDA().fit(X, y).components_.T, reference.heteroscedastic_lda(X, y))


@each_discriminant
@pytest.mark.parametrize("copies", [1, 3])
def test_classes_without_spread_stay_apart(kind, copies):
    X, y = classes([1, 1, 1, 1], 6)
    reduced = kind().fit(np.repeat(X, copies, axis=0), np.repeat(y, copies)).transform(X)
    assert np.linalg.matrix_rank(reduced) == 3
    assert abs(reduced).max() < 100


@each_discriminant
def test_very_wide_data_needs_no_square_matrix(kind):
    X, y = classes([3, 3, 3], 100_000)
    assert kind().fit_transform(X, y).shape == (9, 2)


@each_discriminant
def test_offset_does_not_matter(kind):
    D, y = square_problem()
    D = (D + 1e9) - 1e9
    assert_allclose(kind().fit_transform(D + 1e9, y), kind().fit_transform(D, y), atol=1e-5)


@each_reducer
@pytest.mark.parametrize(("scale", "dtype"), [(1e200, "f8"), (1e-200, "f8"), (1e25, "f4"), (1e-25, "f4")])
def test_scale_does_not_matter(reducer, scale, dtype):
    D, y = square_problem()
    reduced = clone(reducer).fit_transform((D * scale).astype(dtype), y)
    assert reduced.dtype == dtype
    unit = scale if isinstance(reducer, PseudoEuclidean) else 1
    assert_allclose(reduced / unit, clone(reducer).fit_transform(D, y), atol=1e-3 if dtype == "f4" else 1e-9)


@each_reducer
@pytest.mark.parametrize(
    "hold",
    [np.ndarray.tolist, np.asfortranarray, pd.DataFrame, pl.DataFrame, lambda D: D.astype(">f8"), np.uint8],
)
def test_containers_give_the_clean_result(reducer, hold):
    D, y = square_problem()
    D = (D * 10).round()
    labels = pd.Series(np.array(["a", "b", "c"])[y], dtype="category")
    assert_array_equal(clone(reducer).fit_transform(hold(D), labels), clone(reducer).fit_transform(D, y))


@each_reducer
def test_frames_are_checked_and_returned_by_name(reducer):
    D, y = square_problem()
    frame = pd.DataFrame(D).add_prefix("p")
    model = pickle.loads(pickle.dumps(clone(reducer).set_output(transform="pandas").fit(frame, y)))
    assert model.transform(frame).columns[1] == f"{type(reducer).__name__.lower()}1"
    with pytest.raises(ValueError, match="feature names"):
        model.transform(frame.iloc[:, ::-1])


@each_reducer
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (sparse.csr_array, "is sparse.*(toarray|needs every cell)"),
        (lambda D: D + 1j, "Complex"),
        (lambda D: np.ma.masked_equal(D, 0), "masked"),
        (lambda D: np.where(np.arange(len(D))[:, None] == 3, np.nan, D), "row 3"),
    ],
)
def test_bad_values_are_refused_and_leave_nothing(reducer, spoil, message):
    D, y = square_problem()
    model = clone(reducer)
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit(spoil(D), y)
    assert vars(model) == vars(clone(reducer))


@pytest.mark.parametrize(
    ("model", "X", "y", "message"),
    [
        (DirectLDA(), np.eye(3), [1, 1, 1], "one class"),
        (DirectLDA(), np.eye(3), [0.5, 1.5, 2.1], "continuous"),
        (DirectLDA(), np.ones((4, 2)), [0, 0, 1, 1], "same mean"),
        (DirectLDA(0), np.eye(3), [0, 0, 1], "n_components"),
        (HeteroscedasticLDA(pooling=0), np.eye(3), [0, 0, 1], "pooling"),
        (HeteroscedasticLDA(shrinkage=np.nan), np.eye(3), [0, 0, 1], "shrinkage"),
        (PseudoEuclidean(1.5), 1 - np.eye(3), None, "n_components"),
        (PseudoEuclidean(), np.ones((3, 2)), None, "square"),
        (PseudoEuclidean(), -np.eye(3), None, "Negative"),
        (PseudoEuclidean(), np.zeros((3, 3)), None, "nothing to embed"),
    ],
)
def test_refusals(model, X, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
    assert not hasattr(model, "n_features_in_")


@each_reducer
def test_work_beyond_memory_is_refused(reducer, monkeypatch):
    monkeypatch.setattr(memory, "_obtainable_bytes", lambda: 1 << 20)
    with pytest.raises(MemoryError, match=r"GiB.*sample"):
        clone(reducer).fit(np.ones((1500, 1500)), np.arange(1500) % 2)


def test_embedding_rebuilds_a_non_euclidean_matrix():
    D, _ = square_problem()
    model = PseudoEuclidean()
    Z = model.fit_transform(D)
    assert min(model.signature_) > 0
    assert_allclose((Z[:, None] - Z) ** 2 @ np.sign(model.eigenvalues_), D**2, atol=1e-9)
    expected = reference.spectrum(D)
    assert_allclose(np.sort(model.eigenvalues_)[::-1], expected[abs(expected) > 1e-9])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_new_euclidean_objects_land_at_their_true_distances(dtype):
    X, _ = classes([100, 100], 3)
    model = PseudoEuclidean().fit(cdist(X[:150], X[:150]).astype(dtype))
    assert model.signature_ == (3, 0)
    Z = model.transform(cdist(X, X[:150]))
    assert_allclose(cdist(Z, Z), cdist(X, X), atol=1e-5)


def test_a_share_keeps_just_enough_axes():
    D, _ = square_problem()
    total = abs(reference.spectrum(D)).sum()
    kept = abs(PseudoEuclidean(0.9).fit(D).eigenvalues_)
    assert kept[:-1].sum() < 0.9 * total <= kept.sum()


def test_cross_validation_cuts_rows_and_columns_of_an_asymmetric_matrix():
    X, y = classes([30, 30], 8)
    D = cdist(X, X) * np.random.default_rng(0).uniform(1, 1.1, (60, 60))
    model = make_pipeline(PseudoEuclidean(4), KNeighborsClassifier())
    train, test = np.arange(35), np.arange(35, 60)
    expected = clone(model).fit(D[:35, :35], y[train]).score(D[35:, :35], y[test])
    assert cross_val_score(model, D, y, cv=[(train, test)]) == [expected]
