"""A fitted model's lazy results for a Dask array or frame."""

import copy
import functools
from collections.abc import Callable
from typing import Any

import dask
import numpy as np

from .._base import Array
from .._data.frame import is_frame
from .._data.targets import TargetReader, require_weight
from .reading import aligned, as_table, whole


def map_partitions(model: Any, X: Any, compute: Callable[[Any, Any], Array], example: Array) -> Any:
    """A lazy array of `compute(model, partition)`. `example` is such a result, with no rows."""
    X = as_table(X)
    # A copy, so that fitting the model again does not change a result that is not yet computed.
    model = copy.copy(model)
    model.n_jobs = model.n_jobs or 1
    if is_frame(X):
        return X.map_partitions(functools.partial(_apply, task=(model, compute, example)), meta=example)
    shape = {"drop_axis": 1} if example.ndim == 1 else {"chunks": (X.chunks[0], example.shape[1:])}
    return X.map_blocks(_apply, whole((model, compute, example)), meta=example, **shape)


def _apply(X: Any, task: tuple[Any, Callable[[Any, Any], Array], Array]) -> Array:
    model, compute, example = task
    return compute(model, X) if len(X) else example


def mean_score(model: Any, X: Any, y: Any, sample_weight: Any) -> float:
    """A classifier's accuracy, with each partition scored where it is."""
    shared, parts = whole(model), aligned(X, y, sample_weight, TargetReader())
    right, total = np.sum(dask.compute(*(dask.delayed(_score)(shared, *part[:3]) for part in parts)), axis=0)
    require_weight(total)
    return float(right / total)


def _score(model: Any, X: Any, y: Any, weights: Any) -> tuple[float, float]:
    total = len(X) if weights is None else float(np.sum(weights))
    return total and total * model.score(X, y, weights), total
