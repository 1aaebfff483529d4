"""The lazy matrix with its searches, and the choice of a route for each."""

from typing import Any

import numpy as np

from .._base import Array
from .._base.memory import require_memory
from .._core import kernels
from .._matrix.lazy import LazyMatrix
from .routes import by_half_scan, by_index, by_route, half_scan_ns, scan_ns

# A scan that is shorter than this is over before another route has started.
_SHORT_SCAN_NS = 1e5
_FIRST_CELLS, _GROWTH, _FOUND_BYTES = 4_000_000, 50, 48


class Dissimilarities(LazyMatrix):
    """What a metric gives for two collections."""

    __slots__ = ()

    def nearest(self, k: int = 1, excluded: Array | None = None) -> tuple[Array, Array]:
        """Each row's k least cells and their columns, in order. Ties go to the lowest column.

        Row i may not choose column `excluded[i]`.
        """
        return self._search(k, None if excluded is None else np.ascontiguousarray(excluded, np.intp), mutual=False)

    def nearest_others(self, k: int = 1) -> tuple[Array, Array]:
        """`nearest` on a square matrix, leaving each object out of its own neighbours."""
        return self._search(k, np.arange(self.shape[0], dtype=np.intp), self.symmetric and self.rows is self.columns)

    def _search(self, k: int, excluded: Array | None, mutual: bool) -> tuple[Array, Array]:
        """`mutual` means a symmetric matrix with each object excluded from its own row."""
        n_rows, n_columns = self.shape
        if k > (available := n_columns - (excluded is not None)):
            raise ValueError(f"k is {k}, but there are only {available} other objects to choose from.")
        require_memory(20.0 * n_rows * k, "Holding k neighbours of each object", "Use a smaller k.")
        if mutual and (whole := scan_ns(self, k)) > _SHORT_SCAN_NS and (half := half_scan_ns(self, k)) < whole:
            return by_index(self, k, excluded, half) or by_half_scan(self, k)
        return by_route(self, k, excluded)

    def within(
        self, radius: float, excluded: Array | None = None, by_value: bool = False
    ) -> list[tuple[Any, Any, Any]]:
        """The cells of at most `radius`, for one run of rows after another: values, columns, and each row's count.

        A row's are in the order of their columns, or of their values.
        """
        n_rows, parts, start, n_found = self.shape[0], [], 0, 0
        # In the cells' precision, as NumPy compares them with a Python float.
        with np.errstate(over="ignore"):
            radius = float(self.dtype(radius))
        while start < n_rows:
            # The first rows show how much memory the others will take.
            expected = n_found * (n_rows - start) / max(start, 1)
            require_memory(_FOUND_BYTES * expected, "Holding all neighbours", "Use a smaller radius.")
            stop = min(n_rows, max(_FIRST_CELLS // self.shape[1], _GROWTH * start, 1))
            reduction = kernels.Within(stop - start, radius, None if excluded is None else excluded[start:stop])
            (self if stop - start == n_rows else self.subset(slice(start, stop))).reduce(reduction)
            counts, values, columns = reduction.flattened(by_value)
            parts.append((values.astype(self.dtype, copy=False), columns, counts))
            start, n_found = stop, n_found + len(values)
        return parts

    def prepare_search(self, k: int) -> None:
        """If the columns are prepared prototypes, index them now for rows like these."""
        kernels.prepare_search(self.source, k)
