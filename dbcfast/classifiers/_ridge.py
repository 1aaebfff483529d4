"""Ridge regression on one-hot labels, with its strength and its probabilities from leave-one-out scores."""

import math
from dataclasses import replace
from typing import Any, Self

import numpy as np

from .._base import Array
from .._base.model import State
from .._data.repeats import Repeats, fingerprints
from .._data.sampling import draw, sample_sizes
from .._data.targets import Targets
from .._training.batches import Batches, sampled_rows
from .._training.groups import Groups, Judges
from .._training.moments import ClassMoments
from ._base import ABSENT, LinearClassifier
from ._calibration import gaussian_rule, logistic_rule, plain_rule
from ._ridge_path import ALPHAS, RidgePath, RidgeSystem

# Repeats are sought among the most. A fifth of the rows, within these limits, is left out in turn.
_LEAST_ROWS, _MOST_ROWS = 2000, 10_000
# With fewer rows than this in classes of two or more, the ridge nearly interpolates, as 1-NN does.
_FEWEST_JUDGES, _UNJUDGED_ALPHA = 10, 1e-2
# Rows that are nearly equal in this many columns are nearly equal.
_SKETCH_COLUMNS = 48
_MOST_WEIGHT_RATIO = 30.0
_FEW_WILD = 0.03
# A stream judges its strength from moments once it has so many rows for each column.
_ROWS_FOR_A_COLUMN = 4
_MOST_LEVERAGE = 0.8


def tempered(asked: Array, usual: Array) -> tuple[Array, Array]:
    """Class weights that keep all rows within a factor of each other, and the logs of what they lack of those `asked`.

    `usual` is what each class's rows weigh already. A far heavier class would have the whole regression to itself.
    """
    is_weighed = (weights := asked * usual) > 0
    middle = np.quantile(weights[is_weighed], 0.5, method="lower") if is_weighed.any() else 1
    usual = np.where(usual > 0, usual, middle)
    kept = asked.clip(middle / _MOST_WEIGHT_RATIO / usual, middle * _MOST_WEIGHT_RATIO / usual)
    return kept, np.log(asked / kept, out=np.full(len(asked), ABSENT), where=asked > 0)


