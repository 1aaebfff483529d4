"""Objects of any kind, and what every more special kind must offer."""

import copy
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from .._base import Array
from .._base.model import Record
from .frame import column_names, columns_of, is_dask_frame, is_frame, items_of, rows_of
from .schema import check_features

type Check = Callable[[Any, str], Any]


def refuse_sparse_or_masked(X: Any, name: str) -> None:
    """Converting either to an array would silently give something else."""
    if is_dask_frame(X):
        raise TypeError(f"{name} is a Dask frame, but here it must be in memory. Compute it first.")
    if sparse.issparse(X):
        raise TypeError(f"{name} is sparse, but dense data is required: pass {name}.toarray().")
    if np.ma.is_masked(X):
        row = np.argwhere(np.atleast_1d(np.ma.getmaskarray(X)))[0, 0]
        raise ValueError(f"{name} has a masked value in row {row}: fill or drop it first.")


def object_array(items: Any) -> Array:
    """A 1-D array with one item to a cell, even if the items are themselves sequences."""
    return np.fromiter(items, dtype=object, count=len(items))


def as_collection(X: Any, name: str) -> Array:
    """An array whose first axis runs over the objects. Arrays and frames keep their further axes."""
    refuse_sparse_or_masked(X, name)
    if isinstance(X, str | bytes | dict | set | frozenset) or not (hasattr(X, "__len__") or hasattr(X, "__array__")):
        raise TypeError(f"{name} must be a list, tuple, array or Series of objects, not one {type(X).__name__}.")
    X = items_of(X) or X
    objects = np.asarray(X) if hasattr(X, "__array__") else object_array(X)
    if objects.ndim == 0 or len(objects) == 0:
        raise ValueError(f"{name} holds no objects.")
    return objects


def as_rows(X: Any) -> Any:
    """An array, or a sparse matrix whose rows can be taken."""
    return X.tocsr() if sparse.issparse(X) else np.asarray(X)


def rows_as_held(X: Any, rows: Array) -> Any:
    """Some rows, in their user's kind of container."""
    if isinstance(X, list | tuple):
        return [X[row] for row in rows]
    if isinstance(X, np.ndarray):
        return X[rows]
    return as_rows(X)[rows] if (framed := rows_of(X, rows)) is None else framed


def first_object(X: Any) -> Any:
    """The first item of a list or of a single column, and None for anything else."""
    if type(X) is np.ndarray and X.ndim == 2 and X.shape[1] > 1:
        return None
    if isinstance(X, list | tuple):
        return X[0] if X else None
    shape: Any = getattr(X, "shape", ())
    if is_lazy(X) or not hasattr(X, "__array__") or not (shape[1:] in ((), (1,)) and len(shape) and shape[0]):
        return None
    return np.asarray(X[:1]).flat[0]


@dataclass
class Parts(Record):
    """The same objects as each of several metrics reads them. They are indexed as an array is."""

    parts: list[Any]

    def __len__(self) -> int:
        return self.parts[0].shape[0]

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __getitem__(self, rows: Any) -> Any:
        taken = [part[rows] for part in self.parts]
        return tuple(taken) if isinstance(rows, numbers.Integral) else Parts(taken)


def joined(values: Sequence[Any]) -> Any:
    """The values of several collections, one after another."""
    if isinstance(values[0], Parts):
        return Parts([joined(side) for side in zip(*(own.parts for own in values), strict=True)])
    if any(map(sparse.issparse, values)):
        return sparse.csr_array(sparse.vstack([sparse.csr_array(own) for own in values], "csr"))
    return np.concatenate(values)


def is_lazy(X: Any) -> bool:
    """Whether this is a Dask collection. xarray has the method too, but no graph when it wraps NumPy."""
    return hasattr(X, "__dask_graph__") and X.__dask_graph__() is not None


