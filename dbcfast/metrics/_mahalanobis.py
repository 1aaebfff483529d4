"""Mahalanobis distance: whiten once for each covariance, then measure with the Euclidean tile."""

import contextlib
import copy
import numbers
from functools import partial
from typing import Any, Self

import numpy as np

from .._base import Array
from .._base.memory import require_memory
from .._base.parameters import check_choice
from .._core import kernels, sources
from .._core.sweep import Source
from .._data.sampling import draw
from .._search.dissimilarities import Dissimilarities
from . import _whitening
from ._base import VectorMetric
from ._embedded import Mapped
from ._linear_map import LinearMap, map_rows
from ._reference import Against, Reference

_MOST_CLASS_ROWS = 50_000


class Mahalanobis(VectorMetric):
    """sqrt((x - z)' inv(S) (x - z)), by Cholesky factors.

    With no labels, S is the covariance of the reference side (Y, or the training set), never of the queries.
    "auto" then shrinks it only if it is singular, so that values are SciPy's.
    Of a class with more than 50,000 rows, a fixed random sample of that many is used.

    Parameters
    ----------
    covariance : "class", "pooled" or array of shape (d, d), default="class"
        "class" takes the covariance of all training rows in the prototype's class, so the measure is not symmetric.
        "pooled" takes one within-class covariance. An array is used as it is, and must be positive definite.
    shrinkage : "auto", "cautious" or float in [0, 1], default="auto"
        A number a gives (1 - a) S + a (trace S / d) I. "auto" applies Ledoit and Wolf's rule to the correlation
        matrix, so that no column's unit matters. Under it, a column that is constant within a class borrows the
        pooled variance, and one that is constant throughout is ignored. "cautious" shrinks further where there are
        fewer than two rows for each feature, and draws class variances toward the pooled ones, so that the rows of S
        lie no nearer under it than new ones. The default classifier takes it in place of "auto".
    squared : bool, default=False
        Leave out the root. That is our reading of Kim and Oommen, who give no formula.
    VI : array of shape (d, d), optional
        The inverse of S, in place of `covariance`, as SciPy takes it.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> pairwise([[0, 0]], [[6, 4]], Mahalanobis([[4, 0], [0, 1]]))
    array([[5.]])
    """

    continuous = True
    VI: Any = None
    whiteners_: list[LinearMap]
    labels_: Array

    def __init__(
        self, covariance: Any = "class", shrinkage: float | str = "auto", squared: bool = False, *, VI: Any = None
    ) -> None:
        self.covariance = covariance
        self.shrinkage = shrinkage
        self.squared = squared
        self.VI = VI

    @property
    def symmetric(self) -> bool:
        return len(self.whiteners_) == 1

    def fitted(self, objects: Array, labels: Array | None = None) -> Self:
        check_choice(self.squared, "squared", (False, True))
        shrinkage: Any = self.shrinkage
        if shrinkage not in ("auto", "cautious") and not (
            isinstance(shrinkage, numbers.Real) and 0 <= float(shrinkage) <= 1
        ):
            raise ValueError(f"shrinkage must be 'auto', 'cautious' or a number from 0 to 1, not {shrinkage!r}.")
        metric = copy.copy(self)
        if self.VI is not None:
            metric.whiteners_ = [_whitening.from_inverse(self.VI, objects)]
        elif isinstance(self.covariance, str):
            check_choice(self.covariance, "covariance", ("class", "pooled"))
            labels = np.zeros(len(objects), np.intp) if labels is None else labels
            metric.labels_ = np.unique(labels)
            if len(objects) > _MOST_CLASS_ROWS:
                kept = draw(labels, np.full(labels.max() + 1, _MOST_CLASS_ROWS))
                objects, labels = objects[kept], labels[kept]
            whiten = partial(_whitening.from_rows, objects, labels, self.covariance == "pooled")
            if shrinkage == "auto" and len(metric.labels_) == 1 and len(objects) > objects.shape[1]:
                # The plain covariance is refused if it is singular.
                with contextlib.suppress(ValueError):
                    metric.whiteners_ = whiten(0)
                    return metric
            metric.whiteners_ = whiten(shrinkage)
        else:
            metric.whiteners_ = [_whitening.from_covariance(self.covariance, objects)]
        return metric

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        if self.symmetric:
            return Mapped(self.whiteners_[0], self.squared).source(rows, columns, None)
        return Mahalanobis._bind(self, *kernels.as_floats(rows, columns), labels, None).source

    def prepare(self, prototypes: Array, labels: Array | None = None) -> Reference:
        return Reference(super().prepare(prototypes, labels).against, row_copies=len(self.whiteners_))

    def _bind(self, rows: Array, columns: Array, labels: Array | None, n_jobs: int | None) -> Dissimilarities:
        if self.symmetric:
            return Mapped(self.whiteners_[0], self.squared).bind(rows, columns, None, n_jobs)
        return self._by_class(columns, labels, n_jobs)(rows, n_jobs)

    def _prepare(self, columns: Array, labels: Array | None) -> Against:
        if self.symmetric:
            return Mapped(self.whiteners_[0], self.squared).prepare(columns).against
        return self._by_class(columns, labels, 1)

    def _by_class(self, columns: Array, labels: Array | None, n_jobs: int | None) -> Against:
        """Each prototype is whitened for its own class, and each object for every class."""
        if labels is None or not np.isin(labels, self.labels_).all():
            raise ValueError("Class Mahalanobis distance needs a label for each prototype, and rows of that class.")
        classes, groups = np.unique(labels, return_inverse=True)
        maps = [self.whiteners_[which].compiled for which in self.labels_.searchsorted(classes)]
        places, parts, n_places = np.empty_like(groups), [], 0
        for group, whitener in enumerate(maps):
            members = np.flatnonzero(groups == group)
            places[members] = n_places + np.arange(len(members))
            parts.append(map_rows([whitener], columns[members], n_jobs))
            n_places += len(members)
        panel, rooted = kernels.Panel(np.concatenate(parts)), not self.squared

        def against(rows: Array, n_jobs: int | None) -> Dissimilarities:
            require_memory(
                float(rows.nbytes) * len(maps),
                "Whitening the objects once for each class",
                "Use covariance='pooled', or select with Recursive.",
            )
            whitened = kernels.Norms(map_rows(maps, rows, n_jobs), panel, kernels.Term.SQUARES, 2, rooted)
            return Dissimilarities(sources.Grouped(whitened, len(maps), groups, places), False, n_jobs)

        return against
