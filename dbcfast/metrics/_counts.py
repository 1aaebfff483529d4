"""Metrics for counts and shares, such as those of species."""

from typing import Any

import numpy as np

from .._base import Array
from .._base.parameters import check_positive
from .._core import kernels
from .._core.sweep import Source
from .._data.dense import refuse_negative
from ._embedded import Embedded
from ._norms import EUCLIDEAN, Norm

_MAGNITUDES, _SUMS, _RATIOS = kernels.Term.MAGNITUDES, kernels.Term.SUMS, kernels.Term.RATIOS
_DIVERGENCES = kernels.Term.DIVERGENCES


class BrayCurtis(Norm):
    """sum(abs(x - z)) / sum(abs(x + z)). Two rows of zeros are at 0.

    Parameters
    ----------
    w : array of shape (d,), optional
        What each feature counts for.
    """

    continuous = False
    _undefined = 0.0

    def __init__(self, w: Any = None) -> None:
        self.w = w

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        w = None if self.w is None else self._weights(rows)
        above = kernels.Norms(rows, columns, _MAGNITUDES, 1, False, 1, w)
        return kernels.Quotient(above, kernels.Norms(rows, columns, _SUMS, 1, False, 1, w), self._undefined)


class Canberra(Norm):
    """The sum of abs(x - z) / (abs(x) + abs(z)), leaving out features that are 0 in both rows.

    Parameters
    ----------
    w : array of shape (d,), optional
        What each feature counts for.
    """

    continuous = False

    def __init__(self, w: Any = None) -> None:
        self.w = w

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        return kernels.Norms(rows, columns, _RATIOS, 1, False, 1, None if self.w is None else self._weights(rows))


class _RootOfDivergence(Norm):
    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        return kernels.Norms(rows, columns, _DIVERGENCES, 1, False, 4)


class Shares(Embedded):
    """A metric on the shares of each row's total."""

    continuous = False

    def check(self, X: Any, name: str) -> Array:
        return refuse_negative(super().check(X, name), name)


class JensenShannon(Shares):
    """The root of the Jensen-Shannon divergence, in nats. A row of zeros is as far as can be from all other rows."""

    norm = _RootOfDivergence()
    _undefined = 0.0

    def embed(self, rows: Array, n_jobs: int | None) -> Array:
        shares = kernels.shares(rows, self._undefined == 0)
        if shares is None:
            raise ValueError("The Jensen-Shannon distance needs counts or shares, which are not negative.")
        return shares


class Aitchison(Shares):
    """The Euclidean distance between rows of logs, each less its own mean.

    Parameters
    ----------
    pseudocount : float, optional
        Added to every cell. Without it, a 0 counts as half of its row's least value above 0.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> pairwise([[1, 2, 4]], [[10, 20, 40], [0, 2, 4]], Aitchison()).round(12)
    array([[0., 0.]])
    """

    norm = EUCLIDEAN

    def __init__(self, pseudocount: float | None = None) -> None:
        self.pseudocount = pseudocount

    def embed(self, rows: Array, n_jobs: int | None) -> Array:
        added = 0.0 if self.pseudocount is None else check_positive(self.pseudocount, "pseudocount")
        logs = np.add(rows, added, dtype=np.float64)
        is_filled = logs > 0
        least = logs.min(axis=1, where=is_filled, initial=np.finfo(float).max, keepdims=True)
        logs = np.log(np.where(is_filled, logs, least)) - np.log(2) * ~is_filled
        return (logs - logs.mean(axis=1, keepdims=True)).astype(rows.dtype, copy=False)
