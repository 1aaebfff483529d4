"""Learn the weights of a sum of dissimilarities d, for the kernel exp(-d) on a sample."""

import copy

import numpy as np
from scipy import optimize

from .._base import Array
from .._base.progress import counter, progress, stage
from .._core.threads import serial_blas
from .._training.data import TrainingData
from .._training.training_set import TrainingSet
from ..metrics._weighted_sum import WeightedSum
from .kernel_loss import leave_one_out_error

_OBJECTS, _SLOW_OBJECTS, _FEWEST_OBJECTS = 600, 100, 12
_STEPS, _FIRST_RIDGE, _LEAST_RIDGE = 12, 0.3, 0.01
# For the log of a weight, about their mean. A smaller sample than the usual gets less in proportion.
_PRIOR_DEVIATION = 1.5
# A part is dropped if the error without it is less than this share higher.
_NEGLIGIBLE = 0.004
_FARTHEST = 10.0


def with_learned_weights(data: TrainingData) -> TrainingData:
    """The data as it is, unless its metric is a sum that was given no weights."""
    metric = data.metric
    if not (isinstance(metric, WeightedSum) and metric.weights is None and len(metric.names_) > 1):
        return data
    learned = copy.copy(metric)
    size = _SLOW_OBJECTS if metric.is_slow else _OBJECTS
    with stage(0.6 * min(1, size / len(data)) ** 2, "Weighing the metrics"):
        learned.weights_ = data.sample(size).apply(_learn)
    return data.under_fitted(learned)


@serial_blas()
def _learn(sample: TrainingSet) -> Array:
    """Weights with a mean of 1."""
    metric = sample.metric
    assert isinstance(metric, WeightedSum)
    parts = zip(metric.each(sample.objects, sample.labels, sample.n_jobs), metric.scales_, strict=True)
    with stage(0.9 if metric.is_slow else 0.4):
        scaled = (D.fill_with_progress() / scale for D, scale in progress(parts))
        stack = np.array([np.minimum(cells, _FARTHEST).astype(np.float32) for cells in scaled])
    stack = (stack + stack.transpose(0, 2, 1)) / 2
    # A copy would give its label away.
    kept = np.flatnonzero(~np.tril(stack.sum(axis=0) == 0, -1).any(axis=1))
    stack, labels, k = np.ascontiguousarray(stack[:, kept][:, :, kept]), sample.labels[kept], len(stack)
    if len(kept) < _FEWEST_OBJECTS or np.ptp(labels) == 0:
        return np.ones(k)
    precision = (_PRIOR_DEVIATION * len(labels) / _OBJECTS) ** -2 / len(labels)

    def error(weights: Array, ridge: float) -> tuple[float, Array, Array]:
        kernel = np.exp(np.tensordot(-weights.astype(np.float32), stack, 1).clip(-30))
        return *leave_one_out_error(kernel, ridge + _LEAST_RIDGE, labels), kernel

    def posterior(logs: Array) -> tuple[float, Array]:
        weights, ridge = np.exp(logs[:-1]), float(np.exp(logs[-1]))
        loss, by_kernel, kernel = error(weights, ridge)
        if loss == np.inf:
            return np.log(4 * len(labels)), np.zeros(k + 1)
        by_logs = np.append(-weights * np.tensordot(stack, by_kernel * kernel), ridge * np.trace(by_kernel))
        offsets = np.append(logs[:-1] - logs[:-1].mean(), 0)
        return np.log(loss) + precision * offsets @ offsets, 2 * by_logs / loss + 2 * precision * offsets

    weights, ridge = np.full(k, 1 / k), _FIRST_RIDGE
    # Dissimilarities need not give a kernel that is positive definite.
    while error(weights, ridge / 2)[0] == np.inf:
        ridge *= 2
    start, options = np.log(np.append(weights, ridge)), {"maxiter": _STEPS, "maxfun": 2 * _STEPS, "ftol": 1e-4}
    logs = optimize.minimize(
        posterior,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(-9, 7),
        options=options,
        callback=counter(_STEPS),
    ).x
    weights, ridge = np.exp(logs[:-1]), float(np.exp(logs[-1]))
    limit = error(weights, ridge)[0] * (1 + _NEGLIGIBLE)
    for part in np.argsort(weights)[:-1]:
        without = weights * (np.arange(k) != part)
        if weights[part] < weights.mean() / 2 and error(without, ridge)[0] < limit:
            weights = without
    return weights / weights.mean()
