"""The pictures."""

import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from numpy.testing import assert_allclose, assert_array_equal
from problems import KINDS, problem
from scipy.spatial.distance import pdist

from dbcfast import DissimilarityClassifier, DissimilaritySpace, pairwise
from dbcfast.plot import DissimilarityMatrixDisplay, PrototypeCurveDisplay, PrototypeDisplay, SpectrumDisplay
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
