"""How far a square matrix of dissimilarities is from Euclidean, metric and symmetric, and two ways to make one."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from ._base import Array
from ._base.memory import require_memory, row_blocks
from ._base.parameters import check_choice, check_count
from ._data.dense import as_matrix
from ._data.given import as_square, like, read_square
from .reduction._gram import centred_gram

__all__ = [
    "asymmetry",
    "eigenvalue_spectrum",
    "from_similarities",
    "negative_eigenfraction",
    "symmetrize",
    "triangle_violations",
]

_SAMPLED_TRIANGLES = 1_000_000


def _scaled_spectrum(D: Any) -> tuple[Array, float]:
    gram, scale, noise = centred_gram(as_square(D))
    values = np.linalg.eigvalsh(gram)[::-1]
    return np.where(np.abs(values) > noise, values, 0.0), scale


def eigenvalue_spectrum(D: Any) -> Array:
    """The eigenvalues of the doubly centred ``-D ** 2 / 2``. None is negative if `D` is Euclidean.

    It takes O(n³) time and O(n²) memory.

    Parameters
    ----------
    D : array-like of shape (n, n)
        Dissimilarities. An asymmetric matrix is averaged with its transpose.

    Returns
    -------
    ndarray of shape (n,)
        From the most positive to the most negative. Those within the rounding error of `D` are exactly 0.

    Examples
    --------
    >>> eigenvalue_spectrum([[0, 1, 3], [1, 0, 1], [3, 1, 0]]).round(2).tolist()
    [4.5, 0.0, -0.83]
    """
    values, scale = _scaled_spectrum(D)
    return values * scale * scale


def negative_eigenfraction(D: Any) -> float:
    """The negative eigenvalues' share of the absolute sum of `eigenvalue_spectrum`.

    Parameters
    ----------
    D : array-like of shape (n, n)
        Dissimilarities. An asymmetric matrix is averaged with its transpose.

    Returns
    -------
    float
        0 for a Euclidean matrix, and at most 0.5 if the diagonal is zero.

    Examples
    --------
    >>> round(negative_eigenfraction([[0, 1, 3], [1, 0, 1], [3, 1, 0]]), 3)
    0.156
    """
    values, _ = _scaled_spectrum(D)
    return float(np.abs(values[values < 0]).sum() / (np.abs(values).sum() or 1.0))


def triangle_violations(D: Any, *, exact_up_to: int = 1000, random_state: Any = 0) -> float:
    """The share of triples of objects in which one side exceeds the sum of the other two by more than rounding.

    Parameters
    ----------
    D : array-like of shape (n, n)
        Dissimilarities. An asymmetric matrix is averaged with its transpose.
    exact_up_to : int, default 1000
        Up to this many objects every triple is tested, in O(n³) time. Beyond it, a million random triples give an
        estimate with a standard error of at most 0.0005.
    random_state : int, RandomState or None, default 0
        Draws those triples.

    Returns
    -------
    float
        0 for a metric, and at most 1.

    Examples
    --------
    >>> triangle_violations([[0, 1, 3, 2], [1, 0, 1, 2], [3, 1, 0, 2], [2, 2, 2, 0]])
    0.25
    """
    matrix = as_square(D)
    n = len(matrix)
    slack = 1 - 16 * np.finfo(matrix.dtype).eps
    if n > max(check_count(exact_up_to, "exact_up_to", 0), 2):
        i, j, k = check_random_state(random_state).randint([[n], [n - 1], [n - 2]], size=(3, _SAMPLED_TRIANGLES))
        j += j >= i
        k += k >= np.minimum(i, j)
        k += k >= np.maximum(i, j)
        sides = np.sort([_midpoint(matrix[a, b], matrix[b, a]) for a, b in ((i, j), (j, k), (k, i))], axis=0)
        return float(np.mean(sides[2] * slack - sides[1] > sides[0]))

    matrix = symmetrize(matrix)
    np.fill_diagonal(matrix, 0)
    # At most one side of a triangle is too long, so counting the long sides (i, j) counts the triangles.
    violated = sum(np.count_nonzero(matrix[i, :i, None] * slack - matrix[:i] > matrix[i]) for i in range(n))
    return int(violated) / max(n * (n - 1) * (n - 2) // 6, 1)


def asymmetry(D: Any) -> float:
    """The mean of ``|d_ij - d_ji| / (d_ij + d_ji)`` over all pairs of objects. Two zeros count as 0.

    Parameters
    ----------
    D : array-like of shape (n, n)
        Dissimilarities.

    Returns
    -------
    float
        0 for a symmetric matrix, and at most 1.

    Examples
    --------
    >>> asymmetry([[0, 1], [3, 0]])
    0.5
    """
    matrix = as_square(D)
    n = len(matrix)
    total = 0.0
    for block in row_blocks(n, 8 * n):
        there, back = matrix[block].astype(np.float64), matrix[:, block].T
        middle = _midpoint(there, back)
        total += np.divide(np.abs(there - back), middle, out=middle, where=middle > 0).sum() / 2
    return float(total / max(n * (n - 1), 1))


def _midpoint(a: Array, b: Array) -> Array:
    return a / 2 + b / 2


def symmetrize(D: Any, method: str = "mean") -> Any:
    """Give both directions of each pair one value.

    Parameters
    ----------
    D : array-like of shape (n, n)
        Dissimilarities.
    method : {"mean", "min", "max"}, default "mean"
        How to combine ``d_ij`` and ``d_ji``.

    Returns
    -------
    ndarray of shape (n, n)
        A new, exactly symmetric matrix. A pandas frame gives a frame.

    Examples
    --------
    >>> symmetrize([[0, 1], [3, 0]]).tolist()
    [[0.0, 2.0], [2.0, 0.0]]
    """
    combine: dict[str, Any] = {"mean": _midpoint, "min": np.minimum, "max": np.maximum}
    check_choice(method, "method", tuple(combine))
    matrix, origin = read_square(D)
    result = _empty_like(matrix)
    for block in row_blocks(len(matrix), matrix[0].nbytes):
        result[block] = combine[method](matrix[block], matrix[:, block].T)
    return like(D, result, origin)


def from_similarities(S: Any, training: Any = None, own: Any = None) -> Any:
    """Turn similarities into the dissimilarities ``sqrt(s_ii + s_jj - s_ij - s_ji)``.

    For a kernel matrix these are the distances in its feature space. A pair that is more alike than its members are to
    themselves has no such value, and is refused unless rounding explains it.

    Parameters
    ----------
    S : array-like of shape (n, n), or (new objects, n) with `training`
        Similarities, of any sign. They need not be symmetric. For new objects, s_ji is taken to be s_ij.
    training : array-like of shape (n, n), optional
        The training objects' similarities, if S holds those of new objects to them.
    own : array-like of shape (new objects,), optional
        Each new object's similarity to itself. It is needed unless that is the same for all training objects.

    Returns
    -------
    ndarray of the shape of S
        Without `training`, it is exactly symmetric, with a zero diagonal. A pandas frame gives a frame.

    Examples
    --------
    >>> from_similarities([[5, 0], [0, 4]]).tolist()
    [[0.0, 3.0], [3.0, 0.0]]
    >>> from_similarities([[0.5, 1]], training=[[1, 0], [0, 1]]).tolist()
    [[1.0, 0.0]]
    """
    if training is None:
        square, origin = read_square(S, "S", as_matrix)
        matrix = square
    else:
        square, origin = read_square(training, "training", as_matrix)
        matrix = origin.aligned(as_matrix(S, "S"), S)
        if matrix.shape[1] != len(square):
            raise ValueError(f"S must have a column for each of the {len(square)} objects, not {matrix.shape[1]}.")
    theirs, tolerance = square.diagonal().astype(np.float64), np.sqrt(np.finfo(matrix.dtype).eps)
    own = theirs if training is None else _own_similarities(own, theirs, len(matrix), tolerance)
    result = _empty_like(matrix)
    for block in row_blocks(len(matrix), 8 * len(theirs)):
        back = matrix[:, block].T if training is None else matrix[block]
        halves = _midpoint(own[block, None] - matrix[block], theirs - back)
        impossible = halves < -tolerance * _midpoint(np.abs(own[block, None]), np.abs(theirs))
        if impossible.any():
            i, j = np.argwhere(impossible)[0] + (block.start, 0)
            raise ValueError(
                f"S makes rows {i} and {j} more alike than they are to themselves (s_ij + s_ji > s_ii + s_jj). "
                "If its diagonal is not filled in, set it to the largest similarity."
            )
        result[block] = 2 * np.sqrt(halves.clip(0) / 2)
    return like(S, result, origin)


def _own_similarities(own: Any, theirs: Array, n_objects: int, tolerance: float) -> Array:
    if own is None and np.ptp(theirs) <= tolerance * np.abs(theirs).max():
        return np.full(n_objects, theirs.mean())
    if own is None or np.shape(own) != (n_objects,):
        raise ValueError(f"own must hold the similarity of each of the {n_objects} new objects to itself.")
    return as_matrix(np.asarray(own)[None], "own")[0].astype(np.float64)


def _empty_like(matrix: Array) -> Array:
    require_memory(matrix.nbytes, f"A second {len(matrix):,} x {len(matrix):,} matrix", "Use float32 or fewer objects.")
    return np.empty_like(matrix)
