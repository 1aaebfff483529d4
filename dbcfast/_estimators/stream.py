"""What `partial_fit` keeps while a stream is young, so that a few first rows do not decide the model for good."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._base import Array
from .._base.model import Record
from .._data.objects import Objects
from .._data.targets import Targets
from .._training.training_set import TrainingSet
from ..metrics._linear_map import LinearMap

# A model that was learned on the first number of rows is kept, unless it may yet be misled. Then the stream is kept up
# to the second, or in a narrow table up to so many cells.
_ENOUGH_ROWS, _MOST_ROWS, _MOST_CELLS = 2500, 20_000, 4_000_000
# A class is rare with under so many rows and under this share of the largest.
_RARE_ROWS, _RARE_SHARE = 125, 0.1
_FAIR_SAMPLE = 100
# The model is learned again when the rows have grown so much: usually, when a class has outgrown the others, while it
# is tiny or has made rows, and while batches wait.
_GROWTH, _UNEVEN_GROWTH, _EARLY_GROWTH, _WAITING_GROWTH = 2, 1.1, 1.05, 1.25


@dataclass
class Stream(Record):
    """All the objects so far, as the `state` of each batch. The model was last learned on the first `n_learned`."""

    batches: list[dict[str, Any]]
    targets: Targets
    n_learned: int
    # Later objects do little good until the model is learned again, if its prototypes are all its objects or if some
    # rows were made by oversampling.
    is_tiny: bool = False
    has_made_rows: bool = False

    @classmethod
    def after(cls, data: TrainingSet, is_tiny: bool, has_made_rows: bool) -> Self | None:
        """What is left to keep, once the model has been learned on these objects."""
        n, stream = len(data), cls([], data.targets, len(data), is_tiny, has_made_rows)
        # The later rows of a class that was rare may be the first that an oversampler appended.
        early = stream._counts_among(n // 2)
        is_unsettled = has_made_rows or early.min() < min(_RARE_ROWS, _RARE_SHARE * early.max())
        most = max(_MOST_ROWS, _MOST_CELLS // (data.n_features or _MOST_CELLS)) if is_unsettled else _ENOUGH_ROWS
        return replace(stream, batches=[data.collection.state()]) if n < most else None

    def objects(self, kind: type[Objects]) -> Objects:
        return kind.concat([kind(**state) for state in self.batches])

    def with_batch(self, objects: Objects, targets: Targets) -> Self:
        return replace(self, batches=[*self.batches, objects.state()], targets=Targets.concat([self.targets, targets]))

    def _counts_among(self, count: int) -> Array:
        return np.bincount(self.targets.labels[:count], minlength=self.targets.n_classes)

    @property
    def waits(self) -> bool:
        """Whether a batch is only kept for now. Made rows that were added meanwhile would be too many to outweigh."""
        return self.has_made_rows and self.n_learned >= _ENOUGH_ROWS

    @property
    def is_due(self) -> bool:
        is_uneven = np.any(self.targets.class_counts > 2 * _GROWTH * self._counts_among(self.n_learned))
        growth = _WAITING_GROWTH if self.waits else _EARLY_GROWTH if self.is_tiny or self.has_made_rows else _GROWTH
        return len(self.targets) >= (min(growth, _UNEVEN_GROWTH) if is_uneven else growth) * self.n_learned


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
