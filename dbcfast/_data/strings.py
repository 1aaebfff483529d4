"""Strings, bytes and lists of tokens."""

import re
import reprlib
from typing import Any, Self

import numpy as np

from .._base import Array
from .objects import Check, Objects, as_collection, first_object, object_array

_DOCUMENT_WORDS = 15
# About a word of Thai, Lao, Khmer, Japanese or Chinese, which have no spaces.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1780-\u17ff]{5}|[\u3040-\u30ff\u3400-\u9fff]{2}")
_SEQUENCES = (str, bytes, list, tuple)


class Strings(Objects):
    __slots__ = ()

    @staticmethod
    def are_in(X: Any) -> bool:
        first = first_object(X)
        return isinstance(first, str | bytes) or is_wrapped_string(first)

    @classmethod
    def check_text(cls, X: Any, name: str) -> Array:
        """Without lists of tokens."""
        objects = unwrapped([cls.check(X, name)])[0]
        if not all(issubclass(kind, str | bytes) for kind in set(map(type, objects))):
            raise TypeError(f"This metric needs strings, but {name} holds lists. Join the tokens of each.")
        return objects

    @classmethod
    def read_new(cls, model: Any, X: Any, check: Check, prototypes: Array) -> Self:
        return cls(unwrapped([check(X, "X"), prototypes])[0] if isinstance(prototypes[0], str) else check(X, "X"))

    @classmethod
    def check(cls, X: Any, name: str) -> Array:
        objects = as_collection(X, name)
        if objects.shape[1:] == (1,):
            objects = objects[:, 0]
        objects = objects.astype(object, copy=False)
        if objects.ndim > 1:
            raise ValueError(f"{name} must be one column of strings, but its shape is {objects.shape}.")
        if np.ndarray in set(map(type, objects)):
            objects = object_array(
                [item.tolist() if isinstance(item, np.ndarray) and item.ndim == 1 else item for item in objects]
            )
        if not all(issubclass(kind, _SEQUENCES) for kind in set(map(type, objects))):
            row = next(row for row, item in enumerate(objects) if not isinstance(item, _SEQUENCES))
            raise TypeError(f"This metric needs strings, but row {row} of {name} is {reprlib.repr(objects[row])}.")
        return objects


def are_documents(strings: Any) -> bool:
    """Whether they are long enough for their words to say more than their spelling."""
    texts = [text for text in strings[:1000] if isinstance(text, str | bytes)]
    counts = [len(text.split()) + (len(_UNSPACED.findall(text)) if isinstance(text, str) else 0) for text in texts]
    return bool(np.median(counts or 0) >= _DOCUMENT_WORDS)


def is_wrapped_string(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 1 and isinstance(item[0], str)


def unwrapped(sides: list[Array]) -> list[Array]:
    """Rows that each hold one string are those strings, unless some other list shows that they are tokens."""
    lists = [item for side in sides for item in side if not isinstance(item, str)]
    if not (lists and all(map(is_wrapped_string, lists))):
        return sides
    return [object_array([item if isinstance(item, str) else item[0] for item in side]) for side in sides]


def numbered_tokens(rows: Array, columns: Array) -> tuple[Array, Array]:
    """Lists of tokens as lists of numbers. RapidFuzz would compare their hashes, and "a" with 97."""
    if all(issubclass(kind, str | bytes) for side in (rows, columns) for kind in set(map(type, side))):
        return rows, columns
    numbers: dict[Any, int] = {}
    try:
        first, second = (
            object_array([[numbers.setdefault(token, len(numbers)) for token in item] for item in side])
            for side in (rows, columns)
        )
    except TypeError as error:
        raise TypeError(f"Tokens must be hashable, as strings, numbers and tuples are: {error}.") from None
    return first, second
