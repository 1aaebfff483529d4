"""Linear maps under which a covariance, estimated with shrinkage or given, becomes the identity."""

import contextlib
from typing import Any

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from .._base import Array
from .._base.memory import require_memory
from .._core.threads import serial_blas
from .._data.centring import centre_classes, spread
from .._data.dense import as_matrix
from .._data.sampling import members_by_class
from ._linear_map import LinearMap

# BLAS does not start threads for so few numbers, and holding it back would take longer than the work.
_NEVER_THREADED = 1024


def _repeatable(objects: Array) -> contextlib.AbstractContextManager[None]:
    return serial_blas() if objects.shape[1] * max(objects.shape) > _NEVER_THREADED else contextlib.nullcontext()


def from_covariance(covariance: Any, objects: Array) -> LinearMap:
    """The whitener of a given covariance."""
    S = as_matrix(covariance, "covariance")
    asymmetry_allowed = np.sqrt(np.finfo(S.dtype).eps)
    d = objects.shape[1]
    if S.shape != (d, d):
        raise ValueError(f"covariance must have shape {(d, d)} for {d} features, not {S.shape}.")
    refusal = "covariance must be symmetric and positive definite."
    if S.diagonal().min() <= 0:
        raise ValueError(refusal)
    scale = np.sqrt(S.diagonal(), dtype=np.float64)
    correlation = S / scale / scale[:, None]
    if np.abs(correlation - correlation.T).max() > asymmetry_allowed:
        raise ValueError(refusal)
    with _repeatable(objects):
        return LinearMap(objects[0].astype(np.float64), scale, _inverse_cholesky(correlation, refusal))


def from_inverse(inverse: Any, objects: Array) -> LinearMap:
    """The whitener of the covariance with a given inverse, which may be singular."""
    VI, d = as_matrix(inverse, "VI"), objects.shape[1]
    if VI.shape != (d, d):
        raise ValueError(f"VI must have shape {(d, d)} for {d} features, not {VI.shape}.")
    VI = np.add(VI, VI.T, dtype=np.float64)
    with _repeatable(objects):
        factor, failure = lapack.dpotrf(VI)
        if failure:
            values, vectors = linalg.eigh(VI)
            if values[0] < -4 * d * np.finfo(float).eps * values[-1]:
                raise ValueError("VI must be positive semi-definite.")
            factor = (vectors * np.sqrt(values.clip(0))).T
    return LinearMap(objects[0].astype(np.float64), np.full(d, 2**0.5), np.ascontiguousarray(factor))


def from_rows(objects: Array, labels: Array, pooled: bool, shrinkage: float | str) -> list[LinearMap]:
    """One whitener for each class that is present, or a single one for the pooled within-class covariance."""
    members = members_by_class(labels)
    widths = spread(np.subtract(objects, objects[0], dtype=np.float64), len(objects))
    means, deviations = centre_classes(objects, labels, labels.max() + 1)
    centres = means[[labels[rows[0]] for rows in members]]
    freedom = len(deviations) - len(members)
    within = spread(deviations, freedom)
    borrowed = np.where(within > 0, within, widths) if widths.any() else np.ones_like(widths)
    with _repeatable(objects):
        if pooled:
            return [_whitener(centres[0], deviations, freedom, borrowed, shrinkage)]
        return [
            _whitener(centre, deviations[rows], len(rows) - 1, borrowed, shrinkage)
            for centre, rows in zip(centres, members, strict=True)
        ]


def _whitener(centre: Array, deviations: Array, freedom: int, borrowed: Array, shrinkage: float | str) -> LinearMap:
    """On the scales chosen here, the shrunk covariance is diag(floor) + (1 - share) Z'Z / freedom."""
    n, d = deviations.shape
    widths = spread(deviations, freedom)
    if isinstance(shrinkage, str):
        scale = np.where(widths > 0, widths, np.where(borrowed > 0, borrowed, np.inf))
        Z = deviations / scale
        share = _ledoit_wolf(Z[:, widths > 0])
        if shrinkage == "cautious" and (trust := (freedom / (2 * d)) ** 2) < 1:
            scale = np.where(borrowed > 0, np.hypot(np.sqrt(trust) * widths, np.sqrt(1 - trust) * borrowed), np.inf)
            Z, share = deviations / scale, max(share, 1 - trust)
        floor = np.where(widths > 0, share, 1.0)
    else:
        typical = spread((widths if widths.any() else borrowed)[:, None], d)[0]
        share = float(shrinkage) if widths.any() else 1.0
        scale = np.hypot(np.sqrt(1 - share) * widths, np.sqrt(share) * typical)
        scale[scale == 0] = typical
        Z, floor = deviations / scale, (np.sqrt(share) * typical / scale) ** 2
    Z *= np.sqrt((1 - share) / max(freedom, 1))
    if d > 4 * n and floor.min() > 1e-10:
        _, singular_values, directions = linalg.svd(Z / np.sqrt(floor), full_matrices=False)
        shrink = 1 - 1 / np.sqrt(1 + singular_values**2)
        return LinearMap(centre, scale * np.sqrt(floor), np.ascontiguousarray(directions), shrink)
    require_memory(32.0 * d * d, f"A covariance of {d:,} features", "Use shrinkage='auto' or fewer features.")
    refusal = (
        f"The covariance of {n} rows in {d} features is not positive definite with shrinkage={shrinkage!r}. "
        "Use shrinkage='auto' or a larger number."
    )
    correlation = Z.T @ Z + np.diag(floor)
    return LinearMap(centre, scale, _inverse_cholesky(correlation, refusal, floor.min()))


def _ledoit_wolf(Z: Array) -> float:
    """Ledoit and Wolf's share, from the smaller Gram matrix. scikit-learn's always forms the d x d one."""
    n, d = Z.shape
    gram = (Z @ Z.T if n < d else Z.T @ Z) / n
    total = np.vdot(gram, gram)
    noise = (np.sum(np.einsum("ij,ij->i", Z, Z) ** 2) / n - total) / n
    signal = total - np.trace(gram) ** 2 / max(d, 1)
    share = min(noise / signal, 1.0) if signal > 1e-12 * total else 1.0
    # Two rows, or rows at two points, show no noise at all, though their covariance is singular.
    return float(share) if share > 1e-9 else 1 / n


def _inverse_cholesky(correlation: Array, refusal: str, known_floor: float = 0.0) -> Array:
    d = len(correlation)
    # Cholesky often succeeds on a singular matrix, so only the eigenvalues can tell.
    if known_floor < 1e-10:
        eigenvalues = linalg.eigvalsh(correlation)
        if eigenvalues[0] <= 4 * d * np.finfo(float).eps * eigenvalues[-1]:
            raise ValueError(refusal)
    factor = linalg.cholesky(correlation, lower=True)
    return np.ascontiguousarray(linalg.solve_triangular(factor, np.eye(d), lower=True))
