"""Data frames of any library, through narwhals."""

import reprlib
from collections.abc import Iterable, Iterator
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from .._base import Array
from .cells import LARGEST_EXACT

_FEW_ROWS = 64
_MOST_PANEL_COLUMNS, _FEWEST_STEPS = 40, 5


def column_names(X: Any) -> list[Any] | None:
    """The names of a frame's columns. Anything else has none."""
    # Wrapping a frame in narwhals takes longer than classifying a row. Arrow's `columns` are the data themselves.
    names = getattr(X, "columns", None)
    if names is None:
        return None
    return list(X.column_names if nw.dependencies.is_pyarrow_table(X) else np.asarray(names, object))


def titles_of(X: Any) -> list[str]:
    """Its columns' names as text."""
    return list(map(str, column_names(X) or ()))


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def is_dask_frame(X: Any) -> bool:
    return is_frame(X) and nw.dependencies.is_dask_dataframe(X)


def columns_of(X: Any) -> Iterator[tuple[Array, bool]]:
    """Each column of a frame, and whether its type says that it holds categories."""
    for column in nw.from_native(X, eager_only=True).iter_columns():
        is_category = column.dtype in (nw.Categorical, nw.Enum)
        # Arrow's own conversion would give a missing category some other value.
        yield np.array(column.to_list(), object) if is_category else column.to_numpy(), is_category


def all_cells(X: Any, needs_types: bool) -> Array | None:
    """A pandas frame's cells at once, if they are few or all numbers. It hands over single columns slowly."""
    if not nw.dependencies.is_pandas_dataframe(X):
        return None
    if len(X) <= _FEW_ROWS and not needs_types:
        cells = X.to_numpy()
        # Beside floats, long whole numbers have been rounded, and they may be codes.
        return X.to_numpy(object) if cells.dtype == np.float64 and (np.abs(cells) > LARGEST_EXACT).any() else cells
    are_numbers = all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in X.dtypes)
    return X.to_numpy() if are_numbers else None


def items_of(X: Any) -> list[Any] | None:
    """The items of a polars or Arrow column of text, or None for anything else.

    NumPy would widen each string to the longest, or give a missing category some other value.
    """
    if isinstance(X, np.ndarray | list | tuple):
        return None
    pyarrow = nw.dependencies.get_pyarrow()
    X = pyarrow.chunked_array([X]) if pyarrow is not None and isinstance(X, pyarrow.Array) else X
    if not (nw.dependencies.is_polars_series(X) or nw.dependencies.is_pyarrow_chunked_array(X)):
        return None
    column = nw.from_native(X, series_only=True)
    return column.to_list() if column.dtype in (nw.String, nw.Categorical, nw.Enum) else None


def rows_of(X: Any, rows: Array) -> Any:
    """Some rows of a frame or a series, with its index and its types. None for any other container."""
    wrapped = nw.from_native(X, eager_only=True, allow_series=True, pass_through=True)
    return None if wrapped is X else wrapped[rows].to_native()


def first_row(X: Any) -> Any:
    """The cells of a frame's, or an array's, first row."""
    return nw.from_native(X, eager_only=True).row(0) if is_frame(X) and not _is_pandas(X) else np.asarray(X[:1])[0]


def columns_at(X: Any, places: int | list[int]) -> Any:
    """Some columns of a frame, or one of them as a series."""
    return nw.from_native(X, eager_only=True)[:, places].to_native()


def in_order(X: Any, known: list[Any] | None, name: str) -> Any:
    """A frame with its columns in a known order. Anything else is returned as it is."""
    if known is None or (names := column_names(X)) is None or names == known or not isinstance(known[0], str):
        return X
    if len(names) != len(known) or set(names) != set(known):
        raise ValueError(f"{name} has the columns {reprlib.repr(names)}, but must have {reprlib.repr(known)}.")
    return columns_at(X, [names.index(column) for column in known])


def frame_like(X: Any, rows: Array) -> Any:
    """Rows of numbers as a frame of the same library as X, and with its names."""
    frame = nw.from_native(X, eager_only=True)
    return nw.from_dict(dict(zip(frame.columns, rows.T.copy(), strict=True)), backend=frame.implementation).to_native()


def series_like(y: Any, values: Array | None) -> Any:
    """Labels as a series of the same library, name and type as y, if that is one."""
    series = nw.from_native(y, series_only=True, pass_through=True)
    if series is y or values is None:
        return values
    firsts = {label: row for row, label in reversed(list(enumerate(series.to_list())))}
    return nw.maybe_reset_index(series[[firsts[label] for label in values.tolist()]]).to_native()


def holds_panel(X: Any) -> bool:
    """Whether a pandas frame or series is indexed by object and time: more rows for each object than columns."""
    index = X.index if hasattr(X, "iloc") and _is_pandas(X) else None
    if index is None or index.nlevels < 2 or (X.ndim == 1 and X.dtype == object):
        return False
    steps, n_objects = index.get_level_values(-1), len(index.droplevel(-1).unique())
    is_time = steps.dtype.kind in "iufMm" or hasattr(steps, "start_time")
    return is_time and len(X) / n_objects > (X.shape[1] if X.ndim == 2 else 1)


def panel_key(X: Any) -> str | None:
    """The column, or the named index, that tells the objects of a long frame apart."""
    names = column_names(X) or []
    if not (0 < len(names) <= _MOST_PANEL_COLUMNS and all(isinstance(name, str) for name in names)):
        return None
    columns = dict(zip(names, (cells for cells, _ in columns_of(X)), strict=True))
    if _is_pandas(X) and isinstance(X.index.name, str):
        columns[X.index.name] = X.index.to_numpy()
    codes = {
        name: np.unique(cells.astype(str) if cells.dtype == object else cells, return_inverse=True)[1]
        for name, cells in columns.items()
        if len(cells) >= 3 * _FEWEST_STEPS and (cells.dtype != object or isinstance(cells[0], str))
    }
    keys = (name for name, own in codes.items() if 1 < own.max() + 1 <= len(own) / _FEWEST_STEPS)
    return next((key for key in keys if _groups_steps(codes[key], codes.values())), None)


def _groups_steps(key: Array, columns: Iterable[Array]) -> bool:
    """Whether each key is one run of rows, or has times that keep rising, or that recur only under other keys."""
    order = np.argsort(key, kind="stable")
    within = np.flatnonzero(np.diff(key[order]) == 0)
    earlier, later = order[within], order[within + 1]
    return bool((later == earlier + 1).all()) or any(
        (times[later] > times[earlier]).all()
        or (2 * times.max() < len(key) and len(np.unique(key * len(key) + times)) == len(key))
        for times in columns
    )


def row_labels(X: Any) -> list[Any] | None:
    """A pandas frame's index."""
    return X.index.tolist() if nw.dependencies.is_pandas_dataframe(X) else None


def _is_pandas(X: Any) -> bool:
    return nw.dependencies.is_pandas_dataframe(X) or nw.dependencies.is_pandas_series(X)
