"""Several dissimilarities, each put on a common scale, and added up."""

import copy
from typing import Any, Self

import numpy as np

from .._base import Array
from .._base.parameters import by_name, check_weights, has_names
from .._core import kernels
from .._search.dissimilarities import Dissimilarities
from ._base import Metric
from ._reference import Reference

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
        metric = copy.copy(self)
        weights = by_name(self.weights, self.names_, "weights") if has_names(self.weights) else self.weights
        n_parts = len(self.names_)
        metric.weights_ = np.ones(n_parts) if weights is None else check_weights(weights, n_parts, "weights", "parts")
        count = _SLOW_SCALE_OBJECTS if self.is_slow else _SCALE_OBJECTS
        some = np.sort(np.random.default_rng(0).choice(len(objects), min(count, len(objects)), replace=False))
        sample = self.kind(objects).among(some).values
        metric.scales_ = np.array(
            [_usual(D.fill()) for D in self.each(sample, None if labels is None else labels[some])]
        )
        return metric


class SumOfMetrics(WeightedSum):
    """Each part is measured by one of `metrics_`, unless its weight is 0."""

    metrics_: list[Metric]

    def _split(self, objects: Any) -> list[Any]:
        """What each part measures of some objects."""
        raise NotImplementedError

    @property
    def symmetric(self) -> bool:
        return all(metric.symmetric for metric in self.metrics_)

    @property
    def is_slow(self) -> bool:
        return any(metric.is_slow for metric in self.metrics_)

    @property
    def costly(self) -> bool:  # type: ignore[override]
        return any(metric.costly for metric in self.metrics_)

    def fitted(self, objects: Any, labels: Array | None = None) -> Self:
        combined = copy.copy(self)
        combined.metrics_ = [
            metric.fitted(part, labels) for metric, part in zip(self.metrics_, self._split(objects), strict=True)
        ]
        return WeightedSum.fitted(combined, objects, labels)

    def each(self, objects: Any, labels: Array | None, n_jobs: int | None = None) -> list[Dissimilarities]:
        return [
            metric.bind(part, part, labels, n_jobs)
            for metric, part in zip(self.metrics_, self._split(objects), strict=True)
        ]

    def _sum(self, parts: dict[int, Dissimilarities], is_alone: bool) -> Dissimilarities:
        sources = [D.source for D in parts.values()]
        factors = (self.weights_ / self.scales_)[list(parts)]
        source = kernels.Sum(sources, factors, all(source.single for source in sources))
        # A part may insist on one thread.
        n_jobs = next((D.n_jobs for D in parts.values() if D.n_jobs), None)
        return Dissimilarities(source, is_alone and self.symmetric, n_jobs)

    def bind(self, rows: Any, columns: Any, labels: Array | None = None, n_jobs: int | None = None) -> Dissimilarities:
        used = np.flatnonzero(self.weights_).tolist()
        parts = {k: self.metrics_[k].bind(self._split(rows)[k], self._split(columns)[k], labels, n_jobs) for k in used}
        return self._sum(parts, rows is columns)

    def prepare(self, prototypes: Any, labels: Array | None = None) -> Reference:
        used = np.flatnonzero(self.weights_).tolist()
        references = {k: self.metrics_[k].prepare(self._split(prototypes)[k], labels) for k in used}

        def against(rows: Any, n_jobs: int | None) -> Dissimilarities:
            return self._sum({k: own.against(self._split(rows)[k], n_jobs) for k, own in references.items()}, False)

        return Reference(
            against,
            max(own.row_copies for own in references.values()),
            sum(own.row_bytes for own in references.values()),
        )


def _usual(square: Array) -> float:
    """The median between objects that differ. A mean would follow one far object."""
    cells = square[(square > 0) & ~np.eye(len(square), dtype=bool)]
    return float(np.median(cells)) if len(cells) else 1.0
