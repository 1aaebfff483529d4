"""Rows that were made by interpolating between others, as SMOTE makes them.

They tell nothing new, but they give their ends' labels away, and make their class look more compact than it is.
"""

from dataclasses import replace

import numpy as np

from .._base import Array
from .._base.memory import row_blocks
from .._data.repeats import fingerprints, number_by_first
from ..metrics._norms import EUCLIDEAN
from .training_set import TrainingSet

# One end of a row's line, or another row on it, is sought among this many neighbours.
_NEIGHBOURS = 12
# All rows of a class are looked at only if this share of a few lies on a line.
_PROBES, _COMMON = 24, 0.2
_STRAIGHT = 1e-10
# Every small number divides this one.
_GRID = 5040
# Fewer rows than this would be left of a class that really lies on a line, or on a grid.
_FEWEST_ENDS = 10


def without_interpolations(data: TrainingSet) -> TrainingSet:
    """The other rows of each class, with the weight of all."""
    X, kept = data.objects, np.ones(len(data), bool)
    for members in data.members():
        if len(members) > max(len(data) / 50, 4 * _FEWEST_ENDS):
            firsts, kinds = number_by_first(fingerprints(X[members]))
            kept[members] = ~_interpolated(X[members[firsts]], data.n_jobs)[kinds]
    if kept.all():
        return data
    part = data.part(np.flatnonzero(kept))
    left = part.targets.class_totals
    return replace(part, targets=part.targets.times(data.targets.class_totals / np.where(left > 0, left, 1)))


def _interpolated(X: Array, n_jobs: int | None) -> Array:
    found, rows = np.zeros(len(X), bool), np.arange(len(X))
    # Columns of whole numbers may have been rounded back, or copied from one end.
    X = X[:, (np.rint(X) != X).any(axis=0)]
    if len(X) <= _NEIGHBOURS or X.shape[1] < 3:
        return found
    X = X.astype(np.float64)
    X /= np.abs(X).max(axis=0).clip(1e-300)
    X /= np.ptp(X, axis=0).clip(1e-300)
    if _lie_between(X, rows[:: 1 + len(X) // _PROBES], n_jobs).mean() > _COMMON:
        blocks = row_blocks(len(X), 64 * _NEIGHBOURS * max(X.shape))
        found = np.concatenate([_lie_between(X, rows[some], n_jobs) for some in blocks])
    return found if np.sum(~found) >= _FEWEST_ENDS else np.zeros_like(found)


def _lie_between(X: Array, rows: Array, n_jobs: int | None) -> Array:
    """Whether the way from a neighbour to some other row is no longer through each of these rows."""
    D = EUCLIDEAN.bind(X, X, None, n_jobs)
    own, (gaps, neighbours) = D.subset(rows).fill(), D.subset(rows).nearest(_NEIGHBOURS, rows)
    own[np.arange(len(rows)), rows] = np.inf
    detours = D.subset(neighbours.ravel()).fill().reshape(len(rows), _NEIGHBOURS, -1)
    np.subtract(own[:, None], detours, out=detours)
    ends = detours.argmin(axis=2)
    far = np.take_along_axis(own, ends, axis=1)
    is_straight = np.take_along_axis(detours, ends[..., None], axis=2)[..., 0] + gaps < _STRAIGHT * np.minimum(
        gaps, far
    )
    # On a grid, rows line up along one or two features, or at even steps.
    steps = gaps / (gaps + far + 1e-300) * _GRID
    is_off_grid = (np.count_nonzero(X[neighbours] != X[rows, None], axis=2) > 2) & (
        np.abs(steps - steps.round()) > 1e-3
    )
    return (is_straight & is_off_grid).any(axis=1)
