"""Cells that training never showed. Features hide them: a new level counts as rare, and a gap gets the median."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from .._base import Array
from .._base.model import Record
from .categories import Category
from .cells import GAP, Cell
from .table import Table

_FEW_LEVELS = 24
# Text without a known word is odd if under this share of so many rows has such text.
_SELDOM, _ROWS = 0.01, 1000


@dataclass
class KnownCells(Record):
    """All the `levels` of some categories, columns that are never missing, and text `worded` in known terms.

    `odd_share` is the share of training rows that would have an unknown cell if they were held out.
    """

    levels: dict[int, list[Cell]]
    filled: Array
    odd_share: float
    worded: Sequence[int] = ()

    @classmethod
    def of(cls, table: Table, categories: list[Category]) -> Self | None:
        if sparse.issparse(table.values):
            return None
        gaps, levels, worded, strange_share = _gaps(table), {}, [], 0.0
        is_odd = gaps[:, gaps.sum(axis=0) == 1].any(axis=1)
        for category in categories:
            codes, own = table.cells(j := category.column)
            if np.count_nonzero(sizes := np.bincount(codes)) <= _FEW_LEVELS and not any(type(x) is bytes for x in own):
                levels[j] = [own[code] for code in np.flatnonzero(sizes)]
                is_odd |= sizes[codes] == 1
            elif (
                category.terms
                and (share := category.are_strange(codes[:: 1 + len(codes) // _ROWS], own).mean()) < _SELDOM
            ):
                worded.append(j)
                strange_share += share
        return cls(levels, np.flatnonzero(~gaps.any(axis=0)), min(1.0, float(is_odd.mean() + strange_share)), worded)

    def novelty(self, table: Table, categories: list[Category]) -> Array:
        """For each row, the least that its cells allow."""
        if sparse.issparse(table.values):
            return np.zeros(len(table))
        is_odd = _gaps(table)[:, self.filled].any(axis=1)
        for j, known in self.levels.items():
            codes, own = table.cells(j)
            is_odd |= np.array([level not in known for level in own])[codes]
        for category in categories:
            if category.column in self.worded:
                is_odd |= category.are_strange(*table.cells(category.column))
        return np.where(is_odd, 1 - self.odd_share, 0)


def _gaps(table: Table) -> Array:
    gaps = np.isnan(table.values)
    for j, levels in table.levels.items():
        gaps[:, j] = table.values[:, j] == (levels.index(GAP) if GAP in levels else -1)
    return gaps
