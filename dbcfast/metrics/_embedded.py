"""Metrics that move each row into another space, and take a norm there."""

from dataclasses import replace

from .._base import Array
from .._core import kernels
from .._core.sweep import Source
from .._search.dissimilarities import Dissimilarities
from ._base import VectorMetric
from ._linear_map import LinearMap, map_rows
from ._norms import EUCLIDEAN, Norm, SquaredEuclidean
from ._reference import Against
from ._terms import Terms


class Embedded(VectorMetric):
    """`norm` between embedded rows. Prototypes are embedded and packed once."""

    symmetric = continuous = True
    norm: Norm

    def embed(self, rows: Array, n_jobs: int | None) -> Array:
        """From clean floats to clean floats."""
        raise NotImplementedError

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        return self._source(*kernels.as_floats(rows, columns))

    def _source(self, rows: Array, columns: Array) -> Source:
        embedded = self.embed(rows, None)
        return self.norm.norms(embedded, embedded if columns is rows else self.embed(columns, None))

    def _bind(self, rows: Array, columns: Array, labels: Array | None, n_jobs: int | None) -> Dissimilarities:
        embedded = self.embed(rows, n_jobs)
        return self.norm._bind(embedded, embedded if columns is rows else self.embed(columns, n_jobs), None, n_jobs)

    def _prepare(self, columns: Array, labels: Array | None) -> Against:
        against = self.norm._prepare(self.embed(columns, 1), None)
        return lambda rows, n_jobs: against(self.embed(rows, n_jobs), n_jobs)


class Mapped(Embedded):
    """The Euclidean distance between `linear_map(x)` and `linear_map(z)`. `metric="auto"` learns one."""

    def __init__(self, linear_map: LinearMap, squared: bool = False) -> None:
        self.linear_map = linear_map
        self.squared = squared

    @property
    def norm(self) -> Norm:  # type: ignore[override]
        return SquaredEuclidean() if self.squared else EUCLIDEAN

    def embed(self, rows: Array, n_jobs: int | None) -> Array:
        return map_rows([self.linear_map.compiled], rows, n_jobs)

    def _terms(self) -> Terms:
        return Terms(replace(self.linear_map, matrix=None), 2, 1 if self.squared else 2, self.linear_map.matrix)
