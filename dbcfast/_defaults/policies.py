"""The views and the classifiers to fit for each kind of data. Every "auto" is decided here."""

import numbers
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from .._base import Array
from .._base.parameters import check_count
from .._data.dense import Vectors
from .._data.encoder import Encoder
from .._data.encoding import learn_encoder
from .._data.kinds import kind_of
from .._data.strings import Strings
from .._data.table import Table
from .._training.data import TrainingData, sample_size
from .._training.interpolation import without_interpolations
from .._training.training_set import TrainingSet
from .._training.view import Prototypes, View
from ..classifiers import LeaveOneOutRidge
from ..classifiers._base import class_weights
from ..classifiers._ridge import ViewRidge
from ..metrics import Mahalanobis, MetricLike
from ..metrics._embedded import Mapped
from ..metrics._norms import EUCLIDEAN
from ..metrics._table import as_metric
from ..metrics._unlearned import Unlearned
from ..prototypes import Greedy, KCentres, Selector
from ..prototypes._vq import class_means
from .bases import usual_and_ceiling, with_each_basis, with_each_multiquadric
from .ensemble import Ensemble
from .map_learning import MOVED_PROTOTYPES, learn_maps, learn_space
from .members import NEEDS_THE_MATRIX, Member, best_of, trains_by_batches, weighted
from .placing import blind_means, class_shares
from .study import Study, distinct
from .table_views import Design, design

_METRICS = {Vectors: "euclidean", Strings: "levenshtein"}
# Up to this many objects that are not vectors, all are prototypes.
_ALL_OBJECTS, _SELECTED_OBJECTS = 2000, 1000
_VECTORS = 500
# Effects are cheap to learn, and rare levels need many rows: this many times the usual sample.
_MORE_FOR_EFFECTS = 20
# With fewer rows, moved prototypes would learn single labels, and mislead leave-one-out.
_ROWS_FOR_A_MOVED_PROTOTYPE = 6
# Up to this many distinct whole numbers may be classes, however rare some are.
_FEW_CLASSES = 20


def is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def _keeps_all(prototypes: Any) -> bool:
    return isinstance(prototypes, str) and prototypes == "all"


def metric_for(metric: Any, X: Any) -> MetricLike:
    """The metric under which X is read."""
    return _METRICS[kind_of(X)] if is_auto(metric) else metric


def classifiers_metric(metric: Any, X: Any, classifier: Any) -> MetricLike:
    """The same for the classifier, which learns a table's metrics."""
    if is_auto(metric):
        return Unlearned() if (kind := kind_of(X)) is Vectors else _METRICS[kind]
    # Training rows must lie under the metric as new ones will, which a covariance of few rows does not allow.
    measure = as_metric(metric)
    if is_auto(classifier) and isinstance(measure, Mahalanobis) and is_auto(measure.shrinkage):
        return clone(measure).set_params(shrinkage="cautious")
    return metric


def classifier_for(classifier: Any) -> Any:
    return LeaveOneOutRidge() if is_auto(classifier) else classifier


def are_classes(prototypes: Any, counts: Array) -> bool:
    """Whether a transformer should take whole numbers for classes, given how often each occurs."""
    wants_classes = getattr(prototypes, "needs_labels", False) or getattr(prototypes, "per_class", None) is not None
    if wants_classes or _keeps_all(prototypes):
        return True
    if isinstance(prototypes, numbers.Integral) and len(counts) > int(prototypes):
        return False
    if is_auto(prototypes) and (counts.sum() <= _VECTORS or len(counts) > _VECTORS):
        return bool(counts.sum() <= _VECTORS)
    return len(counts) <= _FEW_CLASSES or 4 * int(np.count_nonzero(counts == 1)) < len(counts)


