"""The metrics of particular fields, at their edges: weights, counts, places, gaps, text, series and shapes."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from problems import raw_table
from reference import metrics as naive
from sklearn.metrics.pairwise import nan_euclidean_distances

from dbcfast import DissimilarityClassifier, DissimilaritySpace, nearest, pairwise
from dbcfast.metrics import Haversine, Minkowski
from dbcfast.prototypes import CNN, VQ, KCentres

seeds = st.integers(0, 2**16)
precisions = pytest.mark.parametrize(("dtype", "eps"), [("f8", 2.3e-16), ("f4", 1.2e-7)])


@given(
    seeds, st.sampled_from([0.5, 1, 2, 3, 5, np.inf]), st.sampled_from([1e-200, 1, 1e200]), st.sampled_from([3, 300])
)
def test_weights_cost_no_digits_at_any_offset_or_scale(seed, p, scale, d):
    rng = np.random.default_rng(seed)
    X, w = (rng.normal(size=(19, d)) + 1e9) * scale, rng.random(d) * (np.arange(d) > 0)
    factors = w > 0 if p == np.inf else w ** (1 / p)
    expected = naive.matrix(lambda x, y: naive.minkowski((x - y) * factors, 0 * x, p), X[:5], X)
    assert_allclose(pairwise(X[:5], X, "minkowski", p=p, w=w), expected, rtol=1e-12)


def test_a_weighted_search_does_not_use_the_unweighted_tree(rng):
    X = rng.normal(size=(6000, 2))
    assert_array_equal(nearest(X, w=[1, 1e4])[1], nearest(X * [1, 100])[1])


@precisions
@pytest.mark.parametrize("gap", [0, 1e-12, 1e-6, 1e-2, 0.12, 0.3, 5])
def test_jensen_shannon_near_and_far(rng, dtype, eps, gap):
    x = rng.random(40) * (rng.random(40) < 0.8)
    X = (x * np.exp(gap * rng.normal(size=(6, 40)))).astype(dtype)
    expected = naive.matrix(naive.jensen_shannon, X[:2], X)
    assert_allclose(pairwise(X[:2], X, "jensenshannon"), expected, rtol=500 * eps, atol=2 * eps)


def test_rows_of_zeros_and_negative_counts():
    X = [[0, 0], [0, 0], [1, 3]]
    assert_allclose(pairwise(X, metric="jensenshannon")[0], [0, 0, np.sqrt(np.log(2))])
    assert_array_equal(pairwise(X, metric="braycurtis")[0], [0, 0, 1])
    assert_allclose(pairwise(X, metric="aitchison", pseudocount=1)[0], [0, 0, np.log(2) / np.sqrt(2)])
    with pytest.raises(ValueError, match="two rows cancel"):
        pairwise([[1, -2], [-1, 2]], metric="braycurtis")
    for name in ("jensenshannon", "aitchison"):
        with pytest.raises(ValueError, match=r"Negative values.* row 1"):
            pairwise([[1, 2], [1, -1]], metric=name)


@precisions
def test_haversine_all_over_the_sphere(rng, dtype, eps):
    X = (rng.uniform(-1, 1, (80, 2)) * [np.pi / 2, np.pi]).astype(dtype)
    X[1] = X[0] * (1 + 100 * eps)
    expected = naive.matrix(naive.haversine, X, X)
    assert np.all(np.abs(pairwise(X, metric="haversine") - expected) <= 10 * eps / np.cos(expected / 2))
    with pytest.raises(ValueError, match="degrees=True"):
        pairwise(np.degrees(X), metric="haversine")
    assert_allclose(pairwise(np.degrees(X), metric="haversine", degrees=True), expected, atol=1e3 * eps)


def test_nan_euclidean_is_scikit_learns_and_finite(rng):
    X = np.where(rng.random((50, 4)) < 0.4, np.nan, rng.normal(size=(50, 4)))
    found, expected = pairwise(X, metric="nan_euclidean"), nan_euclidean_distances(X)
    assert_allclose(found[expected == expected], expected[expected == expected], atol=1e-7)
    assert_allclose(found[expected != expected], np.sqrt(2 * np.nanvar(X, axis=0).sum()))
    for dress in (pd.DataFrame(X).astype("Float64"), pl.DataFrame(X, nan_to_null=True), np.ma.masked_invalid(X)):
        assert_array_equal(pairwise(dress, metric="nan_euclidean"), found)


@pytest.mark.parametrize("w", [None, [1, 2, 0.5, 3, 0]])
def test_gower_on_a_mixed_frame(w):
    X = raw_table(40)[0][["income", "member", "plan", "joined", "visits"]].astype({"visits": "category"})
    ranges = {"income": X["income"].max() - X["income"].min(), "joined": X["joined"].max() - X["joined"].min()}

    def define(a, b):
        weights = {
            name: weight
            for name, weight in zip(X, w or [1] * 5, strict=True)
            if a[name] == a[name] and b[name] == b[name] and None not in (a[name], b[name])
        }
        terms = [abs(a[name] - b[name]) / ranges[name] if name in ranges else a[name] != b[name] for name in weights]
        return np.average(terms, weights=list(weights.values()))

    rows = X.to_dict("records")
    expected = naive.matrix(define, rows, rows)
    assert_allclose(pairwise(X, metric="gower", w=w), expected, atol=1e-14)
    new = X.iloc[:, ::-1].astype({"visits": int}).assign(plan=X["plan"].str.upper())
    assert_allclose(pairwise(pl.from_pandas(new), X, "gower", w=w), expected, atol=1e-14)


def test_gower_classifies_a_raw_frame_in_any_order():
    X, y = raw_table(400)
    model = DissimilarityClassifier("gower").fit(X[:300], y[:300])
    assert model.score(X[300:].iloc[:, ::-1], y[300:]) > 0.8
    assert_array_equal(model.predict_proba(X[300:301]), model.predict_proba(X[300:])[:1])


@given(st.lists(st.text("ab é😀\0", max_size=7), min_size=2, max_size=8))
def test_strings_of_any_characters(words):
    assert_allclose(pairwise(words, words[1:], "ngram"), naive.ngram_matrix(words, words[1:]), atol=1e-14)
    assert_allclose(pairwise(words, metric="jaro_winkler"), naive.matrix(naive.jaro_winkler, words, words), atol=1e-14)

    def mismatch(a, b):
        return sum(a[k : k + 1] != b[k : k + 1] for k in range(7)) / max(len(a), len(b), 1)

    assert_allclose(DissimilaritySpace("hamming").fit_transform(words), naive.matrix(mismatch, words, words))


def test_a_range_of_ngrams():
    words = ["banana", "bandana", "cabana"]
    assert_allclose(
        pairwise(words, metric="ngram", ngram_range=(2, 3)), naive.ngram_matrix(words, words, (2, 3)), atol=1e-14
    )


OPTIONS = {
    "adtw": {"warp_penalty": 0.3},
    "lcss": {"epsilon": 0.6},
    "erp": {"g": 0.4},
    "msm": {"c": 0.2},
    "twe": {"nu": 0.1, "lmbda": 0.3},
}


@pytest.mark.parametrize("name", naive.ELASTIC)
@given(seeds, st.sampled_from([None, 0, 1, 3]), st.sampled_from([1, 3]), st.sampled_from(["f4", "f8"]), st.booleans())
def test_elastic_distances_with_windows_channels_and_any_lengths(name, seed, window, d, dtype, are_ragged):
    rng = np.random.default_rng(seed)
    X = [rng.normal(size=(rng.integers(1, 15) if are_ragged else 13, d)).astype(dtype) for _ in range(10)]
    options = OPTIONS.get(name, {}) | {"window": window}
    found = pairwise(X, X[:], name, channels_first=False, **options)
    assert_array_equal(found, found.T)
    expected = naive.matrix(partial(naive.ELASTIC[name], **options), X[:2], X)
    assert_allclose(found[:2], expected, rtol=1e-5 if dtype == "f4" else 1e-13)


def test_series_too_large_to_square():
    X = np.array([[0, 1e200], [1e200, 0]])
    assert pairwise(X, metric="frechet")[0, 1] == 1e200
    with pytest.raises(ValueError, match="overflow"):
        pairwise(X, metric="adtw")


@given(seeds, st.sampled_from([0, 50, 95, 99.9]), st.booleans(), st.sampled_from([9, 200]))
def test_percentiles_of_hausdorff(seed, percentile, directed, longest):
    rng = np.random.default_rng(seed)
    X = [rng.normal(size=(rng.integers(1, longest), 2)) for _ in range(10)]
    expected = naive.matrix(partial(naive.hausdorff, directed=directed, percentile=percentile), X, X[:3])
    assert_allclose(pairwise(X, X[:3], "hausdorff", percentile=percentile, directed=directed), expected, rtol=1e-12)


def test_ngrams_that_the_reference_lacks_still_count():
    D = pairwise(["smithЖЖЖЖ", "иванов"], ["smith", "jones", ""], "ngram")
    assert D[0, 0] > 0.3
    assert_allclose(D[1], 1)


def test_none_is_a_category_among_words_and_a_gap_among_numbers():
    frame = pd.DataFrame({"pain": ["none", "severe", None], "dose": ["1", "None", "3"], "sex": list("fff")})
    assert_allclose(pairwise(frame, metric="gower")[0], [0, 0.5, 0.5])


def test_gower_gives_rows_back_as_they_came_and_averages_no_words():
    rows = [["m", 1.0], ["f", 9.0], ["m", 2.0], ["f", 8.0]]
    assert CNN(metric="gower").fit_resample(rows, [0, 1, 0, 1])[0] == rows[:2]
    with pytest.raises(ValueError, match="VQ creates new prototypes"):
        DissimilarityClassifier("gower", VQ(2)).fit(rows, [0, 1, 0, 1])


@pytest.mark.parametrize("name", ["euclidean", "gower", "jaccard", "hamming"])
def test_weights_with_names_are_matched_by_them(name):
    frame = pd.DataFrame({"a": [0, 1.0, 1], "b": [1, 1, 0.0]})
    for w in ({"b": 1, "a": 3}, pd.Series({"b": 1, "a": 3})):
        assert_array_equal(pairwise(frame, metric=name, w=w), pairwise(frame, metric=name, w=[3, 1]))
    with pytest.raises(ValueError, match=r"w has .*names"):
        pairwise(frame.to_numpy(), metric=name, w=w)


def test_longitude_may_come_first_by_name():
    places = pd.DataFrame({"Longitude": [2.35, 13.4], "Latitude": [48.85, 52.5]})
    assert round(6371 * pairwise(places, metric="haversine", degrees=True)[0, 1]) == 877


def test_outlines_of_masks():
    square = np.pad(np.ones((40, 40)), 20)
    spurred = square.copy()
    spurred[40, 60:78] = 1
    assert pairwise([square], [spurred], "hausdorff", masks=True, percentile=95) == 0
    assert pairwise([square], [spurred], "hausdorff", masks="outlines", percentile=95) > 9


def test_an_array_has_the_order_of_the_training_frame(rng):
    places = pd.DataFrame({"lon": rng.uniform(-170, 170, 60), "lat": rng.uniform(30, 60, 60)})
    usual, metric = places[["lat", "lon"]].to_numpy(), Haversine(degrees=True)
    assert pairwise(places[:1].to_numpy(), places[:1], metric) == 0
    assert pairwise(places[:1], usual[:1], metric) == 0
    space = DissimilaritySpace(metric, "all").fit(places)
    with pytest.warns(UserWarning, match="feature names"):
        assert_allclose(space.transform(places.to_numpy()), pairwise(usual, metric=metric), atol=1e-7)


@pytest.mark.parametrize(
    ("by_name", "in_order"),
    [(Haversine(degrees=True),) * 2, (Minkowski(1, {"lat": 9, "lon": 1}), Minkowski(1, [9, 1]))],
)
def test_a_selectors_own_metric_knows_the_names_of_the_columns(rng, by_name, in_order):
    places = pd.DataFrame({"lon": rng.uniform(-80, 80, 60), "lat": rng.uniform(30, 80, 60)})
    named, plain = (
        DissimilaritySpace("euclidean", KCentres(5, metric=metric)).fit(X).prototype_indices_
        for metric, X in ((by_name, places), (in_order, places.to_numpy()[:, ::-1]))
    )
    assert_array_equal(named, plain)


def test_gower_reads_long_integers_alike_in_few_rows_and_in_many(rng):
    frame = pd.DataFrame({"time": 10**18 + rng.integers(10**16, size=100), "size": rng.random(100), "kind": "a"})
    for X in (frame, frame[["time", "size"]]):
        assert_array_equal(pairwise(X[:1], X, "gower"), pairwise(X, X, "gower")[:1])