class LeaveOneOutRidge(LinearClassifier):
    """Ridge regression of one-hot labels on standardised columns, its strength chosen by closed-form leave-one-out.

    Copies of a row, and rows far nearer to each other than usual, are left out together. A logistic regression on
    the leave-one-out scores turns them into probabilities. Beyond 2,000 rows, the regression still uses every row,
    but only a sample is left out in turn. `partial_fit`, and `fit` with one strength, read the rows only once: they
    use generalised cross-validation, and an LDA for the probabilities. After a `fit`, `partial_fit` keeps its
    calibration, and its strength unless that interpolates. If `fit` saw under 2,000 rows, both are judged again once
    there are twice as many, and four for each column.
    Time O(n m^2 + m^3), memory O(m^2) and the sample.

    Parameters
    ----------
    alpha : float or sequence of float, optional
        The strength, or the strengths to choose from. By default 17 from 1e-4 to 1e4, for weights near 1.
    penalty : array of shape (m, m), optional
        A symmetric positive definite P. Weights w then cost alpha w' P w, and columns are not standardised.
    class_weight : dict or "balanced", optional
        The weight of a row of each class. Beyond 30 times the median, or under a thirtieth, the rest of a weight
        multiplies the odds instead.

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

    alpha_: float

    def __init__(self, alpha: Any = None, *, penalty: Any = None, class_weight: Any = None) -> None:
        self.alpha = alpha
        self.penalty = penalty
        self.class_weight = class_weight

    def _describe(self, batches: Batches, class_totals: Array | None) -> None:
        super()._describe(batches, class_totals)
        if class_totals is not None or not hasattr(self, "moments_"):
            asked = np.ones(len(self.classes_)) if self.class_weight_ is None else self.class_weight_
            usual = batches.class_totals / batches.class_counts.clip(1)
            self._tempered_ = tempered(asked, usual)
            # How many rows the strength was judged on, and the calibration that they gave.
            self._judged_: tuple[Any, ...] = (0,)

    def _row_factors(self) -> Array | None:
        factors = self._tempered_[0]
        return None if np.all(factors == 1) else factors

    def _solve(self, moments: ClassMoments, batches: Batches | None) -> None:
        alphas = np.ravel(ALPHAS if self.alpha is None else self.alpha)
        if alphas.dtype.kind not in "fiu" or not (alphas.size and alphas.min() > 0 and alphas.max() < np.inf):
            raise ValueError(f"alpha must be one or more numbers above 0, not {self.alpha!r}.")
        path, n = RidgePath.of(moments, self.penalty), int(moments.counts.sum())
        n_judged, *rule = self._judged_
        if batches is not None and len(alphas) > 1:
            rule = self._by_leaving_out(path, alphas, batches)
            if moments.weights.all():
                self._judged_ = (n, *rule)
        elif n_judged < min(_LEAST_ROWS, (n + 1) / 2) and (not rule or n >= _ROWS_FOR_A_COLUMN * len(path.basis)):
            rule = self._by_moments(path, alphas)
        else:
            self.alpha_ = _steadied(self.alpha_, path)
        self._set_regression(moments, path.basis @ path.weights(self.alpha_), *rule)

    def _migrate(self, state: State, version: int) -> State:
        n_classes, weights = len(state["classes_"]), state["class_weight_"]
        factors = np.ones(n_classes) if weights is None else weights
        return state | {"_tempered_": (factors, np.zeros(n_classes)), "_judged_": (0,)}

    def _set_regression(self, moments: ClassMoments, weights: Array, mix: Array, offsets: Array) -> None:
        self.ridge_coef_ = np.ascontiguousarray(weights.T) / moments.divisor
        self.ridge_intercept_ = moments.priors - moments.mean @ weights
        offsets = offsets + self._tempered_[1]
        # A rule for many classes is a slope for each.
        coef = mix @ self.ridge_coef_ if mix.ndim == 2 else mix[:, None] * self.ridge_coef_
        intercept = mix @ self.ridge_intercept_ if mix.ndim == 2 else mix * self.ridge_intercept_
        self._set_rule(coef, np.where(moments.weights > 0, intercept + offsets, ABSENT))

    def _in_units(self, alphas: Array, moments: ClassMoments, n_observations: float) -> Array:
        """The default strengths follow the weights' order of magnitude."""
        return alphas * 10.0 ** int(np.log10(moments.weights.sum() / n_observations)) if self.alpha is None else alphas

    def _unjudged(self, moments: ClassMoments, sizes: Array, alphas: Array) -> list[Array] | None:
        """The rule for when nearly every class, or all but one, has one observation, which cannot be left out."""
        can_judge = (sizes > 1) & (moments.weights > 0)
        if np.count_nonzero(can_judge) > 1 and (1 not in sizes or sizes[can_judge].sum() >= _FEWEST_JUDGES):
            return None
        wanted = self._in_units(np.array(_UNJUDGED_ALPHA), moments, sizes.sum())
        self.alpha_, self.loss_ = float(alphas[np.abs(np.log(alphas / wanted)).argmin()]), math.nan
        return list(plain_rule(len(sizes)))

    def _by_moments(self, path: RidgePath, alphas: Array) -> list[Array]:
        alphas = self._in_units(alphas, path.moments, path.moments.counts.sum())
        if rule := self._unjudged(path.moments, path.moments.counts, alphas):
            return rule
        self.alpha_, self.loss_, score_moments = path.generalised_cross_validation(alphas)
        return list(gaussian_rule(score_moments))

    def _by_leaving_out(self, path: RidgePath, alphas: Array, batches: Batches) -> list[Array]:
        moments = path.moments
        shares = sample_sizes(_MOST_ROWS, moments.counts) / moments.counts.clip(1)
        features, groups = _grouped(*sampled_rows(batches, shares), self._row_factors(), shares)
        sizes = groups.class_sizes
        n_observations = float(np.sum(sizes[sizes > 0] / shares[sizes > 0]))
        alphas = self._in_units(alphas, moments, n_observations)
        if rule := self._unjudged(moments, sizes, alphas):
            return rule
        judges = _some_judges(groups, int(np.clip(moments.counts.sum() // 5, _LEAST_ROWS, _MOST_ROWS)), moments.priors)
        self.alpha_, self.loss_, scores = path.leave_out(judges, features[judges.rows], alphas)
        weights = judges.targets.row_weights * n_observations
        return list(logistic_rule(scores.clip(-1, 2), judges.targets.labels, weights))


class ViewRidge(LeaveOneOutRidge):
    """The ridge regression on one of several views. Its strength is judged already, and a fusion calibrates it."""

    def _row_factors(self) -> Array | None:
        return self.class_weight_

    def _compact(self) -> Self:
        compact = super()._compact()
        compact.__dict__.pop("coef_", None)  # The fusion reads only the regression itself.
        return compact

    def _solve(self, moments: ClassMoments, batches: Batches | None) -> None:
        self.alpha_, penalty = self.alpha, np.asarray(self.penalty)
        if batches is None and _MOST_LEVERAGE * moments.counts.sum() < len(penalty):
            self.alpha_ = _steadied(self.alpha, RidgePath.of(moments, penalty))
        self._set_regression(
            moments, RidgeSystem(moments, penalty).weights(self.alpha_), *plain_rule(len(moments.weights))
        )


def _steadied(alpha: float, path: RidgePath) -> float:
    """A strength that does not interpolate. Where the rows are the prototypes, one more row would sway every score."""
    while path.degrees_of_freedom(alpha) > _MOST_LEVERAGE * path.moments.counts.sum():
        alpha *= 1.5
    return alpha


def _grouped(features: Array, targets: Targets, class_weights: Array | None, shares: Array) -> tuple[Array, Groups]:
    """The distinct rows of a sample, and their groups."""
    targets = targets.times(class_weights)
    sketch = features[:, :: -(-features.shape[1] // _SKETCH_COLUMNS)].astype(np.float64)
    # A wild object is at the ceiling from every prototype but itself. Its huge error must not choose the model.
    is_wild = np.sum(sketch != np.median(sketch, axis=1, keepdims=True), axis=1) <= 1
    has_say = (targets.row_weights > 0) & ~(is_wild & (is_wild.mean() < _FEW_WILD))
    if not has_say.all():
        features, sketch, targets = features[has_say], sketch[has_say], targets.take(has_say)
    repeats = Repeats.of(fingerprints(sketch), targets)
    repeats.on_a_grid = len(np.unique(sketch[:, 0])) < len(repeats.rows) / 4
    sketch = sketch[repeats.rows] - np.median(sketch[repeats.rows], axis=0)
    spreads = np.abs(sketch).mean(axis=0)
    groups = Groups.of(repeats, (sketch / np.where(spreads > 0, spreads, 1)).astype(np.float32, order="C"), 1)
    if groups.n_observations <= len(groups.targets):
        # Each further member of a group stands for some that were not drawn.
        sizes, share = np.bincount(groups.numbers, groups.copies)[groups.numbers], shares[groups.targets.labels]
        groups.left_out = groups.left_out * (1 + (sizes - 1) / share) / sizes
    return features if len(repeats.rows) == len(features) else features[repeats.rows], groups


def _some_judges(groups: Groups, count: int, priors: Array) -> Judges:
    """Each stands for its share of its class's weight."""
    targets = groups.targets
    judges = groups.judges(draw(targets.labels, sample_sizes(count, targets.class_counts)))
    return replace(judges, targets=judges.targets.with_class_totals(priors))
