"""The default is not misled by repeats, wild values, weights or the start of a stream."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import problem, raw_table
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler
from sklearn.utils import shuffle

from dbcfast import DissimilarityClassifier, pairwise
from dbcfast._training.interpolation import Interpolations
from dbcfast._training.training_set import TrainingSet
from dbcfast.metrics import DTW, Mahalanobis
from dbcfast.prototypes import Random

DIGITS, NUMBERS = load_digits(return_X_y=True)
OLD, NEW = (DIGITS[::2], NUMBERS[::2]), (DIGITS[1::2], NUMBERS[1::2])
SETTINGS = [{}, {"prototypes": 100}, {"metric": "euclidean"}]
each_setting = pytest.mark.parametrize("settings", SETTINGS, ids=str)


def blobs(rng, n, share=0.5):
    y = (rng.random(n) < share).astype(int)
    return rng.normal(size=(n, 10)) + 1.2 * np.outer(y, np.arange(10) < 2), y


def oversampled(sampler, X, y, shuffled=True):
    """Shuffled, so that the made rows are not known by their place."""
    made = getattr(pytest.importorskip("imblearn.over_sampling"), sampler)(random_state=0).fit_resample(X, y)
    return shuffle(*made, random_state=0) if shuffled else made


def n_trusted(X, y):
    """How many rows are taken for real, or 0 if there is no telling."""
    data = TrainingSet.from_input(X, y, "euclidean")
    made = Interpolations.of(data)
    return 0 if made.are_untold else len(made.dropped_from(data))


def excess_loss(rng, model, X=None, y=None):
    """Its log loss on new blobs, over that of the true probabilities. It is first fitted to X, if that is given."""
    new, labels = blobs(rng, 3000)
    truth = 1 / (1 + np.exp(1.44 - 1.2 * new[:, :2].sum(axis=1)))
    fitted = model if X is None else model.fit(X, y)
    return log_loss(labels, fitted.predict_proba(new)) - log_loss(labels, truth)


@each_setting
def test_noisy_classes_are_as_well_served_as_by_logistic_regression(rng, settings):
    (X, y), new = blobs(rng, 1500), blobs(rng, 5000)
    assert DissimilarityClassifier(**settings).fit(X, y).score(*new) > LogisticRegression().fit(X, y).score(*new) - 0.01


@pytest.mark.parametrize("settings", [*SETTINGS, {"metric": DTW(0)}], ids=str)
@pytest.mark.parametrize(("copies", "noise"), [(2, 0), (9, 0), (3, 0.02), (5, 0.1)])
def test_repeated_rows_do_not_make_it_sure(rng, settings, copies, noise):
    X, y = blobs(rng, 200)
    X = np.repeat(X, copies, axis=0) + noise * rng.normal(size=(200 * copies, 10))
    assert excess_loss(rng, DissimilarityClassifier(**settings), X, np.repeat(y, copies)) < 0.06


@each_setting
@pytest.mark.parametrize("n_draws", [1000, 3000])
def test_nor_does_a_bootstrap(rng, settings, n_draws):
    (X, y), rows = blobs(rng, 200), rng.integers(200, size=n_draws)
    assert excess_loss(rng, DissimilarityClassifier(**settings), X[rows], y[rows]) < 0.06


@each_setting
@pytest.mark.parametrize("sampler", ["SMOTE", "RandomOverSampler"])
@pytest.mark.parametrize("shuffled", [False, True])
def test_nor_does_oversampling(rng, settings, sampler, shuffled):
    draws = [oversampled(sampler, *blobs(rng, 1000, share=0.1), shuffled) for _ in range(3)]
    assert np.mean([excess_loss(rng, DissimilarityClassifier(**settings), *draw) for draw in draws]) < 0.05


@pytest.mark.parametrize("n", [1000, 15_000])
@pytest.mark.parametrize("on_dask", [False, True])
def test_smote_is_seen_in_large_sets_and_on_dask(rng, n, on_dask):
    X, y = oversampled("SMOTE", *blobs(rng, n, share=150 / n))
    if on_dask:
        X, y = (pytest.importorskip("dask.array").from_array(part, len(y) // 3) for part in (X, y))
    assert excess_loss(rng, DissimilarityClassifier(), X, y) < 0.06


@pytest.mark.parametrize(("share", "scale"), [(0.4, None), (0.75, None), (0.75, 100)])
def test_smote_before_a_split(rng, share, scale):
    (X, y), (new, labels) = blobs(rng, 3000, share=0.03), blobs(rng, 3000)
    X, new = (X, new) if scale is None else ((scale * X).astype(int), (scale * new).astype(int))
    X, y = (part[: int(share * len(part))] for part in oversampled("SMOTE", X, y))
    assert log_loss(labels, DissimilarityClassifier().fit(X, y).predict_proba(new)) < 0.6


@pytest.mark.parametrize("shuffled", [False, True])
def test_smote_in_a_stream(rng, shuffled):
    X, y = oversampled("SMOTE", *blobs(rng, 12_000, share=0.01), shuffled)
    model = DissimilarityClassifier()
    for start in range(0, len(y), 1000):
        model.partial_fit(X[start : start + 1000], y[start : start + 1000], classes=[0, 1])
    assert excess_loss(rng, model) < 0.1


@pytest.mark.parametrize("width", [2, 3])
def test_real_rows_of_a_narrow_stream_are_kept_whole(rng, width):
    X, y = blobs(rng, 4000)
    X = np.char.mod("%.3g", X[:, :width]).astype(float)
    assert not Interpolations.of(TrainingSet.from_input(X, y, "euclidean"), is_stream=True).ends


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_in_two_columns_smote_is_told_from_a_grid(rng, dtype):
    X, y = blobs(rng, 3000, share=0.05)
    X = X[:, :2].round(2).astype(dtype)
    assert n_trusted(X, y) == 3000
    assert 2990 <= n_trusted(*oversampled("SMOTE", X, y)) < 3150


def test_smote_is_dropped_where_its_ends_share_a_zero(rng):
    X, y = blobs(rng, 2000, share=0.05)
    X = np.column_stack([X[:, :2], X[:, 2].clip(0)])
    assert n_trusted(*oversampled("SMOTE", X, y)) < 2040


def coarse(rng, n, share, n_codes, decimals, top=3):
    """One column that tells, and some of small whole numbers that do not."""
    y = (rng.random(n) < share).astype(int)
    X = pd.DataFrame(rng.integers(top, size=(n, n_codes))).add_prefix("code ")
    return X.assign(x=(rng.normal(size=n) + 1.2 * y).round(decimals)), y


@pytest.mark.parametrize(
    ("sampler", "n_codes", "decimals", "shuffled"),
    [
        (None, 0, 1, False),
        (None, 2, 0, False),
        ("RandomOverSampler", 2, 0, True),
        ("SMOTE", 2, 0, False),
        ("SMOTE", 5, 15, False),
        ("SMOTE", 5, 2, True),
        ("SMOTE", 0, 15, True),
    ],
)
def test_coarse_tables_with_noisy_labels_get_honest_probabilities(rng, sampler, n_codes, decimals, shuffled):
    X, y = coarse(rng, 2000, 0.1 if sampler else 0.5, n_codes, decimals)
    model = DissimilarityClassifier().fit(*(oversampled(sampler, X, y, shuffled) if sampler else (X, y)))
    new, labels = coarse(rng, 4000, 0.5, n_codes, decimals)
    assert log_loss(labels, model.predict_proba(new)) < 0.58


@pytest.mark.parametrize(("n_codes", "top"), [(3, 3), (8, 3), (3, 10), (1, 60), (5, 20), (2, 1000)])
def test_shuffled_smote_with_one_unrounded_column_beside_whole_numbers(rng, n_codes, top):
    (X, y), (new, labels) = (coarse(rng, 3000, share, n_codes, 15, top) for share in (0.1, 0.5))
    assert n_trusted(new, labels) == len(new)
    # Truncation shifts the class, which misleads a linear model too.
    models = [model.fit(*oversampled("SMOTE", X, y)) for model in (DissimilarityClassifier(), LogisticRegression())]
    ours, linear = (log_loss(labels, model.predict_proba(new)) for model in models)
    assert ours < linear + 0.06


@pytest.mark.parametrize("decimals", [None, 0, 2])
def test_smote_that_was_cast_to_integers_or_rounded(rng, decimals):
    X, y = blobs(rng, 1500, share=0.1)
    X = (100 * X).astype(int) if decimals is None else (100 * 0.1**decimals * X).round(decimals)
    made, labels = oversampled("SMOTE", X, y)
    assert 1495 <= n_trusted(made.round(decimals or 0), labels) <= 1530


def in_whole_numbers(rng, n, share, scale, width):
    X, y = blobs(rng, n, share)
    return (scale * X[:, :width]).round().astype(int), y


@pytest.mark.parametrize(("scale", "width"), [(100, 3), (30, 4), (10, 6), (3, 4), (3, 10), (1, 10)])
@pytest.mark.parametrize("kept", [1, 0.75])
def test_smote_in_whole_numbers_is_known_by_its_crowds(rng, scale, width, kept):
    (X, y), (new, labels) = (in_whole_numbers(rng, 2500, share, scale, width) for share in (0.04, 0.5))
    X, y = (part[: int(kept * len(part))] for part in oversampled("SMOTE", X, y))
    assert log_loss(labels, DissimilarityClassifier().fit(X, y).predict_proba(new)) < 0.6
    assert n_trusted(new, labels) == len(new)


@pytest.mark.parametrize("way", ["Dask", "stream", "euclidean"])
def test_crowds_are_thinned_however_the_model_is_fitted(rng, way):
    (X, y), (new, labels) = (in_whole_numbers(rng, 2000, share, 10, 4) for share in (0.04, 0.5))
    (X, y), model = oversampled("SMOTE", X, y), DissimilarityClassifier("euclidean" if way == "euclidean" else "auto")
    if way == "stream":
        for rows in np.array_split(np.arange(len(y)), 8):
            model.partial_fit(X[rows], y[rows], [0, 1])
    else:
        model.fit(*(pytest.importorskip("dask.array").from_array(a, 1000) if way == "Dask" else a for a in (X, y)))
    assert log_loss(labels, model.predict_proba(new)) < 0.6


def test_crowds_count_only_if_most_classes_have_them(rng):
    y = rng.permutation(np.arange(4000) % 5)
    smooth, crowded = rng.normal(size=(4000, 4)), rng.normal(size=(5, 80, 4))[y, rng.integers(80, size=4000)]
    crowded += 0.05 * smooth
    assert n_trusted(np.where(y[:, None] < 1, crowded, smooth), y) == 4000
    assert 800 + 4 * 40 < n_trusted(np.where(y[:, None] < 4, crowded, smooth), y) < 800 + 4 * 160


@pytest.mark.parametrize("width", [3, 20])
def test_a_real_class_that_is_only_tighter_is_kept_whole(rng, width):
    y = np.arange(2000) % 2
    assert n_trusted(rng.normal(size=(2000, width)) * (1 + y[:, None]), y) == 2000


def test_copies_are_not_crowds(rng):
    X, y = oversampled("RandomOverSampler", *blobs(rng, 1500, share=0.15))
    assert n_trusted(X[:, :4], y) == len(y)


@pytest.mark.parametrize("scale", [2, 10, 1000])
@pytest.mark.parametrize("width", [2, 3, 10])
def test_real_whole_numbers_are_kept_whole(rng, scale, width):
    y = np.arange(1000) % 2
    X = scale * np.where(y[:, None], rng.exponential(size=(1000, width)), rng.normal(size=(1000, width)))
    assert n_trusted(X.astype(int), y) == 1000


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_standardised_whole_numbers_are_kept_whole(rng, dtype):
    X = StandardScaler().fit_transform(rng.lognormal(3, 1.5, size=(600, 2)).round().astype("f4") / 9).astype(dtype)
    assert n_trusted(X, np.arange(600) % 2) == 600


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_columns_that_depend_on_each_other_are_kept_whole(rng, noise):
    X, y = blobs(rng, 1000)
    X = np.column_stack([X[:, 0], X[:, :2].max(axis=1) + noise * X[:, 2]])
    assert n_trusted(X, y) == 1000


def test_tight_classes_of_small_whole_numbers_are_kept_whole(rng):
    y = np.arange(5000) % 25
    centres = rng.uniform(5, 10, size=(25, 4, 7))[y, rng.integers(4, size=5000)]
    assert n_trusted((centres + rng.uniform(0.5, 1.5, 25)[y, None] * rng.normal(size=(5000, 7))).round(), y) == 5000


def test_a_log_of_slow_changes_is_kept_whole(rng):
    y = np.arange(1000) % 2
    X = (500 * np.sin(np.outer(rng.uniform(0, 30, 1000), rng.random(6)) + y[:, None])).round()
    assert n_trusted(X, y) == 1000


def with_categories(rng, n, share, n_levels):
    X, y = blobs(rng, n, share=share)
    X = pd.DataFrame((3 * X[:, :2]).round().astype(int), columns=["a", "b"])
    return X.assign(**{name: rng.integers(n_levels, size=n).astype(str) for name in "cde"}), y


def test_smote_that_loses_the_levels_of_one_hot_columns(rng):
    (X, y), (new, labels) = (with_categories(rng, 2000, share, 5) for share in (0.05, 0.5))
    X, new = (pd.get_dummies(frame, dtype=int) for frame in (X, new))
    models = [model.fit(*oversampled("SMOTE", X, y)) for model in (DissimilarityClassifier(), LogisticRegression())]
    ours, linear = (log_loss(labels, model.predict_proba(new)) for model in models)
    assert ours < linear


def test_fields_that_one_class_leaves_empty_are_kept(rng):
    X, y = with_categories(rng, 1000, 0.5, 3)
    X.loc[(y == 1) & (rng.random(1000) < 0.5), ["c", "d"]] = None
    assert n_trusted(pd.get_dummies(X, dtype=int).to_numpy(), y) == 1000


def test_smotenc_beside_categories_of_many_levels(rng):
    (X, y), (new, labels) = (with_categories(rng, 1500, share, 12) for share in (0.07, 0.5))
    X, y = pytest.importorskip("imblearn.over_sampling").SMOTENC(list("cde"), random_state=0).fit_resample(X, y)
    assert log_loss(labels, DissimilarityClassifier().fit(X, y).predict_proba(new)) < 0.55


def test_smote_from_a_handful_of_rows(rng):
    X, y = (10 * blobs(rng, 500)[0][:, :3]).astype(int), (np.arange(500) % 70 == 5).astype(int)
    assert n_trusted(*oversampled("SMOTE", X, y, shuffled=False)) == 500


def test_smote_to_half_the_largest_size(rng):
    X, y = blobs(rng, 1500, share=0.05)
    smote = pytest.importorskip("imblearn.over_sampling").SMOTE(sampling_strategy=0.5, random_state=0)
    assert 1495 <= n_trusted(*smote.fit_resample((100 * X).astype(int), y)) <= 1520


def test_smote_between_whole_numbers_that_are_held_as_floats(rng):
    (X, y), (new, labels) = (coarse(rng, 3000, share, 3, 0) for share in (0.05, 0.5))
    model = DissimilarityClassifier().fit(*oversampled("SMOTE", X.astype(float), y))
    assert log_loss(labels, model.predict_proba(new)) < 0.6


@pytest.mark.parametrize("top", [1, 50])
def test_a_real_column_that_is_mostly_whole_in_only_one_class_is_kept_whole(rng, top):
    y = np.arange(1000) % 2
    X = (y * top * rng.normal(size=1000).clip(0, 1 if top == 1 else None))[:, None]
    assert n_trusted(X, y) == 1000


@pytest.mark.parametrize("n", [400, 4000])
def test_a_real_class_of_several_modes_is_kept_whole(rng, n):
    y = np.arange(n) % 2
    X = rng.normal(size=(n, 1)) + 6 * (y * rng.integers(3, size=n))[:, None]
    assert n_trusted(X, y) == n


@pytest.mark.parametrize("count", [50, 200])
def test_a_count_of_objects_is_not_chosen_to_fit_noise(rng, count):
    (X, y), (new, labels) = blobs(rng, 1200), blobs(rng, 3000)
    models = [DissimilarityClassifier("precomputed", scheme).fit(pairwise(X), y) for scheme in (count, Random(count))]
    ours, blind = (log_loss(labels, model.predict_proba(pairwise(new, X))) for model in models)
    assert ours < blind + 0.005


def test_a_large_set_of_few_distinct_codes(rng):
    X = rng.integers(2, size=(3000, 6))
    y = X.sum(axis=1) % 2
    assert DissimilarityClassifier("hamming").fit(X[:2500], y[:2500]).score(X[2500:], y[2500:]) == 1


def test_smote_is_seen_through_columns_that_it_rounds(rng):
    X, y = blobs(rng, 1500, share=0.1)
    flags = pd.DataFrame(rng.random((3000, 4)) < 0.3, columns=list("abcd"))
    X, y = oversampled("SMOTE", pd.DataFrame(X).add_prefix("x").join(flags), y)
    new, labels = blobs(rng, 3000)
    assert (
        log_loss(
            labels, DissimilarityClassifier().fit(X, y).predict_proba(pd.DataFrame(new).add_prefix("x").join(flags))
        )
        < 0.6
    )


def test_common_flags_are_not_drowned_by_many_rare_ones(rng):
    y = np.arange(6000) % 2
    X = sparse.csr_array(np.hstack([rng.random((6000, 12)) < 0.3 + 0.15 * y[:, None], rng.random((6000, 600)) < 0.01]))
    narrow, wide = (DissimilarityClassifier().fit(A[:3000], y[:3000]).score(A[3000:], y[3000:]) for A in (X[:, :12], X))
    assert wide > narrow - 0.02


def test_repeated_strings_with_random_labels(rng):
    words, y = ["".join(letters) for letters in rng.choice(list("abcdef"), (500, 8))], rng.integers(2, size=200)
    model = DissimilarityClassifier().fit(words[:200] * 2, np.tile(y, 2))
    assert model.predict_proba(words[200:]).max(axis=1).mean() < 0.6


@pytest.mark.parametrize("metric", ["auto", "euclidean"])
@pytest.mark.parametrize("n_bits", [2, 6])
def test_a_few_discrete_columns_are_learned_by_heart(rng, metric, n_bits):
    X = rng.integers(2, size=(1500, n_bits))
    y = X.sum(axis=1) % 2
    assert log_loss(y[1000:], DissimilarityClassifier(metric).fit(X[:1000], y[:1000]).predict_proba(X[1000:])) < 0.1


def test_a_repeat_takes_after_its_like_and_a_new_row_does_not(rng):
    X, y = rng.normal(size=(700, 8)), rng.integers(2, size=700)
    model = DissimilarityClassifier().fit(np.vstack([X[:400], X[:150]]), np.append(y[:400], y[:150]))
    assert model.score(X[150:400], y[150:400]) > 0.95
    assert model.predict_proba(X[400:]).max(axis=1).mean() < 0.6


@pytest.mark.parametrize("prototypes", ["auto", 64])
@pytest.mark.parametrize("harm", ["wild row", "sentinels", "long tails"])
def test_wild_values(rng, harm, prototypes):
    X = np.hstack([DIGITS, rng.standard_cauchy((len(DIGITS), 10))]) if harm == "long tails" else DIGITS.copy()
    if harm == "wild row":
        X[4] = 1e12
    elif harm == "sentinels":
        X[rng.random(X.shape) < 0.003] = -9999
    model = DissimilarityClassifier(prototypes=prototypes).fit(X[::2], NUMBERS[::2])
    assert model.score(X[1::2], NUMBERS[1::2]) > 0.96
    assert np.isfinite(model.predict_log_proba(X[:50] * 1e290)).all()


def test_one_far_object_in_a_given_matrix_a_series_or_a_vector():
    D, new, y = pairwise(OLD[0][:300]), pairwise(NEW[0], OLD[0][:300]), OLD[1][:300]
    expected = DissimilarityClassifier("precomputed").fit(D, y).score(new, NEW[1])
    D[3] = D[:, 3] = new[:, 3] = 1e9
    assert DissimilarityClassifier("precomputed").fit(D, y).score(new, NEW[1]) > expected - 0.01
    X = OLD[0][:300].copy()
    X[3, 20] = 1e9
    for metric in (DTW(0), "euclidean"):
        assert DissimilarityClassifier(metric).fit(X, y).score(*NEW) > expected - 0.02


@each_setting
def test_a_huge_weight_moves_the_odds_and_spoils_nothing(settings):
    by_class = DissimilarityClassifier(class_weight={0: 1e4}, **settings).fit(*OLD)
    by_row = DissimilarityClassifier(**settings).fit(*OLD, sample_weight=np.where(OLD[1] == 0, 1e4, 1))
    for model in (by_class, by_row):
        assert model.score(*NEW) > 0.88
        assert np.mean(model.predict(NEW[0]) == 0) > np.mean(NEW[1] == 0)


@pytest.mark.parametrize("settings", [*SETTINGS, {"class_weight": "balanced"}], ids=str)
def test_a_weight_is_a_number_of_copies_in_any_unit(rng, settings):
    (X, y), weights, new = blobs(rng, 300, 0.3), rng.integers(4, size=300), blobs(rng, 100)[0]
    model = DissimilarityClassifier(**settings)
    expected = model.fit(np.repeat(X, weights, axis=0), np.repeat(y, weights)).predict_proba(new)
    assert_allclose(model.fit(X, y, weights).predict_proba(new), expected, atol=1e-3)
    assert_allclose(model.fit(X, y, weights * 1e-9).predict_proba(new), expected, atol=0.05)


def test_indices_count_the_rows_that_weigh_nothing():
    X, y, metric = problem("strings")
    model = DissimilarityClassifier(metric).fit(X, y, np.arange(60) >= 10)
    assert_array_equal(model.prototype_indices_, np.arange(10, 60))


@pytest.mark.parametrize("covariance", ["class", "pooled"])
def test_mahalanobis_with_few_rows_for_each_feature(rng, covariance):
    y = np.arange(500) % 2
    X = rng.normal(size=(500, 1000)) + rng.normal(size=(500, 20)) @ rng.normal(0, 0.15, (20, 1000))
    X[:, :50] += 0.9 * y[:, None]
    ours, plain = (DissimilarityClassifier(m).fit(X[:100], y[:100]) for m in (Mahalanobis(covariance), "euclidean"))
    assert ours.score(X[100:], y[100:]) > plain.score(X[100:], y[100:]) - 0.05


@pytest.mark.parametrize("metric", ["auto", "euclidean"])
def test_a_thousand_classes(rng, metric):
    centres, y = rng.normal(size=(1000, 20)), np.repeat(np.arange(1000), 3)
    model = DissimilarityClassifier(metric).fit(centres[y] + rng.normal(0, 0.3, (3000, 20)), y)
    assert model.score(centres + rng.normal(0, 0.3, centres.shape), np.arange(1000)) > 0.98


@pytest.mark.filterwarnings("ignore:Columns that were constant")
@pytest.mark.parametrize("metric", ["auto", "euclidean"])
@pytest.mark.parametrize(("first", "by_class"), [(1, False), (32, False), (32, True)])
def test_a_stream_may_start_small_or_sorted(metric, first, by_class):
    order = np.argsort(OLD[1], kind="stable") if by_class else np.arange(len(OLD[1]))
    model = DissimilarityClassifier(metric)
    for rows in np.split(order, range(first, len(order), 150)):
        model.partial_fit(OLD[0][rows], OLD[1][rows], range(10)).predict(NEW[0][:2])
    assert model.score(*NEW) > DissimilarityClassifier(metric).fit(*OLD).score(*NEW) - 0.015


def test_streams_of_raw_frames_and_of_strings():
    for X, y in (raw_table(300), problem("strings")[:2]):
        model = DissimilarityClassifier()
        for rows in (slice(1), slice(1, 8), slice(8, None)):
            model.partial_fit(X[rows], y[rows], np.unique(y))
        assert_allclose(model.predict_proba(X), DissimilarityClassifier().fit(X, y).predict_proba(X), atol=1e-9)


def test_an_old_stream_keeps_no_rows_and_tells_of_a_column_that_wakes(rng):
    X, y = blobs(rng, 3000)
    X[:2600, 4] = 7
    model = DissimilarityClassifier().partial_fit(X[:1200], y[:1200], [0, 1]).partial_fit(X[1200:2600], y[1200:2600])
    assert model.stream_ is None
    with pytest.warns(UserWarning, match="started to vary: x4. Call fit"):
        model.partial_fit(X[2600:], y[2600:])


@each_setting
def test_copies_in_a_stream_do_not_make_it_sure(rng, settings):
    X, y = blobs(rng, 1300)
    model = DissimilarityClassifier(**settings)
    for _ in range(4):
        model.partial_fit(X, y, [0, 1])
    new, labels = blobs(rng, 3000)
    assert log_loss(labels, model.predict_proba(new)) < 0.52
