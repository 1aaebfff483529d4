"""How many prototypes vectors get, and where.

A ridge regression is judged by leaving rows out. A prototype that was placed with a row's label would give that label
away, so unless each has very many rows, prototypes are placed without the labels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from .._base import Array
from .._base.progress import stage
from .._data.dense import as_floats
from .._data.sampling import apportion
from .._training.groups import Judges
from .._training.moments import ClassMoments
from .._training.training_set import TrainingSet
from .._training.view import Prototypes
from ..classifiers._ridge_path import ALPHAS, RidgePath
from ..metrics._embedded import Embedded
from ..prototypes._vq import class_means
from .bases import KernelView
from .study import Study

_PILOT_PROTOTYPES = 128
_STEPS = 2
_FEWEST_PROTOTYPES, _USUAL_PROTOTYPES, _MOST_PROTOTYPES = 300, 600, 900
_LITTLE_FREEDOM = 0.5
_ROWS_THAT_HIDE_A_LABEL = 20


def class_shares(data: TrainingSet, count: int, class_counts: Array | None = None) -> list[tuple[Array, int]]:
    """Classes share the prototypes by the root of their size in the whole set, so that rare ones get extra."""
    present = data.class_counts > 0
    sizes = (data.class_counts if class_counts is None else class_counts)[present]
    return list(zip(data.members(), apportion(count, data.class_counts[present], np.sqrt(sizes)), strict=True))


@stage(0.3, "Placing prototypes")
def blind_means(
    data: TrainingSet, count: int, max_iter: int, weights: Array | None = None, coordinates: Array | None = None
) -> Prototypes:
    """k-means that gives no row's label away. But with at most two for each class, every class needs its own."""
    hides_labels = count * _ROWS_THAT_HIDE_A_LABEL <= len(data) and count <= _PILOT_PROTOTYPES
    if hides_labels or count <= 2 * np.count_nonzero(data.class_counts):
        return class_means(data, class_shares(data, count), max_iter, weights, coordinates)
    return class_means(data, [(np.arange(len(data)), count)], max_iter, weights, coordinates)


@dataclass
class Pilot:
    """A small model on a study's leaders. `freedom` is the share of its prototypes that its ridge puts to use.

    It has no `scores` if the classes outnumber its prototypes.
    """

    coordinates: Array
    scores: Array | None
    alpha: float
    loss: float
    freedom: float

    @classmethod
    @stage(0.06)
    def of(cls, study: Study, view_on: Callable[[Prototypes], KernelView]) -> Self:
        data = study.of_leaders(study.leaders)
        view, penalty = view_on(data.take(data.random.permutation(len(data))[:_PILOT_PROTOTYPES]))
        features = view.features(view.measure(data.collection, data.n_jobs)).fill()
        path = RidgePath.of(ClassMoments.of(features, data.targets), penalty)
        rows = data.random.permutation(len(data))[: min(1000, 200_000 // data.targets.n_classes)]
        alpha, loss, _ = path.leave_out(Judges.of_single_rows(data.targets.take(rows)), features[rows], ALPHAS[2:-1])
        scores = None
        if data.targets.n_classes <= _PILOT_PROTOTYPES:
            scores = (features - path.moments.mean) @ (path.basis @ path.weights(alpha)) + path.moments.priors
        assert isinstance(view.metric, Embedded)
        coordinates = view.metric.embed(as_floats(data.objects), data.n_jobs).astype(np.float32)
        coordinates /= float(np.sqrt(coordinates.var(axis=0).sum())) or 1.0
        return cls(coordinates, scores, alpha, loss, path.degrees_of_freedom(alpha) / len(view))


def count_that_pays(study: Study, pilots: list[Pilot]) -> int:
    """Noisy classes have no use for many prototypes. Otherwise more rows pay for more, and more classes need them."""
    n, freedom = len(study.leaders), min(pilots, key=lambda pilot: pilot.loss).freedom
    if n <= _USUAL_PROTOTYPES:
        return len(study.data) if len(study.data) <= _USUAL_PROTOTYPES else n
    if freedom < _LITTLE_FREEDOM:
        return _FEWEST_PROTOTYPES
    wanted = 2.3 * np.sqrt(n / study.share * np.count_nonzero(study.data.class_counts))
    return int(np.clip(wanted, _USUAL_PROTOTYPES, _MOST_PROTOTYPES))


@stage(0.12, "Placing prototypes")
def place(study: Study, pilots: list[Pilot], count: int) -> Prototypes:
    """k-means in the pilots' spaces together.

    If there are rows that will never judge, it runs on each class of those, with more weight on the hard ones.
    """
    if count >= len(study.leaders):
        return study.data.take_from_whole(np.arange(len(study.data)) if count >= len(study.data) else study.leaders)
    data, coordinates = study.of_leaders(study.leaders), np.hstack([pilot.coordinates for pilot in pilots])
    rows = np.flatnonzero(~np.isin(study.leaders, study.learners[np.isin(study.folds, study.judged_folds)]))
    scores = [pilot.scores[rows] for pilot in pilots if pilot.scores is not None]
    if len(rows) < count or not scores:
        return class_means(data, [(np.arange(len(data)), count)], _STEPS, coordinates=coordinates)
    data, mean = data.subset(rows), np.mean(scores, axis=0)
    shortfalls = np.where(data.labels[:, None] == np.arange(mean.shape[1]), 1 - mean, mean)
    # The constant keeps easy regions from being left bare.
    difficulty = np.sum(shortfalls.clip(0, 1) ** 2, axis=1) + 0.02
    return class_means(data, class_shares(data, count), _STEPS, difficulty, coordinates[rows])
