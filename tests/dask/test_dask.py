"""Dask arrays, on a real cluster of worker processes."""

import os

import cloudpickle
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from problems import raw_table
from sklearn import config_context
from sklearn.datasets import make_classification
from sklearn.svm import SVC

from dbcfast import DissimilarityClassifier, DissimilaritySpace
from dbcfast.classifiers import LeaveOneOutRidge, RegularizedLDA, RegularizedQDA
from dbcfast.prototypes import CNN, VQ, Chain, Given, KCentres, RandomC, Recursive

# The rows are sorted by class, so most partitions lack most classes. Two are empty.
CHUNKS = ((700, 0, 1, 499, 900, 0, 900), (4, 2))


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def problem():
    X, y = make_classification(4000, 6, n_informative=4, n_classes=3, class_sep=1.5, random_state=0)
    order = np.argsort(y[:3000], kind="stable")
    names = np.array(["ash", "birch", "cedar"])[y]
    return X[order], names[order], X[3000:], names[3000:]


def lazy(X, y):
    return da.from_array(X, CHUNKS), da.from_array(y, 1000)


@pytest.mark.parametrize("classifier", [LeaveOneOutRidge(0.1), RegularizedLDA(), RegularizedQDA()], ids=str)
@pytest.mark.parametrize("metric", ["cityblock", "mahalanobis"])
def test_distributed_blockwise_and_in_memory_fits_agree(client, problem, classifier, metric):
    X, y, X_test, _ = problem
    model = DissimilarityClassifier(metric, Given(X[::100], y[::100]), classifier=classifier)
    expected = model.fit(X, y).predict_proba(X_test)
    with config_context(working_memory=0.05):
        assert_allclose(model.fit(X, y).predict_proba(X_test), expected, atol=1e-8)
    assert_allclose(model.fit(*lazy(X, y)).predict_proba(X_test), expected, atol=1e-8)


@pytest.mark.parametrize(
    ("metric", "prototypes"),
    [
        ("auto", "auto"),
        ("auto", KCentres(150)),
        ("hamming", 20),
        ("euclidean", CNN()),
        ("euclidean", VQ(0.03)),
        ("euclidean", Recursive(Chain([RandomC(0.5), CNN()]), max_size=400)),
    ],
    ids=str,
)
def test_selection_on_sorted_rows_is_as_good_as_in_memory(client, problem, metric, prototypes):
    X, y, X_test, y_test = problem
    model = DissimilarityClassifier(metric, prototypes)
    in_memory = model.fit(X, y).score(X_test, y_test)
    assert model.fit(*lazy(X, y)).score(X_test, y_test) > in_memory - 0.02
    if model.prototype_indices_ is not None:
        assert_array_equal(model.prototypes_, X[model.prototype_indices_])
        assert_array_equal(model.prototype_labels_, y[model.prototype_indices_])


def test_a_budget_refers_to_the_whole_array(client, problem):
    X, y = lazy(*problem[:2])
    assert len(DissimilaritySpace(prototypes=KCentres(0.02)).fit(X, y).prototypes_) == 60
    assert len(DissimilaritySpace(prototypes=37).fit(X).prototypes_) == 37


def test_given_indices_count_from_the_start_of_the_array(client, problem):
    X, y = problem[:2]
    space = DissimilaritySpace(prototypes=Given([2999, 700, 0, 701])).fit(*lazy(X, y))
    assert_array_equal(space.prototypes_, X[[2999, 700, 0, 701]])


def test_outputs_are_lazy_and_match_with_unknown_chunk_sizes(client, problem):
    X, y = problem[:2]
    lazy_X, lazy_y = da.from_array(X.astype(np.float32), (500, 6)), da.from_array(y, 500)
    wanted, mask = (X[:, 0] > -1) & (y != "cedar"), (lazy_X[:, 0] > -1) & (lazy_y != "cedar")
    model = DissimilarityClassifier("euclidean", 30).fit(lazy_X[mask], lazy_y[mask])
    space = DissimilaritySpace(prototypes=30).fit(lazy_X[mask], y[wanted])
    for method in (model.predict, model.predict_proba, model.decision_function, space.transform):
        result, expected = method(lazy_X[mask]), method(X[wanted].astype(np.float32))
        assert isinstance(result, da.Array)
        assert (result.dtype, result.shape[1:]) == (expected.dtype, expected.shape[1:])
        assert_array_equal(result.compute(), expected)


def test_a_lazy_result_outlives_a_new_fit(client, problem):
    X, y = problem[:2]
    model = DissimilarityClassifier("euclidean", 30).fit(X, y)
    expected, result = model.predict(X), model.predict(lazy(X, y)[0])
    model.fit(X, y[::-1])
    assert_array_equal(result.compute(), expected)


@pytest.fixture
def received(client, monkeypatch):
    """Everything that the client fetches from the workers, pickled."""
    fetched, gather = [], client.gather

    def gather_and_note(*arguments, **options):
        fetched.append(cloudpickle.dumps(result := gather(*arguments, **options)))
        return result

    monkeypatch.setattr(client, "gather", gather_and_note)
    return fetched


