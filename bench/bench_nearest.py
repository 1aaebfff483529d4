"""Nearest neighbours."""

import faiss
import pytest
from inputs import sides, size
from sklearn.neighbors import NearestNeighbors

from dbcfast import nearest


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


@pytest.mark.parametrize(("n", "d", "k"), [(200_000, 3, 1), (200_000, 3, 5), (50_000, 6, 3), (20_000, 10, 3)])
def bench_few_dimensions(compare, n, d, k):
    X = sides(n, 1, d)[0]
    peers = {"scikit-learn's tree": lambda: NearestNeighbors(n_neighbors=k, algorithm="kd_tree").fit(X).kneighbors()}
    compare(f"nearest(X), k = {k}, {size((n, d))}", lambda: nearest(X, k=k), peers, 0.9)
