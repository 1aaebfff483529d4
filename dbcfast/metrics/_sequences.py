"""What the metrics on series and on point sets share."""

import copy
import operator
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from .._base import Array
from .._base.parameters import check_choice
from .._data.frame import column_names, first_row, in_order
from .._data.sequences import Sequences, Series, names_within
from ._base import Metric


class SequenceMetric(Metric):
    """If the first objects that it reads are frames, the columns of all others are matched to theirs by name."""

    kind: ClassVar[type[Sequences]]
    columns_: list[str] | None = None

    def check(self, X: Any, name: str) -> Array:
        return self.kind.check(X, name, self.columns_)

    def _read_together(self, sides: dict[str, Any]) -> tuple[Self, list[Array]]:
        metric, items = copy.copy(self), {name: self.kind.items(X, name) for name, X in sides.items()}
        metric.columns_ = next(filter(None, map(names_within, items.values())), self.columns_)
        return metric, [metric.check(X, name) for name, X in items.items()]


class SeriesMetric(SequenceMetric):
    """It remembers which axis of a series holds the channels, and how many there are."""

    kind = Series
    symmetric = True
    channels_first: bool | None
    layout_: tuple[bool, int] | None = None
    # If the first objects were the rows of an array or a frame: its columns' names, or else numbers.
    steps_: Sequence[Any] = ()

    def _layout(self, sides: list[Array]) -> tuple[bool, int]:
        if self.layout_ is not None:
            return self.layout_
        is_framed = self.columns_ and self.channels_first is None
        return Series.layout(sides, False if is_framed else self._channels_first(sides), type(self).__name__)

    def _channels_first(self, sides: list[Array]) -> bool | None:
        return self.channels_first

    def _read_together(self, sides: dict[str, Any]) -> tuple[Self, list[Array]]:
        check_choice(self.channels_first, "channels_first", (None, False, True))
        metric, checked = super()._read_together(sides)
        metric.layout_ = metric._layout(checked)
        metric.steps_ = self.steps_ or _steps_of(next(iter(sides.values())))
        return metric, checked

    def check(self, X: Any, name: str) -> Array:
        """A frame's columns are its channels, whichever way round arrays are."""
        items = Series.items(self._with_known_steps(X, name), name)
        is_column = getattr(items, "shape", ())[1:] == (1,) and items.dtype != object
        if is_column and self.layout_ is not None and len(self.steps_) != 1:
            raise ValueError(f"{name} would be {len(items)} series of one step each. For one series, pass [{name}].")
        series = super().check(items, name)
        is_first = self.channels_first if self.layout_ is None else self.layout_[0]
        return Series.framed_by_channel(series, items) if is_first else series

    def _with_known_steps(self, X: Any, name: str) -> Any:
        """A frame that shares names with the first must be the same steps, or only end earlier or later."""
        known, names = self.steps_, column_names(X)
        if not (names and isinstance(known, list)) or set(names).isdisjoint(known) or not _steps_of(X):
            return X
        return X if all(map(operator.eq, names, known, strict=False)) else in_order(X, known, name)


def _steps_of(X: Any) -> Sequence[Any]:
    shape: Any = getattr(X, "shape", ())
    if len(shape) != 2 or not min(shape) or np.ndim(first_row(X)[0]):
        return ()
    return column_names(X) or range(shape[1])
