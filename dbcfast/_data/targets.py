"""What is known of each training object: its class, or some other value, or nothing."""

import numbers
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.utils import column_or_1d

from .._base import Array
from .._base.model import Record
from .frame import items_of
from .sampling import members_by_class

# Given how often each whole number occurs in y, whether they are classes.
type AreClasses = Callable[[Array], bool]


@dataclass
class Targets(Record):
    """`labels` are positions in `classes`. Where y is no classes, `classes` is None and every label is 0.

    A part of a training set keeps all the classes, though it may lack members of some. Without `weights`, each is 1.
    """

    labels: Array
    classes: Array | None
    weights: Array | None = None

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        is_weighted = any(part.weights is not None for part in parts)
        weights = np.concatenate([part.row_weights for part in parts]) if is_weighted else None
        return cls(np.concatenate([part.labels for part in parts]), parts[0].classes, weights)

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Any) -> Self:
        return type(self)(self.labels[rows], self.classes, None if self.weights is None else self.weights[rows])

    @property
    def row_weights(self) -> Array:
        return np.ones(len(self)) if self.weights is None else self.weights

    def times(self, class_weights: Array | None) -> Self:
        """The same, with each row's weight multiplied by its class's."""
        return self if class_weights is None else replace(self, weights=self.row_weights * class_weights[self.labels])

    def weighed(self, factors: Array) -> tuple[Array, Self]:
        """The rows whose factor is not 0, and their targets with the weights multiplied."""
        rows = np.flatnonzero(factors)
        return rows, replace(self, weights=self.row_weights * factors).take(rows)

    def with_class_totals(self, wanted: Array) -> Self:
        """The same, with each class that is present made as heavy as wanted."""
        return self.times(ratios(wanted, self.class_totals))

    @property
    def class_totals(self) -> Array:
        """The weight of each class."""
        return np.bincount(self.labels, self.row_weights, self.n_classes)

    @property
    def n_classes(self) -> int:
        return 1 if self.classes is None else len(self.classes)

    @property
    def class_counts(self) -> Array:
        return np.bincount(self.labels, minlength=self.n_classes)

    def members(self) -> list[Array]:
        """The positions of each class that is present, in order."""
        return members_by_class(self.labels)


@dataclass(frozen=True)
class TargetReader:
    """How to read y. It works in two steps, so that the partitions of a Dask array can agree on the classes.

    With `are_classes`, y may also be a regressor's values, which are then left aside. Without a need for two
    classes, it may be None.
    """

    min_classes: int = 1
    classes: Array | None = None
    are_classes: AreClasses | None = None

    def __call__(self, y: Any, n_objects: int, sample_weight: Any = None) -> Targets:
        weights = as_weights(sample_weight, n_objects)
        if self.classes is not None:
            return Targets(encode_known_labels(y, n_objects, self.classes), self.classes, weights)
        found = self.distinct(y, n_objects)
        if found is None or self.decide(found[0], np.bincount(found[1])) is None:
            return Targets(np.zeros(n_objects, np.intp), None, weights)
        return Targets(found[1], found[0], weights)

    def distinct(self, y: Any, n_objects: int) -> tuple[Array, Array] | None:
        """The sorted labels in y and each object's position among them, or None if it cannot hold classes."""
        if y is None and self.min_classes < 2 and self.classes is None:
            return None
        if self.are_classes is not None and _holds_measurements(y, n_objects):
            return None
        return encode_labels(y, n_objects, min_classes=1)

    def decide(self, labels: Array, counts: Array) -> Array | None:
        """The classes, given the sorted labels of the whole training set and how often each occurs."""
        if self.classes is not None:
            return self.classes
        _require_classes(labels, self.min_classes)
        are_values = self.are_classes is not None and labels.dtype.kind in "fiu" and not self.are_classes(counts)
        return None if are_values else labels


def ratios(wanted: Array, totals: Array) -> Array:
    """What each class's weights must be multiplied by. An absent class has none to multiply."""
    return wanted / np.where(totals > 0, totals, 1)


def as_weights(sample_weight: Any, n_objects: int) -> Array | None:
    if sample_weight is None:
        return None
    weights = np.array(np.asarray(sample_weight), np.float64)
    weights = np.full(n_objects, weights) if weights.ndim == 0 else weights
    if weights.shape != (n_objects,):
        raise ValueError(f"sample_weight must have shape ({n_objects},), one for each object, not {weights.shape}.")
    if len(rows := np.flatnonzero(~((weights >= 0) & (weights < np.inf)))):
        raise ValueError(
            f"sample_weight must be finite and not negative, but in row {rows[0]} it is {weights[rows[0]]}."
        )
    return weights


