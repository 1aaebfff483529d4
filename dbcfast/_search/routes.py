"""Nearest neighbours by the routes of the compiled core, or by half of a symmetric matrix."""

from itertools import pairwise

import numpy as np

from .._base import Array
from .._base.memory import working_bytes
from .._core import kernels, sweep, threads
from .._matrix.lazy import NO_COLUMN, LazyMatrix

_CHEAPEST = kernels.Route.CHEAPEST
# Rough costs in nanoseconds. They choose a route, and never change a result.
_TURNING_A_CELL_NS = 0.15
_STARTING_BANDS_NS = 1e5
_WORTH_THREADS_NS = 2e6
# Each neighbour goes through two heaps, and the threads' heaps are merged.
_HALF_SCAN_HEAP_WORK = 2.2


def scan_ns(D: LazyMatrix, k: int) -> float:
    return kernels.scan_ns(D.source, *D.shape, k)


def half_scan_ns(D: LazyMatrix, k: int) -> float:
    n = D.shape[0]
    if 40 * n * k * threads.count(D.n_jobs) >= working_bytes():
        return np.inf
    half = kernels.scan_ns(D.source, n, n // 2, _HALF_SCAN_HEAP_WORK * k)
    return _STARTING_BANDS_NS + half + n * n * _TURNING_A_CELL_NS


def _empty_heaps(n_rows: int, k: int) -> tuple[Array, Array]:
    values, columns = np.empty((n_rows, k)), np.empty((n_rows, k), np.intp)
    values.fill(np.inf)
    columns.fill(NO_COLUMN)
    return values, columns


def _least(values: Array, columns: Array, k: int) -> tuple[Array, Array]:
    """Each row's k least values and their columns, with ties to the lowest column."""
    order = np.lexsort((columns, values))[:, :k]
    return np.take_along_axis(values, order, axis=1), np.take_along_axis(columns, order, axis=1)


def by_route(D: LazyMatrix, k: int, excluded: Array | None, route: kernels.Route = _CHEAPEST) -> tuple[Array, Array]:
    """By default a scan, unless the source finds that a tree or a screen is cheaper."""
    values, columns = _empty_heaps(D.shape[0], k)
    D.reduce(kernels.Nearest(values, columns, k, 0, D.shape[1], excluded, route))
    return values.astype(D.dtype, copy=False), columns


def by_index(D: LazyMatrix, k: int, excluded: Array | None, rival_ns: float) -> tuple[Array, Array] | None:
    """By a tree or a screen, if either takes less than `rival_ns`."""
    values, columns = _empty_heaps(D.shape[0], k)
    reduction = kernels.Nearest(values, columns, k, 0, D.shape[1], excluded)
    is_done = sweep.search(D.source, reduction, D.rows, D.columns, D.n_jobs, rival_ns)
    return (values.astype(D.dtype, copy=False), columns) if is_done else None


def by_half_scan(D: LazyMatrix, k: int) -> tuple[Array, Array]:
    """Look at the cells above the diagonal. Each thread takes a band of equal area, and keeps heaps of its own."""
    n = D.shape[0]
    n_threads = threads.count(D.n_jobs) if n * n * D.source.cell_ns > _WORTH_THREADS_NS else 1
    edges = np.unique(np.round(n * (1 - np.sqrt(np.linspace(1, 0, n_threads + 1)))).astype(int))

    def scan_band(start: int, stop: int) -> tuple[Array, Array]:
        band, (values, columns) = D.subset(slice(start, stop), slice(start, n)), _empty_heaps(n, k)
        reduction = kernels.MutualNearest(values[start:], columns[start:], np.arange(n - start, dtype=np.intp))
        sweep.reduce(band.source, reduction, band.rows, band.columns, 1)
        columns[columns != NO_COLUMN] += start
        return values, columns

    bands = threads.run_all(scan_band, list(pairwise(edges)), n_threads)
    values, columns = _least(np.hstack([band[0] for band in bands]), np.hstack([band[1] for band in bands]), k)
    return values.astype(D.dtype, copy=False), columns
