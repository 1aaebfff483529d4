"""Metrics that look at each feature's difference alone."""

import numbers
from math import inf

from .._base import Array
from .._core import kernels
from .._core.sweep import Source
from .._data.dense import ExactVectors, has_long_integers, renumbered
from .._search.dissimilarities import Dissimilarities
from .._search.tree import FEWEST_POINTS, TreeIndex
from ._base import Metric, VectorMetric
from ._images import are_images, image_source
from ._reference import Against, Reference

_TERMS = {
    1: kernels.Term.MAGNITUDES,
    2: kernels.Term.SQUARES,
    3: kernels.Term.CUBES,
    inf: kernels.Term.LARGEST_MAGNITUDE,
} | dict.fromkeys(range(4, 32), kernels.Term.WHOLE_POWERS)


class Norm(VectorMetric):
    """A sum over the features, which the tile computes. Its prototypes can be packed beforehand."""

    symmetric = continuous = True

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        """The source, for clean floats of one precision."""
        raise NotImplementedError

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        return self.norms(*kernels.as_floats(rows, columns))

    def _index(self, columns: Array) -> TreeIndex | None:
        return None

    def _bind(self, rows: Array, columns: Array, labels: Array | None, n_jobs: int | None) -> Dissimilarities:
        index = self._index(columns)
        return Dissimilarities(self.norms(rows, columns), rows is columns, n_jobs, None, None, index and (rows, index))

    def _prepare(self, columns: Array, labels: Array | None) -> Against:
        panel, index = kernels.Panel(columns), self._index(columns)
        return lambda rows, n_jobs: Dissimilarities(
            self.norms(rows, panel), False, n_jobs, None, None, index and (rows, index)
        )


class Minkowski(Norm):
    """The Lp distance, (sum of abs(x - z) ** p) ** (1 / p).

    Values are within 1e-12 (float64) or 1e-4 (float32) of the truth, relatively, at any scale or offset.

    Parameters
    ----------
    p : float, default=2
        Any number above 0, or infinity. Below 1 the triangle inequality fails, which no method here needs.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> pairwise([[0, 0]], [[50, 40]], Minkowski(200))
    array([[50.]])
    """

    def __init__(self, p: float = 2) -> None:
        self.p = p

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        if rows.itemsize == 1 and type(self) is Minkowski and self.p == 2 and are_images(rows, columns):
            return Dissimilarities(image_source(rows, columns), rows is columns, n_jobs)
        return super().bind(rows, columns, labels, n_jobs)

    def _index(self, columns: Array) -> TreeIndex | None:
        return TreeIndex(columns, self.p) if len(columns) >= FEWEST_POINTS and self.p in (2, 1, inf) else None

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        p = self.p
        if not (isinstance(p, (int, float, numbers.Real)) and p > 0):
            raise ValueError(f"Minkowski's p must be a number above 0, not {p!r}.")
        return kernels.Norms(rows, columns, _TERMS.get(p) or kernels.Term.POWERS, p, p != 1 and p != inf)


class SquaredEuclidean(Norm):
    """The sum of squared differences."""

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        return kernels.Norms(rows, columns, _TERMS[2])


class Hamming(Norm):
    """The share of features that differ."""

    kind = ExactVectors
    continuous = False

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        if has_long_integers(rows) or has_long_integers(columns):
            rows, columns = renumbered(rows, columns)
        return super().bind(rows, columns, labels, n_jobs)

    def prepare(self, prototypes: Array, labels: Array | None = None) -> Reference:
        return (Metric.prepare if has_long_integers(prototypes) else Norm.prepare)(self, prototypes, labels)

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        return kernels.Norms(rows, columns, kernels.Term.MISMATCHES, divisor=rows.shape[1])


class Median(VectorMetric):
    """The median over the features of abs(x - z)."""

    symmetric = continuous = True

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        return kernels.Medians(*kernels.as_floats(rows, columns))


EUCLIDEAN = Minkowski(2)
