"""Refuse parameters that make no sense, by name."""

import math
import numbers
import reprlib
from typing import Any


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


def check_choice(value: Any, name: str, choices: tuple[str | bool | None, ...]) -> None:
    """Refuse a parameter that is not one of the named options."""
    if not (isinstance(value, str | bool | None) and value in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {reprlib.repr(value)}.")
