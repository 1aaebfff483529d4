"""Rows that were made by interpolating between others, as SMOTE makes them.

They tell nothing new, but they give their ends' labels away, and make their class look more compact than it is.
"""

from functools import partial

import numpy as np
from scipy import sparse

from .._base import Array
from .._base.memory import row_blocks
from .._data.repeats import fingerprints, number_by_first
from .._data.sparse import folded
from ..metrics._norms import EUCLIDEAN
from .data import TrainingData, sample_size
from .oversampling import before_appended, unlike_other_classes
from .training_set import TrainingSet

# Ends are sought among so many cells, in blocks of near rows, and then among each row's neighbours.
_MOST_CELLS, _BLOCK_ROWS, _NEIGHBOURS = 16_000_000, 10_000, (32, 128)
# All rows of a class are looked at only if this share of a few lies on a line.
_PROBES, _COMMON = 40, 0.12
# Each round clears the view to farther ends. They stop when one finds less than this share.
_FEW_MORE = 0.002
_FOLDED_WIDTH = 256
_STRAIGHT = 1e-10
# Every small number divides this one.
_GRID = 5040
# Fewer rows than this would be left of a class that really lies on a line, or on a grid.
_FEWEST_ENDS = 10


def without_interpolations(data: TrainingData) -> TrainingData:
    """The other rows of each class, with the weight of all."""
    size = max(sample_size(data.n_features), _MOST_CELLS // (data.n_features or 1))
    ends = data.sample(size).apply(_ends_by_class)
    return data.where(partial(_is_kept, ends=ends)) if ends else data


def _is_kept(positions: Array, labels: Array, ends: dict[int, Array]) -> Array:
    return ~np.isin(labels, list(ends)) | np.isin(positions, np.concatenate(list(ends.values())))


def _ends_by_class(data: TrainingSet) -> dict[int, Array]:
    """For each class that has interpolated rows, the positions of its others in the whole set."""
    found, X = {}, data.objects
    X = folded(X, _FOLDED_WIDTH) if sparse.issparse(X) else X
    for members in data.members():
        if len(members) <= max(len(data) / 50, 4 * _FEWEST_ENDS):
            continue
        label, some = int(data.labels[members[0]]), X[members[:: 1 + len(members) // 2000]].astype(np.float64)
        # Columns of whole numbers may have been rounded back, or copied from one end.
        columns = np.flatnonzero((np.rint(some) != some).any(axis=0))
        is_end = before_appended(X, members, data.class_counts)
        if is_end is None and len(columns):
            is_end = unlike_other_classes(X, columns, data.labels, label)
        if is_end is None and len(columns) > 1:
            is_end = _ends(X[np.ix_(members, columns)], some[:, columns], data.n_jobs)
        if is_end is not None:
            found[label] = data.rows_in_whole(members[is_end])
    return found


def _ends(X: Array, some: Array, n_jobs: int | None) -> Array | None:
    """X is overwritten. `some` of its rows set the scale."""
    sizes = np.abs(some).max(axis=0)
    X = X.astype(np.float64, copy=False)
    with np.errstate(over="ignore"):
        X /= sizes
    X.clip(-1e50, 1e50, out=X)
    X /= np.ptp(some / sizes, axis=0).clip(1e-30)
    if _lie_between(X, np.arange(0, len(X), 1 + len(X) // _PROBES), _NEIGHBOURS[0], n_jobs).mean() < _COMMON:
        return None
    firsts, kinds = number_by_first(fingerprints(X))
    # Interpolation makes new values. Rows of a fine grid line up too, but share theirs.
    if sum(np.sum(np.unique(cells, return_counts=True)[1] == 1) > _COMMON * len(firsts) for cells in X[firsts].T) < 2:
        return None
    left, random = firsts, np.random.RandomState(0)
    for k in _NEIGHBOURS:
        n_found = len(left)
        while n_found > _FEW_MORE * len(left) and len(left) > _FEWEST_ENDS:
            blocks = _near_blocks(X, left, random)
            found = np.concatenate([rows[_lie_between(X[rows], np.arange(len(rows)), k, n_jobs)] for rows in blocks])
            n_found, left = len(found), np.setdiff1d(left, found)
    return np.isin(firsts, left)[kinds] if len(left) > _FEWEST_ENDS else None


def _near_blocks(X: Array, rows: Array, random: np.random.RandomState) -> list[Array]:
    """Halved across random directions, so that the time grows only in proportion to the rows."""
    if len(rows) <= _BLOCK_ROWS:
        return [rows]
    halves = np.array_split(rows[np.argsort(X[rows] @ random.normal(size=X.shape[1]))], 2)
    return [block for half in halves for block in _near_blocks(X, half, random)]


def _lie_between(X: Array, rows: Array, k: int, n_jobs: int | None) -> Array:
    """Whether each of these rows has neighbours in exactly opposite directions."""
    k, found = min(k, len(X) - 1), []
    all_gaps, all_neighbours = EUCLIDEAN.bind(X, X, None, n_jobs).subset(rows).nearest(k, rows)
    for some in row_blocks(len(rows), 64 * k * (k + X.shape[1])):
        gaps, steps = all_gaps[some] + 1e-300, X[all_neighbours[some]] - X[rows[some], None]
        directions = steps / gaps[..., None]
        i, near, far = np.nonzero(directions @ directions.transpose(0, 2, 1) < _STRAIGHT - 1)
        # On a grid, rows line up along one or two features, or at even steps.
        shares = _GRID * gaps[i, near] / (gaps[i, near] + gaps[i, far])
        is_slanted = np.count_nonzero(steps, axis=2)[i, near] >= min(3, X.shape[1])
        found.append(np.bincount(i, is_slanted & (np.abs(shares - shares.round()) > 1e-3), len(gaps)) > 0)
    return np.concatenate(found)