def require_weight(total: float) -> None:
    if total == 0:
        raise ValueError("sample_weight is zero for every object, so there is nothing to learn from.")


def _holds_measurements(y: Any, n_objects: int) -> bool:
    """Whether y has several columns, or numbers that are not whole."""
    values = np.asarray(y)
    if values.shape[:1] != (n_objects,):
        return False
    if values.size > n_objects:
        return True
    if values.dtype.kind == "O":
        values = _unbox_labels(values.ravel())
    return values.dtype.kind == "f" and bool((values[np.isfinite(values)] % 1).any())


def _require_classes(classes: Array, min_classes: int) -> None:
    if len(classes) < min_classes:
        raise ValueError(f"y holds only one class ({classes[0]}), and at least two are needed.")


def encode_labels(y: Any, n_objects: int, *, min_classes: int = 2) -> tuple[Array, Array]:
    """Return the sorted classes, and each object's position among them."""
    if y is None:
        raise ValueError("This method requires y to be passed, but the target y is None.")
    if np.ma.is_masked(y):
        raise ValueError(f"y has a masked label in row {np.ma.getmaskarray(y).argmax()}.")
    labels = np.asarray(y) if (items := items_of(y)) is None else np.array(items, object)
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if len(labels) != n_objects:
        raise ValueError(f"X and y have inconsistent numbers of samples: {n_objects} objects, {len(labels)} labels.")
    if labels.dtype.kind == "U" and isinstance(y, list | tuple):
        _unbox_labels(np.array(y, object).ravel())  # NumPy has turned any NaN among the text into "nan".
    if labels.dtype.kind in "OT":
        labels = _unbox_labels(labels.astype(object, copy=False))
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise ValueError(f"y contains NaN or infinity in row {np.isfinite(labels).argmin()}.")
    classes, codes = np.unique(labels, return_inverse=True)
    if classes.dtype.kind == "c" or (classes.dtype.kind == "f" and (classes % 1).any()):
        raise ValueError("Unknown label type: continuous. y must hold classes, such as whole numbers or strings.")
    # Blanks sort first.
    if len(classes) and isinstance(classes[0], str | bytes) and not classes[0].strip():
        raise ValueError(f"y has a blank label in row {codes.argmin()}. Drop that object, or give its class a name.")
    _require_classes(classes, min_classes)
    return classes, codes


def encode_known_labels(y: Any, n_objects: int, classes: Array) -> Array:
    """Return each object's position among classes that were fixed beforehand."""
    present, codes = encode_labels(y, n_objects, min_classes=1)
    known = {name: code for code, name in enumerate(classes.tolist())}
    if unknown := [name for name in present.tolist() if name not in known]:
        raise ValueError(f"The label {unknown[0]!r} is not among the classes {reprlib.repr(classes.tolist())}.")
    return np.array([known[name] for name in present.tolist()], np.intp)[codes]


def classes_of_stream(classes: Any, earlier: Array | None) -> Array:
    """Check the `classes` argument of `partial_fit` against those of earlier calls."""
    if classes is None:
        if earlier is None:
            raise ValueError("classes must be passed on the first call to partial_fit.")
        return earlier
    given = encode_labels(list(classes) if isinstance(classes, set | frozenset) else classes, len(classes))[0]
    if earlier is not None and not np.array_equal(given, earlier):
        raise ValueError(
            f"classes is {reprlib.repr(given.tolist())}, but the model was started with "
            f"{reprlib.repr(earlier.tolist())}."
        )
    return given


def _unbox_labels(labels: Array) -> Array:
    """Data frames hand over text, and often numbers too, as Python objects."""
    is_text = np.array([isinstance(label, str) for label in labels])
    if is_text.all():
        return labels
    fits = is_text if is_text.any() else np.array([isinstance(label, numbers.Real | np.bool_) for label in labels])
    if not fits.all():
        row = fits.argmin()
        raise ValueError(f"y has a missing label, or one of another type, in row {row}: {reprlib.repr(labels[row])}.")
    return np.array(labels.tolist())
