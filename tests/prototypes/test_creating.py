"""Each scheme that creates prototypes against its definition."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import selectors as reference
from scipy import optimize
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer
from sklearn.svm import SVC

from dbcfast._base import memory
from dbcfast.prototypes import HYB, LVQ3, PNN, VQ, Bootstrap, Given


def problem(n, d, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % 3
    return rng.normal(size=(n, d)) + y[:, None], y


problems = st.builds(problem, st.integers(3, 80), st.integers(1, 9), st.integers(0, 999))


@pytest.mark.filterwarnings("ignore:No consistent subset")
@given(problems, st.booleans())
def test_pnn_matches_its_definition(problem, with_duplicates):
    X, y = problem
    if with_duplicates:
        X = X[np.arange(len(X)) % (1 + len(X) * 2 // 3)]
    (Z, labels), (expected, expected_labels) = PNN().fit_resample(X, y), reference.pnn(X, y)
    assert_array_equal(labels, expected_labels)
    assert_allclose(Z, expected)


def test_pnn_resolves_small_distances_beside_a_huge_outlier():
    X, y = problem(40, 2)
    Z, _ = PNN().fit_resample(np.r_[X, [[1e200, 0]]], np.r_[y, 3])
    assert_allclose(Z[:-1], reference.pnn(X, y)[0])


def test_pnn_beyond_memory_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "_obtainable_bytes", lambda: 1 << 20)
    with pytest.raises(MemoryError, match="Recursive"):
        PNN().fit(*problem(2000, 1000))


@given(problems, st.integers(2, 40))
def test_lvq3_matches_its_definition(problem, m):
    X, y = problem
    start = X[:m] + 0.25
    random = np.random.RandomState(1)
    order = np.concatenate([random.permutation(len(X)) for _ in range(2)])
    model = LVQ3(Given(start, y[:m]), n_epochs=2, learning_rate=0.2, epsilon=0.3, window=0.4, random_state=1).fit(X, y)
    assert_allclose(model.prototypes_, reference.lvq3(X, y, start, y[:m], order, 0.2, 0.3, 0.4))
    assert_array_equal(start, X[:m] + 0.25)


def test_lvq3_leaves_a_lone_prototype_and_needs_labels():
    X, y = problem(20, 2)
    assert_array_equal(LVQ3(Given([4])).fit(X, y).prototypes_, X[[4]])
    with pytest.raises(ValueError, match="labels"):
        LVQ3(Given(X[:3])).fit(X, y)


@pytest.mark.parametrize("svm", [None, SVC(C=3)])
def test_hyb_is_lvq3_from_the_support_vectors(svm):
    X, y = problem(60, 5)
    support = np.sort((svm or SVC(kernel="linear", C=10)).fit(X, y).support_)
    expected = LVQ3(Given(support), random_state=0).fit(X, y).prototypes_
    assert_array_equal(HYB(svm, random_state=0).fit(X, y).prototypes_, expected)


@given(problems)
def test_vq_centres_are_the_means_of_their_cells(problem):
    X, y = problem
    Z, labels = VQ(per_class=3, max_iter=200, random_state=0).fit_resample(X, y)
    for label in range(3):
        rows, centres = X[y == label], Z[labels == label]
        cells = cdist(rows, centres).argmin(axis=1)
        assert_allclose(centres, [rows[cells == cell].mean(axis=0) for cell in range(len(centres))])


@given(problems)
def test_uniform_bootstrap_gives_the_local_means(problem):
    X, y = problem
    D = np.where(y[:, None] == y, cdist(X, X), np.inf)
    means = np.array([X[np.argsort(row)[: min(4, np.isfinite(row).sum())]].mean(axis=0) for row in D])
    Z, _ = Bootstrap(1.0, weights="uniform", random_state=0).fit_resample(X, y)
    assert_allclose(np.sort(Z, axis=0), np.sort(means, axis=0))


def test_random_bootstrap_mixes_convexly_within_a_class():
    y = np.arange(20) % 2
    shares, labels = Bootstrap(1.0, random_state=0).fit_resample(np.eye(20), y)
    assert_allclose(shares.sum(axis=1), 1)
    assert shares.min() == 0
    assert_array_equal(np.count_nonzero(shares, axis=1), 4)
    assert not shares[labels[:, None] != y].any()
    assert len(np.unique(shares)) > 50


def test_hyb_finds_the_support_vectors_of_unscaled_data():
    X, y = (part[::2] for part in load_breast_cancer(return_X_y=True))
    X = X - X.mean(axis=0)
    found = HYB(n_epochs=0).fit(X, y).prototypes_
    is_support, signs = (X[:, None] == found).all(axis=2).any(axis=1), 2 * y - 1

    # The same programme, by a general solver: the rows that touch or cross the margin are the support vectors.
    A, n = np.column_stack([X / X.std(axis=0), np.ones(len(X))]) * signs[:, None], len(X)
    costs = np.append(X.var(axis=0) ** -1, 0)
    result = optimize.minimize(
        lambda v: (costs @ v[:31] ** 2 / 2 + 10 * v[31:].sum(), np.append(costs * v[:31], np.full(n, 10))),
        np.append(np.zeros(31), np.ones(n)),
        jac=True,
        method="SLSQP",
        bounds=[(None, None)] * 31 + [(0, None)] * n,
        constraints=optimize.LinearConstraint(np.hstack([A, np.eye(n)]), 1),
        options={"maxiter": 500, "ftol": 1e-10},
    )
    assert is_support.tolist() == (A @ result.x[:31] < 1 + 1e-4).tolist()