class Objects:
    """Checked objects. `values` is what a metric is given: here, an array indexed by object."""

    __slots__ = ("values",)
    # Whether the columns stand for the training objects, so that cross-validation must cut them too.
    is_pairwise: ClassVar[bool] = False
    # Whether `values` are in a form of our own, which users would not know for their objects.
    is_recoded: ClassVar[bool] = False

    def __init__(self, values: Any) -> None:
        self.values = values

    @classmethod
    def check(cls, X: Any, name: str) -> Any:
        """The values of a user's collection, or an error that names the cause."""
        return as_collection(X, name)

    @classmethod
    def read_new(cls, model: Any, X: Any, check: Check, prototypes: Any) -> Self:
        """Objects for a fitted model, which must have the features that it was fitted on."""
        return cls(check_features(model, X, check) if hasattr(model, "n_features_in_") else check(X, "X"))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        return cls(joined([part.values for part in parts]))

    def __len__(self) -> int:
        return self.values.shape[0]

    @property
    def n_features(self) -> int | None:
        """The number of columns, if the objects are rows."""
        return self.values.shape[1] if len(self.values.shape) == 2 else None

    @property
    def row_bytes(self) -> int:
        """About how much memory a working copy of one object takes."""
        if sparse.issparse(self.values):
            return 8 + 32 * self.values.nnz // len(self)
        return 8 * (self.n_features or 0)

    def record_schema(self, model: Any, X: Any) -> None:
        """Give a model the number and the names of the features in X, from which these objects were read."""
        if self.n_features is not None:
            check_features(model, X, lambda *_: self.values, reset=True)

    def as_given(self, X: Any, rows: Array) -> Any:
        """Some of these objects, which were read from X, as its user would hold them."""
        if self.is_recoded:
            return rows_as_held(X, rows)
        framed = None if self.is_pairwise else rows_of(X, rows)
        return self.among(rows).values if framed is None else framed

    def take(self, rows: Any) -> Self:
        """Some of the objects, by position."""
        return type(self)(self.values[rows])

    def state(self) -> dict[str, Any]:
        """Plain values that make these objects again, safe from later changes to the caller's data."""
        return {"values": self.as_prototypes(np.arange(len(self)))}

    def among(self, rows: Array, training_rows: Array | None = None) -> Self:
        """Some of the objects, as seen by a model that is trained on `training_rows`, by default on themselves."""
        return self.take(rows)

    def require_trainable(self) -> None:
        """Refuse objects that can be classified, but not trained on."""

    def as_prototypes(self, rows: Array) -> Any:
        """The values of some objects, safe from later changes to the caller's data."""
        taken = self.values[rows]
        if isinstance(taken, np.ndarray) and taken.ndim == 1 and taken.dtype == object:
            mutable = np.ndarray | list | dict | set | bytearray
            return object_array([copy.copy(item) if isinstance(item, mutable) else item for item in taken])
        return taken

    def _holds_words(self) -> bool:
        return False

    def as_vectors(self, scheme: str) -> Array:
        """The objects as rows of numbers, for a scheme that averages or moves them."""
        if self.n_features is None or self.is_pairwise or self._holds_words():
            raise ValueError(
                f"{scheme} creates new prototypes, so it needs objects that are vectors. "
                "Use a selecting method such as KCentres, CNN or Greedy."
            )
        return self.values


class NamedColumns(Objects):
    """Objects whose metric puts a frame's columns in the order that it knows."""

    __slots__ = ()

    @classmethod
    def read_new(cls, model: Any, X: Any, check: Check, prototypes: Any) -> Self:
        known, names = getattr(model, "feature_names_in_", None), column_names(X)
        if known is not None and names is not None and len(names) == len(known) and set(names) == set(known):
            return cls(check(X, "X"))
        return super().read_new(model, X, check, prototypes)


class AnyRows(Objects):
    """The rows of any table, dense or sparse, whatever their cells hold."""

    __slots__ = ()

    @classmethod
    def check(cls, X: Any, name: str) -> Any:
        if is_frame(X) and not is_lazy(X):
            return np.column_stack([cells.astype(object) for cells, _ in columns_of(X)])
        return (
            X.tocsr() if sparse.issparse(X) else as_collection(np.array(X, object) if isinstance(X, list) else X, name)
        )
