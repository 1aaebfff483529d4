"""Remember the cells of a costly metric while prototypes are chosen."""

import threading

import numpy as np

from .._base import Array
from .._base.memory import working_bytes
from .._base.progress import reach
from .._core import sources
from .lazy import LazyMatrix


def cached[Matrix: LazyMatrix](D: Matrix) -> Matrix:
    """A square matrix that measures no cell twice, in as many columns as fit in `working_memory`."""
    source = sources.Callback(_Cache(D).measure, D.shape, D.source.cell_ns + 10, D.dtype)
    return type(D)(source, D.symmetric, D.n_jobs)


class _Cache:
    """Columns get a slot when first asked for, until none is left."""

    def __init__(self, D: LazyMatrix) -> None:
        n = D.shape[0]
        self.D = LazyMatrix(D.source, False, 1, D.rows, D.columns)
        self.capacity = min(n, working_bytes() // (9 * n))
        self.mirrored = D.symmetric and self.capacity == n
        # Zeroed pages take no memory until they are written.
        self.values, self.known = np.zeros((self.capacity, n), D.dtype), np.zeros((self.capacity, n), bool)
        self.slots = np.arange(n) if self.mirrored else np.full(n, -1)
        self.n_slots = n if self.mirrored else 0
        self.n_measured = 0
        self.lock = threading.Lock()

    def measure(self, rows: Array, columns: Array) -> Array:
        block = np.empty((len(rows), len(columns)), self.D.dtype)
        missing = np.ones(block.shape, bool)
        with self.lock:
            newcomers = np.unique(columns[self.slots[columns] < 0])[: self.capacity - self.n_slots]
            self.slots[newcomers] = self.n_slots + np.arange(len(newcomers))
            self.n_slots += len(newcomers)
            kept = self.slots[columns] >= 0
            cells = self.slots[columns[kept]], rows[:, None]
            block[:, kept], missing[:, kept] = self.values[cells], ~self.known[cells]
        if not missing.any():
            return block
        # Rows that lack the same columns are measured together.
        alike: dict[bytes, list[int]] = {}
        for row in np.flatnonzero(missing.any(axis=1)).tolist():
            alike.setdefault(missing[row].tobytes(), []).append(row)
        for some_rows in alike.values():
            lacking = missing[some_rows[0]]
            block[np.ix_(some_rows, lacking)] = self.D.subset(rows[some_rows], columns[lacking]).fill()
        with self.lock:
            for place in (cells, cells[::-1]) if self.mirrored else (cells,):
                self.values[place], self.known[place] = block[:, kept], True
            self.n_measured += int(missing.sum()) * (1 + self.mirrored)
        # A selector's compiled loop cannot say how much is left. It is at most the rest, and usually far less.
        reach(np.sqrt(self.n_measured) / self.D.shape[0])
        return block
