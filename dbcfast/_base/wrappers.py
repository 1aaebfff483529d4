"""Find one of our estimators inside scikit-learn's pipelines and searches."""

import reprlib
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline


def unwrap(model: Any, *kinds: type) -> tuple[list[Any], Any]:
    """The steps that come before the last estimator of these kinds in a model, and that estimator."""
    steps = _steps(model)
    for place in reversed(range(len(steps))):
        if isinstance(steps[place], kinds):
            return steps[:place], steps[place]
    if searches := [step for step in steps if hasattr(step, "refit") and hasattr(step, "estimator")]:
        raise ValueError(f"This {type(searches[0]).__name__} has no best_estimator_. Fit it first, with refit=True.")
    raise TypeError(
        f"estimator must be a {' or '.join(kind.__name__ for kind in kinds)}, or a Pipeline or a fitted search that "
        f"holds one, not {reprlib.repr(model)}."
    )


def transformed(X: Any, steps: list[Any]) -> Any:
    """X after some fitted steps. Those that only resample act at `fit` alone."""
    for step in steps:
        X = step.transform(X) if hasattr(step, "transform") else X
    return X


def _steps(model: Any) -> list[Any]:
    # A frozen transformer stays frozen, so that it is not fitted again.
    if isinstance(model, FrozenEstimator) and not hasattr(model, "transform"):
        return _steps(model.estimator)
    if isinstance(model, Pipeline):
        return [step for _, part in model.steps if part not in (None, "passthrough") for step in _steps(part)]
    return _steps(model.best_estimator_) if hasattr(model, "best_estimator_") else [model]
