"""Rows less their class means, for every method that needs a within-class scatter."""

import numpy as np

from .._base import Array
from .._core import kernels
from .dense import as_floats


def centre_classes(
    X: Array, labels: Array, n_classes: int, weights: Array | None = None, factor: float = 1.0
) -> tuple[Array, Array]:
    """The class means of `X * factor`, and each row less its own times the root of its weight, in float64.

    A column that is constant within a class gives exactly 0 there, whatever its offset. An absent class has mean 0.
    """
    return kernels.centre_classes(as_floats(X), labels, n_classes, weights, factor)


def spread(deviations: Array, freedom: int) -> Array:
    """Each column's standard deviation, without squaring anything large or small."""
    largest = np.maximum(deviations.max(axis=0), -deviations.min(axis=0))
    scaled = deviations / np.where(largest > 0, largest, 1)
    return largest * np.sqrt(np.einsum("ij,ij->j", scaled, scaled) / max(freedom, 1))
