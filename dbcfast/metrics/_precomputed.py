"""Dissimilarities that the user has measured already."""

from .._base import Array
from .._data.given import GivenMatrix
from .._search.dissimilarities import Dissimilarities
from ._base import Metric


class Precomputed(Metric):
    """An object is a row of the given matrix, and a prototype is the number of a column."""

    kind = GivenMatrix
    costly = False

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
