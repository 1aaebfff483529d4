"""A fitted model's lazy results for a Dask array."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from .._base import Array
from .reading import as_table, whole


def map_partitions(model: Any, X: Any, compute: Callable[[Any, Array], Array]) -> Any:
    """A lazy `compute(model, partition)` for each partition."""
    X = as_table(X)
    # A copy, so that fitting the model again does not change a result that is not yet computed.
    model = copy.copy(model)
    model.n_jobs = model.n_jobs or 1
    # A prototype is a row that every metric accepts. Its result shows the type and shape of the others'.
    prototypes = model.prototypes_
    row = prototypes[:1] if prototypes.shape[1:] == X.shape[1:] else np.ones((1, X.shape[1]))
    example = compute(model, row.astype(X.dtype))[:0]
    shape = {"drop_axis": 1} if example.ndim == 1 else {"chunks": (X.chunks[0], example.shape[1:])}
    return X.map_blocks(_apply, whole((model, compute, example)), meta=example, **shape)


def _apply(X: Array, task: tuple[Any, Callable[[Any, Array], Array], Array]) -> Array:
    model, compute, example = task
    return compute(model, X) if len(X) else example
