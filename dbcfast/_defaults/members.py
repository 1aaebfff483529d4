"""One view with its own classifier."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

from sklearn import get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from .._base import Array
from .._base.model import Record
from .._base.progress import stage
from .._core import kernels
from .._data.dense import as_finite
from .._data.objects import Objects
from .._search.dissimilarities import Dissimilarities
from .._training.batches import Batches, LocalBatches
from .._training.data import TrainingData
from .._training.view import View
from ..classifiers._base import LinearClassifier, MomentClassifier, class_weights
from ..classifiers._scores import answer

NEEDS_THE_MATRIX = (
    "it needs a classifier from dbcfast.classifiers and no reducer. "
    "For others, pass the lazy output of DissimilaritySpace to an estimator that takes Dask arrays."
)


def trains_by_batches(classifier: Any, reducer: Any) -> bool:
    return reducer is None and isinstance(classifier, MomentClassifier)


def weighted(classifier: Any, class_weight: Any) -> Any:
    """A copy of a classifier, which takes the class weights itself if it is one of ours."""
    classifier = clone(classifier)
    if class_weight is not None and isinstance(classifier, MomentClassifier):
        classifier.class_weight = class_weight
    elif class_weight is not None:
        _weight_keyword(classifier, "class_weight")
    return classifier


def _weight_keyword(classifier: Any, name: str) -> str:
    """Under which keyword `fit` takes the rows' weights, also through pipelines and searches."""
    if has_fit_parameter(classifier, "sample_weight"):
        return "sample_weight"
    is_routed = get_config()["enable_metadata_routing"]
    if isinstance(classifier, Pipeline):
        step, last = classifier.steps[-1]
        return ("" if is_routed else f"{step}__") + _weight_keyword(last, name)
    if hasattr(classifier, "estimator") and hasattr(classifier, "cv"):
        return _weight_keyword(classifier.estimator, name)
    raise ValueError(f"{name} cannot be used with {type(classifier).__name__}: it takes no sample_weight.")


@dataclass
class Member(Record):
    """Dissimilarities to a view's prototypes, perhaps a reducer, and a classifier in that space."""

    view: View
    classifier: Any
    reducer: Any = None
    # For a classifier of another library, which gets it as `sample_weight`.
    class_weight: Any = None

    def fit(self, data: TrainingData) -> Self:
        if trains_by_batches(self.classifier, self.reducer):
            self.classifier.fit_batches(data.batches(self.view))
            return self
        data = data.in_memory(NEEDS_THE_MATRIX)
        assert data.classes is not None
        with stage(0.8, "Measuring"):
            matrix, y = self.view.features(data.matrix(self.view)).fill_with_progress(), data.classes[data.labels]
        if self.reducer is not None:
            # A frozen reducer has no fit_transform, and a cross-fitting one needs it.
            once = getattr(self.reducer, "fit_transform", None)
            matrix = once(matrix, y) if once else self.reducer.fit(matrix, y).transform(matrix)
        if isinstance(self.classifier, MomentClassifier):
            self.classifier.fit_batches(LocalBatches.of_rows(as_finite(matrix), data.targets))
            return self
        weights = data.targets.times(class_weights(self.class_weight, data.classes, data.class_totals)).weights
        options = {} if weights is None else {_weight_keyword(self.classifier, "sample_weight"): weights}
        self.classifier.fit(matrix, y, **options)
        return self

    def extended(self, batches: Batches) -> Self:
        """A copy that has also learned some more rows of a stream."""
        extended = copy.copy(self.classifier).add_batches(batches)
        return replace(self, classifier=extended)

    def compact(self) -> Self:
        """A copy that can only predict."""
        has_moments = isinstance(self.classifier, MomentClassifier)
        return replace(self, classifier=self.classifier._compact()) if has_moments else self

    @property
    def mean_features(self) -> Array:
        return self.classifier.moments_.mean * self.classifier.moments_.divisor

    @property
    def is_linear(self) -> bool:
        return self.reducer is None and isinstance(self.classifier, LinearClassifier)

    def row_bytes(self, objects: Objects) -> int:
        # A linear classifier scores each block in cache, and the matrix is never written.
        return self.view.row_bytes(objects, 2 * len(self.classifier.classes_) if self.is_linear else len(self.view))

    def features(self, objects: Objects, n_jobs: int | None) -> Dissimilarities:
        return self.view.features(self.view.measure(objects, n_jobs))

    def ridge_scores(self, features: Dissimilarities) -> Array:
        scores = features.times(self.classifier.ridge_coef_)
        scores += self.classifier.ridge_intercept_
        return scores

    def answer(self, method: str, features: Dissimilarities) -> Array:
        """The result of the classifier's method of that name."""
        if not self.is_linear:
            matrix = features.fill()
            return getattr(self.classifier, method)(matrix if self.reducer is None else self.reducer.transform(matrix))
        scores = features.times(self.classifier.coef_)
        scores += self.classifier.intercept_
        if not kernels.is_clean_matrix(scores):
            raise ValueError("X holds an object so far from the training data that its scores overflow.")
        return answer(method, scores, self.classifier.classes_)


def best_of(rivals: Iterable[Member]) -> Member:
    """The fitted member with the least leave-one-out loss."""
    return min(rivals, key=lambda member: getattr(member.classifier, "loss_", 0))
