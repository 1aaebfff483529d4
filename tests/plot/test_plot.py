"""The pictures."""

import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from numpy.testing import assert_allclose, assert_array_equal
from problems import KINDS, problem, raw_table
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from dbcfast import DissimilarityClassifier, DissimilaritySpace, pairwise
from dbcfast.evaluation import PrototypeCurve
from dbcfast.metrics import Combined
from dbcfast.plot import (
    DissimilarityMatrixDisplay,
    ExplanationDisplay,
    PieceDisplay,
    PrototypeCurveDisplay,
    PrototypeDisplay,
    SpectrumDisplay,
)
from dbcfast.plot._base import shortened
from dbcfast.prototypes import CNN, Greedy, KCentres

matplotlib.use("Agg")
AWKWARD_NAMES = np.array([r"$\nonsense{$", "_hidden", "from $5 to $6"])


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def drawn_text(display):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        display.figure_.savefig(svg := io.StringIO(), format="svg")
    return svg.getvalue()


@pytest.mark.parametrize("kind", KINDS)
def test_prototypes_are_drawn_on_the_objects_that_they_are(kind):
    X, y, metric = problem(kind)
    for fitted in (DissimilarityClassifier(metric, CNN()).fit(X, y), KCentres(metric=metric).fit(X)):
        display = PrototypeDisplay.from_estimator(fitted, X, y)
        points = display.scatter_.get_offsets()
        assert_allclose(display.prototype_scatter_.get_offsets(), points[fitted.prototype_indices_], atol=1e-9)


def test_the_projection_keeps_the_distances_of_a_plane(rng):
    X = rng.normal(size=(40, 2)) @ rng.normal(size=(2, 5))
    assert_allclose(pdist(PrototypeDisplay.from_estimator(DissimilaritySpace(prototypes=4).fit(X), X).points), pdist(X))


def test_the_matrix_is_sorted_and_the_spectrum_shows_both_signs():
    D, y, _ = problem("matrix")
    order = np.argsort(y, kind="stable")
    assert_array_equal(DissimilarityMatrixDisplay.from_matrix(D, y).im_.get_array(), D[np.ix_(order, order)])
    assert "1 negative, 15.6% in all" in drawn_text(SpectrumDisplay.from_matrix([[0, 1, 3], [1, 0, 1], [3, 1, 0]]))


def test_users_text_stays_text():
    X, y = pd.DataFrame(problem("vectors")[0][:, :2], columns=AWKWARD_NAMES[::2]), np.resize(AWKWARD_NAMES, 60)
    for display in (
        PrototypeDisplay.from_estimator(DissimilarityClassifier().fit(X, y), X, y),
        DissimilarityMatrixDisplay.from_matrix(pairwise(X), y),
        PrototypeCurveDisplay.from_data(X, y, selectors=dict.fromkeys(AWKWARD_NAMES, Greedy()), sizes=[2, 4], cv=2),
    ):
        svg = drawn_text(display)
        assert all(f">{name}<" in svg for name in AWKWARD_NAMES)


def legend_of(display):
    return [text.get_text() for text in display.ax_.get_legend().get_texts()]


def test_a_pipeline_or_a_search_is_drawn_as_its_step_sees_the_objects():
    X, y, _ = problem("vectors")
    scaled = StandardScaler().fit_transform(X)
    step = DissimilarityClassifier("euclidean", KCentres(6))
    expected = PrototypeDisplay.from_estimator(clone(step).fit(scaled, y), scaled, y)
    pipeline, order = make_pipeline(StandardScaler(), "passthrough", step), np.argsort(y, kind="stable")
    for model in (
        pipeline,
        GridSearchCV(pipeline, {"standardscaler__with_mean": [True]}, cv=2),
        make_pipeline(StandardScaler(), GridSearchCV(step, {"metric": ["euclidean"]}, cv=2)),
        make_pipeline(make_pipeline(StandardScaler(), DissimilaritySpace(prototypes=KCentres(6))), RidgeClassifier()),
    ):
        model.fit(X, y)
        assert_allclose(PrototypeDisplay.from_estimator(model, X, y).prototype_points, expected.prototype_points)
        assert_allclose(DissimilarityMatrixDisplay.from_estimator(model, X, y).matrix, pairwise(scaled[order]))
        assert np.count_nonzero(SpectrumDisplay.from_estimator(model, X).eigenvalues) == 4


@pytest.mark.parametrize("kind", KINDS)
def test_a_models_matrix_is_that_of_its_metric(kind):
    X, y, metric = problem(kind)
    model = DissimilarityClassifier(metric, 6).fit(X, y)
    expected = DissimilarityMatrixDisplay.from_matrix(X if kind == "matrix" else pairwise(X, metric=metric), y)
    assert_allclose(DissimilarityMatrixDisplay.from_estimator(model, X, y).matrix, expected.matrix)


