"""Dissimilarities that the user has measured already."""

import copy
from typing import Any, Self

from .._base import Array
from .._data.given import GivenMatrix, Origin, read_square
from .._search.dissimilarities import Dissimilarities
from ._base import Metric


class Precomputed(Metric):
    """An object is a row of the given matrix, and a prototype is the number of a column."""

    kind = GivenMatrix
    costly = False
    origin_ = Origin()

    def _read_together(self, sides: dict[str, Any]) -> tuple[Self, list[Array]]:
        """The last side is the reference objects against themselves. Any other has a column for each of them."""
        metric, (*others, (name, square)) = copy.copy(self), sides.items()
        matrix, metric.origin_ = read_square(square, name)
        return metric, [*(metric.origin_.aligned(self.check(X, name), X) for name, X in others), matrix]

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        if rows is columns:
            GivenMatrix(rows).require_trainable()
        elif columns.ndim == 2 and len(columns) != rows.shape[1]:
            raise ValueError(
                f"With metric='precomputed', X must have one column for each of the {len(columns)} objects in Y, "
                f"but its shape is {rows.shape}."
            )
        table = Dissimilarities.of_table(rows, n_jobs)
        # As many columns as prototypes means that the user has supplied only those, in their order.
        return table if len(columns) == rows.shape[1] else table.subset(None, columns)
