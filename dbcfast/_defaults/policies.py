"""The views and the classifiers to fit for each kind of data. Every "auto" is decided here."""

import numbers
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from .._base import Array
from .._base.parameters import check_count
from .._data.dense import Vectors
from .._data.kinds import kind_of
from .._data.sampling import apportion
from .._data.strings import Strings
from .._training.data import TrainingData, sample_size
from .._training.training_set import TrainingSet
from .._training.view import Prototypes, View
from ..classifiers import LeaveOneOutRidge
from ..classifiers._base import class_weights
from ..metrics import MetricLike
from ..metrics._embedded import Mapped
from ..prototypes import Greedy, KCentres, Selector
from ..prototypes._vq import class_means
from .bases import with_each_basis, with_each_multiquadric
from .map_learning import learn_map, learn_space
from .members import NEEDS_THE_MATRIX, Member, trains_by_batches, weighted

_METRICS = {Vectors: "euclidean", Strings: "levenshtein"}
# Up to this many objects that are not vectors, all are prototypes.
_ALL_OBJECTS, _SELECTED_OBJECTS = 2000, 1000
_FEWEST_VECTORS, _MOST_VECTORS = 500, 1000
# Up to this many distinct whole numbers may be classes, however rare some are.
_FEW_CLASSES = 20


def is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def _keeps_all(prototypes: Any) -> bool:
    return isinstance(prototypes, str) and prototypes == "all"


def metric_for(metric: Any, X: Any) -> MetricLike:
    """The metric under which X is read."""
    return _METRICS[kind_of(X)] if is_auto(metric) else metric


def classifier_for(classifier: Any) -> Any:
    return LeaveOneOutRidge() if is_auto(classifier) else classifier


def are_classes(prototypes: Any, counts: Array) -> bool:
    """Whether a transformer should take whole numbers for classes, given how often each occurs."""
    wants_classes = getattr(prototypes, "needs_labels", False) or getattr(prototypes, "per_class", None) is not None
    if wants_classes or _keeps_all(prototypes):
        return True
    if isinstance(prototypes, numbers.Integral) and len(counts) > int(prototypes):
        return False
    if is_auto(prototypes) and (counts.sum() <= _FEWEST_VECTORS or len(counts) > _FEWEST_VECTORS):
        return bool(counts.sum() <= _FEWEST_VECTORS)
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

    def members(self, data: TrainingData) -> list[list[Member]]:
        """For each view, the unfitted members that compete for it."""
        classifier = weighted(classifier_for(self.classifier), self.class_weight)
        if not trains_by_batches(classifier, self.reducer):
            data.in_memory(NEEDS_THE_MATRIX)
        view = self.view(data)
        if is_auto(self.classifier) and self.reducer is None:
            return [self._rivals(classifier, view, data)]
        return [[Member(view, classifier, None if self.reducer is None else clone(self.reducer), self.class_weight)]]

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
        if count < len(data):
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

    def _default_count(self, data: TrainingData) -> int:
        return _FEWEST_VECTORS

    def _view_with(self, data: TrainingData, count: int) -> View:
        sample = data.sample(max(count, sample_size(data.n_features)))
        return View(data.metric, sample.apply(partial(_k_means, count=count, class_counts=data.class_counts)))

    def _rivals(self, ridge: LeaveOneOutRidge, view: View, data: TrainingData) -> list[Member]:
        return [Member(view, ridge)]


class LearnedPolicy(Policy):
    """For vectors under `metric="auto"`: a linear map is learned, and with it the prototypes."""

    def _class_weights(self, data: TrainingData) -> Array | None:
        assert data.classes is not None
        return class_weights(self.class_weight, data.classes, data.class_counts)

    def _under_metric(self, data: TrainingData) -> TrainingData:
        learn = partial(learn_map, class_weights=self._class_weights(data))
        return data.under_fitted(Mapped(data.sample(sample_size(data.n_features)).apply(learn)))

    def _default_count(self, data: TrainingData) -> int:
        # More rows pay for more prototypes, and more classes need them.
        wanted = 2.3 * np.sqrt(len(data) * np.count_nonzero(data.class_counts))
        return int(np.clip(wanted, _FEWEST_VECTORS, _MOST_VECTORS))

    def _view_with(self, data: TrainingData, count: int) -> View:
        learn = partial(_learned_view, count=count, class_counts=data.class_counts, weights=self._class_weights(data))
        return data.sample(max(count, sample_size(data.n_features))).apply(learn)

    def _rivals(self, ridge: LeaveOneOutRidge, view: View, data: TrainingData) -> list[Member]:
        return with_each_multiquadric(ridge, view, len(data))


def policy_for(data: TrainingData, metric: Any = None) -> type[Policy]:
    """The policy for this data. `metric` is the classifier's parameter."""
    if not data.metric.continuous:
        return Policy
    return LearnedPolicy if is_auto(metric) else VectorPolicy


def _all_objects(data: TrainingSet) -> Prototypes:
    return data.take(np.arange(len(data)))


def _quotas(sample: TrainingSet, count: int, class_counts: Array) -> Array:
    """Classes share the prototypes by the root of their size in the whole set, so that rare ones get extra."""
    present = sample.class_counts > 0
    return apportion(count, sample.class_counts[present], np.sqrt(class_counts[present]))


def _k_means(sample: TrainingSet, count: int, class_counts: Array) -> Prototypes:
    quotas = zip(sample.members(), _quotas(sample, count, class_counts), strict=True)
    return class_means(sample, list(quotas), max_iter=10)


def _learned_view(sample: TrainingSet, count: int, class_counts: Array, weights: Array | None) -> View:
    linear_map, prototypes = learn_space(sample, weights, _quotas(sample, count, class_counts))
    return View(Mapped(linear_map), prototypes)
