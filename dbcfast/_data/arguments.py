"""Objects as a user's function receives them."""

from typing import Any

import numpy as np

from .._base import Array
from .cells import LARGEST_EXACT
from .dense import has_long_integers
from .frame import columns_of, is_frame
from .objects import NamedColumns, as_collection


class Arguments(NamedColumns):
    """Rows of a table, or equally long lists of numbers, become arrays, and a column of strings those strings.

    All other objects stay as they are.
    """

    __slots__ = ()

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        objects = as_collection(X, name)
        if is_frame(X) and objects.dtype == np.float64 and (np.abs(objects) > LARGEST_EXACT).any():
            # Beside floats, long whole numbers have been rounded.
            exact = [cells for cells, _ in columns_of(X)]
            if any(map(has_long_integers, exact)):
                objects = np.column_stack([cells.astype(object) for cells in exact])
        if objects.dtype == object and all(_is_vector(item) and len(item) == len(objects[0]) for item in objects):
            objects = np.array(objects.tolist())
        is_one_column = objects.shape[1:] == (1,) and all(isinstance(cell, str) for cell in objects[:, 0])
        return objects[:, 0].astype(object) if is_one_column else objects


class NamedRow(np.ndarray):
    """A row of a frame. It is an array, whose cells can also be had by their columns' names."""

    _places: dict[str, int]

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            key = self._places[key]
        elif isinstance(key, list) and key and isinstance(key[0], str):
            key = [self._places[name] for name in key]
        return self.view(np.ndarray)[key]

    def __getattr__(self, name: str) -> Any:
        if name == "_places" or name not in self._places:
            raise AttributeError(f"The row has no column {name!r}.")
        return self[name]

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if result.shape != self.shape or not hasattr(self, "_places"):
            return result.view(np.ndarray)[()]
        row = result.view(NamedRow)
        row._places = self._places
        return row


def named(objects: Array, columns: list[Any] | None) -> list[Any]:
    """The objects one by one, with names where they are the rows of a frame that had some."""
    places = {name: j for j, name in enumerate(columns or ()) if isinstance(name, str)}
    if not places or objects.ndim != 2:
        return list(objects)
    rows = [row.view(NamedRow) for row in objects]
    for row in rows:
        row._places = places
    return rows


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
