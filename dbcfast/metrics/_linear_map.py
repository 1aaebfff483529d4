"""A linear map of rows of numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._base import Array
from .._base.model import Record
from .._core import kernels

_UNBOUNDED = np.array([[-np.inf], [np.inf]])


@dataclass
class LinearMap(Record):
    """z = (x - centre) / scale, and then z @ matrix.T if there is a matrix.

    With `shrink`, the matrix's rows are orthonormal directions, and z loses the share `shrink[i]` of its length
    along the i-th. That form needs no d x d array. A feature whose scale is infinite is ignored.
    With `bounds`, each feature is first clipped to lie between `bounds[0]` and `bounds[1]`.
    """

    centre: Array
    scale: Array
    matrix: Array | None = None
    shrink: Array | None = None
    bounds: Array | None = None

    former_names = (("unit", "scale"),)

    @property
    def limits(self) -> Array:
        """`bounds`, or infinite ones."""
        return _UNBOUNDED.repeat(len(self.scale), axis=1) if self.bounds is None else self.bounds

    @cached_property
    def compiled(self) -> kernels.Map:
        back = None if self.matrix is None or self.shrink is None else self.matrix.T * self.shrink
        parts = (self.centre, self.scale, self.limits, self.matrix, back)
        return kernels.Map(*(None if part is None else kernels.as_floats(part, part, False)[0] for part in parts))  # type: ignore[arg-type]

    def __call__(self, rows: Array, n_jobs: int | None = None) -> Array:
        """Any rows of numbers, mapped in float64."""
        return kernels.map_rows([self.compiled], np.require(rows, np.float64, ["C", "A", "E"]), n_jobs)


def map_rows(maps: list[kernels.Map], rows: Array, n_jobs: int | None) -> Array:
    """Clean rows under each map in turn, stacked, in their own precision."""
    mapped = kernels.map_rows(maps, rows, n_jobs)
    if not kernels.is_clean_matrix(mapped):
        raise ValueError(f"X lies so far outside the training data that its distances overflow {rows.dtype}.")
    return mapped
