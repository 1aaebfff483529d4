"""Python sets."""

import reprlib
from typing import Any

import numpy as np
from scipy import sparse

from .._base import Array
from .objects import Objects, as_collection, first_object
from .sparse import with_last_column


class Sets(Objects):
    __slots__ = ()

    @staticmethod
    def are_in(X: Any) -> bool:
        return isinstance(first_object(X), set | frozenset)

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        objects = as_collection(X, name)
        objects = objects[:, 0] if objects.shape[1:] == (1,) else objects
        for row, item in enumerate(objects):
            if not isinstance(item, set | frozenset):
                raise TypeError(f"Row {row} of {name} must be a set, as the others are, but is {reprlib.repr(item)}.")
        return objects


def numbered_members(sets: Array) -> dict[Any, int]:
    return {member: number for number, member in enumerate(set().union(*sets))}


def membership(sets: Array, numbers: dict[Any, int]) -> tuple[Any, Array]:
    """A sparse row for each set, and its size. The last column counts the members that have no number."""
    known = [sorted([numbers[member] for member in item if member in numbers]) for item in sets]
    sizes, n_known = (np.fromiter(map(len, side), np.intp) for side in (sets, known))
    columns = np.fromiter((number for item in known for number in item), np.intp)
    rows = sparse.csr_array((np.ones(len(columns)), columns, np.append(0, n_known.cumsum())), (len(sets), len(numbers)))
    return with_last_column(rows, rows.data, sizes - n_known), sizes.astype(np.float64)
