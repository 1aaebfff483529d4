"""The angle between strings' counts of short runs of characters."""

import copy
from typing import Any, Self

import numpy as np

from .._base import Array
from .._base.parameters import check_count
from .._core.sweep import Source
from .._data.ngrams import Vocabulary
from .._data.sparse import with_last_column
from .._search.dissimilarities import Dissimilarities
from ._angles import Cosine
from ._reference import Reference
from ._strings import StringMetric

# The weights of a larger reference come from a sample of this size.
_MOST_CHARACTERS = 4_000_000


class NGram(StringMetric):
    """The cosine distance between the TF-IDF vectors of strings' character n-grams.

    The n-grams and their weights, 1 + ln((1 + n) / (1 + strings that have it)), are those of the n reference strings
    (Y, or the training set). Any other n-gram counts as one that none of them has. Case and spaces count.

    Parameters
    ----------
    ngram_range : (int, int), default=(1, 4)
        The fewest and the most characters in an n-gram.
    sublinear_tf : bool, default=False
        Take 1 + ln(count) for each count, which suits documents.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> pairwise(["a cat"], ["cat a", "dog"], NGram()).round(2)
    array([[0.48, 1.  ]])
    """

    vocabulary_: Vocabulary
    idf_: Array
    unseen_idf_: float

    def __init__(self, ngram_range: tuple[int, int] = (1, 4), *, sublinear_tf: bool = False) -> None:
        self.ngram_range = ngram_range
        self.sublinear_tf = sublinear_tf

    def check(self, X: Any, name: str) -> Array:
        return self.kind.check_text(X, name)

    def fitted(self, objects: Array, labels: Array | None = None) -> Self:
        if np.shape(self.ngram_range) != (2,):
            raise ValueError(f"ngram_range must be two whole numbers, not {self.ngram_range!r}.")
        shortest = check_count(self.ngram_range[0], "ngram_range[0]")
        longest = check_count(self.ngram_range[1], "ngram_range[1]", shortest)
        metric, objects = copy.copy(self), objects[:: 1 + sum(map(len, objects)) // _MOST_CHARACTERS]
        metric.vocabulary_, counts = Vocabulary.learn(objects, shortest, longest)
        metric.idf_ = 1 + np.log((1 + len(objects)) / (1 + np.bincount(counts.indices, minlength=counts.shape[1])))
        metric.unseen_idf_ = 1 + float(np.log(1 + len(objects)))
        return metric

    def _vectors(self, strings: Array) -> Any:
        counts = self.vocabulary_.counts(strings)
        n_unseen = self.vocabulary_.n_runs(strings) - counts.sum(axis=1, dtype=np.float64)
        frequencies = 1 + np.log(counts.data, dtype=np.float64) if self.sublinear_tf else counts.data
        return with_last_column(counts, frequencies * self.idf_[counts.indices], self.unseen_idf_ * np.sqrt(n_unseen))

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        vectors = self._vectors(rows)
        return Cosine().bind(vectors, vectors if rows is columns else self._vectors(columns)).source

    def prepare(self, prototypes: Array, labels: Array | None = None) -> Reference:
        reference = Cosine().prepare(self._vectors(prototypes))

        def against(rows: Array, n_jobs: int | None) -> Dissimilarities:
            return reference.against(self._vectors(rows), n_jobs)

        return Reference(against)
