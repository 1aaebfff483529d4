"""Tomek's two modifications of CNN, which keep objects near the class border."""

import numpy as np

from .._base import Array
from .._search.dissimilarities import Dissimilarities
from .._training.training_set import TrainingSet
from ..metrics import MetricLike
from ._base import Selector
from ._cnn import hart

_NEIGHBOURS = 48


class TomekCNN(Selector):
    """CNN with a preference for the class border (after Tomek, 1976; not checked against his paper).

    Method 1 sweeps like CNN, but when prototype s gets object x wrong, it adds the member of x's class that is nearest
    to s, among those not yet kept. It leaves no 1-NN training error. Time O(n m), memory O(n).

    Method 2 runs CNN on the border: each object a that has an enemy b with no third object c inside their diametral
    ball, d(a, c)^2 + d(b, c)^2 < d(a, b)^2. It can leave training errors. Time is typically O(n^2 log n), and
    O(n^3) at worst. Memory O(n).

    Parameters
    ----------
    method : 1 or 2, default=1
    metric : str, Metric or callable, optional
        By default the enclosing estimator's, else Euclidean.
    n_jobs : int, optional

    Examples
    --------
    >>> X, y = [[0], [1], [2], [12], [11], [10]], [0, 0, 0, 1, 1, 1]
    >>> TomekCNN().fit(X, y).prototype_indices_, TomekCNN(method=2).fit(X, y).prototype_indices_
    (array([0, 5]), array([2, 5]))
    """

    needs_labels = True

    def __init__(self, *, method: int = 1, metric: MetricLike | None = None, n_jobs: int | None = None) -> None:
        self.method = method
        self.metric = metric
        self.n_jobs = n_jobs

    def select(self, data: TrainingSet) -> Array:
        if self.method not in (1, 2):
            raise ValueError(f"method must be 1 or 2, not {self.method!r}.")
        D, labels = data.dissimilarities, data.labels
        if self.method == 1:
            return _add_nearest_enemies(D, labels)
        on_border = _faces_its_nearest_enemy(D, labels)
        others = np.flatnonzero(~on_border)
        on_border[others] = [_faces_an_enemy(D, labels, a) for a in data.progress(others.tolist(), "Border")]
        # Under an asymmetric measure a class can have no border.
        border = np.flatnonzero(on_border | ~np.isin(labels, labels[on_border]))
        return border[hart(D.among(border), labels[border])]


def _add_nearest_enemies(D: Dissimilarities, labels: Array) -> Array:
    is_free = np.arange(len(labels)) > 0

    def nearest_friend(wrong: int, prototype: int) -> int:
        friends = np.flatnonzero(is_free & (labels == labels[wrong]))
        chosen = friends[D.subset(friends, [prototype]).fill().argmin()]
        is_free[chosen] = False
        return int(chosen)

    return hart(D, labels, nearest_friend)


def _are_outside(gaps: Array, enemy_gaps: Array, diameters: Array) -> Array:
    """Whether objects lie outside the ball between two enemies. One on its surface must not fall in by rounding."""
    with np.errstate(all="ignore"):
        return (gaps / diameters) ** 2 + (enemy_gaps / diameters) ** 2 >= 1 - (1e-5 if gaps.dtype == "f" else 1e-9)


def _faces_its_nearest_enemy(D: Dissimilarities, labels: Array) -> Array:
    """Most of the border, for all objects at once: that enemy is among a few neighbours, and none lies between."""
    if len(labels) <= _NEIGHBOURS:
        return np.zeros(len(labels), bool)
    gaps, near = D.nearest_others(_NEIGHBOURS)
    rows, is_enemy = np.arange(len(labels)), labels[near] != labels[:, None]
    diameters, enemies = (values[rows, is_enemy.argmax(axis=1)] for values in (gaps, near))
    is_clear = _are_outside(gaps, D.subset(enemies).gather(near), diameters[:, None]) | (gaps >= diameters[:, None])
    return is_enemy.any(axis=1) & is_clear.all(axis=1)


def _faces_an_enemy(D: Dissimilarities, labels: Array, a: int) -> bool:
    """Strike out enemies with a's neighbours, nearest first. Only those nearer than an enemy can be inside its ball."""
    row = D.subset([a]).fill()[0]
    enemies = np.flatnonzero(labels != labels[a])
    row[a] = np.inf
    order, start = np.argsort(row), 0
    while len(enemies):
        if row[enemies].min() <= row[order[start]]:
            return True
        some = order[start : min(2 * start + 8, len(row) - 1)]
        start += len(some)
        diameters, is_clear = row[enemies], np.ones(len(enemies), bool)
        for part, block in D.T.subset(some, enemies).blocks():
            is_clear &= _are_outside(row[some[part], None], block, diameters).all(axis=0)
        enemies = enemies[is_clear]
    return False
