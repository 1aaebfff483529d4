"""A sample of a table's features, arranged so that what is learned on some rows can be judged on others."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._base import Array
from .._base.progress import stage
from .._data.repeats import Repeats, fingerprints, number_by_first
from .._data.targets import Targets
from .._training.groups import Groups, Judges
from .._training.training_set import TrainingSet
from ..classifiers._ridge import tempered
from ..metrics._linear_map import LinearMap
from .scaling import scalings

# Below the first nothing can be validated. Below the second one split is too noisy, so there are three.
FEWEST_ROWS, FEW_ROWS = 30, 1000
N_FOLDS = 3
# In learning, no row counts for more than this many of its class.
_MOST_WEIGHT = 10.0
# Learning costs in proportion to the rows times their classes.
_MOST_SCORES = 500_000


def distinct(data: TrainingSet) -> tuple[TrainingSet, Repeats]:
    """Each distinct pair of a vector and a label once, with the weight of its copies."""
    repeats = Repeats.of(fingerprints(data.objects), data.targets)
    return replace(data.part(repeats.rows), targets=repeats.targets), repeats


@dataclass
class Study:
    """`data` holds the distinct rows, weighted as in the whole set and by `class_weights`.

    `leaders` are one row of each group, and `learners` as many of those as learning needs. The learners of fold k
    judge what was learned without them. `offsets` add what `class_weights` lack of those that were asked for.
    """

    data: TrainingSet
    groups: Groups
    scalings: list[LinearMap]
    leaders: Array
    learners: Array
    folds: Array
    class_weights: Array
    offsets: Array
    # The share of the whole set's rows that was sampled.
    share: float
    # Rows with the same number have one leader.
    together: Array

    @classmethod
    @stage(0.04)
    def of(cls, sample: TrainingSet, class_counts: Array, class_weights: Array | None) -> Self:
        """`class_counts` are those of the whole set."""
        data, repeats = distinct(sample)
        maps = scalings(data.vectors("metric='auto'"))
        groups = Groups.of(repeats, maps[-1](data.objects, data.n_jobs).astype(np.float32), data.n_jobs)
        stands_for = class_counts / sample.class_counts.clip(1)
        asked = np.ones(len(class_counts)) if class_weights is None else class_weights
        # Copies and sample weights can make a class as heavy as a class weight can.
        factors, offsets = tempered(asked, data.targets.class_totals / groups.class_sizes.clip(1))
        targets = data.targets.times(factors * stands_for)
        groups = replace(groups, targets=targets, left_out=groups.left_out * (factors * stands_for)[targets.labels])
        data = replace(data, targets=targets)

        together = repeats.kinds if repeats.are_observations else groups.numbers
        heaviest_first = np.argsort(-targets.row_weights, kind="stable")
        leaders = np.sort(heaviest_first[number_by_first(together[heaviest_first])[0]])
        learners = _learners(data, leaders)
        shuffled = data.random.permutation(len(learners))
        folds = np.empty(len(learners), np.intp)
        folds[shuffled[np.argsort(data.labels[learners][shuffled], kind="stable")]] = np.arange(len(folds)) % N_FOLDS
        share = len(sample) / class_counts.sum()
        return cls(data, groups, maps, leaders, learners, folds, factors, offsets, share, together)

    @property
    def can_learn(self) -> bool:
        # A class of one row can tell nothing about held-out rows.
        counts = np.bincount(self.data.labels[self.learners])
        counts = counts[counts > 1]
        return len(counts) > 1 and int(counts.sum()) >= FEWEST_ROWS and not np.isinf(self.scalings[0].scale).all()

    @property
    def has_repeats(self) -> bool:
        """Whether some rows are left out together."""
        return bool(self.groups.n_observations < self.groups.copies.sum())

    @property
    def judged_folds(self) -> range:
        return range(N_FOLDS if len(self.learners) < FEW_ROWS else 1)

    @property
    def unit(self) -> float:
        """The mean weight of an observation."""
        return float(self.data.targets.row_weights.sum() / self.groups.n_observations)

    @property
    def whole_unit(self) -> float:
        """The same in the whole set, where Chao's estimate says how many groups the sample has missed."""
        seen = self.groups.n_observations
        sizes = np.bincount(self.groups.numbers, self.groups.copies)
        once, twice = np.sum(sizes == 1), np.sum(sizes == 2)
        missed = once**2 * (1 - self.share) / (2 * twice * (1 - self.share) + once * self.share or 1)
        return self.unit * (self.share if seen > len(self.data) else seen / (seen + missed))

    def judges(self, leaders: Array) -> Judges:
        """All that these rows lead. A leader has the commonest label, and alone would make the classes look pure."""
        return self.groups.judges(np.flatnonzero(np.isin(self.together, self.together[leaders])))

    def of_leaders(self, rows: Array) -> TrainingSet:
        """Some leaders, each with its group's weight, limited and scaled to a mean of 1."""
        data, numbers = self.data.subset(rows), self.groups.numbers
        weights = np.bincount(numbers, self.data.targets.row_weights)[numbers[rows]]
        usual = np.bincount(data.labels, weights)[data.labels] / data.class_counts[data.labels]
        weights = np.minimum(weights, _MOST_WEIGHT * usual)
        return replace(data, targets=Targets(data.labels, data.classes, weights / weights.mean()))


def _learners(data: TrainingSet, leaders: Array) -> Array:
    """A sample. Of very many classes it takes only some, since a metric that suits those will suit the others."""
    size, counts = int(np.clip(4_000_000 // data.objects.shape[1], 1000, 5000)), np.bincount(data.labels[leaders])
    if min(size, len(leaders)) * np.count_nonzero(counts) > _MOST_SCORES:
        classes = data.random.permutation(np.flatnonzero(counts > 1))
        costs = np.cumsum(counts[classes]).clip(max=size) * np.arange(1, len(classes) + 1)
        leaders = leaders[np.isin(data.labels[leaders], classes[costs <= _MOST_SCORES])] if len(classes) else leaders
    return leaders[data.subset(leaders).draw(size)]
