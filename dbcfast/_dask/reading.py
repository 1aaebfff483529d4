"""From a Dask array and its labels to checked partitions."""

from dataclasses import dataclass
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask import delayed
from dask.delayed import Delayed

from .._base import Array
from .._data.objects import Objects, is_lazy
from .._data.targets import TargetReader, Targets, encode_known_labels
from ..metrics import Metric


@dataclass
class Part:
    """Some objects, with their targets and their rows in the whole array."""

    objects: Objects
    targets: Targets
    positions: Array

    @classmethod
    def concat(cls, parts: list["Part"]) -> "Part":
        objects, targets = [part.objects for part in parts], [part.targets for part in parts]
        return cls(objects[0].concat(objects), Targets.concat(targets), np.concatenate([p.positions for p in parts]))

    def take(self, rows: Array) -> "Part":
        return Part(self.objects.take(rows), self.targets.take(rows), self.positions[rows])


def whole(value: Any) -> Delayed:
    """One node of the graph for a value that many tasks share, and that Dask must not look inside."""
    return delayed(value, traverse=False)


def as_table(X: Any) -> Any:
    if not isinstance(X, da.Array):
        raise TypeError(f"X must be a Dask array, not a Dask {type(X).__name__}: pass X.to_dask_array().")
    if X.ndim != 2:
        raise ValueError(f"A Dask X must have one object to a row, in 2 dimensions, not {X.ndim}.")
    return (_with_known_chunks(X) if np.isnan(X.shape[1]) else X).rechunk({1: -1})


def read_parts(X: Any, y: Any, metric: Metric, read_targets: TargetReader) -> tuple[list[Delayed], Array | None, Array]:
    """The partitions that hold rows, the classes, and how many rows of each class are in each partition."""
    X = _with_known_chunks(as_table(X))
    if len(X) == 0:
        raise ValueError("X holds no objects.")
    sizes = np.array(X.chunks[0])
    filled = np.flatnonzero(sizes)
    starts = (np.cumsum(sizes) - sizes)[filled]
    objects, labels = X.to_delayed()[filled, 0], _aligned_labels(y, X, read_targets)[filled]
    classes, counts = _census(labels, starts, sizes[filled], read_targets)
    checked = [delayed(_check)(*part, metric, classes) for part in zip(objects, labels, starts, strict=True)]
    return checked, classes, counts


def _with_known_chunks(array: Any) -> Any:
    return array.copy().compute_chunk_sizes() if np.isnan(array.size) else array


def _aligned_labels(y: Any, X: Any, read_targets: TargetReader) -> Array:
    """For each partition, its lazy labels or None."""
    if is_lazy(y):
        y = _with_known_chunks(y if isinstance(y, da.Array) else y.to_dask_array())
        if y.shape[:1] != (len(X),):
            raise ValueError(f"X and y have inconsistent numbers of samples: {len(X)} objects, labels of {y.shape}.")
        y = y[:, 0] if y.shape[1:] == (1,) else y
        return y.rechunk((X.chunks[0], *y.shape[1:])).to_delayed().ravel()
    found = read_targets.distinct(y, len(X))
    return np.full(X.numblocks[0], None) if found is None else da.from_array(np.take(*found), X.chunks[:1]).to_delayed()


def _census(labels: Array, starts: Array, sizes: Array, read_targets: TargetReader) -> tuple[Array | None, Array]:
    found = dask.compute(*(delayed(_count)(*part, read_targets) for part in zip(labels, starts, sizes, strict=True)))
    if any(part is None for part in found):
        return None, sizes[:, None]
    names, positions = np.unique(np.concatenate([names for names, _ in found]), return_inverse=True)
    classes = read_targets.decide(names, np.bincount(positions, np.concatenate([counts for _, counts in found])))
    if classes is None:
        return None, sizes[:, None]
    table = np.zeros((len(found), len(classes)), np.int64)
    for row, (names, counts) in zip(table, found, strict=True):
        row[encode_known_labels(names, len(names), classes)] = counts
    return classes, table


def _count(y: Array | None, start: int, size: int, read_targets: TargetReader) -> tuple[Array, Array] | None:
    try:
        found = read_targets.distinct(y, size)
    except ValueError as error:
        raise ValueError(f"In the partition that starts at row {start}: {error}") from None
    return found and (found[0], np.bincount(found[1]))


def _check(X: Array, y: Array | None, start: int, metric: Metric, classes: Array | None) -> Part:
    objects = metric.read(X, f"The partition of X that starts at row {start}")
    targets = TargetReader(classes=classes)(None if classes is None else y, len(objects))
    return Part(objects, targets, np.arange(start, start + len(objects)))
