"""Short pieces of some series: the random dilated shapelets of Guillaume, Vrain and Elloumi."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .._base import Array
from .._base.model import Record
from .._base.progress import progress, strips
from .._core import kernels

_WIDTHS = (7, 9, kernels.PIECE_WIDTH)
_NORMALISED, _OF_DIFFERENCES = 0.7, 1 / 3
# A window that varies by less than this share of its channel is noise, and is not blown up to the full size.
_FLAT = 1e-3
# A piece's reach lies these shares of the way from its least squared distance to some series, to a usual one.
_REACHES, _PROBES = (0.05, 0.5), 8
_MOST_FRAME_VALUES = 50_000
# Fewer series at a time would leave threads idle.
_STRIP_SERIES = 16
CHANNEL, ORDER, STEP, WIDTH, IS_NORMALISED = range(5)


@dataclass
class PieceSet(Record):
    """Piece k is `values[k, :width]`, of the series `sources[k]` or of its differences, from `starts[k]` on.

    `cuts` has the columns named above. Values are on their channel's scale: `frames[order, channel]` is its centre and
    its unit. The arrays are filled up to whole registers, and only the first `count` pieces are meant.
    """

    count: int
    cuts: Array
    frames: Array
    values: Array
    sources: Array
    starts: Array
    reaches: Array

    @classmethod
    def draw(cls, series: Array, count: int, n_own: int, random: np.random.RandomState, n_jobs: int | None) -> Self:
        """From float64 series of shape (length, channels), whose first `n_own` channels are the user's own."""
        lengths = np.fromiter(map(len, series), np.intp)
        cuts = _draw_cuts(-(-count // kernels.PIECES_ALIKE), int(np.median(lengths)), n_own, series[0].shape[1], random)
        cuts = cuts.repeat(kernels.PIECES_ALIKE, axis=0)
        sources = np.resize(random.permutation(len(series)), len(cuts))[random.permutation(len(cuts))]
        starts = (random.random_sample(len(cuts)) * n_windows(cuts, lengths[sources])).astype(np.intp)
        used, places = np.unique(sources, return_inverse=True)
        # Where each value is among the points of all the sources. A short series repeats its last.
        order, channels, firsts = cuts[:, [ORDER]], cuts[:, [CHANNEL]], np.cumsum(lengths[used]) - lengths[used]
        last = lengths[sources, None] - 1
        steps = (starts[:, None] + np.arange(kernels.PIECE_WIDTH) * cuts[:, [STEP]]).clip(0, (last - order).clip(0))
        points, frames = np.concatenate(list(series[used])), channel_frames(series[used])
        values = points[firsts[places, None] + np.minimum(steps + order, last), channels]
        values -= order * points[firsts[places, None] + steps, channels]
        values = ((values - frames[order, channels, 0]) / frames[order, channels, 1]).clip(-1e15, 1e15)
        pieces = cls(len(cuts), cuts, frames, values, sources, starts, np.zeros(len(cuts)))
        return cls(count, cuts, frames, values, sources, starts, pieces._draw_reaches(series, random, n_jobs))

    def _draw_reaches(self, series: Array, random: np.random.RandomState, n_jobs: int | None) -> Array:
        probes = self.match(series[random.permutation(len(series))[:_PROBES]], n_jobs)[:, 0]
        least = probes[random.randint(len(probes), size=self.count), np.arange(self.count)].astype(np.float64) ** 2
        means, squares = self._table[-3].astype(np.float64), self._table[-1]
        usual = squares + self.cuts[:, WIDTH] + np.where(self.cuts[:, IS_NORMALISED], 0, means**2)
        return least + random.uniform(*_REACHES, self.count) * np.maximum(usual - least, 0)

    @cached_property
    def _table(self) -> Array:
        """The pieces as `kernels.match_pieces` takes them."""
        widths = self.cuts[:, WIDTH]
        is_used = np.arange(kernels.PIECE_WIDTH)[:, None] < widths
        means = np.sum(self.values.T * is_used, axis=0) / widths
        deviations = (self.values.T - means) * is_used
        deviations /= np.where(self.cuts[:, IS_NORMALISED], np.sqrt(np.sum(deviations**2, 0) / widths + _FLAT**2), 1)
        squares = np.sum(deviations**2, axis=0)
        rows = [-2 * deviations, means * np.sqrt(widths), self.reaches - squares, squares]
        return np.ascontiguousarray(np.vstack(rows), np.float32)

    def match(self, series: Array, n_jobs: int | None) -> Array:
        """Shape (series, 3, pieces): the least distance, its place from 0 to 1, and how often the piece occurs."""
        found = np.empty((len(series), 3, len(self.cuts)), np.float32)
        cuts, frames = np.array(self.cuts[:: kernels.PIECES_ALIKE], np.intp), np.array(self.frames)
        for rows in progress(strips(len(series), len(series) / _STRIP_SERIES)):
            kernels.match_pieces(series[rows], cuts, frames, self._table, _FLAT, found[rows], n_jobs)
        return found[:, :, : self.count]

    def in_own_units(self, k: int) -> Array:
        """Piece k as it stands in its series, or in the differences."""
        centre, unit = self.frames[self.cuts[k, ORDER], self.cuts[k, CHANNEL]]
        return centre + unit * self.values[k, : self.cuts[k, WIDTH]]


def n_windows(cuts: Array, lengths: Array | int) -> Array:
    return np.maximum(1, lengths - cuts[:, ORDER] - (cuts[:, WIDTH] - 1) * cuts[:, STEP])


def _draw_cuts(count: int, length: int, n_own: int, n_channels: int, random: np.random.RandomState) -> Array:
    """Each choice is spread evenly, and equal cuts stand together."""
    by_order, by_step, by_norm = ((random.permutation(count) + 0.5) / count for _ in range(3))
    order = by_order < _OF_DIFFERENCES
    widths = np.minimum(random.choice(_WIDTHS, count), np.maximum(1, length - order))
    powers = by_step * np.log2(np.maximum(1, (length - order - 1) / np.maximum(1, widths - 1)))
    # With two sizes of step to an octave, more pieces share their windows.
    steps = 2 ** np.where(powers > 3, np.floor(2 * powers) / 2, powers)
    channels = np.resize(random.permutation(n_own), count)
    if n_channels > n_own:
        channels[1 + count // 4 :] = np.resize(np.arange(n_own, n_channels), len(channels[1 + count // 4 :]))
    cuts = np.column_stack([channels, order, steps, widths, (by_norm < _NORMALISED) & (widths > 2)]).astype(np.intp)
    return cuts[np.lexsort(cuts.T[[CHANNEL, WIDTH, STEP, IS_NORMALISED, ORDER]])]


def channel_frames(series: Array) -> Array:
    """For the values and for the differences, each channel's centre and unit. A few wild values change neither."""
    frames = np.zeros((2, series[0].shape[1], 2))
    for order, frame in enumerate(frames):
        points = np.concatenate(
            [np.diff(item, min(order, len(item) - 1), axis=0) for item in series[:: 1 + len(series) // 200]]
        )
        points = points[np.linspace(0, len(points) - 1, min(len(points), _MOST_FRAME_VALUES)).astype(np.intp)]
        low, middle, high = np.quantile(points, [0.02, 0.5, 0.98], axis=0, method="nearest")
        unit = np.where(high > low, (high - low) / 4, np.abs(points - middle).max(axis=0) / 10)
        frame[:, 0], frame[:, 1] = middle * (order == 0), np.where(unit > 0, unit, 1)
    return frames
