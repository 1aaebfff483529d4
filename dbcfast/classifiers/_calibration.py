"""Linear rules that turn held-out ridge scores into log probabilities.

Each returns (c, c) weights, or just their diagonal, and c offsets.
"""

from dataclasses import replace

import numpy as np
from scipy import optimize

from .._base import Array
from .._core.threads import serial_blas
from .._training.moments import ClassMoments
from ._gaussian import linear_rule
from ._scores import soft_targets

# Standard deviations of the priors around a plain softmax. A rare class needs a much steeper slope of its own.
_OWN_SLOPE, _OTHER_SLOPE, _OFFSET = 10.0, 1.0, 0.3
# Scores have heavier tails than a Gaussian, which would be far too sure of well separated classes.
_EXTRA_VARIANCE = 0.09
_PLAIN_SLOPE = 8.0
_MOST_MIXED_CLASSES = 100


def logistic_rule(scores: Array, labels: Array, weights: Array) -> tuple[Array, Array]:
    """Multinomial logistic regression, shrunk toward the best softmax of the scores. `weights` count rows.

    A class with no held-out row keeps that softmax's slope. So do all, if there are many.
    """
    n_classes, (judged, labels) = scores.shape[1], np.unique(labels, return_inverse=True)
    if len(judged) < 2:
        return plain_rule(n_classes)
    rule, slope = _logistic(scores[:, judged], labels, weights)
    if rule is None:
        return np.full(n_classes, slope), np.zeros(n_classes)
    mix, offsets = slope * np.eye(n_classes), np.zeros(n_classes)
    mix[np.ix_(judged, judged)], offsets[judged] = rule[:-1].T, rule[-1]
    return mix, offsets


def plain_rule(n_classes: int) -> tuple[Array, Array]:
    """A softmax of the scores, for when nothing can be held out."""
    return np.full(n_classes, _PLAIN_SLOPE), np.zeros(n_classes)


@serial_blas()
def _logistic(scores: Array, labels: Array, weights: Array) -> tuple[Array | None, float]:
    n_classes = scores.shape[1]
    inputs, targets = np.vstack([scores.T, np.ones(len(scores))]), soft_targets(labels, weights, n_classes)

    def loss_and_excess(logits: Array) -> tuple[float, Array]:
        agreement, peaks = np.vdot(logits, targets), logits.max(axis=0)
        odds = np.exp(logits - peaks, out=logits)
        totals = odds.sum(axis=0)
        odds *= weights / totals
        return weights @ (peaks + np.log(totals)) - agreement, np.subtract(odds, targets, out=odds)

    # Held-out scores of a few rows can point the wrong way, so the slope has a floor.
    slope = optimize.minimize_scalar(
        lambda log_slope: loss_and_excess(np.exp(log_slope) * inputs[:-1])[0],
        bounds=np.log([2, 200]),
        options={"xatol": 0.02},
    ).x
    if n_classes > _MOST_MIXED_CLASSES:
        return None, np.exp(slope)
    identity = np.eye(n_classes + 1, n_classes)
    start = np.exp(slope) * identity
    spread = np.where(identity, _OWN_SLOPE, _OTHER_SLOPE)
    spread[-1] = _OFFSET

    def posterior(steps: Array) -> tuple[float, Array]:
        loss, excess = loss_and_excess((start + spread * steps.reshape(spread.shape)).T @ inputs)
        return loss + steps @ steps / 2, (spread * (inputs @ excess.T)).ravel() + steps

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
