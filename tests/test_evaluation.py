"""Prototype curves."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from problems import problem, raw_table
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dbcfast import DissimilarityClassifier, pairwise
from dbcfast.evaluation import prototype_curve
from dbcfast.prototypes import CNN, Greedy, KCentres


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_the_curve_equals_plain_cross_validation(metric):
    X, y = load_wine(return_X_y=True)
    X = pairwise(X) if metric == "precomputed" else X
    curve = prototype_curve(
        X, y, [Greedy(), KCentres(), "auto"], [9, 3, 500], estimator=DissimilarityClassifier(metric), cv=3
    )
    assert (curve.names, curve.sizes.tolist()) == (["Greedy", "KCentres", "auto"], [3, 9, 500])
    for scores, scheme in zip(curve.scores, (Greedy, KCentres, int), strict=True):
        expected = [cross_val_score(DissimilarityClassifier(metric, scheme(m)), X, y, cv=3) for m in (3, 9, 500)]
        assert_array_equal(scores, expected)
    assert pd.DataFrame(curve.table())["n_prototypes"].round().tolist() == [3, 9, 119] * 3


def test_a_nested_selector_runs_once_a_fold():
    runs = []

    class Counted(Greedy):
        def select(self, data):
            runs.append(self.n_prototypes)
            return super().select(data)

    prototype_curve(*problem("strings")[:2], {"mine": Counted()}, [2, 4, 8], cv=2)
    assert runs == [8, 8]


def test_the_curve_needs_selectors_with_a_budget():
    with pytest.raises(TypeError, match="must take n_prototypes"):
        prototype_curve(*problem("vectors")[:2], [CNN()])


def noisy(kind):
    """Labels that no model gets all right, so that equal scores mean equal models."""
    X, y, _ = problem("vectors" if kind == "sparse" else kind)
    y = np.where(np.arange(60) % 5 == 0, np.roll(y, 1), y)
    return sparse.coo_matrix(X.clip(0)) if kind == "sparse" else X, y


@pytest.mark.parametrize("kind", ["frame", "vectors", "sparse", "strings", "series", "callable"])
def test_auto_is_the_default_itself(kind):
    X, y = raw_table(120) if kind == "frame" else noisy(kind)
    curve = prototype_curve(X, y, ["auto"], [4, 12], cv=2, scoring="neg_log_loss")
    models = [DissimilarityClassifier(prototypes=count) for count in (4, 12)]
    assert_array_equal(curve.scores[0], [cross_val_score(one, X, y, cv=2, scoring="neg_log_loss") for one in models])


def test_selectors_keep_a_plain_metric_unless_the_table_has_none():
    for (X, y), metric in ((load_wine(return_X_y=True), "euclidean"), (raw_table(120), "auto")):
        curve = prototype_curve(X, y, ["auto", Greedy()], [4, 8], cv=2)
        assert_array_equal(curve.scores[1, 0], cross_val_score(DissimilarityClassifier(metric, Greedy(4)), X, y, cv=2))


def test_a_pipeline_is_fitted_anew_in_each_fold():
    X, y = load_wine(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), DissimilarityClassifier("euclidean", 5))
    search = GridSearchCV(pipeline, {"standardscaler__with_mean": [True]}, cv=2).fit(X, y)
    curve = prototype_curve(X, y, ["auto"], [5], estimator=search, cv=3, scoring="neg_log_loss")
    assert_array_equal(curve.scores[0, 0], cross_val_score(pipeline, X, y, cv=3, scoring="neg_log_loss"))
    assert search.best_estimator_[0].n_samples_seen_ == len(X)


def test_the_table_prints_in_aligned_columns():
    curve = prototype_curve(*problem("vectors")[:2], {"a long\n  name": Greedy(), "k": KCentres()}, [3, 12], cv=2)
    header, *rows = str(curve).splitlines()
    assert (header.split(), len(rows), str(curve.table())) == (list(curve.table()), 4, str(curve))
    assert len({tuple(cell.end() for cell in re.finditer(r"\S+", line))[-4:] for line in (header, *rows)}) == 1
    assert float(rows[-1].split()[2]) == pytest.approx(curve.scores[1, 1].mean(), abs=1e-4)
