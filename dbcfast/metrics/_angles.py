"""Metrics on the angle between two rows."""

from typing import ClassVar

from .._base import Array
from .._core import kernels
from .._core.sweep import Source
from ._embedded import Embedded
from ._norms import Norm


class _HalfSquare(Norm):
    """Half the squared chord is 1 - cos, without the cancellation at small angles."""

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        return kernels.Norms(rows, columns, kernels.Term.SQUARES, 1, False, 2)


class Cosine(Embedded):
    """1 - cos(angle). A zero vector is at 1 from every other vector, and at 0 from another zero vector."""

    norm = _HalfSquare()
    centred: ClassVar[bool] = False

    def embed(self, rows: Array, n_jobs: int | None) -> Array:
        return kernels.normalise(rows, self.centred)


class Correlation(Cosine):
    """1 - Pearson's r. A constant vector is at 1 from every other vector, and at 0 from another constant one."""

    centred = True
