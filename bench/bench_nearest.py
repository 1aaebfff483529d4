"""Nearest neighbours."""

from functools import partial

import numpy as np
import pytest
from cases import Case, Prepared, cases, using
from inputs import sides, size
from scipy.spatial import cKDTree
from scipy.special import ndtr
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from dbcfast import nearest, neighbors
from dbcfast._core import SIMD_LEVEL, cpu


def by_faiss(k):
    return {"faiss": using("faiss", lambda faiss, X, Y: faiss.knn(X, Y, k))}


def scans(k, dtype):
    peers = {"scikit-learn": lambda X, Y: NearestNeighbors(n_neighbors=k, algorithm="brute").fit(Y).kneighbors(X)}
    return peers | (by_faiss(k) if dtype == "float32" else {})


def trees(k, d, dtype):
    peers = {
        "pykdtree": using("pykdtree.kdtree", lambda kdtree, X, Y: kdtree.KDTree(Y).query(X, k)),
        "SciPy": lambda X, Y: cKDTree(Y).query(X, k),
    }
    return peers | (scans(k, dtype) if d > 6 else {})


def search(k, name, inputs, peers, target, data_set=None):
    return Case(f"nearest, k = {k}, {name}", inputs, partial(nearest, k=k), peers, target, data_set=data_set)


@pytest.mark.kernel
@cases(
    ((5003, 1003, 20), 1, 2),
    ((5003, 1003, 20), 10, 2),
    ((2003, 20_011, 21), 5, 2),
    ((1001, 10_007, 21), 100, 2),
    ((2003, 3001, 301), 5, 1),
    ((1, 10_007, 21), 5, None),
    dtype=["float64", "float32"],
)
def bench_scan(shape, k, target, dtype):
    return search(k, f"{dtype}, {size(shape)}", lambda: sides(*shape, dtype), scans(k, dtype), target)


@pytest.mark.kernel
@cases(
    ("uniform", (50_003, 200_003, 2), 1, "float64"),
    ("uniform", (50_003, 50_021, 3), 10, "float32"),
    ("Gaussian", (100_003, 100_019, 3), 5, "float64"),
    ("Gaussian", (2003, 3001, 3), 1, "float64"),
    ("Gaussian", (10_007, 50_021, 6), 3, "float64"),
    ("uniform", (5003, 20_011, 10), 3, "float32"),
    ("Gaussian", (3001, 10_007, 16), 10, "float32"),
    ("grid", (20_011, 50_021, 3), 5, "float64"),
)
def bench_few_features(kind, shape, k, dtype):
    shaped = {"Gaussian": np.asarray, "uniform": ndtr, "grid": lambda X: np.round(2 * X)}[kind]
    peers = trees(k, shape[2], dtype)
    return search(k, f"{kind} {dtype}, {size(shape)}", lambda: map(shaped, sides(*shape, dtype)), peers, 2.5)


@cases(("shuttle", 9), ("magic", 10))
def bench_real_rows(name, d):
    def inputs(rows, _):
        return rows[::3].astype(np.float64), np.delete(rows, np.s_[::3], axis=0).astype(np.float64)

    return search(5, f"a third of {name} in the rest", inputs, trees(5, d, "float64"), 2.5, f"tab_{name}")


@pytest.mark.kernel
@cases(shape=[(2003, 20_011, 64), (1001, 50_021, 128), (1001, 10_007, 801)])
def bench_many_features(shape):
    target = 2 if SIMD_LEVEL == "avx512" and cpu.HAS_VNNI else 1.2
    return search(10, f"float32, {size(shape)}", lambda: sides(*shape, "float32"), by_faiss(10), target)


@cases((3, 0.2), (32, 5))
def bench_radius(d, radius):
    def within(index):
        return lambda X, Y: index(radius=radius).fit(Y).radius_neighbors(X)

    ours, peers = within(neighbors.NearestNeighbors), {"scikit-learn": within(NearestNeighbors)}
    return Case(f"radius_neighbors, 3,001 x 30,011 x {d}", lambda: sides(3001, 30_011, d), ours, peers, 2)


def on_an_index(metric):
    return Prepared(lambda x, Y: partial(neighbors.NearestNeighbors(metric=metric).fit(Y).kneighbors, x))


@cases()
def bench_one_query_in_few_features():
    peers = {"SciPy": Prepared(lambda x, Y: partial(cKDTree(Y).query, x, 5))}
    return Case("one query on an index, 300,000 x 3", lambda: sides(1, 300_000, 3), on_an_index("euclidean"), peers, 1)


@cases()
def bench_one_query_under_cosine():
    @Prepared
    def by_product(x, Y):
        units = normalize(Y)
        return lambda: np.argpartition(units @ -x[0], 5)[:5]

    name, peers = "one query on an index, cosine, 100,000 x 384", {"a NumPy product": by_product}
    return Case(name, lambda: sides(1, 100_000, 384, "float32"), on_an_index("cosine"), peers, 2)
