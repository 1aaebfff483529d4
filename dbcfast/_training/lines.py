"""Rows of a class that lie on a line between two others, exactly or but for rounding."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from .._base import Array
from .._base.memory import row_blocks
from .._data.repeats import fingerprints, number_by_first
from ..metrics._norms import EUCLIDEAN

# Ends are sought in blocks of near rows, and then among each row's neighbours.
_BLOCK_ROWS, _NEIGHBOURS = 10_000, (32, 128)
# All rows of a class are looked at only if this share of a few lies on a line.
_PROBES, _COMMON = 40, 0.12
# The start of a shuffled stream seldom has three rows of one line, so more are probed and a smaller share is enough.
# In two columns, chance alone reaches that share.
_THIN = 10
# Each round clears the view to farther ends. They stop when one finds less than this share.
_FEW_MORE = 0.002
_STRAIGHT, _SLANTED, _PARALLEL = 1e-10, 1e-3, 0.999
# A row of a grid divides its line in a simple ratio.
_RATIOS = np.unique([p / q for q in range(1, 61) for p in range(q + 1)])
# The slack about those ratios, and how many columns must vary along a line. A sign allows for values that were once
# float32. Once there is a sign, lines count even where both ends share most values, such as zeros.
_AS_A_SIGN, _TO_DROP = (3e-5, 3), (2e-7, 2)
# Fewer rows than this would be left of a class that really lies on a line, or on a grid.
FEWEST_ENDS = 10

# Rounded rows lie on lines by chance too. In an oversampled class, this share of so many does beyond chance.
_EXCESS, _CAREFUL_PROBES = 0.25, 200
_SOME_EXCESS, _MOSTLY_NEW = 0.17, 0.8
# In fewer cells, a real class reaches that share now and then.
_FEWEST_CELLS = 1200
# Short lines between points of a grid hit others, which the decoy mimics only where the rule is a shift too.
_LEAST_EVIDENCE, _BEYOND_THE_GRID = 0.2, 4
# Rows are dropped while chance accounts for less than this share of those on lines, and the rest are not this few.
_MOST_CHANCE, _FEW_BEYOND_CHANCE = 0.7, 0.02
# The unit of an unrounded column, as a share of its largest value.
_FINEST = 1e-6
_HAIR = 1e-7


def exact_ends(X: Array, some: Array, is_stream: bool, n_jobs: int | None) -> Array | None:
    """Which rows lie on no line, if many do. X is overwritten, and `some` of its rows set the scale."""
    sizes = np.abs(some).max(axis=0)
    X = X.astype(np.float64, copy=False)
    with np.errstate(over="ignore"):
        X /= sizes
    X.clip(-1e50, 1e50, out=X)
    X /= np.ptp(some / sizes, axis=0).clip(1e-30)
    care = _THIN if is_stream and X.shape[1] > 2 else 1
    if any(_share_on_lines(X, care * count, n_jobs) < _COMMON / care for count in (_PROBES, _CAREFUL_PROBES)):
        return None
    # Interpolation makes new values. Rows of a fine grid line up too, but share theirs.
    distinct = X[number_by_first(fingerprints(X))[0]]
    if sum(np.sum(np.unique(cells, return_counts=True)[1] == 1) > _COMMON * len(distinct) for cells in distinct.T) < 2:
        return None
    return _peeled(X, lambda X, rows, k: _lines_through(X, rows, k, *_TO_DROP, n_jobs).any(axis=1))


def _share_on_lines(X: Array, count: int, n_jobs: int | None) -> float:
    """Lines in the commonest direction are left out: columns that depend on each other make those."""
    lines = _lines_through(X, _spread(len(X), count), _NEIGHBOURS[0], *_AS_A_SIGN, n_jobs)
    found = lines[lines.any(axis=1)]
    return (len(found) - np.sum(np.abs(found @ found.T) > _PARALLEL, axis=1).max(initial=0)) / len(lines)


def _lines_through(X: Array, rows: Array, k: int, slack: float, n_slanted: int, n_jobs: int | None) -> Array:
    """For each of these rows, a direction in which it has neighbours on exactly opposite sides, or zeros."""
    found = []
    for centres, steps in _steps_to_neighbours(X, rows, k, n_jobs):
        gaps = np.sqrt(np.einsum("ikj,ikj->ik", steps, steps)) + 1e-300
        directions = steps / gaps[..., None]
        i, near, far = np.nonzero(directions @ directions.transpose(0, 2, 1) < _STRAIGHT - 1)
        # On a grid, rows line up along one or two features, or at even steps.
        ratios = gaps[i, near] / (gaps[i, near] + gaps[i, far])
        is_new = np.searchsorted(_RATIOS, ratios - slack) == np.searchsorted(_RATIOS, ratios + slack)
        is_new &= np.sum(np.abs(directions) > _SLANTED, axis=2)[i, near] >= min(n_slanted, X.shape[1])
        i, firsts = np.unique(i[is_new], return_index=True)
        found.append(np.zeros_like(centres))
        found[-1][i] = directions[i, near[is_new][firsts]]
    return np.concatenate(found)


def shows_rounded_lines(X: Array, units: Array, n_jobs: int | None) -> bool:
    """Whether far more rows lie on lines than by chance. A quick probe usually tells."""
    firsts = number_by_first(fingerprints(X))[0]
    # Interpolation makes new rows. Where real ones recur, they crowd in ways that the decoy does not mimic.
    if len(firsts) < _MOSTLY_NEW * len(X) or X.size < _FEWEST_CELLS:
        return False
    X = X[firsts]

    def excess(count: int, k: int) -> float:
        return max(rule.excess(X, count, k) for rule in _Rounding.rules(units, n_jobs))

    if excess(_PROBES, _NEIGHBOURS[0]) < _SOME_EXCESS:
        return False
    if (near := excess(_CAREFUL_PROBES, _NEIGHBOURS[0])) < _SOME_EXCESS:
        return False
    return near > _EXCESS or excess(_CAREFUL_PROBES, _NEIGHBOURS[1]) > _EXCESS


def rounded_ends(X: Array, units: Array, n_jobs: int | None) -> Array | None:
    """By the rule that explains most rows. None if most that are left still lie on lines, as chance puts them."""
    rules = _Rounding.rules(units, n_jobs)
    found = [(is_end, rule) for rule in rules if (is_end := _peeled(X, rule.surest)) is not None]
    if not found:
        return None
    is_end, rule = min(found, key=lambda pair: pair[0].sum())
    left = np.unique(X[is_end], axis=0)
    evidence = rule.evidence(left, _spread(len(left), _CAREFUL_PROBES), _NEIGHBOURS[0])[0]
    return is_end if np.mean(evidence > _LEAST_EVIDENCE) < 0.5 else None


@dataclass
class _Rounding:
    """How made values were rounded to each column's `units`, which are 0 for an unrounded one.

    Chance is measured by a decoy: the rows that would lie on lines if values had been rounded away from zero.
    """

    units: Array
    truncates: bool
    n_jobs: int | None

    @classmethod
    def rules(cls, units: Array, n_jobs: int | None) -> list[Self]:
        """A cast to integers truncates, and `round` does not."""
        return [cls(units, truncates, n_jobs) for truncates in (True, False)]

    def excess(self, X: Array, count: int, k: int) -> float:
        levels, excess = _beyond_chance(*self.evidence(X, _spread(len(X), count), k))
        is_shift = self.truncates and np.any(self.units == 1)
        return float(excess[is_shift | (levels > _BEYOND_THE_GRID)].max(initial=0))

    def surest(self, X: Array, rows: Array, k: int) -> Array:
        """The surer half goes first, since made rows are often the ends between which a real one seems to lie."""
        evidence, decoy = self.evidence(X, rows, k)
        levels, excess = _beyond_chance(evidence, decoy)
        sure = levels[excess > _FEW_BEYOND_CHANCE]
        if not len(sure):
            return np.zeros(len(rows), bool)
        found = evidence[evidence >= sure.min()]
        return evidence >= (np.median(found) if len(found) > len(rows) / 10 else sure.min())

    def evidence(self, X: Array, rows: Array, k: int) -> Array:
        """By the rule and by the decoy: the log of the odds against a row hitting its longest line, or 0."""
        found, units = [], np.where(self.units > 0, self.units, _FINEST * np.abs(X).max(axis=0).clip(1e-30))
        for centres, steps in _steps_to_neighbours(X, rows, k, self.n_jobs):
            steps /= units
            i, starts, slopes = _near_lines(steps)
            lengths = np.log1p(np.abs(slopes) / 2)
            # One column only tells where on the line the row would be.
            odds = lengths.sum(axis=1) - lengths.max(axis=1, initial=0)
            best, outward = np.zeros((2, len(steps))), np.sign(centres) / 2 * (self.units > 0)
            for own, middles in zip(best, (outward * (self.truncates * self.units == 1), -outward), strict=True):
                reach = np.where((centres == 0) & self.truncates, 1.0, 0.5)
                np.maximum.at(own, i, odds * _cross(starts - middles[i], slopes, reach[i]))
            found.append(best)
        return np.hstack(found)


def _near_lines(steps: Array) -> tuple[Array, Array, Array]:
    """Lines between two neighbours that pass a row within a unit for each column: the row, the start and the slope."""
    products = steps @ steps.transpose(0, 2, 1)
    squares = np.einsum("ikk->ik", products)
    near, far = np.triu_indices(steps.shape[1], 1)
    a, b, ab = squares[:, near], squares[:, far], products[:, near, far]
    i, pairs = np.nonzero((ab < 0) & ((1 - _STRAIGHT) * a * b - ab**2 < steps.shape[2] * (a + b - 2 * ab)))
    starts = steps[i, near[pairs]]
    return i, starts, steps[i, far[pairs]] - starts


def _cross(starts: Array, slopes: Array, reach: Array) -> Array:
    """Whether each line runs through the box about 0, and not just by a corner."""
    # Two equal ends give exactly their value, which may be on the box's edge but not a whole unit away.
    reach = reach + np.where(reach < 1, _HAIR, -_HAIR)
    with np.errstate(divide="ignore"):
        times = (-reach - starts) / slopes, (reach - starts) / slopes
    span = np.maximum(*times).min(axis=1, initial=1) - np.minimum(*times).max(axis=1, initial=0)
    return span * np.abs(slopes).max(axis=1, initial=0) > 1e-3


def _beyond_chance(evidence: Array, decoy: Array) -> tuple[Array, Array]:
    """Levels of evidence, and the share of rows that reach each beyond chance, or 0 if chance accounts for most."""
    levels = np.unique(evidence.clip(_LEAST_EVIDENCE))
    found, chance = (1 - np.searchsorted(np.sort(some), levels) / len(some) for some in (evidence, decoy))
    return levels, (found - chance) * (chance < _MOST_CHANCE * found)


def _spread(n: int, count: int) -> Array:
    return np.arange(0, n, 1 + n // count)


def _steps_to_neighbours(X: Array, rows: Array, k: int, n_jobs: int | None) -> Iterator[tuple[Array, Array]]:
    """Some of these rows at a time, and the vectors from each to its neighbours."""
    k = min(k, len(X) - 1)
    neighbours = EUCLIDEAN.bind(X, X, None, n_jobs).subset(rows).nearest(k, rows)[1]
    for some in row_blocks(len(rows), 64 * k * (k + X.shape[1])):
        yield X[rows[some]], X[neighbours[some]] - X[rows[some], None]


def _peeled(X: Array, are_made: Callable[[Array, Array, int], Array]) -> Array | None:
    """Which rows are left when made ones are dropped round by round."""
    firsts, kinds = number_by_first(fingerprints(X))
    left, random = firsts, np.random.RandomState(0)
    for k in _NEIGHBOURS:
        n_found = len(left)
        while n_found > _FEW_MORE * len(left) and len(left) > FEWEST_ENDS:
            blocks = _near_blocks(X, left, random)
            found = np.concatenate([rows[are_made(X[rows], np.arange(len(rows)), k)] for rows in blocks])
            n_found, left = len(found), np.setdiff1d(left, found)
    return np.isin(firsts, left)[kinds] if len(left) > FEWEST_ENDS else None


def _near_blocks(X: Array, rows: Array, random: np.random.RandomState) -> list[Array]:
    """Halved across random directions, so that the time grows only in proportion to the rows."""
    if len(rows) <= _BLOCK_ROWS:
        return [rows]
    halves = np.array_split(rows[np.argsort(X[rows] @ random.normal(size=X.shape[1]))], 2)
    return [block for half in halves for block in _near_blocks(X, half, random)]
