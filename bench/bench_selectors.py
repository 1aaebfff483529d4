"""CNN, KCentres, k-means and greedy selection."""

from functools import partial

import numpy as np
from cases import Case, cases, using
from inputs import labelled, size
from numpy.testing import assert_array_equal
from peers import plain_selectors as plain
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.linear_model import orthogonal_mp_gram

from dbcfast.prototypes import CNN, VQ, Greedy, KCentres


def by_imblearn(samplers, X, y):
    return samplers.CondensedNearestNeighbour(random_state=0).fit_resample(X, y)


@cases(shape=[(3001, 16, 2), (10_007, 5, 2), (20_011, 16, 10), (10_007, 64, 5)])
def bench_cnn(shape):
    peers = {
        "a Numba loop": using("peers.loops", lambda loops, X, y: loops.cnn(X, y)),
        "a Numba loop with fastmath": using("peers.loops", lambda loops, X, y: loops.cnn_with_fastmath(X, y)),
    }
    targets = dict.fromkeys(peers, 4)
    if shape[0] < 5000:
        peers["imbalanced-learn"], targets["imbalanced-learn"] = using("imblearn.under_sampling", by_imblearn), 300
    check = {"a Numba loop": lambda fitted, kept: assert_array_equal(fitted.prototype_indices_, kept)}
    return Case(
        f"CNN, {size(shape[:2])}, {shape[2]} classes", lambda: labelled(*shape), CNN().fit, peers, targets, check
    )


@cases((2, 0.1), (2, 0.001), (26, 0.1))
def bench_k_centres(n_classes, fraction):
    name = f"KCentres({fraction}), 20,000 x 16, {n_classes} classes"
    peers = {"NumPy on full matrices": partial(plain.k_centres, fraction=fraction)}
    return Case(name, lambda: labelled(20_000, 16, n_classes), KCentres(fraction, random_state=0).fit, peers, 10)


@cases()
def bench_vq():
    def by_k_means(X, y):
        return [KMeans(250, max_iter=30, random_state=0).fit(X[y == label]) for label in (0, 1)]

    peers = {"scikit-learn": by_k_means}
    return Case("VQ(500), 20,000 x 16", lambda: labelled(20_000, 16, 2), VQ(500, random_state=0).fit, peers)


@cases()
def bench_greedy():
    def by_matching_pursuit(X, y):
        D = cdist(X, X)
        D -= D.mean(axis=0)
        D /= np.linalg.norm(D, axis=0)
        return orthogonal_mp_gram(D.T @ D, D.T @ y, n_nonzero_coefs=200)

    peers = {"scikit-learn's OMP": by_matching_pursuit}
    return Case("Greedy(200), 2,000 x 16", lambda: labelled(2000, 16, 2), Greedy(200).fit, peers)
