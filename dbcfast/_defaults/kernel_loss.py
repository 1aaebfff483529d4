"""What metrics are learned against: the leave-one-out error of a kernel ridge regression."""

import numpy as np
from scipy.linalg import lapack

from .._base import Array


def leave_one_out_error(kernel: Array, ridge: float, labels: Array) -> tuple[float, Array]:
    """The squared error for a float32 kernel, and half its gradient for the kernel.

    The error is infinite if the ridge does not make the kernel positive definite.
    """
    # The constant gives the regression an intercept.
    system = kernel + 1
    system.flat[:: len(system) + 1] += ridge
    factor, failure = lapack.spotrf(system.T, lower=True, overwrite_a=True)
    if failure:
        return np.inf, np.zeros_like(kernel)
    root = lapack.strtri(factor, lower=True, overwrite_c=True)[0]
    inverse = root.T @ root
    wanted = (labels[:, None] == np.unique(labels)).astype(np.float32)
    duals, diagonal = inverse @ (wanted - wanted.mean(axis=0)), inverse.diagonal()[:, None]
    residuals = duals / diagonal
    errors = np.sum(residuals**2, axis=1, keepdims=True)
    scaled, echo = inverse * np.sqrt(errors / diagonal), inverse @ (residuals / diagonal)
    by_kernel = scaled.T @ scaled
    by_kernel -= np.hstack([echo, duals]) @ np.hstack([duals, echo]).T / 2
    return float(errors.sum()) + 1e-9, by_kernel
