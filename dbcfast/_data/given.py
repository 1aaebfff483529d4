"""A matrix of dissimilarities that the user has measured already."""

import reprlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.spatial import distance

from .._base import Array
from .._base.model import Record
from .dense import as_finite, as_matrix, as_numeric
from .frame import column_names, is_frame, row_labels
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
        origin, n_objects = model.metric_.origin_, model.n_features_in_
        labels = origin.labels or list(getattr(model, "feature_names_in_", ()))
        matrix, names = origin.read(X, n_objects), _labels(column_names(X))
        is_counting = names == [str(j) for j in range(matrix.shape[1])]
        if labels and names and not (is_counting and (labels[: len(names)] == names or not set(names) <= set(labels))):
            return cls(_by_label(origin.checked(matrix, None), names, [labels[j] for j in prototypes]))
        if not matrix.shape[1] == len(prototypes) < n_objects:
            check_features(model, matrix if is_counting else X, lambda *_: matrix)
        return cls(origin.checked(matrix, n_objects))

    def record_schema(self, model: Any, X: Any) -> None:
        """The columns are now in the order of the rows."""
        super().record_schema(model, X if is_frame(X) else self.values)
        labels = _labels(row_labels(X))
        if hasattr(model, "feature_names_in_") and labels and set(labels) == set(model.feature_names_in_):
            model.feature_names_in_ = np.array(labels, object)

    def among(self, rows: Array, training_rows: Array | None = None) -> Self:
        return type(self)(self.values[np.ix_(rows, rows if training_rows is None else training_rows)])

    def require_trainable(self) -> None:
        if len(self) != self.n_features:
            raise ValueError(f"With metric='precomputed', X must be square, but its shape is {self.values.shape}.")

    def as_prototypes(self, rows: Array) -> Array:
        return rows.copy()


class GivenMatrices(GivenMatrix):
    """Several matrices of the same objects, along a third axis."""

    __slots__ = ()

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        return np.stack([as_dissimilarities(one, label) for label, one in cls.layers(X, name)], axis=2)

    @staticmethod
    def layers(X: Any, name: str) -> list[tuple[str, Array]]:
        """Each matrix, and what errors call it."""
        if np.ndim(X) != 3:
            raise ValueError(f"{name} must hold k matrices in the shape (n, n, k), not {np.shape(X)}.")
        stack = np.asarray(X)
        return [(f"{name}[:, :, {k}]", stack[:, :, k]) for k in range(stack.shape[2])]

    @classmethod
    def read_new(cls, model: Any, X: Any, check: Check, prototypes: Array) -> Self:
        GivenMatrix.read_new(model, cls.layers(X, "X")[0][1], check, prototypes)
        return cls(check(X, "X"))

    @property
    def n_features(self) -> int:
        return self.values.shape[1]


@dataclass
class Origin(Record):
    """What tells a model's training matrix from one that is given to it by mistake."""

    labels: list[str] | None = None
    first_row: Array | None = None
    was_triangle: bool = False
    # If so, the most blanks that a row may have by itself: for its own object and for copies.
    most_blanks: float = np.inf

    def read(self, X: Any, n_objects: int) -> Array:
        """New rows, or the training matrix again in any of its forms."""
        _refuse_graph(X, "X")
        if hasattr(X, "condensed_form") or np.asarray(X).ndim == 1:
            if hasattr(X, "condensed_form") or 2 * len(X) == n_objects * (n_objects - 1) != 2 * n_objects:
                return as_square(X, "X")
            raise ValueError("X needs a row for each new object. Reshape your data if it is one object: X[None].")
        matrix = as_numeric(X, "X")
        if self.was_triangle:
            matrix = mirrored(matrix)
            if _blanks(matrix).sum(axis=1).max() > self.most_blanks:
                raise ValueError(
                    "The training matrix had only one triangle filled, and X has blanks, as if it was cut from "
                    "one too. Fill the matrix before you split it, with diagnostics.symmetrize."
                )
        return as_dissimilarities(matrix, "X")

    def aligned(self, matrix: Array, X: Any) -> Array:
        """New rows, read from X, with their columns in the training matrix's order."""
        names, labels = _labels(column_names(X)), self.labels or []
        return _by_label(matrix, names, labels) if names and set(names) == set(labels) else matrix

    def checked(self, matrix: Array, n_objects: int | None) -> Array:
        """New rows, whose columns have no labels to go by if `n_objects` is given."""
        is_square = matrix.shape[0] == matrix.shape[1] > 2
        if n_objects and is_square and not matrix.diagonal().any() and np.allclose(matrix, matrix.T, atol=0):
            is_own = self.first_row is None or (
                len(matrix) == n_objects and np.allclose(matrix[0], self.first_row, 1e-3, 0)
            )
            if not is_own:
                raise ValueError(
                    "X seems to compare new objects with each other: it is symmetric, with a diagonal of 0. "
                    "It needs a column for each training object."
                )
        return matrix


def _labels(names: list[Any] | None) -> list[str] | None:
    """As text, since a CSV file gives numbers in the index and text in the header."""
    return names and list(map(str, names))


