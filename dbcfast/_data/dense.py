"""Rows of real numbers."""

import contextlib
from typing import Any

import numpy as np
from sklearn.utils import check_array

from .._base import Array
from .._base.memory import row_blocks
from .._core import kernels
from .cells import LARGEST_EXACT
from .frame import columns_of, is_frame
from .objects import Objects, first_object, is_lazy, refuse_sparse_or_masked


class Vectors(Objects):
    """A finite 2-D array in the caller's own type and layout, so that a memmap is converted only a batch at a time."""

    __slots__ = ()

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        return X if kernels.is_clean_matrix(X) else as_finite(X, name)

    def as_prototypes(self, rows: Array) -> Array:
        taken = self.values[rows]
        return as_floats(taken) if isinstance(taken, np.ndarray) else taken


class ExactVectors(Vectors):
    """Rows whose long whole numbers are not rounded, since they may be codes."""

    __slots__ = ()

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        rows = super().check(X, name)
        return rows if type(X) is np.ndarray and X.dtype != object else _unrounded(X, rows)

    def as_prototypes(self, rows: Array) -> Array:
        return self.values[rows] if has_long_integers(self.values) else super().as_prototypes(rows)


class Codes(ExactVectors):
    """Rows that keep their type."""

    __slots__ = ()

    def as_prototypes(self, rows: Array) -> Array:
        return self.values[rows]


class Gapped(Vectors):
    """Rows in which NaN, or a masked cell, is a gap."""

    __slots__ = ()

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        if np.ma.is_masked(X):
            X = X.astype(float_type(X)).filled(np.nan)
        elif is_frame(X) and not is_lazy(X) and np.asarray(X[:1]).dtype == object:
            # pandas' own NA is no number.
            X = np.column_stack([cells for cells, _ in columns_of(X)])
        rows = as_numeric(X, name)
        if (is_infinite := np.isinf(rows)).any():
            raise ValueError(f"{name} contains infinity in row {is_infinite.argmax() // rows.shape[1]}.")
        return rows


def holds_bits(array: Array) -> bool:
    return array.dtype.kind == "b" or np.count_nonzero(array) == np.count_nonzero(array == 1)


def as_packed(X: Any, name: str, weights: Any) -> Array:
    """Rows as `np.packbits` gives them."""
    if weights is not None:
        raise ValueError("Packed bits cannot have weights. Unpack them with np.unpackbits.")
    rows = as_finite(X, name)
    if rows.dtype != np.uint8 and (rows.dtype == bool or not np.array_equal(rows.clip(0, 255).astype(np.uint8), rows)):
        raise ValueError(f"With packed=True, {name} must hold bytes, as np.packbits(bits, axis=1) gives.")
    return rows.astype(np.uint8, copy=False)


def refuse_negative(rows: Array, name: str) -> Array:
    if rows.min() < 0:
        raise ValueError(
            f"Negative values in data are not counts or shares: {name} has one in row {rows.min(1).argmin()}."
        )
    return rows


def has_long_integers(array: Array) -> bool:
    """Whether floats would round some of them."""
    return array.dtype.kind in "iu" and array.itemsize == 8 and max(int(array.max()), -int(array.min())) > LARGEST_EXACT


def renumbered(rows: Array, columns: Array) -> tuple[Array, Array]:
    """Small codes that are equal where those of two arrays are."""
    both = np.concatenate([rows.ravel(), columns.ravel()], dtype=None if rows.dtype == columns.dtype else object)
    codes = np.unique(both, return_inverse=True)[1]
    first = codes[: rows.size].reshape(rows.shape)
    return first, first if rows is columns else codes[rows.size :].reshape(columns.shape)


