"""Metrics that count the features in which rows of bits, or sets, differ."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from .._base import Array
from .._base.parameters import check_choice, check_weights
from .._core import cpu, kernels
from .._core.sweep import Source
from .._data.dense import Codes, ExactVectors, as_packed, has_long_integers, renumbered
from .._data.sets import Sets, membership, numbered_members
from .._data.sparse import as_csr, as_finite_csr, with_values
from .._data.strings import Strings
from .._search.dissimilarities import Dissimilarities
from ._base import Metric, VectorMetric
from ._norms import Norm
from ._reference import Against, Reference, check_widths, lazily
from ._sparse import SparseNorm
from ._strings import Mismatch

Coefficient = kernels.Coefficient
_BITS = kernels.Term.DIFFERING_BITS_BY_VPOPCNT if cpu.COUNTS_BITS else kernels.Term.DIFFERING_BITS
_MAGNITUDES = SparseNorm(squares=False)
_MISMATCHES = kernels.Term.MISMATCHES


def _in_precision(source: Source, rows: Any, columns: Any) -> Source:
    return kernels.Sum([source], [1], True) if rows.dtype.char == columns.dtype.char == "f" else source


class Overlap(Metric):
    """A coefficient of the features that are not 0 in one row, in both, or in neither. Rows may be sparse.

    Parameters
    ----------
    w : array of shape (d,), optional
        What each feature counts for.
    packed : bool, default=False
        Whether each row holds bytes of eight bits, as `np.packbits` gives. Padding counts as bits that are 0.
    """

    kind = Codes
    symmetric = has_features = takes_sparse = True
    costly = False
    coefficient: ClassVar[kernels.Coefficient]
    # What 0 / 0 counts as.
    _undefined = 0.0

    def __init__(self, w: Any = None, *, packed: bool = False) -> None:
        self.w = w
        self.packed = packed

    def _read_together(self, sides: dict[str, Any]) -> tuple[Any, list[Array]]:
        if not any(map(Sets.are_in, sides.values())):
            return super()._read_together(sides)
        if self.coefficient not in SetOverlap.COEFFICIENTS or self.w is not None or self.packed:
            raise TypeError("Sets can be compared by jaccard, dice or sokalsneath, and without weights or packing.")
        return SetOverlap(int(self.coefficient))._read_together(sides)

    def check(self, X: Any, name: str) -> Array:
        check_choice(self.packed, "packed", (False, True))
        if self.packed:
            return as_packed(X, name, self.w)
        return as_finite_csr(X, name) if sparse.issparse(X) else self.kind.check(X, name)

    def _described(self, X: Any, is_sparse: bool, w: Array | None) -> tuple[Any, Array]:
        """Rows whose distance is the weight of the features in which they differ, and each one's own weight."""
        if is_sparse:
            X = as_csr(X)
            X = with_values(X, (X.data != 0) * (1.0 if w is None else w[X.indices]))
            return _MAGNITUDES.rows(X), X.sum(axis=1)
        if w is None:
            return kernels.as_words(X, self.packed)
        cells = np.multiply(X != 0, w, order="C")
        return cells, cells.sum(axis=1)

    def _overlaps(self, rows: tuple[Any, Array], columns: tuple[Any, Array], width: int, w: Array | None) -> Source:
        if type(rows[0]) is np.ndarray:
            differences: Source = kernels.Norms(rows[0], columns[0], _BITS if w is None else kernels.Term.MAGNITUDES)
        else:
            differences = _MAGNITUDES.source(rows[0], columns[0])
        whole = (8 * width if self.packed else width) if w is None else w.sum()
        return kernels.Overlaps(differences, rows[1], columns[1], self.coefficient, whole, self._undefined)

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        width = rows.shape[1]
        is_sparse = not (isinstance(rows, np.ndarray) and isinstance(columns, np.ndarray))
        w = None if self.w is None else check_weights(self.w, width)
        first = self._described(rows, is_sparse, w)
        return self._overlaps(first, first if rows is columns else self._described(columns, is_sparse, w), width, w)

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        check_widths(rows, columns)
        return Dissimilarities(_in_precision(self.source(rows, columns, None), rows, columns), rows is columns, n_jobs)

    def prepare(self, prototypes: Array, labels: Array | None = None) -> Reference:
        width = prototypes.shape[1]
        w = None if self.w is None else check_weights(self.w, width)

        def prepared(is_sparse: bool) -> Against:
            cells, sizes = self._described(prototypes, is_sparse, w)
            columns = cells if is_sparse else kernels.Panel(cells), sizes

            def against(rows: Array, n_jobs: int | None) -> Dissimilarities:
                source = self._overlaps(self._described(rows, is_sparse, w), columns, width, w)
                return Dissimilarities(_in_precision(source, rows, prototypes), False, n_jobs)

            return against

        return Reference(
            lazily(prototypes, lambda rows: sparse.issparse(rows) or sparse.issparse(prototypes), prepared)
        )


class Jaccard(Overlap):
    """Of the features that are not 0 in either row, the share that is 0 in the other: 1 less Tanimoto's similarity.

    Objects are rows, dense or sparse, or Python sets. Two empty ones are at 0.

    Parameters
    ----------
    w : array of shape (d,), optional
        What each feature counts for.
    packed : bool, default=False
        Whether each row holds bytes of eight bits, as `np.packbits` gives. Padding counts as bits that are 0.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> pairwise([{"a", "b", "c"}], [{"a", "b", "d"}, set()], Jaccard())
    array([[0.5, 1. ]])
    """

    coefficient = Coefficient.JACCARD


