import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn import config_context
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import check_estimator

from dbcfast.classifiers import LeaveOneOutRidge, RegularizedLDA, RegularizedQDA

CLASSIFIERS = [LeaveOneOutRidge(), RegularizedLDA(), RegularizedQDA()]
each_classifier = pytest.mark.parametrize("classifier", CLASSIFIERS, ids=repr)


def blobs(rng, n=60, m=5, n_classes=3, gap=1.0):
    y = rng.permutation(np.arange(n) % n_classes)
    return rng.normal(size=(n, m)) + gap * np.eye(n_classes, m)[y], y


def naive_ridge(X, y, weights, penalty):
    """The coefficients, with the intercept last."""
    design = np.column_stack([X, np.ones(len(X))])
    weighted = design.T * weights
    return np.linalg.solve(weighted @ design + np.pad(penalty, (0, 1)), weighted @ np.eye(3)[y])


@pytest.mark.parametrize("class_weight", [None, {0: 3.0, 1: 0.5, 2: 1.0}])
@pytest.mark.parametrize("given_penalty", [False, True])
@pytest.mark.parametrize("m", [5, 45])
def test_ridge_equals_refitting_without_each_row(rng, class_weight, given_penalty, m):
    X, y = blobs(rng, 40, m)
    weights = np.ones(40) if class_weight is None else np.array([3, 0.5, 1])[y]
    penalty = np.cov(rng.normal(size=(m, 3 * m))) if given_penalty else np.diag(np.cov(X.T, aweights=weights, ddof=0))
    penalty = penalty if given_penalty else np.diag(penalty)

    def loss(alpha):
        without = [naive_ridge(X, y, weights * (np.arange(40) != i), alpha * penalty) for i in range(40)]
        scores = np.array([np.append(row, 1) @ coef for row, coef in zip(X, without, strict=True)])
        return np.average(np.minimum(np.sum((scores - np.eye(3)[y]) ** 2, axis=1), 10), weights=weights)

    alphas = [0.1, 3, 30, 1000]
    model = LeaveOneOutRidge(alphas, penalty=penalty if given_penalty else None, class_weight=class_weight).fit(X, y)
    assert model.alpha_ == min(alphas, key=loss)
    assert model.loss_ == pytest.approx(loss(model.alpha_))
    expected = naive_ridge(X, y, weights, model.alpha_ * penalty)
    np.testing.assert_allclose(np.vstack([model.ridge_coef_.T, model.ridge_intercept_]), expected, atol=1e-10)


def test_a_stream_chooses_the_strength_by_generalised_cross_validation(rng):
    X, y = blobs(rng, 50, 12)
    Z, targets = (X - X.mean(axis=0)) / X.std(axis=0), np.eye(3)[y]

    def loss(alpha):
        hat = 1 / 50 + Z @ np.linalg.solve(Z.T @ Z + alpha * np.eye(12), Z.T)
        return np.sum((targets - hat @ targets) ** 2) / 50 / (1 - np.trace(hat) / 50) ** 2

    alphas = [0.1, 3, 30, 1000]
    model = LeaveOneOutRidge(alphas).partial_fit(X[:20], y[:20], [0, 1, 2]).partial_fit(X[20:], y[20:])
    assert model.alpha_ == min(alphas, key=loss)
    assert model.loss_ == pytest.approx(loss(model.alpha_))


@pytest.mark.parametrize("kind", [RegularizedLDA, RegularizedQDA])
def test_gaussian_rules_follow_their_definition(rng, kind):
    X, y = blobs(rng, 61)
    classes = [X[y == k] for k in range(3)]
    pooled = sum((len(rows) - 1) * np.cov(rows.T) for rows in classes) / (len(X) - 3)
    scores = []
    for rows in classes:
        G = pooled if kind is RegularizedLDA else np.cov(rows.T)
        G = 0.7 * G + 0.1 * np.diag(G.diagonal()) + 0.2 * G.diagonal().mean() * np.eye(5)
        scores.append(multivariate_normal(rows.mean(axis=0), G).logpdf(X) + np.log(len(rows)))
    np.testing.assert_allclose(kind(0.1, 0.2).fit(X, y).predict_proba(X), softmax(scores, axis=0).T, atol=1e-10)


