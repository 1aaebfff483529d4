"""Matrices of vectors."""

import faiss
import numkong
import numpy as np
import pandas as pd
import pytest
from inputs import sides, size
from scipy.linalg import solve_triangular
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics import pairwise_distances

from dbcfast import DissimilaritySpace, pairwise
from dbcfast.metrics import Mahalanobis, Minkowski

SHAPES = [(3001, 1003, 8), (3001, 1003, 61), (3001, 1003, 128), (2003, 997, 301), (2003, 997, 800)]
precisions = pytest.mark.parametrize("dtype", ["float64", "float32"])


def lp_error(X, Y, p):
    """The largest relative error in a corner of the matrix, against extended precision."""
    gaps = np.abs(X[:40, None].astype(np.longdouble) - Y[:40])
    truth = gaps.max(axis=2) if p == np.inf else (gaps**p).sum(axis=2) ** (1 / np.longdouble(p))
    return lambda D: np.abs(np.asarray(D)[:40, :40] / truth - 1).max()


def euclidean_peers(X, Y):
    def by_faiss():
        squares = faiss.pairwise_distances(X, Y)
        return np.sqrt(squares, out=squares)

    peers = {
        "scikit-learn": lambda: pairwise_distances(X, Y),
        "NumKong": lambda: numkong.euclideans_packed(X, numkong.dots_pack(Y)),
    }
    if X.dtype == np.float32:
        peers["faiss"] = by_faiss
    # SciPy has no chance with many features, and would take most of the run.
    if X.shape[1] < 64:
        peers["SciPy"] = lambda: cdist(X, Y)
    return peers


@precisions
@pytest.mark.parametrize("shape", SHAPES, ids=size)
def bench_euclidean(compare, shape, dtype):
    X, Y = sides(*shape, dtype)
    peers, target = euclidean_peers(X, Y), 2 if shape[2] <= 128 else 1
    compare(f"Euclidean, {dtype}, {size(shape)}", lambda: pairwise(X, Y), peers, target, lp_error(X, Y, 2))


def bench_euclidean_far_from_the_origin(compare):
    X, Y = (side + 1e6 for side in sides(3001, 1003, 20))
    name = "Euclidean, float64, 3,001 x 1,003 x 20, offset by 1e6"
    compare(name, lambda: pairwise(X, Y), euclidean_peers(X, Y), 2, lp_error(X, Y, 2))


@precisions
@pytest.mark.parametrize("shape", [(2003, 997, 256), (2003, 997, 777), (701, 499, 5003)], ids=size)
def bench_matrix_product(compare, shape, dtype):
    X, Y = sides(*shape, dtype)
    compare(f"Euclidean, {dtype}, {size(shape)}", lambda: pairwise(X, Y), {"bare X @ Y.T": lambda: X @ Y.T}, 0.85)


@precisions
@pytest.mark.parametrize("shape", [SHAPES[0], SHAPES[1], (1001, 997, 800)], ids=size)
@pytest.mark.parametrize("metric", ["cityblock", "chebyshev"])
def bench_cityblock_and_chebyshev(compare, metric, shape, dtype):
    X, Y = sides(*shape, dtype)
    code, p = (faiss.METRIC_L1, 1) if metric == "cityblock" else (faiss.METRIC_Linf, np.inf)
    if dtype == "float32":
        peers, target = {"faiss": lambda: faiss.pairwise_distances(X, Y, code)}, 2
    else:
        peers, target = {"SciPy": lambda: cdist(X, Y, metric)}, 4
    compare(f"{metric}, {dtype}, {size(shape)}", lambda: pairwise(X, Y, metric), peers, target, lp_error(X, Y, p))


@pytest.mark.parametrize("shape", [(2003, 997, 8), (503, 499, 61)], ids=size)
@pytest.mark.parametrize(("p", "target"), [(0.8, 8), (3, 20), (5, None), (200, None)])
def bench_minkowski(compare, p, target, shape):
    X, Y = sides(*shape)
    peers = {"SciPy": lambda: cdist(X, Y, "minkowski", p=p)}
    compare(f"p = {p}, {size(shape)}", lambda: pairwise(X, Y, Minkowski(p)), peers, target, lp_error(X, Y, p))


@pytest.mark.parametrize("shape", [SHAPES[0], SHAPES[1], (1001, 997, 301)], ids=size)
@pytest.mark.parametrize("metric", ["cosine", "correlation", "hamming", "sqeuclidean"])
def bench_other_metrics(compare, metric, shape):
    X, Y = (side.round(metric != "hamming") for side in sides(*shape))
    peers = {"SciPy": lambda: cdist(X, Y, metric), "scikit-learn": lambda: pairwise_distances(X, Y, metric)}
    compare(f"{metric}, {size(shape)}", lambda: pairwise(X, Y, metric), peers, 2)


