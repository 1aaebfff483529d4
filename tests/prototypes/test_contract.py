"""The contract that every prototype scheme keeps."""

import pickle
import signal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from rapidfuzz.distance import Levenshtein
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.utils import get_tags

from dbcfast import DissimilarityClassifier, DissimilaritySpace, pairwise, prototypes
from dbcfast.metrics import Mahalanobis
from dbcfast.prototypes import (
    CNN,
    ENN,
    FCNN,
    HYB,
    LVQ3,
    PNN,
    RNN,
    SNN,
    VQ,
    Bootstrap,
    Chain,
    EdiCon,
    FeatSel,
    FukunagaMantock,
    Given,
    Greedy,
    KCentres,
    KCentresLP,
    LinProg,
    ModeSeek,
    Random,
    RandomC,
    Recursive,
    TomekCNN,
)

BY_CLASS = [RandomC(), KCentres(), ModeSeek(), FukunagaMantock(), VQ(), Bootstrap()]
OVERALL = [Random(), FeatSel(), Greedy()]
CONSISTENT = [CNN(), CNN(shuffle=True), FCNN(), RNN(), SNN(), SNN(solver="greedy"), TomekCNN(), PNN()]
COMPOSITE = [Chain([ENN(), CNN()]), Recursive(CNN(), max_size=20), Given([3, 0, 2])]
ALL = [*BY_CLASS, *OVERALL, *CONSISTENT, *COMPOSITE, TomekCNN(method=2), ENN(), EdiCon(), LinProg(), KCentresLP(0.3)]
ALL += [LVQ3(), LVQ3(CNN()), HYB()]
CREATING = [selector for selector in ALL if isinstance(selector, PNN | VQ | Bootstrap | LVQ3 | HYB)]
SELECTING = [selector for selector in ALL if selector not in CREATING]
# Their C is a price in the data's own unit.
PRICED = (LinProg, KCentresLP, HYB)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
tolerate_degenerate_data = pytest.mark.filterwarnings("ignore:No consistent subset", "ignore:At C=")


def each(selectors):
    return pytest.mark.parametrize("selector", selectors, ids=lambda selector: "".join(repr(selector).split()))


def fresh(selector, **settings):
    """A seeded copy, with those of the settings that it has."""
    known = selector.get_params(deep=False)
    return clone(selector).set_params(**{k: v for k, v in {"random_state": 0, **settings}.items() if k in known})


