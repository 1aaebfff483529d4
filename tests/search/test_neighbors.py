"""The estimators of `dbcfast.neighbors`, against scikit-learn's."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import neighbors as theirs
from sklearn.cluster import DBSCAN
from sklearn.manifold import TSNE
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from dbcfast import nearest, pairwise
from dbcfast.neighbors import KNeighborsClassifier, NearestNeighbors

SETTINGS = [{}, {"p": 1}, {"p": 3}, {"metric": "cosine"}, {"metric": "seuclidean", "metric_params": {"V": [1, 2, 3]}}]


@parametrize_with_checks([NearestNeighbors(), KNeighborsClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("is_own", [False, True])
def test_searches_and_graphs_are_scikit_learns(rng, settings, is_own):
    X, new = rng.normal(size=(900, 3)), None if is_own else rng.normal(size=(70, 3))
    ours, other = (kind(radius=0.4, **settings).fit(X) for kind in (NearestNeighbors, theirs.NearestNeighbors))
    assert_allclose(ours.kneighbors(new), other.kneighbors(new), atol=1e-7)
    for found, expected in zip(*(one.radius_neighbors(new, sort_results=True) for one in (ours, other)), strict=True):
        assert list(map(len, found)) == list(map(len, expected))
        assert_allclose(np.concatenate(found), np.concatenate(expected), atol=1e-7)
    for method in ("kneighbors_graph", "radius_neighbors_graph"):
        for mode in ("connectivity", "distance"):
            assert_allclose(*(getattr(one, method)(new, mode=mode).toarray() for one in (ours, other)), atol=1e-7)


@pytest.mark.parametrize("weights", ["uniform", "distance", lambda values: np.exp(-values)])
def test_votes_are_scikit_learns(rng, weights):
    X, y = rng.normal(size=(300, 4)), rng.choice(list("abc"), 300)
    new = np.vstack([X[:5], rng.normal(size=(50, 4))])
    ours, other = (kind(4, weights=weights).fit(X, y) for kind in (KNeighborsClassifier, theirs.KNeighborsClassifier))
    assert_allclose(ours.predict_proba(new), other.predict_proba(new))
    assert_array_equal(ours.predict(new), other.predict(new))


@pytest.mark.parametrize("metric", ["euclidean", "levenshtein", "dtw", "precomputed", "cosine", "jaccard"])
def test_any_objects_and_saving(rng, metric):
    rows = rng.normal(size=(200, 5))
    X = {
        "levenshtein": ["".join(word) for word in rng.choice(list("abc"), (200, 6))],
        "dtw": [row[: 3 + k % 3] for k, row in enumerate(rows)],
        "precomputed": pairwise(rows),
        "cosine": sparse.csr_array(np.abs(rows)),
        "jaccard": [set(row) for row in rng.integers(9, size=(200, 4)).tolist()],
    }.get(metric, rows)
    fitted = NearestNeighbors(n_neighbors=3, metric=metric).fit(X)
    for model in (fitted, pickle.loads(pickle.dumps(fitted))):
        assert_array_equal(model.kneighbors(), nearest(X, k=3, metric=metric))
        assert_array_equal(model.kneighbors(X[:9]), nearest(X[:9], X, 3, metric))
        assert_array_equal(model.radius_neighbors_graph(X[:9]).toarray(), pairwise(X[:9], X, metric) <= 1)


def test_the_index_keeps_its_own_copy(rng):
    X = rng.normal(size=(5000, 2))
    model, new = NearestNeighbors().fit(X), X[:5].copy()
    X[:] = 0
    assert model.kneighbors(new, 1)[1].ravel().tolist() == [0, 1, 2, 3, 4]


def test_graphs_serve_other_estimators(rng):
    X = rng.normal(size=(150, 2))
    graph = NearestNeighbors(radius=0.3).fit(X).radius_neighbors_graph(X, mode="distance", sort_results=True)
    assert_array_equal(DBSCAN(0.3, metric="precomputed").fit_predict(graph), DBSCAN(0.3).fit_predict(X))
    embedding = TSNE(perplexity=5, metric="precomputed", init="random", max_iter=250, random_state=0)
    assert np.isfinite(make_pipeline(NearestNeighbors(n_neighbors=16), embedding).fit_transform(X)).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.kneighbors(n_neighbors=6), "only 5 sample"),
        (lambda model: model.radius_neighbors(radius=-1), "radius must"),
        (lambda model: model.kneighbors_graph(mode="weights"), "mode"),
        (lambda model: model.kneighbors([[1, 2, 3]]), "3 features"),
    ],
)
def test_bad_queries_are_refused(rng, call, message):
    with pytest.raises(ValueError, match=message):
        call(NearestNeighbors().fit(rng.normal(size=(6, 2))))


def test_a_float32_distance_at_the_radius_is_within_it():
    X = np.array([[0], [0.1]], np.float32)
    assert NearestNeighbors().fit(X).radius_neighbors(X[:1], 0.1)[1][0].tolist() == [0, 1]


def test_labels_do_not_shape_the_metric(rng):
    X, y = rng.normal(size=(60, 3)), np.arange(60) % 2
    model = KNeighborsClassifier(metric="mahalanobis").fit(X, y)
    assert_array_equal(model.kneighbors(), nearest(X, k=5, metric="mahalanobis"))


def test_a_graph_is_not_a_given_matrix(rng):
    graph = NearestNeighbors().fit_transform(rng.normal(size=(30, 2)))
    with pytest.raises(TypeError, match="needs every cell"):
        KNeighborsClassifier(metric="precomputed").fit(graph, np.arange(30) % 2)
