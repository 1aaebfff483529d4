"""The contract that every row of the table of metrics keeps, and a user's own metrics too."""

import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import problem
from reference import metrics as naive
from scipy.spatial.distance import pdist
from sklearn.base import clone

from dbcfast import DissimilarityClassifier, DissimilaritySpace, metrics, nearest, pairwise
from dbcfast._data.dense import Codes, ExactVectors, Gapped, Vectors
from dbcfast._data.given import GivenMatrix
from dbcfast._data.mixed import MixedRows
from dbcfast._data.parts import InParts
from dbcfast._data.sequences import PointSets, Series
from dbcfast._data.strings import Strings
from dbcfast._training.training_set import TrainingSet
from dbcfast.diagnostics import triangle_violations
from dbcfast.metrics import NAMES, Combined, Minkowski, VectorMetric, block_source
from dbcfast.metrics._table import TABLE, Entry
from dbcfast.prototypes import CNN, KCentres


class ByBlock(VectorMetric):
    symmetric = True

    def block(self, rows, columns):
        return np.abs(rows[:, None] - columns).sum(axis=2)


class ByBlockSource(ByBlock):
    def source(self, rows, columns, labels):
        return block_source(lambda i, j: self.block(rows[i], columns[j]) ** 2, rows, columns, cell_ns=20)


class ByAnotherSource(Minkowski):
    def source(self, rows, columns, labels):
        return Minkowski(1).source(rows[:, ::-1] ** 3, columns[:, ::-1] ** 3, labels)


PARTS = [("first", "cityblock", [0, 1]), ("rest", "chebyshev", slice(1, None))]
OWN = [
    Entry(("combined",), Combined(PARTS), degree=0, obeys_triangle=True),
    Entry(("block",), ByBlock(), degree=1, obeys_triangle=True),
    Entry(("block source",), ByBlockSource(), degree=2),
    Entry(("another source",), ByAnotherSource(), degree=3, obeys_triangle=True),
]
ENTRIES = [*TABLE, *OWN]
DEFINITIONS = naive.VECTOR_METRICS | {
    "hausdorff": naive.hausdorff,
    "modified_hausdorff": lambda a, b: naive.hausdorff(a, b, "modified"),
    "chamfer": lambda a, b: naive.hausdorff(a, b, "chamfer"),
    "jensenshannon": naive.jensen_shannon,
    "braycurtis": lambda x, y: naive.gaps(x, y).sum() / naive.gaps(x, -y).sum(),
    "aitchison": naive.aitchison,
    "haversine": naive.haversine,
    "nan_euclidean": naive.nan_euclidean,
    "normalized_levenshtein": lambda a, b: naive.levenshtein(a, b) / max(len(a), len(b)),
    "jaro_winkler": naive.jaro_winkler,
    "levenshtein": naive.levenshtein,
    "block": naive.VECTOR_METRICS["cityblock"],
    "block source": lambda x, y: naive.VECTOR_METRICS["cityblock"](x, y) ** 2,
    "another source": lambda x, y: naive.VECTOR_METRICS["cityblock"](x**3, y**3),
}
DEFINITIONS |= naive.ELASTIC | {name: partial(naive.overlap, name) for name in naive.OVERLAPS}
# These learn from the reference side.
MATRICES = {
    "seuclidean": lambda X, Y: naive.matrix(DEFINITIONS["euclidean"], X / Y.std(0, ddof=1), Y / Y.std(0, ddof=1)),
    "mahalanobis": lambda X, Y: naive.matrix(partial(naive.mahalanobis, covariance=np.cov(Y.T)), X, Y),
    "gower": lambda X, Y: (np.abs(X[:, None] - Y) / np.ptp(Y, axis=0)).clip(max=1).mean(axis=2),
    "ngram": naive.ngram_matrix,
    "combined": lambda X, Y: sum(
        pairwise(X[:, part], Y[:, part], name) / np.median(pdist(Y[:, part], name)) for _, name, part in PARTS
    ),
}
PROBLEMS = {Vectors: "vectors", PointSets: "sets", Series: "series", Strings: "strings", GivenMatrix: "matrix"}
PROBLEMS |= dict.fromkeys([ExactVectors, Codes, Gapped, MixedRows, InParts], "vectors")


def each(condition=lambda entry: True):
    return pytest.mark.parametrize("entry", list(filter(condition, ENTRIES)), ids=lambda entry: entry.names[0])


