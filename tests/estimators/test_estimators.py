"""Both estimators, on every kind of object, as people hold it and inside scikit-learn's tools."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import KINDS, problem
from sklearn import config_context
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_wine
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from dbcfast import DissimilarityClassifier, DissimilaritySpace, pairwise, show_config
from dbcfast._core import SIMD_LEVEL
from dbcfast.classifiers import LeaveOneOutRidge, RegularizedLDA
from dbcfast.metrics import Combined, Mahalanobis, Minkowski
from dbcfast.prototypes import CNN, ENN, VQ, Given, Greedy, KCentres, Recursive
from dbcfast.reduction import HeteroscedasticLDA

WINE, GRAPES = load_wine(return_X_y=True)
every_kind = pytest.mark.parametrize("kind", KINDS)


def make_sampling_pipeline(*steps):
    return pytest.importorskip("imblearn.pipeline").make_pipeline(*steps)


@parametrize_with_checks(
    [
        DissimilarityClassifier(),
        DissimilarityClassifier("cityblock", KCentres(0.3), classifier=RegularizedLDA()),
        DissimilaritySpace(),
        DissimilaritySpace("mahalanobis", "all"),
        DissimilaritySpace("precomputed"),
        DissimilarityClassifier("euclidean"),
    ],
    expected_failed_checks=lambda model: (
        {
            f"check_sample_weight_equivalence_on_{kind}_data": "A selector sees rows, not their weights."
            for kind in ("dense", "sparse")
        }
        if isinstance(model.prototypes, KCentres)
        else {}
    ),
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@every_kind
def test_every_kind_of_object_in_pipelines_and_searches(kind):
    X, y, metric = problem(kind)
    assert cross_val_score(DissimilarityClassifier(metric), X, y, cv=3, error_score="raise").mean() > 0.9
    pipeline = make_pipeline(DissimilaritySpace(metric), RegularizedLDA())
    grid = {"dissimilarityspace__prototypes": [12, "all", KCentres(per_class=4), CNN()]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y)
    assert search.cv_results_["mean_test_score"].min() > 0.8


@every_kind
def test_the_space_is_the_matrix_against_the_prototypes(kind):
    X, y, metric = problem(kind)
    space = DissimilaritySpace(metric, KCentres(7)).fit(X, y)
    assert_array_equal(space.transform(X), pairwise(X, metric=metric)[:, space.prototype_indices_])
    assert_array_equal(space.prototype_labels_, y[space.prototype_indices_])


@pytest.mark.parametrize("prototypes", [50, KCentres(50), VQ(50)], ids=str)
@pytest.mark.parametrize("target", ["real", "whole", "whole floats", "objects", "two columns"])
def test_the_space_serves_a_regressor(rng, prototypes, target):
    X = rng.uniform(-1, 1, (600, 3))
    prices = 300 * np.sin(2 * X).sum(axis=1)
    held = {"whole": prices.astype(int), "whole floats": prices.round(), "objects": prices.astype(object)}
    y = (held | {"real": prices, "two columns": np.column_stack([prices, -prices])})[target]
    model = make_pipeline(DissimilaritySpace(prototypes=prototypes), RidgeCV()).fit(X[:400], y[:400])
    assert (len(model[0].prototypes_), model[0].prototype_labels_) == (50, None)
    assert model.score(X[400:], y[400:]) > 0.9


@pytest.mark.parametrize("n_values", [5, 50, 51, 120])
def test_a_count_holds_however_many_whole_numbers_there_are(rng, n_values):
    space = DissimilaritySpace(prototypes=50).fit(rng.normal(size=(600, 3)), np.arange(600) % n_values)
    assert len(space.prototypes_) == 50
    assert (space.prototype_labels_ is None) == (n_values > 50)


def test_cross_validation_never_makes_a_test_object_a_prototype():
    X, y, metric = problem("strings")
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    given, native = (
        cross_val_predict(DissimilarityClassifier(m), objects, y, cv=folds, method="decision_function")
        for objects, m in ((pairwise(X, metric=metric), "precomputed"), (X, metric))
    )
    assert_allclose(given, native, atol=1e-8)


@pytest.mark.parametrize("prototypes", [Greedy(6), Given(np.arange(60)[::-1])], ids=["few", "all"])
def test_a_given_matrix_may_hold_only_the_columns_that_the_model_needs(prototypes):
    D, y, metric = problem("matrix")
    frame = pd.DataFrame(D).add_prefix("object ")
    model = DissimilarityClassifier(metric, prototypes).fit(frame, y)
    needed = frame.iloc[:, model.prototype_indices_]
    assert_array_equal(model.predict_proba(needed), model.predict_proba(frame))
    assert_array_equal(model.predict_proba(needed.iloc[:, ::-1]), model.predict_proba(frame))


@pytest.mark.parametrize("hold", [list, np.array, pd.Series, pl.Series, pd.DataFrame])
def test_auto_recognises_strings(hold):
    X, y, _ = problem("strings")
    metric = Combined([(name, name) for name in ("levenshtein", "ngram", "hamming")])
    expected = DissimilarityClassifier(metric).fit(X, y).predict_proba(X)
    assert_array_equal(DissimilarityClassifier().fit(hold(X), y).predict_proba(hold(X)), expected)


@pytest.mark.parametrize(
    "hold",
    [
        np.ndarray.tolist,
        list,
        np.asfortranarray,
        pd.DataFrame,
        pl.DataFrame,
        lambda X: pd.DataFrame(X).convert_dtypes(),
        lambda X: pd.Series(list(X)),
        lambda X: X.astype(">f8"),
        lambda X: X.astype(object),
    ],
)
def test_tables_as_people_hold_them(hold):
    expected = DissimilarityClassifier().fit(WINE, GRAPES).predict_proba(WINE)
    assert_allclose(DissimilarityClassifier().fit(hold(WINE), GRAPES).predict_proba(hold(WINE)), expected, atol=1e-9)


@pytest.mark.parametrize("names", [["no", "yes"], [False, True], [-7, 2**40], [1.0, 3.0]], ids=str)
@pytest.mark.parametrize("hold", [list, pd.Series, pd.array, pd.Categorical, pl.Series, lambda y: np.array(y, object)])
def test_labels_as_people_hold_them(names, hold):
    codes = (GRAPES == 1).astype(int)
    model = DissimilarityClassifier("euclidean", 10)
    expected = [names[code] for code in clone(model).fit(WINE, codes).predict(WINE)]
    assert model.fit(WINE, hold([names[code] for code in codes])).predict(WINE).tolist() == expected


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_feature_names_and_set_output(frame):
    X = frame({"width": WINE[:, 0], "height": WINE[:, 1]})
    space = DissimilaritySpace(prototypes=3).set_output(transform=frame.__module__.split(".")[0]).fit(X, GRAPES)
    assert isinstance(result := space.transform(X), frame)
    assert list(result.columns) == ["dissimilarityspace0", "dissimilarityspace1", "dissimilarityspace2"]
    model = make_sampling_pipeline(CNN(), DissimilarityClassifier()).fit(X, GRAPES)[-1]
    assert model.feature_names_in_.tolist() == ["width", "height"]
    with pytest.raises(ValueError, match="same order"):
        space.transform(X[["height", "width"]])


@pytest.mark.parametrize(
    "metric", ["auto", "euclidean", "cosine", "mahalanobis", "hamming", "dtw", Minkowski(0.8)], ids=str
)
@pytest.mark.parametrize(("dtype", "exponent"), [("f8", 660), ("f8", -660), ("f4", 83), ("f4", -83)])
def test_the_scale_of_the_data_does_not_matter(metric, dtype, exponent):
    X = ((WINE - WINE.mean(axis=0)) / WINE.std(axis=0)).round(1).astype(dtype)
    scaled, model = np.ldexp(X, exponent), DissimilarityClassifier(metric, 20)
    expected = model.fit(X[::2], GRAPES[::2]).predict_proba(X[1::2])
    assert_allclose(model.fit(scaled[::2], GRAPES[::2]).predict_proba(scaled[1::2]), expected, atol=5e-3)


@pytest.mark.parametrize("metric", ["auto", "euclidean", "correlation", "mahalanobis", "median", "hausdorff"])
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0, 1, 5], [9, 2, 1]], [0, 1]),
        (np.ones((6, 2)), [0, 0, 0, 0, 1, 1]),
        (np.random.default_rng(0).normal(size=(3, 300))[[0, 0, 1, 1, 2]] + np.eye(5, 300), [0, 0, 1, 1, 2]),
        ([[0, 7, 1], [0, 7, 1], [0, 7, 1], [5, 7, 30], [5, 7, 30]], [0, 0, 1, 2, 2]),
    ],
    ids=["two rows", "no information", "wide", "conflicts"],
)
def test_degenerate_training_sets(metric, X, y):
    model = DissimilarityClassifier(metric, 100).fit(X, y)
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    best_possible = KNeighborsClassifier(1).fit(X, y).score(X, y)
    assert model.score(X, y) >= best_possible


@pytest.mark.parametrize("metric", ["auto", "euclidean", "dtw"])
@pytest.mark.parametrize("sizes", [[1], [1, 1, 1, 2], [1, 3]], ids=str)
def test_classes_of_one_object_are_learned(rng, metric, sizes):
    centres = 3 * rng.normal(size=(40, 30))
    y = np.repeat(np.arange(40), np.resize(sizes, 40))
    model = DissimilarityClassifier(metric).fit(centres[y] + rng.normal(0, 0.3, (len(y), 30)), y)
    assert model.score(centres + rng.normal(0, 0.3, centres.shape), np.arange(40)) > 0.95


def test_a_budget_that_covers_every_row_gives_the_square_matrix():
    space = DissimilaritySpace(Mahalanobis()).fit(WINE[::-1], GRAPES[::-1])
    assert_array_equal(space.prototype_indices_, np.arange(len(WINE)))
    assert not space.transform(WINE[::-1]).diagonal().any()


@every_kind
def test_a_model_does_not_follow_later_changes_to_its_data(kind):
    X, y, metric = problem(kind)
    model = DissimilarityClassifier(metric, "all").fit(X, y)
    expected = model.predict_proba(X)
    for item in X:
        if isinstance(item, np.ndarray):
            item[:] = 0
    y[:] = y[0]
    assert_array_equal(model.predict_proba(problem(kind)[0]), expected)


def test_both_papers_schemes():
    first = DissimilarityClassifier(Mahalanobis(squared=True), CNN(metric="euclidean"), classifier=NearestCentroid())
    assert_array_equal(first.fit(WINE, GRAPES).prototype_indices_, CNN().fit(WINE, GRAPES).prototype_indices_)
    second = DissimilarityClassifier("euclidean", "all", HeteroscedasticLDA(), KNeighborsClassifier(1))
    by_hand = make_pipeline(HeteroscedasticLDA(), KNeighborsClassifier(1)).fit(pairwise(WINE[::2]), GRAPES[::2])
    assert_array_equal(second.fit(WINE[::2], GRAPES[::2]).predict(WINE), by_hand.predict(pairwise(WINE, WINE[::2])))
    assert not hasattr(second, "decision_function")
    assert not hasattr(second, "partial_fit")


def test_inside_meta_estimators():
    model = DissimilarityClassifier(prototypes=12)
    for outer in (
        CalibratedClassifierCV(model, cv=2),
        VotingClassifier([("ours", model), ("knn", KNeighborsClassifier()), ("again", clone(model))], voting="soft"),
        make_sampling_pipeline(ENN(metric="mahalanobis"), model),
    ):
        assert outer.fit(WINE[::2], GRAPES[::2]).score(WINE[1::2], GRAPES[1::2]) > 0.9
    grid = {"metric__p": [0.8, 2], "prototypes__n_prototypes": [5, 20], "classifier__C": [1, 100]}
    searched = DissimilarityClassifier(Minkowski(), KCentres(), classifier=SVC())
    serial, parallel = (GridSearchCV(searched, grid, cv=2, n_jobs=n).fit(WINE, GRAPES).cv_results_ for n in (1, 2))
    assert_array_equal(parallel["mean_test_score"], serial["mean_test_score"])
    assert len(set(serial["mean_test_score"])) > 2


@pytest.mark.parametrize("rows", [slice(None), slice(100)], ids=["three classes", "two classes"])
@pytest.mark.parametrize("metric", ["auto", "cosine"])
def test_log_probabilities(rows, metric):
    model = DissimilarityClassifier(metric).fit(WINE[rows], GRAPES[rows])
    assert_allclose(model.predict_log_proba(WINE), np.log(model.predict_proba(WINE)), atol=1e-12)


def test_partial_fit_adds_up_to_fit_and_keeps_its_prototypes():
    model = DissimilarityClassifier("euclidean", Given(WINE[::9]), classifier=LeaveOneOutRidge(0.1))
    stream = clone(model)
    for rows in np.array_split(np.arange(len(WINE)), 7):
        stream.partial_fit(WINE[rows], GRAPES[rows], classes=[0, 1, 2])
    assert_allclose(stream.predict_proba(WINE), model.fit(WINE, GRAPES).predict_proba(WINE), atol=1e-7)
    default = DissimilarityClassifier(prototypes=20).partial_fit(WINE[::3], GRAPES[::3], [0, 1, 2])
    prototypes, linear_map = default.prototypes_.copy(), default.linear_map_
    assert default.partial_fit(WINE[1::3], GRAPES[1::3]).score(WINE[2::3], GRAPES[2::3]) > 0.9
    assert_array_equal(default.prototypes_, prototypes)
    assert_array_equal(default.linear_map_, linear_map)
    with pytest.raises(ValueError, match="label 3 is not among"):
        default.partial_fit(WINE, GRAPES + 1)


@pytest.mark.parametrize("prototypes", [60, Recursive(KCentres(60), max_size=2000)], ids=str)
def test_a_memmap_is_never_copied_and_the_matrix_never_held(rng, tmp_path, prototypes):
    X = np.lib.format.open_memmap(tmp_path / "X.npy", "w+", np.int16, (200_000, 40), fortran_order=True)
    X[:] = rng.integers(100, size=X.shape)
    y = X[:, 0] > 50
    tracemalloc.start()
    with config_context(working_memory=4):
        accuracy = np.mean(DissimilarityClassifier("euclidean", prototypes).fit(X, y).predict(X) == y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy > 0.9
    assert peak < 8 * X.size / 2


def test_many_rows_get_the_results_of_few():
    model = DissimilarityClassifier(n_jobs=3).fit(WINE, GRAPES)
    assert_array_equal(model.predict_proba(np.tile(WINE, (70, 1))), np.tile(model.predict_proba(WINE), (70, 1)))


def test_out_may_be_a_memmap_or_in_any_layout(tmp_path):
    expected = pairwise(WINE)
    for out in (np.memmap(tmp_path / "D", float, "w+", shape=expected.shape), np.empty(expected.shape, order="F")):
        assert pairwise(WINE, out=out) is out
        assert_array_equal(out, expected)


def test_progress_only_when_asked_for(capsys):
    DissimilarityClassifier().fit(WINE, GRAPES)
    assert capsys.readouterr() == ("", "")
    DissimilarityClassifier(verbose=True).fit(WINE, GRAPES)
    assert "100%" in capsys.readouterr().err


def test_show_config(capsys, monkeypatch):
    # Otherwise the setting could be taken for what an earlier test's Dask cluster has left behind.
    monkeypatch.delenv("MALLOC_TRIM_THRESHOLD_", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    show_config()
    report = capsys.readouterr().out
    assert f"SIMD level: {SIMD_LEVEL}" in report
    assert "threads: 1" in report


@pytest.mark.parametrize("wrap", [lambda m: make_pipeline(StandardScaler(), m), lambda m: GridSearchCV(m, {}, cv=2)])
def test_class_weights_reach_a_classifier_inside_another_estimator(wrap):
    weights = {0: 20, 1: 1, 2: 1}
    ours = DissimilarityClassifier("euclidean", 6, classifier=wrap(SVC()), class_weight=weights).fit(WINE, GRAPES)
    theirs = DissimilarityClassifier("euclidean", 6, classifier=wrap(SVC(class_weight=weights))).fit(WINE, GRAPES)
    assert_allclose(ours.decision_function(WINE), theirs.decision_function(WINE), atol=1e-6)


def test_a_frozen_reducer():
    reducer = HeteroscedasticLDA().fit(pairwise(WINE, WINE[::9]), GRAPES)
    model = DissimilarityClassifier("euclidean", Given(WINE[::9]), FrozenEstimator(reducer)).fit(WINE[::2], GRAPES[::2])
    assert model.reducer_.estimator is reducer
    assert model.score(WINE[1::2], GRAPES[1::2]) > 0.7


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_given_rows_keep_their_numbers_beside_objects_of_weight_0(metric):
    X, weights = WINE if metric == "euclidean" else pairwise(WINE), np.arange(len(WINE)) % 3
    model = DissimilarityClassifier(metric, Given([170, 4, 100])).fit(X, GRAPES, weights)
    assert model.prototype_indices_.tolist() == [170, 4, 100]
    with pytest.raises(ValueError, match="row 3, which has a weight of 0"):
        DissimilarityClassifier(metric, Given([1, 3])).fit(X, GRAPES, weights)


def test_classes_may_be_a_set_and_a_weight_one_number():
    model = DissimilarityClassifier().partial_fit(WINE, GRAPES, classes={0, 1, 2})
    assert model.score(WINE, GRAPES, 2.0) == model.score(WINE, GRAPES)
    assert_array_equal(model.compact().compact().predict(WINE), model.predict(WINE))


def test_a_stream_that_is_learned_again_shows_its_rows_by_name(rng):
    X, y = pd.DataFrame(rng.normal(size=(200, 2)), columns=["a", "b"]), np.arange(200) % 2
    model = DissimilarityClassifier("euclidean").partial_fit(X[:50], y[:50], [0, 1]).partial_fit(X[50:], y[50:])
    assert model.explain(X[199:]).similar[0, 0] == X.iloc[199].to_dict()