def test_models_without_prototypes_are_refused():
    X, y, _ = problem("vectors")
    with pytest.raises(TypeError, match="or a Pipeline or a fitted search that holds one"):
        PrototypeDisplay.from_estimator(make_pipeline(RidgeClassifier()).fit(X, y), X, y)
    with pytest.raises(ValueError, match="Fit it first"):
        PrototypeDisplay.from_estimator(GridSearchCV(DissimilarityClassifier(), {}), X, y)


def test_the_default_on_a_raw_frame_is_drawn_on_the_callers_axes_alone():
    X, y = raw_table(120)
    model = DissimilarityClassifier().fit(X, y)
    figure, axes = plt.subplots(1, 5)
    PrototypeDisplay.from_estimator(model, X, y, ax=axes[0])
    SpectrumDisplay.from_estimator(model, X, ax=axes[1])
    PrototypeCurveDisplay.from_data(X, y, selectors=["auto"], sizes=[4], cv=2, ax=axes[2])
    DissimilarityMatrixDisplay.from_estimator(model, X, y, ax=axes[3])
    assert [ax.get_legend() is not None for ax in axes] == [True, True, True, False, False]
    assert (figure.legends, axes[4].has_data(), plt.get_fignums()) == ([], False, [figure.number])


def test_pieces_name_their_channels_also_through_a_pipeline(rng):
    y, columns = np.resize(AWKWARD_NAMES[:2], 20), ["_speed $a$", "<b>"]
    X = [pd.DataFrame(rng.normal(size=(30, 2)) + k % 2, columns=columns) for k in range(20)]
    model = make_pipeline(FunctionTransformer(list), DissimilarityClassifier("series", 64)).fit(X, y)
    display = PieceDisplay.from_estimator(model, X[:1], k=4)
    for match, text in zip(display.explanation.pieces[0], legend_of(display), strict=False):
        assert f"channel {columns[match.channel]}:" in text
    assert f"{y[0]} rather than {y[1]}" in drawn_text(display)


def test_the_bars_of_an_explanation_add_up_to_its_log_odds():
    X, y = raw_table(200)
    X = X.rename(columns={"town": r"$\\nothing$"})
    model = make_pipeline(FunctionTransformer(), DissimilarityClassifier()).fit(X, y)
    display = ExplanationDisplay.from_estimator(model, X[:3], 2, n_columns=4)
    assert sum(bar.get_width() for bar in display.bars_) == pytest.approx(display.explanation.margins[2])
    assert rf"$\\nothing$ = {X.iloc[2, 6]}" in drawn_text(display)
    with pytest.raises(ValueError, match="no `by_feature`"):
        ExplanationDisplay.from_estimator(DissimilarityClassifier().fit(*problem("strings")[:2]), ["ab"])


LONG_NAMES = [f"{'A long head ' * 3}number {k:02d} {'and a long tail ' * 3}"[:80] for k in range(30)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("layout", ["own", "constrained", "none"])
def test_crowded_pictures_stay_within_their_figure_and_tell_all_names_apart(layout, rng):
    X, y = rng.normal(size=(600, 3)), np.resize(LONG_NAMES, 600)
    model = DissimilaritySpace(prototypes=500).fit(X, y)
    counts = np.broadcast_to(np.arange(10, 510, 10)[:, None], (30, 50, 2))
    curve = PrototypeCurve(LONG_NAMES, counts[0, :, 0], counts, rng.random(counts.shape), counts)
    for draw in (
        lambda ax: PrototypeDisplay.from_estimator(model, X, y, ax=ax),
        lambda ax: DissimilarityMatrixDisplay.from_estimator(model, X, y, ax=ax),
        PrototypeCurveDisplay(curve).plot,
    ):
        ax = draw(None if layout == "own" else plt.subplots(layout=None if layout == "none" else layout)[1]).ax_
        ax.figure.draw_without_rendering()
        assert all(ax.figure.bbox.padded(1).contains(*corner) for corner in ax.get_tightbbox().corners())
        assert ax.bbox.width > 0.3 * ax.figure.bbox.width
        texts = ax.get_legend().get_texts() if ax.get_legend() else ax.get_yticklabels()
        for k, text in enumerate(texts[:30]):
            assert (LONG_NAMES[k] if layout == "own" else f"{k:02d}") in text.get_text()
        assert len(texts) >= 30
        for group in (texts, ax.get_xticklabels()):
            boxes = [text.get_window_extent().padded(-1) for text in group]
            assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_shortened_names_stay_distinct():
    names = ["short", "x" * 80, "x" * 81, *(f"{'h' * 30}{a}{'m' * 30}{b}" for a in "12" for b in "12")]
    brief = shortened(names, 20)
    assert (brief[0], len(set(brief))) == ("short", len(names))
    assert max(map(len, brief)) <= 23


def test_a_part_under_class_mahalanobis_is_drawn(rng):
    X, y = rng.normal(size=(60, 3)), np.arange(60) % 2
    model = DissimilarityClassifier(Combined([("a", "mahalanobis", [0, 1]), ("b", "euclidean", [2])])).fit(X, y)
    assert PrototypeDisplay.from_estimator(model, X, y).points.shape == (60, 2)
