"""Metrics that align two series in time."""

import sys
from typing import Any, Self

from .._base import Array
from .._base.model import State
from .._base.parameters import check_choice, check_count
from .._core import kernels
from .._core.sweep import Source
from .._data.sequences import Series
from ._sequences import SequenceMetric


class DTW(SequenceMetric):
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

    kind = Series
    symmetric = True

    layout_: tuple[bool, int] | None = None

    def __init__(self, window: int | None = None, *, channels_first: bool | None = None) -> None:
        self.window = window
        self.channels_first = channels_first

    def __setstate__(self, state: State) -> None:
        # Format 1 knew one layout.
        super().__setstate__({"channels_first": False} | state)

    def _read_together(self, sides: dict[str, Any]) -> tuple[Self, list[Array]]:
        check_choice(self.channels_first, "channels_first", (None, False, True))
        metric, checked = super()._read_together(sides)
        is_framed = metric.columns_ and self.channels_first is None
        metric.layout_ = self.layout_ or Series.layout(checked, False if is_framed else self.channels_first)
        return metric, checked

    def check(self, X: Any, name: str) -> Array:
        """A frame's columns are its channels, whichever way round arrays are."""
        items = Series.items(X, name)
        if self.layout_ is not None and getattr(items, "shape", ())[1:] == (1,) and items.dtype != object:
            raise ValueError(f"{name} would be {len(items)} series of one step each. For one series, pass [{name}].")
        series = super().check(items, name)
        is_first = self.channels_first if self.layout_ is None else self.layout_[0]
        return Series.framed_by_channel(series, items) if is_first else series

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        window = sys.maxsize if self.window is None else min(check_count(self.window, "window", 0), sys.maxsize)
        layout = self.layout_ or Series.layout([rows, columns], self.channels_first)
        return kernels.Series(*Series.matched(Series.by_step(rows, *layout), Series.by_step(columns, *layout)), window)
