"""The metric behind "series": how well short pieces match, and the quantiles of intervals."""

import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from .._base import Array
from .._base.memory import require_memory, row_blocks
from .._base.model import State
from .._base.parameters import check_count
from .._base.progress import stage
from .._core import kernels, sources, threads
from .._core.sweep import Source
from .._core.threads import check_n_jobs
from .._data.objects import Objects, object_array
from .._data.sequences import Series
from .._search.dissimilarities import Dissimilarities
from ._piece_set import PieceSet, channel_frames
from ._quantiles import interval_quantiles, stacked
from ._reference import Reference
from ._sequences import SeriesMetric

# What each adds to the mean dissimilarity: the pieces' distances, places and counts, and each form's quantiles.
_PIECE_WEIGHTS, _QUANTILE_WEIGHT = (1.5, 0.5, 1.5), 0.5
# In standard deviations: where a piece's feature levels off, and where a quantile is clipped.
_SOFT_LIMIT, _HARD_LIMIT = 2.0, 5.0
# Up to so many series, all give pieces and standards, and of more a sample of half as many.
_ALL_SERIES = 1000
# A series that ranges this many times as far as is usual has no part in the standards.
_WILD = 30.0
# How many channels a mixture has, and the fewest and the most mixtures.
_MIXED, _MIXTURES = 3, (24, 72)
_DEEPEST, _MOST_INTERVALS = 6, 800


