"""Refuse parameters that make no sense, by name."""

import math
import numbers
import reprlib
from typing import Any

import numpy as np
from scipy import LowLevelCallable

from . import Array


def check_count(value: Any, name: str, minimum: int = 1) -> int:
    """Return a parameter that must be a whole number."""
    if isinstance(value, bool) or not isinstance(value, int | numbers.Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {reprlib.repr(value)}.")
    return int(value)


def check_positive(value: Any, name: str, most: float = math.inf) -> float:
    """Return a parameter that must be a finite number above 0."""
    if not (isinstance(value, numbers.Real) and 0 < float(value) <= most and math.isfinite(value)):
        limit = "" if most == math.inf else f" and at most {most}"
        raise ValueError(f"{name} must be a finite number above 0{limit}, not {reprlib.repr(value)}.")
    return float(value)


def check_number(value: Any, name: str, least: float = -math.inf, most: float = math.inf) -> float:
    """Return a parameter that must be a finite number within limits."""
    if not (isinstance(value, numbers.Real) and least <= float(value) <= most and math.isfinite(value)):
        limits = f" of at least {least}" * (least > -math.inf) + f" and at most {most}" * (most < math.inf)
        raise ValueError(f"{name} must be a finite number{limits}, not {reprlib.repr(value)}.")
    return float(value)


def check_weights(value: Any, count: int, name: str = "w", weighed: str = "features") -> Array:
    """Return a parameter that must hold a weight for each of some things."""
    weights = np.asarray(value)
    if weights.shape != (count,) or weights.dtype.kind not in "fiub":
        raise ValueError(f"{name} must hold a number for each of the {count} {weighed}, not {reprlib.repr(value)}.")
    if not (weights.min() >= 0 and 0 < weights.max() < math.inf):
        raise ValueError(f"{name} must be finite, not negative, and not all 0.")
    return weights.astype(np.float64)


def has_names(value: Any) -> bool:
    """Whether this is a dict, or a pandas series whose index is of names."""
    return hasattr(value, "keys") and all(isinstance(key, str) for key in value.keys())  # noqa: SIM118


def by_name(values: Any, names: list[Any] | None, name: str) -> list[Any]:
    if names is None:
        raise ValueError(f"{name} has names, but the columns have none. Give a list, in their order.")
    if set(values.keys()) != set(names):
        raise ValueError(f"{name} has the names {reprlib.repr(list(values.keys()))}, but needs {reprlib.repr(names)}.")
    return [values[key] for key in names]


def is_compiled(value: Any) -> bool:
    """Whether this is a Numba cfunc, a ctypes function or a LowLevelCallable."""
    return isinstance(value, LowLevelCallable) or (
        callable(value) and hasattr(getattr(value, "ctypes", value), "argtypes")
    )


def check_choice(value: Any, name: str, choices: tuple[str | bool | None, ...]) -> None:
    """Refuse a parameter that is not one of the named options."""
    if not (isinstance(value, str | int | np.bool_ | None) and value in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {reprlib.repr(value)}.")