def problem(n=45, d=3, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % 3
    return rng.normal(size=(n, d)) + 2 * np.eye(3, d)[y], y


def kept(selector, objects, y, metric):
    return fresh(selector, metric=metric).fit(objects, y).prototype_indices_.tolist()


def assert_well_formed(fitted, X, y):
    Z, labels, indices = fitted.prototypes_, fitted.prototype_labels_, fitted.prototype_indices_
    assert 1 <= len(Z) == len(labels) <= len(X)
    assert Z.shape[1:] == X.shape[1:]
    assert np.isfinite(Z).all()
    assert set(labels) <= set(y)
    if indices is not None:
        assert len(set(indices)) == len(indices)
        assert_array_equal(Z, X[indices])
        assert_array_equal(labels, y[indices])
    if not isinstance(fitted, FeatSel | Greedy | Given | LinProg | KCentresLP) and type(fitted) is not Random:
        assert set(labels) == set(y)


def test_every_scheme_is_under_contract():
    assert {type(selector).__name__ for selector in ALL} == set(prototypes.__all__) - {
        "Selector",
        "Prototypes",
        "TrainingSet",
    }
    for name in set(prototypes.__all__) - {"Chain", "Recursive", "Given", "Prototypes", "TrainingSet"}:
        assert not hasattr(getattr(prototypes, name)(), "transform")


@each(ALL)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_result_and_its_independence_from_the_callers_array(selector, dtype):
    X, y = problem()
    X, y = X.astype(dtype), np.array(["b", "a", "c"])[y]
    original, fitted = X.copy(), fresh(selector)
    Z, labels = fitted.fit_resample(X, y)
    assert_array_equal(X, original)
    X[:] = 0
    assert_well_formed(fitted, original, y)
    assert (fitted.prototype_indices_ is None) == (selector in CREATING)
    assert Z.dtype == dtype
    assert_array_equal(Z, fitted.prototypes_)
    assert_array_equal(labels, fitted.prototype_labels_)


@each(ALL)
def test_saving(selector):
    fitted = fresh(selector).fit(*problem())
    saved = skops.io.dumps(fitted)
    for loaded in pickle.loads(pickle.dumps(fitted)), skops.io.loads(saved, skops.io.get_untrusted_types(data=saved)):
        assert_array_equal(loaded.prototypes_, fitted.prototypes_)


@each(ALL)
def test_containers_threads_and_blocks_change_nothing(selector):
    X, y = problem()
    X = ((X - X.min()) * 25).round()
    expected = fresh(selector).fit(X, y).prototypes_
    read_only = X[:, ::-1].copy()[:, ::-1]
    read_only.flags.writeable = False
    for objects, labels in [
        (X.tolist(), y.tolist()),
        (pd.DataFrame(X, index=np.arange(len(X))[::-1]), pd.Series(y).astype("category")),
        (pl.DataFrame(X), pl.Series(y.astype(str))),
        (np.asfortranarray(X.astype(">f8")), y.astype(np.uint8)),
        (X.astype(np.uint8), y.astype(float)),
        (read_only, y),
    ]:
        assert_array_equal(fresh(selector).fit(objects, labels).prototypes_, expected)
    with config_context(working_memory=0.004):
        assert_array_equal(fresh(selector, n_jobs=2).fit(X, y).prototypes_, expected)


@each(SELECTING)
def test_native_metric_callable_and_given_matrix_keep_the_same_objects(selector):
    X, y = problem()
    native = kept(selector, X, y, "cityblock")
    assert kept(selector, X, y, lambda a, b: np.abs(a - b).sum()) == native
    assert kept(selector, cdist(X, X, "cityblock"), y, "precomputed") == native


@each(SELECTING)
def test_they_do_so_under_an_asymmetric_measure(selector):
    X, y = problem()
    D = DissimilaritySpace(Mahalanobis(), prototypes="all").fit_transform(X, y)
    native = kept(selector, X, y, Mahalanobis())
    assert kept(selector, list(range(len(X))), y, lambda i, j: D[i, j]) == native
    assert kept(selector, pd.DataFrame(D), y, "precomputed") == native


@tolerate_degenerate_data
@each(SELECTING)
def test_they_do_so_on_strings_point_sets_and_series(selector, rng):
    y = np.arange(30) % 2
    words = ["".join(rng.choice(list("abcd"[label : label + 3]), rng.integers(3, 9))) for label in y]
    assert kept(selector, words, y, "levenshtein") == kept(selector, pd.Series(words), y, Levenshtein.distance)
    ragged = [rng.normal(label, size=(rng.integers(2, 6), 2)) for label in y]
    for objects, metric in [(words, "levenshtein"), (ragged, "hausdorff"), (ragged, "dtw")]:
        assert kept(selector, objects, y, metric) == kept(selector, pairwise(objects, metric=metric), y, "precomputed")


@tolerate_degenerate_data
@each(ALL)
@pytest.mark.parametrize(("power", "dtype"), [(664, "f8"), (-664, "f8"), (83, "f4"), (-83, "f4")])
def test_extreme_scales(selector, power, dtype):
    X, y = problem()
    X = X.astype(dtype)
    fitted = fresh(selector).fit(np.ldexp(X, power), y)
    assert_well_formed(fitted, np.ldexp(X, power), y)
    if not isinstance(selector, PRICED):
        assert_allclose(np.ldexp(fitted.prototypes_, -power), fresh(selector).fit(X, y).prototypes_, atol=1e-5)


@each(ALL)
def test_an_offset_and_a_constant_column_change_nothing(selector):
    X, y = problem()
    X = (X + 1e9) - 1e9
    shifted = fresh(selector).fit(np.c_[X, np.zeros(len(X))] + 1e9, y).prototypes_ - 1e9
    assert_allclose(shifted[:, :-1], fresh(selector).fit(X, y).prototypes_, atol=1e-4)
    assert not shifted[:, -1].any()


@tolerate_degenerate_data
@each(ALL)
@pytest.mark.parametrize("case", ["singletons", "all singletons", "wide", "duplicates", "conflicts", "all equal"])
def test_awkward_data(selector, case):
    X, y = problem(24, 200 if case == "wide" else 2)
    X, y = {
        "singletons": (X, np.r_[7, y[1:-1], 9]),
        "all singletons": (X[:4], np.arange(4)),
        "wide": (X, y),
        "duplicates": (np.r_[X, X, X], np.r_[y, y, y]),
        "conflicts": (np.r_[X, X], np.r_[y, y[::-1]]),
        "all equal": (np.full_like(X, 0.1), y),
    }[case]
    assert_well_formed(fresh(selector).fit(X, y), X, y)


@each(CONSISTENT)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.filterwarnings("error")
def test_no_training_error_is_left(selector, seed):
    X, y = problem(300, 2 + 3 * seed, seed)
    Z, labels = fresh(selector).fit_resample(X, y)
    assert len(Z) < len(X)
    assert_array_equal(labels[cdist(X, Z).argmin(axis=1)], y)


@each(CONSISTENT)
def test_conflicting_duplicates_warn_and_spoil_nothing_else(selector):
    X, y = problem()
    with pytest.warns(UserWarning, match="No consistent subset"):
        Z, labels = fresh(selector).fit_resample(np.r_[X, X[:2]], np.r_[y, (y[:2] + 1) % 3])
    assert_array_equal(labels[cdist(X[2:], Z).argmin(axis=1)], y[2:])


@each([*BY_CLASS, *OVERALL])
def test_budgets(selector):
    X, _ = problem(60)
    y = np.repeat([0, 1, 2], [38, 20, 2])

    def counts(**budget):
        return np.bincount(fresh(selector, **budget).fit(X, y).prototype_labels_, minlength=3).tolist()

    assert sum(counts(n_prototypes=7)) == 7
    assert sum(counts(n_prototypes=0.25)) == 15
    assert counts(n_prototypes=1000) == [38, 20, 2]
    assert counts(per_class=3) == [3, 3, 2]
    if selector in BY_CLASS:
        assert counts(n_prototypes=7) == [4, 2, 1]
        assert counts(n_prototypes=1) == [1, 1, 1]
    for name, value in [("n_prototypes", 0), ("n_prototypes", 1.5), ("n_prototypes", "many"), ("per_class", 0)]:
        with pytest.raises(ValueError, match=name):
            counts(**{name: value})


@each([selector for selector in ALL if getattr(selector, "nested", False)])
def test_nested_selections(selector):
    small, large = (fresh(selector, n_prototypes=m).fit(*problem()).prototype_indices_ for m in (5, 20))
    assert_array_equal(large[:5], small)


@each(ALL)
def test_without_labels(selector):
    X, _ = problem()
    if selector.needs_labels or selector in COMPOSITE[:2]:
        with pytest.raises(ValueError, match="needs labels"):
            fresh(selector).fit(X)
    else:
        unlabelled = fresh(selector).fit(X)
        assert unlabelled.prototype_labels_ is None
        assert_array_equal(unlabelled.prototypes_, fresh(selector).fit(X, np.zeros(len(X))).prototypes_)


@each(ALL)
def test_refusals_leave_the_selector_as_it_was(selector):
    X, y = problem()
    fitted = fresh(selector).fit(X, y)
    before = dict(vars(fitted))
    cases = [
        (np.ma.masked_greater(X, 1), y, "masked"),
        (X + 1j, y, "[Cc]omplex"),
        (X, y[1:], "inconsistent"),
        (X, y + 0.5, "continuous"),
    ]
    if not isinstance(selector, prototypes.Random):  # It measures nothing, and takes any table.
        cases += [(np.where(np.arange(len(X))[:, None] == 4, np.nan, X), y, "row 4")]
    for objects, labels, message in cases + [(X, 0 * y, "one class")] * selector.needs_labels:
        with pytest.raises((TypeError, ValueError), match=message):
            fitted.fit(objects, labels)
    assert vars(fitted).keys() == before.keys()
    assert fitted.prototypes_ is before["prototypes_"]


@pytest.mark.parametrize(
    ("selector", "name", "value"),
    [
        (ENN, "n_neighbors", 0),
        (ModeSeek, "n_neighbors", 2.5),
        (SNN, "solver", "best"),
        (TomekCNN, "method", 3),
        (LinProg, "C", 0),
        (KCentresLP, "C", np.inf),
        (KCentres, "init", "best"),
        (Bootstrap, "weights", "equal"),
        (LVQ3, "init", "CNN"),
        (LVQ3, "learning_rate", np.nan),
        (LVQ3, "n_epochs", -1),
        (HYB, "window", 2),
        (HYB, "svm", NearestCentroid()),
    ],
)
def test_bad_parameters_are_named(selector, name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        selector(**{name: value}).fit(*problem())


@each(CREATING)
def test_creating_needs_vectors(selector):
    for objects, metric in [(["ab", "cd", "ef", "gh"], "levenshtein"), (1 - np.eye(4), "precomputed")]:
        with pytest.raises(ValueError, match="vectors"):
            DissimilaritySpace(metric, prototypes=selector).fit(objects, [0, 0, 1, 1])


@each(ALL)
def test_inside_estimators_and_pipelines(selector):
    X, y = problem(90)
    X += 4 * np.eye(3)[y]
    model = DissimilarityClassifier("euclidean", fresh(selector)).fit(X, y)
    assert_array_equal(model.prototypes_, fresh(selector).fit(X, y).prototypes_)
    assert model.score(X, y) > 0.6
    make_pipeline = pytest.importorskip("imblearn.pipeline").make_pipeline
    assert make_pipeline(fresh(selector), KNeighborsClassifier(1)).fit(X, y)[-1].n_samples_fit_ == len(
        model.prototypes_
    )
    if selector in SELECTING:
        given = clone(model.set_params(classifier=NearestCentroid())).set_params(metric="precomputed")
        assert_allclose(cross_val_score(given, pairwise(X), y, cv=2), cross_val_score(model, X, y, cv=2))


@tolerate_degenerate_data
@each([selector for selector in ALL if not isinstance(selector, Given)])
def test_as_the_base_of_recursive_with_parts_that_lack_a_class(selector):
    X, y = problem(60)[0], np.r_[np.zeros(59, int), 1]
    assert 1 <= len(Recursive(fresh(selector), max_size=15, random_state=0).fit(X, y).prototypes_) <= len(X)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
@each([CNN(), KCentres(0.5), FCNN(), SNN(), ENN(), ModeSeek(), FeatSel(), PNN(), LVQ3(RandomC(0.5))])
def test_ctrl_c_ends_a_long_fit_and_leaves_nothing(selector):
    # Each would take minutes or hours, so the test ends only if the signal is seen while it works.
    X, y = np.random.default_rng(0).random((600_000, 32)), np.arange(600_000) % 2
    model = fresh(selector)
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
        with pytest.raises(KeyboardInterrupt):
            model.fit(X, y)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    assert not hasattr(model, "prototypes_")


@each(ALL)
def test_sparse_rows_give_the_same_choice_unless_the_scheme_moves_them(selector):
    X, y = problem()
    dense = fresh(selector).fit(X, y)
    if dense.prototype_indices_ is None and not isinstance(selector, prototypes.VQ):
        with pytest.raises(TypeError, match="toarray"):
            fresh(selector).fit(sparse.csr_array(X), y)
    else:
        assert_allclose(fresh(selector).fit(sparse.csr_array(X), y).prototypes_.toarray(), dense.prototypes_)


def test_greedy_fills_the_count_of_a_small_class(rng):
    greedy = prototypes.Greedy(per_class=80, n_candidates=200).fit(rng.normal(size=(1000, 3)), np.arange(1000) < 100)
    assert np.bincount(greedy.prototype_labels_).tolist() == [80, 80]


def test_sparse_prototypes_may_be_given(rng):
    X = sparse.csr_array(rng.poisson(0.5, (40, 9)))
    space = DissimilaritySpace("cosine", prototypes.Given(X[:5])).fit(X)
    assert space.transform(X).shape[1] == len(space.get_feature_names_out()) == 5


@pytest.mark.parametrize("name", ["PNN", "LVQ3", "HYB", "Bootstrap"])
def test_a_scheme_that_refuses_sparse_rows_says_so_in_its_tags(name):
    selector = getattr(prototypes, name)()
    assert not get_tags(selector).input_tags.sparse
    with pytest.raises(TypeError, match="sparse"):
        selector.fit(sparse.csr_array(np.eye(20)), np.arange(20) % 2)
