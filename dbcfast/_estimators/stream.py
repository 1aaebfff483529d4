"""What `partial_fit` keeps while a stream is young, so that a few first rows do not decide the model for good."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._base.model import Record
from .._data.objects import Objects
from .._data.targets import Targets
from ..metrics._linear_map import LinearMap

# A model that was learned on the first number of rows, and on every class, is kept. So is any on the second.
_ENOUGH_ROWS, _MOST_ROWS = 2500, 20_000
_FAIR_SAMPLE = 100


@dataclass
class Stream(Record):
    """All the objects so far, as the `state` of each batch. The model was last learned on the first `n_learned`."""

    batches: list[dict[str, Any]]
    targets: Targets
    n_learned: int

    @classmethod
    def start(cls, objects: Objects, targets: Targets) -> Self | None:
        empty = cls([], targets, 0).learned()
        return empty and replace(empty, batches=[objects.state()])

    def objects(self, kind: type[Objects]) -> Objects:
        return kind.concat([kind(**state) for state in self.batches])

    def with_batch(self, objects: Objects, targets: Targets) -> Self:
        return type(self)([*self.batches, objects.state()], Targets.concat([self.targets, targets]), self.n_learned)

    def _n_classes_among(self, count: int) -> int:
        return len(np.unique(self.targets.labels[:count]))

    @property
    def is_due(self) -> bool:
        """Whether the rows have doubled, or have grown a little and brought a new class."""
        n = len(self.targets)
        has_new_class = self._n_classes_among(n) > self._n_classes_among(self.n_learned)
        return n >= (1.1 if has_new_class else 2) * self.n_learned

    def learned(self) -> Self | None:
        """What is left to keep, once the model has been learned on all these objects."""
        n = len(self.targets)
        if n >= (_ENOUGH_ROWS if self.targets.class_counts.all() else _MOST_ROWS):
            return None
        return type(self)(self.batches, self.targets, n)


def warn_of_ignored(
    linear_map: LinearMap, objects: Objects, names: list[str], n_seen: int, stream: Stream | None
) -> None:
    """Tell of features that were constant in a fair sample, and now vary."""
    ignored = np.flatnonzero(np.isinf(linear_map.scale))
    if not len(ignored):
        return
    values = objects.values[:, ignored]
    varying = ignored[~np.isclose(values, linear_map.centre[ignored], rtol=1e-6, atol=1e-300).all(axis=0)]
    if len(varying) and (n_seen >= _FAIR_SAMPLE or stream is None):
        listed = ", ".join(names[k] for k in varying[:5]) + ", ..." * (len(varying) > 5)
        outcome = "They count from when the model is next learned again." if stream else "Call fit to use them."
        warnings.warn(
            f"Columns that were constant, and so ignored, have started to vary: {listed}. {outcome}", stacklevel=3
        )
