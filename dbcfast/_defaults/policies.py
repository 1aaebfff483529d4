"""The views and the classifiers to fit for objects under a named metric."""

import numbers
import reprlib
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from .._base import Array
from .._base.parameters import check_count
from .._data.encoder import Encoder
from .._training.data import TrainingData, sample_size
from .._training.interpolation import Interpolations
from .._training.training_set import TrainingSet
from .._training.view import Prototypes, View
from ..classifiers import LeaveOneOutRidge
from ..prototypes import KCentres, Selector
from ..prototypes._greedy import GuardedGreedy
from ..prototypes._vq import class_means
from .bases import usual_and_ceiling, with_each_basis
from .ensemble import Ensemble
from .members import NEEDS_THE_MATRIX, Member, best_of, trains_by_batches, weighted
from .placing import blind_means, class_shares
from .study import distinct
from .weight_learning import with_learned_weights

# Up to this many objects that are not vectors, all are prototypes.
_ALL_OBJECTS, _SELECTED_OBJECTS = 2000, 1000
VECTORS = 500
# Under a Python function, so many objects are tried for each prototype.
_SLOW_CANDIDATES = 6
# So few prototypes cannot follow the clumps of made rows, which held-out rows would take for real.
_FOR_A_SMOOTH_CLASS = 2


def is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def keeps_all(prototypes: Any) -> bool:
    return isinstance(prototypes, str) and prototypes == "all"


def classifier_for(classifier: Any) -> Any:
    return LeaveOneOutRidge() if is_auto(classifier) else classifier


@dataclass
class Policy:
    """For any objects: prototypes are selected, and leave-one-out chooses how the default classifier reads them."""

    prototypes: Any
    reducer: Any = None
    classifier: Any = "auto"
    class_weight: Any = None
    is_stream: bool = False
    saw_made_rows: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        if isinstance(self.prototypes, numbers.Integral):
            check_count(self.prototypes, "prototypes")
        elif not (isinstance(self.prototypes, Selector) or is_auto(self.prototypes) or keeps_all(self.prototypes)):
            raise ValueError(
                "prototypes must be 'auto', 'all', a count, or a selector from dbcfast.prototypes, "
                f"not {reprlib.repr(self.prototypes)}."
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
        return None, with_learned_weights(data)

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
        if keeps_all(self.prototypes):
            count = len(data)
            if count > sample_size(data.n_features):
                data.in_memory("prototypes='all' is too many. Give a count or a selector.")
        else:
            count = self._default_count(data) if is_auto(self.prototypes) else int(self.prototypes)
        if count < len(data) or (self.chooses_prototypes and self._judges_itself and data.metric.continuous):
            return self._view_with(data, count)
        return View(self._under_metric(data).metric, data.sample(count).apply(all_objects))

    def _under_metric(self, data: TrainingData) -> TrainingData:
        return data

    def _default_count(self, data: TrainingData) -> int:
        return len(data) if len(data) <= _ALL_OBJECTS else _SELECTED_OBJECTS

    def _view_with(self, data: TrainingData, count: int) -> View:
        n_candidates = min(_SLOW_CANDIDATES * count, _ALL_OBJECTS) if data.metric.is_slow else _ALL_OBJECTS
        if data.classes is not None:
            selector = GuardedGreedy(count, n_candidates=n_candidates)
            return View(data.metric, data.sample(max(count, sample_size(None))).choose(selector))
        size = 2 * n_candidates if data.metric.is_slow else sample_size(None)
        return View(data.metric, data.sample(max(count, size)).choose(KCentres(count)))

    def _rivals(self, ridge: LeaveOneOutRidge, view: View, data: TrainingData) -> list[Member]:
        return with_each_basis(ridge, view, data.batches(view))


class VectorPolicy(Policy):
    """For a metric under which rows can be averaged: prototypes are k-means, and the classifier reads plain values."""

    def encoded(self, data: TrainingData) -> tuple[Encoder | None, TrainingData]:
        return None, self._without_made_rows(data)

    def _without_made_rows(
        self, data: TrainingData, columns: Array | None = None, n_indicators: int = 0
    ) -> TrainingData:
        if not (self._judges_itself and self.chooses_prototypes):
            return data
        made = Interpolations.of(data, columns, n_indicators, self.is_stream)
        self.saw_made_rows = made.are_untold or bool(made.ends)
        if made.are_untold and is_auto(self.prototypes):
            self.prototypes = _FOR_A_SMOOTH_CLASS * len(data.class_counts)
        return made.dropped_from(data)

    def _default_count(self, data: TrainingData) -> int:
        return VECTORS

    def _view_with(self, data: TrainingData, count: int) -> View:
        sample = data.sample(max(count, sample_size(data.n_features)))
        means = _blind_means if self._judges_itself else partial(_class_means, class_counts=data.class_counts)
        return View(data.metric, sample.apply(partial(means, count=count)))

    def _rivals(self, ridge: LeaveOneOutRidge, view: View, data: TrainingData) -> list[Member]:
        return [Member(replace(view, basis="linear", ceiling=usual_and_ceiling(data.batches(view))[1]), ridge)]


class SpacePolicy(VectorPolicy):
    """For the transformer, which leaves no row out."""

    _judges_itself = False


def all_objects(data: TrainingSet) -> Prototypes:
    return data.take_from_whole(np.arange(len(data)))


def _class_means(sample: TrainingSet, count: int, class_counts: Array) -> Prototypes:
    return class_means(sample, class_shares(sample, count, class_counts), max_iter=10)


def _blind_means(sample: TrainingSet, count: int) -> Prototypes:
    data = distinct(sample)[0]
    return all_objects(data) if count >= len(data) else blind_means(data, count, max_iter=10)
