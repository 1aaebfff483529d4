"""The one table of named metrics. A contract suite tests every row, and every trait that it claims."""

import reprlib
from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any, NamedTuple

from sklearn.base import clone

from .._base.parameters import is_compiled
from ._angles import Correlation, Cosine
from ._base import Metric
from ._bits import Dice, Hamming, Jaccard, RogersTanimoto, RussellRao, SokalSneath, Yule
from ._counts import Aitchison, BrayCurtis, Canberra, JensenShannon
from ._elastic import ADTW, DTW, ERP, LCSS, MSM, TWE, Frechet
from ._function import Function
from ._gaps import Gower, NanEuclidean
from ._mahalanobis import Mahalanobis
from ._ngram import NGram
from ._norms import Median, Minkowski, SquaredEuclidean, StandardizedEuclidean
from ._pieces import Pieces
from ._point_sets import Hausdorff
from ._precomputed import Precomputed
from ._sphere import Haversine
from ._strings import JaroWinkler, Levenshtein, NormalizedLevenshtein

type MetricLike = str | Metric | Callable[[Any, Any], float]


class Entry(NamedTuple):
    """The metric's class holds the traits that users' metrics have too: its kind of objects, symmetry and cost."""

    names: tuple[str, ...]
    metric: Metric
    # Scaling the objects by s scales the values by s ** degree. None if they cannot be scaled.
    degree: int | None
    obeys_triangle: bool = False
    # Whether NaN or infinity spoils every cell that it enters, so that a finite result vouches for the input.
    spreads_nan: bool = False
    # The parameter that the name stands for, and so does not take.
    fixed: str | None = None


TABLE = [
    Entry(("euclidean", "l2"), Minkowski(2), degree=1, obeys_triangle=True, spreads_nan=True, fixed="p"),
    Entry(("sqeuclidean",), SquaredEuclidean(), degree=2, spreads_nan=True),
    Entry(("cityblock", "manhattan", "l1"), Minkowski(1), degree=1, obeys_triangle=True, spreads_nan=True, fixed="p"),
    Entry(("chebyshev",), Minkowski(inf), degree=1, obeys_triangle=True, fixed="p"),
    Entry(("minkowski",), Minkowski(), degree=1, obeys_triangle=True, spreads_nan=True),
    Entry(("seuclidean",), StandardizedEuclidean(), degree=0, obeys_triangle=True),
    Entry(("cosine",), Cosine(), degree=0, spreads_nan=True),
    Entry(("correlation",), Correlation(), degree=0, spreads_nan=True),
    Entry(("hamming",), Hamming(), degree=0, obeys_triangle=True),
    Entry(("median",), Median(), degree=1),
    Entry(("mahalanobis",), Mahalanobis(), degree=0, obeys_triangle=True),
    Entry(("braycurtis",), BrayCurtis(), degree=0),
    Entry(("canberra",), Canberra(), degree=0, obeys_triangle=True),
    Entry(("jensenshannon",), JensenShannon(), degree=0, obeys_triangle=True),
    Entry(("aitchison",), Aitchison(), degree=0, obeys_triangle=True),
    Entry(("haversine",), Haversine(), degree=None, obeys_triangle=True),
    Entry(("nan_euclidean",), NanEuclidean(), degree=1),
    Entry(("gower",), Gower(), degree=0),
    Entry(("jaccard", "tanimoto"), Jaccard(), degree=0, obeys_triangle=True),
    Entry(("dice",), Dice(), degree=0),
    Entry(("rogerstanimoto",), RogersTanimoto(), degree=0, obeys_triangle=True),
    Entry(("russellrao",), RussellRao(), degree=0, obeys_triangle=True),
    Entry(("sokalsneath",), SokalSneath(), degree=0, obeys_triangle=True),
    Entry(("yule",), Yule(), degree=0),
    Entry(("hausdorff",), Hausdorff(), degree=1, obeys_triangle=True),
    Entry(("modified_hausdorff",), Hausdorff("modified"), degree=1, fixed="variant"),
    Entry(("chamfer",), Hausdorff("chamfer"), degree=1, fixed="variant"),
    Entry(("dtw",), DTW(), degree=1),
    Entry(("adtw",), ADTW(), degree=None),
    Entry(("msm",), MSM(), degree=None, obeys_triangle=True),
    Entry(("twe",), TWE(), degree=None, obeys_triangle=True),
    Entry(("erp",), ERP(), degree=1, obeys_triangle=True),
    Entry(("lcss",), LCSS(), degree=None),
    Entry(("frechet",), Frechet(), degree=1, obeys_triangle=True),
    Entry(("series",), Pieces(), degree=None),
    Entry(("levenshtein",), Levenshtein(), degree=None, obeys_triangle=True),
    Entry(("normalized_levenshtein",), NormalizedLevenshtein(), degree=None),
    Entry(("jaro_winkler",), JaroWinkler(), degree=None),
    Entry(("ngram",), NGram(), degree=None),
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
    if not (callable(metric) or is_compiled(metric)) or isinstance(metric, type):
        raise TypeError(f"metric must be a name, a Metric instance or a callable f(a, b), not {reprlib.repr(metric)}.")
    return Function(metric)


def with_keywords(metric: MetricLike, keywords: dict[str, Any]) -> Metric:
    """`as_metric`, where a name takes the parameters of its class, and a function further arguments."""
    measure = as_metric(metric)
    if isinstance(metric, str):
        fixed = next(entry.fixed for entry in TABLE if metric in entry.names)
        known = [name for name in measure.get_params() if name != fixed]
        if unknown := [name for name in keywords if name not in known]:
            raise TypeError(
                f"The metric {metric!r} takes no keyword {unknown[0]!r}. It takes: {', '.join(known) or 'none'}."
            )
        return clone(measure).set_params(**keywords)
    if measure is metric or is_compiled(metric):
        raise TypeError(
            f"Keywords such as {next(iter(keywords))!r} go only with a metric's name, or a Python function."
        )
    return Function(partial(measure.function, **keywords))


def traits_of(metric: Any) -> Metric:
    """The metric that a parameter, valid or not, stands for, as far as its kind of input goes."""
    metric = NAMES.get(metric) if isinstance(metric, str) else metric
    return metric if isinstance(metric, Metric) else Metric()


def is_pairwise(metric: Any) -> bool:
    """Whether a parameter, valid or not, means that X has a column for each training object."""
    return traits_of(metric).kind.is_pairwise
