"""Classifiers that are a function of class moments: one code path for arrays, streams and Dask partitions."""

import copy
import reprlib
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .._base import Array
from .._base.memory import require_memory, row_blocks
from .._base.model import FORMAT_VERSION, Model, atomic_fit
from .._core.threads import serial_blas
from .._data.dense import as_finite
from .._data.schema import check_features
from .._data.targets import TargetReader, classes_of_stream, require_weight
from .._training.batches import Batches, LocalBatches
from .._training.moments import ClassMoments
from ._scores import answer

# The score of a class that has no rows yet: never chosen, but finite.
ABSENT = -1e30


class MomentClassifier(ClassifierMixin, Model):
    """A subclass defines `_solve` and `_scores`. Scores are log probabilities, up to a constant for each row."""

    class_weight: Any
    scatter_by_class: ClassVar[bool] = False

    def _solve(self, moments: ClassMoments, batches: Batches | None) -> None:
        """Set the fitted attributes. `batches` offers another pass over the rows, except in `partial_fit`."""
        raise NotImplementedError

    def _scores(self, X: Array) -> Array:
        raise NotImplementedError

    def _row_factors(self) -> Array | None:
        """What multiplies the weight of a row of each class in the moments."""
        return self.class_weight_

    @atomic_fit
    def fit(self, X: Any, y: Any) -> Self:
        """Train on the rows of X."""
        rows = check_features(self, X, as_finite, reset=True)
        return self.fit_batches(LocalBatches.of_rows(rows, TargetReader(min_classes=2)(y, len(rows))))

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Add a batch to what has been learned. The first call needs all the `classes`."""
        model, earlier = copy.copy(self), getattr(self, "classes_", None)
        read_targets = TargetReader(classes=classes_of_stream(classes, earlier))
        rows = check_features(model, X, as_finite, reset=earlier is None)
        self.__dict__.update(vars(model.add_batches(LocalBatches.of_rows(rows, read_targets(y, len(rows))))))
        return self

    def fit_batches(self, batches: Batches, moments: ClassMoments | None = None) -> Self:
        """Train on all the rows, which may be read twice. Their moments may be known already."""
        self._describe(batches, batches.class_totals)
        self.moments_ = self._moments(batches) if moments is None else moments
        require_weight(self.moments_.weights.sum())
        with serial_blas():
            self._solve(self.moments_, batches)
        return self

    def add_batches(self, batches: Batches) -> Self:
        """Add some rows of a stream to the earlier ones, reading them once."""
        self._describe(batches, None)
        moments = self._moments(batches)
        self.moments_ = self.moments_ + moments if hasattr(self, "moments_") else moments
        require_weight(self.moments_.weights.sum())
        with serial_blas():
            self._solve(self.moments_, None)
        return self

    def _compact(self) -> Self:
        """A copy that keeps only as much of its moments as predictions need."""
        compact, nothing = copy.copy(self), np.empty((0, 0))
        compact.moments_ = replace(
            self.moments_, means=self.moments_.means if self.scatter_by_class else nothing, within=nothing
        )
        return compact

    def _describe(self, batches: Batches, class_totals: Array | None) -> None:
        n_columns, classes = batches.n_columns, batches.classes
        self.class_weight_ = class_weights(self.class_weight, classes, class_totals)
        require_memory(
            8.0 * n_columns**2 * (4 * len(classes) if self.scatter_by_class else 6),
            f"{type(self).__name__} on {n_columns:,} columns",
            "Use fewer prototypes.",
        )
        self.classes_, self.n_features_in_, self.format_version_ = classes, n_columns, FORMAT_VERSION

    def _moments(self, batches: Batches) -> ClassMoments:
        summarise = partial(ClassMoments.of, class_weights=self._row_factors(), by_class=self.scatter_by_class)
        return batches.total(summarise)

    def _answer(self, method: str, X: Any) -> Array:
        check_is_fitted(self)
        rows = check_features(self, X, as_finite)
        scores = np.concatenate([self._scores(rows[some]) for some in row_blocks(len(rows), 8 * rows.shape[1])])
        return answer(method, scores, self.classes_)

    def decision_function(self, X: Any) -> Array:
        """Log odds of the second class, or with more than two classes a score for each."""
        return self._answer("decision_function", X)

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class."""
        return self._answer("predict_proba", X)

    def predict_log_proba(self, X: Any) -> Array:
        """The log of each class's probability, finite even where that rounds to 0."""
        return self._answer("predict_log_proba", X)

    def predict(self, X: Any) -> Array:
        """The most probable class."""
        return self._answer("predict", X)


class LinearClassifier(MomentClassifier):
    """Scores are `X @ coef_.T + intercept_`. As in scikit-learn, two classes share one row."""

    def _set_rule(self, coef: Array, intercept: Array) -> None:
        if len(coef) == 2:
            coef, intercept = np.diff(coef, axis=0), np.diff(intercept)
        self.coef_, self.intercept_ = np.ascontiguousarray(coef), intercept

    def _scores(self, X: Array) -> Array:
        return X.astype(np.float64, copy=False) @ self.coef_.T + self.intercept_


def class_weights(class_weight: Any, classes: Array, totals: Array | None) -> Array | None:
    """What multiplies the weight of a row of each class. `totals` are the classes' weights without it."""
    if class_weight is None:
        return None
    if isinstance(class_weight, str) and class_weight == "balanced":
        if totals is None:
            raise ValueError("partial_fit cannot know the class sizes that class_weight='balanced' needs: give a dict.")
        return totals.sum() / (len(totals) * np.where(totals > 0, totals, np.inf))
    if not isinstance(class_weight, dict):
        raise ValueError(f"class_weight must be None, 'balanced' or a dict, not {class_weight!r}.")
    names = classes.tolist()
    # A fold may lack a class, so a stray key is an error only if it could be a misspelling.
    if (stray := set(class_weight) - set(names)) and set(names) - set(class_weight):
        raise ValueError(f"class_weight names {stray.pop()!r}, which is not among the classes {reprlib.repr(names)}.")
    weights = np.array([class_weight.get(name, 1) for name in names], float)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0):
        raise ValueError(f"class_weight must hold finite weights that are not negative or all 0, not {class_weight}.")
    return weights