@dataclass
class Policy:
    """For any objects: prototypes are selected, and leave-one-out chooses how the default classifier reads them."""

    prototypes: Any
    reducer: Any = None
    classifier: Any = "auto"
    class_weight: Any = None

    def __post_init__(self) -> None:
        if isinstance(self.prototypes, numbers.Integral):
            check_count(self.prototypes, "prototypes")
        elif not (isinstance(self.prototypes, Selector) or is_auto(self.prototypes) or _keeps_all(self.prototypes)):
            raise ValueError(
                "prototypes must be 'auto', 'all', a count, or a selector from dbcfast.prototypes, "
                f"not {self.prototypes!r}."
            )
        if not (is_auto(self.classifier) or (hasattr(self.classifier, "fit") and hasattr(self.classifier, "predict"))):
            raise TypeError(f"classifier must be 'auto' or a scikit-learn classifier, not {self.classifier!r}.")
        if not (self.reducer is None or hasattr(self.reducer, "transform")):
            raise TypeError(f"reducer must be None or a scikit-learn transformer, not {self.reducer!r}.")

    @property
    def chooses_prototypes(self) -> bool:
        return is_auto(self.prototypes) or isinstance(self.prototypes, numbers.Integral)

    @property
    def _judges_itself(self) -> bool:
        return is_auto(self.classifier) and self.reducer is None

    def encoded(self, data: TrainingData) -> tuple[Encoder | None, TrainingData]:
        """What turns new objects into those that the views measure, if anything must, and the data after it."""
        return None, data

    def fit(self, data: TrainingData) -> Ensemble:
        """The views, and a classifier on each."""
        classifier = weighted(classifier_for(self.classifier), self.class_weight)
        if not trains_by_batches(classifier, self.reducer):
            data.in_memory(NEEDS_THE_MATRIX)
        return self._fit_view(classifier, self.view(data), data)

    def _fit_view(self, classifier: Any, view: View, data: TrainingData) -> Ensemble:
        if self._judges_itself:
            return Ensemble([best_of(rival.fit(data) for rival in self._rivals(classifier, view, data))])
        reducer = None if self.reducer is None else clone(self.reducer)
        return Ensemble([Member(view, classifier, reducer, self.class_weight).fit(data)])

    def view(self, data: TrainingData) -> View:
        """The metric and the prototypes."""
        if isinstance(self.prototypes, Selector):
            data = self._under_metric(data)
            return View(data.metric, data.in_model_order(data.choose(self.prototypes)))
        if _keeps_all(self.prototypes):
            count = len(data)
            if count > sample_size(data.n_features):
                data.in_memory("prototypes='all' is too many. Give a count or a selector.")
        else:
            count = self._default_count(data) if is_auto(self.prototypes) else int(self.prototypes)
        if count < len(data) or (self.chooses_prototypes and self._judges_itself and data.metric.continuous):
            return self._view_with(data, count)
        return View(self._under_metric(data).metric, data.sample(count).apply(_all_objects))

    def _under_metric(self, data: TrainingData) -> TrainingData:
        return data

    def _default_count(self, data: TrainingData) -> int:
        return len(data) if len(data) <= _ALL_OBJECTS else _SELECTED_OBJECTS

    def _view_with(self, data: TrainingData, count: int) -> View:
        selector = KCentres(count) if data.classes is None else Greedy(count)
        return View(data.metric, data.sample(max(count, sample_size(None))).choose(selector))

    def _rivals(self, ridge: LeaveOneOutRidge, view: View, data: TrainingData) -> list[Member]:
        return with_each_basis(ridge, view, data.batches(view))


class VectorPolicy(Policy):
    """For a metric under which rows can be averaged: prototypes are k-means, and the classifier reads plain values."""

    def encoded(self, data: TrainingData) -> tuple[Encoder | None, TrainingData]:
        is_ours = self._judges_itself and self.chooses_prototypes
        if is_ours and isinstance(data, TrainingSet) and len(data) <= sample_size(data.n_features):
            data = without_interpolations(data)
        return None, data

    def _default_count(self, data: TrainingData) -> int:
        return _VECTORS

    def _view_with(self, data: TrainingData, count: int) -> View:
        sample = data.sample(max(count, sample_size(data.n_features)))
        means = _blind_means if self._judges_itself else partial(_class_means, class_counts=data.class_counts)
        return View(data.metric, sample.apply(partial(means, count=count)))

    def _rivals(self, ridge: LeaveOneOutRidge, view: View, data: TrainingData) -> list[Member]:
        return [Member(replace(view, basis="linear", ceiling=usual_and_ceiling(data.batches(view))[1]), ridge)]


