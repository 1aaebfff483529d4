"""Prototypes that are made ready once, for all the objects that will be measured against them."""

from collections.abc import Callable

from .._base import Array
from .._core import kernels
from .._search.dissimilarities import Dissimilarities

# From checked objects and a number of threads to their lazy matrix against the prototypes.
Against = Callable[[Array, int | None], Dissimilarities]


class Reference:
    """What `Metric.prepare` returns. It may hold compiled objects, so it is built anew and never saved."""

    def __init__(self, against: Against, row_copies: int = 1) -> None:
        self.against = against
        # How many working copies of the objects `against` may make.
        self.row_copies = row_copies


def in_each_precision(prototypes: Array, prepare: Callable[[Array], Against]) -> Against:
    """Prepare rows of numbers for float32 or float64 when objects first call for that precision."""
    prepared: dict[str, Against] = {}
    first = prototypes[:1]

    def against(rows: Array, n_jobs: int | None) -> Dissimilarities:
        check_widths(rows, first)
        rows = kernels.as_floats(rows, first)[0]
        precision = rows.dtype.char
        if precision not in prepared:
            prepared[precision] = prepare(kernels.as_floats(rows, prototypes)[1])
        return prepared[precision](rows, n_jobs)

    return against


def check_widths(rows: Array, columns: Array) -> None:
    if rows.shape[1] != columns.shape[1]:
        raise ValueError(f"X has {rows.shape[1]} features, but Y or the prototypes have {columns.shape[1]}.")
