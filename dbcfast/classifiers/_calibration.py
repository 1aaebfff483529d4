"""Linear rules that turn held-out ridge scores into log probabilities. Each returns (c, c) weights and c offsets."""

from dataclasses import replace

import numpy as np
from scipy import optimize

from .._base import Array
from .._core.threads import serial_blas
from .._training.moments import ClassMoments
from ._base import ABSENT
from ._gaussian import linear_rule

# Standard deviations of the priors around a plain softmax. A rare class needs a much steeper slope of its own.
_OWN_SLOPE, _OTHER_SLOPE, _OFFSET = 10.0, 1.0, 0.3
# Scores have heavier tails than a Gaussian, which would be far too sure of well separated classes.
_EXTRA_VARIANCE = 0.09
_PLAIN_SLOPE = 8.0


def logistic_rule(scores: Array, labels: Array, weights: Array, is_single: Array) -> tuple[Array, Array]:
    """Multinomial logistic regression, shrunk toward the best softmax of the scores. `weights` count rows.

    A class of a single row has no held-out success to learn from. It keeps that softmax's slope.
    """
    others, rows = np.flatnonzero(~is_single), ~is_single[labels]
    if len(others) < 2:
        return _PLAIN_SLOPE * np.eye(len(is_single)), np.zeros(len(is_single))
    rule, slope = _logistic(scores[rows][:, others], others.searchsorted(labels[rows]), weights[rows])
    mix, offsets = slope * np.eye(len(is_single)), np.zeros(len(is_single))
    mix[np.ix_(others, others)], offsets[others] = rule[:-1].T, rule[-1]
    return mix, offsets


def plain_rule(moments: ClassMoments) -> tuple[Array, Array]:
    """A softmax of the scores, for when nothing can be held out."""
    return _PLAIN_SLOPE * np.eye(len(moments.weights)), np.where(moments.weights > 0, 0, ABSENT)


@serial_blas()
def _logistic(scores: Array, labels: Array, weights: Array) -> tuple[Array, float]:
    n_classes = scores.shape[1]
    identity = np.eye(n_classes + 1, n_classes)
    # As in Platt's method, soft targets keep the odds finite when no held-out row is wrong.
    doubt = 1 / (weights.sum() + 2)
    inputs = np.vstack([scores.T, np.ones(len(scores))])
    targets = (identity[:-1, labels] * (1 - doubt) + doubt / n_classes) * weights
    agreement = inputs @ targets.T

    def loss_and_gradient(rule: Array) -> tuple[float, Array]:
        logits = rule.T @ inputs
        peaks = logits.max(axis=0)
        odds = np.exp(logits - peaks, out=logits)
        totals = odds.sum(axis=0)
        odds *= weights / totals
        return weights @ (peaks + np.log(totals)) - np.vdot(rule, agreement), inputs @ odds.T - agreement

    # Held-out scores of a few rows can point the wrong way, so the slope has a floor.
    slope = optimize.minimize_scalar(
        lambda log_slope: loss_and_gradient(np.exp(log_slope) * identity)[0],
        bounds=np.log([2, 200]),
        options={"xatol": 0.02},
    ).x
    start = np.exp(slope) * identity
    spread = np.where(identity, _OWN_SLOPE, _OTHER_SLOPE)
    spread[-1] = _OFFSET

    def posterior(steps: Array) -> tuple[float, Array]:
        loss, gradient = loss_and_gradient(start + spread * steps.reshape(spread.shape))
        return loss + steps @ steps / 2, (spread * gradient).ravel() + steps

    # A few wild scores of outliers would otherwise flatten a rare class's slope until it is never predicted.
    bounds = optimize.Bounds(np.where(identity, 0, -np.inf).ravel())
    steps = optimize.minimize(
        posterior, np.zeros(spread.size), jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 30}
    ).x
    return start + spread * steps.reshape(spread.shape), np.exp(slope)


def gaussian_rule(scores: ClassMoments) -> tuple[Array, Array]:
    """LDA, for when only the moments of the scores are known."""
    extra = _EXTRA_VARIANCE * scores.weights.sum() * np.eye(len(scores.weights))
    return linear_rule(replace(scores, within=scores.within + extra), 0, 0)
