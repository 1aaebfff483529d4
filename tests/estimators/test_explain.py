import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import raw_table
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.feature_selection import SelectFromModel
from sklearn.neighbors import KNeighborsClassifier

from dbcfast import DissimilarityClassifier, pairwise
from dbcfast.classifiers import RegularizedLDA
from dbcfast.metrics import Minkowski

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
    assert "log odds" not in str(why)
    assert_array_equal(why.similar_rows[:, 0], [0, 1])


def test_the_printed_table_for_strings():
    names = ["anna", "hanna", "annie", "joanna", "bob", "rob", "bobby", "robby"]
    why = DissimilarityClassifier("levenshtein").fit(names, list("aaaabbbb")).explain(["hannah"], 2)
    heading, _, first, _ = str(why).splitlines()
    assert heading.startswith("Object 0: a rather than b, by log odds of")
    assert first.split() == ["1", "a", "1", "hanna"]
    assert why.by_feature is None


def test_k_must_be_a_count():
    with pytest.raises(ValueError, match="k must"):
        DissimilarityClassifier("euclidean", 6).fit(X, Y).explain(X, k=0)


SETTINGS = [{}, {"prototypes": 30}, {"metric": "euclidean"}, {"metric": Minkowski(1, [2, 1, 1, 1, 1])}]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_columns_push_as_they_do_in_the_true_log_odds(rng, settings):
    rows, slopes = rng.normal(size=(1700, 5)), np.array([2.0, -1, 0, 0, 0])
    y = rows @ slopes + rng.logistic(size=1700) > 0
    model = DissimilarityClassifier(**settings).fit(rows[:1500], y[:1500])
    why = model.explain(rows[1500:])
    assert_allclose(why.by_feature.sum(axis=1) + why.feature_baselines, why.margins, atol=1e-9)
    # Nothing hides in the baseline: it is the same for all objects of a label.
    assert np.ptp(why.feature_baselines[why.labels]) < 1e-6
    truth = np.where(why.labels, 1, -1)[:, None] * rows[1500:] * slopes
    assert np.mean((why.by_feature - truth) ** 2) < 0.12 * np.mean(truth**2)
    importances = model.feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert importances[0] > importances[1] > 2 * importances[2:].max()


def test_a_raw_frame_is_explained_in_its_own_terms():
    table, y = raw_table(400)
    model = DissimilarityClassifier().fit(table, y)
    why, backwards = model.explain(table[:30]), model.explain(table[:30].iloc[:, ::-1])
    assert list(why.feature_names) == list(table)
    assert_allclose(backwards.by_feature, why.by_feature)
    assert str(backwards) == str(why)
    assert not why.by_feature[:, 0].any()
    assert_array_equal(why.similar_rows[:, 0], range(30))
    assert why.similar_dissimilarities[:, 0].max() < 1e-9
    row = why.similar_rows[3, 1]
    assert why.similar[3, 1]["town"] == table["town"][row]
    assert why.similar_labels[3, 1] == y[row]
    assert table["town"][0] in str(why)
    assert str(why).endswith("... and 20 more. Index the explanation to see them.")
    assert len(repr(why)) < 80
    assert_array_equal(why[5:9].by_feature, why.by_feature[5:9])
    chosen = SelectFromModel(model, prefit=True, max_features=3, threshold=0).get_support()
    assert set(table.columns[chosen]) == {"income", "plan", "town"}


def test_votes_are_told_apart_from_the_usual_row(rng):
    rows = rng.normal(size=(300, 3)).repeat(3, axis=0)
    why = DissimilarityClassifier().fit(rows, rng.integers(2, size=300).repeat(3)).explain(rows)
    assert why.votes.min() > 1
    assert np.ptp((why.feature_baselines - why.votes)[why.labels == 1]) < 1e-3


def test_the_words_of_a_wide_sparse_matrix_get_their_shares(rng):
    y, counts = np.arange(600) % 3, sparse.random(600, 2000, 0.005, "lil", random_state=0)
    counts[np.arange(600), 100 + 4 * y + rng.integers(4, size=600)] = 1
    model = DissimilarityClassifier().fit(counts.tocsr(), y)
    why = model.explain(counts.tocsr()[:50])
    assert_allclose(why.by_feature.sum(axis=1) + why.feature_baselines, why.margins)
    assert_array_equal((why.by_feature.toarray().argmax(axis=1) - 100) // 4, y[:50])
    assert set(np.argsort(-model.feature_importances_)[:12]) == set(range(100, 112))
    assert "x10" in str(why)


def test_users_text_stays_text(rng):
    table = pd.DataFrame({"<b>$a$": rng.choice(["<script>", "x\n\x1b&y"], 60), "n": rng.normal(size=60)})
    why = DissimilarityClassifier().fit(table, np.where(table.iloc[:, 0] == "<script>", "<i>", "no")).explain(table)
    page = why._repr_html_()
    assert not any(tag in page for tag in ("<b>", "<script>", "<i>"))
    assert all(text in page for text in ("&lt;b&gt;$a$", "&lt;script&gt;", "&lt;i&gt;", "x &amp;y"))
    assert "\x1b" not in str(why)


def test_importances_are_absent_where_columns_have_no_shares():
    assert not hasattr(DissimilarityClassifier(), "feature_importances_")
    with pytest.raises(AttributeError, match="permutation_importance"):
        _ = DissimilarityClassifier("median", 6).fit(X, Y).feature_importances_


@pytest.mark.parametrize("metric", ["auto", "precomputed"])
@pytest.mark.parametrize("count", ["auto", 20])
def test_objects_of_weight_0_are_neither_prototypes_nor_examples(metric, count):
    objects, weights = X if metric == "auto" else pairwise(X), np.arange(150) % 3
    model = DissimilarityClassifier(metric, count).fit(objects, Y, weights)
    assert weights[model.explain(objects).similar_rows].all()
    assert model.score(objects, Y) > 0.9


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_neither_the_unit_nor_a_wild_row_changes_the_importances(rng, metric):
    rows = rng.normal(size=(200, 3))
    wild = np.vstack([np.full(3, 1e12), rows[1:]])
    plain, huge, spoilt = (
        DissimilarityClassifier(metric).fit(each, rows[:, 0] > 0).feature_importances_
        for each in (rows, rows * 1e200, wild)
    )
    assert_allclose(huge, plain, atol=1e-6)
    assert_allclose(spoilt, plain, atol=0.1)
