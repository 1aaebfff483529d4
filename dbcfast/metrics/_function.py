"""A user's own function of two objects."""

import copy
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from .._base import Array
from .._base.model import SharesCompiled, State
from .._base.parameters import is_compiled
from .._core import threads
from .._core.sweep import Source
from .._data.arguments import Arguments, named, widened
from .._data.dense import as_finite
from .._data.frame import column_names, in_order
from .._search.dissimilarities import Dissimilarities
from ._base import Metric, block_source
from ._compiled import compiled_source

_CALL_NS = 2000


class Function(SharesCompiled, Metric):
    """`function(object, prototype)`. It is called from one thread unless it is compiled or `n_jobs` is set.

    Rows of a table, or equally long lists of numbers, arrive as arrays. Those of a frame also take its column names as
    keys and as attributes. All other objects arrive as they are.

    Parameters
    ----------
    function : callable, Numba cfunc or scipy.LowLevelCallable
        A compiled one is `double f(double *x, double *z, intptr_t length)`, or the same in float, perhaps with a last
        argument `void *user_data`. It takes rows of numbers, and runs on all cores without the GIL.
    symmetric : bool, default=False
        Whether f(a, b) is f(b, a), so that only one of them need be called.
    keeps_type : bool, default=False
        Whether rows of integers keep their type, as packed bits must. Otherwise they arrive as int64 where they fit.
    """

    kind = Arguments
    symmetric = False
    columns_: list[Any] | None = None

    def __init__(self, function: Callable[..., float], symmetric: bool = False, *, keeps_type: bool = False) -> None:
        self.function = function
        self.symmetric = symmetric
        self.keeps_type = keeps_type

    def __setstate__(self, state: State) -> None:
        super().__setstate__({"keeps_type": False, "symmetric": False} | state)

    @property
    def is_slow(self) -> bool:
        return not is_compiled(self.function)

    @property
    def costly(self) -> bool:  # type: ignore[override]
        return self.is_slow

    def _read_together(self, sides: dict[str, Any]) -> tuple[Self, list[Array]]:
        metric, names = copy.copy(self), [column_names(X) for X in sides.values()]
        # A function may compare frames that have different columns, and then gets them as they are.
        if all(set(own) == set(names[-1] or ()) for own in names if own):
            metric.columns_ = names[-1] or self.columns_
        return metric, [metric.check(X, name) for name, X in sides.items()]

    def check(self, X: Any, name: str) -> Array:
        X = in_order(X, self.columns_, name)
        return self.kind.check(X, name) if self.is_slow else as_finite(X, name)

    def source(self, rows: Array, columns: Array, labels: Array | None) -> Source:
        if not self.is_slow:
            return compiled_source(self.function, rows, columns)
        function, is_mirrored = self.function, self.symmetric and rows is columns
        if not self.keeps_type:
            rows, columns = widened(rows, columns)

        def measure(i: Array, j: Array) -> list[list[float]]:
            prototypes, is_diagonal = named(columns[j], self.columns_), is_mirrored and np.array_equal(i, j)
            block: list[list[float]] = []
            for k, item in enumerate(named(rows[i], self.columns_)):
                threads.raise_if_cancelled()
                known = [line[k] for line in block] if is_diagonal else []
                block.append(known + [function(item, prototype) for prototype in prototypes[len(known) :]])
            return block

        return block_source(measure, rows, columns, _CALL_NS)

    def bind(
        self, rows: Array, columns: Array, labels: Array | None = None, n_jobs: int | None = None
    ) -> Dissimilarities:
        # Python code gains nothing from threads, and may not be safe under them.
        return super().bind(rows, columns, labels, n_jobs or (1 if self.is_slow else None))
