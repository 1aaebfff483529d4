"""A matrix of dissimilarities that is measured only as it is reduced."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from .._base import Array
from .._base.memory import require_memory, row_blocks
from .._base.progress import progress, strips
from .._core import kernels, sources, sweep

NO_COLUMN = np.iinfo(np.intp).max
# Copying a cell across the diagonal costs about this much, so cheaper cells are measured twice.
_MIRROR_NS = 0.6
# Less work than this is not cut up for a progress bar.
_STRIP_NS = 1e6


class LazyMatrix:
    """Rows are objects and columns are prototypes. No cell is held: each method sweeps the source in blocks.

    Parameters
    ----------
    source : Source
        Fills blocks. See `dbcfast.metrics.Metric.source`.
    symmetric : bool
        Whether the source has the same objects on both sides and equals its transpose.
    n_jobs : int or None
        Threads for each reduction.
    rows, columns : ndarray of intp or None
        The part of the source that is meant. None is all of it.
    """

    __slots__ = ("columns", "n_jobs", "rows", "shape", "source", "symmetric")

    def __init__(
        self,
        source: sweep.Source,
        symmetric: bool = False,
        n_jobs: int | None = None,
        rows: Array | None = None,
        columns: Array | None = None,
    ) -> None:
        self.source = source
        self.symmetric = symmetric
        self.n_jobs = n_jobs
        self.rows = rows
        self.columns = columns
        self.shape = (
            source.n_rows if rows is None else len(rows),
            source.n_columns if columns is None else len(columns),
        )

    @classmethod
    def of_table(cls, matrix: Array, n_jobs: int | None = None) -> Self:
        """The same reductions over cells that are measured already."""
        return cls(sources.Table(matrix), False, n_jobs)

    @property
    def dtype(self) -> type[np.floating[Any]]:
        return np.float32 if self.source.single else np.float64

    @property
    def T(self) -> Self:
        """The transpose, for reductions down the columns."""
        source = self.source if self.symmetric else sources.flipped(self.source)
        return type(self)(source, self.symmetric, self.n_jobs, self.columns, self.rows)

    def subset(self, rows: Any = None, columns: Any = None) -> Self:
        """Some rows and columns, each given as positions, a mask or a slice. None keeps all."""
        chosen_rows = _narrow(self.rows, rows, self.shape[0])
        same = rows is columns and self.rows is self.columns and self.shape[0] == self.shape[1]
        chosen_columns = chosen_rows if same else _narrow(self.columns, columns, self.shape[1])
        return type(self)(self.source, self.symmetric, self.n_jobs, chosen_rows, chosen_columns)

    def among(self, objects: Any) -> Self:
        """The square matrix of some objects against themselves."""
        return self.subset(objects, objects)

    def radial(self, basis: int, width: float, ceiling: float = np.inf) -> Self:
        """A radial basis function of each cell. See `kernels.Radial`."""
        source = kernels.Radial(self.source, basis, width, ceiling)
        return type(self)(source, self.symmetric, self.n_jobs, self.rows, self.columns)

    def fill(self, out: Array | None = None) -> Array:
        """The whole matrix. `out` must be C-ordered, with this matrix's shape and dtype."""
        source = self.source
        if out is None:
            if self.rows is self.columns is None and (out := sweep.small_matrix(source)) is not None:
                return out
            out = empty_matrix(self.shape, np.float32 if source.single else np.float64)
        mirror = self.symmetric and self.rows is self.columns and source.cell_ns > _MIRROR_NS
        sweep.reduce(source, kernels.Fill(out, mirror), self.rows, self.columns, self.n_jobs)
        return out

    def fill_with_progress(self) -> Array:
        """`fill`, in strips that move the progress bar if there is one. It measures no more cells."""
        n_rows, n_columns = self.shape
        if len(parts := strips(n_rows, n_rows * n_columns * self.source.cell_ns / _STRIP_NS)) == 1:
            return self.fill()
        out, mirror = empty_matrix(self.shape, self.dtype), self.symmetric and self.rows is self.columns
        for rows in progress(parts, costs=[n_columns - mirror * rows.start for rows in parts]):
            if mirror:
                later = slice(rows.stop, None)
                out[rows, rows], out[rows, later] = self.among(rows).fill(), self.subset(rows, later).fill()
                out[later, rows] = out[rows, later].T
            else:
                self.subset(rows).fill(out[rows])
        return out

    def blocks(self) -> Iterator[tuple[slice, Array]]:
        """The matrix in blocks of whole rows that respect `working_memory`."""
        for rows in row_blocks(self.shape[0], 8 * self.shape[1]):
            yield rows, self.subset(rows).fill()

    def update_nearest(self, values: Array, columns: Array, first_column: int) -> None:
        """Improve each row's nearest column so far, in place. This matrix's columns are numbered from `first_column`.

        Start `values` (float64) at infinity and `columns` (intp) at `NO_COLUMN`.
        """
        for array, dtype in ((values, np.float64), (columns, np.intp)):
            if array.shape != self.shape[:1] or array.dtype != dtype or not array.flags.carray:
                raise TypeError("update_nearest needs one writable float64 and one intp for each row.")
        self.reduce(kernels.Nearest(values, columns, 1, first_column))

    def row_max(self) -> Array:
        """Each row's largest cell."""
        return self._row_totals(maximum=True)

    def row_sum(self) -> Array:
        """Each row's sum."""
        return self._row_totals(maximum=False)

    def gather(self, columns: Array) -> Array:
        """The cells (i, columns[i, j]): each row against a short list of its own."""
        chosen = _narrow(self.columns, columns.ravel(), self.shape[1])
        out = np.empty((self.shape[0], columns.shape[1]), self.dtype)
        if chosen is not None and out.size:
            sweep.gather(self.source, self.rows, chosen.reshape(out.shape), out, self.n_jobs)
        return out

    def times(self, weights: Array) -> Array:
        """`self.fill() @ weights.T` in float64, without the matrix."""
        if weights.shape[1] != self.shape[1]:
            raise ValueError(f"There are {weights.shape[1]} weights for {self.shape[1]} prototypes.")
        scores = np.zeros((self.shape[0], len(weights)))
        self.reduce(kernels.Scores(np.require(weights, self.dtype, ["C", "A"]), scores))
        return scores

    def _row_totals(self, maximum: bool) -> Array:
        totals = np.zeros(self.shape[0])
        self.reduce(kernels.RowTotals(totals, maximum))
        return totals

    def reduce(self, reduction: sweep.Reduction) -> None:
        """Pass every block to a compiled reduction."""
        sweep.reduce(self.source, reduction, self.rows, self.columns, self.n_jobs)


def empty_matrix(shape: tuple[int, ...], dtype: type[np.floating[Any]]) -> Array:
    """Room for a matrix of dissimilarities, or a MemoryError that says what to do instead."""
    if shape[0] * shape[-1] > 100_000:
        require_memory(
            math.prod(shape) * np.dtype(dtype).itemsize,
            f"A {' x '.join(f'{size:,}' for size in shape)} matrix of dissimilarities",
            "Use `nearest`, fewer prototypes, or `pairwise` with `out=` a memmap.",
        )
    return np.empty(shape, dtype)


def _narrow(indices: Array | None, chosen: Any, count: int) -> Array | None:
    """The source's indices for the chosen positions of a subset. The kernels trust these, so they are checked here."""
    if chosen is None:
        return indices
    if isinstance(chosen, slice):
        positions = np.arange(*chosen.indices(count), dtype=np.intp)
    else:
        positions = np.asarray(chosen)
        positions = np.flatnonzero(positions) if positions.dtype == bool else positions.astype(np.intp).ravel()
        if len(positions) and positions.view(np.uintp).max() >= count:
            raise IndexError(f"Positions must lie between 0 and {count - 1}.")
    return positions if indices is None else indices[positions]
