"""Prototypes that are made ready once, for all the objects that will be measured against them."""

from collections.abc import Callable
from typing import Any

from .._base import Array
from .._core import kernels
from .._search.dissimilarities import Dissimilarities

# From checked objects and a number of threads to their lazy matrix against the prototypes.
type Against = Callable[[Array, int | None], Dissimilarities]


class Reference:
    """What `Metric.prepare` returns. It may hold compiled objects, so it is built anew and never saved."""

    def __init__(self, against: Against, row_copies: int = 1, row_bytes: int = 0) -> None:
        self.against = against
        # How many working copies of the objects `against` may make, and how much more it needs for each.
        self.row_copies, self.row_bytes = row_copies, row_bytes


def lazily(prototypes: Array, form_of: Callable[[Array], Any], prepare: Callable[[Any], Against]) -> Against:
    """Prepare rows of numbers in each form, such as a precision, when objects first call for it."""
    prepared: dict[Any, Against] = {}

    def against(rows: Array, n_jobs: int | None) -> Dissimilarities:
        check_widths(rows, prototypes)
        if (form := form_of(rows)) not in prepared:
            prepared[form] = prepare(form)
        return prepared[form](rows, n_jobs)

    return against


def in_each_precision(prototypes: Array, prepare: Callable[[Array], Against]) -> Against:
    """`lazily`, for a metric that takes clean floats of one precision."""

    def prepared(single: bool) -> Against:
        columns = kernels.as_floats(prototypes, prototypes, single)[0]
        against, first = prepare(columns), columns[:1]
        return lambda rows, n_jobs: against(kernels.as_floats(rows, first)[0], n_jobs)

    return lazily(prototypes, lambda rows: rows.dtype.char == prototypes.dtype.char == "f", prepared)


def check_widths(rows: Array, columns: Array) -> None:
    if rows.shape[1] != columns.shape[1]:
        raise ValueError(f"X has {rows.shape[1]} features, but Y or the prototypes have {columns.shape[1]}.")
