"""Objects that are arrays of points: point sets and series."""

from typing import Any, ClassVar

import numpy as np

from .._base import Array
from .._core import kernels
from .dense import as_floats
from .objects import Objects, as_collection, object_array, refuse_sparse_or_masked


class Sequences(Objects):
    """(points, features) arrays of any length. A 1-D object has one feature."""

    __slots__ = ()
    noun: ClassVar[str]

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        objects = [
            item if kernels.is_clean_matrix(item) else cls._clean(item, f"The {cls.noun} in row {row} of {name}")
            for row, item in enumerate(as_collection(X, name))
        ]
        for row, item in enumerate(objects):
            if item.shape[1] != objects[0].shape[1]:
                raise ValueError(
                    f"The {cls.noun} in row {row} of {name} has {item.shape[1]} features, but the first has "
                    f"{objects[0].shape[1]}. Each {cls.noun} must have shape (length, features)."
                )
        return object_array(objects) if len({item.dtype for item in objects}) == 1 else _in_float64(objects)

    @staticmethod
    def _clean(item: Any, subject: str) -> Array:
        refuse_sparse_or_masked(item, subject)
        try:
            points = np.asarray(item)
            if points.dtype == object:
                points = np.array(points.tolist(), np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{subject} is not an array of real numbers: {error}") from None
        if points.dtype.kind not in "fiub":
            raise ValueError(f"{subject} must hold real numbers, not {points.dtype}.")
        if points.ndim not in (1, 2):
            raise ValueError(f"{subject} must have shape (length,) or (length, features), not {points.shape}.")
        if points.size == 0:
            raise ValueError(f"{subject} is empty.")
        points = as_floats(points.reshape(len(points), -1))
        if kernels.first_not_finite(points) >= 0:
            raise ValueError(f"{subject} contains NaN or infinity.")
        return points

    @classmethod
    def matched(cls, rows: Array, columns: Array) -> tuple[Array, Array]:
        """Both sides in one precision, as the kernels take them."""
        if rows[0].shape[1] != columns[0].shape[1]:
            raise ValueError(
                f"Each {cls.noun} in X has {rows[0].shape[1]} features, but in Y or the prototypes each has "
                f"{columns[0].shape[1]}."
            )
        if rows[0].dtype != columns[0].dtype:
            return _in_float64(rows), _in_float64(columns)
        # Prototypes from a memory-mapped model may be unaligned.
        return rows, object_array([as_floats(item) for item in columns])


class PointSets(Sequences):
    __slots__ = ()
    noun = "point set"


class Series(Sequences):
    __slots__ = ()
    noun = "series"


def _in_float64(objects: Any) -> Array:
    return object_array([np.require(item, np.float64, ["C", "A"]) for item in objects])
