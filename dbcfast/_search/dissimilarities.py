"""The lazy matrix with its searches, and the choice of a route for each."""

import numpy as np

from .._base import Array
from .._base.memory import require_memory
from .._matrix.lazy import LazyMatrix
from .scan import by_half_scan, by_scan, half_scan_ns, scan_ns
from .tree import by_tree, fits_a_tree, tree_ns

# A scan that is shorter than this is over before another route has started.
_SHORT_SCAN_NS = 1e5


class Dissimilarities(LazyMatrix):
    """What a metric gives for two collections. `coordinates` are the rows' points and the columns' `TreeIndex`."""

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
        if (whole := scan_ns(self, k)) > _SHORT_SCAN_NS:
            half = half_scan_ns(self, k) if mutual else np.inf
            if tree_ns(self, k) < min(whole, half) and fits_a_tree(self):
                return by_tree(self, k, excluded)
            if half < whole:
                return by_half_scan(self, k)
        return by_scan(self, k, excluded)
