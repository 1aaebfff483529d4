"""Dissimilarities between two collections, as a matrix or as nearest neighbours."""

from typing import Any

import numpy as np

from ._base import Array
from ._base.parameters import check_count
from ._core import kernels
from ._core.threads import check_n_jobs
from ._search.dissimilarities import Dissimilarities
from .metrics import MetricLike
from .metrics._table import TABLE, as_metric, with_keywords

_SPREAD_NAN: dict[str, Any] = {name: entry.metric for entry in TABLE if entry.spreads_nan for name in entry.names}


def pairwise(
    X: Any,
    Y: Any = None,
    metric: MetricLike = "euclidean",
    *,
    out: Array | None = None,
    n_jobs: int | None = None,
    **keywords: Any,
) -> Array:
    """The dissimilarity of every object in X to every object in Y.

    Parameters
    ----------
    X : collection of n objects
        Rows of numbers, sets, point sets, series, strings, or anything that a callable compares.
    Y : collection of m objects, optional
        The reference side. By default X itself, which takes half the work under a symmetric metric.
    metric : str, Metric or callable, default="euclidean"
        See `dbcfast.metrics`.
    out : ndarray of shape (n, m), optional
        Where to write the result, for example a memmap.
    n_jobs : int, optional
        Threads. By default every core that the process may use. The result does not depend on it.
    **keywords
        For a name, the parameters of its class, such as `p`, `w`, `window` or `packed`. For a function, its further
        arguments.

    Returns
    -------
    ndarray of shape (n, m)
        float32 if both sides are, else float64.

    Examples
    --------
    >>> pairwise([[0, 0], [3, 4]], [[0, 0]])
    array([[0.],
           [5.]])
    >>> pairwise(["kitten"], ["sitting", "mitten"], metric="levenshtein")
    array([[3., 1.]])
    """
    if n_jobs is not None:
        check_n_jobs(n_jobs)
    if out is None and not keywords and type(metric) is str and metric in _SPREAD_NAN and kernels.is_skinny_pair(X, Y):
        # Checking the long side would take as long as measuring it. If the result is finite, so was the input.
        result = Dissimilarities(_SPREAD_NAN[metric]._source(X, Y), False, n_jobs).fill()
        if kernels.is_clean_matrix(result):
            return result
    D, rows, columns = _bind(X, Y, metric, n_jobs, keywords)
    if out is None:
        return D.fill()
    _check_out(out, D, [side for side in (rows, columns, X, Y) if isinstance(side, np.ndarray)])
    if out.flags.carray:
        return D.fill(out)
    for some_rows, block in D.blocks():
        out[some_rows] = block
    return out


def nearest(
    X: Any, Y: Any = None, k: int = 1, metric: MetricLike = "euclidean", *, n_jobs: int | None = None, **keywords: Any
) -> tuple[Array, Array]:
    """The k objects of Y nearest to each object of X, without holding the matrix.

    Parameters
    ----------
    X : collection of n objects
    Y : collection of m objects, optional
        By default X itself, with each object left out of its own neighbours.
    k : int, default=1
    metric : str, Metric or callable, default="euclidean"
    n_jobs : int, optional
        Threads, as in `pairwise`.
    **keywords
        For the metric, as in `pairwise`.

    Returns
    -------
    dissimilarities, indices : ndarray of shape (n, k)
        Nearest first, with the values that `pairwise` gives. Ties go to the lowest index.

    Examples
    --------
    >>> dissimilarities, indices = nearest([[0.0], [1.0], [3.0]])
    >>> dissimilarities.ravel(), indices.ravel()
    (array([1., 1., 2.]), array([1, 0, 1]))
    """
    k = check_count(k, "k")
    check_n_jobs(n_jobs)
    D = _bind(X, Y, metric, n_jobs, keywords)[0]
    return D.nearest_others(k) if Y is None else D.nearest(k)


def _bind(
    X: Any, Y: Any, metric: MetricLike, n_jobs: int | None, keywords: dict[str, Any]
) -> tuple[Dissimilarities, Array, Array]:
    if type(Y) is not np.ndarray and (isinstance(Y, str) or callable(Y)):
        raise TypeError(f"The second argument is Y, the other objects. To choose a metric, write metric={Y!r:.60}.")
    measure = with_keywords(metric, keywords) if keywords else as_metric(metric)
    measure, sides = measure._read_together({"X": X} if Y is None or Y is X else {"X": X, "Y": Y})
    rows, columns = sides[0], sides[-1]
    return measure.fitted(columns).bind(rows, columns, None, n_jobs), rows, columns


def _check_out(out: Any, D: Dissimilarities, inputs: list[Array]) -> None:
    if not isinstance(out, np.ndarray) or out.dtype != D.dtype:
        found = out.dtype if isinstance(out, np.ndarray) else type(out).__name__
        raise TypeError(f"out must be a NumPy array of {D.dtype.__name__} for this input, not {found}.")
    if out.shape != D.shape:
        raise ValueError(f"out must have shape {D.shape}, not {out.shape}.")
    if not out.flags.writeable:
        raise ValueError("out is read-only.")
    members = [member for side in inputs if side.dtype == object for member in side if isinstance(member, np.ndarray)]
    if any(np.shares_memory(out, array) for array in inputs + members):
        raise ValueError("out overlaps X or Y, which would be overwritten while they are read.")
