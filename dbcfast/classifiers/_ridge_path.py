"""The algebra of ridge regression on one-hot labels: for all strengths at once, or for one at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from .._base import Array
from .._data.dense import as_finite
from .._training.groups import Judges
from .._training.moments import ClassMoments

ALPHAS = np.logspace(-4, 4, 17)
# A sure but wrong answer has a squared error of 2. An outlier's has no limit, and must not choose the strength.
WORST_ERROR = 10.0


def squared_errors(scores: Array, labels: Array) -> Array:
    own = scores[np.arange(len(labels)), labels]
    return np.minimum(np.einsum("ik,ik->i", scores, scores) - 2 * own + 1, WORST_ERROR)


def _centred(features: Array, moments: ClassMoments) -> Array:
    centred = np.divide(features, moments.divisor, dtype=np.float64)
    centred -= moments.mean
    return centred


@dataclass
class RidgePath:
    """The solutions for all strengths, from one eigendecomposition. `basis` makes the centred columns orthogonal."""

    moments: ClassMoments
    basis: Array
    eigenvalues: Array
    targets: Array

    @classmethod
    def of(cls, moments: ClassMoments, penalty: Any) -> RidgePath:
        scatter = moments.total_scatter()
        if penalty is None:
            spread = np.sqrt(scatter.diagonal() / moments.weights.sum())
            scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-14 * np.abs(moments.mean))
            scatter *= scale
            scatter *= scale[:, None]
            eigenvalues, vectors = np.linalg.eigh(scatter)
            basis = vectors * scale[:, None]
        else:
            eigenvalues, basis = _eigh_under(scatter, as_finite(penalty, "penalty") / moments.divisor / moments.divisor)
        return cls(moments, basis, eigenvalues.clip(0), basis.T @ moments.label_scatter())

    def weights(self, alpha: float) -> Array:
        return self.targets / (self.eigenvalues + alpha)[:, None]

    def degrees_of_freedom(self, alpha: float) -> float:
        return float(np.sum(self.eigenvalues / (self.eigenvalues + alpha)))

    def leave_out(self, judges: Judges, features: Array, alphas: Array) -> tuple[float, float, Array]:
        """The best strength, its loss, and the judges' held-out scores. `features` are those of `judges.rows`."""
        Z, priors = _centred(judges.means @ features, self.moments) @ self.basis, self.moments.priors
        leverages = 1 / self.moments.weights.sum() + Z**2 @ (1 / (self.eigenvalues[:, None] + alphas))
        best = np.inf, np.nan, np.empty(0)
        # Several strengths share a matrix product, which is slow when it has only a few columns.
        for some in np.array_split(np.arange(len(alphas)), min(len(alphas), 1 + len(alphas) * len(priors) // 128)):
            fitted = np.hsplit(Z @ np.hstack([self.weights(alpha) for alpha in alphas[some]]), len(some))
            for k, centred in zip(some, fitted, strict=True):
                scores = judges.held_out(centred + priors, leverages[:, k])
                loss = np.average(squared_errors(scores, judges.targets.labels), weights=judges.targets.weights)
                best = min(best, (loss, alphas[k], scores), key=lambda result: result[0])
        return float(best[1]), float(best[0]), best[2]

    def generalised_cross_validation(self, alphas: Array) -> tuple[float, float, ClassMoments]:
        """The same from the moments alone, as if every row had the mean leverage. It gives the scores' moments."""
        moments = self.moments
        class_offsets, identity = (moments.means - moments.mean) @ self.basis, np.eye(len(moments.weights))
        results = []
        for alpha in alphas:
            leverage = (1 + self.degrees_of_freedom(alpha)) / moments.counts.sum()
            inflation, weights = 1 / max(1 - leverage, 1e-12), self.weights(alpha)
            misses = (identity - moments.priors - class_offsets @ weights) * inflation
            coef = self.basis @ weights * inflation
            within = coef.T @ moments.within @ coef
            loss = np.trace(within) / moments.weights.sum() + moments.priors @ np.sum(misses**2, axis=1)
            scores = ClassMoments(moments.counts, moments.weights, identity - misses, within, 1.0)
            results.append((float(alpha), float(loss), scores))
        return min(results, key=lambda result: result[1])


class RidgeSystem:
    """One strength at a time, by a Cholesky factor: a twentieth of the work of an eigendecomposition."""

    def __init__(self, moments: ClassMoments, penalty: Array) -> None:
        self.moments, self.scatter, self.targets = moments, moments.total_scatter(), moments.label_scatter()
        self.penalty = penalty / moments.divisor / moments.divisor

    def _factor(self, alpha: float) -> Array:
        system = self.penalty * alpha
        system += self.scatter
        # This covers the rounding of the scatter, when very many rows make the penalty negligible.
        system.flat[:: len(system) + 1] += 1e-14 * np.trace(self.scatter)
        return linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)

    def weights(self, alpha: float) -> Array:
        return linalg.cho_solve((self._factor(alpha), True), self.targets, check_finite=False)

    def centred_means(self, judges: Judges, features: Array) -> Array:
        """What `leave_out` needs of the features of `judges.rows`."""
        return _centred(judges.means @ features, self.moments)

    def leave_out(self, judges: Judges, centred: Array, alpha: float) -> Array:
        """The judges' held-out scores."""
        factor = self._factor(alpha)
        fitted = centred @ linalg.cho_solve((factor, True), self.targets, check_finite=False)
        # Single precision is twice as fast, and a factor has only the root of the system's condition number.
        Z = linalg.solve_triangular(
            factor.astype(np.float32), centred.T.astype(np.float32), lower=True, check_finite=False
        )
        leverages = 1 / self.moments.weights.sum() + np.einsum("ji,ji->i", Z, Z)
        return judges.held_out(fitted + self.moments.priors, leverages)


def _eigh_under(scatter: Array, penalty: Array) -> tuple[Array, Array]:
    if penalty.shape != scatter.shape or np.abs(penalty - penalty.T).max() > 1e-6 * np.abs(penalty).max():
        raise ValueError(f"penalty must be a symmetric matrix of shape {scatter.shape}, one row for each column of X.")
    try:
        return linalg.eigh(scatter, penalty, overwrite_a=True)
    except linalg.LinAlgError as error:
        raise ValueError("penalty must be positive definite.") from error
