"""The three generated two-class sets of Kim and Oommen's paper. Rows come in random order."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from ._base import Array
from ._base.parameters import check_count

__all__ = ["make_non_linear2", "make_non_normal2", "make_random"]


def make_random(n_samples: int = 400, *, random_state: Any = None) -> tuple[Array, Array]:
    """Uniform points on [-1, 1]², split by a wavy boundary: a stand-in for the paper's "Random".

    The paper's boundary was drawn by hand and is lost. Here class 1 lies above
    ``0.45 sin(2 pi x) + 0.2 sin(5 x + 1)``.

    Parameters
    ----------
    n_samples : int, default 400
        The number of rows.
    random_state : int, RandomState or None
        The seed.

    Returns
    -------
    X : ndarray of shape (n_samples, 2)
    y : ndarray of shape (n_samples,)

    Examples
    --------
    >>> X, y = make_random(random_state=0)
    >>> X.shape
    (400, 2)
    """
    X = check_random_state(random_state).uniform(-1, 1, (check_count(n_samples, "n_samples"), 2))
    boundary = 0.45 * np.sin(2 * np.pi * X[:, 0]) + 0.2 * np.sin(5 * X[:, 0] + 1)
    return X, (X[:, 1] > boundary).astype(np.intp)


def make_non_normal2(n_samples: int = 1000, *, n_components: int = 2, random_state: Any = None) -> tuple[Array, Array]:
    """Unit Gaussians in 8 dimensions, 3.29 apart along the first, in alternating classes: "Non_normal2".

    Parameters
    ----------
    n_samples : int, default 1000
        The number of rows, half in each class.
    n_components : {2, 4}, default 2
        The number of Gaussians. The paper speaks of four, but its accuracies fit two (a Bayes error of 5%). With four,
        class 0 lies at 0 and 6.58, and class 1 at 3.29 and 9.87; we could not check those places against a source.
    random_state : int, RandomState or None
        The seed.

    Returns
    -------
    X : ndarray of shape (n_samples, 8)
    y : ndarray of shape (n_samples,)

    Examples
    --------
    >>> X, y = make_non_normal2(random_state=0)
    >>> X.shape, int(y.sum())
    ((1000, 8), 500)
    """
    if n_components not in (2, 4):
        raise ValueError(f"n_components must be 2 or 4, not {n_components!r}.")
    rng = check_random_state(random_state)
    component = rng.permutation(check_count(n_samples, "n_samples")) % int(n_components)
    X = rng.standard_normal((n_samples, 8))
    X[:, 0] += 3.29 * component
    return X, component % 2


def make_non_linear2(n_samples: int = 1000, *, random_state: Any = None) -> tuple[Array, Array]:
    """Two noisy parabolas that open in opposite directions: "Non_linear2".

    Class 0 is ``(x, x² / 2 + e)`` with x ~ N(0, 10) and e ~ N(10, 5), and class 1 is ``(x, -x² / 2 + e)`` with
    x ~ N(3, 10) and e ~ N(20, 5), the second figures being variances. The paper lists them in another order, which
    does not fit its results.

    Parameters
    ----------
    n_samples : int, default 1000
        The number of rows, half in each class.
    random_state : int, RandomState or None
        The seed.

    Returns
    -------
    X : ndarray of shape (n_samples, 2)
    y : ndarray of shape (n_samples,)

    Examples
    --------
    >>> X, y = make_non_linear2(random_state=0)
    >>> X.shape, int(y.sum())
    ((1000, 2), 500)
    """
    rng = check_random_state(random_state)
    y = rng.permutation(check_count(n_samples, "n_samples")) % 2
    x = rng.normal(3 * y, np.sqrt(10))
    return np.c_[x, (0.5 - y) * x**2 + rng.normal(10 + 10 * y, np.sqrt(5))], y