def _by_label(matrix: Array, names: list[str], needed: list[str]) -> Array:
    position = {name: j for j, name in enumerate(names)}
    if missing := [label for label in needed if label not in position]:
        raise ValueError(f"X needs a column for each training object, but has none for {reprlib.repr(missing)}.")
    return matrix.take([position[label] for label in needed], axis=1)


def without_rounding_below_zero(values: Array, scale: float) -> Array:
    """Formulas such as 1 - cos give equal objects a value just below 0. Such values become 0."""
    below = values[values < 0].clip(-1e30)
    # Values may have been rounded in float32, and widened since.
    precision = np.float32 if np.array_equal(below, below.astype(np.float32)) else np.float64
    return np.where(values >= -32 * float(np.finfo(precision).eps) * scale, np.maximum(values, 0), values)


def mirrored(matrix: Array) -> Array:
    """A square matrix with each pair filled on one side only, as in a triangle, gets the other. Others are returned."""
    is_square = matrix.shape[0] == matrix.shape[1] > 2 and matrix.dtype.kind in "fiu"
    # A look at one row settles nearly every matrix.
    if not (is_square and (_blanks(matrix[0, 1:]) | _blanks(matrix[1:, 0])).all()):
        return matrix
    is_filled = ~(_blanks(matrix) | np.eye(len(matrix), dtype=bool))
    if (is_filled & is_filled.T).any() or not is_filled.any():
        return matrix
    half = np.where(is_filled, matrix, 0)
    return half + half.T + np.diag(np.nan_to_num(matrix.diagonal(), posinf=np.inf))


def _blanks(cells: Array) -> Array:
    return (cells == 0) | np.isnan(cells)


def _refuse_graph(D: Any, name: str) -> None:
    if sparse.issparse(D):
        raise TypeError(
            f"{name} is sparse, but a given matrix needs every cell, as `pairwise` gives. Do not make a graph of "
            "neighbours dense: the cells that it lacks would become dissimilarities of 0."
        )


def as_dissimilarities(D: Any, name: str = "D") -> Array:
    """Return a given matrix as clean floats, refusing negative values."""
    _refuse_graph(D, name)
    matrix = as_matrix(D, name)
    if matrix.min() < 0:
        # Values of 1 - cos may all be small, though they were rounded near 1.
        matrix = without_rounding_below_zero(matrix, max(matrix.max(), 0.125 * (matrix.max() > 1e-4)))
        if len(rows := np.flatnonzero(matrix.min(axis=1) < 0)):
            raise ValueError(f"Negative values in data are not dissimilarities: {name} has one in row {rows[0]}.")
    return matrix


def no_similarities(matrix: Array, name: str) -> Array:
    diagonal = matrix.diagonal()
    if (diagonal > 0).all() and np.all(diagonal >= matrix.max(axis=1)) and np.ptp(matrix):
        raise ValueError(
            f"{name} seems to hold similarities: each row is largest on the diagonal. "
            "Convert it with dbcfast.diagnostics.from_similarities."
        )
    return as_dissimilarities(matrix, name)


def read_square(D: Any, name: str = "D", check: Check = no_similarities) -> tuple[Array, Origin]:
    """Objects against themselves: a matrix, a labelled frame, one triangle, or what `pdist` or scikit-bio gives."""
    _refuse_graph(D, name)
    rows, columns = _labels(row_labels(D)), _labels(column_names(D))
    if hasattr(D, "condensed_form"):
        D, columns = D.data, _labels(list(D.ids))
    elif (flat := np.asarray(D)).ndim == 1 and flat.size and flat.dtype.kind in "fiu":
        if not distance.is_valid_y(flat):
            raise ValueError(f"{name} must be square, or hold n (n - 1) / 2 distances as from pdist, not {len(flat)}.")
        D = distance.squareform(flat)
    given = as_numeric(D, name)
    if given.shape[0] != given.shape[1]:
        as_finite(given, name)
        raise ValueError(f"{name} must be a square matrix, but its shape is {given.shape}.")
    if rows and columns and rows != columns and len(set(rows)) == len(rows) and set(rows) == set(columns):
        aligned = _by_label(given, columns, rows)
        # Labels that would spoil a constant diagonal are not those of the objects, as when one side merely counts.
        if np.ptp(np.nan_to_num(given.diagonal(), posinf=0).astype(float)) or not np.ptp(
            aligned.diagonal().astype(float)
        ):
            given, columns = aligned, rows
    matrix = mirrored(given)
    checked = check(matrix, name)
    is_labelled = columns and len(set(columns)) == len(columns)
    origin = Origin(columns if is_labelled else None, checked[0].copy(), matrix is not given)
    if origin.was_triangle:
        origin.most_blanks = max(1, 2 * int(_blanks(matrix).sum(axis=1).max()) - 1)
    return checked, origin


def like(D: Any, matrix: Array, origin: Origin) -> Any:
    """A result for each cell of D, with its labels if it is a pandas frame. They keep later rows aligned."""
    if row_labels(D) is None:
        return matrix
    own = dict(zip(map(str, D.columns), D.columns, strict=True))
    columns = [own[label] for label in origin.labels] if origin.labels and set(own) == set(origin.labels) else D.columns
    return type(D)(matrix, D.index, columns)


def as_square(D: Any, name: str = "D") -> Array:
    return read_square(D, name)[0]