def as_numeric(X: Any, name: str = "X") -> Array:
    """Return a 2-D array of real numbers, in its own type and layout, without reading the values."""
    if type(X) is not np.ndarray:
        refuse_sparse_or_masked(X, name)
    if (
        not isinstance(X, list | tuple)
        and hasattr(first := first_object(X), "__len__")
        and not isinstance(first, str | bytes)
    ):
        X = list(np.asarray(X).ravel())  # A column of vectors.
    if isinstance(X, list | tuple) and len(X) and isinstance(X[0], np.ma.MaskedArray):
        refuse_sparse_or_masked(np.ma.array(X), name)
    try:
        array = np.asarray(X)
        if array.ndim == 2 and array.size and array.dtype.kind in "fiub":
            return array
        _refuse_without_printing(array, name)
        # This is slow, but it knows pandas' own types, and words refusals as scikit-learn's users expect.
        array = check_array(X, dtype=None, ensure_all_finite=False, input_name=name)
        if array.dtype.kind not in "fiubO":
            raise ValueError(f"It holds values of type {array.dtype}.")
        return _unbox_numbers(array) if array.dtype.kind == "O" else array
    except (TypeError, ValueError) as error:
        hint = " For categories, use metric='gower'." * ("string to float" in str(error))
        raise type(error)(f"{name} must be a 2-D table of real numbers. {error}{hint}") from None


def _unrounded(X: Any, array: Array) -> Array:
    """Long whole numbers as integers, where a list or a frame's mixed types have made floats of them."""
    if (
        array.dtype != np.float64
        or not LARGEST_EXACT <= np.abs(array).max() <= 2**64
        or (array != np.rint(array)).any()
    ):
        return array
    columns = [cells.tolist() for cells, _ in columns_of(X)] if is_frame(X) else zip(*X, strict=True)
    whole = [list(map(int, cells)) for cells in columns]
    with contextlib.suppress(OverflowError):
        return np.array(whole, np.int64 if array.min() < 0 else np.uint64).T
    return array


def _refuse_without_printing(array: Array, name: str) -> None:
    """scikit-learn would print the whole array, and advise a reshape whatever it holds."""
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported.")
    if array.ndim == 0:
        raise ValueError(f"It is one {type(array.item()).__name__}.")
    if array.ndim == 1 and array.size and array.dtype.kind in "fiub":
        raise ValueError(
            f"It has shape {array.shape}. Reshape your data if that is one feature ({name}[:, None]) or one object "
            f"({name}[None]). If it holds distances, as from pdist, use metric='precomputed'."
        )
    if array.ndim == 1:
        raise ValueError(
            "It is empty."
            if not array.size
            else "For a list of strings, use metric='levenshtein', and for sets 'jaccard'. Neither may be missing."
        )


def _unbox_numbers(array: Array) -> Array:
    floats = np.empty(array.shape)
    for row, values in enumerate(array):
        try:
            floats[row] = values
        except (TypeError, ValueError) as error:
            raise type(error)(f"In row {row}: {error}") from None
    return floats


def as_finite(X: Any, name: str = "X") -> Array:
    """`as_numeric`, refusing NaN and infinity. An array is read a block at a time and never copied."""
    array = as_numeric(X, name)
    # One long scan would be deaf to Ctrl-C.
    is_known_finite = array.size < 1e7 and (kernels.is_clean_matrix(array) or kernels.is_clean_matrix(array.T))
    if array.dtype.kind == "f" and not is_known_finite:
        for rows in row_blocks(len(array), 8 * array.shape[1]):
            position = kernels.first_not_finite(as_floats(array[rows]))
            if position >= 0:
                raise ValueError(f"{name} contains NaN or infinity in row {rows.start + position // array.shape[1]}.")
    return array


def float_type(array: Array) -> type[np.floating[Any]]:
    """The precision that an array is measured in: float32 stays, all else is float64."""
    return np.float32 if array.dtype.char == "f" else np.float64


def as_floats(array: Array) -> Array:
    """Return a numeric array C-ordered, aligned, and in the precision that it is measured in."""
    return kernels.as_floats(array, array)[0]


def as_matrix(X: Any, name: str = "X") -> Array:
    """Return finite rows that the kernels can take. Clean input is not copied."""
    return as_floats(as_finite(X, name))
