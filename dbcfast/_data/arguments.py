"""Objects as a user's function receives them."""

from typing import Any

import numpy as np

from .._base import Array
from .objects import Objects, as_collection


class Arguments(Objects):
    """Rows of a table, or equally long lists of numbers, become arrays. All other objects stay as they are."""

    __slots__ = ()

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        objects = as_collection(X, name)
        if objects.dtype == object and all(_is_vector(item) and len(item) == len(objects[0]) for item in objects):
            objects = np.array(objects.tolist())
        # In a small integer type, the function's a - b would wrap around.
        return objects.astype(np.int64) if objects.dtype.kind in "iu" and objects.itemsize < 8 else objects


def _is_vector(item: Any) -> bool:
    if isinstance(item, np.ndarray):
        return item.ndim == 1 and item.dtype.kind in "fiub"
    return isinstance(item, list) and all(isinstance(value, (int, float, np.number)) for value in item)
