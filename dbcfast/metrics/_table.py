"""The one table of named metrics. A contract suite tests every row, and every trait that it claims."""

import reprlib
from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

from ._angles import Correlation, Cosine
from ._base import Metric
from ._elastic import DTW
from ._function import Function
from ._mahalanobis import Mahalanobis
from ._norms import Hamming, Median, Minkowski, SquaredEuclidean
from ._point_sets import Hausdorff
from ._precomputed import Precomputed
from ._strings import Levenshtein

MetricLike = str | Metric | Callable[[Any, Any], float]


class Entry(NamedTuple):
    """The metric's class holds the traits that users' metrics have too: its kind of objects, symmetry and cost."""

    names: tuple[str, ...]
    metric: Metric
    # Scaling the objects by s scales the values by s ** degree. None if they cannot be scaled.
    degree: int | None
    obeys_triangle: bool = False
    # Whether NaN or infinity spoils every cell that it enters, so that a finite result vouches for the input.
    spreads_nan: bool = False


TABLE = [
    Entry(("euclidean", "l2"), Minkowski(2), degree=1, obeys_triangle=True, spreads_nan=True),
    Entry(("sqeuclidean",), SquaredEuclidean(), degree=2, spreads_nan=True),
    Entry(("cityblock", "manhattan", "l1"), Minkowski(1), degree=1, obeys_triangle=True, spreads_nan=True),
    Entry(("chebyshev",), Minkowski(inf), degree=1, obeys_triangle=True),
    Entry(("cosine",), Cosine(), degree=0, spreads_nan=True),
    Entry(("correlation",), Correlation(), degree=0, spreads_nan=True),
    Entry(("hamming",), Hamming(), degree=0, obeys_triangle=True),
    Entry(("median",), Median(), degree=1),
    Entry(("mahalanobis",), Mahalanobis(), degree=0, obeys_triangle=True),
    Entry(("hausdorff",), Hausdorff(), degree=1, obeys_triangle=True),
    Entry(("modified_hausdorff",), Hausdorff("modified"), degree=1),
    Entry(("dtw",), DTW(), degree=1),
    Entry(("levenshtein",), Levenshtein(), degree=None, obeys_triangle=True),
    Entry(("precomputed",), Precomputed(), degree=1),
]

NAMES: dict[str, Metric] = {name: entry.metric for entry in TABLE for name in entry.names}


def as_metric(metric: MetricLike) -> Metric:
    """The `Metric` that a name or a callable stands for. It may be shared, so it must not be changed."""
    if isinstance(metric, str):
        if metric not in NAMES:
            raise ValueError(f"Unknown metric {metric!r}. The known metrics are: {', '.join(NAMES)}.")
        return NAMES[metric]
    if isinstance(metric, Metric):
        return metric
    if not callable(metric) or isinstance(metric, type):
        raise TypeError(f"metric must be a name, a Metric instance or a callable f(a, b), not {reprlib.repr(metric)}.")
    return Function(metric)


def is_pairwise(metric: Any) -> bool:
    """Whether a parameter, valid or not, means that X has a column for each training object."""
    metric = NAMES.get(metric) if isinstance(metric, str) else metric
    return isinstance(metric, Metric) and metric.kind.is_pairwise
