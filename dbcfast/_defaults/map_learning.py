"""Learn a linear map of the features, and where to put the prototypes, against the ridge classifier's own loss.

1. Features are scaled by their standard deviations, or in another way if that is clearly better.
2. Each `Descent` is a short descent on the loss of a small model, run on part of the rows.
3. A descent is kept only if it clearly helps the rows that it did not see.

All of it runs in float32, on a bounded sample. BLAS stays on one thread: a descent magnifies changes of rounding, and
the idle threads of NumPy's and SciPy's two libraries would slow these small steps severalfold.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize

from .._base import Array
from .._base.progress import counter, progress, stage
from .._core import kernels
from .._core.threads import serial_blas
from .._data.dense import Vectors, float_type
from .._data.targets import Targets
from .._training.groups import Judges
from .._training.moments import ClassMoments
from .._training.training_set import TrainingSet
from .._training.view import Prototypes
from ..classifiers._ridge_path import ALPHAS, RidgePath, squared_errors
from ..metrics._linear_map import LinearMap
from ..metrics._norms import EUCLIDEAN
from ..prototypes._vq import class_means
from .bases import SHARP, width_and_penalty
from .placing import blind_means, class_shares
from .study import FEW_ROWS, Study

# With more features than this, the map is diagonal.
FULL_MAP_FEATURES = 100
# A budget up to this is spent on moved prototypes. A larger one gains more from being placed near the boundaries.
MOVED_PROTOTYPES = 256
_JUDGE_PROTOTYPES = 128
# With more coordinates than this, L-BFGS is too slow to move prototypes only for the sake of the map.
_MOST_MOVES = 10_000


@dataclass(frozen=True)
class Descent:
    """One way to learn. The prototypes number at most `n_prototypes`, and one to `rows_per_prototype` rows."""

    steps: int
    ridge: float
    scale_prior: float
    mixes_features: bool
    moves_prototypes: bool
    n_prototypes: int
    rows_per_prototype: int


WEIGH = Descent(15, 1e-2, 2.0, mixes_features=False, moves_prototypes=False, n_prototypes=64, rows_per_prototype=4)
# Moving these prototypes matters even when they are then thrown away: the map need not make up for their places.
MIX = Descent(25, 3e-4, 1.0, mixes_features=True, moves_prototypes=True, n_prototypes=96, rows_per_prototype=8)
MOVE = replace(MIX, steps=80, ridge=1e-4)


@serial_blas()
@stage(0.4, "Learning the map")
def learn_maps(study: Study) -> tuple[LinearMap, list[LinearMap]]:
    """The map, and for each fold that judges the one that was learned without it."""
    if not study.can_learn:
        return study.scalings[0], []
    scaling, rows, prototypes, errors = _start(study, _JUDGE_PROTOTYPES)
    _, transforms = _best_descent(study, MIX, rows, prototypes.objects, errors)
    if not transforms:
        return scaling, [scaling for _ in study.judged_folds]
    return _then(scaling, np.mean(transforms, axis=0)), [_then(scaling, transform) for transform in transforms]


@serial_blas()
@stage(0.9, "Learning the map")
def learn_space(study: Study, count: int) -> tuple[LinearMap, Prototypes]:
    """The map and a few prototypes, which move with it if held-out rows gain by that."""
    if not study.can_learn:
        scaling = study.scalings[0]
        return scaling, blind_means(study.data, count, 4, coordinates=scaling(study.data.objects))
    scaling, rows, start, errors = _start(study, count)
    with stage(0.6):
        descent, transforms = _best_descent(study, MOVE, rows, start.objects, errors)
    places, linear_map = start.objects, scaling
    if transforms and descent is MOVE:
        transform, places = _descend(MOVE, rows, places)
        linear_map = _then(scaling, transform)
    elif transforms:
        linear_map = _then(scaling, np.mean(transforms, axis=0))
    objects = _unscaled(scaling, places)
    return linear_map, Prototypes(objects.clip(*scaling.limits).astype(float_type(study.data.objects)), start.labels)


def _unscaled(scaling: LinearMap, places: Array) -> Array:
    return scaling.centre + places * np.where(scaling.scale < np.inf, scaling.scale, 0)


@stage(0.15)
def _start(study: Study, count: int) -> tuple[LinearMap, _Rows, Prototypes, Array]:
    """The best scaling, the learners and some k-means under it, and each learner's error."""
    data, (scaling, *others) = study.of_leaders(study.learners), study.scalings
    present, labels = np.unique(data.labels, return_inverse=True)
    data = replace(data, targets=Targets(labels, present, data.targets.weights))
    best = _Rows.of(data, scaling)
    start = blind_means(best.data, count, max_iter=3)
    places = _unscaled(scaling, start.objects)
    errors = best.errors(start.objects)
    # Ranges suit pixels, and tight bounds suit long tails.
    for other in others:
        rows, moved = _Rows.of(data, other), other(places).astype(np.float32)
        their_errors = rows.errors(moved)
        if _clear_gain(errors - their_errors, standard_errors=2):
            scaling, best, start, errors = other, rows, replace(start, objects=moved), their_errors
    return scaling, best, replace(start, labels=present[start.labels]), errors


