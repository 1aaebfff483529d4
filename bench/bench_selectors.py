"""CNN, KCentres, k-means and greedy selection."""

import numpy as np
import pytest
from imblearn.under_sampling import CondensedNearestNeighbour
from inputs import labelled, size
from peers import loops
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.linear_model import orthogonal_mp_gram

from dbcfast.prototypes import CNN, VQ, Greedy, KCentres


@pytest.mark.parametrize("shape", [(3001, 16, 2), (10_007, 5, 2), (20_011, 16, 10), (10_007, 64, 5)], ids=size)
def bench_cnn(compare, shape):
    X, y = labelled(*shape)
    np.testing.assert_array_equal(CNN().fit(X, y).prototype_indices_, loops.cnn(X, y))
    peers = {"a Numba loop": lambda: loops.cnn(X, y), "the same with fastmath": lambda: loops.cnn_with_fastmath(X, y)}
    targets = dict.fromkeys(peers, 4)
    if len(X) < 5000:
        peers["imbalanced-learn"] = lambda: CondensedNearestNeighbour(random_state=0).fit_resample(X, y)
        targets["imbalanced-learn"] = 300
    compare(f"CNN, {size(X.shape)}, {shape[2]} classes", lambda: CNN().fit(X, y), peers, targets)


@pytest.mark.parametrize(("n_classes", "fraction"), [(2, 0.1), (2, 0.001), (26, 0.1)])
def bench_k_centres(compare, n_classes, fraction):
    X, y = labelled(20_000, 16, n_classes)
    name = f"KCentres({fraction}), 20,000 x 16, {n_classes} classes"
    peers = {"NumPy on full matrices": lambda: loops.k_centres(X, y, fraction)}
    compare(name, lambda: KCentres(fraction, random_state=0).fit(X, y), peers, 10)


def bench_vq(compare):
    X, y = labelled(20_000, 16, 2)
    peers = {"scikit-learn": lambda: [KMeans(250, max_iter=30, random_state=0).fit(X[y == label]) for label in (0, 1)]}
    compare("VQ(500), 20,000 x 16", lambda: VQ(500, random_state=0).fit(X, y), peers)


def bench_greedy(compare):
    X, y = labelled(2000, 16, 2)

    def by_matching_pursuit():
        D = cdist(X, X)
        D -= D.mean(axis=0)
        D /= np.linalg.norm(D, axis=0)
        return orthogonal_mp_gram(D.T @ D, D.T @ y, n_nonzero_coefs=200)

    compare("Greedy(200), 2,000 x 16", lambda: Greedy(200).fit(X, y), {"scikit-learn's OMP": by_matching_pursuit})
