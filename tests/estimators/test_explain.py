import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.neighbors import KNeighborsClassifier

from dbcfast import DissimilarityClassifier, pairwise
from dbcfast.classifiers import RegularizedLDA

X, CODES = load_iris(return_X_y=True)
Y = np.array(["setosa", "versicolor", "virginica"])[CODES]


@pytest.mark.parametrize("rows", [slice(None), slice(50, None)], ids=["three classes", "two classes"])
@pytest.mark.parametrize(
    "parameters", [{}, {"prototypes": "auto"}, {"metric": "cityblock", "classifier": RegularizedLDA()}], ids=str
)
def test_the_margin_is_the_log_odds(rows, parameters):
    model = DissimilarityClassifier(**{"prototypes": 12} | parameters).fit(X[rows], Y[rows])
    why, probabilities = model.explain(X[rows], k=3), model.predict_proba(X[rows])
    second, first = np.sort(probabilities)[:, -2:].T
    np.testing.assert_array_equal(why.labels, model.predict(X[rows]))
    np.testing.assert_array_equal(why.rivals, model.classes_[np.argsort(probabilities)[:, -2]])
    np.testing.assert_allclose(why.margins, np.log(first / second), atol=1e-7)
    D = pairwise(X[rows], model.prototypes_, model.metric_)
    np.testing.assert_array_equal(why.nearest, np.argsort(D, kind="stable")[:, :3])
    np.testing.assert_allclose(why.dissimilarities, np.sort(D)[:, :3])
    np.testing.assert_array_equal(why.nearest_labels, model.prototype_labels_[why.nearest])


@pytest.mark.parametrize("rows", [slice(None), slice(50, None)], ids=["three classes", "two classes"])
def test_a_contribution_is_what_the_log_odds_lose_when_that_dissimilarity_is_usual(rows):
    D = pairwise(X[rows], metric="cityblock")
    model = DissimilarityClassifier("precomputed", 8, classifier=RegularizedLDA()).fit(D, Y[rows])
    usual, objects = D[:, model.prototype_indices_].mean(axis=0), D[::9, model.prototype_indices_]
    why = model.explain(objects)
    pair = np.searchsorted(model.classes_, np.column_stack([why.labels, why.rivals]))

    def log_odds(dissimilarities):
        scores = model.decision_function(dissimilarities)
        scores = np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores
        return np.take_along_axis(scores, pair, axis=1) @ [1, -1]

    np.testing.assert_allclose(why.baselines, log_odds(np.tile(usual, (len(objects), 1))), atol=1e-8)
    for prototype in range(8):
        lost = log_odds(objects) - log_odds(np.where(np.arange(8) == prototype, usual, objects))
        np.testing.assert_allclose(why.contributions[:, prototype], lost, atol=1e-8)


def test_the_contributions_of_fused_views_leave_the_same_baseline_for_every_object(rng):
    rows = rng.normal(size=(400, 4))
    model = DissimilarityClassifier().fit(rows, (rows[:, 0] > 0.5) | (rows[:, 1:].sum(axis=1) > 1))
    assert len(model.ensemble_.active) == 2
    why = model.explain(rows + 0.1)
    assert np.ptp(why.baselines[why.labels]) < 1e-3 < np.ptp(why.margins[why.labels])


def test_other_classifiers_give_only_the_nearest_prototypes():
    why = DissimilarityClassifier("euclidean", 6, classifier=KNeighborsClassifier()).fit(X, Y).explain(X[:2], k=50)
    assert why.nearest.shape == (2, 6)
    assert why.contributions is None
    assert "contributes" not in str(why)


def test_the_printed_table_for_strings():
    names = ["anna", "hanna", "annie", "joanna", "bob", "rob", "bobby", "robby"]
    heading, first, _ = str(
        DissimilarityClassifier("levenshtein").fit(names, list("aaaabbbb")).explain(["hannah"], 2)
    ).splitlines()
    assert heading.startswith("Object 0: a rather than b, by log odds of")
    assert first.split()[:5] == ["prototype", "1", "at", "1", "contributes"]
    assert first.endswith("class a")


def test_k_must_be_a_count():
    with pytest.raises(ValueError, match="k must"):
        DissimilarityClassifier("euclidean", 6).fit(X, Y).explain(X, k=0)
