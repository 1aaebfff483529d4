"""Tell the kind of objects from the container, where no metric says it."""

from typing import Any

import numpy as np

from .cells import is_gap, meaning
from .dense import Vectors
from .frame import first_row, items_of
from .objects import Objects, is_lazy
from .sequences import Series
from .sets import Sets
from .strings import Strings, are_documents, is_wrapped_string


def kind_of(X: Any) -> type[Objects]:
    """Strings, sets, series or vectors. Anything unclear is left to the vectors' own checks."""
    if is_lazy(X):
        return Vectors
    if Sets.are_in(X):
        return Sets
    if len(getattr(X, "shape", ())) == 2:
        if not (min(X.shape) and hasattr(X, "__array__")) or getattr(X, "dtype", np.dtype(object)).kind in "fiub":
            return Vectors
        if _holds_only_series(X):
            return Series
        return Strings if X.shape[1] == 1 and _holds_text(X) else Vectors
    X = items_of(X) or X
    items = list(X) if hasattr(X, "__len__") and hasattr(X, "__iter__") and not isinstance(X, str | dict) else []
    if any(isinstance(item, str | bytes) for item in items) or (items and all(map(is_wrapped_string, items))):
        return Strings
    arrays = [item for item in items if isinstance(item, list | tuple) or np.ndim(item)]
    if not arrays or (len(set(map(len, arrays))) == 1 and np.ndim(np.asarray(arrays[0], object)) == 1):
        return Vectors
    if all(map(_is_one_channel, arrays)):
        return Series
    raise ValueError(
        "X holds arrays, and not a row of equally many features for each object. Say how to compare them: "
        "metric='hausdorff' for point sets, metric='series' or 'dtw' for series, or metric='levenshtein' for tokens."
    )


def _is_one_channel(item: Any) -> bool:
    """A list of whole numbers may be tokens."""
    if isinstance(item, list | tuple) and not any(isinstance(value, float) for value in item):
        return False
    array = np.asarray(item)
    return array.dtype.kind in "fiu" and (array.ndim == 1 or (array.ndim == 2 and 1 in array.shape))


def _holds_only_series(table: Any) -> bool:
    """Whether its columns can be the channels of series."""
    first = first_row(table)
    are_series = all(np.ndim(cell) == 1 and np.asarray(cell).dtype.kind in "fiu" for cell in first)
    return are_series and len(set(map(len, first))) == 1


def holds_documents(X: Any) -> bool:
    """Whether strings are a table's one column, and documents."""
    return len(getattr(X, "shape", ())) == 2 and are_documents(np.asarray(X[:1000], object)[:, 0])


def _holds_text(column: Any) -> bool:
    """Strings and gaps throughout, and not merely numbers or dates that are held as strings."""
    cells = np.asarray(column, object)[:, 0]
    return all(isinstance(cell, str) or is_gap(cell) for cell in cells) and any(
        isinstance(word := meaning(cell), str) and word for cell in cells
    )
