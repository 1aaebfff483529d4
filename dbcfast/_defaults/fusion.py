"""Probabilities from several views' scores, by a rule that is learned from held-out ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import optimize

from .._base import Array
from .._base.model import Record
from .._data.targets import Targets
from ..classifiers._scores import log_softmax, soft_targets

# A ridge score is roughly a probability. Above this it is read on a log scale, and near 0 on a linear one.
_KNEE = 0.05
_LINEAR = 4.0
# Standard deviations of the priors: for an input's weight, a class's slope and a class's offset.
_WEIGHT, _SLOPE, _OFFSET = 5.0, 0.2, 0.3
# Held-out scores of a few rows can point the wrong way, so a view's first weight has a floor.
_LEAST_WEIGHT = 0.02
# With more classes than this, none has a slope or an offset of its own.
_MOST_OWN_RULES = 100


def readings(scores: Array) -> list[Array]:
    """The two inputs that a ridge regression's scores give."""
    scores = np.minimum(np.maximum(scores, -1.0), 2.0)
    return [np.arcsinh(scores / _KNEE), _LINEAR * scores]


@dataclass
class Fusion(Record):
    """The log probabilities are `slopes * (weights @ inputs) + offsets`, up to a constant for each row."""

    weights: Array
    slopes: Array
    offsets: Array

    def __call__(self, inputs: list[Array]) -> Array:
        total = self.weights[0] * inputs[0]
        for weight, scores in zip(self.weights[1:], inputs[1:], strict=True):
            total += weight * scores
        total *= self.slopes
        total += self.offsets
        return total

    @classmethod
    def learn(cls, views: list[list[Array]], cases: Targets) -> tuple[Self, Array]:
        """The rule for each view's held-out inputs, and each case's log loss. The cases' weights count rows."""
        every = [scores for view in views for scores in view]
        centres = np.array([scores.mean() for scores in every])
        inputs = np.array([scores.T - centre for scores, centre in zip(every, centres, strict=True)])
        n_inputs, c, n = inputs.shape
        weights, flat = cases.row_weights, inputs.reshape(n_inputs, -1)
        targets = soft_targets(cases.labels, weights, c)
        n_own = c if c <= _MOST_OWN_RULES else 1
        deviations = np.repeat([_WEIGHT, _SLOPE, _OFFSET], [n_inputs, n_own, n_own])

        def evaluate(x: Array) -> tuple[Array, Array]:
            total, slopes = (x[:n_inputs] @ flat).reshape(c, n), 1 + x[n_inputs:-n_own, None]
            logits = total * slopes + x[-n_own:, None]
            logits -= logits.max(axis=0)
            odds = np.exp(logits)
            sums = odds.sum(axis=0)
            losses = weights * np.log(sums) - np.einsum("kn,kn->n", targets, logits)
            excess = odds * (weights / sums) - targets
            own = [np.einsum("kn,kn->k", excess, total), excess.sum(axis=1)]
            own = [part.reshape(n_own, -1).sum(axis=1) for part in own]
            return losses, np.concatenate([flat @ (excess * slopes).ravel(), *own])

        def posterior(x: Array) -> tuple[float, Array]:
            losses, gradient = evaluate(x)
            return losses.sum() + np.sum((x / deviations) ** 2) / 2, gradient + x / deviations**2

        least = [_LEAST_WEIGHT * (k == 0) for view in views for k in range(len(view))]
        bounds = optimize.Bounds(np.concatenate([least, np.full(n_own, -0.8), np.full(n_own, -np.inf)]))
        start = np.append(np.full(n_inputs, 1 / n_inputs), np.zeros(2 * n_own))
        options = {"maxiter": 40, "ftol": 1e-6}
        x = optimize.minimize(posterior, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        slopes, offsets = np.resize(1 + x[n_inputs:-n_own], c), np.resize(x[-n_own:], c)
        fusion = cls(x[:n_inputs], slopes, offsets - slopes * (x[:n_inputs] @ centres))
        return fusion, -log_softmax(fusion(every))[np.arange(n), cases.labels]
