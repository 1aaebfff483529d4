"""Nearest neighbours in few dimensions, by a k-d tree."""

import numpy as np
from scipy.spatial import KDTree

from .._base import Array
from .._core import threads
from .._matrix.lazy import LazyMatrix
from .scan import by_scan, least

_ROWS_PER_TASK = 8192
# A scan measures this many cells in the time that the tree takes to propose one.
_CELLS_PER_CANDIDATE = 200
FEWEST_POINTS = 3 * _CELLS_PER_CANDIDATE
# Rough costs in nanoseconds. A query's cost nearly doubles with each dimension, from a base that depends on p.
_STARTING_NS, _ADDING_A_POINT_NS, _QUERY_NS, _BRANCH_NS, _CITY_BLOCK_BRANCH_NS = 1e5, 200, 300, 60, 120


class TreeIndex:
    """Points whose Lp distances rank the columns of a matrix. Their tree is built at the first search, and kept."""

    __slots__ = ("_whole", "p", "points")

    def __init__(self, points: Array, p: float) -> None:
        self.points, self.p, self._whole = points, p, None

    def tree(self, some: Array | None) -> KDTree:
        """The tree of some of the points, or for None of all."""
        if some is not None:
            return TreeIndex(self.points[some], self.p).tree(None)
        if self._whole is None:
            self._whole = KDTree(self.points, leafsize=16, balanced_tree=False)
        return self._whole


def tree_ns(D: LazyMatrix, k: int) -> float:
    if D.coordinates is None or _CELLS_PER_CANDIDATE * (k + 2) >= D.shape[1]:
        return np.inf
    rows, index = D.coordinates
    branches_ns = (_BRANCH_NS if index.p > 1 else _CITY_BLOCK_BRANCH_NS) * 2.0 ** min(rows.shape[1], 100)
    return _STARTING_NS + _ADDING_A_POINT_NS * D.shape[1] + D.shape[0] * (_QUERY_NS + branches_ns) * (0.85 + k / 6)


def fits_a_tree(D: LazyMatrix) -> bool:
    """The tree squares differences with no guard against overflow."""
    rows, index = D.coordinates
    return all(float(max(points.max(), -points.min())) < 1e150 for points in (rows, index.points))


def by_tree(D: LazyMatrix, k: int, excluded: Array | None) -> tuple[Array, Array]:
    """SciPy's tree proposes a few candidates, and our kernel decides among them."""
    rows, index = D.coordinates
    columns, p = index.points, index.p
    queries = rows if D.rows is None else rows[D.rows]
    tree = index.tree(D.columns)
    values, indices = np.empty((len(queries), k), D.dtype), np.empty((len(queries), k), np.intp)
    tolerance, least_trusted = (1e-5, 1e-18) if D.source.single else (1e-13, 1e-140)

    def settle(pending: Array) -> None:
        n_candidates = k + 1 + (excluded is not None)
        while len(pending) and n_candidates * _CELLS_PER_CANDIDATE < D.shape[1]:
            reach, candidates = tree.query(queries[pending], n_candidates, p=p)
            # A row is settled when its last candidate is clearly beyond those that it needs.
            sure = reach[:, -1] > reach[:, k - (excluded is None)] * (1 + tolerance) + least_trusted
            settled, candidates = pending[sure], candidates[sure]
            exact = D.subset(settled).gather(candidates)
            if excluded is not None:
                exact[candidates == excluded[settled, None]] = np.nan
            values[settled], indices[settled] = least(exact, candidates, k)
            pending, n_candidates = pending[~sure], 4 * n_candidates
            if len(pending) * n_candidates > 100 * _ROWS_PER_TASK:
                break
        barred = None if excluded is None else excluded[pending]
        values[pending], indices[pending] = by_scan(D.subset(pending), k, barred)

    # Queries in the tree's own order walk the same branches one after another.
    same_points = rows is columns and D.rows is D.columns
    order = tree.indices if same_points else np.argsort(queries[:, 0])
    height = max(64, int(_ROWS_PER_TASK / max(1, k / 4) / 2 ** max(0, rows.shape[1] - 4)))
    tasks = [(order[start : start + height],) for start in range(0, len(order), height)]
    threads.run_all(settle, tasks, threads.count(D.n_jobs))
    return values, indices
