"""Prototype curves."""

import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from problems import problem
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score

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