class SpacePolicy(VectorPolicy):
    """For the transformer, which leaves no row out."""

    _judges_itself = False


class TablePolicy(VectorPolicy):
    """For a table under `metric="auto"`: its features are encoded, and metrics are learned on them."""

    sources: Array

    def encoded(self, data: TrainingData) -> tuple[Encoder | None, TrainingData]:
        size = sample_size(data.n_features)
        encoder = data.sample(size).apply(_learn_encoder)
        if encoder.has_effects and len(data) > size:
            size = _MORE_FOR_EFFECTS * (size if encoder.dense is None else sample_size(None))
            encoder = data.sample(size).apply(_learn_encoder)
        self.sources = encoder.sources
        data = data.converted(partial(encoder, training=True), len(self.sources), EUCLIDEAN)
        return encoder.for_new_rows(), super().encoded(data)[1]

    def fit(self, data: TrainingData) -> Ensemble:
        budget = int(self.prototypes) if isinstance(self.prototypes, numbers.Integral) else None
        if not (self._judges_itself and self.chooses_prototypes and (budget is None or budget > MOVED_PROTOTYPES)):
            return super().fit(data)
        found = self._with_study(data, partial(_design, sources=self.sources, budget=budget), budget or 0)
        if isinstance(found, Design):
            return found.fit(data)
        return self._fit_view(weighted(LeaveOneOutRidge(), self.class_weight), found, data)

    def _with_study(self, data: TrainingData, learn: Any, least_rows: int = 0) -> Any:
        assert data.classes is not None
        weights = class_weights(self.class_weight, data.classes, data.class_totals)
        run = partial(_on_study, learn=learn, class_counts=data.class_counts, class_weights=weights)
        return data.sample(max(least_rows, sample_size(data.n_features))).apply(run)

    def _under_metric(self, data: TrainingData) -> TrainingData:
        return data.under_fitted(Mapped(self._with_study(data, learn_maps)[0]))

    def _view_with(self, data: TrainingData, count: int) -> View:
        return self._with_study(data, partial(_smooth_view, count=count), count)

    def _rivals(self, ridge: LeaveOneOutRidge, view: View, data: TrainingData) -> list[Member]:
        return with_each_multiquadric(ridge, view, len(data))


def policy_for(data: TrainingData, *, classifies: bool = True) -> type[Policy]:
    if isinstance(data.metric, Unlearned):
        return TablePolicy
    return Policy if not data.metric.continuous else VectorPolicy if classifies else SpacePolicy


def _all_objects(data: TrainingSet) -> Prototypes:
    return data.take_from_whole(np.arange(len(data)))


def _class_means(sample: TrainingSet, count: int, class_counts: Array) -> Prototypes:
    return class_means(sample, class_shares(sample, count, class_counts), max_iter=10)


def _blind_means(sample: TrainingSet, count: int) -> Prototypes:
    data = distinct(sample)[0]
    return _all_objects(data) if count >= len(data) else blind_means(data, count, max_iter=10)


def _learn_encoder(sample: TrainingSet) -> Encoder:
    assert isinstance(sample.collection, Table)
    return learn_encoder(sample.collection, sample.targets)


def _on_study(sample: TrainingSet, learn: Any, class_counts: Array, class_weights: Array | None) -> Any:
    return learn(Study.of(sample, class_counts, class_weights))


def _smooth_view(study: Study, count: int) -> View:
    if count <= min(MOVED_PROTOTYPES, len(study.leaders) / _ROWS_FOR_A_MOVED_PROTOTYPE):
        linear_map, prototypes = learn_space(study, count)
        return View(Mapped(linear_map), prototypes)
    linear_map, data = learn_maps(study)[0], study.data
    if count >= len(data):
        return View(Mapped(linear_map), _all_objects(data))
    return View(Mapped(linear_map), blind_means(data, count, 4, coordinates=linear_map(data.objects)))


def _design(study: Study, sources: Array, budget: int | None) -> Design | View:
    """With too few rows to judge by, there is just one view."""
    return design(study, sources, budget) if study.can_learn else _smooth_view(study, budget or _VECTORS)
