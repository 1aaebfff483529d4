"""Class means and scatter that add up stably across blocks of rows, partitions and calls."""

import functools
import operator
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .._base import Array
from .._base.model import Record, State
from .._data.centring import centre_classes
from .._data.targets import Targets


@dataclass
class ClassMoments(Record):
    """The moments of `X / divisor`, where `divisor` is a power of two that keeps squares from overflowing or vanishing.

    `within` is the scatter about the class means: one (m, m) matrix in all, or (c, m, m) with one for each class.
    """

    counts: Array
    weights: Array
    means: Array
    within: Array
    divisor: float

    former_names = (("unit", "divisor"),)

    def __getstate__(self) -> State:
        """Scatter is symmetric, so only a triangle is saved."""
        state = super().__getstate__()
        if not self.within.size:
            return state
        return state | {"within": None, "triangle": self.within[..., np.tri(self.means.shape[1], dtype=bool)]}

    def __setstate__(self, state: State) -> None:
        super().__setstate__(state)
        if (triangle := state.get("triangle")) is not None:
            is_lower = np.tri(self.means.shape[1], dtype=bool)
            self.within = np.empty((*triangle.shape[:-1], *is_lower.shape))
            self.within[..., is_lower] = self.within.swapaxes(-1, -2)[..., is_lower] = triangle

    @classmethod
    def of(
        cls, X: Array, targets: Targets, class_weights: Array | None = None, *, by_class: bool = False
    ) -> ClassMoments:
        """The moments of one batch of rows."""
        largest = float(max(X.max(), -X.min()))
        if not largest < np.inf:
            raise ValueError(f"Some dissimilarities are too large for {X.dtype}. Scale the data down.")
        divisor = 2.0 ** np.clip(128 * round(np.log2(largest) / 128), -896, 896) if largest > 0 else 2.0**-896
        targets = targets.times(class_weights)
        labels, n_classes = targets.labels, targets.n_classes
        means, centred = centre_classes(X, labels, n_classes, targets.weights, 1 / divisor)
        if by_class:
            within = np.stack([(rows := centred[labels == label]).T @ rows for label in range(n_classes)])
        else:
            within = centred.T @ centred
        return cls(targets.class_counts, targets.class_totals, means, within, float(divisor))

    @staticmethod
    def total(parts: Iterable[ClassMoments]) -> ClassMoments:
        """The moments of all the parts together."""
        return functools.reduce(operator.add, parts)

    def __add__(self, other: ClassMoments) -> ClassMoments:
        """Chan's update, class by class."""
        a, b = self._divided_by(max(self.divisor, other.divisor)), other._divided_by(max(self.divisor, other.divisor))
        weights = a.weights + b.weights
        share = (b.weights / np.where(weights > 0, weights, 1))[:, None]
        step = b.means - a.means
        gap = step * np.sqrt(a.weights[:, None] * share)
        within = gap.T @ gap if a.within.ndim == 2 else gap[:, :, None] * gap[:, None, :]
        within += a.within
        within += b.within
        means = np.where(share == 1, b.means, a.means + share * step)
        return ClassMoments(a.counts + b.counts, weights, means, within, a.divisor)

    def _divided_by(self, divisor: float) -> ClassMoments:
        if divisor == self.divisor:
            return self
        ratio = self.divisor / divisor
        return ClassMoments(self.counts, self.weights, self.means * ratio, self.within * ratio**2, divisor)

    @property
    def priors(self) -> Array:
        return self.weights / self.weights.sum()

    @property
    def mean(self) -> Array:
        reference = self.means[self.weights.argmax()]
        return reference + self.priors @ (self.means - reference)

    def label_scatter(self) -> Array:
        """The (m, c) scatter of the columns against the one-hot labels."""
        return (self.means - self.mean).T * self.weights

    def total_scatter(self) -> Array:
        """The (m, m) scatter about the overall mean."""
        between = (self.means - self.mean) * np.sqrt(self.weights)[:, None]
        return self.within + between.T @ between
