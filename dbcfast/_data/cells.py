"""What one cell of a table means, whatever its type: a number, a word, a series or a gap."""

import contextlib
import datetime as dt
import math
import numbers
import re
from decimal import Decimal
from typing import Any

import numpy as np

from .._base import Array

# Bytes are a series.
type Cell = float | str | bytes
# A gap is this word, so that it equals itself.
GAP = ""
_WORDS: dict[str, Cell] = dict.fromkeys(["?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "null"], GAP)
_WORDS |= {"true": 1.0, "false": 0.0}
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_CLOCK = re.compile(r"(?:(-?\d+) days?,? \+?)?(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?|(-?\d+) days?", re.IGNORECASE)
# A longer whole number may be a code, which a float would merge with others. It is kept as a word.
LARGEST_EXACT = 2**53
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)


class Instant(float):
    """Seconds since 1970, in UTC. A time without a zone is taken to be in UTC."""

    __slots__ = ()


def seconds(times: Array) -> Array:
    """Dates or durations of any unit as seconds, to the microsecond. NaT becomes NaN."""
    microseconds = times.astype(f"{times.dtype.kind}8[us]")
    return np.where(np.isnat(microseconds), np.nan, microseconds.astype(np.int64) / 1e6)


def meaning(value: Any) -> Cell:
    """Text loses its case and its outer spaces, and may turn out to be a number, a date or a time."""
    if isinstance(value, str):
        return _meaning_of_text(value.strip())
    if type(value) is float:
        return GAP if math.isnan(value) else value
    if isinstance(value, np.datetime64 | np.timedelta64):
        number = float(seconds(np.asarray(value)))
        return GAP if math.isnan(number) else Instant(number) if isinstance(value, np.datetime64) else number
    if isinstance(value, numbers.Integral) and abs(int(value)) > LARGEST_EXACT:
        return str(value)
    if isinstance(value, numbers.Real | np.bool_ | Decimal):
        return GAP if math.isnan(value) else float(value)
    # pandas' NA and NaT are not equal to themselves.
    if value is None or value is np.ma.masked or (value == value) is not True:
        return GAP
    if isinstance(value, dt.datetime):
        return Instant((value.replace(tzinfo=value.tzinfo or dt.UTC) - _EPOCH).total_seconds())
    if isinstance(value, dt.date):
        return meaning(dt.datetime.combine(value, dt.time()))
    if isinstance(value, dt.time):
        return 3600.0 * value.hour + 60 * value.minute + value.second + value.microsecond / 1e6
    if isinstance(value, dt.timedelta):
        return value.total_seconds()
    if hasattr(value, "start_time"):  # A period.
        return meaning(value.start_time)
    if isinstance(value, numbers.Complex):
        raise ValueError(f"Complex data not supported: {value!r}")
    return meaning(value.decode(errors="replace") if isinstance(value, bytes) else str(value))


def is_gap(value: Any) -> bool:
    """Whether it is None, NaN or the like, and not text that says so."""
    return not (isinstance(value, str | bytes) or np.ndim(value)) and meaning(value) == GAP


def packed_series(value: Any) -> Cell:
    """A series as a cell that can be hashed: its number of columns, and then its values. It may be a gap."""
    series = np.asarray(value)
    if series.dtype.kind not in "fiub" or series.ndim not in (1, 2):
        raise TypeError(f"one is a {type(value).__name__} of {series.dtype}")
    if np.isnan(series).all():
        return GAP
    return np.append(float(series.shape[1] if series.ndim == 2 else 1), series).tobytes()


def unpacked_series(cell: bytes) -> Array:
    values = np.frombuffer(cell)
    return values[1:].reshape(-1, int(values[0]))


def as_number(cell: Cell) -> float | None:
    """NaN for a gap, and None for a word."""
    if not isinstance(cell, str):
        return None if isinstance(cell, bytes) else cell
    return math.nan if cell == GAP else float(cell) if cell.removeprefix("-").isdecimal() else None


def _meaning_of_text(text: str) -> Cell:
    if text[:1].isdigit() or text[:1] in "+-.":
        # A hash such as "4e812" is not infinity.
        if _NUMBER.fullmatch(text) and math.isfinite(number := float(text)):
            return meaning(int(text)) if LARGEST_EXACT <= abs(number) < 1e30 and text.lstrip("+-").isdigit() else number
        if clock := _CLOCK.fullmatch(text):
            days, hours, minutes, rest, only_days = (float(part or 0) for part in clock.groups())
            return 86_400 * (days + only_days) + 3600 * hours + 60 * minutes + rest
        if text[4:5] in ("-", "/"):
            with contextlib.suppress(ValueError):
                return meaning(dt.datetime.fromisoformat(text.replace("/", "-")))
    word = text.casefold()
    return _WORDS.get(word, word)