class Dice(Overlap):
    """The number of features that are 0 in just one row, over the two rows' numbers that are not. See `Jaccard`."""

    coefficient = Coefficient.DICE


class RogersTanimoto(Overlap):
    """The share of differing bits, where each counts twice. The parameters are those of `Jaccard`."""

    coefficient = Coefficient.ROGERS_TANIMOTO


class RussellRao(Overlap):
    """The share of bits that are not set in both rows. A row is not at 0 from itself. See `Jaccard`."""

    coefficient = Coefficient.RUSSELL_RAO


class SokalSneath(Overlap):
    """`Jaccard`, where each differing bit counts twice."""

    coefficient = Coefficient.SOKAL_SNEATH


class Yule(Overlap):
    """1 less Yule's Q, or 0 where that is undefined. The parameters are those of `Jaccard`."""

    coefficient = Coefficient.YULE


class Common(Overlap):
    """The share of the features that both rows have. It is no dissimilarity, but divides those that skip gaps."""

    coefficient = Coefficient.COMMON


class SetOverlap(Metric):
    """What `Overlap` becomes when it is given sets."""

    COEFFICIENTS = (Coefficient.JACCARD, Coefficient.DICE, Coefficient.SOKAL_SNEATH)
    kind = Sets
    symmetric = True

    def __init__(self, coefficient: int) -> None:
        self.coefficient = coefficient

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        return self.prepare(columns).against(rows, None).source

    def prepare(self, prototypes: Array, labels: Array | None = None) -> Reference:
        numbers = numbered_members(prototypes)
        cells, sizes = membership(prototypes, numbers)
        indexed = _MAGNITUDES.rows(cells)

        def against(rows: Array, n_jobs: int | None) -> Dissimilarities:
            own, own_sizes = (cells, sizes) if rows is prototypes else membership(rows, numbers)
            differences = _MAGNITUDES.source(_MAGNITUDES.rows(own), indexed)
            source = kernels.Overlaps(differences, own_sizes, sizes, Coefficient(self.coefficient), 0, 0)
            return Dissimilarities(source, False, n_jobs)

        return Reference(against)


class Hamming(Norm):
    """The share of features that differ. For strings, the share of positions, with the shorter one padded.

    Parameters
    ----------
    w : array of shape (d,), optional
        What each feature counts for.
    packed : bool, default=False
        Whether each row holds bytes of eight bits, as `np.packbits` gives. Padding counts as bits that are 0.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> pairwise([[0b1111]], [[0b0011]], Hamming(packed=True)), pairwise(["ACGT"], ["ACCT"], Hamming())
    (array([[0.25]]), array([[0.25]]))
    """

    kind = ExactVectors
    continuous = packed = False

    def __init__(self, w: Any = None, *, packed: bool = False) -> None:
        self.w = w
        self.packed = packed

    def _read_together(self, sides: dict[str, Any]) -> tuple[Any, list[Array]]:
        if any(map(Strings.are_in, sides.values())) and self.w is None and not self.packed:
            return Mismatch()._read_together(sides)
        return super()._read_together(sides)

    def check(self, X: Any, name: str) -> Array:
        check_choice(self.packed, "packed", (False, True))
        return as_packed(X, name, self.w) if self.packed else super().check(X, name)

    def _holds_bits(self, X: Array) -> bool:
        return self.packed or (self.w is None and (X.dtype == bool or (X.dtype == np.uint8 and X.max() <= 1)))

    def _differing(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        n_bits = rows.shape[1] * (8 if self.packed else 1)
        return kernels.Norms(kernels.as_words(rows, self.packed)[0], columns, _BITS, 1, False, n_bits)

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        if self.packed:
            return self._differing(rows, kernels.as_words(columns, True)[0])
        return super().source(rows, columns, labels)

    _bind, _prepare = Norm._bind, Norm._prepare

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        if self._holds_bits(rows) and self._holds_bits(columns):
            check_widths(rows, columns)
            source = self._differing(rows, kernels.as_words(columns, self.packed)[0])
            return Dissimilarities(source, rows is columns, n_jobs)
        if has_long_integers(rows) or has_long_integers(columns):
            rows, columns = renumbered(rows, columns)
        return VectorMetric.bind(self, rows, columns, labels, n_jobs)

    def prepare(self, prototypes: Array, labels: Array | None = None) -> Reference:
        if has_long_integers(prototypes):
            return Metric.prepare(self, prototypes, labels)
        are_bits = self.packed or bool(((prototypes == 0) | (prototypes == 1)).all())

        def prepared(as_bits: bool) -> Against:
            if not as_bits:
                return VectorMetric.prepare(self, prototypes, labels).against
            panel = kernels.Panel(kernels.as_words(prototypes, self.packed)[0])
            return lambda rows, n_jobs: Dissimilarities(self._differing(rows, panel), False, n_jobs)

        return Reference(lazily(prototypes, lambda rows: are_bits and self._holds_bits(rows), prepared))

    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        if self.w is None:
            return kernels.Norms(rows, columns, _MISMATCHES, 1, False, rows.shape[1])
        w = self._weights(rows)
        return kernels.Norms(rows, columns, _MISMATCHES, 1, False, w.sum(), w)