@each_classifier
@pytest.mark.parametrize(("scale", "offset"), [(1e-3, 0), (1e-200, 0), (1e200, 0), (1, 1e6)])
def test_scale_and_offset_do_not_matter(rng, classifier, scale, offset):
    X, y = blobs(rng)
    moved = X * scale + offset
    expected = clone(classifier).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(clone(classifier).fit(moved, y).predict_proba(moved), expected, atol=1e-5)


@pytest.mark.parametrize("classifier", [LeaveOneOutRidge(2.0), *CLASSIFIERS[1:]], ids=repr)
def test_batches_sorted_by_class_equal_one_fit(rng, classifier):
    X, y = blobs(rng)
    streamed = clone(classifier)
    for rows in np.array_split(np.argsort(y), 7):
        streamed.partial_fit(X[rows], y[rows], [0, 1, 2])
    np.testing.assert_allclose(streamed.predict_proba(X), clone(classifier).fit(X, y).predict_proba(X), atol=1e-10)


@each_classifier
def test_working_memory_does_not_matter_even_when_rows_are_sampled(rng, classifier):
    X, y = blobs(rng, 5000)
    with config_context(working_memory=0.05):
        blockwise = clone(classifier).fit(X, y)
    np.testing.assert_allclose(blockwise.predict_proba(X), clone(classifier).fit(X, y).predict_proba(X), atol=1e-7)


@each_classifier
def test_constant_columns_a_singleton_class_and_more_columns_than_rows(rng, classifier):
    X, y = blobs(rng, 12, 30, gap=15)
    X[:, 7], y[0] = 0.1, 3
    model = clone(classifier).fit(X, y)
    assert np.isfinite(model.decision_function(X)).all()
    assert np.mean(model.predict(X) == y) >= 0.75


@pytest.mark.parametrize("n_classes", [2, 4])
def test_ridge_probabilities_are_near_the_true_ones_under_unequal_priors(rng, n_classes):
    priors = softmax(np.linspace(0, 2, n_classes))
    y = rng.choice(n_classes, 12_000, p=priors)
    X = rng.normal(size=(12_000, 5)) + 2 * np.eye(n_classes, 5)[y]
    truth = softmax(2 * X[6000:, :n_classes] + np.log(priors), axis=1)
    fitted = LeaveOneOutRidge().fit(X[:6000], y[:6000]).predict_proba(X[6000:])
    assert log_loss(y[6000:], fitted) < log_loss(y[6000:], truth) + 0.01


@pytest.mark.parametrize("alpha", [None, 1.0])
def test_a_few_separable_rows_do_not_make_the_ridge_certain(rng, alpha):
    X, y = blobs(rng, 40, n_classes=2, gap=30)
    model = LeaveOneOutRidge(alpha).fit(X, y)
    margins = model.decision_function(X) * (2 * y - 1)
    assert 2 < margins.min() < margins.max() < 15


@pytest.mark.parametrize("n", [2, 3, 4, 6])
def test_the_ridge_points_the_right_way_on_very_few_rows(n):
    X, y = np.arange(n)[:, None], np.arange(n) >= n // 2
    first, last = LeaveOneOutRidge().fit(X, y).decision_function([[0], [n - 1]])
    assert first < last


@each_classifier
def test_balanced_weights_find_the_rare_class(rng, classifier):
    y = np.arange(1000) < 40
    X = rng.normal(size=(1000, 2)) + y[:, None]
    plain, balanced = (clone(classifier).set_params(class_weight=w).fit(X, y) for w in (None, "balanced"))
    assert plain.predict(X[y]).mean() < 0.3 < 0.6 < balanced.predict(X[y]).mean()


@pytest.mark.parametrize(
    ("classifier", "message"),
    [
        (LeaveOneOutRidge(0), "alpha must be"),
        (LeaveOneOutRidge(penalty=np.eye(4)), r"shape \(5, 5\)"),
        (LeaveOneOutRidge(penalty=np.tri(5)), "symmetric"),
        (LeaveOneOutRidge(penalty=-np.eye(5)), "positive definite"),
        (RegularizedLDA(0.7, 0.7), "add up to at most 1"),
        (RegularizedQDA(class_weight={0: -1}), "not negative"),
    ],
)
def test_bad_parameters_are_named(rng, classifier, message):
    with pytest.raises(ValueError, match=message):
        classifier.fit(*blobs(rng))


@each_classifier
def test_scikit_learn_checks(classifier):
    check_estimator(classifier, on_skip=None)
