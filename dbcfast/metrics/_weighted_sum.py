"""Several dissimilarities, each put on a common scale, and added up."""

import copy
from typing import Any, Self

import numpy as np

from .._base import Array
from .._base.parameters import check_weights
from .._search.dissimilarities import Dissimilarities
from ._base import Metric

_SCALE_OBJECTS, _SLOW_SCALE_OBJECTS = 128, 32


class WeightedSum(Metric):
    """The sum over the parts of `weights_[k] * d / scales_[k]`."""

    weights: Any
    names_: list[str]
    scales_: Array
    weights_: Array

    def each(self, objects: Any, labels: Array | None, n_jobs: int | None = None) -> list[Dissimilarities]:
        """Each part's square matrix of some objects."""
        raise NotImplementedError

    def fitted(self, objects: Any, labels: Array | None = None) -> Self:
        metric, weights = copy.copy(self), self.weights
        if isinstance(weights, dict):
            if set(weights) != set(self.names_):
                raise ValueError(f"weights must have the keys {self.names_}, not {list(weights)}.")
            weights = [weights[name] for name in self.names_]
        n_parts = len(self.names_)
        metric.weights_ = np.ones(n_parts) if weights is None else check_weights(weights, n_parts, "weights", "parts")
        count = _SLOW_SCALE_OBJECTS if self.is_slow else _SCALE_OBJECTS
        some = np.sort(np.random.default_rng(0).choice(len(objects), min(count, len(objects)), replace=False))
        sample = self.kind(objects).among(some).values
        metric.scales_ = np.array(
            [_usual(D.fill()) for D in self.each(sample, None if labels is None else labels[some])]
        )
        return metric


def _usual(square: Array) -> float:
    """The median between objects that differ. A mean would follow one far object."""
    cells = square[(square > 0) & ~np.eye(len(square), dtype=bool)]
    return float(np.median(cells)) if len(cells) else 1.0
