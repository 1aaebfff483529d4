"""Metrics that add up a term for each feature, so that a change in a dissimilarity can be shared among the features."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._base import Array
from .._base.memory import row_blocks


class Terms(NamedTuple):
    """d ** exponent is the sum of abs(a - b) ** power over the `coordinates` of two rows, one for each feature.

    At a power of 2, the differences may first be multiplied by a `matrix`.
    """

    coordinates: Callable[[Array], Array]
    power: float
    exponent: float
    matrix: Array | None = None

    def shares(self, rows: Array, prototypes: Array, usual_rows: Array, weights: Array, unit: float) -> Array:
        """Each feature's part in the sum over the prototypes of `weights` times the excess of (d / unit) ** exponent.

        The excess is over its mean for the usual rows.
        """
        scale = unit ** (self.exponent / self.power)
        X, Z, U = (np.asarray(self.coordinates(some), np.float64) / scale for some in (rows, prototypes, usual_rows))
        if self.power != 2:
            shares = np.empty(X.shape)
            for j, (x, z, u) in enumerate(zip(X.T, np.ascontiguousarray(Z.T), U.T, strict=True)):
                usual = self._terms(u, z).mean(axis=0)
                for some in row_blocks(len(X), 512 * len(z)):
                    shares[some, j] = np.einsum("ip,ip->i", self._terms(x[some], z) - usual, weights[some])
            return shares
        X, Z, U = (some - U.mean(axis=0) for some in (X, Z, U))
        totals = weights.sum(axis=1, keepdims=True)
        return X * self._mixed(totals * X - 2 * weights @ Z) - totals * np.mean(U * self._mixed(U), axis=0)

    def _terms(self, x: Array, z: Array) -> Array:
        return np.abs(x[:, None] - z) ** self.power

    def _mixed(self, rows: Array) -> Array:
        return rows if self.matrix is None else rows @ self.matrix.T @ self.matrix