def bench_median(compare):
    X, Y = sides(301, 299, 61)
    peers = {"NumPy": lambda: [np.median(np.abs(x - Y), axis=1) for x in X]}
    compare("median, 301 x 299 x 61", lambda: pairwise(X, Y, "median"), peers)


@pytest.mark.parametrize(("n", "d"), [(2003, 8), (2003, 61), (2003, 301)])
def bench_symmetric(compare, n, d):
    X = sides(n, 1, d)[0]
    peers = {"SciPy": lambda: squareform(pdist(X)), "scikit-learn": lambda: pairwise_distances(X)}
    compare(f"pairwise(X), {size((n, d))}", lambda: pairwise(X), peers, 2)


def bench_mahalanobis(compare):
    X, Y = sides(2003, 997, 60)
    covariance = np.cov(Y.T)

    def by_whitening():
        factor = np.linalg.cholesky(covariance)
        return pairwise_distances(*(solve_triangular(factor, side.T, lower=True).T for side in (X, Y)))

    peers = {
        "SciPy": lambda: cdist(X, Y, "mahalanobis", VI=np.linalg.inv(covariance)),
        "whitening + scikit-learn": by_whitening,
    }
    targets = {"SciPy": 100, "whitening + scikit-learn": 2}
    compare("Mahalanobis, 2,003 x 997 x 60", lambda: pairwise(X, Y, Mahalanobis(covariance)), peers, targets)


def bench_class_mahalanobis(compare):
    X, Y = sides(3001, 1003, 60)
    labels = np.arange(len(Y)) % 4

    def by_whitening():
        D = np.empty((len(X), len(Y)))
        for label in range(4):
            members = Y[labels == label]
            whitener = np.linalg.inv(np.linalg.cholesky(np.cov(members.T))).T
            D[:, labels == label] = pairwise_distances(X @ whitener, members @ whitener)
        return D

    space = DissimilaritySpace(Mahalanobis(shrinkage=0), "all")
    peers = {"whitening + scikit-learn": by_whitening}
    compare("class Mahalanobis, 3,001 x 1,003 x 60", lambda: space.fit(Y, labels).transform(X), peers, 2)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine", "mahalanobis"])
def bench_tiny(compare, metric):
    X, Y = sides(12, 9, 5)
    compare(f"{metric}, 12 x 9 x 5", lambda: pairwise(X, Y, metric), {"SciPy": lambda: cdist(X, Y, metric)}, 0.5)


@pytest.mark.parametrize(
    "shape",
    [(1, 1000, 4), (1, 1000, 20), (1000, 1, 20), (1, 5003, 301), (100_003, 1, 3), (1, 100_003, 61), (100_003, 3, 20)],
    ids=size,
)
def bench_skinny(compare, shape):
    X, Y = sides(*shape)
    compare(f"Euclidean, {size(shape)}", lambda: pairwise(X, Y), {"SciPy": lambda: cdist(X, Y)}, 1)


@pytest.mark.parametrize("metric", ["cityblock", "chebyshev", "cosine", "correlation", "hamming"])
def bench_one_row_under_other_metrics(compare, metric):
    X, Y = sides(1, 2003, 33)
    compare(f"{metric}, 1 x 2,003 x 33", lambda: pairwise(X, Y, metric), {"SciPy": lambda: cdist(X, Y, metric)}, 1)


@pytest.mark.parametrize(("name", "prepare"), [("lists", np.ndarray.tolist), ("data frames", pd.DataFrame)])
def bench_tiny_in_other_containers(compare, name, prepare):
    X, Y = map(prepare, sides(12, 9, 5))
    compare(f"euclidean, {name}, 12 x 9 x 5", lambda: pairwise(X, Y), {"SciPy": lambda: cdist(X, Y)}, 0.5)


def bench_images(compare):
    X, Y = sides(400, 203, 10_304, "uint8")
    A, B = X.astype(np.float32), Y.astype(np.float32)
    peers = {"scikit-learn": lambda: pairwise_distances(X, Y), "bare float32 X @ Y.T": lambda: A @ B.T}
    compare("uint8, 400 x 203 x 10,304", lambda: pairwise(X, Y), peers, dict(zip(peers, (1, 2), strict=True)))


def bench_images_among_themselves(compare):
    X = sides(400, 1, 10_304, "uint8")[0]
    compare("uint8, pairwise(X), 400 x 10,304", lambda: pairwise(X), {"scikit-learn": lambda: pairwise_distances(X)}, 1)


@pytest.mark.parametrize(
    ("name", "prepare"),
    [("Fortran order", np.asfortranarray), ("data frames", pd.DataFrame), ("many duplicates", lambda X: X[:, :3] > 0)],
)
def bench_layouts(compare, name, prepare):
    X, Y = map(prepare, sides(3001, 1003, 20))
    peers = {"SciPy": lambda: cdist(X, Y), "scikit-learn": lambda: pairwise_distances(X, Y)}
    compare(f"Euclidean, {name}, {size((len(X), *Y.shape))}", lambda: pairwise(X, Y), peers, 2)
