"""A table as people hold it: a frame, an array with gaps or text, or a sparse matrix."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._base import Array
from .._base.memory import row_blocks
from .._core import kernels
from .cells import LARGEST_EXACT, Cell, Instant, meaning, packed_series, seconds
from .dense import as_numeric
from .frame import all_cells, columns_of, is_frame, titles_of
from .objects import Objects, is_lazy, joined, object_array
from .schema import are_in_another_order, check_features
from .sparse import as_csr, row_of

_PLAIN_NUMBERS = {float, int, bool}
_INFINITIES = {np.inf, -np.inf}


class Table(Objects):
    """`values` has a number or NaN for each cell, and is dense or CSR. An array of numbers is not copied.

    A column that was not held as numbers has `levels`, and its values are positions among them.
    """

    __slots__ = ("categories", "dates", "levels", "names")

    def __init__(
        self,
        values: Any,
        names: list[str] | None = None,
        levels: dict[int, list[Cell]] | None = None,
        categories: Iterable[int] = (),
        dates: Iterable[int] = (),
    ) -> None:
        self.values, self.names, self.levels = values, names, levels or {}
        self.categories, self.dates = sorted(categories), sorted(dates)

    @classmethod
    def read(
        cls, X: Any, name: str = "X", *, needs_types: bool = True, read_cell: Callable[[Any], Cell] = meaning
    ) -> Self:
        """Without `needs_types`, it need not be known which columns were declared to hold categories."""
        if kernels.is_clean_matrix(X):
            return cls(X)
        if is_frame(X) and (is_lazy(X) or not hasattr(X, "shape")):
            raise TypeError(f"{name} is a lazy frame, but here it must be in memory. Compute or collect it first.")
        if sparse.issparse(X):
            table = cls(as_csr(X, name))
        elif is_frame(X) and min(X.shape) > 0:
            cells, names = all_cells(X, needs_types), titles_of(X)
            if cells is not None and cells.dtype.kind in "fiu":
                table = cls(cells, names)
            else:
                columns = columns_of(X) if cells is None else ((column, False) for column in cells.T)
                table = cls._of_columns(columns, X.shape, names, name, read_cell)
        elif (array := as_array(X, name)).dtype.kind in "fiub":
            table = cls(array)
        else:
            table = cls._of_columns(((column, False) for column in array.T), array.shape, None, name, read_cell)
        table._refuse_infinity(name)
        return table

    @classmethod
    def read_for(cls, model: Any, X: Any, names: list[str] | None, *, needs_types: bool = False) -> Self:
        """New rows for a model that was fitted on columns of these names. A frame may have them in any order."""
        if names is None or not is_frame(X):
            return check_features(model, X, partial(cls.read, needs_types=needs_types))
        table = cls.read(X, needs_types=needs_types)
        if table.names == names:
            return table
        if are_in_another_order(table.names, names):
            return table.in_order(names)
        return check_features(model, X, lambda *_: table)

    @classmethod
    def _of_columns(
        cls,
        columns: Iterable[tuple[Array, bool]],
        shape: tuple[int, ...],
        names: list[str] | None,
        name: str,
        read_cell: Callable[[Any], Cell],
    ) -> Self:
        values, levels, categories, dates, is_single = np.empty(shape, order="F"), {}, set(), set(), True
        for j, (cells, is_category) in enumerate(columns):
            kind = cells.dtype.kind
            is_single = is_single and cells.dtype == np.float32
            if cells.ndim > 1:
                cells, kind = object_array(list(cells)), "O"
            if kind in "fiubMm":
                values[:, j] = seconds(cells) if kind in "Mm" else cells
                dates.update([j] if kind == "M" else [])
                continue
            items = cells.tolist()
            are_plain = not is_category and _PLAIN_NUMBERS.issuperset(map(type, items))
            if are_plain and max(map(abs, items)) <= LARGEST_EXACT:
                values[:, j] = items
                continue
            try:
                values[:, j], levels[j] = _factorise(items, read_cell)
            except ValueError as error:
                raise ValueError(f"{error}, in {_column(names, j)} of {name}.") from None
            except TypeError as error:
                raise TypeError(
                    f"In {_column(names, j)} of {name}, each cell of the argument must be a string, a number "
                    f"or a date, or a series of numbers: {error}."
                ) from None
            categories.update([j] if is_category else [])
            if Instant in map(type, levels[j]):
                dates.add(j)
                levels[j] = [level if isinstance(level, str) else float(level) for level in levels[j]]
        values = values.astype(np.float32) if is_single else values
        return cls(values, names, levels, categories, dates)

    def _refuse_infinity(self, name: str) -> None:
        found: list[Any] = []
        if sparse.issparse(self.values):
            if len(cells := np.flatnonzero(np.isinf(self.values.data))):
                found.append((row_of(self.values, cells[0]), self.values.indices[cells[0]]))
        elif self.values.dtype.kind == "f":
            for rows in row_blocks(len(self), self.row_bytes) if len(self) > 1000 else [slice(0, None)]:
                if (is_infinite := np.isinf(self.values[rows])).any():
                    found.append(np.add(np.argwhere(is_infinite)[0], (rows.start, 0)))
                    break
        for j, levels in self.levels.items():
            for infinity in _INFINITIES.intersection(levels):
                found.append((np.argmax(self.values[:, j] == levels.index(infinity)), j))
        for row, j in found:
            raise ValueError(f"{name} contains infinity in row {row}, {self.column(j)}. Replace it, by NaN if unknown.")

    def record_schema(self, model: Any, X: Any) -> None:
        check_features(model, X, lambda *_: self, reset=True)

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape

    def column(self, j: int) -> str:
        """A column as an error names it."""
        return _column(self.names, j)

    def take(self, rows: Any) -> Self:
        return type(self)(self.values[rows], self.names, self.levels, self.categories, self.dates)

    def state(self) -> dict[str, Any]:
        copy = self.take(np.arange(len(self)))
        return {name: getattr(copy, name) for name in ("values", *self.__slots__)}

    def in_order(self, names: list[str]) -> Self:
        """The same columns, in the order of these names."""
        assert self.names is not None
        position = {name: j for j, name in enumerate(names)}
        moved = [position[name] for name in self.names]
        levels = {moved[j]: cells for j, cells in self.levels.items()}
        marks = ([moved[j] for j in columns] for columns in (self.categories, self.dates))
        return type(self)(self.values[:, np.argsort(moved)], names, levels, *marks)

    def cells(self, j: int) -> tuple[Array, list[Cell]]:
        """Any column as positions among some levels."""
        if j in self.levels:
            return self.values[:, j].astype(np.intp), self.levels[j]
        column = self.values[:, [j]].toarray()[:, 0] if sparse.issparse(self.values) else self.values[:, j]
        codes, levels = _factorise(column.tolist())
        return np.array(codes), levels

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        """A column may be held as numbers in one part, and as text in another."""
        first = parts[0]
        if any(sparse.issparse(part.values) for part in parts):
            return cls(joined([part.values for part in parts]), first.names)
        values, levels = np.concatenate([part.values for part in parts]), {}
        for j in sorted(set().union(*(part.levels for part in parts))):
            cells = [part.cells(j) for part in parts]
            values = values.astype(np.float64, copy=False)
            values[:, j], levels[j] = _factorise(
                [own[code] for codes, own in cells for code in codes.tolist()], lambda level: level
            )
        categories, dates = zip(*((part.categories, part.dates) for part in parts), strict=True)
        return cls(values, first.names, levels, set().union(*categories), set().union(*dates))


def _column(names: list[str] | None, j: int) -> str:
    return f"column {names[j]!r}" if names else f"column {j}"


def as_array(X: Any, name: str) -> Array:
    """Two dimensions, of any type. Masked cells are gaps."""
    if isinstance(X, list | tuple) and len(X) and isinstance(X[0], np.ma.MaskedArray):
        X = np.ma.array(X)
    if np.ma.is_masked(X):
        X = X.astype(np.float64 if X.dtype.kind in "fiub" else object).filled(np.nan)
    # NumPy would turn the numbers of a list into text, and widen all its strings to the longest.
    has_text = isinstance(X, list | tuple) and any(isinstance(row, list | tuple) and str in map(type, row) for row in X)
    array = np.asarray(X, object if has_text else None)
    return array if array.ndim == 2 and array.size and array.dtype.kind not in "fiubc" else as_numeric(array, name)


def _factorise(items: list[Any], read_cell: Callable[[Any], Cell] = meaning) -> tuple[list[int], list[Cell]]:
    """Each item's position among the distinct meanings, and those."""
    levels: dict[Cell, int] = {}
    try:
        codes = {item: levels.setdefault(read_cell(item), len(levels)) for item in dict.fromkeys(items)}
    except TypeError:  # Arrays and lists have no hash.
        cells = (read_cell(item) if isinstance(item, Hashable) else packed_series(item) for item in items)
        return [levels.setdefault(cell, len(levels)) for cell in cells], list(levels)
    return list(map(codes.__getitem__, items)), list(levels)
