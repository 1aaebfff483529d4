"""Chang's prototypes for nearest neighbour classifiers."""

import numpy as np

from .._base.memory import require_memory
from .._core import kernels
from .._training.training_set import TrainingSet
from .._training.view import Prototypes
from ._base import Selector
from ._cnn import warn_if_inconsistent
from ._scaling import safe_exponent, scaled


class PNN(Selector):
    """Merge close prototypes of one class for as long as the Euclidean 1-NN training errors do not rise (Chang, 1974).

    Every row starts as a prototype of weight 1. A pass puts the first in A and the rest in B, then takes the closest
    pair of A and B until B is empty. If their labels agree and their weighted mean adds no error, it takes their place
    in A; otherwise the one from B moves to A. Passes repeat until one merges nothing. Ties go to the lowest row.
    Time O(n^2 d), on one thread. Memory O(n d): no table of distances is held.

    Examples
    --------
    >>> PNN().fit([[0], [1], [2], [10], [11]], [0, 0, 0, 1, 1]).prototypes_.ravel()
    array([ 1. , 10.5])
    """

    needs_labels = True
    _takes_sparse = False

    def make(self, data: TrainingSet) -> Prototypes:
        X = data.vectors("PNN")
        n, d = X.shape
        require_memory(48.0 * (n + 32) * (d + 4), f"PNN on {n:,} x {d:,} values", "Use Recursive(PNN()).")
        exponent = safe_exponent(X)
        rows = scaled(X, exponent)
        places = rows.copy()
        kept, n_wrong = kernels.merge_prototypes(rows, data.labels, places, X.dtype == np.float32)
        warn_if_inconsistent(n_wrong)
        return Prototypes(np.ldexp(places[kept], -exponent).astype(X.dtype), data.labels[kept])
