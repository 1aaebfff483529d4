"""Count the short runs of characters in strings."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._base import Array
from .._base.model import Record

_CHARACTERS = 0x110000


@dataclass
class Vocabulary(Record):
    """`keys[k]` are the known runs of k + 1 characters: the number of the run one shorter, and the last character."""

    keys: list[Array]
    shortest: int

    @classmethod
    def learn(cls, strings: Array, shortest: int, longest: int) -> tuple[Self, Any]:
        """Those in some strings, and their counts there."""
        vocabulary = cls([], shortest)
        return vocabulary, vocabulary._counts(strings, longest)

    def counts(self, strings: Array) -> Any:
        """A sparse row for each string, with a column for each known run."""
        return self._counts(strings, len(self.keys))

    def n_runs(self, strings: Array) -> Array:
        """How many each string has in all, known or not."""
        lengths = np.fromiter(map(len, strings), np.int64)
        return (lengths[:, None] - np.arange(self.shortest - 1, len(self.keys))).clip(0).sum(axis=1)

    def _counts(self, strings: Array, longest: int) -> Any:
        texts = [text.decode("latin-1") if isinstance(text, bytes) else text for text in strings]
        characters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
        lengths = np.fromiter(map(len, texts), np.int64)
        rows, ends = np.repeat(np.arange(len(texts)), lengths), lengths.cumsum()
        places, numbers, blocks = np.arange(len(characters)), np.zeros(len(characters), np.int64), []
        for k in range(longest):
            fits = places + k < ends[rows[places]]
            places = places[fits]
            keys = numbers[fits] * _CHARACTERS + characters[places + k]
            if k == len(self.keys):
                ordered = np.sort(keys)
                # The last key is above all others, so that every search ends on one.
                self.keys.append(np.append(ordered[np.diff(ordered, prepend=-1) > 0], np.iinfo(np.int64).max))
            numbers = self.keys[k].searchsorted(keys)
            is_known = self.keys[k][numbers] == keys
            places, numbers = places[is_known], numbers[is_known]
            if k + 1 >= self.shortest:
                # By columns, the rows come sorted already.
                cells = np.ones(len(places), np.float32), (rows[places], numbers)
                blocks.append(sparse.csc_array(cells, (len(texts), len(self.keys[k]))))
        return sparse.csr_array(sparse.hstack(blocks, "csc"))
