"""Edit distance between strings, by RapidFuzz."""

import numpy as np
from rapidfuzz import distance, process

from .._base import Array
from .._core import sources
from .._core.sweep import Source
from .._data.strings import Strings
from ._base import Metric


class Levenshtein(Metric):
    """The fewest insertions, deletions and substitutions. Objects are strings, bytes, or lists of tokens."""

    kind = Strings
    symmetric = True

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        def measure(i: Array, j: Array) -> Array:
            queries, choices = rows[i].tolist(), columns[j].tolist()
            return process.cdist(queries, choices, scorer=distance.Levenshtein.distance, dtype=np.float64)

        row_length, column_length = (sum(map(len, side)) / len(side) for side in (rows, columns))
        # RapidFuzz compares 64 characters at a step, and many short strings at once.
        return sources.Callback(measure, (len(rows), len(columns)), 3 + row_length * column_length / 200)
