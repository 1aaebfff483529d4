"""Signs of an oversampled class, for where the lines between its rows tell nothing, as with one continuous column.

Made rows give themselves away by their place at the end, by their extra decimals, by lost levels, or in lumps.
"""

import numpy as np
from scipy import stats

from .._base import Array
from .._data.repeats import fingerprints, number_by_first

_FEWEST_REAL, _FEWEST_FOR_SMOTE, _FEWEST_MADE, _FEWEST_KEPT = 10, 6, 30, 50
_MOST_DECIMALS, _FEWEST_REPEATS = 4, 5
# A split after oversampling may have taken the outermost real rows away.
_FEW_OUTSIDE = 0.1
_OFTEN_LOST, _MOST_TERMS = 0.03, 200
# Independent values have a lumpiness and a patchiness near 1. Only a fine window tells: a wide one sees real modes.
_SMOOTH, _LUMPY, _PATCHY = 2.0, 2.8, 4.0
_WINDOWS, _WIDEST_WINDOW = 45, 30
_MEDIAN_SQUARE_OF_A_NORMAL = 0.455


def before_appended(X: Array, members: Array, sizes: Array) -> Array | None:
    """The rows of a class before a long last run, which brings it to the largest size and never leaves their range."""
    starts = np.flatnonzero(np.diff(members) > 1) + 1
    if len(members) < sizes.max() or np.sum(sizes == len(members)) < 2 or len(starts) < _FEWEST_FOR_SMOTE / 2:
        return None
    n_real = starts[-1]
    if n_real < _FEWEST_FOR_SMOTE or len(members) - n_real < max(_FEWEST_MADE, n_real / 2):
        return None
    earlier, appended = X[members[:n_real]], X[members[n_real:]]
    is_inside = np.all((appended >= earlier.min(axis=0)) & (appended <= earlier.max(axis=0)))
    return np.arange(len(members)) < n_real if is_inside else None


def units_of(rows: Array) -> Array:
    """The power of ten, up to 1, to which each column is rounded, or 0."""
    units, columns = np.zeros(rows.shape[1]), np.arange(rows.shape[1])
    for decimals in range(_MOST_DECIMALS + 1):
        maybe = columns[(units == 0) & _is_round(rows[:_FEWEST_REAL], decimals).all(axis=0)]
        cells = rows[:, maybe]
        # Large floats are round for want of digits.
        is_telling = (decimals == 0) | (100 * np.spacing(np.abs(cells).max(axis=0)) < 0.1**decimals)
        units[maybe[_is_round(cells, decimals).all(axis=0) & is_telling]] = 0.1**decimals
    return units


def widest_columns(rows: Array) -> Array:
    """The columns, from the widest range to the narrowest."""
    return np.argsort(rows.min(axis=0) / 2 - rows.max(axis=0) / 2, kind="stable")


def _is_round(values: Array, decimals: int) -> Array:
    with np.errstate(all="ignore"):
        return np.abs(values - values.astype(np.float64).round(decimals)) <= np.spacing(np.abs(values))


def _are_round(rows: Array, decimals: int) -> bool:
    """The first few usually tell."""
    return bool(_is_round(rows[:_FEWEST_REAL], decimals).all() and _is_round(rows, decimals).all())


def as_round_as(own: Array, columns: Array, others: list[Array]) -> Array | None:
    """The rows with few decimals, if another class has only such rows, and this one's others lie among them."""
    values = own[:, columns]
    decimals = next((k for k in range(_MOST_DECIMALS + 1) if any(_are_round(some, k) for some in others)), None)
    if decimals is None:
        return None
    # Real values that were recorded more finely have a decimal or two more, and those that fill gaps recur.
    rows, made = np.flatnonzero(_is_round(values, decimals).all(1)), values[~_is_round(values, decimals + 2).all(1)]
    if len(rows) < _FEWEST_REAL or len(np.unique(made.sum(axis=1))) < _FEWEST_MADE:
        return None
    # A lone share is often just 0 or 1 in one class, and anything between in another.
    is_outside = (made < values[rows].min(axis=0)) | (made > values[rows].max(axis=0))
    if is_outside.mean(axis=0).max() > _FEW_OUTSIDE or (len(columns) == 1 and len(np.unique(values[rows])) < 3):
        return None
    # Between equal rows, interpolation gives copies. Only as many are kept as show which rows are common.
    firsts = number_by_first(fingerprints(own[rows]))[0]
    order = np.lexsort([own[rows, columns[0]], *np.delete(own[rows], columns[0], axis=1).T])
    step = max(1.0, len(rows) / max(len(firsts), _FEWEST_KEPT))
    spaced = order[np.arange(step / 2, len(rows), step).astype(np.intp)]
    return np.isin(np.arange(len(own)), rows[np.append(firsts, spaced)])


