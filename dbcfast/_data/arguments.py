"""Objects as a user's function receives them."""

from typing import Any

import numpy as np

from .._base import Array
from .objects import Objects, as_collection


class Arguments(Objects):
    """Rows of a table, or equally long lists of numbers, become arrays, and a column of strings those strings.

    All other objects stay as they are.
    """

    __slots__ = ()

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        objects = as_collection(X, name)
        if objects.dtype == object and all(_is_vector(item) and len(item) == len(objects[0]) for item in objects):
            objects = np.array(objects.tolist())
        is_one_column = objects.shape[1:] == (1,) and all(isinstance(cell, str) for cell in objects[:, 0])
        return objects[:, 0].astype(object) if is_one_column else objects


def widened(rows: Array, columns: Array) -> tuple[Array, Array]:
    """Integers as int64, in which a - b does not wrap around, unless some are words of 64 bits."""
    if any(side.dtype == np.uint64 and side.max() >= 2**63 for side in (rows, columns)):
        return rows, columns
    first, second = (side.astype(np.int64, copy=False) if side.dtype.kind in "iu" else side for side in (rows, columns))
    return first, second


def _is_vector(item: Any) -> bool:
    if isinstance(item, np.ndarray):
        return item.ndim == 1 and item.dtype.kind in "fiub"
    return isinstance(item, list) and all(isinstance(value, (int, float, np.number)) for value in item)
