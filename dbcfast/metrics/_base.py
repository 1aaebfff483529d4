"""What a metric must offer. Everything else in the package measures objects only through this."""

import copy
import numbers
import reprlib
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import InputTags

from .._base import Array
from .._base.parameters import by_name, has_names
from .._core import kernels, sources
from .._core.sweep import Source
from .._data.dense import Codes, ExactVectors, Vectors, has_long_integers
from .._data.frame import column_names
from .._data.given import without_rounding_below_zero
from .._data.objects import Objects
from .._data.schema import check_same_features
from .._search.dissimilarities import Dissimilarities
from ._reference import Against, Reference, check_widths, in_each_precision
from ._terms import Terms


class Metric(BaseEstimator):
    """Base class of metrics: a small object of parameters that binds two collections of objects.

    A subclass defines `block` in NumPy, or `source`.

    Attributes
    ----------
    symmetric : bool
        Whether d(a, b) is d(b, a) to the bit. If so, `pairwise(X)` measures half the pairs.
    costly : bool
        Whether `fit` should keep measured cells, within `working_memory`, rather than measure them again.
    has_features : bool
        Whether objects are rows of named features, which must be the same at `fit` and `predict`.
    continuous : bool
        Whether the mean of some objects is a good stand-in for them, so that default prototypes can be k-means.
        It is False unless a metric says so, since codes and bits must not be averaged.
    """

    kind: ClassVar[type[Objects]] = Objects
    costly: ClassVar[bool] = True
    has_features: ClassVar[bool] = False
    continuous: ClassVar[bool] = False
    # Whether rows may be sparse, or hold NaN.
    takes_sparse: Any = False
    takes_gaps: ClassVar[bool] = False
    # Whether each cell is a call of Python code, so that a small budget must also measure little.
    is_slow: Any = False
    # Those of the training frame, which a selector's own metric may need.
    column_names_: list[str] | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A new `source` must not be passed over by the short cuts of the class that it extends.
        if "source" in vars(cls):
            for name, plain in cls._without_short_cuts().items():
                if name not in vars(cls):
                    setattr(cls, name, plain)

    @staticmethod
    def _without_short_cuts() -> dict[str, Any]:
        return {"prepare": Metric.prepare}

    @property
    def symmetric(self) -> bool:
        return False

    def __copy__(self) -> Self:
        # Several times as fast as by way of the pickled state, which small calls feel.
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__)
        return other

    def check(self, X: Any, name: str) -> Array:
        """Return users' objects as an array indexed by object, or raise an error that names the cause."""
        return self.kind.check(X, name)

    def read(self, X: Any, name: str = "X") -> Objects:
        return self.kind(self.check(X, name))

    def _read_together(self, sides: dict[str, Any]) -> tuple[Any, list[Array]]:
        """The checked objects of each named input, and a metric that will read later ones as it read these.

        The last input is the reference. The metric may be of another class, which suits their kind.
        """
        *others, reference = sides.values()
        metric = self._for_columns(column_names(reference)) if self.has_features else self
        checked = [metric.check(X, name) for name, X in sides.items()]
        for X in others if self.has_features else ():
            check_same_features(X, reference)
        return metric, checked

    def _for_columns(self, names: list[Any] | None) -> Self:
        """If `w` or `V` has a value for each name, a copy that has them in the order of these columns."""
        for parameter in ("w", "V"):
            if has_names(value := self.__dict__.get(parameter)):
                metric = copy.copy(self)
                setattr(metric, parameter, by_name(value, names, parameter))
                return metric
        return self

    def _read_training(self, X: Any, names: list[Any] | None = None) -> tuple[Self, Objects]:
        """`names` are those of the columns, if X is an array that was read from a frame."""
        metric, (values,) = (self if names is None else self._for_columns(names))._read_together({"X": X})
        if metric.has_features and (names := names or column_names(X)):
            metric = copy.copy(metric)
            metric.column_names_ = list(map(str, names))
        return metric, metric.kind(values)

    def _describe(self, tags: InputTags) -> None:
        """Tell scikit-learn what input an estimator takes under this metric."""
        tags.pairwise = tags.positive_only = self.kind.is_pairwise
        tags.sparse, tags.allow_nan = self.takes_sparse, self.takes_gaps

    def fitted(self, objects: Array, labels: Array | None = None) -> Self:
        """Return a metric that has learned what it needs from the reference objects. This one stays as it is."""
        return self

    def _numbered(self, positions: Array) -> Self:
        """This fitted metric, given where the objects that it was fitted to stand in the user's data."""
        return self

    def _terms(self) -> Terms | None:
        """How it adds up a term for each feature, if it does."""
        return None

    def _check_parameters(self, objects: Objects, labels: Array) -> None:
        """Binding measures nothing, but it refuses bad parameters."""
        first = objects.among(np.arange(1)).values
        self.bind(first, first, labels[:1])

    def block(self, rows: Array, columns: Array) -> Array:
        """The dissimilarities of some objects (rows) to some prototypes (columns)."""
        raise NotImplementedError(f"{type(self).__name__} must define `block` or `source`.")

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        """Bind two checked collections. `labels` numbers the classes of the columns, where they are known.

        Return another metric's source, on objects that you have transformed, or a `block_source`.
        """
        return block_source(lambda i, j: self.block(rows[i], columns[j]), rows, columns)

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        """The dissimilarities of two checked collections, not yet measured."""
        source = self.source(rows, columns, labels)
        if not (isinstance(source, Source) and source.n_rows == len(rows) and source.n_columns == len(columns)):
            raise TypeError(f"{type(self).__name__}.source must return a Source of {len(rows)} x {len(columns)} cells.")
        return Dissimilarities(source, rows is columns and self.symmetric, n_jobs)

    def prepare(self, prototypes: Array, labels: Array | None = None) -> Reference:
        """Do once whatever depends on the prototypes alone."""
        return Reference(lambda rows, n_jobs: self.bind(rows, prototypes, labels, n_jobs))


