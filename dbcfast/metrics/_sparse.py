"""Norms between sparse rows."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._base import Array
from .._core import kernels
from .._core.sweep import Source
from .._data.sparse import as_csr, as_finite_csr
from .._search.dissimilarities import Dissimilarities
from ._base import VectorMetric
from ._reference import Against, Reference, check_widths, lazily


class SparseNorm(NamedTuple):
    """The total of the differences' squares or magnitudes, and then its root or its quotient by `divisor`."""

    squares: bool
    rooted: bool = False
    divisor: float = 1.0

    def rows(self, X: Any) -> kernels.SparseRows:
        """As prototypes, they are indexed at their first use."""
        return kernels.SparseRows(X, self.squares)

    def source(self, rows: kernels.SparseRows, columns: kernels.SparseRows, single: bool = False) -> Source:
        return kernels.SparseNorms(rows, columns, self.rooted, self.divisor, single)


class TakesSparse(VectorMetric):
    """If either side is sparse, and there is a `sparse_norm`, both are measured as sparse rows."""

    @property
    def sparse_norm(self) -> SparseNorm | None:
        return None

    @property
    def takes_sparse(self) -> bool:
        # A user's subclass that measures in its own way expects dense rows.
        return self.sparse_norm is not None and type(self)._bind is not VectorMetric._bind

    def _sparse_rows(self, X: Any) -> kernels.SparseRows:
        assert self.sparse_norm is not None
        return self.sparse_norm.rows(as_csr(X))

    def check(self, X: Any, name: str) -> Array:
        if type(X) is not np.ndarray and sparse.issparse(X) and self.takes_sparse:
            return as_finite_csr(X, name)
        return self.kind.check(X, name)

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        if isinstance(rows, np.ndarray) and isinstance(columns, np.ndarray):
            return super().bind(rows, columns, labels, n_jobs)
        return self._against_sparse(rows, columns, self._sparse_rows(columns), n_jobs)

    def prepare(self, prototypes: Array, labels: Array | None = None) -> Reference:
        dense = super().prepare
        if not self.takes_sparse:
            return dense(prototypes, labels)

        def prepared(is_dense: bool) -> Against:
            if is_dense:
                return dense(prototypes, labels).against
            indexed = self._sparse_rows(prototypes)
            return lambda rows, n_jobs: self._against_sparse(rows, prototypes, indexed, n_jobs)

        are_dense = isinstance(prototypes, np.ndarray)
        return Reference(lazily(prototypes, lambda rows: are_dense and isinstance(rows, np.ndarray), prepared))

    def _against_sparse(
        self, rows: Any, columns: Any, indexed: kernels.SparseRows, n_jobs: int | None
    ) -> Dissimilarities:
        assert self.sparse_norm is not None
        check_widths(rows, columns)
        own, single = indexed if rows is columns else self._sparse_rows(rows), rows.dtype == columns.dtype == np.float32
        return Dissimilarities(self.sparse_norm.source(own, indexed, single), rows is columns, n_jobs)
