"""Metrics between point sets."""

from .._base import Array
from .._base.parameters import check_choice
from .._core import kernels
from .._core.sweep import Source
from .._data.sequences import PointSets
from ._base import Metric


class Hausdorff(Metric):
    """Distance between point sets, from each point's Euclidean distance to the nearest point of the other set.

    Values are within 1e-12 (float64) or 1e-4 (float32) of the truth, relatively.

    Parameters
    ----------
    variant : "max", "modified" or "mean", default="max"
        "max" takes the largest such distance, in either direction. "modified" takes the mean in each direction, and
        then the larger. "mean" averages the two means, as is usual for multiple-instance bags.
    directed : bool, default=False
        Use only the direction from the object to the prototype.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> pairwise([[[0, 0], [3, 4]]], [[[0, 0]]], Hausdorff("modified"))
    array([[2.5]])
    """

    kind = PointSets

    def __init__(self, variant: str = "max", directed: bool = False) -> None:
        self.variant = variant
        self.directed = directed

    @property
    def symmetric(self) -> bool:
        return not self.directed

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        check_choice(self.variant, "variant", ("max", "modified", "mean"))
        rows, columns = PointSets.matched(rows, columns)
        return kernels.PointSets(rows, columns, self.variant != "max", self.variant == "mean", self.directed)
