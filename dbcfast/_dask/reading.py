"""From a Dask array or frame and its labels to checked partitions."""

from dataclasses import dataclass
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask import delayed
from dask.delayed import Delayed

from .._base import Array
from .._data.frame import is_frame
from .._data.objects import Objects, is_lazy
from .._data.targets import TargetReader, Targets, as_weights, encode_known_labels, require_weight
from ..metrics import Metric

_HIDDEN = "__dbcfast_"


@dataclass
class Part:
    """Some objects, with their targets and their rows in the whole array."""

    objects: Objects
    targets: Targets
    positions: Array

    @classmethod
    def concat(cls, parts: list[Part]) -> Part:
        objects, targets = [part.objects for part in parts], [part.targets for part in parts]
        return cls(objects[0].concat(objects), Targets.concat(targets), np.concatenate([p.positions for p in parts]))

    def take(self, rows: Array) -> Part:
        return Part(self.objects.take(rows), self.targets.take(rows), self.positions[rows])


def whole(value: Any) -> Delayed:
    """One node of the graph for a value that many tasks share, and that Dask must not look inside."""
    return delayed(value, traverse=False)


def as_table(X: Any) -> Any:
    """A frame, or an array whose partitions hold whole rows."""
    if is_frame(X):
        return X
    if not isinstance(X, da.Array):
        raise TypeError(f"X must be a Dask array or frame, not a Dask {type(X).__name__}.")
    if X.ndim != 2:
        raise ValueError(f"A Dask X must have one object to a row, in 2 dimensions, not {X.ndim}.")
    return (_with_known_chunks(X) if np.isnan(X.shape[1]) else X).rechunk({1: -1})


def read_parts(
    X: Any, y: Any, sample_weight: Any, metric: Metric, read_targets: TargetReader
) -> tuple[Metric, list[Delayed], Array | None, Array, Array]:
    """The metric that reads them, the partitions that hold rows, the classes, their rows in each, and their weights."""
    filled = aligned(X, y, sample_weight, read_targets)
    classes, table = _census([part[1:] for part in filled], read_targets)
    counts, totals = table[..., 0].astype(np.int64), table[..., 1].sum(axis=0)
    require_weight(int(counts.sum()))
    if is_frame(X) or not metric.has_features:
        metric = delayed(_reader)(whole(metric), filled[0][0]).compute()
    shared = whole(metric)
    checked = [delayed(_check)(*part[:-1], shared, classes) for part in filled]
    weighed = np.flatnonzero(counts.sum(axis=1))
    return metric, [checked[k] for k in weighed], classes, counts[weighed], totals


def aligned(X: Any, y: Any, sample_weight: Any, read_targets: TargetReader) -> list[tuple[Any, ...]]:
    """For each partition that holds rows: its lazy objects, labels and weights, its first row and its size."""
    X, known = as_table(X), {"y": y, "sample_weight": sample_weight}
    objects, sizes, columns = _frame_partitions(X, known) if is_frame(X) else _array_partitions(X)
    n = int(sizes.sum())
    if n == 0:
        raise ValueError("X holds no objects.")
    if not is_lazy(y):
        found = read_targets.distinct(y, n)
        known["y"] = found and np.take(*found)
    if not is_lazy(sample_weight):
        known["sample_weight"] = as_weights(sample_weight, n)
    labels, weights = (columns.get(name) or _cut(values, sizes, name) for name, values in known.items())
    return [part for part in zip(objects, labels, weights, np.cumsum(sizes) - sizes, sizes, strict=True) if part[-1]]


def _with_known_chunks(array: Any) -> Any:
    return array.copy().compute_chunk_sizes() if np.isnan(array.size) else array


# Each partition's objects, their numbers, and by name the further columns that came with them.
_Partitions = tuple[list[Delayed], Array, dict[str, list[Delayed]]]


def _array_partitions(X: Any) -> _Partitions:
    X = _with_known_chunks(X)
    return list(X.to_delayed()[:, 0]), np.array(X.chunks[0]), {}


def _frame_partitions(X: Any, others: dict[str, Any]) -> _Partitions:
    """Lazy columns join the frame first. After a shuffle or a merge, only then is their order that of its rows."""
    joined = {name: values for name, values in others.items() if is_lazy(values) and not isinstance(values, da.Array)}
    joined = {name: values.iloc[:, 0] if values.ndim == 2 else values for name, values in joined.items()}
    parts = X.assign(**{_HIDDEN + name: values for name, values in joined.items()}).to_delayed()
    columns = {name: [part[_HIDDEN + name] for part in parts] for name in joined}
    objects = [part.drop(columns=[_HIDDEN + name for name in joined]) for part in parts]
    return objects, np.array(dask.compute(*map(delayed(len), parts))), columns


def _cut(values: Any, sizes: Array, name: str) -> list[Delayed | None]:
    """A value for each row, cut as the partitions are."""
    if values is None:
        return [None] * len(sizes)
    if not isinstance(values, da.Array):
        values = values.to_dask_array() if is_lazy(values) else da.from_array(values, -1)
    values = _with_known_chunks(values)
    if values.shape[:1] != (sizes.sum(),):
        raise ValueError(
            f"X and {name} have inconsistent numbers of samples: {sizes.sum()} objects, and a shape of {values.shape}."
        )
    values = values[:, 0] if values.shape[1:] == (1,) else values
    return list(values.rechunk((tuple(sizes.tolist()), *values.shape[1:])).to_delayed().ravel())


def _census(parts: list[tuple[Any, ...]], read_targets: TargetReader) -> tuple[Array | None, Array]:
    found = dask.compute(*(delayed(_count)(*part, read_targets) for part in parts))
    classes = None
    if all(names is not None for names, _ in found):
        names, positions = np.unique(np.concatenate([names for names, _ in found]), return_inverse=True)
        classes = read_targets.decide(
            names, np.bincount(positions, np.concatenate([sizes[:, 0] for _, sizes in found]))
        )
    if classes is None:
        return None, np.array([[sizes.sum(axis=0)] for _, sizes in found])
    table = np.zeros((len(found), len(classes), 2))
    for row, (names, sizes) in zip(table, found, strict=True):
        row[encode_known_labels(names, len(names), classes)] = sizes
    return classes, table


def _count(y: Any, weights: Any, start: int, size: int, read_targets: TargetReader) -> tuple[Array | None, Array]:
    """A partition's labels, and for each the number of its rows with some weight, and their weight."""
    try:
        names, codes = read_targets.distinct(y, size) or (None, np.zeros(size, np.intp))
        weights = as_weights(weights, size)
    except ValueError as error:
        raise ValueError(f"In the partition that starts at row {start}: {error}") from None
    weights = np.ones(size) if weights is None else weights
    return names, np.column_stack([np.bincount(codes, weights > 0), np.bincount(codes, weights)])


def _reader(metric: Metric, X: Any) -> Metric:
    """It knows the names and the types of the columns."""
    return metric._read_training(X)[0]


def _check(X: Any, y: Any, weights: Any, start: int, metric: Metric, classes: Array | None) -> Part:
    objects = metric.read(X, f"The partition of X that starts at row {start}")
    targets = TargetReader(classes=classes)(None if classes is None else y, len(objects), weights)
    part = Part(objects, targets, np.arange(start, start + len(objects)))
    return part if targets.weights is None or targets.weights.all() else part.take(np.flatnonzero(targets.weights))
