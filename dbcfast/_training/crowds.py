"""Where a split has taken a real row away after oversampling, its lines end in a crowd of made rows."""

import numpy as np

from .._base import Array
from .._data.repeats import fingerprints, number_by_first
from ..metrics._norms import EUCLIDEAN
from .lines import near_blocks

_NEIGHBOURS = 16
# Rows are thinned if they are more crowded than their peers by the first margin, and until they are by the second.
_CROWDED, _ALIKE = 0.4, 0.1
_PEER_ROWS = 2000


def without_crowds(X: Array, peers: list[Array], n_jobs: int | None) -> Array:
    """Which rows are left when one stands for each crowd. `peers` are rows of other classes."""
    firsts, kinds = number_by_first(fingerprints(X))
    is_kept, size = np.ones(len(firsts), bool), min(len(firsts), _PEER_ROWS)
    samples = [np.unique(peer[:: max(1, len(peer) // size)], axis=0) for peer in peers]
    usual = [_crowding(sample, n_jobs)[0].mean() for sample in samples if len(sample) > _NEIGHBOURS]
    for block in near_blocks(X[firsts], np.arange(len(firsts)), np.random.RandomState(0)) if usual else []:
        left, margin = block, _CROWDED
        while len(left) > _NEIGHBOURS:
            crowding, nearest = _crowding(X[firsts[left]], n_jobs)
            own = np.arange(len(left))
            is_spare = (nearest[nearest] == own) & (nearest < own) & (crowding > crowding.mean())
            if crowding.mean() < min(usual) + margin or not is_spare.any():
                break
            is_kept[left[is_spare]] = False
            left, margin = left[~is_spare], _ALIKE
    return is_kept[kinds]


def _crowding(X: Array, n_jobs: int | None) -> tuple[Array, Array]:
    """For each row, the log of how much nearer its first neighbour is than its last, and that first one."""
    gaps, neighbours = EUCLIDEAN.bind(X, X, None, n_jobs).nearest(_NEIGHBOURS, np.arange(len(X)))
    return np.log(gaps[:, -1].clip(1e-300)) - np.log(gaps[:, 0].clip(1e-300)), neighbours[:, 0]
