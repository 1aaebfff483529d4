"""Tell the kind of objects from the container, where no metric says it."""

from typing import Any

import numpy as np

from .dense import Vectors
from .objects import Objects, is_lazy
from .strings import Strings


def kind_of(X: Any) -> type[Objects]:
    """Strings or vectors. Anything unclear is left to the vectors' own checks."""
    if is_lazy(X):
        return Vectors
    if len(getattr(X, "shape", ())) == 2:
        is_one_column = X.shape[0] and X.shape[1] == 1 and hasattr(X, "__array__")
        return Strings if is_one_column and isinstance(np.asarray(X[:1])[0, 0], str) else Vectors
    items = list(X) if hasattr(X, "__len__") and hasattr(X, "__iter__") and not isinstance(X, str | dict) else []
    if any(isinstance(item, str | bytes) for item in items):
        return Strings
    arrays = [item for item in items if isinstance(item, list | tuple) or np.ndim(item)]
    if arrays and (len(set(map(len, arrays))) > 1 or np.ndim(arrays[0]) > 1):
        raise ValueError(
            "X holds arrays that are not rows of equally many features. Say how to compare them: "
            "metric='hausdorff' for point sets, or metric='dtw' for series."
        )
    return Vectors
