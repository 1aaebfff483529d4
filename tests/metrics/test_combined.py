"""Several metrics as one: over the same objects, over columns, and over given matrices."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import problem, raw_table
from sklearn.model_selection import GridSearchCV, cross_val_score

from dbcfast import DissimilarityClassifier, DissimilaritySpace, pairwise
from dbcfast.metrics import DTW, Combined
from dbcfast.prototypes import CNN, KCentres, Recursive

VECTORS, LABELS, _ = problem("vectors")
FRAME = pd.DataFrame(VECTORS, columns=list("whdm")).assign(
    title=problem("strings")[0], curve=problem("series")[0], tags=problem("callable")[0]
)
PARTS = [
    ("title", "ngram", "title"),
    ("size", "euclidean", ["w", "h"]),
    ("mass", "cityblock", "m"),
    ("curve", DTW(), "curve"),
    ("tags", "jaccard", "tags"),
    ("letters", "hamming", "title"),
]


def scaled(D):
    return D / np.median(D[D > 0])


def test_each_part_is_divided_by_its_median_and_weighted():
    weights = np.arange(6)
    cells = [FRAME[[columns]] if columns == "m" else FRAME[columns] for *_, columns in PARTS]
    expected = sum(w * scaled(pairwise(X, metric=part[1])) for w, part, X in zip(weights, PARTS, cells, strict=True))
    assert_allclose(pairwise(FRAME, metric=Combined(PARTS, weights)), expected, rtol=1e-12)
    by_name = {part[0]: w for part, w in zip(PARTS, weights, strict=True)}
    assert_allclose(pairwise(FRAME[:5], FRAME, Combined(PARTS, by_name)), expected[:5], rtol=1e-12)


def test_units_and_one_far_object_do_not_matter():
    metric, other = Combined(PARTS[:3]), FRAME.assign(m=FRAME["m"] * 1e6)
    other.loc[59, "w"] = 1e12
    assert_allclose(pairwise(other, metric=metric)[:59, :59], pairwise(FRAME, metric=metric)[:59, :59], rtol=0.03)


def test_new_rows_in_any_dress():
    frame = FRAME[["w", "h", "m", "title"]]
    model = DissimilarityClassifier(Combined([("title", "ngram", 3), ("size", "euclidean", slice("w", "m"))]))
    expected = model.fit(frame, LABELS).predict_proba(frame)
    for new in (FRAME.iloc[:, ::-1], pl.from_pandas(frame), frame.to_numpy(), list(frame.itertuples(index=False))):
        assert_array_equal(model.predict_proba(new), expected)
    with pytest.raises(ValueError, match=r"lacks the columns \['h'\]"):
        model.predict(frame.drop(columns="h"))
    with pytest.raises(ValueError, match="must have 4 columns"):
        model.predict(VECTORS[:, :3])


def test_whole_rows_are_matched_by_name_and_given_back_as_they_came():
    frame, metric = FRAME[list("whdm")], Combined([("a", "euclidean"), ("b", "cosine")])
    model = DissimilarityClassifier(metric).fit(frame, LABELS)
    assert_array_equal(model.predict_proba(frame.iloc[:, ::-1]), model.predict_proba(frame))
    selector = CNN(metric=metric)
    assert_array_equal(selector.fit_resample(VECTORS, LABELS)[0], VECTORS[selector.prototype_indices_])


def test_selectors_streams_and_the_transformer():
    metric = Combined(PARTS)
    kept, _ = Recursive(CNN(metric=metric), max_size=25).fit_resample(FRAME, LABELS)
    assert list(kept) == list(FRAME)
    space = DissimilaritySpace(metric, KCentres(6)).fit(FRAME, LABELS)
    assert_array_equal(space.transform(FRAME), pairwise(FRAME, metric=metric)[:, space.prototype_indices_])
    stream = DissimilarityClassifier(metric).partial_fit(FRAME[:9], LABELS[:9], list("abc"))
    expected = DissimilarityClassifier(metric).fit(FRAME, LABELS).predict_proba(FRAME)
    assert_allclose(stream.partial_fit(FRAME[9:], LABELS[9:]).predict_proba(FRAME), expected, atol=1e-9)


@pytest.mark.parametrize("copies", [1, 3])
def test_the_classifier_learns_to_ignore_noise(rng, copies):
    X, y = rng.normal(size=(900, 12)), np.arange(900) % 2
    X[:, :2] *= 1 + 3 * y[:, None]
    parts = [(f"part {k}", "euclidean", [2 * k, 2 * k + 1]) for k in range(6)]
    old, labels = np.tile(X[:200], (copies, 1)), np.tile(y[:200], copies)
    learned, even = (DissimilarityClassifier(Combined(parts, w)).fit(old, labels) for w in (None, [1] * 6))
    assert learned.metric_.weights_[0] > 3
    assert_array_equal(even.metric_.weights_, 1)
    assert learned.score(X[200:], y[200:]) > even.score(X[200:], y[200:]) + 0.01


def test_given_matrices_are_as_their_metrics():
    parts = [("a", "euclidean", [0, 1]), ("b", "cityblock", [2, 3])]
    stack = np.dstack([pairwise(VECTORS[:, columns], metric=name) for _, name, columns in parts])
    expected = DissimilarityClassifier(Combined(parts)).fit(VECTORS[:45], LABELS[:45]).predict_proba(VECTORS[45:])
    for metric in ("precomputed", Combined([("a", "precomputed"), ("b", "precomputed")])):
        model = DissimilarityClassifier(metric).fit(stack[:45, :45], LABELS[:45])
        assert_allclose(model.predict_proba(stack[45:, :45]), expected, atol=1e-6)
        assert cross_val_score(model, stack, LABELS, cv=3, error_score="raise").min() > 0.85
        model.set_params(prototypes=6).fit(stack[:45, :45], LABELS[:45])
        assert_array_equal(model.predict(stack[45:, model.prototype_indices_]), model.predict(stack[45:, :45]))
    with pytest.raises(ValueError, match="must hold 2 matrices"):
        model.predict(stack[45:, :45, :1])


def test_a_search_reaches_the_parts():
    model = DissimilarityClassifier(Combined([("a", "minkowski", [0, 1]), ("b", "cosine")]))
    grid = {"metric__a__p": [1, 3], "metric__b": ["cityblock"], "metric__weights": [[1, 2]]}
    best = GridSearchCV(model, grid, cv=2, error_score="raise").fit(VECTORS, LABELS).best_estimator_.metric_
    assert [metric.p for metric in best.metrics_] in ([1, 1], [3, 1])
    assert model.metric.parts[0][1] == "minkowski"


@pytest.mark.parametrize("metric", ["gower", Combined([("a", "gower", ["plan", "income"]), ("b", "ngram", "town")])])
def test_a_dask_frame(metric):
    X, y = raw_table(200)
    lazy = pytest.importorskip("dask.dataframe").from_pandas(X, 3)
    model = DissimilarityClassifier(metric, "all").fit(lazy, y)
    assert_allclose(model.predict_proba(lazy).compute(), model.predict_proba(X))
    assert model.score(X, y) > 0.8


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        (Combined([]), "parts must be a list"),
        (Combined([("a", "dtw"), ("a", "msm")]), "names that differ"),
        (Combined([("a", "euclidean", "x")]), "'a' needs the column 'x'"),
        (Combined([("a", "euclidean", ["w", "title"])]), "part 'a'"),
        (Combined([("a", "precomputed"), ("b", "euclidean")]), "only with each other"),
        (Combined(PARTS, [1, 2]), "each of the 6 parts"),
    ],
)
def test_refusals(metric, message):
    with pytest.raises(ValueError, match=message):
        pairwise(FRAME, metric=metric)
