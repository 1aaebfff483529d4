"""Prototypes drawn at random."""

from typing import Any

import numpy as np
from sklearn.utils import Tags

from .._base import Array
from .._data.dense import as_finite
from .._data.objects import is_lazy
from .._training.training_set import TrainingSet
from ..metrics import MetricLike
from ..metrics._unlearned import Unmeasured
from ._budget import BudgetSelector


class Random(BudgetSelector):
    """Objects drawn without replacement, whatever their class. Time and memory O(n). Selections are nested.

    Parameters
    ----------
    n_prototypes : int or float, default=0.1
        A count, or a fraction of the objects.
    per_class : int, optional
        In place of `n_prototypes`: this many for each class.
    metric : str, Metric or callable, optional
        Only says what kind of objects they are. Without it, they are the rows of any table.
    random_state : int or RandomState, optional

    Examples
    --------
    >>> Random(3, random_state=0).fit([[0], [1], [2], [3], [4]]).prototype_indices_
    array([2, 0, 1])
    """

    nested = True

    def __init__(
        self,
        n_prototypes: float = 0.1,
        *,
        per_class: int | None = None,
        metric: MetricLike | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.per_class = per_class
        self.metric = metric
        self.random_state = random_state

    def _usual_metric(self, X: Any) -> MetricLike:
        try:
            as_finite(X)
        except TypeError, ValueError:
            shape = np.array(X, object).shape if isinstance(X, list) else getattr(X, "shape", ())
            if not is_lazy(X) and len(shape) == 2 and min(shape) and getattr(X, "dtype", None) != np.complex128:
                return Unmeasured()
        return super()._usual_metric(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.metric is None:
            tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def select(self, data: TrainingSet) -> Array:
        if self.per_class is not None:
            return self.draw_by_class(data)
        return data.random.permutation(len(data))[: self.total(data)]


class RandomC(Random):
    """Objects drawn without replacement from each class. Time O(n log n), memory O(n).

    The parameters are those of `Random`. `n_prototypes` is shared out by class size, with at least one each.

    Examples
    --------
    >>> RandomC(per_class=1).fit([[0], [1], [2], [3]], ["a", "a", "a", "b"]).prototype_labels_.tolist()
    ['a', 'b']
    """

    nested = False

    def select(self, data: TrainingSet) -> Array:
        return self.draw_by_class(data)