def rows_within(X, messages):
    """How many rows have their first value in the messages, at any offset."""
    numbers = [np.frombuffer(m, "u8", (len(m) - shift) // 8, shift) for m in messages for shift in range(8)]
    return np.isin(X[:, 0].copy().view("u8"), np.concatenate(numbers)).sum()


@pytest.mark.parametrize(
    ("metric", "prototypes"), [("auto", 20), ("mahalanobis", 20), ("euclidean", KCentres(20))], ids=str
)
def test_the_rows_never_reach_the_client(received, metric, prototypes):
    X = da.random.default_rng(0).normal(size=(60_000, 8), chunks=(10_000, 8))
    y = X[:, 0] > 0
    model = DissimilarityClassifier(metric, prototypes).fit(X, y)
    assert (model.predict(X) == y).mean().compute() > 0.95
    during_fit = list(received)
    rows = X.compute()
    assert rows_within(rows, received) == len(rows)
    assert rows_within(rows, during_fit) <= 20 + 2


@pytest.mark.parametrize("whole_numbers", [False, True])
def test_a_regressors_target_is_not_taken_for_classes(client, problem, whole_numbers):
    X = problem[0]
    y = (100 * X[:, 0]).astype(int if whole_numbers else float)
    for targets in (y, da.from_array(y, 1000)):
        space = DissimilaritySpace(prototypes=50).fit(da.from_array(X, CHUNKS), targets)
        assert (len(space.prototypes_), space.prototype_labels_) == (50, None)


def test_a_worker_that_dies_during_fit_changes_nothing(client, problem, tmp_path):
    X, y, X_test, _ = problem

    def die_once(block):
        try:
            (tmp_path / "died").touch(exist_ok=False)
        except FileExistsError:
            return block
        os._exit(1)

    lazy_X, lazy_y = lazy(X, y)
    model = DissimilarityClassifier("euclidean", KCentres(40))
    expected = model.fit(lazy_X, lazy_y).predict_proba(X_test)
    model.fit(lazy_X.map_blocks(die_once, meta=X[:0]), lazy_y)
    assert (tmp_path / "died").exists()
    assert_allclose(model.predict_proba(X_test), expected, atol=1e-9)


@pytest.mark.parametrize("history", ["plain", "shuffled", "merged", "filtered"])
def test_a_frame_is_read_together_with_its_labels(client, history):
    table, y = raw_table(1500)
    frame = dd.from_pandas(
        table[:1200].assign(label=y[:1200], row=range(1200), weight=np.arange(1200) % 3), npartitions=4
    )
    regions = dd.from_pandas(pd.DataFrame({"visits": range(30), "region": list("ab") * 15}), npartitions=3)
    frame = {
        "plain": lambda: frame,
        "shuffled": lambda: frame.shuffle("town"),
        "merged": lambda: frame.merge(regions, on="visits", broadcast=False),
        "filtered": lambda: frame[frame["row"] >= 400],
    }[history]()
    model = DissimilarityClassifier().fit(frame[list(table)], frame["label"], frame["weight"])
    assert model.feature_names_in_.tolist() == list(table)
    assert model.score(table[1200:], y[1200:]) > 0.85
    assert model.score(frame[list(table)], frame["label"], frame["weight"]) > 0.9
    for method in (model.predict, model.predict_proba):
        assert_array_equal(method(dd.from_pandas(table[1200:], npartitions=2)).compute(), method(table[1200:]))


def test_weights_on_dask_are_those_in_memory(client, problem):
    X, y, X_test, _ = problem
    weights = np.arange(len(X)) % 4 * (np.arange(len(X)) > 700)
    model = DissimilarityClassifier("cityblock", Given(X[::99]), classifier=RegularizedLDA(), class_weight="balanced")
    expected = model.fit(X, y, weights).predict_proba(X_test)
    for held in (weights, da.from_array(weights, 450)):
        assert_allclose(model.fit(*lazy(X, y), held).predict_proba(X_test), expected, atol=1e-8)


def test_copies_in_other_partitions_do_not_make_the_default_sure(client, rng):
    X, y = rng.normal(size=(1500, 8)), rng.integers(2, size=500)
    model = DissimilarityClassifier().fit(da.from_array(np.tile(X[:500], (3, 1)), (500, 8)), np.tile(y, 3))
    assert model.predict_proba(X[500:]).max(axis=1).mean() < 0.6


def test_refusals(client, problem):
    X, y = problem[:2]
    spoilt = X.copy()
    spoilt[1203, 1] = np.inf
    with pytest.raises(ValueError, match=r"starts at row 1200 contains infinity in row 3"):
        DissimilarityClassifier().fit(*lazy(spoilt, y))
    with pytest.raises(ValueError, match="never gathered"):
        DissimilarityClassifier(classifier=SVC()).fit(*lazy(X, y))
    with pytest.raises(ValueError, match="one class"):
        DissimilarityClassifier().fit(*lazy(X, np.zeros(len(X))))
    with pytest.raises(ValueError, match="inconsistent numbers"):
        DissimilarityClassifier().fit(*lazy(X, y[1:]))
    with pytest.raises(ValueError, match="5 features"):
        DissimilarityClassifier("euclidean", 10).fit(X, y).predict(da.from_array(X[:, 1:]))


def test_a_frame_of_float32_declares_its_result_so(client, rng):
    X = pd.DataFrame(rng.normal(size=(50, 2)).astype("f4"), columns=["a", "b"])
    lazy = DissimilaritySpace("euclidean", 5).fit(X).transform(dd.from_pandas(X, 2))
    assert lazy.dtype == lazy.compute().dtype == np.float32


def test_a_score_without_weight_is_refused(client, rng):
    X, y = rng.normal(size=(50, 2)), np.arange(50) % 2
    with pytest.raises(ValueError, match="weight"):
        DissimilarityClassifier().fit(X, y).score(da.from_array(X, 25), y, np.zeros(50))
