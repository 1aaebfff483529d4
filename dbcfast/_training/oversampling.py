"""Signs of an oversampled class, for where the lines between its rows tell nothing, as with one continuous column.

Made rows give themselves away by their place at the end, by their extra decimals, or by lying in lumps.
"""

import numpy as np

from .._base import Array
from .._data.repeats import fingerprints, number_by_first

_FEWEST_REAL, _FEWEST_MADE, _FEWEST_KEPT = 10, 30, 50
_MOST_DECIMALS = 4
# A split after oversampling may have taken the outermost real rows away.
_FEW_OUTSIDE = 0.1
_MOSTLY_DISTINCT = 0.9
# Independent values have a lumpiness near 1. A fine window tells, since a wide one also sees real modes.
_SMOOTH, _LUMPY = 2.0, 2.8
_FINE_WINDOWS, _WIDE_WINDOWS, _WIDEST_FINE_WINDOW = 45, 15, 30
_MEDIAN_SQUARE_OF_A_NORMAL = 0.455


def before_appended(X: Array, members: Array, sizes: Array) -> Array | None:
    """The rows of a class before a long last run, which brings it to the largest size and never leaves their range."""
    starts = np.flatnonzero(np.diff(members) > 1) + 1
    if len(members) < sizes.max() or np.sum(sizes == len(members)) < 2 or len(starts) < _FEWEST_REAL / 2:
        return None
    n_real = starts[-1]
    if n_real < _FEWEST_REAL or len(members) - n_real < max(_FEWEST_MADE, n_real / 2):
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
    spaced = _evenly_spaced(own[rows], columns[0], max(len(firsts), _FEWEST_KEPT))
    return np.isin(np.arange(len(own)), rows[np.append(firsts, spaced)])


def thinned(own: Array, column: int, others: list[Array]) -> Array | None:
    """Some of the rows, if the class is lumpy where another is smooth."""
    # Real values in lumps are rounded, or recur.
    if _are_round(own[:, column], _MOST_DECIMALS) or len(np.unique(own[:, column])) < _MOSTLY_DISTINCT * len(own):
        return None
    size = min(_WIDEST_FINE_WINDOW, len(own) // _FINE_WINDOWS)
    if not (_lumpiness(own[:, column], size) > _LUMPY and any(_lumpiness(some, size) < _SMOOTH for some in others)):
        return None
    count = max(_FEWEST_KEPT, len(own) / (2 * _lumpiness(own[:, column], len(own) // _WIDE_WINDOWS)))
    return np.isin(np.arange(len(own)), _evenly_spaced(own, column, count))


def _evenly_spaced(own: Array, column: int, count: float) -> Array:
    """Such ranks lie about where the real rows do, and add no noise of their own as a random draw would."""
    order, step = np.lexsort([own[:, column], *np.delete(own, column, axis=1).T]), max(1.0, len(own) / count)
    return order[np.arange(step / 2, len(own), step).astype(np.intp)]


def _lumpiness(values: Array, size: int) -> float:
    """About how many values make one independent draw, judged by how the density wavers in windows of this size."""
    values = np.unique(values).astype(np.float64) / 2
    if not 5 <= size < len(values) / 6:
        return np.nan
    spans = np.log(values[size:] - values[:-size])
    # Second differences ignore the trend. For independent values they have a variance of 6 / size.
    bends = spans[2 * size :] - 2 * spans[size:-size] + spans[: -2 * size]
    return float(np.median(bends**2)) / _MEDIAN_SQUARE_OF_A_NORMAL * size / 6
