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
# The model is learned again when the rows have grown so much: usually, with a new class, and while it is tiny.
_GROWTH, _NEW_CLASS_GROWTH, _TINY_GROWTH = 2, 1.1, 1.05


@dataclass
class Stream(Record):
    """All the objects so far, as the `state` of each batch. The model was last learned on the first `n_learned`."""

    batches: list[dict[str, Any]]
    targets: Targets
    n_learned: int
    # Whether later objects do little good until the model is learned again: its prototypes are all its objects, or it
    # left out made rows.
    is_tiny: bool = False

    @classmethod
    def after(cls, objects: Objects, targets: Targets, is_tiny: bool) -> Self | None:
        """What is left to keep, once the model has been learned on these objects."""
        if len(targets) >= (_ENOUGH_ROWS if targets.class_counts.all() else _MOST_ROWS):
            return None
        return cls([objects.state()], targets, len(targets), is_tiny)

    def objects(self, kind: type[Objects]) -> Objects:
        return kind.concat([kind(**state) for state in self.batches])

    def with_batch(self, objects: Objects, targets: Targets) -> Self:
        return replace(self, batches=[*self.batches, objects.state()], targets=Targets.concat([self.targets, targets]))

    def _n_classes_among(self, count: int) -> int:
        return len(np.unique(self.targets.labels[:count]))

    @property
    def is_due(self) -> bool:
        n = len(self.targets)
        has_new_class = self._n_classes_among(n) > self._n_classes_among(self.n_learned)
        return n >= (_TINY_GROWTH if self.is_tiny else _NEW_CLASS_GROWTH if has_new_class else _GROWTH) * self.n_learned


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
