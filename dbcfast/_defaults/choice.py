"""Which metric reads the input, and which policy then fits it."""

import numbers
from typing import Any

import numpy as np
from sklearn.base import clone

from .._base import Array
from .._data.dense import Vectors
from .._data.kinds import holds_documents, kind_of
from .._data.sequences import Series
from .._data.sets import Sets
from .._data.strings import Strings
from .._training.data import TrainingData
from ..metrics import Mahalanobis, MetricLike
from ..metrics._pieces import PieceDistances, Pieces
from ..metrics._string_views import StringViews
from ..metrics._table import as_metric
from ..metrics._unlearned import Unlearned
from .policies import VECTORS, Policy, SpacePolicy, VectorPolicy, is_auto, keeps_all
from .series_policy import PiecePolicy, SeriesPolicy, settled
from .table_policy import TablePolicy

_METRICS = {Vectors: "euclidean", Strings: "levenshtein", Sets: "jaccard", Series: "series"}
# Up to this many distinct whole numbers may be classes, however rare some are.
_FEW_CLASSES = 20


def metric_for(metric: Any, X: Any) -> MetricLike:
    """The metric under which X is read."""
    return _METRICS[kind_of(X)] if is_auto(metric) else metric


def spaces_metric(space: Any, X: Any) -> MetricLike:
    measure = as_metric(metric := metric_for(space.metric, X))
    return settled(measure, space, classifies=False) if isinstance(measure, Pieces) else metric


def classifiers_metric(model: Any, X: Any) -> MetricLike:
    """The classifier learns its metrics for tables and strings."""
    metric = model.metric
    if is_auto(metric):
        if (kind := kind_of(X)) is Vectors or (kind is Strings and holds_documents(X)):
            return Unlearned()
        metric = StringViews() if kind is Strings else _METRICS[kind]
    measure = as_metric(metric)
    # Training rows must lie under the metric as new ones will, which a covariance of few rows does not allow.
    if is_auto(model.classifier) and isinstance(measure, Mahalanobis) and is_auto(measure.shrinkage):
        return clone(measure).set_params(shrinkage="cautious")
    return settled(measure, model, classifies=True) if isinstance(measure, Pieces) else metric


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
    if isinstance(data.metric, Pieces):
        return PiecePolicy if isinstance(data.metric, PieceDistances) else SeriesPolicy
    return Policy if not data.metric.continuous else VectorPolicy if classifies else SpacePolicy
