"""Where learning starts: maps that put features on one scale, and that no wild value can upset."""

import numpy as np

from .._base import Array
from ..metrics._linear_map import LinearMap

# In robust standard deviations from the median: how far any value may lie, and how far under tight bounds.
_NEVER_WILD, _TIGHT = 8.0, 4.0
# Beyond that, a value is wild if it is this many times as far out as the one before it.
_JUMP = 4.0


def scalings(X: Array) -> list[LinearMap]:
    """By standard deviations, by ranges, and if any tail is long by standard deviations within tight bounds."""
    ordered = np.sort(X.T).astype(np.float64)
    low, middle, high = ordered[:, np.rint(np.array([0.05, 0.5, 0.95]) * (len(X) - 1)).astype(np.intp)].T
    # Halves do not overflow.
    offsets = ordered / 2 - middle[:, None] / 2
    spread = (high / 2 - low / 2) / 3.3
    for k in np.flatnonzero(spread == 0):
        apart = np.abs(offsets[k][offsets[k] != 0])
        spread[k] = np.quantile(apart, 0.5, method="lower") / 2 if len(apart) else 0
    with np.errstate(over="ignore"):
        reaches = np.array([-_reach(-offsets[:, ::-1], spread), _reach(offsets, spread)])
        loose, tight = (middle + 2 * reach for reach in (reaches, reaches.clip(-_TIGHT * spread, _TIGHT * spread)))
    # Rounding must not move a bound past a value that it is meant to keep.
    loose, tight = (np.nextafter(bounds, [[-np.inf], [np.inf]]) for bounds in (loose, tight))
    candidates = list(_by_deviation_and_range(X, loose))
    if np.mean((tight[0] > X) | (tight[1] < X)) > 1e-3:
        candidates.append(_by_deviation_and_range(X, tight)[0])
    return candidates


def _reach(offsets: Array, spread: Array) -> Array:
    """How far up each sorted row is trusted: to the last value before a wild one, or else well beyond the last."""
    before = offsets[:, :-1]
    is_wild = offsets[:, 1:] > np.maximum(_JUMP * before, _NEVER_WILD * spread[:, None])
    beyond = np.maximum(_JUMP * offsets[:, -1], _NEVER_WILD * spread)
    if not is_wild.any():
        return beyond
    return np.where(
        is_wild.any(axis=1), np.maximum(before[np.arange(len(before)), is_wild.argmax(axis=1)], spread), beyond
    )


def _by_deviation_and_range(X: Array, bounds: Array) -> tuple[LinearMap, LinearMap]:
    """Both give a mean square of 1, and ignore constant features."""
    low, high = np.maximum(X.min(axis=0), bounds[0]), np.minimum(X.max(axis=0), bounds[1])
    half_range, middle = high / 2 - low / 2, high / 2 + low / 2
    varies = half_range > 4 * np.spacing(np.abs(middle))
    # Within [-1, 1], squares neither overflow nor vanish.
    unit = LinearMap(middle, np.where(varies, half_range, np.inf), bounds=bounds)(X)
    centre, deviation = middle + unit.mean(axis=0) * half_range, unit.std(axis=0)
    # Standardising would blow a rare indicator up. It keeps the step that it would have if it were common.
    is_indicator = (np.abs(unit) > 0.999).all(axis=0)
    maps = []
    for divisor in (np.where(is_indicator, 1, deviation), np.ones_like(deviation)):
        size = np.sqrt(np.mean((deviation[varies] / divisor[varies]) ** 2)) if varies.any() else 1
        maps.append(LinearMap(centre, np.where(varies, half_range * divisor * size, np.inf), bounds=bounds))
    return maps[0], maps[1]
