"""A square matrix of dissimilarities, and its spectrum."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._base import Array
from .._data.given import as_square
from .._data.sampling import members_by_class
from .._data.targets import encode_labels
from ..diagnostics import eigenvalue_spectrum
from ._base import MOST_NAMED_CLASSES, Display, as_text, legend

_MOST_PIXELS = 2000


@dataclass
class DissimilarityMatrixDisplay(Display):
    """A square matrix with its rows and columns sorted by class. Tight classes show as dark squares."""

    matrix: Array
    classes: Array
    class_sizes: Array

    @classmethod
    def from_matrix(cls, D: Any, y: Any, *, ax: Axes | None = None) -> Self:
        """Sort and draw D, for example `pairwise(X)`. Beyond 2,000 objects, evenly spaced ones are drawn."""
        matrix = as_square(D)
        classes, codes = encode_labels(y, len(matrix), min_classes=1)
        members = [rows[:: -(-len(matrix) // _MOST_PIXELS)] for rows in members_by_class(codes)]
        order = np.concatenate(members)
        return cls(matrix[np.ix_(order, order)], classes, np.array([len(rows) for rows in members])).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the matrix. The colours span the 1st to the 99th percentile, so that outliers do not flatten them."""
        ax = self._axes(ax)
        low, high = np.percentile(self.matrix, [1, 99])
        self.im_ = ax.imshow(self.matrix, vmin=low, vmax=high)
        ax.figure.colorbar(self.im_, ax=ax, label="Dissimilarity", extend="both")
        edges, step = np.cumsum(self.class_sizes) - 0.5, -(-len(self.classes) // MOST_NAMED_CLASSES)
        for edge in edges[:-1] if step == 1 else []:
            ax.axhline(edge, color="white", linewidth=0.6)
            ax.axvline(edge, color="white", linewidth=0.6)
        middles, names = (edges - self.class_sizes / 2)[::step], [str(name) for name in self.classes[::step]]
        crowded = len(names) * max(map(len, names)) > 30
        ax.set_xticks(middles, names, rotation=90 if crowded else 0)
        ax.set_yticks(middles, names)
        ax.set(xlabel="Class of the prototype", ylabel="Class of the object")
        as_text([*ax.get_xticklabels(), *ax.get_yticklabels()])
        return self


@dataclass
class SpectrumDisplay(Display):
    """The eigenvalues of the doubly centred matrix. Negative ones show that no Euclidean space can hold it."""

    eigenvalues: Array

    @classmethod
    def from_matrix(cls, D: Any, *, ax: Axes | None = None) -> Self:
        """Draw `dbcfast.diagnostics.eigenvalue_spectrum` of a square matrix, relative to its largest value."""
        matrix = as_square(D)
        return cls(eigenvalue_spectrum(matrix / (matrix.max() or 1))).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the spectrum on an axis that is logarithmic on both sides of zero."""
        ax = self._axes(ax)
        shares = self.eigenvalues / (np.abs(self.eigenvalues).sum() or 1)
        edges = np.arange(len(shares) + 1) + 0.5
        parts = [ax.stairs(part, edges, fill=True) for part in (shares.clip(min=0), shares.clip(max=0))]
        names = [
            f"{np.count_nonzero(shares > 0):,} positive",
            f"{np.count_nonzero(shares < 0):,} negative, {abs(shares[shares < 0].sum()):.1%} in all",
        ]
        ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(0.1 / len(shares))))
        ax.axhline(0, color="black", linewidth=0.6)
        ax.set(xlabel="Rank", ylabel="Eigenvalue, as a share of the absolute sum")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        legend(ax, parts, names, loc="upper right")
        return self
