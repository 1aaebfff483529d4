"""A column of categories or of free text."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._base import Array
from .._base.model import Record
from .cells import GAP, Cell
from .effects import Effects
from .targets import Targets

_MOST_INDICATORS, _MOST_EFFECTS = 24, 16
# With more levels than this, a level that occurs once gets no indicator, and the column gets effects.
_FEW_LEVELS = 8
_WORD = re.compile(r"[^\W\d_]+|\d+")
_ALPHA = 3.0


@dataclass
class Category(Record):
    """The commonest levels each get an indicator. `effects` are of `terms`: whole levels, and the words in them."""

    column: int
    common: list[Cell]
    terms: list[Cell]
    effects: Effects | None = None

    @classmethod
    def learn(cls, column: int, codes: Array, levels: list[Cell], targets: Targets, folds: Array) -> Self:
        sizes = np.bincount(codes, minlength=len(levels))
        ranked = sorted(np.flatnonzero(sizes), key=lambda code: (-sizes[code], str(levels[code])))
        if len(ranked) <= _FEW_LEVELS:
            # Of two levels, one says it all.
            return cls(column, [levels[code] for code in (ranked if len(ranked) > 2 else ranked[1:])], [])
        common = [levels[code] for code in ranked[:_MOST_INDICATORS] if sizes[code] > 1]
        uses: Counter[Cell] = Counter()
        for code in ranked:
            uses.update(dict.fromkeys(_terms(levels[code]), sizes[code]))
        category = cls(column, common, [term for term, count in uses.items() if count > 1])
        rows = category._term_rows(levels)[codes]
        effects = Effects.learn(rows, targets, folds, _ALPHA, _MOST_EFFECTS) if rows.nnz else None
        return cls(column, common, category.terms if effects else [], effects)

    @cached_property
    def _positions(self) -> tuple[dict[Cell, int], dict[Cell, int]]:
        return {level: j for j, level in enumerate(self.common)}, {term: j for j, term in enumerate(self.terms)}

    def _known_terms(self, level: Cell) -> tuple[list[int], float]:
        """Their positions, and the value of each: together, all its terms have length 1."""
        terms, positions = _terms(level), self._positions[1]
        return [positions[term] for term in terms if term in positions], len(terms) ** -0.5

    def are_strange(self, codes: Array, levels: list[Cell]) -> Array:
        """Whether each cell has not one known term."""
        used, cells = np.unique(codes, return_inverse=True)
        return np.array([not self._known_terms(levels[code])[0] for code in used])[cells]

    def _term_rows(self, levels: list[Cell]) -> Any:
        known, values = zip(*map(self._known_terms, levels), strict=True)
        lengths = np.array([len(terms) for terms in known])
        columns = np.fromiter((j for terms in known for j in terms), np.intp)
        cells = np.repeat(values, lengths), columns, np.append(0, lengths.cumsum())
        return sparse.csr_array(cells, (len(levels), len(self.terms)))

    @cached_property
    def _weights(self) -> list[list[float]]:
        return [] if self.effects is None else self.effects.weights.T.tolist()

    def _row(self, level: Cell) -> list[float]:
        """In plain Python, since building a sparse matrix takes longer than classifying a row."""
        row: list[float] = [self._positions[0].get(level, -1.0)]
        if self.effects is not None:
            terms, value = self._known_terms(level)
            row += [value * sum(map(weights.__getitem__, terms)) for weights in self._weights]
        return row

    def codes(self, cells: Array, levels: list[Cell], folds: Array | None) -> Array:
        """For each cell, its position among the common levels or -1, and then its effects."""
        if folds is None or self.effects is None:
            return np.array([self._row(level) for level in levels], np.float64).take(cells, axis=0)
        positions = np.array([self._positions[0].get(level, -1) for level in levels])[cells]
        return np.column_stack([positions, self.effects.scores(self._term_rows(levels)[cells], folds)])

    def for_new_rows(self) -> Self:
        return replace(self, effects=self.effects and self.effects.for_new_rows())


def _terms(level: Cell) -> list[Cell]:
    words = _WORD.findall(level) if isinstance(level, str) else []
    # The space keeps a word apart from a level that is that word alone.
    return [level, *(f" {word}" for word in dict.fromkeys(words))]


def level_name(level: Cell) -> str:
    return "missing" if level == GAP else level if isinstance(level, str) else str(level).removesuffix(".0")
