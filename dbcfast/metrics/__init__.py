"""Ways to compare two objects.

Wherever a metric is wanted, pass a `Metric`, a callable `f(a, b)`, or one of the names in `NAMES`.
"""

from .._core.sweep import Source
from ._base import Metric, VectorMetric, block_source
from ._elastic import DTW
from ._function import Function
from ._mahalanobis import Mahalanobis
from ._norms import Minkowski
from ._point_sets import Hausdorff
from ._table import NAMES, MetricLike

__all__ = [
    "DTW",
    "NAMES",
    "Function",
    "Hausdorff",
    "Mahalanobis",
    "Metric",
    "MetricLike",
    "Minkowski",
    "Source",
    "VectorMetric",
    "block_source",
]
