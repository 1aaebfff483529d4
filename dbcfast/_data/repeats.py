"""Rows that occur more than once, and whether they are copies or separate observations."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._base import Array
from .._base.memory import row_blocks
from .targets import Targets

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_OFTEN, _FEW_KINDS, _MANY_CONFLICTS, _MANY_SINGLES = 4, 30, 0.1, 0.15
_SOME_ABSENT, _MOSTLY_SHARED = 0.05, 0.7


def fingerprints(X: Any) -> Array:
    """A 64-bit hash of each row of numbers, the same whether it is dense or sparse, on any machine."""
    if sparse.issparse(X):
        totals = np.concatenate([np.zeros(1, np.uint64), np.cumsum(hashed(X.data, X.indices))])
        return np.diff(totals[X.indptr])
    blocks = row_blocks(len(X), 64 * X.shape[1])
    return np.concatenate([hashed(X[rows], np.arange(X.shape[1])).sum(axis=1) for rows in blocks])


def hashed(values: Array, columns: Array) -> Array:
    """0 gives 0, so that cells need not be stored to count."""
    bits = np.where(np.isnan(values), np.inf, values.astype(np.float64) + 0.0).view(np.uint64)
    for factor in (_GOLDEN * (2 * columns.astype(np.uint64) + np.uint64(1)), _GOLDEN):
        bits ^= bits >> np.uint64(32)
        bits *= factor
    return bits ^ (bits >> np.uint64(29))


def number_by_first(keys: Array) -> tuple[Array, Array]:
    """Where each distinct key first occurs, in order, and the number of each key in that order."""
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[inverse]


@dataclass
class Repeats:
    """Each distinct pair of a row and a label, once, with the weight of all its `copies`.

    `rows` are their first positions. `kinds` numbers the distinct rows, whatever their label. They lie
    `on_a_grid` if their distances take few values.
    """

    rows: Array
    targets: Targets
    copies: Array
    kinds: Array
    on_a_grid: bool = False

    @classmethod
    def of(cls, keys: Array, targets: Targets) -> Self:
        kinds = number_by_first(keys)[1]
        rows, pairs = number_by_first(kinds * targets.n_classes + targets.labels)
        merged = Targets(targets.labels[rows], targets.classes, np.bincount(pairs, targets.row_weights))
        return cls(rows, merged, np.bincount(pairs), kinds[rows])

    @property
    def are_observations(self) -> bool:
        """Whether new rows will be repeats too, as when there are only a few discrete columns.

        Then nearly every row recurs, in every class. Copies can do that too, so there must also be few kinds of
        row, or labels that conflict, or more single rows than resampling leaves, or counts that vary on a grid.
        """
        sizes, labels = np.bincount(self.kinds, self.copies), self.targets.labels
        typical = np.bincount(labels, sizes[self.kinds])[labels] / np.bincount(labels)[labels]
        if np.average(typical < _OFTEN, weights=self.copies) > 0.05:
            return False
        conflicts = np.mean(np.bincount(self.kinds) > 1)
        varies = np.mean((sizes[self.kinds] - typical) ** 2 / typical) > 0.5
        is_sampled = np.mean(sizes == 1) > _MANY_SINGLES or (varies and self.on_a_grid)
        return bool(len(sizes) <= _FEW_KINDS or conflicts > _MANY_CONFLICTS or is_sampled)

    @property
    def observations(self) -> Array:
        """`copies`, less those that oversampling made.

        A class that is absent from some kinds of row, and shares its others, would occur just once in many of those.
        """
        counts, is_shared = self.copies.copy(), np.bincount(self.kinds) > 1
        for own in self.targets.members():
            if len(own) < (1 - _SOME_ABSENT) * len(is_shared) and is_shared[self.kinds[own]].mean() > _MOSTLY_SHARED:
                absent = 1 - len(own) / len(is_shared)
                # For Poisson counts with that share of zeros, this share of the others are ones.
                ones = -absent * np.log(absent) / (1 - absent)
                counts[own] = np.rint(counts[own] / np.quantile(counts[own], min(ones, 0.6) / 2)).clip(1)
        return counts
