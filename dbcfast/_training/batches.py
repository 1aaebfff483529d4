"""Labelled rows that a classifier reads a batch at a time, wherever they are kept."""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from .._base import Array
from .._base.memory import row_blocks
from .._base.progress import progress, stage
from .._data.objects import Objects
from .._data.sampling import draw
from .._data.targets import Targets
from .view import View

type Summarise = Callable[[Array, Targets], Any]
_LATER_BATCHES = 4


class Batches(Protocol):
    @property
    def n_columns(self) -> int: ...

    @property
    def classes(self) -> Any: ...

    @property
    def class_counts(self) -> Array: ...

    @property
    def class_totals(self) -> Array: ...

    def total(self, summarise: Summarise, shares: Array | None = None) -> Any:
        """The sum, by `+`, of `summarise(rows, targets)` over all batches. `summarise` must not change the rows.

        With `shares`, only that share of each class is read: at least one row, and the same ones every time.
        """


@dataclass
class LocalBatches:
    """Rows that `read` makes on demand, `row_bytes` each."""

    read: Callable[[slice | Array], Array]
    targets: Targets
    n_columns: int
    row_bytes: int

    @classmethod
    def of_rows(cls, X: Array, targets: Targets) -> Self:
        return cls(X.__getitem__, targets, X.shape[1], 8 * X.shape[1])

    @classmethod
    def of_objects(cls, view: View, objects: Objects, targets: Targets, n_jobs: int | None) -> Self:
        """The objects' features under a view, measured afresh at each pass."""

        def read(rows: slice | Array) -> Array:
            return view.features(view.measure(objects.take(rows), n_jobs)).fill()

        return cls(read, targets, len(view), view.row_bytes(objects, len(view)))

    @property
    def classes(self) -> Any:
        return self.targets.classes

    @property
    def class_counts(self) -> Array:
        return self.targets.class_counts

    @property
    def class_totals(self) -> Array:
        return self.targets.class_totals

    def total(self, summarise: Summarise, shares: Array | None = None) -> Any:
        parts: list[Any] = row_blocks(len(self.targets), self.row_bytes)
        if shares is not None and shares.min() < 1:
            kept = draw(self.targets.labels, np.maximum(1, np.rint(self.class_counts * shares)).astype(np.intp))
            parts = [kept[rows] for rows in row_blocks(len(kept), self.row_bytes)]
        # Other passes and a solve may follow, which count for less the more batches there are.
        with stage(len(parts) / (len(parts) + _LATER_BATCHES), "Training"):
            sums = (summarise(self.read(rows), self.targets.take(rows)) for rows in progress(parts))
            return functools.reduce(operator.add, sums)


def even_shares(batches: Batches, n_rows: int) -> Array:
    """The same share of each class, for about so many rows in all."""
    return np.full(len(batches.class_counts), min(1.0, n_rows / batches.class_counts.sum()))


def sampled_rows(batches: Batches, shares: Array) -> tuple[Array, Targets]:
    """A share of each class's rows, in one array."""
    blocks, targets = zip(*batches.total(_listed, shares), strict=True)
    return np.concatenate(blocks), Targets.concat(targets)


def _listed(block: Array, targets: Targets) -> list[tuple[Array, Targets]]:
    """It is a list so that batches add up."""
    return [(block, targets)]
