"""What the metrics on series and on point sets share."""

import copy
from typing import Any, ClassVar, Self

from .._base import Array
from .._data.sequences import Sequences, names_within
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
