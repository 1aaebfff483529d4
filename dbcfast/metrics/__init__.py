"""Ways to compare two objects.

Wherever a metric is wanted, pass a `Metric`, a callable `f(a, b)`, or one of the names in `NAMES`.
"""

from .._core.sweep import Source
from ._angles import Correlation, Cosine
from ._base import Metric, VectorMetric, block_source
from ._bits import Dice, Hamming, Jaccard, RogersTanimoto, RussellRao, SokalSneath, Yule
from ._combined import Combined
from ._counts import Aitchison, BrayCurtis, Canberra
from ._elastic import ADTW, DTW, ERP, LCSS, MSM, TWE, Frechet
from ._function import Function
from ._gaps import Gower
from ._mahalanobis import Mahalanobis
from ._ngram import NGram
from ._norms import Minkowski, SquaredEuclidean, StandardizedEuclidean
from ._pieces import Pieces
from ._point_sets import Hausdorff
from ._sphere import Haversine
from ._strings import JaroWinkler
from ._table import NAMES, MetricLike

__all__ = [
    "ADTW",
    "DTW",
    "ERP",
    "LCSS",
    "MSM",
    "NAMES",
    "TWE",
    "Aitchison",
    "BrayCurtis",
    "Canberra",
    "Combined",
    "Correlation",
    "Cosine",
    "Dice",
    "Frechet",
    "Function",
    "Gower",
    "Hamming",
    "Hausdorff",
    "Haversine",
    "Jaccard",
    "JaroWinkler",
    "Mahalanobis",
    "Metric",
    "MetricLike",
    "Minkowski",
    "NGram",
    "Pieces",
    "RogersTanimoto",
    "RussellRao",
    "SokalSneath",
    "Source",
    "SquaredEuclidean",
    "StandardizedEuclidean",
    "VectorMetric",
    "Yule",
    "block_source",
]
