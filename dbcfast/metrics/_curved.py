"""City block between rows in which each feature has passed through a rising broken line."""

from .._base import Array
from .._core import kernels
from ._embedded import Embedded
from ._norms import Minkowski
from ._terms import Terms

CITY_BLOCK = Minkowski(1)


class Curved(Embedded):
    """Feature k rises at `slopes[p, k]` between `knots[p, k]` and `knots[p + 1, k]`, and is flat beyond its ends.

    The heights are bounded, so they are measured in float32.
    """

    norm = CITY_BLOCK

    def __init__(self, knots: Array, slopes: Array) -> None:
        self.knots = knots
        self.slopes = slopes

    def embed(self, rows: Array, n_jobs: int | None) -> Array:
        return kernels.curve_rows(rows, self.knots, self.slopes, n_jobs)

    def _terms(self) -> Terms:
        return Terms(lambda rows: self.embed(rows, 1), 1, 1)