class Pieces(SeriesMetric):
    """A dissimilarity of series that is learned, without labels, from the reference (Y, or the training set).

    It adds the squared differences in how near, where and how often some short pieces of the reference occur in the two
    series, and the absolute differences of the quantiles of their intervals. Several channels are also mixed at random.
    All are standardised, in float32.
    `"series"` stands for `Pieces()`.

    Parameters
    ----------
    n_pieces : int, optional
        By default an estimator's count of prototypes, or else 6,144.
    channels_first : bool, optional
        As for `DTW`, but if all series have one shape, an axis that is at most half as long as the other is taken for
        the channels, unless the values vary far more smoothly along it.
    random_state : int, optional
        By default the estimator's, or else 0.
    n_jobs : int, optional
        Threads for the learning. By default the estimator's.
    """

    DEFAULT_COUNT = 6144
    # Of several channels, also these mixtures, a column each. They catch what happens in some at once.
    mixtures_: Array | None = None
    pieces_: PieceSet
    length_: int
    # For the features of the pieces, and for the quantiles: their centres, their units, and their weights.
    standards_: list[Array]
    # The series that the standards came from, and their features, which a fit needs again. It is not saved.
    _known: tuple[Array, tuple[Array, Array]] | None = None

    def __init__(
        self,
        n_pieces: int | None = None,
        *,
        channels_first: bool | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_pieces = n_pieces
        self.channels_first = channels_first
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __getstate__(self) -> State:
        return {name: value for name, value in super().__getstate__().items() if name != "_known"}

    def _channels_first(self, sides: list[Array]) -> bool | None:
        (height, width), *others = {item.shape for side in sides for item in side}
        if self.channels_first is not None or others:
            return self.channels_first
        if Series.shorter_axis_is_smoother(sides[0]):
            raise Series.unclear_layout((height, width), "Pieces")
        return True if 2 * height <= width else None

    def _check_parameters(self, objects: Objects, labels: Array) -> None:
        """`fitted` has."""

    def _numbered(self, positions: Array) -> Self:
        metric = copy.copy(self)
        metric.pieces_ = replace(self.pieces_, sources=positions[self.pieces_.sources])
        return metric

    def by_step(self, objects: Array) -> Array:
        """Clean float64 series of shape (length, channels), with the mixtures as further channels."""
        series = Series.by_step(objects, *self._layout([objects]))
        clean = [kernels.as_floats(item, item, False)[0] for item in series]
        return object_array(clean if self.mixtures_ is None else [np.hstack([x, x @ self.mixtures_]) for x in clean])

    def _draw_mixtures(self, objects: Array, random: np.random.RandomState) -> Array | None:
        n_channels = self._layout([objects])[1]
        if n_channels == 1:
            return None
        count = int(np.clip(3 * n_channels, *_MIXTURES))
        is_mixed = random.random_sample((n_channels, count)).argsort(axis=0) < _MIXED
        units = channel_frames(self.by_step(objects[:: 1 + len(objects) // 200]))[0, :, 1:]
        return random.normal(size=is_mixed.shape) * is_mixed / units

    @stage(0.05, "Drawing pieces")
    def _with_pieces(self, objects: Array) -> tuple[Self, Array, np.random.RandomState]:
        check_n_jobs(self.n_jobs)
        count = self.DEFAULT_COUNT if self.n_pieces is None else check_count(self.n_pieces, "n_pieces")
        require_memory(40.0 * count * min(len(objects), _ALL_SERIES), f"Learning {count:,} pieces", "Use fewer.")
        metric, random = copy.copy(self), check_random_state(0 if self.random_state is None else self.random_state)
        metric.layout_, metric.mixtures_ = self._layout([objects]), None
        metric.mixtures_ = metric._draw_mixtures(objects, random)
        some = np.sort(
            random.permutation(len(objects))[: _ALL_SERIES if len(objects) <= _ALL_SERIES else _ALL_SERIES // 2]
        )
        series = metric.by_step(objects[some])
        metric.pieces_ = PieceSet.draw(series, count, metric.layout_[1], random, self.n_jobs)
        return metric._numbered(some), series, random

    def fitted(self, objects: Array, labels: Array | None = None) -> Self:
        metric, series, random = self._with_pieces(objects)
        metric.length_, metric._known = int(np.median([len(item) for item in series])), None
        centres, units = metric.pieces_.frames[0].T
        extents = np.array([np.max(np.abs(item - centres) / units) for item in series])
        is_usual = extents <= _WILD * max(1, np.quantile(extents, 0.75, method="lower"))
        usual = slice(None) if is_usual.all() else is_usual
        with stage(0.8 * len(series) / len(objects)):
            *raw, sizes = metric._raw_features(series, self.n_jobs)
        metric.standards_ = [_standards(features[usual]) for features in raw]
        matches, quantiles = features = metric._standardised(*raw)
        spreads = 2 * matches[usual].var(axis=0).reshape(3, -1).sum(axis=1)
        metric.standards_[0][2] = np.sqrt(_over(_PIECE_WEIGHTS, spreads)).repeat(metric.pieces_.count)
        shuffled = quantiles[random.permutation(np.flatnonzero(is_usual))]
        gaps = np.abs(shuffled - np.roll(shuffled, 1, axis=0)).mean(axis=0)
        metric.standards_[1][2] = _over(_QUANTILE_WEIGHT, np.add.reduceat(gaps, np.cumsum(sizes) - sizes)).repeat(sizes)
        for own, standard in zip(features, metric.standards_, strict=True):
            own *= standard[2]
        metric._known = (
            None if len(series) < len(objects) else (object_array([item.copy() for item in objects]), features)
        )
        return metric

    def _raw_features(self, series: Array, n_jobs: int | None) -> tuple[Array, Array, list[int]]:
        """Those of the pieces, the quantiles, and how many of those each form has."""
        frame = self.pieces_.frames[0]
        # Many channels, or a small budget, get fewer intervals.
        depth = int(np.clip(np.log2(min(_MOST_INTERVALS / len(frame), self.pieces_.count / 4)) - 1, 1, _DEEPEST))

        def quantiles_of(rows: slice) -> list[Array]:
            return interval_quantiles(stacked(series[rows], self.length_, frame), depth)

        blocks = [(rows,) for rows in row_blocks(len(series), 400 * self.length_ * len(frame))]
        forms = threads.run_all(quantiles_of, blocks, threads.count(n_jobs))
        with stage(0.7, "Matching pieces"):
            matches = np.ascontiguousarray(self.pieces_.match(series, n_jobs)).reshape(len(series), -1)
        return matches, np.ascontiguousarray(np.block(forms)), [form.shape[1] for form in forms[0]]

    def _standardised(self, matches: Array, quantiles: Array) -> tuple[Array, Array]:
        """In place."""
        for features, (centres, factors, weights) in zip((matches, quantiles), self.standards_, strict=True):
            for rows in row_blocks(len(features), 400 * features.shape[1]):
                block = features[rows]
                block -= centres
                with np.errstate(over="ignore"):
                    block *= factors
                if features is matches:
                    np.tanh(np.multiply(block, np.float32(1 / _SOFT_LIMIT), out=block), out=block)
                else:
                    block.clip(-_HARD_LIMIT, _HARD_LIMIT, out=block)
                block *= weights
        return matches, quantiles

    def features(self, objects: Array, n_jobs: int | None) -> tuple[Array, Array]:
        """Rows whose squared and whose absolute differences add up to the dissimilarity."""
        if self._known:
            known, features = self._known
            if len(objects) == len(known) and all(map(np.array_equal, objects, known, strict=True)):
                return features
        require_memory(len(objects) * float(self._row_bytes), f"Describing {len(objects):,} series", "Take fewer.")
        return self._standardised(*self._raw_features(self.by_step(objects), n_jobs)[:2])

    @property
    def _row_bytes(self) -> int:
        return 4 * sum(standard.shape[1] for standard in self.standards_) + 8 * self.length_ * len(
            self.pieces_.frames[0]
        )

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        own = self.features(rows, n_jobs)
        source = _total(own, own if rows is columns else self.features(columns, n_jobs), rows, columns)
        return Dissimilarities(source, rows is columns, n_jobs)

    @stage(0.2)
    def prepare(self, prototypes: Array, labels: Array | None = None) -> Reference:
        panels = [kernels.Panel(features) for features in self.features(prototypes, self.n_jobs)]

        def against(rows: Array, n_jobs: int | None) -> Dissimilarities:
            return Dissimilarities(_total(self.features(rows, n_jobs), panels, rows, prototypes), False, n_jobs)

        return Reference(against, row_bytes=self._row_bytes)


class PieceDistances(Pieces):
    """For the transformer, whose prototypes are the pieces themselves: a series' least distance to each."""

    DEFAULT_COUNT = 2048

    def _draw_mixtures(self, objects: Array, random: np.random.RandomState) -> None:
        """Each prototype is to be a piece of one channel."""

    def fitted(self, objects: Array, labels: Array | None = None) -> Self:
        return self._with_pieces(objects)[0]

    def prepare(self, prototypes: Array, labels: Array | None = None) -> Reference:
        def against(rows: Array, n_jobs: int | None) -> Dissimilarities:
            least = self.pieces_.match(self.by_step(rows), n_jobs)[:, 0]
            return Dissimilarities(sources.Table(np.ascontiguousarray(least, rows[0].dtype)), False, n_jobs)

        return Reference(against, row_bytes=20 * self.pieces_.count)


def _total(own: Any, other: Any, rows: Array, columns: Array) -> Source:
    terms = kernels.Term.SQUARES, kernels.Term.MAGNITUDES
    parts: list[Source] = [kernels.Norms(*sides) for sides in zip(own, other, terms, strict=True)]
    return kernels.Sum(parts, [1, 1], rows[0].dtype == columns[0].dtype == np.float32)


def _standards(features: Array) -> Array:
    """Their means, the inverses of their deviations, and weights of 1. One that varies only by rounding gets 0."""
    means = features.mean(axis=0)
    centred = features - means
    deviations = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(features))
    factors = _over(1, np.where(deviations > 1e-5 * (np.abs(means) + 1e-2), deviations, 0))
    return np.array([means, factors, np.ones_like(means)], np.float32)


def _over(wanted: Any, sizes: Array) -> Array:
    return np.divide(wanted, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
