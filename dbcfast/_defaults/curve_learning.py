"""Learn a rising broken line for each feature, for a view that sees a table much as trees do.

Each line starts as its feature's rank. The slopes then take a few Adam steps, each on the leave-one-out error of a
kernel ridge regression on some random rows, with the kernel exp(-city block).
"""

from dataclasses import dataclass

import numpy as np

from .._base import Array
from .._base.progress import progress
from .._core import kernels
from .._training.training_set import TrainingSet
from ..metrics._curved import CITY_BLOCK, Curved
from .kernel_loss import leave_one_out_error

_KNOT_RANKS = np.sort(np.append(np.linspace(0, 1, 23), [0.01, 0.99]))
_STEPS, _BATCH, _RATE = 30, 192, 0.25
# For the log of: the overall scale, the ridge, a column's weight, a feature's, and a piece's.
_PRIOR_DEVIATIONS = np.array([3.0, 3.0, 0.5, 0.35, 0.5])
_STRIDES = np.array([1.0, 1.0, 1.0, 0.7, 0.5])
_FIRST_RIDGE, _LEAST_RIDGE = 0.3, 1e-3


@dataclass
class Lines:
    """Knots, and how far each piece rises before any learning. `columns` numbers the features' source columns."""

    knots: Array
    rises: Array
    columns: Array

    @classmethod
    def by_rank(cls, X: Array, bounds: Array, sources: Array, random: np.random.RandomState) -> Lines:
        """Scaled so that two rows are about 1 apart."""
        lines = [_rank_line(values) for values in np.sort(X.clip(*bounds).T)]
        n_knots = max(2, *(len(knots) for knots, _ in lines))
        knots, ranks = np.empty((2, n_knots, len(lines)))
        for k, (own_knots, own_ranks) in enumerate(lines):
            knots[:, k], ranks[:, k] = own_knots[-1], own_ranks[-1]
            knots[: len(own_knots), k], ranks[: len(own_knots), k] = own_knots, own_ranks
        _, columns, sizes = np.unique(sources, return_inverse=True, return_counts=True)
        # An indicator's step is not a whole range. A change of category moves two of them.
        is_indicator = np.array([len(own_knots) == 2 for own_knots, _ in lines])
        start = cls(knots, np.diff(ranks, axis=0) * np.where(is_indicator, 0.5 / sizes[columns].clip(1, 2), 1), columns)
        heights = start.metric(start.rises).embed(X[random.permutation(len(X))[: 2 * _BATCH]], 1)
        start.rises /= float(np.abs(np.diff(heights, axis=0)).sum(axis=1).mean()) or 1.0
        return start

    def metric(self, rises: Array) -> Curved:
        widths = np.diff(self.knots, axis=0)
        return Curved(self.knots, rises / np.maximum(widths, 1e-290))


def _rank_line(ordered: Array) -> tuple[Array, Array]:
    """Knots, and their ranks from 0 to 1.

    A rank is half that among the rows, and half that among the distinct values. So a column that is mostly 0 still
    has room for its other values.
    """
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    among_rows = starts + np.append(starts[1:], len(ordered))
    ranks = (among_rows - among_rows[0]) / (np.ptp(among_rows) or 1) / 2 + np.linspace(0, 0.5, len(starts))
    kept = np.arange(len(starts)) if len(starts) <= len(_KNOT_RANKS) else np.unique(ranks.searchsorted(_KNOT_RANKS))
    return ordered[starts[kept]], ranks[kept]


def learn_rises(lines: Lines, data: TrainingSet) -> Array:
    """How far each piece should rise, to tell these rows' classes apart."""
    X, weights = data.objects.astype(np.float64, copy=False), data.targets.row_weights
    # A batch must hold enough rows of a rare class to learn from.
    weights = weights / np.sqrt(data.targets.class_totals[data.labels])
    sizes = [1, 1, lines.columns.max() + 1, X.shape[1], lines.rises.size]
    ends = np.cumsum(sizes)[:-1]
    precisions, strides = np.repeat(_PRIOR_DEVIATIONS**-2 / len(X), sizes), np.repeat(_STRIDES * _RATE, sizes)
    logs, momentum, variance = np.zeros((3, sum(sizes)))

    def unpack() -> tuple[Array, float]:
        scale, ridge, by_column, by_feature, by_piece = np.split(logs, ends)
        factors = np.exp(scale + by_column[lines.columns] + by_feature + by_piece.reshape(lines.rises.shape))
        return lines.rises * factors, _FIRST_RIDGE * float(np.exp(ridge[0]))

    for step in progress(range(1, _STEPS + 1)):
        # The least of these are a draw without replacement, with odds by weight.
        batch = np.argsort(data.random.standard_exponential(len(X)) / weights)[:_BATCH]
        rises, ridge = unpack()
        metric = lines.metric(rises)
        _, by_slope, by_ridge = leave_one_out_loss(metric, ridge + _LEAST_RIDGE, X[batch], data.labels[batch])
        by_piece = by_slope * metric.slopes
        by_feature = by_piece.sum(axis=0)
        parts = [[by_feature.sum(), by_ridge * ridge], np.bincount(lines.columns, by_feature), by_feature]
        gradient = np.concatenate([*parts, by_piece.ravel()]) + precisions * logs
        momentum += 0.3 * (gradient - momentum)
        variance += 0.05 * (gradient**2 - variance)
        direction = momentum / (1 - 0.7**step) / (np.sqrt(variance / (1 - 0.95**step)) + 1e-9)
        logs -= strides * min(1, 2 * (1 - (step - 1) / _STEPS)) * direction
    return unpack()[0]


def leave_one_out_loss(metric: Curved, ridge: float, X: Array, labels: Array) -> tuple[float, Array, float]:
    """Half the log of the squared leave-one-out error, and its gradients for the slopes and for the ridge."""
    heights = metric.embed(X, 1)
    kernel = CITY_BLOCK.bind(heights, heights, None, 1).radial(kernels.Basis.EXPONENTIAL, 1, 30).fill()
    loss, by_kernel = leave_one_out_error(kernel, ridge, labels)
    by_slope = np.zeros_like(metric.slopes)
    kernels.slope_gradient(X, heights, np.multiply(by_kernel, kernel, out=kernel), metric.knots, by_slope)
    return np.log(loss) / 2, by_slope * (-2 / loss), float(np.trace(by_kernel)) / loss