class VectorMetric(Metric):
    """Base class of metrics on rows of numbers. `block` and `source` get clean floats of one precision.

    Attributes
    ----------
    keeps_type : bool
        Set it to get the rows in their own type instead, for codes or packed bits. `block` also gets integers as
        they are if some are too long for a float.
    """

    kind: ClassVar[type[Objects]] = Vectors
    costly = False
    has_features = True
    keeps_type: ClassVar[bool] = False
    _may_keep_type: ClassVar[bool] = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._may_keep_type = cls.keeps_type or cls.block is not Metric.block
        if cls._may_keep_type:
            cls.kind = Codes if cls.keeps_type else ExactVectors

    @staticmethod
    def _without_short_cuts() -> dict[str, Any]:
        names = "bind", "prepare", "_bind", "_prepare", "_terms"
        return {name: getattr(VectorMetric, name) for name in names}

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        check_widths(rows, columns)
        if self._may_keep_type and (self.keeps_type or has_long_integers(rows) or has_long_integers(columns)):
            return Metric.bind(self, rows, columns, labels, n_jobs)
        return self._bind(*kernels.as_floats(rows, columns), labels, n_jobs)

    def prepare(self, prototypes: Array, labels: Array | None = None) -> Reference:
        if self._may_keep_type:
            return Metric.prepare(self, prototypes, labels)
        return Reference(in_each_precision(prototypes, lambda columns: self._prepare(columns, labels)))

    def _source(self, rows: Array, columns: Array) -> Source:
        """`source`, for clean floats of one precision."""
        return self.source(rows, columns, None)

    def _bind(self, rows: Array, columns: Array, labels: Array | None, n_jobs: int | None) -> Dissimilarities:
        """`bind`, for clean floats of one precision."""
        return Metric.bind(self, rows, columns, labels, n_jobs)

    def _prepare(self, columns: Array, labels: Array | None) -> Against:
        """`prepare`, for clean floats of one precision."""
        return lambda rows, n_jobs: self.bind(rows, columns, labels, n_jobs)


def block_source(measure: Callable[[Array, Array], Any], rows: Array, columns: Array, cell_ns: float = 100.0) -> Source:
    """A source whose blocks come from Python.

    Parameters
    ----------
    measure : callable
        `measure(i, j)` gives the dissimilarities of the rows at positions i to the columns at positions j.
        It may be called from several threads at once.
    rows, columns : ndarray
        The two collections. If both are float32, so are the results.
    cell_ns : float, default=100
        About how many nanoseconds one cell takes. It sets the size of the blocks, and when threads are used.
    """
    dtype = np.float32 if rows.dtype == columns.dtype == np.float32 else np.float64
    return sources.Callback(lambda i, j: _checked(measure(i, j), i, j), (len(rows), len(columns)), cell_ns, dtype)


def _checked(values: Any, rows: Array, columns: Array) -> Array:
    """Refuse values from users' code that no reduction could make sense of."""
    try:
        block = np.asarray(values)
    except ValueError:  # Ragged.
        block = np.empty(0, object)
    if block.dtype.kind not in "fiub" or block.ndim > 2:
        for row, line in zip(rows, values, strict=False):
            if strays := [value for value in line if not isinstance(value, numbers.Real | np.bool_)]:
                raise TypeError(
                    f"The metric must give a real number, but for row {row} it gave {reprlib.repr(strays[0])}."
                )
        block = block.astype(np.float64)
    if block.shape != (len(rows), len(columns)):
        raise ValueError(f"The metric gave shape {block.shape} for {len(rows)} rows and {len(columns)} columns.")
    if block.min() < 0:
        block = without_rounding_below_zero(block, max(1, block.max()))
    if not (block.min() >= 0 and block.max() < np.inf):
        i, j = np.argwhere(~((block >= 0) & (block < np.inf)))[0]
        raise sources.bad_value(block[i, j], rows[i], columns[j])
    return block
