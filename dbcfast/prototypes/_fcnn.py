"""Angiulli's fast condensed nearest neighbour rule."""

import numpy as np

from .._base import Array
from .._matrix.lazy import NO_COLUMN
from .._training.training_set import TrainingSet
from ..metrics import MetricLike
from ._base import Selector
from ._cnn import warn_if_inconsistent


class FCNN(Selector):
    """A subset with no 1-NN training error that, but for ties, does not depend on the order of the rows.

    This is the FCNN1 of Angiulli (2005), started from each class's medoid so that it needs no vectors. In each round,
    every prototype adds the nearest wrongly labelled object of its cell. Time O(n^2) for the medoids, then O(n m).
    Memory O(n).

    Parameters
    ----------
    metric : str, Metric or callable, optional
        By default the enclosing estimator's, else Euclidean.
    n_jobs : int, optional

    Examples
    --------
    >>> FCNN().fit([[0], [1], [2], [10], [11], [12]], [0, 0, 0, 1, 1, 1]).prototype_indices_
    array([1, 4])
    """

    needs_labels = True

    def __init__(self, *, metric: MetricLike | None = None, n_jobs: int | None = None) -> None:
        self.metric = metric
        self.n_jobs = n_jobs

    def select(self, data: TrainingSet) -> Array:
        D, labels = data.dissimilarities, data.labels
        medoids = []
        for members in data.members():
            sums = D.among(members).T.row_sum()
            medoids.append(members[np.argmax(sums <= sums.min() * (1 + 1e-12))])  # Rounding must not break a tie.
        gaps, cells = np.full(len(data), np.inf), np.full(len(data), NO_COLUMN)
        kept = added = np.array(medoids)
        while len(added):
            D.subset(None, added).update_nearest(gaps, cells, len(kept) - len(added))
            is_wrong = labels[kept[cells]] != labels
            n_wrong = np.count_nonzero(is_wrong)
            is_wrong[kept] = False
            wrong = np.flatnonzero(is_wrong)
            wrong = wrong[np.argsort(gaps[wrong], kind="stable")]
            added = wrong[np.unique(cells[wrong], return_index=True)[1]]
            kept = np.concatenate([kept, added])
        warn_if_inconsistent(n_wrong)
        return kept
