"""Rows that are mostly 0, as CSR arrays with sorted and distinct indices."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from .._base import Array
from .._core import kernels


def as_csr(X: Any, name: str = "X") -> Any:
    """Any sparse matrix or dense array. One that is in this form already is not copied."""
    if getattr(X, "format", None) != "csr" or X.ndim != 2 or X.dtype.kind not in "fiub" or 0 in X.shape:
        X = check_array(X, accept_sparse="csr", ensure_all_finite=False, input_name=name)
    X = X if isinstance(X, sparse.csr_array) else sparse.csr_array(X)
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


def with_last_column(rows: Any, values: Array, column: Array) -> Any:
    """`with_values`, and one more column."""
    cells, filled = (values, rows.indices, rows.indptr), np.flatnonzero(column)
    if len(filled):
        ends, starts = rows.indptr[filled + 1], rows.indptr + np.append(0, np.cumsum(column != 0))
        cells = np.insert(values, ends, column[filled]), np.insert(rows.indices, ends, rows.shape[1]), starts
    return sparse.csr_array(cells, (rows.shape[0], rows.shape[1] + 1))


def unit_rows(rows: Any) -> Any:
    """Rows scaled to length 1, in float64. One more column gives the rows of zeros a direction of their own."""
    values, is_blank = kernels.unit_values(rows)
    return with_last_column(rows, values, is_blank)


def folded(rows: Any, width: int) -> Array:
    """Dense rows in which column j has been added to column j % width. Straight lines stay straight."""
    cells = rows.data.astype(np.float64), rows.indices % width, rows.indptr
    return sparse.csr_array(cells, (rows.shape[0], width)).toarray()
