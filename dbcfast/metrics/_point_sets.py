"""Metrics between point sets."""

from typing import Any, Self

from .._base import Array
from .._base.model import State
from .._base.parameters import check_choice, check_number
from .._core import kernels
from .._core.sweep import Source
from .._data.sequences import PointSets
from ._sequences import SequenceMetric

# What the sum of the two directions is multiplied by. At 0, the larger is taken.
_SUM_FACTORS = {"max": 0, "modified": 0, "mean": 0.5, "chamfer": 1}


class Hausdorff(SequenceMetric):
    """Distance between point sets, from each point's Euclidean distance to the nearest point of the other set.

    Values are within 1e-12 (float64) or 1e-4 (float32) of the truth, relatively.

    Parameters
    ----------
    variant : "max", "modified", "mean" or "chamfer", default="max"
        "max" takes the largest such distance, in either direction. "modified" takes the mean in each direction, and
        then the larger. "mean" averages the two means, as is usual for multiple-instance bags. "chamfer" adds them.
    directed : bool, default=False
        Use only the direction from the object to the prototype.
    masks : bool or "outlines", optional
        Whether each object is an image or a volume, whose points are the positions of its cells that are not 0.
        With "outlines", only those that touch a 0 or the border count, as is usual for segmentations.
        Unset, objects are lists of points, and are refused if they look like masks, or like one point to a column.
    percentile : float from 0 to 100, default=100
        For "max": that percentile of the distances in each direction, as NumPy interpolates it, and then the larger.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> pairwise([[[0, 0], [3, 4]]], [[[0, 0]]], Hausdorff("modified"))
    array([[2.5]])
    """

    kind = PointSets

    def __init__(
        self, variant: str = "max", directed: bool = False, *, masks: bool | str | None = None, percentile: float = 100
    ) -> None:
        self.variant = variant
        self.directed = directed
        self.masks = masks
        self.percentile = percentile

    def __setstate__(self, state: State) -> None:
        # Format 1 knew only points.
        super().__setstate__({"masks": False, "percentile": 100} | state)

    def check(self, X: Any, name: str) -> Array:
        return PointSets.check_masks(X, name) if self.masks else super().check(X, name)

    def _read_together(self, sides: dict[str, Any]) -> tuple[Self, list[Array]]:
        check_choice(self.masks, "masks", (None, False, True, "outlines"))
        metric, checked = super()._read_together(sides)
        if self.masks is None and PointSets.look_like_masks(checked):
            raise ValueError(
                f"Each object has shape {checked[0][0].shape} and only two values. If they are images, use "
                "Hausdorff(masks=True). If each row is a point, use Hausdorff(masks=False)."
            )
        if self.masks is None and PointSets.look_transposed(checked):
            raise ValueError(
                f"Each point set has shape {checked[0][0].shape}. If each column is a point, transpose the sets. "
                "If each row is, use Hausdorff(masks=False)."
            )
        return metric, checked

    @property
    def symmetric(self) -> bool:
        return not self.directed

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        check_choice(self.variant, "variant", tuple(_SUM_FACTORS))
        check_choice(self.directed, "directed", (False, True))
        quantile = check_number(self.percentile, "percentile", 0, 100) / 100
        if quantile < 1 and self.variant != "max":
            raise ValueError(f"A percentile needs variant='max', not {self.variant!r}.")
        if self.masks:
            rows, columns = (PointSets.of_masks(side, self.masks == "outlines") for side in (rows, columns))
        rows, columns = PointSets.matched(rows, columns)
        return kernels.PointSets(
            rows, columns, self.variant != "max", quantile, _SUM_FACTORS[self.variant], self.directed
        )
