"""Room for squared distances, for the loops that move prototypes."""

import numpy as np

from .._base import Array


def safe_exponent(*arrays: Array) -> int:
    """A power of two that scales float64 rows exactly, so that their squares neither overflow nor vanish."""
    largest = max(max(float(array.max()), -float(array.min())) for array in arrays)
    # Float64 holds the square of any float32 as it is.
    return 0 if all(array.dtype == np.float32 for array in arrays) else 450 - int(np.frexp(largest)[1])


def scaled(array: Array, exponent: int) -> Array:
    """A float64 copy times 2 ** exponent."""
    return np.ldexp(array, exponent, dtype=np.float64, order="C")
