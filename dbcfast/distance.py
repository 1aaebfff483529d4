"""SciPy's `cdist` and `pdist`, on our kernels. Change the import, and keep the rest of the program.

What the kernels do not take, such as a function, NaN under some metrics or a wrong keyword, goes to SciPy itself, so
the values and the errors are its own.
"""

import copy
from collections.abc import Callable
from math import nan
from typing import Any

import numpy as np
from scipy.spatial import distance as _scipy
from scipy.spatial.distance import squareform

from ._base import Array
from ._core import kernels, sweep
from ._data.centring import centre_classes
from ._data.dense import holds_bits
from ._matrix.lazy import LazyMatrix, empty_matrix
from .metrics._bits import Dice, Overlap
from .metrics._table import TABLE

__all__ = ["cdist", "pdist", "squareform"]

# From one or two arrays and some keywords to their source. It raises ValueError for what SciPy must decide.
_Bind = Callable[[tuple[Array, ...], dict[str, Any]], sweep.Source]
_SHORT_NAMES = {
    "braycurtis": "",
    "canberra": "",
    "chebyshev": "chebychev cheby cheb ch",
    "cityblock": "cblock cb c",
    "correlation": "co",
    "cosine": "cos",
    "dice": "",
    "euclidean": "euclid eu e",
    "hamming": "matching hamm ha h",
    "jaccard": "jacc ja j",
    "jensenshannon": "js",
    "mahalanobis": "mahal mah",
    "minkowski": "mi m pnorm",
    "rogerstanimoto": "",
    "russellrao": "",
    "seuclidean": "se s",
    "sokalsneath": "",
    "sqeuclidean": "sqe sqeuclid",
    "yule": "",
}
# Rows of up to so many bits are not worth packing.
_FEW_BITS = 32
_KEYWORDS = {"jensenshannon": set(), "mahalanobis": {"VI"}, "minkowski": {"p", "w"}, "seuclidean": {"V"}}


def _binder(name: str) -> _Bind:
    entry = next(entry for entry in TABLE if name in entry.names)
    usual: Any = copy.copy(entry.metric)
    usual._undefined = 0.0 if name in ("jaccard", "yule") else nan
    allowed, is_overlap, is_dice = _KEYWORDS.get(name, {"w"}), isinstance(usual, Overlap), isinstance(usual, Dice)
    estimated, is_hamming, spreads_nan = name in _ESTIMATES, name == "hamming", entry.spreads_nan

    def bind(sides: tuple[Array, ...], keywords: dict[str, Any]) -> sweep.Source:
        metric, A, B = usual, sides[0], sides[-1]
        if not (kernels.are_real_rows(A, B) and (not keywords or keywords.keys() <= allowed)):
            raise ValueError
        if keywords or estimated:
            metric = copy.copy(usual)
            vars(metric).update(keywords)
        if is_overlap:
            # SciPy's Dice multiplies values other than 0 and 1.
            if is_dice and not (holds_bits(A) and holds_bits(B)):
                raise ValueError
            return metric.source(A, B, None)
        if is_hamming and A.shape[1] > _FEW_BITS and A.dtype == B.dtype == bool:
            return metric.bind(A, B).source
        A, B = kernels.as_floats(A, B, False)
        if (keywords or not spreads_nan) and not (kernels.is_clean_matrix(A) and kernels.is_clean_matrix(B)):
            raise ValueError
        if estimated:
            keyword, estimate = _ESTIMATES[name]
            if getattr(metric, keyword) is None:
                setattr(metric, keyword, estimate(np.concatenate(sides, dtype=np.float64)))
            metric = metric.fitted(A)
        return metric._source(A, B)

    return bind


def _deviations(rows: Array, fewest: int) -> Array:
    if len(rows) < fewest:
        raise ValueError
    return centre_classes(rows, np.zeros(len(rows), np.intp), 1)[1] / (len(rows) - 1) ** 0.5


def _variances(rows: Array) -> Array:
    deviations = _deviations(rows, 2)
    return np.einsum("ij,ij->j", deviations, deviations)


def _inverse_covariance(rows: Array) -> Array:
    deviations = _deviations(rows, rows.shape[1] + 1)
    return np.linalg.inv(deviations.T @ deviations)


# SciPy estimates these from both sides together.
_ESTIMATES = {"seuclidean": ("V", _variances), "mahalanobis": ("VI", _inverse_covariance)}
_BINDERS = {name: _binder(name) for name in _SHORT_NAMES}
_BINDERS |= {short: _BINDERS[name] for name, shorts in _SHORT_NAMES.items() for short in shorts.split()}


def _source(sides: tuple[Array, ...], metric: Any, keywords: dict[str, Any]) -> sweep.Source | None:
    bind = isinstance(metric, str) and (_BINDERS.get(metric) or _BINDERS.get(metric.lower()))
    try:
        return bind(sides, keywords) if bind else None
    except TypeError, ValueError:
        return None


def _fits(out: Any, shape: tuple[int, ...], sides: tuple[Array, ...]) -> bool:
    is_plain = isinstance(out, np.ndarray) and out.dtype == np.float64 and out.shape == shape and out.flags.carray
    return is_plain and not any(np.may_share_memory(out, side) for side in sides)


def cdist(XA: Any, XB: Any, metric: Any = "euclidean", *, out: Array | None = None, **kwargs: Any) -> Array:
    """The distance of each row of XA to each row of XB, as `scipy.spatial.distance.cdist` gives it.

    It takes the same metrics and keywords, and uses every core that the process may use.

    Examples
    --------
    >>> cdist([[0, 0]], [[3, 4], [1, 1]], "minkowski", p=1, w=[1, 10])
    array([[43., 11.]])
    """
    sides = np.asarray(XA), np.asarray(XB)
    source = _source(sides, metric, kwargs)
    if source is None or not (out is None or _fits(out, (source.n_rows, source.n_columns), sides)):
        return _scipy.cdist(XA, XB, metric, out=out, **kwargs)
    if out is None and (small := sweep.small_matrix(source)) is not None:
        return small
    return LazyMatrix(source, XA is XB).fill(out)


def pdist(X: Any, metric: Any = "euclidean", *, out: Array | None = None, **kwargs: Any) -> Array:
    """The distance within each pair of rows, condensed as `scipy.spatial.distance.pdist` gives it.

    Examples
    --------
    >>> pdist([[0, 0], [3, 4], [3, 0]])
    array([5., 3., 4.])
    """
    sides = (np.asarray(X),)
    source = _source(sides, metric, kwargs)
    n_pairs = 0 if source is None else source.n_rows * (source.n_rows - 1) // 2
    if source is None or not (out is None or _fits(out, (n_pairs,), sides)):
        return _scipy.pdist(X, metric, out=out, **kwargs)
    if out is None:
        out = empty_matrix((n_pairs,), np.float64)
    sweep.reduce(source, kernels.Condensed(out, source.n_rows), None, None, None)
    return out
