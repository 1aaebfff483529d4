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
from .data import TrainingData, sample_size
from .lines import FEWEST_ENDS, Rounding, exact_ends
from .oversampling import as_round_as, before_appended, thinned, units_of
from .training_set import TrainingSet

_MOST_CELLS, _FOLDED_WIDTH = 16_000_000, 256
# Oversampling makes a class about as large as the largest.
_ABOUT_AS_LARGE, _MOST_PEERS = 0.9, 3


def without_interpolations(data: TrainingData) -> TrainingData:
    """The other rows of each class, with the weight of all."""
    size = max(sample_size(data.n_features), _MOST_CELLS // (data.n_features or 1))
    ends = data.sample(size).apply(_ends_by_class)
    return data.where(partial(_is_kept, ends=ends)) if ends else data


def _is_kept(positions: Array, labels: Array, ends: dict[int, Array]) -> Array:
    return ~np.isin(labels, list(ends)) | np.isin(positions, np.concatenate(list(ends.values())))


def _ends_by_class(data: TrainingSet) -> dict[int, Array]:
    """For each class that has interpolated rows, the positions of its others in the whole set."""
    X = folded(data.objects, _FOLDED_WIDTH) if sparse.issparse(data.objects) else data.objects
    classes = {
        int(data.labels[members[0]]): _Class(X, members, data.n_jobs)
        for members in data.members()
        if len(members) > max(len(data) / 50, 4 * FEWEST_ENDS)
    }
    large = [own for own in classes.values() if len(own.members) >= _ABOUT_AS_LARGE * data.class_counts.max()]
    found = {}
    for label, own in classes.items():
        is_end = own.ends(data.class_counts, [other for other in large if other is not own and own in large])
        if is_end is not None:
            found[label] = data.rows_in_whole(own.members[is_end])
    return found


@dataclass(eq=False)
class _Class:
    X: Array
    members: Array
    n_jobs: int | None

    def cells(self, columns: Array) -> Array:
        return self.X[np.ix_(self.members, columns)]

    def ends(self, sizes: Array, peers: list[Self]) -> Array | None:
        """By the first sign that shows. `peers` are the other classes that oversampling might have matched in size."""
        is_end = before_appended(self.X, self.members, sizes)
        # Columns of whole numbers may have been rounded back, or copied from one end.
        continuous = np.flatnonzero(self._units < 1)
        others = [peer.cells(continuous) for peer in peers[:_MOST_PEERS]]
        if is_end is None and peers and len(continuous):
            is_end = as_round_as(self.X[self.members], continuous, others)
        if is_end is None and np.sum(self._units == 0) > 1:
            is_end = exact_ends(self.cells(continuous), self._some[:, continuous].astype(np.float64), self.n_jobs)
        if is_end is None and peers and self._rounding and not all(peer._rounding for peer in peers):
            is_end = self._rounding.ends(self._graded_cells())
        if is_end is None and peers and len(continuous) == 1:
            is_end = thinned(self.X[self.members], continuous[0], [some[:, 0] for some in others])
        return is_end

    @cached_property
    def _some(self) -> Array:
        return self.X[self.members[:: 1 + len(self.members) // 2000]]

    @cached_property
    def _units(self) -> Array:
        return units_of(self._some)

    @cached_property
    def _graded(self) -> Array:
        """Flags tell little of a line, and may have been set by a vote of the neighbours."""
        return np.flatnonzero(((self._some > self._some.min(axis=0)) & (self._some < self._some.max(axis=0))).any(0))

    def _graded_cells(self) -> Array:
        return self.cells(self._graded).astype(np.float64).clip(-1e30, 1e30)

    @cached_property
    def _rounding(self) -> Rounding | None:
        units = self._units[self._graded]
        if len(units) < 2 or np.sum(units == 0) > 1:
            return None
        return Rounding.shown_by(self._graded_cells(), units, self.n_jobs)
