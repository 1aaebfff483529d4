"""Which metric reads the input, and which policy then fits it."""

import numbers
from typing import Any

import numpy as np
from sklearn.base import clone

from .._base import Array
from .._data.dense import Vectors
from .._data.kinds import holds_documents, kind_of
from .._data.strings import Strings
from .._training.data import TrainingData
from ..metrics import Mahalanobis, MetricLike
from ..metrics._table import as_metric
from ..metrics._unlearned import Unlearned
from .policies import VECTORS, Policy, SpacePolicy, VectorPolicy, is_auto, keeps_all
from .table_policy import TablePolicy

_METRICS = {Vectors: "euclidean", Strings: "levenshtein"}
# Up to this many distinct whole numbers may be classes, however rare some are.
_FEW_CLASSES = 20


def metric_for(metric: Any, X: Any) -> MetricLike:
    """The metric under which X is read."""
    return _METRICS[kind_of(X)] if is_auto(metric) else metric


def classifiers_metric(metric: Any, X: Any, classifier: Any) -> MetricLike:
    """The same for the classifier, which learns a table's metrics."""
    if is_auto(metric):
        return Unlearned() if (kind := kind_of(X)) is Vectors or holds_documents(X) else _METRICS[kind]
    # Training rows must lie under the metric as new ones will, which a covariance of few rows does not allow.
    measure = as_metric(metric)
    if is_auto(classifier) and isinstance(measure, Mahalanobis) and is_auto(measure.shrinkage):
        return clone(measure).set_params(shrinkage="cautious")
    return metric


def are_classes(prototypes: Any, counts: Array) -> bool:
    """Whether a transformer should take whole numbers for classes, given how often each occurs."""
    wants_classes = getattr(prototypes, "needs_labels", False) or getattr(prototypes, "per_class", None) is not None
    if wants_classes or keeps_all(prototypes):
        return True
    if isinstance(prototypes, numbers.Integral) and len(counts) > int(prototypes):
        return False
    if is_auto(prototypes) and (counts.sum() <= VECTORS or len(counts) > VECTORS):
        return bool(counts.sum() <= VECTORS)
    return len(counts) <= _FEW_CLASSES or 4 * int(np.count_nonzero(counts == 1)) < len(counts)


def policy_for(data: TrainingData, *, classifies: bool = True) -> type[Policy]:
    if isinstance(data.metric, Unlearned):
        return TablePolicy
    return Policy if not data.metric.continuous else VectorPolicy if classifies else SpacePolicy
