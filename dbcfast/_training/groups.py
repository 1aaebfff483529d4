"""Rows that must be left out together, because each would give the others' label away."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from .._base import Array
from .._data.repeats import Repeats, number_by_first
from .._data.targets import Targets
from ..metrics._norms import EUCLIDEAN

# What is usual is judged from the distances to these two neighbours, so up to about 20 repeats are found.
_INNER, _OUTER = 20, 32
# How many rows would lie that near to a row by chance.
_CHANCE = 0.02
# A class has near repeats if this share of its rows has one. A few rows are asked first.
_PROBES, _COMMON = 600, 0.15
# Repeats share their label. Near rows are mere neighbours if they differ more than this share as often as usual ones.
_RARELY = 0.1


@dataclass
class Groups:
    """Distinct rows with their `targets`, and for each the number of its group and the weight that is left out.

    A group is left out whole. But where repeats are separate observations, only one of them is left out at a time.
    """

    targets: Targets
    numbers: Array
    left_out: Array
    copies: Array
    n_observations: int

    @classmethod
    def of(cls, repeats: Repeats, coordinates: Array, n_jobs: int | None) -> Self:
        """`coordinates` are those of `repeats.rows`."""
        targets, copies = repeats.targets, repeats.copies
        if repeats.are_observations:
            copies = repeats.observations
            return cls(targets, np.arange(len(targets)), targets.row_weights / copies, copies, int(copies.sum()))
        firsts = number_by_first(repeats.kinds)[0]
        numbers = _near_groups(coordinates[firsts], targets.labels[firsts], n_jobs)[repeats.kinds]
        return cls(targets, numbers, targets.row_weights, copies, int(numbers.max()) + 1)

    @property
    def class_sizes(self) -> Array:
        """How many separate observations each class has."""
        if self.n_observations > len(self.targets):
            return np.bincount(self.targets.labels, self.copies, self.targets.n_classes)
        pairs = np.unique(self.numbers * self.targets.n_classes + self.targets.labels)
        return np.bincount(pairs % self.targets.n_classes, minlength=self.targets.n_classes)

    def judges(self, rows: Array) -> Judges:
        """The groups of these rows. A class of one observation is always wrong without it, and so has no say."""
        targets, c = self.targets, self.targets.n_classes
        members = np.flatnonzero(np.isin(self.numbers, self.numbers[rows]) & (targets.row_weights > 0))
        groups = np.unique(self.numbers[members], return_inverse=True)[1]
        labels, weights = targets.labels[members], targets.row_weights[members]
        means = sparse.csr_array((weights / np.bincount(groups, weights)[groups], (groups, np.arange(len(members)))))
        removed = sparse.csr_array((self.left_out[members], (groups, labels)), (means.shape[0], c))
        pairs, firsts, pair_numbers = np.unique(groups * c + labels, return_index=True, return_inverse=True)
        has_say = self.class_sizes[pairs % c] > 1
        groups, labels = np.divmod(pairs[has_say], c)
        cases = Targets(labels, targets.classes, np.bincount(pair_numbers, weights)[has_say])
        return Judges(members, means[groups], removed[groups].toarray(), cases, members[firsts[has_say]])


@dataclass
class Judges:
    """Cases that are left out in turn: a group, and one of the labels in it.

    `means @ features[rows]` are the groups' mean features. To a ridge regression, a group is that one row with all the
    weight, plus a scatter that carries no label. `removed` is the weight of each class that goes with it.
    """

    rows: Array
    means: sparse.csr_array
    removed: Array
    targets: Targets
    # A row of each case.
    examples: Array

    @classmethod
    def of_single_rows(cls, targets: Targets) -> Self:
        """Every row by itself."""
        rows, removed = np.arange(len(targets)), np.zeros((len(targets), targets.n_classes))
        removed[rows, targets.labels] = targets.row_weights
        return cls(rows, sparse.csr_array((np.ones(len(rows)), (rows, rows))), removed, targets, rows)

    def __len__(self) -> int:
        return len(self.targets)

    def held_out(self, fitted: Array, leverages: Array) -> Array:
        """The scores of a linear smoother without each case, from those with it. Leverages are for a weight of 1."""
        rest = np.maximum(1 - leverages * self.removed.sum(axis=1), 1e-12)
        return (fitted - leverages[:, None] * self.removed) / rest[:, None]


def _near_groups(X: Array, labels: Array, n_jobs: int | None) -> Array:
    """Number the groups of rows that are far nearer to each other than chance would put them."""
    alone = np.arange(len(X))
    if len(X) <= 2 * _OUTER:
        return alone
    D = EUCLIDEAN.bind(X, X, None, n_jobs)
    probes = np.unique(np.linspace(0, len(X) - 1, _PROBES).astype(np.intp))
    gaps, neighbours = D.subset(probes).nearest(_OUTER, probes)
    gaps = gaps.astype(np.float64) + 1e-300
    # In p dimensions, the number of rows within a distance grows as its p-th power.
    inverse_dimension = np.median(np.log(gaps[:, -1] / gaps[:, _INNER - 1])) / np.log(_OUTER / _INNER)
    ratio = min(0.5, (_CHANCE / _OUTER) ** inverse_dimension)
    has_near, differs = gaps[:, 0] < ratio * gaps[:, -1], labels[neighbours] != labels[probes, None]
    counts = np.column_stack([has_near, has_near & differs[:, 0], has_near * differs[:, _INNER:].mean(axis=1)])
    # Both all classes together and each large one: oversampling repeats only some.
    large = np.flatnonzero(np.bincount(labels[probes]) > len(probes) / 10)
    means = np.array([counts.mean(axis=0), *(counts[labels[probes] == label].mean(axis=0) for label in large)])
    if not np.any((means[:, 0] > _COMMON) & (means[:, 1] < _RARELY * means[:, 2])):
        return alone
    gaps, neighbours = D.nearest_others(_OUTER)
    reach = ratio * gaps[:, -1]
    is_near = gaps < np.minimum(reach[:, None], reach[neighbours])
    leaders = np.minimum(alone, np.where(is_near, neighbours, len(X)).min(axis=1))
    # Following the leaders to the end could chain a whole class together.
    return np.unique(leaders[leaders[leaders]], return_inverse=True)[1]
