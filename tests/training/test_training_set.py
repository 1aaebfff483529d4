"""What a selector of a user's own is given, and may return."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import KINDS, problem

from dbcfast import DissimilarityClassifier, DissimilaritySpace
from dbcfast.prototypes import CNN, Chain, KCentres, Prototypes, Selector, TrainingSet


class Means(Selector):
    def __init__(self, spoil=None):
        self.spoil = spoil

    def make(self, data):
        X, classes = data.vectors("Means"), data.members()
        made = [X[rows].mean(axis=0).tolist() for rows in classes], [data.labels[rows[0]] for rows in classes]
        return Prototypes(*(made if self.spoil is None else self.spoil(*made)))


def test_a_scheme_that_creates_needs_only_public_names():
    X, y, _ = problem("vectors")
    model = DissimilarityClassifier("mahalanobis", Chain([Means(), CNN()])).fit(X, y)
    assert_allclose(model.prototypes_, [X[y == name].mean(axis=0) for name in "abc"])
    assert model.prototype_labels_.tolist() == ["a", "b", "c"]
    assert model.score(X, y) > 0.9


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda Z, labels: (np.array(Z)[:, :2], labels), "X has 4 features"),
        (lambda Z, labels: (np.array(Z) * np.nan, labels), "Means's prototypes contains NaN"),
        (lambda Z, labels: (Z, labels[:2]), "one label"),
        (lambda Z, labels: (Z, ["a", "b", "c"]), "numbered as in"),
    ],
)
def test_what_it_creates_is_checked(spoil, message):
    with pytest.raises(ValueError, match=message):
        DissimilaritySpace(prototypes=Means(spoil)).fit(*problem("vectors")[:2])


@pytest.mark.parametrize("kind", KINDS)
def test_prototypes_from_a_sample_refer_to_the_whole_set(kind):
    data = TrainingSet.from_input(*problem(kind), random_state=0)
    chosen = data.sample(40).sample(20).choose(KCentres(6))
    expected = data.take(chosen.indices)
    assert chosen.indices.max() >= 20
    assert_array_equal(chosen.labels, expected.labels)
    assert all(np.array_equal(a, b) for a, b in zip(chosen.objects, expected.objects, strict=True))
