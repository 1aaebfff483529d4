import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine, make_moons
from sklearn.metrics import log_loss
from sklearn.neighbors import KNeighborsClassifier

from dbcfast import DissimilarityClassifier, pairwise
from dbcfast._defaults.map_learning import MIX, WEIGH, _Loss, _Rows
from dbcfast._defaults.scaling import scalings
from dbcfast.prototypes import CNN, TrainingSet


def moons_among_noise(rng, n, n_noise=6):
    X, y = make_moons(n, noise=0.2, random_state=rng.integers(1000))
    return np.hstack([X, rng.normal(size=(n, n_noise))]), y


def held_out_accuracy(X, y, **parameters):
    return DissimilarityClassifier(**parameters).fit(X[::2], y[::2]).score(X[1::2], y[1::2])


@pytest.mark.parametrize(("descent", "n_features"), [(WEIGH, 4), (MIX, 4), (MIX, 101)])
@pytest.mark.parametrize("class_weights", [None, np.array([1, 4, 0.5])])
def test_the_gradient_matches_finite_differences(rng, descent, n_features, class_weights):
    X, y = rng.normal(size=(90, n_features)), np.arange(90) % 3
    X[:, 0] += y
    weights = None if class_weights is None else class_weights[y]
    rows = _Rows.of(TrainingSet.from_input(X, y, "euclidean", sample_weight=weights), scalings(X)[0])
    loss = _Loss(descent, rows, rows.k_means(9).objects)
    steps = rng.normal(size=loss.ends[-1]) / 30
    gradient = loss(steps)[1]
    for part in np.split(np.arange(len(steps)), loss.ends[:-1]):
        if len(part):
            direction, slope = np.zeros(len(steps)), np.linalg.norm(gradient[part])
            direction[part] = 0.003 * gradient[part] / slope
            measured = (loss(steps + direction)[0] - loss(steps - direction)[0]) / 0.006
            assert measured == pytest.approx(slope, rel=0.02)


@pytest.mark.parametrize("n", [400, 2400])
def test_the_map_plays_down_noise_features(rng, n):
    X, y = moons_among_noise(rng, n)
    model = DissimilarityClassifier().fit(X[::2], y[::2])
    influence = model.feature_weights_ * X.std(axis=0)
    assert influence[:2].min() > 2 * influence[2:].max()
    assert model.score(X[1::2], y[1::2]) > held_out_accuracy(X / X.std(axis=0), y, metric="euclidean") + 0.03


def test_the_map_finds_a_direction_that_no_feature_has(rng):
    X, y = moons_among_noise(rng, 1200)
    X = X / X.std(axis=0) @ np.linalg.qr(rng.normal(size=(8, 8)))[0]
    assert held_out_accuracy(X, y) > held_out_accuracy(X, y, metric="euclidean") + 0.03


def test_no_map_is_kept_for_random_labels(rng):
    kept = 0
    for _ in range(8):
        X = rng.normal(size=(120, 15))
        weights = DissimilarityClassifier().fit(X, rng.integers(2, size=120)).feature_weights_
        kept += not any(np.allclose(w, w[0]) for w in (weights * X.std(axis=0), weights * np.ptp(X, axis=0)))
    assert kept <= 2


def test_moving_a_few_prototypes_beats_k_means(rng):
    X = rng.uniform(-1, 1, (1200, 2))
    y = X[:, 1] > 0.4 * np.sin(8 * X[:, 0])
    assert held_out_accuracy(X, y, prototypes=10) > held_out_accuracy(X, y, prototypes=10, metric="euclidean") + 0.03


@pytest.mark.parametrize("prototypes", ["auto", 10, "all", CNN()], ids=repr)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_readable_map_gives_the_models_distances(rng, prototypes, dtype):
    X, y = moons_among_noise(rng, 200)
    X = (X * np.logspace(-2, 2, 8)).astype(dtype)
    model = DissimilarityClassifier(prototypes=prototypes).fit(X, y)
    expected = cdist(X @ model.linear_map_.T, model.prototypes_ @ model.linear_map_.T)
    np.testing.assert_allclose(pairwise(X, model.prototypes_, model.metric_), expected, atol=1e-4)
    np.testing.assert_allclose(model.feature_weights_, np.linalg.norm(model.linear_map_, axis=0))
    assert model.prototypes_.dtype == dtype


