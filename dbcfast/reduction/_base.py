"""What the reducers share: the scikit-learn surface, and the class statistics of the two discriminants."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._base import Array
from .._base.memory import require_memory, row_blocks
from .._base.model import Model, atomic_fit
from .._base.parameters import check_count
from .._data.centring import centre_classes
from .._data.dense import as_matrix
from .._data.sampling import members_by_class
from .._data.schema import check_features
from .._data.targets import encode_labels


def with_fixed_signs(rows: Array) -> Array:
    """Make each row's largest entry positive, so that a result does not depend on the eigensolver."""
    largest = rows[np.arange(len(rows)), np.abs(rows).argmax(axis=1)]
    return rows * np.copysign(1.0, largest)[:, None]


class Reducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Model, ABC):
    """A projection onto the rows of `components_`."""

    components_: Array

    @abstractmethod
    def _centre(self, rows: Array) -> Array:
        """Return the float64 rows that `components_` applies to."""

    def _as_rows(self, X: Any, name: str) -> Array:
        return as_matrix(X, name)

    def transform(self, X: Any) -> Array:
        """Return the coordinates of the rows of `X`, one column for each component."""
        check_is_fitted(self)
        rows = check_features(self, X, self._as_rows)
        reduced = np.empty((len(rows), len(self.components_)), rows.dtype)
        for block in row_blocks(len(rows), 8 * rows.shape[1]):
            reduced[block] = self._centre(rows[block]) @ self.components_.T
        return reduced

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Discriminant(Reducer):
    """A linear map learned from class means and covariances."""

    n_components: int | None

    @abstractmethod
    def _directions(self, priors: Array, means: Array, spreads: list[Array]) -> Array:
        """Return the map's rows, best first. `means` are centred; `spread.T @ spread` is a class's covariance."""

    @atomic_fit
    def fit(self, X: Any, y: Any) -> Self:
        """Learn the map from the rows of `X` and their labels `y`."""
        if self.n_components is not None:
            check_count(self.n_components, "n_components")
        rows = check_features(self, X, self._as_rows, reset=True)
        self.classes_, codes = encode_labels(y, len(rows))
        require_memory(
            8 * (3 * rows.size + 10 * min(rows.shape) ** 2),
            f"{type(self).__name__} on {rows.shape[0]:,} x {rows.shape[1]:,} values",
            "Use fewer prototypes, or fit it on a sample of the rows.",
        )
        # With the offset gone and the range near one, no square can overflow or vanish.
        origin = rows[0].astype(np.float64)
        shifted = rows - origin
        scale = max(shifted.max(), -shifted.min()) or 1.0
        shifted /= scale
        sizes = np.bincount(codes)
        means, deviations = centre_classes(shifted, codes, len(sizes))
        spreads = [deviations[members] / np.sqrt(max(len(members) - 1, 1)) for members in members_by_class(codes)]
        priors = sizes / len(rows)
        mean = priors @ means
        self.mean_ = origin + mean * scale
        directions = self._directions(priors, means - mean, spreads)
        self.components_ = with_fixed_signs(directions[: self.n_components]) / scale
        return self

    def _centre(self, rows: Array) -> Array:
        return rows - self.mean_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
