"""Prototypes that the user has chosen."""

import reprlib
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._base import Array
from .._data.frame import column_names
from .._data.targets import encode_known_labels
from .._training.training_set import TrainingSet
from .._training.view import Prototypes
from ..metrics import MetricLike
from ._base import Selector


class Given(Selector):
    """Use these prototypes.

    Parameters
    ----------
    prototypes : collection of objects, or 1-D array of int
        The objects themselves, or their rows in the training set.
    labels : array-like, optional
        The labels of the objects. Only class Mahalanobis distance and later steps of a `Chain` need them.
    metric : str, Metric or callable, optional
        Only says what kind of objects they are.

    Examples
    --------
    >>> Given([2, 0]).fit([[0], [1], [2]], ["a", "a", "b"]).prototype_labels_.tolist()
    ['b', 'a']
    """

    def __init__(self, prototypes: Any, labels: Any = None, *, metric: MetricLike | None = None) -> None:
        self.prototypes = prototypes
        self.labels = labels
        self.metric = metric

    def indices(self, n_objects: int) -> Array | None:
        """The rows that were given, or None if objects were."""
        if sparse.issparse(self.prototypes):
            return None
        if not hasattr(self.prototypes, "__len__") or len(self.prototypes) == 0:
            raise ValueError(
                f"Given needs a list of prototypes or of their indices, not {reprlib.repr(self.prototypes)}."
            )
        if column_names(self.prototypes) is not None or not all(
            type(i) is int or isinstance(i, np.integer) for i in self.prototypes
        ):
            return None
        indices = np.asarray(self.prototypes).astype(np.intp)
        if not 0 <= indices.min() <= indices.max() < n_objects:
            raise ValueError(f"Given's indices must lie between 0 and {n_objects - 1}, the last training row.")
        return indices

    def _among(self, positions: Array) -> Self:
        if (indices := self.indices(np.iinfo(np.intp).max)) is None:
            return self
        if len(lacking := np.setdiff1d(indices, positions)):
            raise ValueError(f"Given names row {lacking[0]}, which has a weight of 0 or is not a training row.")
        return type(self)(np.searchsorted(positions, indices), metric=self.metric)

    def make(self, data: TrainingSet) -> Prototypes:
        if (indices := self.indices(len(data))) is not None:
            return data.take(indices)
        if data.collection.is_pairwise:
            raise ValueError("With metric='precomputed', Given needs the indices of training objects.")
        objects = data.metric.check(self.prototypes, "Given's prototypes")
        return Prototypes(objects, self._label_codes(data, objects.shape[0]))

    def _label_codes(self, data: TrainingSet, count: int) -> Array | None:
        if self.labels is None or data.classes is None:
            return None
        if len(self.labels) != count:
            raise ValueError(f"Given has {count} prototypes but {len(self.labels)} labels.")
        return encode_known_labels(self.labels, count, data.classes)
