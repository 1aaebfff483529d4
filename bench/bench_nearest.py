"""Nearest neighbours."""

import faiss
import numpy as np
import pytest
from inputs import sides, size
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from scipy.special import ndtr
from sets import load
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from dbcfast import nearest, neighbors
from dbcfast._core import cpu


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    ("shape", "k", "target"),
    [
        ((5003, 1003, 20), 1, 2),
        ((5003, 1003, 20), 10, 2),
        ((2003, 20_011, 21), 5, 2),
        ((1001, 10_007, 21), 100, 2),
        ((2003, 3001, 301), 5, 1),
        ((1, 10_007, 21), 5, None),
    ],
    ids=str,
)
def bench_scan(compare, shape, k, target, dtype):
    X, Y = sides(*shape, dtype)
    peers = {"scikit-learn": lambda: NearestNeighbors(n_neighbors=k, algorithm="brute").fit(Y).kneighbors(X)}
    if dtype == "float32":
        peers["faiss"] = lambda: faiss.knn(X, Y, k)
    compare(f"nearest, k = {k}, {dtype}, {size(shape)}", lambda: nearest(X, Y, k), peers, target)


def trees(X, Y, k):
    peers = {
        "pykdtree": lambda: KDTree(Y).query(X, k),
        "SciPy": lambda: cKDTree(Y).query(X, k),
    }
    if X.shape[1] > 6:
        peers["scikit-learn"] = lambda: NearestNeighbors(n_neighbors=k, algorithm="brute").fit(Y).kneighbors(X)
        peers |= {"faiss": lambda: faiss.knn(X, Y, k)} if X.dtype == np.float32 else {}
    return peers


@pytest.mark.parametrize(
    ("kind", "shape", "k", "dtype"),
    [
        ("uniform", (50_003, 200_003, 2), 1, "float64"),
        ("uniform", (50_003, 50_021, 3), 10, "float32"),
        ("Gaussian", (100_003, 100_019, 3), 5, "float64"),
        ("Gaussian", (2003, 3001, 3), 1, "float64"),
        ("Gaussian", (10_007, 50_021, 6), 3, "float64"),
        ("uniform", (5003, 20_011, 10), 3, "float32"),
        ("Gaussian", (3001, 10_007, 16), 10, "float32"),
        ("grid", (20_011, 50_021, 3), 5, "float64"),
    ],
    ids=str,
)
def bench_few_features(compare, kind, shape, k, dtype):
    shaped = {"Gaussian": np.asarray, "uniform": ndtr, "grid": lambda X: np.round(2 * X)}[kind]
    X, Y = map(shaped, sides(*shape, dtype))
    compare(f"nearest, k = {k}, {kind} {dtype}, {size(shape)}", lambda: nearest(X, Y, k), trees(X, Y, k), 2.5)


@pytest.mark.parametrize("name", ["shuttle", "magic"])
def bench_real_rows(compare, data, name):
    rows = load(data, f"tab_{name}")[0].astype(np.float64)
    X, Y = np.array(rows[::3]), np.delete(rows, np.s_[::3], axis=0)
    compare(f"nearest, k = 5, {name}, {size((len(X), *Y.shape))}", lambda: nearest(X, Y, 5), trees(X, Y, 5), 2.5)


@pytest.mark.parametrize("shape", [(2003, 20_011, 64), (1001, 50_021, 128), (1001, 10_007, 801)], ids=size)
def bench_many_features(compare, shape):
    X, Y = sides(*shape, "float32")
    peers, target = {"faiss": lambda: faiss.knn(X, Y, 10)}, 2 if cpu.HAS_VNNI else 1.2
    compare(f"nearest, k = 10, float32, {size(shape)}", lambda: nearest(X, Y, 10), peers, target)


@pytest.mark.parametrize(("d", "radius"), [(3, 0.2), (32, 5)])
def bench_radius(compare, d, radius):
    X, Y = sides(3001, 30_011, d)
    ours, theirs = (kind(radius=radius) for kind in (neighbors.NearestNeighbors, NearestNeighbors))
    peers = {"scikit-learn": lambda: theirs.fit(Y).radius_neighbors(X)}
    compare(f"radius_neighbors, 3,001 x 30,011 x {d}", lambda: ours.fit(Y).radius_neighbors(X), peers, 2)


def bench_one_query_in_few_features(compare):
    x, Y = sides(1, 300_000, 3)
    index, tree = neighbors.NearestNeighbors().fit(Y), cKDTree(Y)
    compare("one query on an index, 300,000 x 3", lambda: index.kneighbors(x), {"SciPy": lambda: tree.query(x, 5)}, 1)


def bench_one_query_under_cosine(compare):
    x, Y = sides(1, 100_000, 384, "float32")
    index, units = neighbors.NearestNeighbors(metric="cosine").fit(Y), normalize(Y)
    peers = {"a NumPy product": lambda: np.argpartition(units @ -x[0], 5)[:5]}
    compare("one query on an index, cosine, 100,000 x 384", lambda: index.kneighbors(x), peers, 2)
