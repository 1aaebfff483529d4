"""Tell the kind of objects from the container, where no metric says it."""

from typing import Any

import numpy as np

from .cells import meaning
from .dense import Vectors
from .frame import items_of
from .objects import Objects, is_lazy
from .strings import Strings, is_wrapped_string

_DOCUMENT_WORDS = 15


def kind_of(X: Any) -> type[Objects]:
    """Strings or vectors. Anything unclear is left to the vectors' own checks."""
    if is_lazy(X):
        return Vectors
    if len(getattr(X, "shape", ())) == 2:
        is_one_column = X.shape[0] and X.shape[1] == 1 and hasattr(X, "__array__")
        return Strings if is_one_column and _holds_text(X) else Vectors
    X = items_of(X) or X
    items = list(X) if hasattr(X, "__len__") and hasattr(X, "__iter__") and not isinstance(X, str | dict) else []
    if any(isinstance(item, str | bytes) for item in items) or (items and all(map(is_wrapped_string, items))):
        return Strings
    arrays = [item for item in items if isinstance(item, list | tuple) or np.ndim(item)]
    if arrays and (len(set(map(len, arrays))) > 1 or np.ndim(np.asarray(arrays[0], object)) > 1):
        raise ValueError(
            "X holds arrays that are not rows of equally many features. Say how to compare them: "
            "metric='hausdorff' for point sets, metric='dtw' for series, or metric='levenshtein' for tokens."
        )
    return Vectors


def holds_documents(X: Any) -> bool:
    """Whether strings are a table's one column, and long enough for their words to say more than their spelling."""
    if len(getattr(X, "shape", ())) != 2:
        return False
    return bool(np.median([len(text.split()) for text in np.asarray(X[:1000], object)[:, 0]]) >= _DOCUMENT_WORDS)


def _holds_text(column: Any) -> bool:
    """Strings throughout, and not merely numbers or dates that are held as strings."""
    if not isinstance(np.asarray(column[:1])[0, 0], str):
        return False
    cells = np.asarray(column, object)[:, 0]
    return all(isinstance(cell, str) for cell in cells) and any(
        isinstance(word := meaning(cell), str) and word for cell in cells
    )
