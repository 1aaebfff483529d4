"""A user's own function of two objects."""

from collections.abc import Callable
from typing import Any

from .._base import Array
from .._base.model import State
from .._core import threads
from .._core.sweep import Source
from .._data.arguments import Arguments, widened
from .._search.dissimilarities import Dissimilarities
from ._base import Metric, block_source

_CALL_NS = 2000


class Function(Metric):
    """`function(object, prototype)`, which need not be symmetric. It is called from one thread unless `n_jobs` is set.

    Rows of a table, or equally long lists of numbers, arrive as arrays. All other objects arrive as they are.

    Parameters
    ----------
    function : callable
    keeps_type : bool, default=False
        Whether rows of integers keep their type, as packed bits must. Otherwise they arrive as int64 where they fit.
    """

    kind = Arguments

    def __init__(self, function: Callable[[Any, Any], float], *, keeps_type: bool = False) -> None:
        self.function = function
        self.keeps_type = keeps_type

    def __setstate__(self, state: State) -> None:
        super().__setstate__({"keeps_type": False} | state)

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        if not self.keeps_type:
            rows, columns = widened(rows, columns)

        def measure(i: Array, j: Array) -> list[list[float]]:
            prototypes = list(columns[j])
            block = []
            for item in rows[i]:
                threads.raise_if_cancelled()
                block.append([self.function(item, prototype) for prototype in prototypes])
            return block

        return block_source(measure, rows, columns, _CALL_NS)

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        # Python code gains nothing from threads, and may not be safe under them.
        return super().bind(rows, columns, labels, n_jobs or 1)