def is_measured(entry):
    return not entry.metric.kind.is_pairwise


def objects_for(entry):
    X, y, _ = problem(PROBLEMS[entry.metric.kind])
    return suited(entry, X), y


def suited(entry, X):
    """Any rows of numbers, as what the metric is for."""
    name = entry.names[0]
    if name in naive.OVERLAPS:
        return np.hstack([level < X for level in (0.5, 1.5, 2.5)]).astype(X.dtype)
    if name == "haversine":
        return (np.arctan(X[:, :2] / 4)).astype(X.dtype)
    if name == "nan_euclidean":
        return np.where((np.arange(X.shape[1]) == 3) & (X < 0), np.nan, X)
    if name in ("jensenshannon", "aitchison"):
        return np.exp(X / 2) * (X.min(axis=1, keepdims=True).clip(max=-1.5) < X)
    return (X / 2).round() if name == "hamming" else X


def transformed(X, function):
    return function(X) if isinstance(X, np.ndarray) else [function(item) for item in X]


def test_every_name_is_in_the_table_and_in_the_manual():
    assert list(NAMES) == [name for entry in TABLE for name in entry.names]
    page = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text("utf-8")
    assert [name for name in NAMES if f'`"{name}"`' not in page] == []


@each(lambda entry: is_measured(entry) and entry.names != ("series",))  # Its parts have tests of their own.
def test_values_follow_the_definition(entry):
    X, _ = objects_for(entry)
    name = entry.names[0]
    expected = (MATRICES.get(name) or partial(naive.matrix, DEFINITIONS[name]))(X[:7], X[4:25])
    assert_allclose(pairwise(X[:7], X[4:25], entry.metric), expected, rtol=1e-12, atol=1e-14)


@each(lambda entry: entry in TABLE)
def test_every_name_means_the_metric(entry):
    X, _ = objects_for(entry)
    for name in entry.names:
        assert_array_equal(pairwise(X, metric=name), pairwise(X, metric=entry.metric))


@each(is_measured)
def test_an_object_is_at_zero_from_itself_and_symmetry_is_as_claimed(entry):
    X, _ = objects_for(entry)
    D = pairwise(X, X[:], entry.metric)
    assert 0 <= D.min() < D.max()
    assert D.diagonal().any() == (entry.names == ("russellrao",))
    assert TrainingSet.from_input(X, None, entry.metric).metric.symmetric == np.array_equal(D, D.T)
    assert_array_equal(pairwise(X, metric=entry.metric), D)


@each(lambda entry: entry.obeys_triangle)
def test_the_triangle_inequality_where_it_is_claimed(entry):
    assert triangle_violations(pairwise(objects_for(entry)[0], metric=entry.metric)) == 0


@each(lambda entry: entry.degree is not None)
def test_values_scale_by_the_claimed_degree(entry):
    X, _ = objects_for(entry)
    scaled = pairwise(transformed(X, lambda x: 8 * x), metric=entry.metric)
    assert_allclose(scaled, pairwise(X, metric=entry.metric) * 8**entry.degree, rtol=1e-12)


@each(lambda entry: entry.degree is not None)
def test_single_precision_stays_single(entry):
    X, _ = objects_for(entry)
    single = pairwise(transformed(X, lambda x: x.astype("f4")), metric=entry.metric)
    assert single.dtype == np.float32
    assert_allclose(single, pairwise(X, metric=entry.metric), rtol=1e-4, atol=1e-4)


@each(lambda entry: entry.spreads_nan)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_bad_value_spoils_its_cells_where_that_is_claimed(entry, value):
    X, _ = objects_for(entry)
    X[3, 1] = value
    D = entry.metric.bind(X[:5], X[4:]).fill()
    assert_array_equal(np.isfinite(D), np.broadcast_to(np.arange(5)[:, None] != 3, D.shape))


@each()
def test_nearest_sorts_the_matrix(entry):
    X, _ = objects_for(entry)
    expected = naive.nearest(pairwise(X, metric=entry.metric), 3, leave_self_out=True)
    assert_array_equal(nearest(X, k=3, metric=entry.metric), expected)


