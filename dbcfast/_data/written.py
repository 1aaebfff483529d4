"""Some rows of a table as their user wrote them, to be shown again."""

import reprlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._base import Array
from .._base.model import Record
from .cells import is_gap
from .frame import all_cells, columns_of, is_frame, rows_of, titles_of
from .schema import are_in_another_order
from .table import Table, as_array

_MOST_CHARACTERS = 100


@dataclass
class Written(Record):
    """`blocks` stand side by side. Each is a sparse matrix, or an array of numbers, of dates or of shortened text."""

    names: list[str] | None
    blocks: list[Any]

    @classmethod
    def of(cls, X: Any, rows: Any, order: list[str] | None = None) -> Self:
        """A frame whose columns have the names in `order` is put in that order."""
        if isinstance(X, Table):
            return cls._of_table(X.take(rows))
        if sparse.issparse(X):
            return cls(None, [sparse.csr_array(X)[rows]])
        if not is_frame(X):
            cells = as_array(X, "X")[rows]
            return cls(order, [cells] if cells.dtype.kind in "fiub" else [_plain(column) for column in cells.T])
        names, frame = titles_of(X), rows_of(X, rows)
        if order and are_in_another_order(names, order):
            blocks = {name: _plain(column) for name, (column, _) in zip(names, columns_of(frame), strict=True)}
            return cls(order, [blocks[name] for name in order])
        if (cells := all_cells(frame, needs_types=True)) is not None:
            return cls(names, [cells.copy()])
        return cls(names, [_plain(column) for column, _ in columns_of(frame)])

    @classmethod
    def _of_table(cls, table: Table) -> Self:
        """A table knows only what its cells mean."""
        if not (table.levels or table.dates):
            return cls(table.names, [table.values])
        blocks = []
        for j, column in enumerate(table.values.T):
            if j in table.levels:
                column = np.array(table.levels[j], object)[column.astype(np.intp)]
            elif j in table.dates:
                column = (column * 1e6).astype("datetime64[us]")
            blocks.append(_plain(column))
        return cls(table.names, blocks)

    def cells(self, rows: Any = slice(None)) -> Any:
        """Some rows, as one array or sparse matrix."""
        if len(self.blocks) == 1:
            return self.blocks[0][rows]
        return np.hstack([block[rows].astype(object) for block in self.blocks])

    def objects(self, rows: Array) -> list[Any]:
        """Each of some rows: by name if the columns have names, and by number if they are sparse."""
        cells = self.cells(rows)
        if sparse.issparse(cells):
            ends = zip(cells.indptr, cells.indptr[1:], strict=False)
            return [dict(zip(cells.indices[a:b].tolist(), cells.data[a:b].tolist(), strict=True)) for a, b in ends]
        return [row if self.names is None else dict(zip(self.names, row.tolist(), strict=True)) for row in cells]


def _plain(column: Array) -> Array:
    """A block of one column, which any format can save."""
    if column.ndim == 1 and column.dtype.kind in "fiubMm":
        return column.astype(f"{column.dtype.kind}8[us]" if column.dtype.kind in "Mm" else column.dtype)[:, None]
    items = list(column)
    if all(isinstance(item, float) for item in items):
        return np.array(items)[:, None]
    return np.array([_text(item)[:_MOST_CHARACTERS] for item in items])[:, None]


def _text(item: Any) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, bytes) or np.ndim(item):
        return reprlib.repr(item.tolist() if isinstance(item, np.ndarray) else item)
    return "" if is_gap(item) else str(item)
