"""Dissimilarities that the user has measured already."""

import copy
from typing import Any, Self

import numpy as np

from .._base import Array
from .._data.given import GivenMatrices, GivenMatrix, Origin, read_square
from .._data.objects import first_object
from .._search.dissimilarities import Dissimilarities
from ._base import Metric
from ._weighted_sum import WeightedSum


class Precomputed(Metric):
    """An object is a row of the given matrix, and a prototype is the number of a column."""

    kind = GivenMatrix
    costly = False
    origin_ = Origin()

    def _read_together(self, sides: dict[str, Any]) -> tuple[Any, list[Array]]:
        """The last side is the reference objects against themselves. Any other has a column for each of them."""
        metric, (*others, (name, square)) = copy.copy(self), sides.items()
        if len(getattr(square, "shape", ())) == 3 or np.ndim(first_object(square)) == 2:
            numbers = list(range(np.shape(square)[2]))
            return Matrices(list(map(str, numbers)), numbers)._read_together(sides)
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


class Matrices(WeightedSum):
    """What "precomputed" and `Combined` become for an array of several matrices. `picks` are those that count."""

    kind = GivenMatrices
    costly = False
    origin_: Origin
    n_matrices_: int

    def __init__(self, names: list[str], picks: list[int], weights: Any = None) -> None:
        self.names = names
        self.picks = picks
        self.weights = weights

    def _read_together(self, sides: dict[str, Any]) -> tuple[Self, list[Array]]:
        metric, (*others, (name, stack)) = copy.copy(self), sides.items()
        if len(set(np.shape(stack)[:2])) > 1:
            raise ValueError(
                f"{name} must hold k matrices in the shape (n, n, k), as np.dstack gives, not {np.shape(stack)}."
            )
        matrices, origins = zip(*(read_square(one, label) for label, one in self.kind.layers(stack, name)), strict=True)
        if not all(pick in range(len(matrices)) for pick in self.picks):
            raise ValueError(f"{name} holds {len(matrices)} matrices, but the parts need those numbered {self.picks}.")
        metric.names_, metric.origin_, metric.n_matrices_ = self.names, origins[0], len(matrices)
        return metric, [*(metric.check(X, name) for name, X in others), np.stack(matrices, axis=2)]

    def check(self, X: Any, name: str) -> Array:
        stack = self.kind.check(X, name)
        if stack.shape[2] != self.n_matrices_:
            raise ValueError(f"{name} must hold {self.n_matrices_} matrices on its last axis, not {stack.shape[2]}.")
        return stack

    def each(self, objects: Any, labels: Array | None, n_jobs: int | None = None) -> list[Dissimilarities]:
        return [Dissimilarities.of_table(np.ascontiguousarray(objects[:, :, k]), n_jobs) for k in self.picks]

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        total = np.zeros(rows.shape[:2], rows.dtype)
        for k, factor in zip(self.picks, (self.weights_ / self.scales_).tolist(), strict=True):
            total += factor * rows[:, :, k]
        reference = total if rows is columns else columns[:, :, 0] if columns.ndim == 3 else columns
        return Precomputed().bind(total, reference, labels, n_jobs)
