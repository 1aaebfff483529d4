"""Prototypes as local averages."""

from typing import Any

import numpy as np

from .._base.parameters import check_choice, check_count
from .._training.training_set import TrainingSet
from .._training.view import Prototypes
from ..metrics._norms import EUCLIDEAN
from ._budget import BudgetSelector


class Bootstrap(BudgetSelector):
    """Random objects, each replaced by a convex mix of itself and its Euclidean nearest neighbours in its class.

    After Hamamoto, Uchimura and Tomita (1997), but not checked against their paper. This variant draws without
    replacement, once, and finds the neighbours in the whole class. ``Bootstrap(1.0)`` smooths every object. Time
    O(n m d), memory O(n d).

    Parameters
    ----------
    n_prototypes : int or float, default=0.1
        A count or a fraction, shared out by class size with at least one each.
    per_class : int, optional
        In place of `n_prototypes`: this many for each class.
    n_neighbors : int, default=3
        How many other objects join each mix. It is capped by the size of the class.
    weights : "random" or "uniform", default="random"
        Uniform random numbers scaled to sum to 1, or the plain mean.
    random_state : int or RandomState, optional
    n_jobs : int, optional

    Examples
    --------
    >>> Bootstrap(per_class=1, weights="uniform").fit([[0], [1], [10], [12]], [0, 0, 1, 1]).prototypes_.ravel()
    array([ 0.5, 11. ])
    """

    _takes_sparse = False

    def __init__(
        self,
        n_prototypes: float = 0.1,
        *,
        per_class: int | None = None,
        n_neighbors: int = 3,
        weights: str = "random",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.per_class = per_class
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.random_state = random_state
        self.n_jobs = n_jobs

    def make(self, data: TrainingSet) -> Prototypes:
        check_choice(self.weights, "weights", ("random", "uniform"))
        n_neighbors = check_count(self.n_neighbors, "n_neighbors")
        X, mixes, labels = data.vectors("Bootstrap"), [], []
        for members, count in self.quotas(data):
            rows, drawn = X[members], data.random.permutation(len(members))[:count]
            centres = rows[drawn]
            mix = centres.copy()
            if k := min(n_neighbors, len(members) - 1):
                neighbours = EUCLIDEAN.bind(centres, rows, None, data.n_jobs).nearest(k, drawn)[1]
                shares = (
                    data.random.uniform(size=(k + 1, count)) if self.weights == "random" else np.ones((k + 1, count))
                )
                shares /= shares.sum(axis=0)
                for neighbour, share in zip(neighbours.T, shares[1:], strict=True):
                    mix += share[:, None] * (rows[neighbour] - centres)
            mixes.append(mix)
            labels.append(data.labels[members[drawn]])
        return Prototypes(np.concatenate(mixes), np.concatenate(labels))
