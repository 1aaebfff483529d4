"""Gaussian classifiers whose regularisation does not depend on the scale of the data."""

import numbers
from typing import Any

import numpy as np
from scipy import linalg

from .._base import Array
from .._training.batches import Batches
from .._training.moments import ClassMoments
from ._base import ABSENT, LinearClassifier, MomentClassifier


class _Gaussian(MomentClassifier):
    def __init__(self, r: float = 0.01, s: float = 0.01, *, class_weight: Any = None) -> None:
        self.r = r
        self.s = s
        self.class_weight = class_weight


class RegularizedLDA(_Gaussian, LinearClassifier):
    """Gaussian classes with one covariance G, replaced by (1 - r - s) G + r diag(G) + s mean(diag G) I.

    This is the RLDC of Kim and Gao's tables. Time O(n m^2 + m^3), memory O(m^2).

    Parameters
    ----------
    r, s : float, default=0.01
        The shares of the diagonal and of the identity.
    class_weight : dict or "balanced", optional
        The weight of a row of each class.

    Examples
    --------
    >>> RegularizedLDA().fit([[0], [1], [5], [6]], ["a", "a", "b", "b"]).predict([[4]]).tolist()
    ['b']
    """

    def _solve(self, moments: ClassMoments, batches: Batches | None) -> None:
        self._set_rule(*linear_rule(moments, self.r, self.s))


class RegularizedQDA(_Gaussian):
    """Gaussian classes, each with its own covariance, regularised as in `RegularizedLDA`.

    This is the RQDC of Kim and Gao's tables. A class with no spread borrows the pooled covariance.
    Time O(n m^2 + c m^3), memory O(c m^2). The parameters are those of `RegularizedLDA`.

    Examples
    --------
    >>> RegularizedQDA().fit([[-1], [1], [-9], [9]], ["narrow", "narrow", "wide", "wide"]).predict([[7]]).tolist()
    ['wide']
    """

    scatter_by_class = True

    def _solve(self, moments: ClassMoments, batches: Batches | None) -> None:
        pooled = _pooled_covariance(moments)
        self.whiteners_, self.offsets_ = np.empty_like(moments.within), _log_priors(moments)
        for k, (scatter, count, weight) in enumerate(zip(moments.within, moments.counts, moments.weights, strict=True)):
            has_spread = np.trace(scatter) > 1e-20 * weight * np.trace(pooled)
            factor = _cholesky(scatter * count / (weight * (count - 1)) if has_spread else pooled, self.r, self.s)
            self.whiteners_[k] = linalg.solve_triangular(factor, np.eye(len(factor)), lower=True)
            self.offsets_[k] -= np.log(factor.diagonal()).sum()

    def _scores(self, X: Array) -> Array:
        X = X.astype(np.float64) / self.moments_.divisor
        white = ((X - mean) @ whitener.T for mean, whitener in zip(self.moments_.means, self.whiteners_, strict=True))
        return self.offsets_ - np.column_stack([np.einsum("ij,ij->i", z, z) for z in white]) / 2


def linear_rule(moments: ClassMoments, r: float, s: float) -> tuple[Array, Array]:
    """The (c, m) coefficients and the intercepts of regularised LDA."""
    factor = _cholesky(_pooled_covariance(moments), r, s)
    centre = moments.mean
    offsets = np.where(moments.weights[:, None] > 0, moments.means - centre, 0)
    coef = linalg.cho_solve((factor, True), offsets.T).T
    return coef / moments.divisor, _log_priors(moments) - np.einsum("ij,ij->i", coef, centre + offsets / 2)


def _log_priors(moments: ClassMoments) -> Array:
    return np.log(moments.priors, out=np.full(len(moments.priors), ABSENT), where=moments.priors > 0)


def _pooled_covariance(moments: ClassMoments) -> Array:
    within = moments.within if moments.within.ndim == 2 else moments.within.sum(axis=0)
    n = moments.counts.sum()
    covariance = within * (n / max(n - np.count_nonzero(moments.counts), 1) / moments.weights.sum())
    between = moments.priors @ np.sum((moments.means - moments.mean) ** 2, axis=1)
    if np.trace(covariance) > 1e-24 * between:
        return covariance
    # Classes with no spread at all: the rule becomes nearest mean.
    return np.eye(len(within)) * (between / 100 or 1)


def _cholesky(covariance: Array, r: float, s: float) -> Array:
    if not (isinstance(r, numbers.Real) and isinstance(s, numbers.Real) and min(r, s) >= 0 and r + s <= 1):
        raise ValueError(f"r and s must be numbers that are not negative and add up to at most 1, not {r!r}, {s!r}.")
    variances = covariance.diagonal()
    # With r = s = 0 the covariance may be singular, so a trace of both always stays.
    diagonal = max(r, 1e-10) * variances + max(s, 1e-20) * variances.mean()
    return linalg.cholesky((1 - r - s) * covariance + np.diag(diagonal), lower=True)
