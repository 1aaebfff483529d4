"""The inner products that a square matrix of dissimilarities implies."""

import numpy as np

from .._base import Array
from .._base.memory import require_memory


def centred_gram(matrix: Array) -> tuple[Array, float, float]:
    """Return the doubly centred -D²/2, for D the symmetrised `matrix` over its largest value.

    With it come that value, and the size below which an eigenvalue is only the rounding of `matrix`.
    """
    n = len(matrix)
    require_memory(8 * 5 * n * n, f"The eigenvalues of a {n:,} x {n:,} matrix", "Use a sample of the objects.")
    scale = float(matrix.max()) or 1.0
    scaled = np.divide(matrix, scale, dtype=np.float64)
    gram = np.square(scaled + scaled.T, out=scaled)
    gram /= -8
    noise = 16 * float(np.finfo(matrix.dtype).eps) * float(np.linalg.norm(gram))
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    return gram, scale, noise
