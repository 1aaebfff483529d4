"""Objects that are arrays: series, point sets and masks. They stay in the user's layout until they are measured."""

import reprlib
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from scipy import ndimage

from .._base import Array
from .._core import kernels
from .dense import as_floats
from .frame import column_names, holds_panel, is_frame, panel_key, titles_of
from .objects import Objects, as_collection, object_array, refuse_sparse_or_masked

# An image is wider than this. Points seldom are.
_FEW_COORDINATES = 3
_FEW_STEPS = 8


class Sequences(Objects):
    """2-D arrays of floats, all of one size along one axis. A 1-D object has become a column."""

    __slots__ = ()
    noun: ClassVar[str]

    @property
    def row_bytes(self) -> int:
        some = self.values[:: 1 + len(self) // 100]
        return 8 * sum(item.size for item in some) // len(some)

    @classmethod
    def check(cls, X: Any, name: str, columns: list[str] | None = None) -> Array:
        """Objects that are frames must have these `columns`, in any order."""
        objects = [
            item
            if kernels.is_clean_matrix(item)
            else cls._clean(item, f"The {cls.noun} in row {row} of {name}", columns)
            for row, item in enumerate(cls.items(X, name))
        ]
        cls._check_shapes(objects, name)
        return object_array(objects) if len({item.dtype for item in objects}) == 1 else _in_float64(objects)

    @classmethod
    def items(cls, X: Any, name: str) -> Any:
        if (key := panel_key(X)) is not None or holds_panel(X):
            part, by = ("part", "level=0") if key is None else ("part[channels]", repr(key))
            raise ValueError(
                f"{name} seems to have a row for each step of a {cls.noun}. Pass [{part} for _, part in "
                f"{name}.groupby({by})], with a label for each. If each row is a {cls.noun}, pass {name}.to_numpy()."
            )
        return as_collection(X, name)

    @classmethod
    def _check_shapes(cls, objects: list[Array], name: str) -> None:
        for row, item in enumerate(objects):
            if item.shape[1] != objects[0].shape[1]:
                raise ValueError(
                    f"The {cls.noun} in row {row} of {name} has {item.shape[1]} features, but the first has "
                    f"{objects[0].shape[1]}. Each {cls.noun} must have shape (length, features)."
                )

    @classmethod
    def _clean(cls, item: Any, subject: str, columns: list[str] | None) -> Array:
        points = _as_numbers(item, subject, columns)
        if points.ndim == 0:
            raise ValueError(f"{subject} is a single number. For one {cls.noun}, pass a list that holds it.")
        if points.ndim > 2:
            raise ValueError(f"{subject} must have shape (length,) or (length, features), not {points.shape}.")
        points = as_floats(points.reshape(len(points), -1))
        if kernels.first_not_finite(points) >= 0:
            # Padding is NaN at the end of one axis, whichever that is.
            filled = ~np.isnan(points)
            ends = [np.flatnonzero(filled.any(axis=axis)).max(initial=0) + 1 for axis in (1, 0)]
            points = as_floats(points[: ends[0], : ends[1]])
            if kernels.first_not_finite(points) >= 0:
                raise ValueError(f"{subject} contains NaN or infinity, other than NaN as padding at its end.")
        return points

    @classmethod
    def matched(cls, rows: Array, columns: Array) -> tuple[Array, Array]:
        """Both sides in one precision, as the kernels take them. Each object has shape (length, features)."""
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

    @staticmethod
    def look_like_masks(sides: Iterable[Array]) -> bool:
        """Whether all are wide arrays of one shape, with only two values among them."""
        objects = [item for side in sides for item in side]
        # A flattened mask has become one long column.
        if not (
            min(objects[0].shape) > _FEW_COORDINATES or (objects[0].shape[1] == 1 and len(objects[0]) >= 16)
        ) or any(item.shape != objects[0].shape for item in objects):
            return False
        low, high = min(item.min() for item in objects), max(item.max() for item in objects)
        return bool(low < high) and all(((item == low) | (item == high)).all() for item in objects)

    @staticmethod
    def look_transposed(sides: Iterable[Array]) -> bool:
        """Whether all have one shape, of two or three long rows."""
        (height, width), *others = {item.shape for side in sides for item in side}
        return not others and 1 < height <= _FEW_COORDINATES and width >= 10 * height

    @staticmethod
    def check_masks(X: Any, name: str) -> Array:
        """Boolean images, or volumes, of any sizes."""
        masks: list[Array] = []
        for row, item in enumerate(as_collection(X, name)):
            subject = f"The mask in row {row} of {name}"
            mask = _as_numbers(item, subject, None)
            if mask.ndim < 2 or (masks and mask.ndim != masks[0].ndim):
                raise ValueError(f"{subject} has shape {mask.shape}. All must be images, or all volumes.")
            if not (np.isfinite(mask).all() and mask.any()):
                raise ValueError(f"{subject} is empty, or contains NaN or infinity.")
            if mask.ndim == 2 and mask.shape[1] <= _FEW_COORDINATES and len(np.unique(mask)) > 2:
                raise ValueError(f"{subject} looks like a list of points. Use Hausdorff(masks=False) for those.")
            masks.append(mask != 0)
        return object_array(masks)

    @staticmethod
    def of_masks(masks: Array, only_outlines: bool) -> Array:
        if only_outlines:
            masks = object_array([mask & ~ndimage.binary_erosion(mask) for mask in masks])
        return object_array([np.ascontiguousarray(np.argwhere(mask), np.float64) for mask in masks])


class Series(Sequences):
    """Each has shape (length, channels) or (channels, length)."""

    __slots__ = ()
    noun = "series"

    @classmethod
    def items(cls, X: Any, name: str) -> Any:
        """A frame with a series in each cell has a channel in each column."""
        rows = super().items(X, name)
        if not has_series_in_cells(rows):
            return rows
        names = column_names(X) or range(rows.shape[1])
        for row, cells in enumerate(rows):
            if not all(is_series := [np.ndim(cell) == 1 for cell in cells]):
                raise ValueError(
                    f"Row {row} of {name} has no series in column {names[is_series.index(False)]!r}. For series beside "
                    "other columns or gaps, use DissimilarityClassifier() with no metric."
                )
            if len(set(map(len, cells))) > 1:
                raise ValueError(f"The channels of the series in row {row} of {name} differ in length.")
        return [Channels(cells, list(names)) for cells in rows]

    @classmethod
    def _check_shapes(cls, objects: list[Array], name: str) -> None:
        if len({len(item) for item in objects}) > 1:
            super()._check_shapes(objects, name)

    @staticmethod
    def layout(sides: Iterable[Array], channels_first: bool | None, metric: str) -> tuple[bool, int]:
        """Whether channels come first, and their number. Errors advise a parameter of the class named `metric`."""
        shapes = {item.shape for side in sides for item in side}
        heights, widths = ({shape[axis] for shape in shapes} for axis in (0, 1))
        if widths == {1} or (channels_first is not False and all(1 in shape for shape in shapes)):
            return bool(channels_first), 1
        if channels_first is None and len(shapes) == 1 and max(heights) < max(widths):
            raise Series.unclear_layout(shapes.pop(), metric)
        is_first = len(heights) == 1 and len(widths) > 1 if channels_first is None else channels_first
        if channels_first is None and is_first and max(widths) < max(heights):
            raise ValueError(
                f"Some series have {max(widths)} features and some {min(widths)}. If those are their lengths, and they "
                f"have {max(heights)} channels, use {metric}(channels_first=True)."
            )
        counts = heights if is_first else widths
        if len(counts) > 1:
            shape = "(channels, length)" if is_first else "(length, channels)"
            raise ValueError(f"Read as {shape}, some series have {max(counts)} features and some {min(counts)}.")
        return is_first, counts.pop()

    @staticmethod
    def unclear_layout(shape: tuple[int, ...], metric: str) -> ValueError:
        return ValueError(
            f"Each series has shape {shape}. If that is (channels, length), use "
            f"{metric}(channels_first=True). If it is (length, channels), use {metric}(channels_first=False)."
        )

    @staticmethod
    def shorter_axis_is_smoother(objects: Array) -> bool:
        """For series of one shape: whether that axis looks like time, though it is the shorter."""
        some = np.array(list(objects[:: 1 + len(objects) // 50]), np.float64)
        if min(some.shape[1:]) < _FEW_STEPS:
            return False
        short, long = (np.abs(np.diff(some, axis=axis)).mean() for axis in 1 + np.argsort(some.shape[1:]))
        return bool(2 * short < long)

    @staticmethod
    def framed_by_channel(series: Array, items: Any) -> Array:
        """Those that came as frames, with shape (channels, length)."""
        pairs = zip(series, items, strict=True)
        return object_array([np.ascontiguousarray(one.T) if is_frame(item) else one for one, item in pairs])

    @staticmethod
    def by_step(objects: Array, channels_first: bool, n_channels: int) -> Array:
        """Each with shape (length, channels)."""
        if n_channels == 1 and all(1 in item.shape for item in objects):
            return (
                objects
                if all(item.shape[1] == 1 for item in objects)
                else object_array([item.reshape(-1, 1) for item in objects])
            )
        for item in objects:
            if (found := item.shape[not channels_first]) != n_channels:
                shape = "(channels, length)" if channels_first else "(length, channels)"
                raise ValueError(
                    f"Read as {shape}, a series in X has {found} features, but the prototypes have {n_channels}."
                )
        return object_array([np.ascontiguousarray(item.T) for item in objects]) if channels_first else objects


class Channels:
    """One row of a frame with a series in each cell. It is read as a frame with a column for each channel."""

    def __init__(self, cells: Array, columns: list[Any]) -> None:
        self.cells, self.columns = cells, columns

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return np.column_stack([np.asarray(cell) for cell in self.cells])


def has_series_in_cells(rows: Array) -> bool:
    return rows.ndim == 2 and rows.dtype == object and np.ndim(rows[0, 0]) == 1


def names_within(objects: Any) -> list[str] | None:
    """The columns of the first object, if it is a frame."""
    return titles_of(objects[0]) if is_frame(objects[0]) else None


def _as_numbers(item: Any, subject: str, columns: list[str] | None) -> Array:
    refuse_sparse_or_masked(item, subject)
    try:
        points = np.asarray(item)
        if points.dtype == object:
            points = np.array(points.tolist(), np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{subject} is not an array of real numbers: {error}") from None
    if points.dtype.kind not in "fiub":
        raise ValueError(f"{subject} must hold real numbers, not {points.dtype}.")
    if points.size == 0:
        raise ValueError(f"{subject} is empty.")
    if columns is None or (names := names_within([item])) is None or names == columns:
        return points
    if sorted(names) != sorted(columns):
        raise ValueError(f"{subject} has the columns {reprlib.repr(names)}, but the first had {reprlib.repr(columns)}.")
    return points[:, [names.index(column) for column in columns]]


def _in_float64(objects: Any) -> Array:
    return object_array([np.require(item, np.float64, ["C", "A"]) for item in objects])
