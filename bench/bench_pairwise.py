"""Matrices of vectors."""

from functools import partial

import numpy as np
import pytest
from cases import Case, Prepared, cases, using
from inputs import frame, sides, size
from scipy.linalg import solve_triangular
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics import pairwise_distances

from dbcfast import DissimilaritySpace, pairwise
from dbcfast.metrics import Mahalanobis, Minkowski

SHAPES = [(3001, 1003, 8), (3001, 1003, 61), (3001, 1003, 128), (2003, 997, 301), (2003, 997, 800)]
PRECISIONS = ["float64", "float32"]
GENERAL = {"SciPy": cdist, "scikit-learn": pairwise_distances}


def lp_error(D, X, Y, p=2):
    """The largest relative error in a corner of the matrix, against extended precision."""
    gaps = np.abs(X[:40, None].astype(np.longdouble) - Y[:40])
    truth = gaps.max(axis=2) if p == np.inf else (gaps**p).sum(axis=2) ** (1 / np.longdouble(p))
    return np.abs(np.asarray(D)[:40, :40] / truth - 1).max()


def by_faiss(faiss, X, Y):
    squares = faiss.pairwise_distances(X, Y)
    return np.sqrt(squares, out=squares)


def euclidean_peers(d, dtype):
    peers = {
        "scikit-learn": pairwise_distances,
        "NumKong": using("numkong", lambda numkong, X, Y: numkong.euclideans_packed(X, numkong.dots_pack(Y))),
    }
    if dtype == "float32":
        peers["faiss"] = using("faiss", by_faiss)
    # SciPy has no chance with many features, and would take most of the run.
    if d < 64:
        peers["SciPy"] = cdist
    return peers


def against_scipy(name, shape, metric, target):
    peers = {"SciPy": lambda X, Y: cdist(X, Y, metric)}
    return Case(f"{name}, {size(shape)}", lambda: sides(*shape), lambda X, Y: pairwise(X, Y, metric), peers, target)


@pytest.mark.kernel
@cases(shape=SHAPES, dtype=PRECISIONS)
def bench_euclidean(shape, dtype):
    name, peers = f"Euclidean, {dtype}, {size(shape)}", euclidean_peers(shape[2], dtype)
    return Case(name, lambda: sides(*shape, dtype), pairwise, peers, 2 if shape[2] <= 128 else 1, error=lp_error)


@cases()
def bench_euclidean_far_from_the_origin():
    name, peers = "Euclidean, float64, 3,001 x 1,003 x 20, offset by 1e6", euclidean_peers(20, "float64")
    return Case(name, lambda: [side + 1e6 for side in sides(3001, 1003, 20)], pairwise, peers, 2, error=lp_error)


@cases(shape=[(2003, 997, 256), (2003, 997, 777), (701, 499, 5003)], dtype=PRECISIONS)
def bench_matrix_product(shape, dtype):
    peers = {"bare X @ Y.T": lambda X, Y: X @ Y.T}
    return Case(f"Euclidean, {dtype}, {size(shape)}", lambda: sides(*shape, dtype), pairwise, peers, 0.85)


@pytest.mark.kernel
@cases(
    ("cityblock", 1, "METRIC_L1"),
    ("chebyshev", np.inf, "METRIC_Linf"),
    shape=[*SHAPES[:2], (1001, 997, 800)],
    dtype=PRECISIONS,
)
def bench_cityblock_and_chebyshev(metric, p, code, shape, dtype):
    peers, target = {"SciPy": partial(cdist, metric=metric)}, 4
    if dtype == "float32":
        peer = using("faiss", lambda faiss, X, Y: faiss.pairwise_distances(X, Y, getattr(faiss, code)))
        peers, target = {"faiss": peer}, 2
    name, ours = f"{metric}, {dtype}, {size(shape)}", partial(pairwise, metric=metric)
    return Case(name, lambda: sides(*shape, dtype), ours, peers, target, error=partial(lp_error, p=p))


@pytest.mark.kernel
@cases((0.8, 8), (3, 20), (5, None), (200, None), shape=[(2003, 997, 8), (503, 499, 61)])
def bench_minkowski(p, target, shape):
    ours, peers = partial(pairwise, metric=Minkowski(p)), {"SciPy": partial(cdist, metric="minkowski", p=p)}
    return Case(f"p = {p}, {size(shape)}", lambda: sides(*shape), ours, peers, target, error=partial(lp_error, p=p))


