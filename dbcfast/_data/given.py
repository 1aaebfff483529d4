"""A matrix of dissimilarities that the user has measured already."""

from typing import Any, Self

import numpy as np

from .._base import Array
from .dense import as_matrix, float_type
from .frame import column_names
from .objects import Check, Objects
from .schema import check_features


class GivenMatrix(Objects):
    """An object is a row of the matrix, and a prototype is the number of a column."""

    __slots__ = ()
    is_pairwise = True

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        return as_dissimilarities(X, name)

    @classmethod
    def read_new(cls, model: Any, X: Any, check: Check, prototypes: Array) -> Self:
        """There may be a column for each training object, or only for the prototypes."""
        matrix = check(X, "X")
        if not matrix.shape[1] == len(prototypes) < model.n_features_in_:
            return cls(check_features(model, X, lambda *_: matrix))
        if (names := column_names(X)) is not None and hasattr(model, "feature_names_in_"):
            needed = model.feature_names_in_[prototypes].tolist()
            if names != needed:
                raise ValueError(f"X needs a column for each training object, or just these, in order: {needed}.")
        return cls(matrix)

    def among(self, rows: Array, training_rows: Array | None = None) -> Self:
        return type(self)(self.values[np.ix_(rows, rows if training_rows is None else training_rows)])

    def require_trainable(self) -> None:
        if len(self) != self.n_features:
            raise ValueError(f"With metric='precomputed', X must be square, but its shape is {self.values.shape}.")

    def as_prototypes(self, rows: Array) -> Array:
        return rows.copy()


def without_rounding_below_zero(values: Array, scale: float) -> Array:
    """Formulas such as 1 - cos give equal objects a value just below 0. Such values become 0."""
    return np.where(values >= -32 * np.finfo(float_type(values)).eps * scale, np.maximum(values, 0), values)


def as_dissimilarities(D: Any, name: str = "D", *, square: bool = False) -> Array:
    """Return a given matrix as clean floats, refusing negative values."""
    matrix = as_matrix(D, name)
    if matrix.min() < 0:
        matrix = without_rounding_below_zero(matrix, matrix.max())
        if len(rows := np.flatnonzero(matrix.min(axis=1) < 0)):
            raise ValueError(f"Negative values in data are not dissimilarities: {name} has one in row {rows[0]}.")
    if square and matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be a square matrix of dissimilarities, but its shape is {matrix.shape}.")
    return matrix
