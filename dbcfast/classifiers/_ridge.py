"""Ridge regression on one-hot labels, with its strength and its probabilities from leave-one-out scores."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from .._base import Array
from .._data.dense import as_finite
from .._data.sampling import sample_sizes
from .._data.targets import Targets
from .._training.batches import Batches
from .._training.moments import ClassMoments
from ._base import LinearClassifier
from ._calibration import gaussian_rule, logistic_rule, plain_rule

ALPHAS = np.logspace(-4, 4, 17)
# A sure but wrong answer has a squared error of 2. An outlier's has no limit, and must not choose the strength.
WORST_ERROR = 10.0
# Leave-one-out looks at a fifth of the rows, within these limits.
_LEAST_ROWS, _MOST_ROWS = 2000, 10_000
# With fewer rows than this in classes of two or more, the ridge nearly interpolates, as 1-NN does.
_FEWEST_JUDGES, _UNJUDGED_ALPHA = 10, 1e-2


class LeaveOneOutRidge(LinearClassifier):
    """Ridge regression of one-hot labels on standardised columns, its strength chosen by closed-form leave-one-out.

    A logistic regression on the leave-one-out scores turns them into probabilities. Beyond 2,000 rows, the
    regression still uses every row, but only a sample is left out in turn. `partial_fit`, and `fit` with one
    strength, read the rows only once: they use generalised cross-validation, and an LDA for the probabilities.
    Time O(n m^2 + m^3), memory O(m^2) and the sample.

    Parameters
    ----------
    alpha : float or sequence of float, optional
        The strength, or the strengths to choose from. By default 17 from 1e-4 to 1e4.
    penalty : array of shape (m, m), optional
        A symmetric positive definite P. Weights w then cost alpha w' P w, and columns are not standardised.
    class_weight : dict or "balanced", optional
        The weight of a row of each class.

    Attributes
    ----------
    alpha_ : float
        The chosen strength.
    loss_ : float
        Its mean squared leave-one-out error, counting at most 10 for a row. This flatters prototypes that were chosen
        with the labels. It is NaN if nearly every class has one row, since none can then be left out.
    ridge_coef_, ridge_intercept_ : ndarray
        The regression itself.
    coef_, intercept_ : ndarray
        The regression followed by the calibration.

    Examples
    --------
    >>> LeaveOneOutRidge().fit([[0], [1], [2], [7], [8], [9]], list("aaabbb")).predict([[6]]).tolist()
    ['b']
    """

    def __init__(self, alpha: Any = None, *, penalty: Any = None, class_weight: Any = None) -> None:
        self.alpha = alpha
        self.penalty = penalty
        self.class_weight = class_weight

    def _solve(self, moments: ClassMoments, batches: Batches | None) -> None:
        alphas = np.ravel(ALPHAS if self.alpha is None else self.alpha)
        if alphas.dtype.kind not in "fiu" or not (alphas.size and alphas.min() > 0 and alphas.max() < np.inf):
            raise ValueError(f"alpha must be one or more numbers above 0, not {self.alpha!r}.")
        path = RidgePath.of(moments, self.class_weight_, self.penalty)
        # Left out, the only row of a class is always wrong, so it can judge neither strength nor probabilities.
        can_judge = (moments.counts > 1) & (moments.weights > 0)
        if (moments.counts == 1).any() and moments.counts[can_judge].sum() < _FEWEST_JUDGES:
            self.alpha_, self.loss_ = float(alphas[np.abs(np.log(alphas / _UNJUDGED_ALPHA)).argmin()]), math.nan
            mix, offsets = plain_rule(moments)
        elif batches is None or len(alphas) == 1:
            self.alpha_, self.loss_, score_moments = path.generalised_cross_validation(moments, alphas)
            mix, offsets = gaussian_rule(score_moments)
        else:
            size = int(np.clip(moments.counts.sum() // 5, _LEAST_ROWS, _MOST_ROWS))
            parts = batches.total(path.project, sample_sizes(size, moments.counts) / moments.counts.clip(1))
            labels = np.concatenate([labels for _, labels in parts])
            # Each row stands for its share of its class's weight.
            weights = (moments.priors * can_judge)[labels] / np.bincount(labels)[labels]
            self.alpha_, self.loss_, scores = path.leave_one_out(parts, weights, alphas)
            mix, offsets = logistic_rule(
                scores.clip(-1, 2), labels, weights * moments.counts.sum(), moments.counts == 1
            )
        coef = (path.basis @ path.weights(self.alpha_)).T
        self.ridge_coef_, self.ridge_intercept_ = coef / moments.divisor, moments.priors - coef @ path.mean
        self._set_rule(mix @ self.ridge_coef_, mix @ self.ridge_intercept_ + offsets)


@dataclass
class RidgePath:
    """The solutions for all strengths, from one eigendecomposition. `basis` makes the centred columns orthogonal."""

    mean: Array
    divisor: float
    basis: Array
    eigenvalues: Array
    targets: Array
    class_totals: Array
    class_weights: Array | None

    @classmethod
    def of(cls, moments: ClassMoments, class_weights: Array | None, penalty: Any) -> "RidgePath":
        scatter, mean = moments.total_scatter(), moments.mean
        if penalty is None:
            spread = np.sqrt(scatter.diagonal() / moments.weights.sum())
            scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-14 * np.abs(mean))
            scatter *= scale
            scatter *= scale[:, None]
            eigenvalues, vectors = np.linalg.eigh(scatter)
            basis = vectors * scale[:, None]
        else:
            eigenvalues, basis = _eigh_under(scatter, as_finite(penalty, "penalty") / moments.divisor / moments.divisor)
        targets = basis.T @ moments.label_scatter()
        return cls(mean, moments.divisor, basis, eigenvalues.clip(0), targets, moments.weights, class_weights)

    def weights(self, alpha: float) -> Array:
        return self.targets / (self.eigenvalues + alpha)[:, None]

    def project(self, block: Array, targets: Targets) -> list[tuple[Array, Array]]:
        """Training rows in the basis, with their labels. It is a list so that batches add up."""
        centred = np.divide(block, self.divisor, dtype=np.float64)
        centred -= self.mean
        return [(centred @ self.basis, targets.labels)]

    def leave_one_out(
        self, parts: list[tuple[Array, Array]], row_weights: Array, alphas: Array
    ) -> tuple[float, float, Array]:
        """The best strength for some projected rows, its loss, and the score of each row when it is left out."""
        total, identity = self.class_totals.sum(), np.eye(len(self.class_totals))
        labels = np.concatenate([labels for _, labels in parts])
        leverages = 1 / total + np.vstack([Z**2 @ (1 / (self.eigenvalues[:, None] + alphas)) for Z, _ in parts])
        if self.class_weights is not None:
            leverages *= self.class_weights[labels, None]
        inflations = 1 / np.maximum(1 - leverages, 1e-12)
        centred_labels = (identity - self.class_totals / total)[labels]

        def residuals(some: Array) -> Array:
            weights = np.hstack([self.weights(alpha) for alpha in some])
            fitted = np.vstack([Z @ weights for Z, _ in parts]).reshape(len(labels), len(some), -1)
            return np.subtract(centred_labels[:, None], fitted, out=fitted)

        # Several strengths share a matrix product, which is slow when it has only a few columns.
        groups = np.array_split(alphas, min(len(alphas), 1 + len(alphas) * len(identity) // 128))
        errors = np.hstack([np.einsum("iak,iak->ia", r, r) for r in map(residuals, groups)])
        losses = row_weights @ np.minimum(errors * inflations**2, WORST_ERROR) / row_weights.sum()
        best = int(losses.argmin())
        scores = identity[labels] - residuals(alphas[[best]])[:, 0] * inflations[:, [best]]
        return float(alphas[best]), float(losses[best]), scores

    def generalised_cross_validation(self, moments: ClassMoments, alphas: Array) -> tuple[float, float, ClassMoments]:
        """The same from the moments alone, as if every row had the mean leverage. It gives the scores' moments."""
        class_offsets, identity = (moments.means - self.mean) @ self.basis, np.eye(len(moments.weights))
        results = []
        for alpha in alphas:
            leverage = (1 + np.sum(self.eigenvalues / (self.eigenvalues + alpha))) / moments.counts.sum()
            inflation, weights = 1 / max(1 - leverage, 1e-12), self.weights(alpha)
            misses = (identity - moments.priors - class_offsets @ weights) * inflation
            coef = self.basis @ weights * inflation
            within = coef.T @ moments.within @ coef
            loss = np.trace(within) / moments.weights.sum() + moments.priors @ np.sum(misses**2, axis=1)
            scores = ClassMoments(moments.counts, moments.weights, identity - misses, within, 1.0)
            results.append((float(alpha), float(loss), scores))
        return min(results, key=lambda result: result[1])


def _eigh_under(scatter: Array, penalty: Array) -> tuple[Array, Array]:
    if penalty.shape != scatter.shape or np.abs(penalty - penalty.T).max() > 1e-6 * np.abs(penalty).max():
        raise ValueError(f"penalty must be a symmetric matrix of shape {scatter.shape}, one row for each column of X.")
    try:
        return linalg.eigh(scatter, penalty, overwrite_a=True)
    except linalg.LinAlgError as error:
        raise ValueError("penalty must be positive definite.") from error