@each()
@pytest.mark.parametrize("rows", [slice(1), slice(3, 60)], ids=["one row", "many"])
@pytest.mark.parametrize("n_prototypes", [1, 17, 59])
def test_prepared_prototypes_give_the_same_bits_in_any_batch_and_on_any_threads(entry, rows, n_prototypes):
    X, y = objects_for(entry)
    data, chosen = TrainingSet.from_input(X, y, entry.metric), np.arange(n_prototypes)[::-1]
    objects, labels, metric = data.collection, data.labels, data.metric
    prototypes = objects.as_prototypes(chosen)
    expected = metric.bind(objects.values, prototypes, labels[chosen], 1).fill()[rows]
    D = metric.prepare(prototypes, labels[chosen]).against(objects.take(rows).values, 3)
    assert_array_equal(D.fill(), expected)
    assert_array_equal(D.subset(None, slice(n_prototypes // 2, None)).fill(), expected[:, n_prototypes // 2 :])


@each(lambda entry: entry.metric.has_features)
@pytest.mark.parametrize(("fitted", "asked"), [("f4", "f4"), ("f4", "f8"), ("f8", "f4")])
@pytest.mark.parametrize(("m", "d"), [(1100, 5), (70, 300)])
def test_packed_prototypes_in_several_blocks_runs_and_precisions(entry, rng, fitted, asked, m, d):
    X, y = suited(entry, rng.normal(size=(m, d)).round(1).astype(fitted)), rng.integers(3, size=m)
    space = DissimilaritySpace(entry.metric, "all").fit(X, y)
    for queries in (X[:1].astype(asked), X[:9].astype(asked)):
        assert_array_equal(space.transform(queries), space.metric_.bind(queries, X, y).fill())


@each()
def test_selectors_and_both_estimators_take_it_and_survive_saving(entry):
    X, y = objects_for(entry)
    assert CNN(metric=entry.metric).fit(X, y).prototype_indices_[0] == 0
    assert DissimilaritySpace(entry.metric, KCentres(6)).fit_transform(X, y).shape == (60, 6)
    model = clone(DissimilarityClassifier(entry.metric, 20)).fit(X, y)
    assert model.score(X, y) > 0.85
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X))


@each()
def test_use_leaves_the_shared_metric_as_it_was(entry):
    before = pickle.dumps(entry.metric)
    X, y = objects_for(entry)
    DissimilarityClassifier(entry.metric, 6).fit(X, y).predict(X)
    assert pickle.dumps(entry.metric) == before


def test_a_source_of_the_wrong_shape_is_refused():
    class Short(VectorMetric):
        def source(self, rows, columns, labels):
            return Minkowski().source(rows[:1], columns, labels)

    with pytest.raises(TypeError, match="Source of 3 x 3"):
        pairwise(np.eye(3), metric=Short())


@pytest.mark.parametrize("parent", ["Jaccard", "Hamming", "Gower", "Minkowski", "Cosine", "NGram"])
def test_no_short_cut_passes_over_a_subclasss_source(rng, parent):
    class Sevens(getattr(metrics, parent)):
        def source(self, rows, columns, labels):
            return metrics.block_source(lambda i, j: np.full((len(i), len(j)), 7.0), rows, columns)

    X = ["ab", "abc", "cd"] if parent == "NGram" else rng.random((3, 60)) < 0.5
    assert pairwise(X, metric=Sevens())[0, 1] == DissimilaritySpace(Sevens(), "all").fit(X).transform(X)[0, 1] == 7


def test_packed_bits_in_a_borrowed_source():
    class Borrower(metrics.VectorMetric):
        keeps_type = True

        def source(self, rows, columns, labels):
            return metrics.Hamming(packed=True).source(rows, columns, labels)

    assert pairwise(np.uint8([[15]]), np.uint8([[3]]), Borrower()) == 0.25


@pytest.mark.parametrize(
    ("metric", "X", "cause"),
    [
        (metrics.Hausdorff(directed="no"), [[[0, 0], [3, 4]]], "directed"),
        (metrics.Mahalanobis(squared="no"), np.eye(3), "squared"),
        (metrics.Jaccard(packed=True), [{1}, {2}], "packing"),
        (metrics.Pieces(n_jobs=0), np.eye(30), "n_jobs"),
        (metrics.Minkowski(0.1, [1, 1e4]), np.eye(2, dtype="f4"), "range of float32"),
        (metrics.Minkowski(1, {"a": 1, "b": 2}), np.eye(2), "the columns have none"),
    ],
)
def test_a_senseless_parameter_is_named(metric, X, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        pairwise(X, metric=metric)