def test_a_named_metric_learns_nothing_and_another_classifier_sees_plain_distances(rng):
    X, y = moons_among_noise(rng, 100)
    plain = DissimilarityClassifier("euclidean").fit(X, y)
    assert not hasattr(plain, "linear_map_")
    np.testing.assert_allclose(plain.explain(X + 1).dissimilarities, np.sort(cdist(X + 1, X))[:, :5])
    model = DissimilarityClassifier(classifier=KNeighborsClassifier(1)).fit(X, y)
    gaps, _ = model.classifier_.kneighbors(pairwise(X, model.prototypes_, model.metric_))
    np.testing.assert_allclose(gaps, 0, atol=1e-5)


@pytest.mark.parametrize("prototypes", ["auto", 12])
def test_units_offsets_and_constant_features_do_not_matter(prototypes):
    X, y = load_wine(return_X_y=True)
    clean = np.column_stack([X, np.zeros(len(X))])
    messy = (clean + 100) * np.logspace(-200, 200, 14)
    expected = DissimilarityClassifier(prototypes=prototypes).fit(clean, y).predict_proba(clean)
    model = DissimilarityClassifier(prototypes=prototypes).fit(messy, y)
    np.testing.assert_allclose(model.predict_proba(messy), expected, atol=1e-6)
    assert model.feature_weights_[-1] == 0


def test_thousands_of_features(rng):
    y = np.arange(1080) % 2
    X = rng.normal(size=(1080, 3000))
    X[:, :40] += 1.2 * y[:, None]
    X *= np.logspace(-3, 3, 3000)
    assert DissimilarityClassifier().fit(X[:80], y[:80]).score(X[80:], y[80:]) > 0.95


@pytest.mark.parametrize("prototypes", ["auto", 1, 20])
@pytest.mark.parametrize("case", ["singleton", "all constant", "duplicates", "one row differs", "outlier", "no weight"])
def test_degenerate_data_gives_sound_probabilities(rng, case, prototypes):
    X, y = moons_among_noise(rng, 60, 1)
    if case == "singleton":
        y = (np.arange(60) == 0).astype(int)
    elif case == "duplicates":
        X = X[np.arange(60) % 3]
    elif case == "outlier":
        X[0, 2] = 1e30
    elif case != "no weight":
        X = np.ones_like(X)
        X[0] += case == "one row differs"
    model = DissimilarityClassifier(prototypes=prototypes, class_weight={0: 0} if case == "no weight" else None)
    probabilities = model.fit(X, y).predict_proba(X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(model.predict(X), probabilities.argmax(axis=1))
    if case != "no weight":
        assert log_loss(y, probabilities) < 0.8


def test_a_class_of_one_row_in_a_thousand_is_found(rng):
    y = np.repeat([0, 1, 2], [4000, 3992, 8])
    centres = np.array([[0, 0, 0], [2, 0, 0], [1, 6, 0]])
    model = DissimilarityClassifier().fit(centres[y] + rng.normal(size=(8000, 3)), y)
    # A third of the rows are kept back to judge, and all its others are prototypes.
    assert np.sum(model.prototype_labels_ == 2) in (5, 6)
    assert np.mean(model.predict(centres[2] + rng.normal(size=(200, 3))) == 2) > 0.8


def test_prototypes_gather_near_the_boundary(rng):
    X = rng.uniform(-1, 1, (4000, 6))
    learned, plain = (DissimilarityClassifier(metric).fit(X, X[:, 0] > 0) for metric in ("auto", "euclidean"))
    assert np.mean(abs(learned.prototypes_[:, 0]) < 0.1) > 1.3 * np.mean(abs(plain.prototypes_[:, 0]) < 0.1)


def test_fits_repeat_exactly_with_any_number_of_threads_and_show_progress(rng, capsys):
    X, y = moons_among_noise(rng, 1100)
    one = DissimilarityClassifier(n_jobs=1).fit(X, y)
    assert capsys.readouterr().err == ""
    two = DissimilarityClassifier(n_jobs=2, verbose=True).fit(X, y)
    assert "Learning the map" in capsys.readouterr().err
    np.testing.assert_array_equal(one.predict_proba(X), two.predict_proba(X))
