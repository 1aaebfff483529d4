"""Training data in memory, which is how every selector sees it."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from sklearn.utils import check_random_state

from .._base import Array
from .._base.memory import row_blocks, working_bytes
from .._base.progress import progress, stage
from .._core.threads import check_n_jobs
from .._data.dense import as_matrix
from .._data.objects import Objects
from .._data.sampling import draw, sample_sizes
from .._data.targets import TargetReader, Targets, require_weight
from .._matrix.cache import cached
from .._search.dissimilarities import Dissimilarities
from ..metrics import Metric, MetricLike
from ..metrics._table import as_metric
from .batches import LocalBatches
from .view import Prototypes, View


class Scheme(Protocol):
    """What a training set needs of a selector."""

    needs_labels: ClassVar[bool]

    def make(self, data: TrainingSet) -> Prototypes: ...

    def _among(self, positions: Array) -> Self: ...


@dataclass
class TrainingSet:
    """What `Selector.select` and `Selector.make` are given.

    Attributes
    ----------
    objects : ndarray
        The checked objects.
    labels : ndarray of int
        Their classes, numbered from 0. Without labels, all objects are in class 0.
    dissimilarities : lazy matrix
        All objects against all.
    random : RandomState
    n_jobs : int or None
    """

    collection: Objects
    targets: Targets
    metric: Metric
    random: np.random.RandomState
    n_jobs: int | None = None
    # The parameter that `metric` was made from.
    metric_given: MetricLike | None = None
    # The set that this came from, and the part of it (None for all), so that both use one cache.
    parent: tuple[TrainingSet, Array | None] | None = field(default=None, repr=False)
    # For a sample or a part, its rows in the whole set, which `choose` gives as the prototypes' indices.
    positions: Array | None = None
    # A costly metric's cells against some prototypes, which serve every basis and pass.
    measured: tuple[Prototypes, Dissimilarities] | None = field(default=None, init=False, repr=False)

    @classmethod
    def from_input(
        cls,
        X: Any,
        y: Any,
        metric: MetricLike,
        read_targets: TargetReader | None = None,
        *,
        sample_weight: Any = None,
        **settings: Any,
    ) -> Self:
        """Check users' input, and fit the metric to it."""
        measure, collection = as_metric(metric)._read_training(X)
        targets = (read_targets or TargetReader())(y, len(collection), sample_weight)
        return replace(cls.of_objects(collection, targets, measure, **settings), metric_given=metric)

    @classmethod
    def of_objects(
        cls,
        collection: Objects,
        targets: Targets,
        metric: MetricLike,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> Self:
        """Fit the metric to checked objects. Those of weight 0 are left out."""
        check_n_jobs(n_jobs)
        collection.require_trainable()
        positions = None
        if targets.weights is not None and not targets.weights.all():
            require_weight(targets.weights.sum())
            # A given matrix keeps its columns, which new objects will have too.
            if not collection.is_pairwise:
                positions = np.flatnonzero(targets.weights)
                collection, targets = collection.take(positions), targets.take(positions)
        fitted = copy.copy(as_metric(metric)).fitted(collection.values, targets.labels)
        fitted._check_parameters(collection, targets.labels)
        fitted = fitted if positions is None else fitted._numbered(positions)
        random = check_random_state(random_state)
        return cls(collection, targets, fitted, random, n_jobs, metric, positions=positions)

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def objects(self) -> Array:
        return self.collection.values

    @property
    def labels(self) -> Array:
        return self.targets.labels

    @property
    def classes(self) -> Array | None:
        return self.targets.classes

    @property
    def class_counts(self) -> Array:
        return self.targets.class_counts

    @property
    def class_totals(self) -> Array:
        return self.targets.class_totals

    @property
    def n_features(self) -> int | None:
        return self.collection.n_features

    @cached_property
    def dissimilarities(self) -> Dissimilarities:
        if self.parent is not None:
            part = self.parent[0].dissimilarities.among(self.parent[1])
            part.n_jobs = self.n_jobs or part.n_jobs
            return part
        D = self.metric.bind(self.objects, self.objects, self.labels, self.n_jobs)
        return cached(D) if self.metric.costly else D

    def members(self) -> list[Array]:
        """The positions of each class that is present, in order."""
        return self.targets.members()

    def vectors(self, scheme: str) -> Array:
        """The objects as clean rows of floats. For other objects, an error that names the scheme."""
        return as_matrix(self.collection.as_vectors(scheme))

    def take(self, indices: Any) -> Prototypes:
        """Some of the objects as prototypes."""
        indices = np.array(indices, np.intp)
        return Prototypes(self.collection.as_prototypes(indices), self.labels[indices], indices)

    def choose(self, selector: Scheme) -> Prototypes:
        """Run a selector, under its own `metric`, `random_state` and `n_jobs` where it has them."""
        if selector.needs_labels and self.classes is None:
            raise ValueError(
                f"{type(selector).__name__} needs labels: it requires y to be passed, but the target y is None, "
                "or holds a regressor's values and no classes."
            )
        if (weighted := self._with_weight()) is not self:
            return weighted.choose(selector)
        selector = selector if self.positions is None else selector._among(self.positions)
        metric = getattr(selector, "metric", None)
        own = self if metric is None else self.under(metric)
        if (seed := getattr(selector, "random_state", None)) is not None:
            own = own.with_settings(random=check_random_state(seed))
        if (n_jobs := getattr(selector, "n_jobs", None)) is not None:
            check_n_jobs(n_jobs)
            own = own.with_settings(n_jobs=n_jobs)
        # A costly metric's cells are kept, which leaves less for training to do.
        with stage(0.7 if own.metric.costly else 0.5, "Choosing prototypes"):
            chosen = selector.make(own if own.positions is None else own.with_settings(positions=None))
        if chosen.indices is None:
            return self._checked(chosen, type(selector).__name__)
        if self.positions is None:
            return chosen if own.objects is self.objects else self.take(chosen.indices)
        return self.take_from_whole(chosen.indices)

    def take_from_whole(self, rows: Array) -> Prototypes:
        """`take`, but the prototypes' indices are those in the set that this one is a sample of."""
        taken, indices = self.take(rows), self.rows_in_whole(rows)
        # A given matrix's prototypes are themselves positions.
        return Prototypes(indices.copy() if self.collection.is_pairwise else taken.objects, taken.labels, indices)

    def rows_in_whole(self, rows: Array) -> Array:
        return rows if self.positions is None else self.positions[rows]

    def _checked(self, created: Prototypes, scheme: str) -> Prototypes:
        """Prototypes that may come from a user's code, before the kernels trust them."""
        collection = self.metric.read(created.objects, f"{scheme}'s prototypes")
        if self.n_features is not None and collection.n_features != self.n_features:
            raise ValueError(
                f"X has {self.n_features} features, but {scheme}'s prototypes have shape {collection.values.shape}."
            )
        labels = None if created.labels is None else np.asarray(created.labels)
        if labels is not None and not (
            labels.shape == (len(collection),) and np.isin(labels, np.arange(self.targets.n_classes)).all()
        ):
            raise ValueError(f"{scheme} must give each prototype one label, numbered as in `data.labels`.")
        objects = collection.as_prototypes(np.arange(len(collection)))
        return Prototypes(objects, None if labels is None else labels.astype(np.intp))

    def draw(self, size: int) -> Array:
        """The sorted positions of `size` random objects, or of all if there are no more. Rare classes get extra."""
        if size >= len(self):
            return np.arange(len(self))
        counts = self.class_counts
        counts[counts > 0] = sample_sizes(size, counts[counts > 0])
        return draw(self.labels, counts, self.random)

    def sample(self, size: int) -> Self:
        own = self._with_weight()
        return own if size >= len(own) else own.part(own.draw(size))

    def _with_weight(self) -> Self:
        """The objects that may become prototypes. A given matrix still has those of weight 0."""
        weights = self.targets.row_weights if self.collection.is_pairwise else None
        return self if weights is None or weights.all() else self.part(np.flatnonzero(weights))

    def part(self, rows: Array) -> Self:
        """`subset`, remembering the rows' positions in the whole set."""
        return replace(self.subset(rows), positions=self.rows_in_whole(rows))

    def reweighted(self, weigh: Callable[[Array, Array], Array]) -> Self:
        rows, targets = self.targets.weighed(weigh(self.rows_in_whole(np.arange(len(self))), self.labels))
        return replace(self.part(rows), targets=targets.with_class_totals(self.class_totals))

    def subset(self, indices: Array) -> Self:
        """Some of the objects, under the metric as it was fitted to all of them."""
        collection, targets = self.collection.among(indices), self.targets.take(indices)
        parent = (self, indices) if self.metric.costly else None
        return replace(self, collection=collection, targets=targets, parent=parent, positions=None)

    def of(self, prototypes: Prototypes) -> Self:
        """Prototypes from this set, as the training set of a further step."""
        if prototypes.indices is not None:
            return self.subset(prototypes.indices)
        labels = np.zeros(len(prototypes), np.intp) if prototypes.labels is None else prototypes.labels
        collection, targets = self.metric.kind(prototypes.objects), Targets(labels, self.classes)
        return replace(self, collection=collection, targets=targets, parent=None, positions=None)

    def under(self, metric: MetricLike) -> Self:
        """The same objects under another metric, which is fitted to them."""
        if metric is self.metric_given or metric == self.metric_given:
            return self
        measure, collection = as_metric(metric)._read_training(self.objects, self.metric.column_names_)
        fitted = measure.fitted(collection.values, self.labels)
        return replace(self, collection=collection, metric=fitted, metric_given=metric, parent=None)

    def under_fitted(self, metric: Metric) -> Self:
        return replace(self, metric=metric, metric_given=metric, parent=None)

    def converted(self, convert: Callable[[Any], Objects], n_features: int, metric: Metric) -> Self:
        return replace(self.under_fitted(metric), collection=convert(self.collection))

    def with_settings(self, **settings: Any) -> Self:
        """The same objects with another `random` or `n_jobs`."""
        return replace(self, parent=(self, None) if self.metric.costly else None, **settings)

    def progress[Step](self, steps: Iterable[Step], description: str) -> Iterable[Step]:
        """The steps of a selector's main loop, which move the progress bar if the user asked for one."""
        return progress(steps, description)

    def record_schema(self, model: Any, X: Any) -> None:
        self.collection.record_schema(model, X)

    def apply[Result](self, function: Callable[[TrainingSet], Result]) -> Result:
        return function(self)

    def in_memory(self, refusal: str) -> Self:
        return self

    def in_model_order(self, prototypes: Prototypes) -> Prototypes:
        # Only in this order do "all the columns" and "the columns that the model needs" mean the same.
        is_everything = self.collection.is_pairwise and len(prototypes) == len(self)
        return self.take(np.arange(len(self))) if is_everything else prototypes

    def matrix(self, view: View) -> Dissimilarities:
        """All objects against the prototypes, reusing what symmetry or the selection's cache can give."""
        indices = view.prototypes.indices if self.positions is None else None
        if (
            indices is not None
            and "dissimilarities" in vars(self)
            and view.metric is self.metric
            and view.metric.costly
        ):
            return self.dissimilarities.subset(None, indices)
        if indices is not None and np.array_equal(indices, np.arange(len(self))):
            return view.metric.bind(self.objects, self.objects, self.labels, self.n_jobs)
        if len(blocks := row_blocks(len(self), view.reference.row_bytes)) == 1:
            return view.measure(self.collection, self.n_jobs)
        # What the metric derives from an object can be far larger than its row of the matrix.
        parts = [view.measure(self.collection.take(rows), self.n_jobs).fill() for rows in progress(blocks)]
        return Dissimilarities.of_table(np.concatenate(parts), self.n_jobs)

    @staticmethod
    def _room_for_cells(view: View) -> int:
        """Cells that are measured in blocks are copied twice, and only one model reads them."""
        return working_bytes() // (8 if view.reference.row_bytes else 1)

    def batches(self, view: View) -> LocalBatches:
        if not view.metric.costly or 8 * len(self) * len(view) > self._room_for_cells(view):
            return LocalBatches.of_objects(view, self.collection, self.targets, self.n_jobs)
        if self.measured is None or self.measured[0] is not view.prototypes:
            with stage(0.95 if view.metric.is_slow else 0.5, "Measuring"):
                cells = self.matrix(view).fill_with_progress()
            self.measured = view.prototypes, Dissimilarities.of_table(cells, self.n_jobs)
        table = self.measured[1]
        return LocalBatches(
            lambda rows: view.features(table.subset(rows)).fill(), self.targets, len(view), 8 * len(view)
        )
