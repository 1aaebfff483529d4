import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from problems import problem, raw_table
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

from dbcfast import DissimilarityClassifier
from dbcfast.classifiers import RegularizedQDA


@pytest.mark.parametrize(("n_classes", "has_votes"), [(2, False), (10, True)])
def test_the_default_is_small(n_classes, has_votes):
    X, y = make_classification(5000, 20, n_informative=n_classes + 5, n_classes=n_classes, flip_y=0, random_state=0)
    model = DissimilarityClassifier().fit(X, y)
    assert (model.ensemble_.votes is not None) == has_votes
    saved = pickle.dumps(model.compact())
    assert len(saved) < 500_000
    assert_array_equal(pickle.loads(saved).predict_proba(X + 0.1), model.predict_proba(X + 0.1))
    # The whole model has the examples, and for each view one triangle.
    assert len(pickle.dumps(model)) < 1.5e6 + 4 * len(model.prototypes_) ** 2 * len(model.ensemble_.members)


@pytest.mark.parametrize("classifier", ["auto", RegularizedQDA(), LogisticRegression()], ids=str)
@pytest.mark.parametrize("kind", ["strings", "series", "matrix", "vectors"])
def test_the_predictions_are_the_same(kind, classifier):
    X, y, metric = problem(kind)
    model = DissimilarityClassifier(metric, 9, classifier=classifier).fit(X, y)
    assert_array_equal(pickle.loads(pickle.dumps(model.compact())).predict_proba(X), model.predict_proba(X))


def test_it_keeps_no_cells_and_says_what_it_cannot_do():
    X, y = raw_table(100)
    model = DissimilarityClassifier().fit(X, y)
    compact = model.compact()
    assert X["token"][0].lower().encode() not in pickle.dumps(compact).lower().replace(b"\0", b"")
    for call in (compact.explain, compact.novelty, lambda X: compact.partial_fit(X, y)):
        with pytest.raises(ValueError, match="can only predict"):
            call(X)
    assert len(model.explain(X)) == len(model.novelty(X)) == 100
    assert_array_equal(compact.fit(X, y).novelty(X), model.novelty(X))


@pytest.mark.parametrize("metric", ["auto", "series"])
def test_a_loaded_model_derives_what_it_needs_to_learn_more(rng, metric):
    X, y = rng.normal(size=(400, 12)), np.arange(400) % 2
    X[:, 3] += 2 * y
    model = DissimilarityClassifier(metric, 260).fit(X[:300], y[:300])
    loaded = pickle.loads(pickle.dumps(model))
    results = [each.partial_fit(X[300:], y[300:]).predict_proba(X) for each in (model, loaded)]
    np.testing.assert_allclose(*results, atol=1e-7)
