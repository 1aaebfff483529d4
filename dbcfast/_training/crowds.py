"""A class whose rows come in crowds, while another's do not.

Made rows fill the short lines between real ones, so they crowd even where rounding has blurred the lines, or a split
has taken their ends away. A real class can crowd too, but seldom loses much: a row of each crowd stays, with more
weight.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special, stats

from .._base import Array
from .._data.repeats import fingerprints, number_by_first
from ..metrics._norms import EUCLIDEAN
from .oversampling import widest_columns

_MOST_ROWS, _MOST_COLUMNS, _NEIGHBOURS, _PROBES = 20_000, 64, 16, 300
# A class is suspect if its crowding is this high, and this far above its peer's.
_CROWDED, _MORE_CROWDED = 1.3, 0.2
# Where lines have been peeled off, this many times the peer's crowding is enough.
_STILL_CROWDED = 1.3
# Thinning stops at this share of the peer's crowding, or under so many rows. It spaces rows more evenly than chance,
# the more so the longer it runs.
_THINNED, _PEELED_THINNED = (0.85, 70), (1.0, 24)
# Crowds mislead if so many near rows lack a row's label less often than so many farther ones, by this log ratio.
_NEAR, _FAR, _PURER = 4, 64, 0.17
# In fewer rows, real classes often crowd by chance.
_FEWEST_SUSPECT = 300
# Gaps under this share of a usual one count alike, so that equal rows do not decide.
_LEAST_GAP, _JITTER = 0.05, 1e-5
# Where this share of a peer's rows is distinct, equal rows are copies, and not an effect of coarse columns.
_ALL_DISTINCT = 0.9


@dataclass
class Crowds:
    """Some `rows` as normal scores, which wild values do not sway. Noise breaks ties, and equal rows share `keys`."""

    rows: Array
    points: Array
    labels: Array
    keys: Array
    n_jobs: int | None

    @classmethod
    def of(cls, X: Array, classes: list[Array], labels: Array, n_jobs: int | None) -> Self:
        """`classes` hold the rows of each."""
        random = np.random.RandomState(0)
        rows = np.concatenate([random.permutation(own)[: _MOST_ROWS // len(classes)] for own in classes])
        X = X[np.ix_(rows, widest_columns(X)[:_MOST_COLUMNS])]
        scores = special.ndtri(stats.rankdata(X, axis=0) / (len(X) + 1))
        return cls(rows, scores + random.normal(0, _JITTER, scores.shape), labels[rows], fingerprints(X), n_jobs)

    def thinned_classes(self, large: list[int], peeled: list[int]) -> dict[int, Array]:
        """What is left of each crowded class. The `large` ones show no other sign, and the `peeled` had lines."""
        members = {label: np.flatnonzero(self.labels == label) for label in np.unique(self.labels)}
        crowding = {label: self._crowding(members[label]) for label in large}
        peer = members[min(large, key=crowding.__getitem__)]
        suspects = [label for label in large if crowding[label] > _CROWDED and self._mislead(members[label], peer)]
        # Among many real classes, one is crowded by chance. An oversampler raises all but the largest.
        are_most = 2 * len(suspects + peeled) >= len(members)
        found = {label: self._thinned(members[label], peer, *_THINNED) for label in suspects if are_most}
        others = self._distinct(peer)
        for label in peeled:
            own = self._distinct(members[label])
            are_enough = min(len(own), len(others)) > _NEIGHBOURS
            if are_enough and self._crowding(own) > _STILL_CROWDED * self._usual(own, others):
                found[label] = self._thinned(own, others, *_PEELED_THINNED)
        return {label: self.rows[own] for label, own in found.items()}

    def _crowding(self, own: Array) -> float:
        """The log of how much nearer these rows' first neighbours are than their last."""
        gaps = self._nearest(own, _NEIGHBOURS)[0].mean(axis=0) + self._least_gap
        return float(np.log(gaps[-1] / gaps[0]))

    def _usual(self, own: Array, peer: Array) -> float:
        """The crowding of as many rows of a peer."""
        random = np.random.RandomState(0)
        samples = [random.permutation(peer)[: len(own)] for _ in range(1 + _PROBES // len(own))]
        return float(np.mean([self._crowding(sample) for sample in samples]))

    def _excess(self, own: Array, peer: Array) -> float:
        return self._crowding(own) - self._usual(own, peer)

    def _mislead(self, own: Array, peer: Array) -> bool:
        """Whether held-out rows would reward a model for learning crowds that the peer lacks."""
        if own is peer or len(own) < _FEWEST_SUSPECT or self._excess(own, peer) < _MORE_CROWDED:
            return False
        differs = self.labels[self._nearest(np.arange(len(self.points)), _FAR, own)[1]] != self.labels[own, None]
        purity = np.log((differs.mean() + 0.01) / (differs[:, :_NEAR].mean() + 0.01))
        return bool(purity > _PURER) and not self._are_copies(own, peer)

    def _are_copies(self, own: Array, peer: Array) -> bool:
        """Crowds of exact copies do no harm, since those count as weight."""
        distinct, others = self._distinct(own), self._distinct(peer)
        if len(others) < _ALL_DISTINCT * len(peer):
            return False
        return len(distinct) <= _NEIGHBOURS or self._excess(distinct, others) < _MORE_CROWDED / 2

    def _distinct(self, own: Array) -> Array:
        return own[number_by_first(self.keys[own])[0]]

    def _thinned(self, own: Array, peer: Array, share: float, fewest: int) -> Array:
        """The rows left, each as often as it stands for one.

        Of two that are each other's nearest, the outer one stays, since a real row is the end of its lines.
        """
        counts = np.ones(len(own), np.intp)
        while len(own) >= fewest and self._crowding(own) > share * self._usual(own, peer):
            gaps, nearest = self._nearest(own, _NEAR)
            rank, partner = stats.rankdata(gaps[:, -1], "ordinal"), nearest[:, 0]
            is_spare = (partner[partner] == np.arange(len(own))) & (rank < rank[partner])
            if not is_spare.any():
                break
            counts[partner[is_spare]] += counts[is_spare]
            own, counts = own[~is_spare], counts[~is_spare]
        return np.repeat(own, counts)

    @cached_property
    def _least_gap(self) -> float:
        every = np.arange(len(self.points))
        gaps = self._nearest(every, _NEIGHBOURS, every[:: 1 + len(every) // _PROBES])[0]
        return _LEAST_GAP * float(gaps[:, -1].mean()) + 100 * _JITTER

    def _nearest(self, among: Array, k: int, some: Array | None = None) -> tuple[Array, Array]:
        points, some = self.points[among], np.arange(len(among)) if some is None else some
        return EUCLIDEAN.bind(points, points, None, self.n_jobs).subset(some).nearest(min(k, len(among) - 1), some)
