"""Training data that stays on the workers."""

import copy
import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self

import numpy as np
from dask import compute, delayed
from dask.delayed import Delayed
from sklearn.utils import check_random_state

from .._base import Array
from .._base.progress import stage
from .._core.threads import check_n_jobs
from .._data.frame import column_names
from .._data.objects import Objects
from .._data.sampling import draw, sample_sizes
from .._data.sequences import Sequences
from .._data.targets import TargetReader, Targets, ratios
from .._training.batches import LocalBatches, Summarise
from .._training.data import sample_size
from .._training.training_set import TrainingSet
from .._training.view import Prototypes, View
from ..metrics import Metric, MetricLike
from ..metrics._table import as_metric
from ..prototypes import Given, Recursive, Selector
from ..prototypes._composite import choose_in_part, pooled, with_fixed_budget
from .reading import Part, as_table, read_parts, whole

# How many partitions exchange rows before selection. The number of tasks grows with its square.
_MIXED_TOGETHER = 16
_SUMS_PER_TASK = 8
_CLASS_SIZES = ("class_counts", "class_totals")


@dataclass
class PartitionedSet:
    """`TrainingData` on Dask. `counts` holds the rows of each class in each of the `parts`."""

    parts: list[Delayed]
    counts: Array
    class_totals: Array
    classes: Array | None
    n_features: int
    metric: Metric
    random: np.random.RandomState
    n_jobs: int
    # The usual sample, which is kept on a worker since several steps need it.
    kept: PartitionedSet | None = None

    @classmethod
    @stage(0.15, "Reading")
    def from_input(
        cls,
        X: Any,
        y: Any,
        metric: MetricLike,
        read_targets: TargetReader,
        *,
        sample_weight: Any = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> Self:
        """Count the classes, and fit the metric to a sample."""
        check_n_jobs(n_jobs)
        measure = copy.copy(as_metric(metric))
        if measure.kind.is_pairwise:
            raise ValueError("A given matrix must be a NumPy array or a memmap at fit, not a Dask array.")
        measure, parts, classes, counts, totals = read_parts(X, y, sample_weight, measure, read_targets)
        # Dask already runs a task on each core.
        n_features = len(column_names(X) or ()) or as_table(X).shape[1]
        data = cls(parts, counts, totals, classes, n_features, measure, check_random_state(random_state), n_jobs or 1)
        sample = data.sample(sample_size(data.n_features))
        data.kept = replace(sample, parts=[sample.parts[0].persist()])
        return data.under_fitted(data.kept.apply(_fitted_metric))

    def __len__(self) -> int:
        return int(self.counts.sum())

    @property
    def class_counts(self) -> Array:
        return self.counts.sum(axis=0)

    def record_schema(self, model: Any, X: Any) -> None:
        if issubclass(self.metric.kind, Sequences):  # Later ones may have any length.
            return
        model.n_features_in_ = self.n_features
        if (names := column_names(X)) and all(isinstance(name, str) for name in names):
            model.feature_names_in_ = np.array(names, object)

    def converted(self, convert: Callable[[Any], Objects], n_features: int, metric: Metric) -> Self:
        shared = whole(convert)
        parts = [delayed(_convert)(part, shared) for part in self.parts]
        kept = self.kept and self.kept.converted(convert, n_features, metric)
        return replace(self, parts=parts, n_features=n_features, metric=metric, kept=kept)

    def under_fitted(self, metric: Metric) -> Self:
        return replace(self, metric=metric)

    def in_memory(self, refusal: str) -> NoReturn:
        raise ValueError(f"Data on Dask is never gathered, so {refusal}")

    def in_model_order(self, prototypes: Prototypes) -> Prototypes:
        return prototypes

    def sample(self, size: int) -> PartitionedSet:
        """It is drawn where the partitions are, and joined on one worker."""
        quotas = sample_sizes(size, self.class_counts)
        if self.kept is not None and len(self.kept) == quotas.sum():
            return self.kept.under_fitted(self.metric)
        share_out = np.random.default_rng(self._seed()).multivariate_hypergeometric
        counts = np.column_stack(
            [share_out(column, quota) for column, quota in zip(self.counts.T, quotas, strict=True)]
        )
        shares = zip(self.parts, counts, strict=True)
        drawn = [delayed(_draw)(part, wanted, self._seed()) for part, wanted in shares if wanted.any()]
        totals = self.class_totals * quotas / self.class_counts.clip(1)
        return replace(self, parts=[delayed(Part.concat)(drawn)], counts=quotas[None], class_totals=totals, kept=None)

    def reweighted(self, weigh: Callable[[Array, Array], Array]) -> Self:
        shared = whole(weigh)
        parts = [delayed(_weighed)(part, shared) for part in self.parts]
        counts, totals = map(
            np.array, compute(*([getattr(part.targets, name) for part in parts] for name in _CLASS_SIZES))
        )
        factors, filled = ratios(self.class_totals, totals.sum(axis=0)), np.flatnonzero(counts.sum(axis=1))
        return replace(
            self, parts=[delayed(_times)(parts[k], factors) for k in filled], counts=counts[filled], kept=None
        )

    @stage(0.3)
    def apply[Result](self, function: Callable[[TrainingSet], Result]) -> Result:
        return self._task(function, delayed(Part.concat)(self.parts)).compute()

    @stage(0.5, "Choosing prototypes")
    def choose(self, selector: Selector) -> Prototypes:
        """Run a selector on each partition, and then on the pool of what they keep."""
        if isinstance(selector, Given):
            return self._given(selector)
        if len(self.parts) == 1:
            return self.apply(operator.methodcaller("choose", selector))
        base = with_fixed_budget(selector, len(self))
        in_part = functools.partial(choose_in_part, base, n_objects=len(self))
        chosen = [self._task(in_part, part) for part in self._mixed_parts()]
        return delayed(_choose_in_pool)(
            whole((base, self.metric)), chosen, self.classes, self._seed(), self.n_jobs
        ).compute()

    def batches(self, view: View) -> PartitionBatches:
        return PartitionBatches(
            self.parts, whole(view), len(view), self.classes, self.class_counts, self.class_totals, self.n_jobs
        )

    def _seed(self) -> int:
        return int(self.random.randint(2**31 - 1))

    def _task(self, function: Callable[[TrainingSet], Any], part: Delayed) -> Delayed:
        return delayed(_run)(whole((function, self.metric)), part, self._seed(), self.n_jobs)

    def _given(self, selector: Given) -> Prototypes:
        indices = selector.indices(len(self))
        if indices is None:
            return self.sample(sample_size(self.n_features)).apply(operator.methodcaller("choose", selector))
        rows = delayed(Part.concat)([delayed(_at_positions)(part, indices) for part in self.parts])
        return self._task(operator.methodcaller("choose", selector), rows).compute()

    def _mixed_parts(self) -> list[Delayed]:
        """Partitions that each hold rows from all along the array, since a selector must see the classes together."""
        n_groups = -(-len(self.parts) // _MIXED_TOGETHER)
        mixed = []
        for group in range(n_groups):
            members = self.parts[group::n_groups]
            n_hands = min(len(members), self.counts[group::n_groups].sum(axis=1).max())
            hands = [[delayed(_deal)(part, hand, n_hands) for part in members] for hand in range(n_hands)]
            mixed += [delayed(Part.concat)(hand) for hand in hands]
        return mixed


@dataclass
class PartitionBatches:
    parts: list[Delayed]
    view: Delayed
    n_columns: int
    classes: Array | None
    class_counts: Array
    class_totals: Array
    n_jobs: int

    @stage(0.4, "Training")
    def total(self, summarise: Summarise, shares: Array | None = None) -> Any:
        shared = whole(summarise)
        sums = [delayed(_summarise)(part, self.view, shared, shares, self.n_jobs) for part in self.parts]
        while len(sums) > 1:
            sums = [delayed(_add)(sums[i : i + _SUMS_PER_TASK]) for i in range(0, len(sums), _SUMS_PER_TASK)]
        return sums[0].compute()


def _run[Result](task: tuple[Callable[[TrainingSet], Result], Metric], part: Part, seed: int, n_jobs: int) -> Result:
    function, metric = task
    random = np.random.RandomState(seed)
    return function(TrainingSet(part.objects, part.targets, metric, random, n_jobs, positions=part.positions))


def _convert(part: Part, convert: Callable[[Any], Objects]) -> Part:
    return replace(part, objects=convert(part.objects))


def _weighed(part: Part, weigh: Callable[[Array, Array], Array]) -> Part:
    rows, targets = part.targets.weighed(weigh(part.positions, part.targets.labels))
    return replace(part.take(rows), targets=targets)


def _times(part: Part, class_weights: Array) -> Part:
    return replace(part, targets=part.targets.times(class_weights))


def _fitted_metric(data: TrainingSet) -> Metric:
    return data.metric.fitted(data.objects, data.labels)._numbered(data.rows_in_whole(np.arange(len(data))))


def _draw(part: Part, counts: Array, seed: int) -> Part:
    return part.take(draw(part.targets.labels, counts, np.random.RandomState(seed)))


def _deal(part: Part, hand: int, n_hands: int) -> Part:
    return part.take(np.sort(np.argsort(part.targets.labels, kind="stable")[hand::n_hands]))


def _at_positions(part: Part, positions: Array) -> Part:
    return part.take(np.flatnonzero(np.isin(part.positions, positions)))


def _choose_in_pool(
    task: tuple[Selector, Metric], chosen: list[Prototypes], classes: Array | None, seed: int, n_jobs: int
) -> Prototypes:
    (selector, metric), pool = task, pooled(chosen)
    assert pool.labels is not None
    objects, targets, random = metric.kind(pool.objects), Targets(pool.labels, classes), np.random.RandomState(seed)
    kept = TrainingSet(objects, targets, metric, random, n_jobs, positions=pool.indices).choose(Recursive(selector))
    return Prototypes(kept.objects, kept.labels) if pool.indices is None else kept


def _summarise(part: Part, view: View, summarise: Summarise, shares: Array | None, n_jobs: int) -> Any:
    return LocalBatches.of_objects(view, part.objects, part.targets, n_jobs).total(summarise, shares)


def _add(sums: list[Any]) -> Any:
    return functools.reduce(operator.add, sums)
