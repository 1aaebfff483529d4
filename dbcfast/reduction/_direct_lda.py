"""Direct linear discriminant analysis."""

import numpy as np

from .._base import Array
from ._base import Discriminant

_LEAST_SEPARATION = 1e-8
_LEAST_VARIANCE = 1e-10


class DirectLDA(Discriminant):
    """Yu and Yang's direct LDA: whiten the class means first, then the spread within their span.

    It inverts no covariance, so columns may outnumber rows, as they do when every object is a prototype.
    Directions in which the means spread less than 1e-8 of the most are dropped. Class covariances have the divisor
    ``n_k - 1``, and their pooled variances are floored at 1e-10 of the largest.

    For n rows, d columns and c classes it takes O(n d c) time and O(n d) memory.

    Parameters
    ----------
    n_components : int, optional
        The most columns to return. By default, all that separate the means: at most c - 1.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, d)
        The map, most discriminating direction first.
    mean_ : ndarray of shape (d,)
        The training mean, which `transform` subtracts first.
    classes_ : ndarray of shape (c,)
        The labels.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from dbcfast.reduction import DirectLDA
    >>> X, y = load_iris(return_X_y=True)
    >>> DirectLDA().fit_transform(X, y).shape
    (150, 2)
    """

    def __init__(self, n_components: int | None = None) -> None:
        self.n_components = n_components

    def _directions(self, priors: Array, means: Array, spreads: list[Array]) -> Array:
        _, separations, axes = np.linalg.svd(np.sqrt(priors)[:, None] * means, full_matrices=False)
        rank = min(int(np.sum(separations > _LEAST_SEPARATION * separations[0])), len(priors) - 1)
        if rank == 0:
            raise ValueError("All classes have the same mean in X, so DirectLDA has no direction that separates them.")
        between = axes[:rank] / separations[:rank, None]
        within = np.vstack([np.sqrt(p) * (spread @ between.T) for p, spread in zip(priors, spreads, strict=True)])
        variances, rotation = np.linalg.eigh(within.T @ within)
        variances = np.maximum(variances, _LEAST_VARIANCE * variances[-1] or 1.0)
        return (rotation / np.sqrt(variances)).T @ between
