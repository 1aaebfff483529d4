"""Objects and prototypes as a fitted model sees them, and placed in a plane."""

import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._base import Array
from .._base.wrappers import transformed, unwrap
from .._data.dense import as_floats
from .._data.frame import column_names
from .._data.schema import check_features
from .._estimators.classifier import DissimilarityClassifier
from .._estimators.space import DissimilaritySpace
from .._training.training_set import TrainingSet
from ..metrics import Combined, Mahalanobis, Metric, VectorMetric
from ..metrics._norms import EUCLIDEAN
from ..metrics._pieces import PieceDistances
from ..prototypes import Selector
from ..reduction import PseudoEuclidean

_LANDMARKS = 300


@dataclass
class Space:
    """A fitted estimator or selector, its metric, and checked objects with the names of their features."""

    estimator: Any
    metric: Metric
    objects: Any
    names: list[Any] | None

    @classmethod
    def of(cls, model: Any, X: Any, y: Any) -> Self:
        """The model may be a pipeline or a search."""
        before, estimator = unwrap(model, DissimilarityClassifier, DissimilaritySpace, Selector)
        check_is_fitted(estimator, "prototypes_")
        X = transformed(X, before)
        if isinstance(estimator, Selector):
            metric = TrainingSet.from_input(X, y, estimator.input_metric() or "euclidean").metric
        else:
            metric = estimator.metric_
        if isinstance(metric, PieceDistances):
            raise ValueError(
                "This transformer's prototypes are pieces, and it does not compare whole series. "
                "Draw a DissimilarityClassifier('series') instead."
            )
        names = column_names(X)
        if getattr(estimator, "encoder_", None) is not None:
            objects, names = estimator.encode(X), names and estimator.encoded_names_.tolist()
        else:
            objects = check_features(estimator, X, metric.check) if metric.has_features else metric.check(X, "X")
        return cls(estimator, _for_all_classes(metric), objects, names)

    def __len__(self) -> int:
        return self.objects.shape[0]

    def evenly(self, count: int) -> Array:
        """The rows of so many evenly spaced objects, or of all."""
        return np.unique(np.linspace(0, len(self) - 1, min(count, len(self))).round().astype(np.intp))

    def among(self, rows: Array) -> Array:
        """The square matrix of some objects."""
        objects = self.metric.kind(self.objects)
        objects.require_trainable()
        if objects.is_pairwise:
            return self._measured(objects.among(rows).values, np.arange(len(rows)))
        some = objects.take(rows).values
        return self._measured(some, some)

    def in_a_plane(self) -> tuple[Array, Array, tuple[str, str]]:
        """The objects' and the prototypes' coordinates, and the names of the axes."""
        metric, objects, prototypes = self.metric, self.objects, self.estimator.prototypes_
        if isinstance(metric, VectorMetric) and isinstance(objects, np.ndarray) and objects.shape[1] == 2:
            first, second = map(str, self.names or ["Feature 0", "Feature 1"])
            return as_floats(objects), prototypes, (first, second)
        chosen = self.evenly(_LANDMARKS)
        landmarks = metric.kind(objects).as_prototypes(chosen)
        D = self._measured(objects, landmarks)
        scaling = PseudoEuclidean(n_components=2).fit(D[chosen])
        points = _two_columns(scaling.transform(D))
        if metric.kind.is_pairwise:
            prototype_points = points[prototypes]
        else:
            prototype_points = _two_columns(scaling.transform(self._measured(prototypes, landmarks)))
        return points, prototype_points, ("First principal coordinate", "Second principal coordinate")

    def _measured(self, rows: Any, columns: Any) -> Array:
        return self.metric.bind(rows, columns, None, getattr(self.estimator, "n_jobs", None)).fill()


def _for_all_classes(metric: Metric) -> Metric:
    """Under class Mahalanobis each class has its own geometry, so no one picture can show it."""
    if isinstance(metric, Combined):
        metric = copy.copy(metric)
        metric.metrics_ = list(map(_for_all_classes, metric.metrics_))
    return EUCLIDEAN if isinstance(metric, Mahalanobis) and not metric.symmetric else metric


def _two_columns(points: Any) -> Array:
    return np.pad(np.asarray(points), ((0, 0), (0, 2 - points.shape[1])))
