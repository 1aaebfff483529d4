"""Metrics that align two series in time."""

import sys
from typing import ClassVar

import numpy as np

from .._base import Array
from .._base.model import State
from .._base.parameters import check_count, check_number
from .._core import kernels
from .._core.sweep import Source
from .._data.objects import object_array
from .._data.sequences import Series
from ._sequences import SeriesMetric


class Elastic(SeriesMetric):
    """The cheapest alignment of two series. Each subclass has its own costs for the steps of one recurrence."""

    steps: ClassVar[kernels.Steps]

    def __init__(self, window: int | None = None, *, channels_first: bool | None = None) -> None:
        self.window = window
        self.channels_first = channels_first

    def _constants(self) -> tuple[float, ...]:
        return ()

    def _aligned(self, rows: Array, columns: Array, window: int) -> Source:
        return kernels.Series(rows, columns, self.steps, window, *self._constants())

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        window = sys.maxsize if self.window is None else min(check_count(self.window, "window", 0), sys.maxsize)
        layout = self._layout([rows, columns])
        return self._aligned(*Series.matched(Series.by_step(rows, *layout), Series.by_step(columns, *layout)), window)


class DTW(Elastic):
    """Dynamic time warping: the root of the least sum of squared differences along a warping path.

    Each series has shape (length,), (length, channels) or (channels, length). Lengths may differ, and NaN at the end
    is padding.

    Parameters
    ----------
    window : int, optional
        The Sakoe-Chiba radius: steps i and j may be matched only if abs(i - j) <= window. For unequal lengths the
        band widens on one side by their difference. 0 gives the Euclidean distance of equally long series.
    channels_first : bool, optional
        Whether a series has shape (channels, length), as in aeon and sktime. Unset, it is inferred where only one
        reading fits. Equal shapes are (length, channels), and are refused if that would be fewer steps than channels.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> pairwise([[0, 1, 2]], [[0, 0, 1, 2], [0, 1, 4]], DTW())
    array([[0., 2.]])
    """

    steps = kernels.Steps.DTW

    def __setstate__(self, state: State) -> None:
        # Format 1 knew one layout.
        super().__setstate__({"channels_first": False} | state)


class Frechet(Elastic):
    """The discrete Fréchet distance: the least, over warping paths, of the largest distance along one.

    The parameters are those of `DTW`.
    """

    steps = kernels.Steps.FRECHET


class ADTW(Elastic):
    """Amerced DTW (Herrmann and Webb): the least sum of squared differences and penalties, with no root.

    Parameters
    ----------
    window, channels_first
        As for `DTW`.
    warp_penalty : float, default=1.0
        The cost of each step off the diagonal.
    """

    steps = kernels.Steps.ADTW

    def __init__(
        self, window: int | None = None, *, warp_penalty: float = 1.0, channels_first: bool | None = None
    ) -> None:
        super().__init__(window, channels_first=channels_first)
        self.warp_penalty = warp_penalty

    def _constants(self) -> tuple[float, ...]:
        return (check_number(self.warp_penalty, "warp_penalty", 0),)


class LCSS(Elastic):
    """1 less the share of the shorter series that is in a longest common subsequence (Vlachos et al.).

    Parameters
    ----------
    window, channels_first
        As for `DTW`.
    epsilon : float, default=1.0
        Two points match if they are at most this far apart.
    """

    steps = kernels.Steps.LCSS

    def __init__(self, window: int | None = None, *, epsilon: float = 1.0, channels_first: bool | None = None) -> None:
        super().__init__(window, channels_first=channels_first)
        self.epsilon = epsilon

    def _constants(self) -> tuple[float, ...]:
        return (check_number(self.epsilon, "epsilon", 0),)


class ERP(Elastic):
    """Edit distance with a real penalty (Chen and Ng): a point that is not matched costs its distance from g.

    Parameters
    ----------
    window, channels_first
        As for `DTW`.
    g : float, default=0.0
        The same in every channel.
    """

    steps = kernels.Steps.ERP

    def __init__(self, window: int | None = None, *, g: float = 0.0, channels_first: bool | None = None) -> None:
        super().__init__(window, channels_first=channels_first)
        self.g = g

    def _constants(self) -> tuple[float, ...]:
        return (check_number(self.g, "g"),)


class MSM(Elastic):
    """Move-split-merge (Stefan, Athitsos and Das). Each channel is aligned by itself, and their costs are added.

    Parameters
    ----------
    window, channels_first
        As for `DTW`.
    c : float, default=1.0
        The cost of a split or a merge.
    """

    steps = kernels.Steps.MSM

    def __init__(self, window: int | None = None, *, c: float = 1.0, channels_first: bool | None = None) -> None:
        super().__init__(window, channels_first=channels_first)
        self.c = c

    def _constants(self) -> tuple[float, ...]:
        return (check_number(self.c, "c", 0),)

    def _aligned(self, rows: Array, columns: Array, window: int) -> Source:
        aligned, n_channels = super()._aligned, rows[0].shape[1]
        if n_channels == 1:
            return aligned(rows, columns, window)
        channels = [aligned(_channel(rows, k), _channel(columns, k), window) for k in range(n_channels)]
        return kernels.Sum(channels, [1] * n_channels, channels[0].single)


class TWE(Elastic):
    """Time warp edit distance (Marteau).

    Parameters
    ----------
    window, channels_first
        As for `DTW`.
    nu : float, default=0.001
        The stiffness: the cost of each step of time between matched points.
    lmbda : float, default=1.0
        The penalty for a deletion.
    """

    steps = kernels.Steps.TWE

    def __init__(
        self, window: int | None = None, *, nu: float = 0.001, lmbda: float = 1.0, channels_first: bool | None = None
    ) -> None:
        super().__init__(window, channels_first=channels_first)
        self.nu = nu
        self.lmbda = lmbda

    def _constants(self) -> tuple[float, ...]:
        nu = check_number(self.nu, "nu", 0)
        return nu + check_number(self.lmbda, "lmbda", 0), nu


def _channel(series: Array, k: int) -> Array:
    return object_array([np.ascontiguousarray(item[:, k : k + 1]) for item in series])
