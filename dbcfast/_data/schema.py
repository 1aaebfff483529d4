"""The number and the names of the features, which must be the same at `fit` and afterwards."""

import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from .frame import column_names


def are_in_another_order(found: list[str] | None, names: list[str] | None) -> bool:
    """Whether these are the same columns, and can be matched by name."""
    if found is None or names is None or found == names:
        return False
    return len(set(names)) == len(names) and sorted(found) == sorted(names)


def check_features(model: Any, X: Any, check: Callable[[Any, str], Any], *, reset: bool = False) -> Any:
    """Return `check(X, "X")`, recording or comparing the number and names of the features."""
    # scikit-learn's check takes longer than classifying one row, so it runs only when it has something to do.
    known, names = getattr(model, "feature_names_in_", None), column_names(X)
    if names is not None:
        if reset or known is None or names != known.tolist():
            validate_data(model, X, skip_check_array=True, reset=reset)
        return check(X, "X")
    rows = check(X, "X")
    if reset or known is not None or rows.shape[1:] != (model.n_features_in_,):
        validate_data(
            model, np.empty((0, *rows.shape[1:])) if len(rows.shape) == 2 else rows, skip_check_array=True, reset=reset
        )
    return rows


def check_same_features(X: Any, Y: Any) -> None:
    """Refuse two frames whose named columns differ."""
    x_names, y_names = column_names(X), column_names(Y)
    if x_names and y_names and x_names != y_names and all(isinstance(name, str) for name in x_names + y_names):
        raise ValueError(
            f"X and Y must have the same columns in the same order, not {reprlib.repr(x_names)} and "
            f"{reprlib.repr(y_names)}."
        )