def with_every_level(X: Array, members: Array, groups: list[slice]) -> Array | None:
    """The rows that have a level in each one-hot group, if many do not. A cast loses it between ends that differ."""
    if len(groups) < 2:
        return None
    is_lost = np.column_stack([~X[members, group].any(axis=1) for group in groups])
    n_lost = is_lost.sum(axis=1)
    # Fields that one class leaves empty are mostly empty together.
    is_made = np.sum(is_lost[n_lost == 1].sum(axis=0) > _OFTEN_LOST * len(members)) > 1
    return n_lost == 0 if is_made and np.sum(n_lost == 0) >= _FEWEST_REAL else None


def one_hot_groups(rows: Array) -> list[slice]:
    """Runs of columns of which just one is set in every row."""
    n, are_flags = len(rows), ((rows == 0) | (rows == 1)).all(axis=0)
    counts = np.count_nonzero(rows, axis=0)
    totals = np.append(0, np.where(are_flags & (counts < n), counts, n + 1).cumsum())
    starts = np.unique(totals, return_index=True)[1]
    stops = np.searchsorted(totals, totals[starts] + n, side="right") - 1
    runs = [slice(a, b) for a, b in zip(starts, stops, strict=True) if totals[b] - totals[a] == n]
    return [run for run in runs if rows[:, run].any(axis=1).all()]


def is_lumpy(values: Array, others: list[Array]) -> bool:
    """Whether an unrounded column lies in lumps in this class, while it is smooth in another."""
    size = min(_WIDEST_WINDOW, len(values) // _WINDOWS)
    return _lumpiness(values, size) > _LUMPY and any(_lumpiness(some, size) < _SMOOTH for some in others)


def is_patchy(own: Array, others: list[Array], column: int) -> bool:
    """Whether it jumps about from one combination of the other columns to the next, in this class alone."""
    return _patchiness(own, column) > _PATCHY and any(_patchiness(some, column) < _SMOOTH for some in others)


def _patchiness(rows: Array, column: int) -> float:
    """Fisher's F for the lack of fit of its ranks to a parabola in each of the other columns."""
    distinct = np.unique(rows[:, column], return_index=True)[1]
    ranks, codes = np.linspace(0, 1, len(distinct)), np.delete(rows[distinct], column, axis=1)
    firsts, kinds = number_by_first(fingerprints(codes))
    counts, n_terms = np.bincount(kinds), 1 + 2 * codes.shape[1]
    if len(ranks) - len(counts) < _FEWEST_REPEATS or not n_terms < min(len(counts), _MOST_TERMS):
        return np.nan
    means, levels = np.bincount(kinds, ranks) / counts, stats.rankdata(codes[firsts], "dense", axis=0)
    terms = np.column_stack([np.ones(len(counts)), levels, levels**2]) * np.sqrt(counts)[:, None]
    fit, _, rank, _ = np.linalg.lstsq(terms, means * np.sqrt(counts), rcond=None)
    between = np.sum((means * np.sqrt(counts) - terms @ fit) ** 2) / (len(counts) - rank)
    return float(between / (np.sum((ranks - means[kinds]) ** 2) / (len(ranks) - len(counts))))


def _lumpiness(values: Array, size: int) -> float:
    """About how many values make one independent draw, judged by how the density wavers in windows of this size."""
    values = np.unique(values).astype(np.float64) / 2
    if not 5 <= size < len(values) / 6:
        return np.nan
    spans = np.log(values[size:] - values[:-size])
    # Second differences ignore the trend. For independent values they have a variance of 6 / size.
    bends = spans[2 * size :] - 2 * spans[size:-size] + spans[: -2 * size]
    return float(np.median(bends**2)) / _MEDIAN_SQUARE_OF_A_NORMAL * size / 6
