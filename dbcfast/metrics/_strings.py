"""Edit distance between strings, by RapidFuzz."""

from typing import Any, Self

import numpy as np
from rapidfuzz import distance, process

from .._base import Array
from .._core import sources
from .._core.sweep import Source
from .._data.strings import Strings, numbered_tokens, unwrapped
from ._base import Metric


class Levenshtein(Metric):
    """The fewest insertions, deletions and substitutions. Objects are strings, bytes, or lists of tokens."""

    kind = Strings
    symmetric = True

    def _read_together(self, sides: dict[str, Any]) -> tuple[Self, list[Array]]:
        return self, unwrapped(super()._read_together(sides)[1])

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        rows, columns = numbered_tokens(rows, columns)

        def measure(i: Array, j: Array) -> Array:
            queries, choices = rows[i].tolist(), columns[j].tolist()
            return process.cdist(queries, choices, scorer=distance.Levenshtein.distance, dtype=np.float64)

        row_length, column_length = (sum(map(len, side)) / len(side) for side in (rows, columns))
        # RapidFuzz compares 64 characters at a step, and many short strings at once.
        return sources.Callback(measure, (len(rows), len(columns)), 3 + row_length * column_length / 200)
