"""Learn a linear map of the features, and where to put the prototypes, against the ridge classifier's own loss.

1. Features are scaled by their standard deviations, or by their ranges if that is clearly better.
2. Each `Descent` is a short descent on the loss of a small model, run on part of the rows.
3. A descent is kept only if it clearly helps the rows that it did not see.

All of it runs in float32, on a bounded sample. BLAS stays on one thread: a descent magnifies changes of rounding, and
the idle threads of NumPy's and SciPy's two libraries would slow these small steps severalfold.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize

from .._base import Array
from .._core import kernels
from .._core.threads import serial_blas
from .._data.dense import Vectors, float_type
from .._data.sampling import apportion
from .._training.moments import ClassMoments
from .._training.training_set import TrainingSet
from .._training.view import Prototypes
from ..classifiers._ridge import ALPHAS, WORST_ERROR, RidgePath
from ..metrics._linear_map import LinearMap
from ..metrics._norms import EUCLIDEAN
from ..prototypes._vq import class_means
from .bases import SHARP, width_and_penalty

# With more features than this, the map is diagonal.
FULL_MAP_FEATURES = 100
# A budget up to this is spent on moved prototypes. A larger one gains more from being placed near the boundaries.
MOVED_PROTOTYPES = 256
# Below the first nothing can be validated. Below the second one split is too noisy, so there are three.
_FEWEST_ROWS, _FEW_ROWS = 30, 1000
_JUDGE_PROTOTYPES = 128
# With more coordinates than this, L-BFGS is too slow to move prototypes only for the sake of the map.
_MOST_MOVES = 100_000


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
def learn_map(data: TrainingSet, class_weights: Array | None) -> LinearMap:
    """The map alone, for prototypes that something else chooses."""
    return _learn(data, class_weights, None)[0]


@serial_blas()
def learn_space(data: TrainingSet, class_weights: Array | None, counts: Array) -> tuple[LinearMap, Prototypes]:
    """The map, and `counts` prototypes for the classes that are present, in the space of the user's features."""
    linear_map, moved = _learn(data, class_weights, counts if counts.sum() <= MOVED_PROTOTYPES else None)
    if moved is not None:
        return linear_map, moved
    rows = _Rows.of(data, linear_map, class_weights)
    difficulty = rows.difficulty()
    quotas = list(zip(data.members(), counts, strict=True))
    return linear_map, class_means(data, quotas, max_iter=4, weights=difficulty, coordinates=rows.X)


