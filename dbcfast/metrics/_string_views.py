"""The default classifier's metric for strings."""

import copy
from typing import Any, Self

from .._base import Array
from .._data.cells import is_gap
from .._data.objects import as_collection
from .._data.strings import Strings, are_documents
from ._base import Metric
from ._ngram import NGram
from ._strings import Levenshtein, Mismatch
from ._weighted_sum import SumOfMetrics


class StringViews(SumOfMetrics):
    """Edit distance, n-grams and position-wise mismatch, with weights to be learned, or else even ones."""

    kind = Strings

    def __init__(self, learns: bool = True) -> None:
        self.learns = learns

    def check(self, X: Any, name: str) -> Array:
        """A gap in a table's one column is an empty string."""
        if getattr(X, "shape", ())[1:] == (1,):
            X = ["" if is_gap(cell) else cell for cell in as_collection(X, name)[:, 0].tolist()]
        return self.kind.check_text(X, name)

    def _split(self, objects: Any) -> list[Any]:
        return [objects] * len(self.metrics_)

    def fitted(self, objects: Any, labels: Array | None = None) -> Self:
        metric = copy.copy(self)
        views: dict[str, Metric] = {"levenshtein": Levenshtein(), "ngram": NGram(), "hamming": Mismatch()}
        # Aligning documents takes long, and tells little.
        views = {"ngram": NGram(sublinear_tf=True)} if are_documents(objects) else views
        metric.names_, metric.metrics_ = list(views), list(views.values())
        metric.weights = None if self.learns else [1] * len(metric.names_)
        return SumOfMetrics.fitted(metric, objects, labels)
