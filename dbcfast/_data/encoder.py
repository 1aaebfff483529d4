"""From a table to finite numbers: its features. Those of a table of numbers without gaps are its columns."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from .._base import Array
from .._base.model import Record
from .._core import kernels
from .categories import Category
from .cells import GAP
from .dense import Vectors, as_floats
from .effects import N_FOLDS, Effects
from .objects import Objects
from .repeats import fingerprints
from .table import Table

# Features that take more than this are made a batch at a time.
_HELD_BYTES = 32 << 20


@dataclass
class Encoder(Record):
    """It works in two steps, so that a large table's indicators are never all held.

    *Codes* have a number for each column (for a category, its position among the common levels), and then the effects
    and the phases of dates. *Features* are the codes at `picks`, with `fills` in the gaps. The last of them are then
    compared with `matches`, which gives indicators.
    """

    picks: Array
    fills: Array
    matches: Array
    # For each feature, its name and the column that it comes from (-1 for many).
    names: list[str]
    sources: Array
    categories: list[Category]
    # Columns of numbers in which other text is a gap, and not an error.
    lenient: list[int]
    # Columns of dates, each with the length of a cycle in seconds.
    cycles: list[tuple[int, float]]
    # A wide sparse matrix keeps only its `dense` columns as they are. Its `rare` ones give `effects`.
    dense: Array | None = None
    rare: Array | None = None
    effects: Effects | None = None
    # Whether repeated training rows are separate observations, which may fall in different folds.
    splits_repeats: bool = False

    @property
    def has_effects(self) -> bool:
        return self.rare is not None or any(category.effects for category in self.categories)

    def for_new_rows(self) -> Self:
        """Without what only the training rows need."""
        categories = [category.for_new_rows() for category in self.categories]
        return replace(self, categories=categories, effects=self.effects and self.effects.for_new_rows())

    def __call__(self, table: Table, training: bool = False, lenient: bool = False) -> Objects:
        """The rows that the encoder was learned from are `training` rows. Stray text in those is always a gap."""
        folds = folds_of(row_keys(table), self.splits_repeats) if training and self.has_effects else None
        codes = self.codes(table, folds, training or lenient)
        if self._keeps_columns(codes) and kernels.is_clean_matrix(codes):
            return Vectors(codes)
        return Vectors(self.features(codes)) if 8 * len(table) * len(self.picks) < _HELD_BYTES else Encoded(codes, self)

    def codes(self, table: Table, folds: Array | None, lenient: bool) -> Any:
        if self.dense is not None:
            rows = sparse.csr_array(table.values)
            scores = [] if self.effects is None else [self.effects.scores(rare_part(rows, self.rare), folds)]
            return np.hstack([rows[:, self.dense].toarray(), *scores])
        if not (table.levels or self.categories or self.cycles):
            return table.values
        codes = table.values.toarray() if sparse.issparse(table.values) else table.values.astype(np.float64)
        extras = []
        for category in self.categories:
            cells = table.cells(category.column)
            codes[:, category.column] = category.positions(*cells)
            if category.effects:
                extras.append(category.scores(*cells, folds))
        for j in table.levels.keys() - self._category_columns:
            codes[:, j] = numbers_in(table, j, lenient=lenient or j in self.lenient)
        for j, period in self.cycles:
            angles = codes[:, j] % period * (2 * np.pi / period)
            extras.append(np.column_stack([np.sin(angles), np.cos(angles)]))
        return np.concatenate([codes, *extras], axis=1) if extras else codes

    @cached_property
    def _category_columns(self) -> set[int]:
        return {category.column for category in self.categories}

    @cached_property
    def _picks_in_order(self) -> bool:
        return not len(self.matches) and np.array_equal(self.picks, np.arange(len(self.picks)))

    def _keeps_columns(self, codes: Any) -> bool:
        return self._picks_in_order and codes.shape[1] == len(self.picks)

    def features(self, codes: Any) -> Array:
        codes = as_floats(codes.toarray() if sparse.issparse(codes) else np.asarray(codes, order="C"))
        features = codes.take(self.picks, axis=1)
        np.copyto(features, self.fills, where=np.isnan(features), casting="same_kind")
        indicators = features[:, len(self.picks) - len(self.matches) :]
        indicators[:] = indicators == self.matches
        return features


class Encoded(Objects):
    """A large table's features, made when they are asked for."""

    __slots__ = ("codes", "encoder")

    def __init__(self, codes: Any, encoder: Encoder) -> None:
        self.codes, self.encoder = codes, encoder

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoded, (self.codes, self.encoder)

    @property
    def values(self) -> Array:  # type: ignore[override]
        return self.encoder.features(self.codes)

    @classmethod
    def concat(cls, parts: Sequence[Any]) -> Any:
        return Vectors.concat(parts)

    def __len__(self) -> int:
        return self.codes.shape[0]

    @property
    def n_features(self) -> int:
        return len(self.encoder.picks)

    def take(self, rows: Any) -> Any:
        return Vectors(self.encoder.features(self.codes[rows]))

    def as_prototypes(self, rows: Array) -> Array:
        return self.take(rows).values


def numbers_in(table: Table, j: int, lenient: bool) -> Array:
    """A column of numbers that is held as text or objects."""
    codes, levels = table.cells(j)
    if not lenient:
        for code, level in enumerate(levels):
            if isinstance(level, str) and level != GAP:
                row = np.argmax(codes == code)
                raise ValueError(f"X has the text {level!r} in row {row}, but {table.column(j)} held numbers at fit.")
    return np.array([np.nan if isinstance(level, str) else level for level in levels])[codes]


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
        hashes = [np.nan if level == GAP else _as_number(level) for level in levels]
        values[:, j] = np.array(hashes)[values[:, j].astype(np.intp)]
    return fingerprints(values)


def _as_number(level: float | str) -> float:
    return zlib.crc32(level.encode(errors="replace")) + 0.5 if isinstance(level, str) else level


def folds_of(keys: Array, splits_repeats: bool) -> Array:
    return np.arange(len(keys)) % N_FOLDS if splits_repeats else (keys % np.uint64(N_FOLDS)).astype(np.intp)
