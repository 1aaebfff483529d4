"""Signs of an oversampled class, for where the lines between its rows tell nothing, as with one continuous column.

Made rows give themselves away by their place at the end, by their extra decimals, or by lying in lumps.
"""

import numpy as np

from .._base import Array
from .._data.repeats import fingerprints, number_by_first

_FEWEST_REAL, _FEWEST_MADE, _FEWEST_KEPT = 10, 30, 50
# Oversampling makes a class about as large as the largest.
_ABOUT_AS_LARGE = 0.9
_MOST_DECIMALS = 4
# Independent values have a lumpiness near 1. A fine window tells, since a wide one also sees real modes.
_SMOOTH, _LUMPY = 2.0, 2.8
_FINE_WINDOWS, _WIDE_WINDOWS, _WIDEST_FINE_WINDOW = 45, 15, 30
_MEDIAN_SQUARE_OF_A_NORMAL = 0.455


def before_appended(X: Array, members: Array, sizes: Array) -> Array | None:
    """The rows of a class before a long last run, which brings it to the largest size and never leaves their range."""
    starts = np.flatnonzero(np.diff(members) > 1) + 1
    if len(members) < sizes.max() or np.sum(sizes == len(members)) < 2 or len(starts) < _FEWEST_REAL / 2:
        return None
    if (is_real := _if_plausible(np.arange(len(members)) < starts[-1])) is None:
        return None
    earlier, appended = X[members[is_real]], X[members[~is_real]]
    return is_real if np.all((appended >= earlier.min(axis=0)) & (appended <= earlier.max(axis=0))) else None


def ends_in_one_column(X: Array, column: int, labels: Array, label: int) -> Array | None:
    """Which rows of a class stand for it, if it was oversampled."""
    sizes = np.bincount(labels)
    large = np.flatnonzero(sizes >= _ABOUT_AS_LARGE * sizes.max())
    if label not in large:
        return None
    own, others = X[labels == label], [X[labels == k, column] for k in large if k != label]
    is_end = _as_round_as(own, column, others)
    return _thinned(own, column, others) if is_end is None else is_end


def _if_plausible(is_real: Array) -> Array | None:
    n_real = np.count_nonzero(is_real)
    return is_real if n_real >= _FEWEST_REAL and len(is_real) - n_real >= max(_FEWEST_MADE, n_real / 2) else None


def _as_round_as(own: Array, column: int, others: list[Array]) -> Array | None:
    """The rows whose values have as few decimals as all those of another class."""
    values = own[:, column]

    def is_round(some: Array, decimals: int) -> Array:
        return np.abs(some - some.astype(np.float64).round(decimals)) <= np.spacing(np.abs(some))

    for decimals in range(_MOST_DECIMALS + 1):
        if any(is_round(some, decimals).all() for some in others):
            # Between equal values, interpolation gives copies.
            found = is_round(values, decimals) & np.isin(np.arange(len(values)), number_by_first(fingerprints(own))[0])
            # Real values that were recorded more finely would have one or two further decimals, and not all.
            return None if is_round(values, decimals + 2).all() else _if_plausible(found)
    return None


def _thinned(own: Array, column: int, others: list[Array]) -> Array | None:
    """Evenly spaced ranks, if the class is lumpy where another is smooth. They lie about where the real rows do."""
    size = min(_WIDEST_FINE_WINDOW, len(own) // _FINE_WINDOWS)
    if not (_lumpiness(own[:, column], size) > _LUMPY and any(_lumpiness(some, size) < _SMOOTH for some in others)):
        return None
    step = max(1.0, min(len(own) / _FEWEST_KEPT, 2 * _lumpiness(own[:, column], len(own) // _WIDE_WINDOWS)))
    order = np.lexsort([own[:, column], *np.delete(own, column, axis=1).T])
    return np.isin(np.arange(len(own)), order[np.arange(step / 2, len(own), step).astype(np.intp)])


def _lumpiness(values: Array, size: int) -> float:
    """About how many values make one independent draw, judged by how the density wavers in windows of this size."""
    values = np.unique(values).astype(np.float64) / 2
    if not 5 <= size < len(values) / 6:
        return np.nan
    spans = np.log(values[size:] - values[:-size])
    # Second differences ignore the trend. For independent values they have a variance of 6 / size.
    bends = spans[2 * size :] - 2 * spans[size:-size] + spans[: -2 * size]
    return float(np.median(bends**2)) / _MEDIAN_SQUARE_OF_A_NORMAL * size / 6
