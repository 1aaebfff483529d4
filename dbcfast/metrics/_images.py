"""Euclidean distance between long rows of bytes, at the speed of float32 and with the bits of float64."""

import numpy as np

from .._base import Array
from .._core import kernels, sources
from .._core.sweep import Source
from .._matrix.lazy import LazyMatrix

# 256 squares of at most 255 ** 2 add up to less than 2 ** 24, so float32 holds their sum exactly.
_EXACT_RUN = 256


def are_images(rows: Array, columns: Array) -> bool:
    """Whether both sides are bytes, and enough of them to repay the bookkeeping."""
    are_dense = isinstance(rows, np.ndarray) and isinstance(columns, np.ndarray)
    are_long = are_dense and rows.shape[1] == columns.shape[1] >= 1024
    return rows.dtype == columns.dtype == np.uint8 and are_long and min(len(rows), len(columns)) >= 64


def image_source(rows: Array, columns: Array) -> Source:
    runs = []
    for start in range(0, rows.shape[1], _EXACT_RUN):
        run = rows[:, start : start + _EXACT_RUN].astype(np.float32, order="C")
        other = run if columns is rows else columns[:, start : start + _EXACT_RUN].astype(np.float32, order="C")
        runs.append(kernels.Norms(run, other, kernels.Term.SQUARES))

    def measure(i: Array, j: Array) -> Array:
        total, part = np.zeros((len(i), len(j))), np.empty((len(i), len(j)), np.float32)
        for run in runs:
            total += LazyMatrix(run, False, 1, i, j).fill(part)
        return np.sqrt(total, out=total)

    return sources.Callback(measure, (len(rows), len(columns)), sum(run.cell_ns for run in runs))
