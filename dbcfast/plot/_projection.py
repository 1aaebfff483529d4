"""Objects and prototypes, placed in a plane."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._base import Array
from .._data.dense import as_floats
from .._data.frame import column_names
from .._data.schema import check_features
from .._training.training_set import TrainingSet
from ..metrics import Mahalanobis, VectorMetric
from ..metrics._norms import EUCLIDEAN
from ..prototypes import Selector
from ..reduction import PseudoEuclidean

_LANDMARKS = 300


def project(estimator: Any, X: Any, y: Any) -> tuple[Array, Array, tuple[str, str]]:
    """The objects' and the prototypes' coordinates, and the names of the axes."""
    check_is_fitted(estimator, "prototypes_")
    if isinstance(estimator, Selector):
        metric = TrainingSet.from_input(X, y, estimator.input_metric() or "euclidean").metric
    else:
        metric = estimator.metric_
    names = column_names(X)
    if getattr(estimator, "encoder_", None) is not None:
        objects, names = estimator.encode(X), names and estimator.encoded_names_.tolist()
    else:
        objects = check_features(estimator, X, metric.check) if metric.has_features else metric.check(X, "X")
    if isinstance(metric, VectorMetric) and isinstance(objects, np.ndarray) and objects.shape[1] == 2:
        first, second = map(str, names or ["Feature 0", "Feature 1"])
        return as_floats(objects), estimator.prototypes_, (first, second)
    if isinstance(metric, Mahalanobis) and not metric.symmetric:
        # Under class Mahalanobis each class has its own geometry, so no one picture can show it.
        metric = EUCLIDEAN
    chosen = np.unique(np.linspace(0, objects.shape[0] - 1, _LANDMARKS).astype(np.intp))
    landmarks = metric.kind(objects).as_prototypes(chosen)
    D = metric.bind(objects, landmarks).fill()
    scaling = PseudoEuclidean(n_components=2).fit(D[chosen])
    points = _two_columns(scaling.transform(D))
    if metric.kind.is_pairwise:
        prototype_points = points[estimator.prototypes_]
    else:
        prototype_points = _two_columns(scaling.transform(metric.bind(estimator.prototypes_, landmarks).fill()))
    return points, prototype_points, ("First principal coordinate", "Second principal coordinate")


def _two_columns(points: Any) -> Array:
    return np.pad(np.asarray(points), ((0, 0), (0, 2 - points.shape[1])))
