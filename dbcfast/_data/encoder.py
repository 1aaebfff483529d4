"""From a table to finite numbers: its features. Those of a table of numbers without gaps are its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._base import Array
from .._base.model import Record
from .._core import kernels
from .coder import Coder, folds_of, row_keys
from .dense import Vectors, as_floats
from .known_cells import KnownCells
from .objects import Objects
from .table import Table

# Features that take more than this are made a batch at a time.
_HELD_BYTES = 32 << 20


@dataclass
class Encoder(Record):
    """The features are the codes at `picks`, with `fills` in the gaps.

    The last of them are then compared with `matches`, which gives indicators.
    """

    coder: Coder
    picks: Array
    fills: Array
    matches: Array
    # For each feature, its name and the column that it comes from (-1 for many).
    names: list[str]
    sources: Array
    # The names of a frame's columns, as text.
    columns: list[str] | None
    known: KnownCells | None = None

    def for_new_rows(self) -> Self:
        return replace(self, coder=self.coder.for_new_rows())

    def __call__(self, table: Table, training: bool = False, lenient: bool = False) -> Objects:
        """The rows that the encoder was learned from are `training` rows."""
        folds = folds_of(row_keys(table), self.coder.splits_repeats) if training and self.coder.has_effects else None
        codes = self.coder(table, folds, training or lenient)
        if self._picks_in_order and codes.shape[1] == len(self.picks) and kernels.is_clean_matrix(codes):
            return Vectors(codes)
        return Vectors(self.features(codes)) if 8 * len(table) * len(self.picks) < _HELD_BYTES else Encoded(codes, self)

    @cached_property
    def _picks_in_order(self) -> bool:
        return not len(self.matches) and np.array_equal(self.picks, np.arange(len(self.picks)))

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
    def values(self) -> Array:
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
