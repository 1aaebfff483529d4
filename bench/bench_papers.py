"""The papers' selectors and reducers."""

from functools import partial

import numpy as np
from cases import Case, cases, using
from inputs import overlapping
from numpy.testing import assert_allclose, assert_array_equal
from peers import plain_selectors as plain
from reference import reduction, selectors
from sklearn.decomposition import KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import scale

from dbcfast import pairwise
from dbcfast import prototypes as ours
from dbcfast.reduction import DirectLDA, HeteroscedasticLDA, PseudoEuclidean

START = np.arange(300)


@cases()
def bench_pnn():
    return Case(
        "PNN, 4,168 x 14",
        lambda X, y: (scale(X.astype(float))[::2].copy(), y[::2].copy()),
        ours.PNN().fit,
        {"Numba with an n x n table": using("peers.pnn", lambda peer, X, y: peer.pnn(X, y))},
        target=5,
        check=lambda fitted, theirs: assert_allclose(fitted.prototypes_, theirs[0]),
        data_set="paper_adult4",
    )


def on_orl(reducer, peers, target=None, check=None):
    name = f"{type(reducer).__name__}, ORL 400 x 400"
    return Case(name, lambda X, y: (pairwise(X), y), reducer.fit, peers, target, check, data_set="faces_orl")


@cases()
def bench_heteroscedastic_lda():
    def same_up_to_sign(fitted, dense):
        signs = np.sign(np.sum(fitted.components_.T * dense, axis=0))
        assert_allclose(fitted.components_.T, dense * signs, atol=1e-9 * abs(dense).max())

    return on_orl(HeteroscedasticLDA(), {"the dense formula": reduction.heteroscedastic_lda}, 100, same_up_to_sign)


@cases()
def bench_direct_lda():
    return on_orl(DirectLDA(), {"NumPy": reduction.direct_lda, "LDA": LinearDiscriminantAnalysis().fit})


@cases()
def bench_pseudo_euclidean():
    peers = {"scikit-learn KernelPCA": lambda D, _: KernelPCA(kernel="precomputed").fit(D**2 / -2)}
    return on_orl(PseudoEuclidean(), peers)


@cases(d=[3, 20, 300])
def bench_enn(d):
    def resampled(sampler, X, y):
        sampler.fit_resample(X, y)
        return sampler

    def theirs(samplers, X, y):
        return resampled(samplers.EditedNearestNeighbours(sampling_strategy="all", kind_sel="mode"), X, y)

    return Case(
        f"ENN, 5,000 x {d}",
        lambda: overlapping(5000, d),
        partial(resampled, ours.ENN()),
        {"imbalanced-learn": using("imblearn.under_sampling", theirs)},
        target=2,
        check=lambda own, peer: assert_array_equal(np.sort(own.prototype_indices_), np.sort(peer.sample_indices_)),
    )


in_numba = partial(using, "peers.numba_selectors")


@cases(
    ("FCNN", ours.FCNN(), 3000, "NumPy", plain.fcnn),
    ("RNN", ours.RNN(), 3000, "NumPy", plain.rnn),
    ("SNN, greedy", ours.SNN(solver="greedy"), 3000, "NumPy", plain.greedy_snn),
    ("TomekCNN", ours.TomekCNN(), 3000, "NumPy", plain.tomek_first),
    (
        "TomekCNN, method 2",
        ours.TomekCNN(method=2),
        2000,
        "Numba with an n x n table",
        in_numba(lambda peer, X, y: peer.tomek_second(X, y)),
    ),
    ("ModeSeek", ours.ModeSeek(), 3000, "scikit-learn neighbours", plain.modeseek),
    ("FeatSel", ours.FeatSel(), 1500, "NumPy", partial(plain.featsel, count=150)),
    ("FukunagaMantock", ours.FukunagaMantock(), 2000, "NumPy", partial(plain.fukunaga_mantock, share=0.1)),
    ("LinProg", ours.LinProg(), 600, "SciPy, primal", lambda X, y: selectors.linprog_columns(pairwise(X), y)),
    ("Bootstrap", ours.Bootstrap(), 3000, "scikit-learn neighbours", partial(plain.bootstrap, share=0.1)),
    ("LVQ3", ours.LVQ3(ours.Given(START)), 3000, "Numba", in_numba(lambda peer, X, y: peer.lvq3(X, y, START))),
    ("HYB", ours.HYB(), 2000, "SVC + Numba", in_numba(lambda peer, X, y: peer.hyb(X, y))),
)
def bench_selector(name, selector, n, peer, theirs):
    return Case(f"{name}, {n:,} x 16", lambda: overlapping(n, 16), selector.fit, {peer: theirs})
