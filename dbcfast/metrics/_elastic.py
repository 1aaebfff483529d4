"""Metrics that align two series in time."""

import sys

from .._base import Array
from .._base.parameters import check_count
from .._core import kernels
from .._core.sweep import Source
from .._data.sequences import Series
from ._base import Metric


class DTW(Metric):
    """Dynamic time warping: the root of the least sum of squared differences along a warping path.

    Each series has shape (length,) or (length, channels). Lengths may differ.

    Parameters
    ----------
    window : int, optional
        The Sakoe-Chiba radius: steps i and j may be matched only if abs(i - j) <= window. For unequal lengths the
        band widens on one side by their difference. 0 gives the Euclidean distance of equally long series.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> pairwise([[0, 1, 2]], [[0, 0, 1, 2], [0, 1, 4]], DTW())
    array([[0., 2.]])
    """

    kind = Series
    symmetric = True

    def __init__(self, window: int | None = None) -> None:
        self.window = window

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        window = sys.maxsize if self.window is None else min(check_count(self.window, "window", 0), sys.maxsize)
        return kernels.Series(*Series.matched(rows, columns), window)
