"""Metrics on the angle between two rows."""

from typing import Any, ClassVar

import numpy as np

from .._base import Array
from .._base.parameters import check_weights
from .._core import kernels
from .._core.sweep import Source
from .._data.sparse import as_csr, unit_rows
from ._embedded import Embedded
from ._norms import Norm
from ._sparse import SparseNorm, TakesSparse

_SQUARES = kernels.Term.SQUARES


class _HalfSquare(Norm):
    """Half the squared chord is 1 - cos, without the cancellation at small angles."""

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        return kernels.Norms(rows, columns, _SQUARES, 1, False, 2)


class Cosine(TakesSparse, Embedded):
    """1 - cos(angle). A zero vector is at 1 from every other vector, and at 0 from another zero vector.

    Parameters
    ----------
    w : array of shape (d,), optional
        What each feature counts for. Without it, rows may be sparse.
    """

    norm = _HalfSquare()
    centred: ClassVar[bool] = False
    w: Any = None
    # A row without a direction gets this in a column of its own.
    _undefined = 1.0

    def __init__(self, w: Any = None) -> None:
        self.w = w

    @property
    def sparse_norm(self) -> SparseNorm | None:
        return None if self.centred or self.w is not None else SparseNorm(squares=True, divisor=2)

    def _sparse_rows(self, X: Any) -> kernels.SparseRows:
        return kernels.SparseRows(unit_rows(as_csr(X)), True)

    def embed(self, rows: Array, n_jobs: int | None) -> Array:
        if self.w is None:
            return kernels.normalise(rows, self.centred, self._undefined)
        w = check_weights(self.w, rows.shape[1])
        moved = rows.astype(np.float64)
        if self.centred:
            moved -= moved[:, [w.argmax()]]
            moved -= np.sum(moved * (w / w.sum()), axis=1, keepdims=True)
        return kernels.normalise((moved * np.sqrt(w / w.max())).astype(rows.dtype), False, self._undefined)


class Correlation(Cosine):
    """1 - Pearson's r. A constant vector is at 1 from every other vector, and at 0 from another constant one."""

    centred = True
