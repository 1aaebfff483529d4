"""A class whose rows come in crowds, while another's do not.

Made rows fill the short lines between real ones, so they crowd even where rounding has blurred the lines. A real class
can crowd too. But thinning keeps a row of every crowd and every lone row, so a mistake costs little.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special, stats

from .._base import Array
from .._data.repeats import fingerprints, number_by_first
from ..metrics._norms import EUCLIDEAN

_MOST_COLUMNS, _NEIGHBOURS, _PROBES = 64, 16, 300
# A class is suspect if its crowding is this high, and this far above its peer's. It is thinned to the last margin.
_CROWDED, _MORE_CROWDED, _ALIKE = 1.3, 0.2, -0.1
# Crowds mislead if so many near rows lack a row's label less often than so many farther ones, by this log ratio.
_NEAR, _FAR, _PURER = 4, 64, 0.17
_FEWEST_SUSPECT, _FEWEST_LEFT = 100, 24
# Gaps under this share of a usual one count alike, so that equal rows do not decide.
_LEAST_GAP = 0.05
_JITTER = 1e-5
# Where this share of a peer's rows is distinct, equal rows are copies, and not an effect of coarse columns.
_ALL_DISTINCT = 0.9


@dataclass
class Crowds:
    """Rows as normal scores, which wild values do not sway. Noise breaks their ties, and `kinds` numbers equal rows."""

    points: Array
    labels: Array
    kinds: Array
    n_jobs: int | None

    @classmethod
    def of(cls, X: Array, labels: Array, n_jobs: int | None) -> Self:
        widest = np.argsort(X.min(axis=0) / 2 - X.max(axis=0) / 2, kind="stable")[:_MOST_COLUMNS]
        ranks = stats.rankdata(X[:, widest], axis=0)
        noise = np.random.RandomState(0).normal(0, _JITTER, ranks.shape)
        return cls(special.ndtri(ranks / (len(X) + 1)) + noise, labels, fingerprints(X), n_jobs)

    def crowding(self, rows: Array) -> float:
        """The log of how much nearer these rows' first neighbours are than their last."""
        gaps = self._nearest(rows, _NEIGHBOURS)[0].mean(axis=0) + self._least_gap
        return float(np.log(gaps[-1] / gaps[0]))

    def excess(self, own: Array, peer: Array) -> float:
        """Crowding beyond that of as many rows of a peer."""
        random = np.random.RandomState(0)
        samples = [random.permutation(peer)[: len(own)] for _ in range(1 + _PROBES // len(own))]
        return self.crowding(own) - float(np.mean([self.crowding(sample) for sample in samples]))

    def mislead(self, own: Array, peer: Array) -> bool:
        """Whether held-out rows would reward a model for learning crowds that the peer lacks."""
        if len(own) < _FEWEST_SUSPECT or self.crowding(own) < _CROWDED or self.excess(own, peer) < _MORE_CROWDED:
            return False
        distinct, others = (rows[number_by_first(self.kinds[rows])[0]] for rows in (own, peer))
        if len(others) > _ALL_DISTINCT * len(peer) and self._are_copies(own, distinct, others):
            return False
        differs = self.labels[self._nearest(np.arange(len(self.points)), _FAR, own)[1]] != self.labels[own, None]
        return bool(np.log((differs.mean() + 0.01) / (differs[:, :_NEAR].mean() + 0.01)) > _PURER)

    def _are_copies(self, own: Array, distinct: Array, others: Array) -> bool:
        return len(distinct) < _FEWEST_LEFT or self.excess(distinct, others) < _MORE_CROWDED / 2

    def thinned(self, own: Array, peer: Array) -> Array:
        """Of two rows that are each other's nearest, the outer one stays, since a real row is the end of its lines."""
        while len(own) > _FEWEST_LEFT and self.excess(own, peer) > _ALIKE:
            gaps, nearest = self._nearest(own, _NEAR)
            rank, partner = stats.rankdata(gaps[:, -1], "ordinal"), nearest[:, 0]
            is_spare = (partner[partner] == np.arange(len(own))) & (rank < rank[partner])
            if not is_spare.any():
                break
            own = own[~is_spare]
        return own

    @cached_property
    def _least_gap(self) -> float:
        every = np.arange(len(self.points))
        gaps = self._nearest(every, _NEIGHBOURS, every[:: 1 + len(every) // _PROBES])[0]
        return _LEAST_GAP * float(gaps[:, -1].mean()) + 100 * _JITTER

    def _nearest(self, rows: Array, k: int, some: Array | None = None) -> tuple[Array, Array]:
        """Among these rows, the neighbours of `some` of them."""
        points, some = self.points[rows], np.arange(len(rows)) if some is None else some
        return EUCLIDEAN.bind(points, points, None, self.n_jobs).subset(some).nearest(min(k, len(rows) - 1), some)
