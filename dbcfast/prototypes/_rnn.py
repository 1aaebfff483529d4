"""Gates's reduced nearest neighbour rule."""

import numpy as np

from .._base import Array
from .._training.training_set import TrainingSet
from ._cnn import CNN


class RNN(CNN):
    """CNN's subset, less each prototype that no training object needs (after Gates, 1972).

    Prototypes are tried in the order kept. This variant goes round again until none can be dropped, since dropping
    one can free an earlier one. It was not checked against Gates's paper. Time O(n m), memory O(n).

    The parameters are those of `CNN`.

    Examples
    --------
    >>> X, y = [[0], [9], [6], [7]], [0, 1, 0, 0]
    >>> CNN().fit(X, y).prototype_indices_, RNN().fit(X, y).prototype_indices_
    (array([0, 1, 2]), array([1, 2]))
    """

    def select(self, data: TrainingSet) -> Array:
        kept = super().select(data)
        if len(kept) == 1:
            return kept
        D, labels = data.dissimilarities.subset(None, kept), data.labels[kept]
        # Each object's two nearest live prototypes.
        first, second = D.nearest(2)[1].T.copy()
        # Those nearest to no object (conflicting duplicates) go at once, unless they are the first of their class.
        is_live = np.bincount(first, minlength=len(kept)) > 0
        is_live[np.unique(labels, return_index=True)[1]] = True
        class_sizes, position = np.bincount(labels[is_live]), 0
        while len(live := np.flatnonzero(is_live)) > 1:
            changed = np.flatnonzero(~(is_live[first] & is_live[second]))
            first[changed], second[changed] = live[D.subset(changed, live).nearest(2)[1].T]
            is_spare = is_live & (class_sizes[labels] > 1)
            is_spare[first[(labels[first] == data.labels) & (labels[second] != data.labels)]] = False
            spare = np.flatnonzero(is_spare)
            if len(spare) == 0:
                break
            position = spare[np.searchsorted(spare, position) % len(spare)]
            is_live[position] = False
            class_sizes[labels[position]] -= 1
        return kept[is_live]
