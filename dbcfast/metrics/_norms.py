"""Metrics that look at each feature's difference alone."""

import copy
import numbers
from math import inf
from typing import Any, Self

import numpy as np

from .._base import Array
from .._base.parameters import check_weights
from .._core import cpu, kernels
from .._core.sweep import Source
from .._data.centring import centre_classes, spread
from .._search.dissimilarities import Dissimilarities
from ._base import VectorMetric
from ._reference import Against
from ._sparse import SparseNorm, TakesSparse
from ._terms import Terms

_TERMS = {
    1: kernels.Term.MAGNITUDES,
    2: kernels.Term.SQUARES,
    3: kernels.Term.CUBES,
    inf: kernels.Term.LARGEST_MAGNITUDE,
} | dict.fromkeys(range(4, 32), kernels.Term.WHOLE_POWERS)
_SQUARES = _TERMS[2]
_FEWEST_BYTES = 48
_MOST_ROWS = 1_000_000
# Higher powers of the differences could overflow.
_HIGHEST_SHARED_POWER = 4


class Norm(VectorMetric):
    """A sum over the features, which the tile computes. Its prototypes can be packed beforehand."""

    symmetric = continuous = True
    w: Any = None

    def _weights(self, rows: Array) -> Array:
        return check_weights(self.w, rows.shape[1])

    def _weighted_terms(self, power: float, exponent: float) -> Terms:
        return Terms(
            lambda rows: rows if self.w is None else rows * self._weights(rows) ** (1 / power), power, exponent
        )

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        """The source, for clean floats of one precision."""
        raise NotImplementedError

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        return self.norms(*kernels.as_floats(rows, columns))

    def _source(self, rows: Array, columns: Array) -> Source:
        return self.norms(rows, columns)

    def _bind(self, rows: Array, columns: Array, labels: Array | None, n_jobs: int | None) -> Dissimilarities:
        return Dissimilarities(self.norms(rows, columns), rows is columns, n_jobs)

    def _prepare(self, columns: Array, labels: Array | None) -> Against:
        panel = kernels.Panel(columns)
        return lambda rows, n_jobs: Dissimilarities(self.norms(rows, panel), False, n_jobs)


class PlainNorm(TakesSparse, Norm):
    """If it sums squares, long rows of bytes are measured as they are."""

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        are_bytes = (
            rows.dtype.char in "bB"
            and rows.dtype == columns.dtype
            and rows.shape[1] == columns.shape[1] >= _FEWEST_BYTES
        )
        if are_bytes and self.takes_sparse and isinstance(rows, np.ndarray) and isinstance(columns, np.ndarray):
            assert self.sparse_norm is not None
            if self.sparse_norm.squares:
                source = kernels.ByteNorms(rows, columns, self.sparse_norm.rooted, cpu.HAS_VNNI)
                return Dissimilarities(source, rows is columns, n_jobs)
        return super().bind(rows, columns, labels, n_jobs)


class Minkowski(PlainNorm):
    """The Lp distance, (sum of w * abs(x - z) ** p) ** (1 / p).

    Values are within 1e-12 (float64) or 1e-4 (float32) of the truth, relatively, at any scale or offset.

    Parameters
    ----------
    p : float, default=2
        Any number above 0, or infinity. Below 1 the triangle inequality fails, which no method here needs.
        For 1 and 2 without weights, rows may be sparse.
    w : array of shape (d,), optional
        What each feature counts for. At p = infinity, only whether it is above 0 matters.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> pairwise([[0, 0]], [[50, 40]], Minkowski(200))
    array([[50.]])
    """

    def __init__(self, p: float = 2, w: Any = None) -> None:
        self.p = p
        self.w = w

    @property
    def sparse_norm(self) -> SparseNorm | None:
        return SparseNorm(self.p == 2, self.p == 2) if self.w is None and self.p in (1, 2) else None

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        p = self.p
        if not (isinstance(p, (int, float, numbers.Real)) and p > 0):
            raise ValueError(f"Minkowski's p must be a number above 0, not {p!r}.")
        factors = None if self.w is None else self._weights(rows) > 0 if p == inf else self._factors(rows)
        return kernels.Norms(rows, columns, _TERMS.get(p) or kernels.Term.POWERS, p, p != 1 and p != inf, 1, factors)

    def _factors(self, rows: Array) -> Array:
        weights, limits = self._weights(rows), np.finfo(rows.dtype)
        with np.errstate(over="ignore"):
            factors = weights ** (1 / self.p)
        if factors.max() > limits.max or (self.p < 1 and factors[weights > 0].min() < limits.tiny):
            raise ValueError(f"w ** (1 / p) is beyond the range of {rows.dtype}. Use weights nearer to 1.")
        return factors

    def _terms(self) -> Terms | None:
        return self._weighted_terms(self.p, self.p) if self.p <= _HIGHEST_SHARED_POWER else None


class SquaredEuclidean(PlainNorm):
    """The sum of w * (x - z) ** 2. Without weights, rows may be sparse."""

    def __init__(self, w: Any = None) -> None:
        self.w = w

    @property
    def sparse_norm(self) -> SparseNorm | None:
        return SparseNorm(squares=True) if self.w is None else None

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        return kernels.Norms(
            rows, columns, _SQUARES, 1, False, 1, None if self.w is None else self._weights(rows) ** 0.5
        )

    def _terms(self) -> Terms:
        return self._weighted_terms(2, 1)


class StandardizedEuclidean(Norm):
    """The Euclidean distance, with each feature in units of its standard deviation.

    Parameters
    ----------
    V : array of shape (d,), optional
        The variances. By default those of the reference rows (Y, or the training set), whose constant features are
        then left out.
    """

    factors_: Array

    def __init__(self, V: Any = None) -> None:
        self.V = V

    def fitted(self, objects: Array, labels: Array | None = None) -> Self:
        metric = copy.copy(self)
        if self.V is None:
            some = objects[:: 1 + len(objects) // _MOST_ROWS]
            deviations = spread(centre_classes(some, np.zeros(len(some), np.intp), 1)[1], len(some) - 1)
            metric.factors_ = 1 / np.where(deviations > 0, deviations, inf)
        elif (variances := check_weights(self.V, objects.shape[1], "V")).all():
            metric.factors_ = variances**-0.5
        else:
            raise ValueError("V must be above 0 for every feature.")
        return metric

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        return kernels.Norms(rows, columns, _SQUARES, 2, True, 1, self.factors_)

    def _terms(self) -> Terms:
        return Terms(lambda rows: rows * self.factors_, 2, 2)


class Median(VectorMetric):
    """The median over the features of abs(x - z)."""

    symmetric = continuous = True

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        return kernels.Medians(*kernels.as_floats(rows, columns))


EUCLIDEAN = Minkowski(2)