def _learn(data: TrainingSet, class_weights: Array | None, counts: Array | None) -> tuple[LinearMap, Prototypes | None]:
    """The map, and with `counts` that many prototypes."""
    by_deviation, by_range = _scalings(data.vectors("metric='auto'"))
    size = int(np.clip(4_000_000 // len(by_range.scale), 1000, 5000))
    sample = data.sample(size)
    # A class of one row can tell nothing about held-out rows.
    if sample.class_counts[sample.class_counts > 1].sum() < _FEWEST_ROWS or np.isinf(by_range.scale).all():
        return by_deviation, None
    scaling, rows = by_deviation, _Rows.of(sample, by_deviation, class_weights)
    start = rows.k_means(_JUDGE_PROTOTYPES if counts is None else counts)
    prototypes, errors = start.objects, rows.errors(start.objects)

    # Ranges suit pixels and rare indicators, which standardising blows up.
    ratio = np.divide(by_deviation.scale, by_range.scale, out=np.ones(rows.X.shape[1]), where=by_range.scale < np.inf)
    ratio = ratio.astype(np.float32)
    range_errors = rows.mapped(ratio).errors(prototypes * ratio)
    if _clear_gain(errors - range_errors, standard_errors=2):
        scaling, rows, prototypes, errors = by_range, rows.mapped(ratio), prototypes * ratio, range_errors

    descents = [MIX if counts is None else MOVE]
    if len(sample) < _FEW_ROWS:
        descents.insert(0, WEIGH)
    trials = [_try(descent, rows, prototypes, errors) for descent in sample.progress(descents, "Learning the map")]
    (gain, transform), descent = max(zip(trials, descents, strict=True), key=lambda pair: pair[0][0])
    if gain and descent is MOVE:
        transform, prototypes = _descend(descent, rows, prototypes)
    linear_map = scaling
    if gain and transform.ndim == 2:
        linear_map = replace(scaling, matrix=np.ascontiguousarray(transform.T, np.float64))
    elif gain:
        linear_map = replace(scaling, scale=scaling.scale / transform)
    if counts is None:
        return linear_map, None
    objects = scaling.centre + prototypes * np.where(scaling.scale < np.inf, scaling.scale, 0)
    return linear_map, Prototypes(objects.astype(float_type(data.objects)), start.labels)


def _scalings(X: Array) -> tuple[LinearMap, LinearMap]:
    """Maps by standard deviation and by range, both to a mean square of 1. They ignore constant features."""
    low, high = X.min(axis=0).astype(np.float64), X.max(axis=0).astype(np.float64)
    half_range, middle = high / 2 - low / 2, high / 2 + low / 2
    varies = half_range > 4 * np.spacing(np.abs(middle))
    # Within [-1, 1], squares neither overflow nor vanish.
    bounded = LinearMap(middle, np.where(varies, half_range, np.inf))(X)
    centre, deviation = middle + bounded.mean(axis=0) * half_range, bounded.std(axis=0)
    typical = np.sqrt(np.mean(deviation[varies] ** 2)) if varies.any() else 1
    return (
        LinearMap(centre, np.where(varies, half_range * deviation, np.inf)),
        LinearMap(centre, np.where(varies, half_range * typical, np.inf)),
    )


def _clear_gain(gains: Array, standard_errors: float) -> float:
    """The mean gain, or 0 if it could be chance."""
    mean = float(gains.mean())
    return mean if mean > standard_errors * gains.std() / np.sqrt(len(gains)) else 0.0


def _try(descent: Descent, rows: "_Rows", prototypes: Array, errors: Array) -> tuple[float, Array]:
    """The descent's clear gain on held-out rows, and the mean of the maps that it learned without them."""
    n = len(errors)
    shuffled = rows.data.random.permutation(n)
    folds = np.empty(n, np.intp)
    folds[shuffled[np.argsort(rows.data.labels[shuffled], kind="stable")]] = np.arange(n) % max(3, n // _FEW_ROWS)
    gains, transforms = [], []
    for fold in range(3 if n < _FEW_ROWS else 1):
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
    return _clear_gain(np.concatenate(gains), standard_errors=1), np.mean(transforms, axis=0)


def _apply(transform: Array, X: Array) -> Array:
    return X @ transform if transform.ndim == 2 else X * transform


@dataclass
class _Rows:
    """Scaled float32 rows, and the small ridge model that judges a space by them."""

    data: TrainingSet
    class_weights: Array

    @classmethod
    def of(cls, data: TrainingSet, linear_map: LinearMap, class_weights: Array | None) -> "_Rows":
        assert data.classes is not None
        X = linear_map(data.vectors("metric='auto'"), data.n_jobs).astype(np.float32)
        # The floor keeps the loss defined on a part whose classes all weigh nothing.
        weights = np.ones(len(data.classes)) if class_weights is None else class_weights / class_weights.max() + 1e-9
        return cls(replace(data, collection=Vectors(X), verbose=False), weights / weights[data.labels].mean())

    @property
    def X(self) -> Array:
        return self.data.objects

    @property
    def weights(self) -> Array:
        return self.class_weights[self.data.labels]

    @property
    def one_hot(self) -> Array:
        return np.eye(len(self.class_weights), dtype=np.float32)[self.data.labels]

    def subset(self, indices: Array) -> "_Rows":
        return replace(self, data=self.data.subset(indices))

    def mapped(self, transform: Array) -> "_Rows":
        return replace(self, data=replace(self.data, collection=Vectors(_apply(transform, self.X))))

    def k_means(self, counts: int | Array) -> Prototypes:
        members = self.data.members()
        sizes = np.array([len(rows) for rows in members])
        shares = apportion(counts, sizes, np.sqrt(sizes)) if isinstance(counts, int) else counts
        return class_means(self.data, list(zip(members, shares, strict=True)), max_iter=4)

    def features(self, X: Array, prototypes: Array, width: float) -> Array:
        distances = EUCLIDEAN.bind(X, prototypes, None, self.data.n_jobs)
        return distances.radial(kernels.Basis.MULTIQUADRIC, width).fill()

    def residuals(self, prototypes: Array) -> Array:
        """The one-hot labels less each row's leave-one-out scores."""
        between = EUCLIDEAN.bind(prototypes, prototypes, None, self.data.n_jobs).fill()
        width, penalty = width_and_penalty(between, SHARP)
        features, targets = self.features(self.X, prototypes, width), self.data.targets
        moments = ClassMoments.of(features, targets, self.class_weights)
        path = RidgePath.of(moments, self.class_weights, penalty)
        return self.one_hot - path.leave_one_out(path.project(features, targets), self.weights, ALPHAS[2:-1:2])[2]

    def errors(self, prototypes: Array) -> Array:
        return self.weights * np.minimum(np.sum(self.residuals(prototypes) ** 2, axis=1), WORST_ERROR)

    def difficulty(self) -> Array:
        """Each row's squared hinge loss under a small model, plus a little so that easy regions are not left bare."""
        shortfalls = self.residuals(self.k_means(_JUDGE_PROTOTYPES).objects) * (2 * self.one_hot - 1)
        return np.sum(shortfalls.clip(0, 1) ** 2, axis=1) + 0.02


def _descend(descent: Descent, rows: _Rows, prototypes: Array) -> tuple[Array, Array]:
    """The map, scaled to leave the rows a mean square of 1, and the prototypes after the descent's L-BFGS steps."""
    loss = _Loss(descent, rows, prototypes)
    options = {"maxiter": descent.steps, "maxfun": descent.steps + 5, "maxcor": 6}
    steps = optimize.minimize(loss, np.zeros(loss.ends[-1]), jac=True, method="L-BFGS-B", options=options).x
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
