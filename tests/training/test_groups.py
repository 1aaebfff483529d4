import numpy as np
import pytest
from numpy.testing import assert_allclose

from dbcfast._data.repeats import Repeats, fingerprints
from dbcfast._data.targets import Targets
from dbcfast._training.groups import Groups
from dbcfast._training.moments import ClassMoments
from dbcfast.classifiers._ridge_path import RidgePath, RidgeSystem


def grouped(X, y, weights=None):
    repeats = Repeats.of(fingerprints(X), Targets(y, np.unique(y), weights))
    return repeats, Groups.of(repeats, X[repeats.rows], 1)


def test_leaving_out_equals_refitting_without_every_copy(rng):
    kinds = rng.permutation(np.append(np.arange(40), rng.integers(40, size=25)))
    X, y, weights = rng.normal(size=(40, 6))[kinds], rng.integers(3, size=65), rng.uniform(0.2, 3, 65)
    repeats, groups = grouped(X, y, weights)
    judges, moments = groups.judges(np.arange(len(repeats.rows))), ClassMoments.of(X, Targets(y, np.arange(3), weights))
    design, expected = np.column_stack([X, np.ones(65)]), []
    for row in repeats.rows[judges.examples]:
        weighted = design.T * (weights * (kinds != kinds[row]))
        expected.append(
            design[row] @ np.linalg.solve(weighted @ design + np.diag([2] * 6 + [0]), weighted @ np.eye(3)[y])
        )
    features, system = X[repeats.rows[judges.rows]], RidgeSystem(moments, np.eye(6))
    assert_allclose(RidgePath.of(moments, np.eye(6)).leave_out(judges, features, np.array([2.0]))[2], expected)
    assert_allclose(system.leave_out(judges, system.centred_means(judges, features), 2), expected, atol=1e-6)


@pytest.mark.parametrize("n_features", [1, 2, 5, 30])
def test_independent_rows_are_not_grouped(rng, n_features):
    assert grouped(rng.normal(size=(800, n_features)), rng.integers(2, size=800))[1].n_observations == 800


def test_near_rows_are_grouped_only_if_they_share_their_label(rng):
    X = np.repeat(rng.normal(size=(200, 8)), 4, axis=0) + rng.normal(0, 0.02, (800, 8))
    assert np.array_equal(grouped(X, np.repeat(rng.integers(2, size=200), 4))[1].numbers, np.arange(800) // 4)
    assert grouped(X, rng.integers(2, size=800))[1].n_observations == 800
