"""Metrics that align two strings, by RapidFuzz."""

from typing import Any, ClassVar, Self

import numpy as np
from rapidfuzz import distance, process

from .._base import Array
from .._base.parameters import check_number
from .._core import sources
from .._core.sweep import Source
from .._data.strings import Strings, numbered_tokens, unwrapped
from ._base import Metric


class StringMetric(Metric):
    kind = Strings
    symmetric = True

    def _read_together(self, sides: dict[str, Any]) -> tuple[Self, list[Array]]:
        return self, unwrapped(super()._read_together(sides)[1])


class Scorer(StringMetric):
    """Objects are strings, bytes, or lists of tokens."""

    scorer: ClassVar[Any]

    def _options(self) -> dict[str, Any]:
        return {}

    def _cell_ns(self, row_length: float, column_length: float) -> float:
        # RapidFuzz compares 64 characters at a step, and many short strings at once.
        return 3 + row_length * column_length / 200

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        (rows, columns), scorer, options = numbered_tokens(rows, columns), type(self).scorer, self._options()

        def measure(i: Array, j: Array) -> Array:
            queries, choices = rows[i].tolist(), columns[j].tolist()
            return process.cdist(queries, choices, scorer=scorer, dtype=np.float64, scorer_kwargs=options)

        lengths = (sum(map(len, side)) / len(side) for side in (rows, columns))
        return sources.Callback(measure, (len(rows), len(columns)), self._cell_ns(*lengths))


class Levenshtein(Scorer):
    """The fewest insertions, deletions and substitutions."""

    scorer = distance.Levenshtein.distance


class NormalizedLevenshtein(Scorer):
    """The same, over the longer length."""

    scorer = distance.Levenshtein.normalized_distance


class Mismatch(Scorer):
    """What `Hamming` becomes when it is given strings."""

    scorer = distance.Hamming.normalized_distance

    def _cell_ns(self, row_length: float, column_length: float) -> float:
        return 10 + min(row_length, column_length) / 4


class JaroWinkler(Scorer):
    """1 less the Jaro-Winkler similarity, which suits names.

    Parameters
    ----------
    prefix_weight : float from 0 to 0.25, default=0.1
        How much each of up to four equal first characters helps similar strings.
    """

    scorer = distance.JaroWinkler.distance

    def __init__(self, prefix_weight: float = 0.1) -> None:
        self.prefix_weight = prefix_weight

    def _options(self) -> dict[str, Any]:
        return {"prefix_weight": check_number(self.prefix_weight, "prefix_weight", 0, 0.25)}
