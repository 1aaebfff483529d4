"""Rows of numbers, words and gaps, with one float for each cell."""

import hashlib
from typing import Any

import numpy as np
from scipy import sparse

from .._base import Array
from .cells import GAP, LARGEST_EXACT, Cell, meaning
from .dense import as_floats
from .frame import all_cells, is_frame
from .objects import NamedColumns, refuse_sparse_or_masked
from .table import Table

# A word is held as a hash of it, among the floats from here up.
FIRST_WORD = 2.0**1000


class MixedRows(NamedColumns):
    """A cell is a number, NaN for a gap, or a code for a word."""

    __slots__ = ()
    is_recoded = True

    def _holds_words(self) -> bool:
        return not (self.values < np.float64(FIRST_WORD)).all()

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        return cls.with_categories(X, name, needs_types=False)[0]

    @staticmethod
    def with_categories(X: Any, name: str, needs_types: bool = True) -> tuple[Array, list[int]]:
        """The rows, and the columns whose type says that they hold categories."""
        if sparse.issparse(X):
            refuse_sparse_or_masked(X, name)
        table = Table.read(X, name, needs_types=needs_types or _has_long_integers(X), read_cell=_meaning)
        rows = np.array(table.values, np.float64, order="C") if table.levels else as_floats(table.values)
        for j, levels in table.levels.items():
            rows[:, j] = np.array([_code(level) for level in levels])[rows[:, j].astype(np.intp)]
        return rows, table.categories


def _has_long_integers(X: Any) -> bool:
    """Only their column's type tells whether they are codes or numbers."""
    cells = all_cells(X, needs_types=False) if is_frame(X) else None
    if cells is None or cells.dtype != object:
        return False
    return any(type(cell) is int and abs(cell) > LARGEST_EXACT for cell in cells.flat)


def _meaning(value: Any) -> Cell:
    """ "None" is often a category, and a gap would hide every difference from it."""
    return "none" if isinstance(value, str) and value.strip().casefold() == "none" else meaning(value)


def _code(level: Cell) -> float:
    if isinstance(level, bytes):
        raise TypeError("Gower's distance cannot compare a column of series. Use Combined.")
    if not isinstance(level, str):
        return level
    digest = hashlib.blake2b(level.encode(errors="surrogatepass"), digest_size=8).digest()
    return np.nan if level == GAP else FIRST_WORD * (1 + int.from_bytes(digest) / 2**64)


NONE = _code("none")
