"""Rows that are mostly 0, as CSR arrays with sorted and distinct indices."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from .._base import Array


def as_csr(X: Any, name: str = "X") -> Any:
    """Any sparse matrix or dense array. One that is in this form already is not copied."""
    if not isinstance(X, sparse.csr_array) or X.ndim != 2 or X.dtype.kind not in "fiub" or 0 in X.shape:
        X = sparse.csr_array(check_array(X, accept_sparse="csr", ensure_all_finite=False, input_name=name))
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def as_finite_csr(X: Any, name: str) -> Any:
    rows = as_csr(X, name)
    if not (is_finite := np.isfinite(rows.data)).all():
        raise ValueError(f"{name} contains NaN or infinity in row {row_of(rows, is_finite.argmin())}.")
    return rows


def row_of(rows: Any, position: Any) -> int:
    """The row of a stored value."""
    return int(rows.indptr.searchsorted(position, "right") - 1)


def with_values(rows: Any, values: Array) -> Any:
    return sparse.csr_array((values, rows.indices, rows.indptr), rows.shape)


def row_totals(rows: Any, values: Array, combine: np.ufunc = np.add) -> Array:
    """One value for each that is stored, combined within each row. An empty row gives 0."""
    totals, is_filled = np.zeros(rows.shape[0]), np.diff(rows.indptr) > 0
    totals[is_filled] = combine.reduceat(values, rows.indptr[:-1][is_filled])
    return totals


def with_last_column(rows: Any, column: Array) -> Any:
    filled = np.flatnonzero(column)
    ends, starts = rows.indptr[filled + 1], rows.indptr + np.append(0, np.cumsum(column != 0))
    cells = np.insert(rows.data, ends, column[filled]), np.insert(rows.indices, ends, rows.shape[1]), starts
    return sparse.csr_array(cells, (rows.shape[0], rows.shape[1] + 1))


def unit_rows(rows: Any) -> Any:
    """Rows scaled to length 1, in float64. One more column gives the rows of zeros a direction of their own."""
    values, lengths = rows.data.astype(np.float64), np.diff(rows.indptr)
    largest = row_totals(rows, np.abs(values), np.maximum)
    values /= np.repeat(np.where(largest > 0, largest, 1), lengths)
    values /= np.repeat(np.sqrt(row_totals(rows, values * values)).clip(1), lengths)
    return with_last_column(with_values(rows, values), largest == 0)


def folded(rows: Any, width: int) -> Array:
    """Dense rows in which column j has been added to column j % width. Straight lines stay straight."""
    cells = rows.data.astype(np.float64), rows.indices % width, rows.indptr
    return sparse.csr_array(cells, (rows.shape[0], width)).toarray()
