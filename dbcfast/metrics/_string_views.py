"""The default classifier's metric for strings."""

import copy
from typing import Any, Self

from .._base import Array
from .._data.strings import Strings, are_documents
from ._ngram import NGram
from ._strings import Levenshtein, Mismatch
from ._weighted_sum import SumOfMetrics


class StringViews(SumOfMetrics):
    """Edit distance, n-grams and position-wise mismatch, with weights to be learned, or else even ones."""

    kind = Strings

    def __init__(self, learns: bool = True) -> None:
        self.learns = learns

    def check(self, X: Any, name: str) -> Array:
        return self.kind.check_text(X, name)

    def _split(self, objects: Any) -> list[Any]:
        return [objects] * len(self.metrics_)

    def fitted(self, objects: Any, labels: Array | None = None) -> Self:
        metric, views = copy.copy(self), {"levenshtein": Levenshtein(), "ngram": NGram(), "hamming": Mismatch()}
        # Aligning documents takes long, and tells little.
        metric.names_ = ["ngram"] if are_documents(objects) else list(views)
        metric.metrics_ = [views[name] for name in metric.names_]
        metric.weights = None if self.learns else [1] * len(metric.names_)
        return SumOfMetrics.fitted(metric, objects, labels)
