"""Embedding of a matrix that need not be Euclidean."""

import numbers
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from .._base import Array
from .._base.model import State, atomic_fit
from .._base.parameters import check_count
from .._data.given import GivenMatrix, Origin, as_dissimilarities, read_square
from ._base import Reducer, with_fixed_signs
from ._gram import centred_gram


class PseudoEuclidean(Reducer):
    """Classical scaling that keeps the large eigenvalues of both signs.

    `fit` takes a square matrix of dissimilarities, and `transform` the dissimilarities of any objects to the training
    objects. With all components, the squared dissimilarity of two training objects with coordinates u and v is
    ``sum(sign(eigenvalues_) * (u - v) ** 2)``. The axes of an asymmetric matrix come from its mean with its
    transpose; each object, old or new, is then placed by its own row.

    For n objects it takes O(n³) time and O(n²) memory.

    Parameters
    ----------
    n_components : int or float, optional
        The most axes to keep, or a share in (0, 1) of the eigenvalues' absolute sum to reach. By default, all axes
        that are more than rounding error.

    Attributes
    ----------
    eigenvalues_ : ndarray of shape (n_components,)
        The kept eigenvalues of the doubly centred ``-D ** 2 / 2``, largest in magnitude first.
    signature_ : tuple of two ints
        How many of them are positive, and how many negative.
    components_ : ndarray of shape (n_components, n)
        The map, which applies to ``(D / scale_) ** 2 - mean_squares_`` less its row means.

    Examples
    --------
    >>> from dbcfast.reduction import PseudoEuclidean
    >>> D = [[0, 1, 3], [1, 0, 1], [3, 1, 0]]  # No triangle has these sides.
    >>> PseudoEuclidean().fit(D).signature_
    (1, 1)
    """

    def __init__(self, n_components: float | None = None) -> None:
        self.n_components = n_components

    @atomic_fit
    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the axes of the square matrix `X`. `y` is ignored."""
        wanted = self.n_components
        is_share = isinstance(wanted, numbers.Real) and 0 < wanted < 1
        count = None if wanted is None or is_share else check_count(wanted, "n_components (unless a share below 1)")
        # scikit-learn's checks give a kernel matrix to any pairwise transformer that has no `metric`.
        matrix, self.origin_ = read_square(X, "X", as_dissimilarities)
        GivenMatrix(matrix).record_schema(self, X)
        gram, self.scale_, noise = centred_gram(matrix)
        values, vectors = np.linalg.eigh(gram)
        order = np.argsort(-np.abs(values), kind="stable")[: np.sum(np.abs(values) > noise)]
        if len(order) == 0:
            raise ValueError(f"X has nothing to embed: it does not tell its {len(matrix)} sample(s) apart.")
        if is_share:
            sums = np.abs(values[order]).cumsum()
            count = int(np.searchsorted(sums, wanted * sums[-1])) + 1
        values, axes = values[order[:count]], with_fixed_signs(vectors.T[order[:count]])
        self.signature_ = (int(np.sum(values > 0)), int(np.sum(values < 0)))
        with np.errstate(over="ignore"):  # Squares of huge dissimilarities; the map does not use them.
            self.eigenvalues_ = values * self.scale_ * self.scale_
        self.mean_squares_ = self._squares(matrix).mean(axis=0)
        self.components_ = axes * (-0.5 * self.scale_ * np.sqrt(np.abs(values)) / values)[:, None]
        return self

    def _as_rows(self, X: Any, name: str) -> Array:
        return self.origin_.aligned(as_dissimilarities(X, name), X)

    def _migrate(self, state: State, version: int) -> State:
        return state | {"origin_": Origin()}

    def _squares(self, rows: Array) -> Array:
        return np.divide(rows, self.scale_, dtype=np.float64) ** 2

    def _centre(self, rows: Array) -> Array:
        squares = self._squares(rows) - self.mean_squares_
        return squares - squares.mean(axis=1, keepdims=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = True
        return tags