@pytest.mark.kernel
@cases(metric=["cosine", "correlation", "hamming", "sqeuclidean"], shape=[*SHAPES[:2], (1001, 997, 301)])
def bench_other_metrics(metric, shape):
    def inputs():
        return *(side.round(metric != "hamming") for side in sides(*shape)), metric

    return Case(f"{metric}, {size(shape)}", inputs, pairwise, GENERAL, 2)


@cases()
def bench_median():
    peers = {"NumPy": lambda X, Y: [np.median(np.abs(x - Y), axis=1) for x in X]}
    return Case("median, 301 x 299 x 61", lambda: sides(301, 299, 61), partial(pairwise, metric="median"), peers)


@cases(d=[8, 61, 301])
def bench_symmetric(d):
    peers = {"SciPy": lambda X: squareform(pdist(X)), "scikit-learn": pairwise_distances}
    return Case(f"pairwise(X), 2,003 x {d}", lambda: sides(2003, 1, d)[:1], pairwise, peers, 2)


@cases()
def bench_mahalanobis():
    def inputs():
        X, Y = sides(2003, 997, 60)
        return X, Y, np.cov(Y.T)

    def ours(X, Y, covariance):
        return pairwise(X, Y, Mahalanobis(covariance))

    def by_whitening(X, Y, covariance):
        factor = np.linalg.cholesky(covariance)
        return pairwise_distances(*(solve_triangular(factor, side.T, lower=True).T for side in (X, Y)))

    peers = {
        "SciPy": lambda X, Y, covariance: cdist(X, Y, "mahalanobis", VI=np.linalg.inv(covariance)),
        "whitening + scikit-learn": by_whitening,
    }
    return Case("Mahalanobis, 2,003 x 997 x 60", inputs, ours, peers, {"SciPy": 100, "whitening + scikit-learn": 2})


@cases()
def bench_class_mahalanobis():
    labels, space = np.arange(1003) % 4, DissimilaritySpace(Mahalanobis(shrinkage=0), "all")

    def by_whitening(X, Y):
        D = np.empty((len(X), len(Y)))
        for label in range(4):
            members = Y[labels == label]
            whitener = np.linalg.inv(np.linalg.cholesky(np.cov(members.T))).T
            D[:, labels == label] = pairwise_distances(X @ whitener, members @ whitener)
        return D

    name, peers = "class Mahalanobis, 3,001 x 1,003 x 60", {"whitening + scikit-learn": by_whitening}
    return Case(name, lambda: sides(3001, 1003, 60), lambda X, Y: space.fit(Y, labels).transform(X), peers, 2)


@cases(metric=["euclidean", "cityblock", "cosine", "mahalanobis"])
def bench_tiny(metric):
    return against_scipy(metric, (12, 9, 5), metric, 0.5)


@pytest.mark.kernel
@cases(
    shape=[
        (1, 1000, 4),
        (1, 1000, 20),
        (1000, 1, 20),
        (1, 5003, 301),
        (100_003, 1, 3),
        (1, 100_003, 61),
        (100_003, 3, 20),
    ]
)
def bench_skinny(shape):
    return against_scipy("Euclidean", shape, "euclidean", 1)


@pytest.mark.kernel
@cases(metric=["cityblock", "chebyshev", "cosine", "correlation", "hamming"])
def bench_one_row_under_other_metrics(metric):
    return against_scipy(metric, (1, 2003, 33), metric, 1)


@cases(("lists", np.ndarray.tolist), ("data frames", frame))
def bench_tiny_in_other_containers(name, convert):
    return Case(
        f"euclidean, {name}, 12 x 9 x 5", lambda: map(convert, sides(12, 9, 5)), pairwise, {"SciPy": cdist}, 0.5
    )


@pytest.mark.kernel
@cases()
def bench_images():
    product = Prepared(lambda X, Y: partial(np.matmul, X.astype(np.float32), Y.astype(np.float32).T))
    peers = {"scikit-learn": pairwise_distances, "bare float32 X @ Y.T": product}
    targets = dict(zip(peers, (1, 2), strict=True))
    return Case("uint8, 400 x 203 x 10,304", lambda: sides(400, 203, 10_304, "uint8"), pairwise, peers, targets)


@cases()
def bench_images_among_themselves():
    peers = {"scikit-learn": pairwise_distances}
    return Case("uint8, pairwise(X), 400 x 10,304", lambda: sides(400, 1, 10_304, "uint8")[:1], pairwise, peers, 1)


@cases(("Fortran order", np.asfortranarray, 20), ("data frames", frame, 20), ("many duplicates", lambda X: X > 0, 3))
def bench_layouts(name, convert, d):
    shape = (3001, 1003, d)
    return Case(f"Euclidean, {name}, {size(shape)}", lambda: map(convert, sides(*shape)), pairwise, GENERAL, 2)
