"""Data frames of any library, through narwhals."""

from typing import Any

import narwhals.stable.v2 as nw

from .._base import Array


def column_names(X: Any) -> list[Any] | None:
    """The names of a frame's columns. Anything else has none."""
    # Wrapping a frame in narwhals takes longer than classifying a row. Arrow's `columns` are the data themselves.
    names = getattr(X, "columns", None)
    return None if names is None else list(X.column_names if nw.dependencies.is_pyarrow_table(X) else names)


def frame_like(X: Any, names: Array, rows: Array) -> Any:
    """Rows of numbers as a frame of the same library as X."""
    return nw.from_numpy(rows, names.tolist(), backend=nw.get_native_namespace(nw.from_native(X))).to_native()
