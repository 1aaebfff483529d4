"""Wilson's editing, alone and before condensing."""

import numpy as np

from .._base import Array
from .._base.parameters import check_count
from .._training.training_set import TrainingSet
from ..metrics import MetricLike
from ._base import Selector
from ._cnn import hart


class ENN(Selector):
    """Remove, all at once, the objects whose label loses their neighbours' vote (Wilson, 1972).

    An object stays unless another label has more of its neighbours. A class that would vanish keeps its best
    supported member. Time O(n^2), memory O(n k).

    Parameters
    ----------
    n_neighbors : int, default=3
        How many other objects vote. It is capped by their number.
    metric : str, Metric or callable, optional
        By default the enclosing estimator's, else Euclidean.
    n_jobs : int, optional

    Examples
    --------
    >>> ENN().fit([[0], [1], [2], [3], [10], [11], [12]], [0, 0, 1, 0, 1, 1, 1]).prototype_indices_
    array([0, 1, 3, 4, 5, 6])
    """

    needs_labels = True

    def __init__(self, n_neighbors: int = 3, *, metric: MetricLike | None = None, n_jobs: int | None = None) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.n_jobs = n_jobs

    def select(self, data: TrainingSet) -> Array:
        k = min(check_count(self.n_neighbors, "n_neighbors"), len(data) - 1)
        if k == 0:
            return np.arange(1)
        votes = np.sort(data.labels[data.dissimilarities.nearest_others(k)[1]], axis=1)
        support = (votes == data.labels[:, None]).sum(axis=1)
        # In sorted votes, a label has more than s if it is found again s places on.
        later = np.arange(k) + support[:, None]
        stays = ~((later < k) & (votes == np.take_along_axis(votes, later.clip(max=k - 1), axis=1))).any(axis=1)
        stays[[members[support[members].argmax()] for members in data.members()]] = True
        return np.flatnonzero(stays)


class EdiCon(ENN):
    """`ENN`, then `CNN` on what is left: the EdiCon of Pękalska, Duin and Paclík (2006), with Wilson's editing.

    The parameters are those of `ENN`. Time O(n^2), memory O(n k).

    Examples
    --------
    >>> EdiCon().fit([[0], [1], [2], [3], [10], [11], [12]], [0, 0, 1, 0, 1, 1, 1]).prototype_indices_
    array([0, 4])
    """

    def select(self, data: TrainingSet) -> Array:
        edited = super().select(data)
        return edited[hart(data.dissimilarities.among(edited), data.labels[edited])]
