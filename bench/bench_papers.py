"""The papers' selectors and reducers."""

import sys
from pathlib import Path

import numpy as np
import pytest
import sets
from imblearn.under_sampling import EditedNearestNeighbours
from numpy.testing import assert_allclose
from peers import plain_selectors as plain
from peers.pnn import pnn
from sklearn.decomposition import KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import scale

from dbcfast import pairwise
from dbcfast import prototypes as ours
from dbcfast.reduction import DirectLDA, HeteroscedasticLDA, PseudoEuclidean

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from reference import reduction, selectors


def overlapping(n, d):
    """Two Gaussian classes with a Bayes error of 7%."""
    y = np.arange(n) % 2
    return np.random.default_rng(0).normal(size=(n, d)) + 3 / np.sqrt(d) * y[:, None], y


@pytest.fixture
def orl(data):
    X, y = sets.load(data, "faces_orl")
    return pairwise(X), y


def bench_pnn(compare, data):
    X, y = sets.load(data, "paper_adult4")
    X, y = scale(X.astype(float))[::2].copy(), y[::2].copy()
    assert_allclose(ours.PNN().fit(X, y).prototypes_, pnn(X, y)[0])
    compare("PNN, 4,168 x 14", lambda: ours.PNN().fit(X, y), {"Numba with an n x n table": lambda: pnn(X, y)}, 5)


def bench_heteroscedastic_lda(compare, orl):
    peer = {"the dense formula": lambda: reduction.heteroscedastic_lda(*orl)}
    compare("HeteroscedasticLDA, ORL 400 x 400", lambda: HeteroscedasticLDA().fit(*orl), peer, 100)
    low_rank, dense = HeteroscedasticLDA().fit(*orl).components_, reduction.heteroscedastic_lda(*orl).T
    assert_allclose(low_rank, dense * np.sign(np.sum(low_rank * dense, axis=1))[:, None], atol=1e-9 * abs(dense).max())


def bench_direct_lda(compare, orl):
    peers = {"NumPy": lambda: reduction.direct_lda(*orl), "LDA": lambda: LinearDiscriminantAnalysis().fit(*orl)}
    compare("DirectLDA, ORL 400 x 400", lambda: DirectLDA().fit(*orl), peers)


def bench_pseudo_euclidean(compare, orl):
    peer = {"scikit-learn KernelPCA": lambda: KernelPCA(kernel="precomputed").fit(orl[0] ** 2 / -2)}
    compare("PseudoEuclidean, ORL 400 x 400", lambda: PseudoEuclidean().fit(orl[0]), peer)


@pytest.mark.parametrize("d", [3, 20, 300])
def bench_enn(compare, d):
    X, y = overlapping(5000, d)
    peer = EditedNearestNeighbours(sampling_strategy="all", kind_sel="mode")
    peer.fit_resample(X, y)
    assert set(ours.ENN().fit(X, y).prototype_indices_) == set(peer.sample_indices_)
    peers = {"imbalanced-learn": lambda: peer.fit_resample(X, y)}
    compare(f"ENN, 5,000 x {d}", lambda: ours.ENN().fit_resample(X, y), peers, 2)


START = np.arange(300)
PLAIN = {
    "FCNN": (ours.FCNN(), 3000, "NumPy", plain.fcnn),
    "RNN": (ours.RNN(), 3000, "NumPy", plain.rnn),
    "SNN, greedy": (ours.SNN(solver="greedy"), 3000, "NumPy", plain.greedy_snn),
    "TomekCNN": (ours.TomekCNN(), 3000, "NumPy", plain.tomek_first),
    "TomekCNN, method 2": (ours.TomekCNN(method=2), 2000, "Numba with an n x n table", plain.tomek_second),
    "ModeSeek": (ours.ModeSeek(), 3000, "scikit-learn neighbours", plain.modeseek),
    "FeatSel": (ours.FeatSel(), 1500, "NumPy", lambda X, y: plain.featsel(X, y, 150)),
    "FukunagaMantock": (ours.FukunagaMantock(), 2000, "NumPy", lambda X, y: plain.fukunaga_mantock(X, y, 0.1)),
    "LinProg": (ours.LinProg(), 600, "SciPy, primal", lambda X, y: selectors.linprog_columns(pairwise(X), y)),
    "Bootstrap": (ours.Bootstrap(), 3000, "scikit-learn neighbours", lambda X, y: plain.bootstrap(X, y, 0.1)),
    "LVQ3": (ours.LVQ3(ours.Given(START)), 3000, "Numba", lambda X, y: plain.lvq3(X, y, START)),
    "HYB": (ours.HYB(), 2000, "SVC + Numba", plain.hyb),
}


@pytest.mark.parametrize("name", PLAIN)
def bench_selector(compare, name):
    selector, n, peer, call = PLAIN[name]
    X, y = overlapping(n, 16)
    call(X[:400], y[:400])  # Compiles the Numba peers.
    compare(f"{name}, {n:,} x 16", lambda: selector.fit(X, y), {peer: lambda: call(X, y)})
