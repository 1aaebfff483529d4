"""Stand-ins for a metric, under which a table is read but not measured."""

from typing import Any, ClassVar, Self

from .._base import Array
from .._data.objects import AnyRows, Objects
from .._data.table import Table
from ._base import Metric


class Unmeasured(Metric):
    """For a scheme that only draws rows."""

    kind: ClassVar[type[Objects]] = AnyRows
    costly = False

    def _check_parameters(self, objects: Objects, labels: Array) -> None:
        """It has none."""


class Unlearned(Unmeasured):
    """For `metric="auto"`, until the table has been encoded and its metrics are learned."""

    kind = Table

    def read(self, X: Any, name: str = "X") -> Objects:
        return Table.read(X, name)

    def _read_training(self, X: Any, names: list[Any] | None = None) -> tuple[Self, Objects]:
        return self, self.read(X)
