"""Metrics that use only the features that both rows have."""

import copy
from typing import Any, Self

import numpy as np

from .._base import Array
from .._base.parameters import check_weights
from .._core import kernels
from .._core.sweep import Source
from .._data.dense import Gapped
from .._data.encoding import STRAY_SHARE
from .._data.frame import column_names, in_order
from .._data.mixed import FIRST_WORD, NONE, MixedRows
from .._data.repeats import hashed
from .._search.dissimilarities import Dissimilarities
from ._base import Metric
from ._bits import Common
from ._reference import Against, Reference, check_widths, in_each_precision


class SkipsGaps(Metric):
    """A total over the features that both rows have, over their share of all features."""

    symmetric = has_features = takes_gaps = True
    costly = False
    w: Any = None

    def _embed(self, rows: Array) -> Array:
        return rows

    def _quotient(self, rows: Array, columns: Array | kernels.Panel, share: Source) -> Source:
        raise NotImplementedError

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        check_widths(rows, columns)
        rows, columns = kernels.as_floats(rows, columns)
        return self._prepare(columns)(rows, None).source

    def prepare(self, prototypes: Array, labels: Array | None = None) -> Reference:
        return Reference(in_each_precision(prototypes, self._prepare), row_copies=3)

    def _prepare(self, prototypes: Array) -> Against:
        embedded = self._embed(prototypes)
        panel, common = kernels.Panel(embedded), Common(self.w).prepare(embedded == embedded)

        def against(rows: Array, n_jobs: int | None) -> Dissimilarities:
            own = embedded if rows is prototypes else self._embed(rows)
            share, single = common.against(own == own, None).source, own.dtype == np.float32
            source = self._quotient(own, panel, kernels.Sum([share], [1], True) if single else share)
            if rows.dtype != own.dtype:
                source = kernels.Sum([source], [1], True)
            return Dissimilarities(source, False, n_jobs)

        return against


class NanEuclidean(SkipsGaps):
    """The Euclidean distance over the features that are NaN in neither row, scaled up to all features.

    Rows with no feature in common are as far apart as two reference rows are in the root mean square.
    """

    kind = Gapped
    usual_ = 1.0

    def fitted(self, objects: Array, labels: Array | None = None) -> Self:
        metric, some = copy.copy(self), objects[:: 1 + objects.size // 20_000].astype(np.float64, order="C")
        counts = np.sum(some == some, axis=0).clip(1)
        some -= np.nansum(some, axis=0) / counts
        metric.usual_ = float(np.sqrt(2 * np.nansum(some * some / counts))) or 1.0
        return metric

    def _quotient(self, rows: Array, columns: Array | kernels.Panel, share: Source) -> Source:
        return kernels.Quotient(kernels.Norms(rows, columns, kernels.Term.KNOWN_SQUARES), share, self.usual_, True)


class Gower(SkipsGaps):
    """The mean, over the columns that both rows have, of how much they differ, from 0 to 1.

    Numbers and dates differ by their distance over the column's range in the reference rows (Y, or the training set),
    but by at most 1. Categories differ by 1 or not at all. Rows with no column in common are at 1. Cells are read as
    the default classifier reads them, except that "none" among categories is one of them.

    Parameters
    ----------
    w : array of shape (d,), optional
        What each column counts for.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> pairwise([[20, "red"]], [[20, "blue"], [30, "red"], [60, None]], Gower())
    array([[0.5  , 0.125, 1.   ]])
    """

    kind = MixedRows
    columns_: list[Any] | None = None
    declared_: Any = ()
    # Half of each column's least value and of its range. Categories have no range.
    lows_: Array
    ranges_: Array

    def __init__(self, w: Any = None) -> None:
        self.w = w

    def _read_together(self, sides: dict[str, Any]) -> tuple[Self, list[Array]]:
        *others, (name, reference) = sides.items()
        metric = copy.copy(self._for_columns(column_names(reference)))
        metric.columns_ = column_names(reference)
        rows, metric.declared_ = MixedRows.with_categories(reference, name)
        return metric, [*(metric.check(X, name) for name, X in others), rows]

    def check(self, X: Any, name: str) -> Array:
        return self.kind.check(in_order(X, self.columns_, name), name)

    def fitted(self, objects: Array, labels: Array | None = None) -> Self:
        metric, is_word = copy.copy(self), objects >= np.float64(FIRST_WORD)
        halves = np.where(is_word, np.nan, objects).astype(np.float64) / 2
        metric.lows_ = np.fmin.reduce(halves)
        metric.ranges_ = np.nan_to_num(np.fmax.reduce(halves) - metric.lows_)
        is_word &= objects != np.float64(NONE)
        metric.ranges_[is_word.sum(axis=0) > STRAY_SHARE * np.sum(objects == objects, axis=0)] = 0
        metric.ranges_[list(self.declared_)] = 0
        return metric

    def _embed(self, rows: Array) -> Array:
        """Numbers in units of their range, and categories as whole numbers. Stray words among numbers are gaps."""
        rows, is_code = rows.astype(np.float64, copy=False), self.ranges_ == 0
        with np.errstate(over="ignore"):
            embedded = (rows / 2 - self.lows_) / np.where(is_code, 1, self.ranges_)
        embedded[rows >= FIRST_WORD] = np.nan
        cells = rows[:, is_code]
        embedded[:, is_code] = np.where(cells == cells, hashed(cells, np.zeros(1)) >> np.uint64(11), np.nan)
        return embedded.clip(-1e300, 1e300, out=embedded)

    def _quotient(self, rows: Array, columns: Array | kernels.Panel, share: Source) -> Source:
        w = None if self.w is None else check_weights(self.w, rows.shape[1])
        whole = rows.shape[1] if w is None else w.sum()
        return kernels.Quotient(
            kernels.Norms(rows, columns, kernels.Term.KNOWN_MAGNITUDES, 1, False, whole, w), share, 1
        )
