"""Strings, bytes and lists of tokens."""

from typing import Any

from .._base import Array
from .objects import Objects, as_collection

_SEQUENCES = (str, bytes, list, tuple)


class Strings(Objects):
    __slots__ = ()

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        objects = as_collection(X, name)
        if objects.shape[1:] == (1,):
            objects = objects[:, 0]
        objects = objects.astype(object, copy=False)
        if objects.ndim > 1:
            raise ValueError(f"{name} must be one column of strings, but its shape is {objects.shape}.")
        if not all(issubclass(kind, _SEQUENCES) for kind in set(map(type, objects))):
            row = next(row for row, item in enumerate(objects) if not isinstance(item, _SEQUENCES))
            raise TypeError(f"The levenshtein metric needs strings, but row {row} of {name} is {objects[row]!r}.")
        return objects
