"""From a table to its codes: a number or a gap for each column, and then effects, phases of dates and scores."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from .._base import Array
from .._base.model import Record
from .categories import Category
from .cells import GAP, Cell, as_number
from .effects import N_FOLDS, Effects
from .repeats import fingerprints
from .table import Table

_LEAST_SCORE = 0.01


class ColumnModel(Protocol):
    """A classifier of the text or the series in one column, whose scores become features of the table."""

    column: int
    effects: Effects

    def scores(self, cells: Array, levels: list[Cell], training: bool, name: str) -> Array:
        """Training rows get held-out scores. Errors call the column by this name."""

    def for_new_rows(self) -> Self: ...


@dataclass
class Coder(Record):
    """The code of a category is its position among the common levels."""

    categories: list[Category]
    # Columns of numbers in which other text is a gap, and not an error.
    lenient: list[int]
    # Columns of dates, and some of them with the length of a cycle in seconds.
    dates: list[int]
    cycles: list[tuple[int, float]]
    # A wide sparse matrix keeps only its `dense` columns as they are. Its `rare` ones give `effects`.
    dense: Array | None = None
    rare: Array | None = None
    effects: Effects | None = None
    # Whether repeated training rows are separate observations, which may fall in different folds.
    splits_repeats: bool = False
    models: Sequence[ColumnModel] = ()

    @property
    def has_effects(self) -> bool:
        return self.rare is not None or bool(self.models) or any(category.effects for category in self.categories)

    def for_new_rows(self) -> Self:
        """Without what only the training rows need."""
        categories = [category.for_new_rows() for category in self.categories]
        models = [model.for_new_rows() for model in self.models]
        return replace(self, categories=categories, models=models, effects=self.effects and self.effects.for_new_rows())

    def __call__(self, table: Table, folds: Array | None, lenient: bool) -> Any:
        """`folds` are given for training rows. If `lenient`, stray text is a gap in every column of numbers."""
        if table.dates != self.dates:
            self._check_dates(table)
        if self.dense is not None:
            rows = sparse.csr_array(table.values)
            scores = [] if self.effects is None else [self.effects.scores(rare_part(rows, self.rare), folds)]
            return np.hstack([rows[:, self.dense].toarray(), *scores])
        if not (table.levels or self.categories or self.cycles):
            return table.values
        codes = table.values.toarray() if sparse.issparse(table.values) else table.values.astype(np.float64)
        extras = []
        for category in self.categories:
            own = category.codes(*table.cells(category.column), folds)
            codes[:, category.column] = own[:, 0]
            if category.effects is not None:
                extras.append(own[:, 1:])
        for j in table.levels.keys() - self._category_columns:
            codes[:, j] = numbers_in(table, j, lenient=lenient or j in self.lenient)
        for j, period in self.cycles:
            angles = codes[:, j] % period * (2 * np.pi / period)
            extras.append(np.column_stack([np.sin(angles), np.cos(angles)]))
        for model in self.models:
            extras.append(model.scores(*table.cells(model.column), folds is not None, table.column(model.column)))
        return np.concatenate([codes, *extras], axis=1) if extras else codes

    def rare_shares(self, rows: Any, scores: Array, shares: Array) -> Any:
        """The `shares` of some rows' effects, passed on to the rare columns that gave these `scores`."""
        assert self.rare is not None
        if self.effects is None or rows is None:
            return 0
        part = rare_part(sparse.csr_array(rows), self.rare).tocoo()
        # Where the columns cancel, the share of a score near 0 is not theirs.
        slopes = shares * scores / (scores**2 + _LEAST_SCORE**2)
        values = part.data * np.einsum("ik,ik->i", slopes[part.row], self.effects.weights[part.col])
        return sparse.csr_array((values, (part.row, self.rare[part.col])), rows.shape)

    def _check_dates(self, table: Table) -> None:
        """A number does not say in which unit it counts time."""
        for j in set(table.dates).symmetric_difference(self.dates) - self._category_columns - set(self.lenient):
            if not np.isnan(numbers_in(table, j, lenient=True)).all():
                now, then = ("numbers", "dates") if j in self.dates else ("dates", "numbers")
                raise ValueError(f"X has {now} in {table.column(j)}, which held {then} at fit.")

    @cached_property
    def _category_columns(self) -> set[int]:
        return {category.column for category in self.categories}


def numbers_in(table: Table, j: int, lenient: bool) -> Array:
    """A column of numbers that is held as text or objects."""
    codes, levels = table.cells(j)
    numbers = [as_number(level) for level in levels]
    if not lenient and None in numbers:
        code = numbers.index(None)
        row, found = (
            np.argmax(codes == code),
            "a series" if isinstance(levels[code], bytes) else f"the text {levels[code]!r}",
        )
        raise ValueError(f"X has {found} in row {row}, but {table.column(j)} held numbers at fit.")
    return np.array(numbers, np.float64)[codes]


def rare_part(rows: Any, columns: Array | None) -> Any:
    """Some columns of sparse rows, each row scaled to length 1, so that they are compared by their angles."""
    part = rows[:, columns].astype(np.float64)
    np.nan_to_num(part.data, copy=False)
    return normalize(part, copy=False)


def row_keys(table: Table) -> Array:
    """A hash of what each row means, whichever part of a table it is in."""
    if not table.levels:
        return fingerprints(table.values)
    values = table.values.astype(np.float64)
    for j, levels in table.levels.items():
        hashes = [np.nan if level == GAP else _hash_of(level) for level in levels]
        values[:, j] = np.array(hashes)[values[:, j].astype(np.intp)]
    return fingerprints(values)


def _hash_of(level: Cell) -> float:
    level = level.encode(errors="replace") if isinstance(level, str) else level
    return zlib.crc32(level) + 0.5 if isinstance(level, bytes) else level


def folds_of_levels(levels: list[Cell]) -> Array:
    """For a column's own model, so that copies of its text or series are held out together."""
    return folds_of(fingerprints(np.array([[_hash_of(level)] for level in levels])), splits_repeats=False)


def folds_of(keys: Array, splits_repeats: bool) -> Array:
    return np.arange(len(keys)) % N_FOLDS if splits_repeats else (keys % np.uint64(N_FOLDS)).astype(np.intp)