def _best_descent(
    study: Study, descent: Descent, rows: _Rows, prototypes: Array, errors: Array
) -> tuple[Descent, list[Array]]:
    """The descent that gains most, and each fold's map under it. There are none if no descent clearly gains."""
    descents = [WEIGH, descent] if len(errors) < FEW_ROWS else [descent]
    steps = [each.steps for each in descents]
    trials = [_try(each, study, rows, prototypes, errors) for each in progress(descents, costs=steps)]
    (gain, transforms), best = max(zip(trials, descents, strict=True), key=lambda pair: pair[0][0])
    return best, transforms if gain else []


def _then(scaling: LinearMap, transform: Array) -> LinearMap:
    if transform.ndim == 2:
        return replace(scaling, matrix=np.ascontiguousarray(transform.T, np.float64))
    return replace(scaling, scale=scaling.scale / transform)


def _clear_gain(gains: Array, standard_errors: float) -> float:
    """The mean gain, or 0 if it could be chance."""
    mean = float(gains.mean())
    return mean if mean > standard_errors * gains.std() / np.sqrt(len(gains)) else 0.0


def _try(descent: Descent, study: Study, rows: _Rows, prototypes: Array, errors: Array) -> tuple[float, list[Array]]:
    """The descent's clear gain on held-out rows, and the maps that it learned without them."""
    gains, transforms, folds = [], [], study.folds
    for fold in progress(study.judged_folds):
        seen = rows.subset(np.flatnonzero(folds != fold))
        if descent is MOVE:
            transform, judges = _descend(descent, seen, prototypes)
        else:
            two_for_each_class = min(2 * len(seen.data.members()), MOVED_PROTOTYPES)
            count = max(min(descent.n_prototypes, len(seen.X) // descent.rows_per_prototype), two_for_each_class)
            scaffold = replace(
                descent, moves_prototypes=descent.moves_prototypes and count * seen.X.shape[1] <= _MOST_MOVES
            )
            transform, judges = _descend(scaffold, seen, seen.k_means(count).objects)[0], prototypes
        gains.append((errors - rows.mapped(transform).errors(_apply(transform, judges)))[folds == fold])
        transforms.append(transform)
    return _clear_gain(np.concatenate(gains), standard_errors=1), transforms


def _apply(transform: Array, X: Array) -> Array:
    return X @ transform if transform.ndim == 2 else X * transform


@dataclass
class _Rows:
    """Scaled float32 rows, and the small ridge model that judges a space by them."""

    data: TrainingSet

    @classmethod
    def of(cls, data: TrainingSet, linear_map: LinearMap) -> _Rows:
        X = linear_map(data.vectors("metric='auto'"), data.n_jobs).astype(np.float32)
        return cls(replace(data, collection=Vectors(X)))

    @property
    def X(self) -> Array:
        return self.data.objects

    @property
    def weights(self) -> Array:
        return self.data.targets.row_weights

    @property
    def one_hot(self) -> Array:
        return (self.data.labels[:, None] == np.arange(self.data.targets.n_classes)).astype(np.float32)

    def subset(self, indices: Array) -> _Rows:
        return replace(self, data=self.data.subset(indices))

    def mapped(self, transform: Array) -> _Rows:
        return replace(self, data=replace(self.data, collection=Vectors(_apply(transform, self.X))))

    @stage(0.05)
    def k_means(self, count: int) -> Prototypes:
        return class_means(self.data, class_shares(self.data, count), max_iter=4)

    def features(self, X: Array, prototypes: Array, width: float) -> Array:
        distances = EUCLIDEAN.bind(X, prototypes, None, self.data.n_jobs)
        return distances.radial(kernels.Basis.MULTIQUADRIC, width).fill()

    def errors(self, prototypes: Array) -> Array:
        """Each row's weighted squared error when it is left out."""
        between = EUCLIDEAN.bind(prototypes, prototypes, None, self.data.n_jobs).fill()
        width, penalty = width_and_penalty(between, SHARP)
        features, targets = self.features(self.X, prototypes, width), self.data.targets
        path = RidgePath.of(ClassMoments.of(features, targets), penalty)
        scores = path.leave_out(Judges.of_single_rows(targets), features, ALPHAS[2:-1:2])[2]
        return self.weights * squared_errors(scores, targets.labels)


@stage(0.9)
def _descend(descent: Descent, rows: _Rows, prototypes: Array) -> tuple[Array, Array]:
    """The map, scaled to leave the rows a mean square of 1, and the prototypes after the descent's L-BFGS steps."""
    loss = _Loss(descent, rows, prototypes)
    options = {"maxiter": descent.steps, "maxfun": descent.steps + 5, "maxcor": 6}
    steps = optimize.minimize(
        loss, np.zeros(loss.ends[-1]), jac=True, method="L-BFGS-B", options=options, callback=counter(descent.steps)
    ).x
    _, transform, moved = loss.unpack(steps)
    return transform / (np.sqrt(np.mean(_apply(transform, rows.X) ** 2)) or 1), moved


class _Loss:
    """The log of the ridge loss plus Gaussian priors, and its gradient, for a vector of steps from the start.

    The map is diag(exp(log_scales)) @ (I + mixing). The ridge weights are solved exactly at each call, so they
    drop out of the gradient.
    """

    def __init__(self, descent: Descent, rows: _Rows, prototypes: Array) -> None:
        self.descent, self.rows, self.start = descent, rows, prototypes
        (n, d), m = rows.X.shape, len(prototypes)
        mixes = descent.mixes_features and d <= FULL_MAP_FEATURES
        sizes = [d, d * d * mixes, m * d * descent.moves_prototypes]
        self.ends = np.cumsum(sizes)
        # For log scales, mixing and moves: the length of one step, and the prior's precision for each row.
        self.strides = np.repeat([np.sqrt(d) / 2, 0.6, 2 * np.sqrt(m)], sizes)
        self.precisions = np.repeat([descent.scale_prior, d, 0.3], sizes) / n
        weights = rows.weights.astype(np.float32)
        self.shares, self.roots = weights / weights.sum(), np.sqrt(weights)[:, None]
        self.targets = (rows.one_hot - self.shares @ rows.one_hot) * self.roots

    def unpack(self, steps: Array) -> tuple[Array, Array, Array]:
        """The scales, the map and the prototypes."""
        log_scales, mixing, moves, _ = np.split((steps * self.strides).astype(np.float32), self.ends)
        transform = scales = np.exp(log_scales.clip(-8, 8))
        if mixing.size:
            transform = scales[:, None] * (np.eye(len(scales), dtype=np.float32) + mixing.reshape(len(scales), -1))
        return scales, transform, self.start + moves.reshape(self.start.shape) if moves.size else self.start

    def __call__(self, steps: Array) -> tuple[float, Array]:
        scales, transform, prototypes = self.unpack(steps)
        X = self.rows.X
        loss, by_rows, by_prototypes = self._ridge_loss(_apply(transform, X), _apply(transform, prototypes))
        if transform.ndim == 2:
            by_map = X.T @ by_rows + prototypes.T @ by_prototypes
            parts = [np.sum(by_map * transform, axis=1), scales[:, None] * by_map]
        else:
            parts = [scales * (np.einsum("ij,ij->j", X, by_rows) + np.einsum("ij,ij->j", prototypes, by_prototypes))]
        if self.descent.moves_prototypes:
            parts.append(_apply(transform.T, by_prototypes))
        change = steps * self.strides
        gradient = np.concatenate([part.ravel() for part in parts]) / loss + 2 * self.precisions * change
        return np.log(loss) + self.precisions @ change**2, gradient * self.strides

    def _ridge_loss(self, X: Array, prototypes: Array) -> tuple[float, Array, Array]:
        """The loss on standardised columns, with its gradients for the mapped rows and prototypes."""
        # The width grows with the rows, so that the map gains nothing by its overall size.
        width_squared = 2 * SHARP**2 * float(np.vdot(X, X)) / len(X) or 1.0
        features = self.rows.features(X, prototypes, np.sqrt(width_squared))
        centred = features - self.shares @ features
        centred *= self.roots
        scatter = (centred.T @ centred).astype(np.float64)
        ridge = self.descent.ridge * scatter.diagonal() + 1e-6
        weights = np.linalg.solve(scatter + np.diag(ridge), centred.T @ self.targets).astype(np.float32)
        residuals, sizes = centred @ weights - self.targets, np.sum(weights**2, axis=1)
        loss = float(np.sum(residuals**2, dtype=np.float64) + ridge @ sizes) + 1e-9

        # The loss changes by pulls[i, j] / width_squared for each 1 of squared distance.
        pulls = residuals @ weights.T
        pulls += np.multiply(centred, self.descent.ridge * sizes, out=centred)
        pulls *= self.roots
        pulls /= features
        row_pulls, prototype_pulls = pulls @ np.ones_like(sizes), np.ones_like(self.shares) @ pulls
        by_rows = (row_pulls + 2 * SHARP**2 * row_pulls.mean())[:, None] * X - pulls @ prototypes
        by_prototypes = prototype_pulls[:, None] * prototypes - pulls.T @ X
        return loss, by_rows * (2 / width_squared), by_prototypes * (2 / width_squared)
