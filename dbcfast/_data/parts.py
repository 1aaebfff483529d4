"""Objects that are read in several ways, or in several parts."""

import numbers
import reprlib
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._base import Array
from .frame import column_names, columns_at, is_frame
from .objects import Check, Objects, Parts, as_rows, object_array
from .schema import check_features


class InParts(Objects):
    """`values` are `Parts`. The metric checks the columns, since it may use only some."""

    __slots__ = ()
    is_recoded = True

    @classmethod
    def read_new(cls, model: Any, X: Any, check: Check, prototypes: Any) -> Self:
        return cls(check(X, "X"))

    @property
    def n_features(self) -> None:
        return None

    @property
    def row_bytes(self) -> int:
        return sum(Objects(part).row_bytes for part in self.values.parts)

    def record_schema(self, model: Any, X: Any) -> None:
        if len(getattr(X, "shape", ())) == 2:
            check_features(model, X, lambda *_: X, reset=True)

    def as_prototypes(self, rows: Array) -> Parts:
        return Parts([Objects(part).as_prototypes(rows) for part in self.values.parts])


def width_of(X: Any) -> int | None:
    """How many columns a table has, or how many fields each tuple of a list."""
    if isinstance(X, list | tuple):
        return len(X[0]) if len(X) and (isinstance(X[0], list | tuple) or np.ndim(X[0]) == 1) else None
    return X.shape[1] if len(getattr(X, "shape", ())) > 1 else None


def resolved(columns: Any, X: Any, part: str) -> Any:
    """One column or a list of them: by name in a frame, and otherwise by position. They may be given either way."""
    names, width = column_names(X), width_of(X)
    if width is None:
        raise ValueError(
            f"The part {part!r} has columns, so X must be a table or a list of tuples, with a row for each object."
        )
    labels = names or list(range(width))
    if isinstance(columns, slice):
        # As in pandas, a slice of names includes its last.
        start, stop = (
            labels.index(resolved(end, X, part)) if isinstance(end, str) else end
            for end in (columns.start, columns.stop)
        )
        columns = labels[start : stop + 1 if isinstance(columns.stop, str) else stop : columns.step]
    if np.ndim(columns) == 0:
        if columns in labels:
            return labels[labels.index(columns)]
        if isinstance(columns, numbers.Integral) and -width <= int(columns) < width:
            return labels[columns]
        raise ValueError(f"The part {part!r} needs the column {columns!r}, but X has {reprlib.repr(labels)}.")
    if np.asarray(columns).dtype == bool:
        columns = [label for label, is_used in zip(labels, columns, strict=True) if is_used]
    if not len(columns):
        raise ValueError(f"The part {part!r} has no columns.")
    return [resolved(column, X, part) for column in columns]


def selected(X: Any, columns: Any, known: list[Any] | None, name: str) -> Any:
    """What `resolved` gave for a table with the columns `known`. One column comes as a list of its cells."""
    names = (column_names(X) if known else None) or known
    wanted = columns if isinstance(columns, list) else [columns]
    if names and (missing := [column for column in wanted if column not in names]):
        raise ValueError(f"{name} lacks the columns {reprlib.repr(missing)}.")
    position = {label: j for j, label in enumerate(names or ())}
    places = [position[column] for column in wanted] if names else wanted
    if isinstance(X, list | tuple):
        cells = [[item[j] for j in places] for item in X]
        return cells if wanted is columns else object_array([cell for (cell,) in cells])
    if is_frame(X):
        return columns_at(X, places if wanted is columns else places[0])
    return as_rows(X)[:, places if wanted is columns or sparse.issparse(X) else places[0]]
