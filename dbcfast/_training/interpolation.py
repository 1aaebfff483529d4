"""Rows that were made by interpolating between others, as SMOTE makes them.

They tell nothing new, but they give their ends' labels away, and make their class look more compact than it is.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
from scipy import sparse

from .._base import Array
from .._data.sparse import folded
from .crowds import Crowds
from .data import TrainingData, sample_size
from .lines import FEWEST_ENDS, exact_ends, rounded_ends, shows_rounded_lines
from .oversampling import (
    as_round_as,
    before_appended,
    is_lumpy,
    is_patchy,
    one_hot_groups,
    units_of,
    widest_columns,
    with_every_level,
)
from .training_set import TrainingSet

_MOST_CELLS, _FOLDED_WIDTH = 16_000_000, 256
# Oversampling mostly makes a class about as large as the largest, and seldom leaves it under this share of that.
_ABOUT_AS_LARGE, _SIZABLE, _MOST_PEERS = 0.9, 0.25, 3
_MOSTLY_DISTINCT = 0.9
# Rounded lines are sought in so many cells of a class, within these numbers of columns.
_GRADED_CELLS, _GRADED_COLUMNS = 500_000, (8, 64)


@dataclass
class Interpolations:
    """`ends` are the positions of the real rows, for each class in which made ones were told from them.

    A row that stands for a crowd is listed once for each of its members. If some `are_untold`, a class shows that it
    has made rows, but not which.
    """

    ends: dict[int, Array]
    are_untold: bool

    @classmethod
    def of(
        cls, data: TrainingData, columns: Array | None = None, n_indicators: int = 0, is_stream: bool = False
    ) -> Interpolations:
        """By default all `columns` are looked at. The last few may be indicators of levels, made by the encoder."""
        size = max(sample_size(data.n_features), _MOST_CELLS // (data.n_features or 1))
        return data.sample(size).apply(
            partial(_found_in, columns=columns, n_indicators=n_indicators, is_stream=is_stream)
        )

    def dropped_from(self, data: TrainingData) -> TrainingData:
        """The other rows of each class, with the weight of all."""
        return data.reweighted(partial(_weights, ends=self.ends)) if self.ends else data


def _weights(positions: Array, labels: Array, ends: dict[int, Array]) -> Array:
    """The size of a crowd is part density and part chance, so only its root counts."""
    every = np.sort(np.concatenate(list(ends.values())))
    counts = np.searchsorted(every, positions, "right") - np.searchsorted(every, positions)
    return np.where(np.isin(labels, list(ends)), np.sqrt(counts), 1.0)


def _found_in(data: TrainingSet, columns: Array | None, n_indicators: int, is_stream: bool) -> Interpolations:
    X = folded(data.objects, _FOLDED_WIDTH) if sparse.issparse(data.objects) else data.objects
    X = X if columns is None else X[:, columns]
    classes = {
        int(data.labels[members[0]]): _Class(X, members, n_indicators, is_stream, data.n_jobs)
        for members in data.members()
        if len(members) > max(len(data) / 50, 4 * FEWEST_ENDS)
    }
    largest = data.class_counts.max()
    large = {label: own for label, own in classes.items() if len(own.members) >= _ABOUT_AS_LARGE * largest}
    ends, peeled, clumped = {}, [], []
    for label, own in classes.items():
        peers = [other for other in large.values() if other is not own and len(own.members) >= _SIZABLE * largest]
        is_end, is_peeled = own.ends(data.class_counts, peers)
        if is_end is not None:
            ends[label] = own.members[is_end]
            peeled += [label] * is_peeled
        elif own.is_clumped(peers):
            clumped.append(label)
    unmarked = [label for label in large if label not in (*ends, *clumped)]
    if unmarked and len(unmarked + peeled) > 1 and X.shape[1] > 1:
        left = [ends.get(label, own.members) for label, own in classes.items()]
        ends |= Crowds.of(X, left, data.labels, data.n_jobs).thinned_classes(unmarked, peeled)
    return Interpolations({label: data.rows_in_whole(rows) for label, rows in ends.items()}, bool(clumped))


@dataclass(eq=False)
class _Class:
    X: Array
    members: Array
    n_indicators: int
    is_stream: bool
    n_jobs: int | None

    def cells(self, columns: Array) -> Array:
        return self.X[np.ix_(self.members, columns)]

    def ends(self, sizes: Array, peers: list[Self]) -> tuple[Array | None, bool]:
        """By the first sign that shows, and whether that is lines. `peers` are the largest of the other classes."""
        is_end = before_appended(self.X, self.members, sizes)
        # Columns of whole numbers may have been rounded back, or copied from one end.
        continuous = np.flatnonzero(self._units < 1)
        if is_end is None and self._matches(peers) and len(continuous):
            others = [peer.cells(continuous) for peer in peers[:_MOST_PEERS]]
            is_end = as_round_as(self.X[self.members], continuous, others)
        if is_end is not None:
            return is_end, False
        if (is_end := self._ends_of_lines(continuous, peers)) is not None:
            return is_end, True
        if not self._matches(peers):
            return None, False
        groups = max((peer.groups for peer in peers[:_MOST_PEERS]), key=len)
        return with_every_level(self.X, self.members, groups), False

    def _ends_of_lines(self, continuous: Array, peers: list[Self]) -> Array | None:
        is_end = None
        if np.sum(self._units == 0) > 1:
            some = self._some[:, continuous].astype(np.float64)
            is_end = exact_ends(self.cells(continuous), some, self.is_stream, self.n_jobs)
        if is_end is None and self._alone_shows_lines(peers):
            is_end = rounded_ends(self._graded_cells, self._units[self._graded], self.n_jobs)
        return is_end

    def is_clumped(self, peers: list[Self]) -> bool:
        """Whether made rows show, as lines whose ends are lost or as lumps in a lone continuous column."""
        if self._matches(peers) and self._alone_shows_lines(peers):
            return True
        continuous = np.flatnonzero(self._units < 1)
        if not self._matches(peers) or len(continuous) != 1:
            return False
        j, values = int(continuous[0]), self.cells(continuous)[:, 0]
        # Real values in lumps are rounded, or recur.
        if self._units[j] or len(np.unique(values)) < _MOSTLY_DISTINCT * len(values):
            return False
        others = [self.X[peer.members] for peer in peers[:_MOST_PEERS]]
        return is_lumpy(values, [some[:, j] for some in others]) or is_patchy(self.X[self.members], others, j)

    def _matches(self, peers: list[Self]) -> bool:
        """The weaker signs count only for a class as large as its peers."""
        return bool(peers) and len(self.members) >= _ABOUT_AS_LARGE * max(len(peer.members) for peer in peers)

    def _alone_shows_lines(self, peers: list[Self]) -> bool:
        """Where every class has rows on lines, as in a log of slow changes, they are real."""
        return bool(peers) and self._shows_lines and not all(peer._shows_lines for peer in peers)

    @cached_property
    def groups(self) -> list[slice]:
        return one_hot_groups(self._some[:, : self.X.shape[1] - self.n_indicators])

    @cached_property
    def _some(self) -> Array:
        return self.X[self.members[:: 1 + len(self.members) // 2000]]

    @cached_property
    def _units(self) -> Array:
        return units_of(self._some)

    @cached_property
    def _graded(self) -> Array:
        """The widest columns. Flags tell little of a line, and may have been set by a vote of the neighbours."""
        low, high = self._some.min(axis=0), self._some.max(axis=0)
        columns = np.flatnonzero(((self._some > low) & (self._some < high)).any(axis=0))
        count = np.clip(_GRADED_CELLS // len(self.members), *_GRADED_COLUMNS)
        return columns[widest_columns(self._some[:, columns])[:count]]

    @property
    def _graded_cells(self) -> Array:
        return self.cells(self._graded).astype(np.float64).clip(-1e30, 1e30)

    @cached_property
    def _shows_lines(self) -> bool:
        units = self._units[self._graded]
        is_coarse = len(units) > 1 and int(np.sum(units == 0)) < 2
        return is_coarse and shows_rounded_lines(self._graded_cells, units, self.n_jobs)
