"""Several metrics as one."""

import copy
import reprlib
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from .._base.model import SharesCompiled
from .._data.frame import column_names, in_order, is_frame
from .._data.given import GivenMatrices
from .._data.objects import Objects, Parts, first_object
from .._data.parts import InParts, resolved, selected, width_of
from ._base import Metric
from ._gaps import Gower
from ._precomputed import Matrices
from ._table import as_metric, is_pairwise
from ._weighted_sum import SumOfMetrics


class Combined(SharesCompiled, SumOfMetrics):
    """A weighted sum of metrics, each divided by its median between some reference objects (Y, or the training set).

    Parameters
    ----------
    parts : list of (name, metric) or (name, metric, columns)
        Without columns, the metric compares whole objects. With a list or a slice of names or positions, it compares
        rows of those columns. With one column, it compares the objects in its cells, such as strings or series.
        If every metric is "precomputed", X has shape (n, n, k), and a part's column is the number of its matrix.
    weights : sequence or dict of float, optional
        By default `DissimilarityClassifier` learns them, and anything else gives each part 1.

    Attributes
    ----------
    scales_, weights_ : ndarray
        Of a fitted model's `metric_`. A part of weight 0 is not measured.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> books = [("emma", 400), ("emmy", 300), ("anna", 800)]
    >>> pairwise(books, metric=Combined([("title", "levenshtein", 0), ("pages", "euclidean", 1)])).round(2)[0]
    array([0.  , 0.58, 2.  ])
    """

    # The columns of each part, and the names or else the number of all.
    picks_: list[Any]
    columns_: list[Any] | None
    width_: int | None

    def __init__(self, parts: list[tuple[Any, ...]], weights: Any = None) -> None:
        self.parts = parts
        self.weights = weights

    def _listed(self) -> list[tuple[str, Any, Any]]:
        """Each part's name, metric and columns. There are none unless all are well formed."""
        parts = self.parts if isinstance(self.parts, list | tuple) else []
        if all(isinstance(part, list | tuple) and len(part) in (2, 3) and isinstance(part[0], str) for part in parts):
            return [(part[0], part[1], part[2] if len(part) == 3 else None) for part in parts]
        return []

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, also each part's metric under its name, and that metric's parameters."""
        params = super().get_params(deep)
        for name, metric, _ in self._listed() if deep else []:
            inner = metric.get_params() if isinstance(metric, Metric) else {}
            params = {name: metric} | {f"{name}__{key}": value for key, value in inner.items()} | params
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A part's name stands for its metric."""
        self.parts = params.pop("parts", self.parts)
        for name, metric, _ in self._listed():
            # A name has no parameters of its own, and stands for a metric that is shared.
            if any(key.startswith(f"{name}__") for key in params):
                params[name] = clone(as_metric(params.get(name, metric)))
        if any(name in params for name, *_ in self._listed()):
            self.parts = [(name, params.pop(name, metric), columns) for name, metric, columns in self._listed()]
        return super().set_params(**params)

    @property
    def kind(self) -> type[Objects]:  # type: ignore[override]
        return GivenMatrices if any(is_pairwise(metric) for _, metric, _ in self._listed()) else InParts

    def _read_together(self, sides: dict[str, Any]) -> tuple[Any, list[Any]]:
        parts, reference = self._listed(), list(sides.values())[-1]
        names = [name for name, *_ in parts]
        if not parts or len({*names, "parts", "weights"}) < len(names) + 2:
            raise ValueError(
                "parts must be a list of (name, metric) or (name, metric, columns), with names that differ from each "
                f"other and from 'parts' and 'weights', not {reprlib.repr(self.parts)}."
            )
        if self.kind.is_pairwise:
            if not all(is_pairwise(metric) for _, metric, _ in parts):
                raise ValueError("Given matrices can be combined only with each other.")
            picks = [k if columns is None else columns for k, (*_, columns) in enumerate(parts)]
            return Matrices(names, picks, self.weights)._read_together(sides)
        combined, values = copy.copy(self), []
        combined.names_, combined.metrics_, combined.picks_ = names, [], []
        has_columns = not isinstance(reference, Parts) and any(columns is not None for *_, columns in parts)
        combined.columns_, combined.width_ = column_names(reference), width_of(reference) if has_columns else None
        for k, (part, given, columns) in enumerate(parts):
            metric = as_metric(given)
            combined.picks_.append(combined._pick(metric, columns, reference, part) if has_columns else None)
            own = {f"{name}'s part {part!r}": combined._part(X, k, name) for name, X in sides.items()}
            metric, checked = metric._read_together(own)
            combined.metrics_.append(metric)
            values.append(checked)
        return combined, [Parts(list(side)) for side in zip(*values, strict=True)]

    def _pick(self, metric: Metric, columns: Any, X: Any, part: str) -> Any:
        """To a metric on rows, one column of numbers is a table of one feature."""
        pick = None if columns is None else resolved(columns, X, part)
        if pick is None or isinstance(pick, list) or not metric.has_features:
            return pick
        cell = first_object(selected(X, pick, self.columns_, "X"))
        holds_objects = isinstance(cell, str | bytes | set | frozenset) or np.ndim(cell)
        return pick if holds_objects and not isinstance(metric, Gower) else [pick]

    def _part(self, X: Any, k: int, name: str) -> Any:
        if isinstance(X, Parts):
            return X.parts[k]
        if self.width_ and not (self.columns_ and is_frame(X)) and width_of(X) != self.width_:
            raise ValueError(f"{name} must have {self.width_} columns, as the reference objects do, not {width_of(X)}.")
        pick = self.picks_[k]
        return in_order(X, self.columns_, name) if pick is None else selected(X, pick, self.columns_, name)

    def check(self, X: Any, name: str) -> Any:
        parts = enumerate(zip(self.names_, self.metrics_, strict=True))
        return Parts([metric.check(self._part(X, k, name), f"{name}'s part {part!r}") for k, (part, metric) in parts])

    def _split(self, objects: Any) -> list[Any]:
        return objects.parts
