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
from ._base import (
    MOST_NAMED_CLASSES,
    N_COLOURS,
    Display,
    as_text,
    font_for,
    legend,
    letters_in,
    make_room,
    room_beside,
    shortened,
    size_of,
)
from ._projection import Space

_MOST_OBJECTS = 2000
# Names of up to so many letters may stand on end.
_SHORT_NAME = 8
# In points, with its numbers and its label.
_COLOUR_BAR = 50


@dataclass
class DissimilarityMatrixDisplay(Display):
    """A square matrix with its rows and columns sorted by class. Tight classes show as dark blocks."""

    matrix: Array
    classes: Array
    class_sizes: Array

    @classmethod
    def from_matrix(cls, D: Any, y: Any, *, ax: Axes | None = None) -> Self:
        """Sort and draw D, for example `pairwise(X)`. Beyond 2,000 objects, evenly spaced ones are drawn."""
        matrix = as_square(D)
        order, classes, sizes = _by_class(y, len(matrix))
        return cls(matrix[np.ix_(order, order)], classes, sizes).plot(ax)

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any, *, ax: Axes | None = None) -> Self:
        """Draw the matrix of the objects X under the metric of a fitted estimator, pipeline or search."""
        space = Space.of(estimator, X, y)
        order, classes, sizes = _by_class(y, len(space))
        return cls(space.among(order), classes, sizes).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the matrix. The colours span the 1st to the 99th percentile, so that outliers do not flatten them."""
        ax = self._axes(ax, self.classes)
        low, high = np.percentile(self.matrix, [1, 99])
        # Layout engines misplace long names beside axes of a fixed aspect.
        self.im_ = ax.imshow(self.matrix, vmin=low, vmax=high, aspect="auto")
        edges = np.cumsum(self.class_sizes) - 0.5
        for edge in edges[:-1] if len(edges) <= MOST_NAMED_CLASSES else []:
            ax.axhline(edge, color="white", linewidth=0.6 if len(edges) <= N_COLOURS else 0.3)
            ax.axvline(edge, color="white", linewidth=0.6 if len(edges) <= N_COLOURS else 0.3)
        ax.set(xlabel="Class of the prototype", ylabel="Class of the object")
        self._name_classes(ax, edges - self.class_sizes / 2)
        ax.figure.colorbar(self.im_, ax=ax, label="Dissimilarity", extend="both", fraction=0.08, pad=0.03)
        make_room(ax)
        return self

    def _name_classes(self, ax: Axes, middles: Array) -> None:
        """Names that do not fit side by side are numbered, and the columns get only the numbers."""
        width, height = size_of(ax)
        names, shares = [str(name) for name in self.classes], middles / len(self.matrix)
        gap, longest = np.diff(shares).min(initial=1), max(map(len, names))
        font, width = font_for(height * gap), width - _COLOUR_BAR
        rows = columns = names
        if longest > max(_SHORT_NAME, letters_in(0.8 * width * gap, font)):
            room = room_beside(ax) - _COLOUR_BAR / 2
            font = font if letters_in(room, font) > longest + 5 else min(font, 0.75 * font_for())
            columns = [str(k + 1) for k in range(len(names))]
            brief = shortened(names, letters_in(room, font) - 5)
            rows = [f"{name}  ({number})" for name, number in zip(brief, columns, strict=True)]
        width *= 1 - min(0.7, max(map(len, rows)) / max(1, letters_in(width, font)))
        on_end = max(map(len, columns)) >= letters_in(width * gap, font)
        for axis, texts, length, angle in ((ax.xaxis, columns, width, 90 * on_end), (ax.yaxis, rows, height, 0)):
            # Where even the smallest letters would overlap, the larger classes keep their names.
            named: list[int] = []
            size = min(font, font_for(length * gap))
            for k in np.argsort(-self.class_sizes, kind="stable").tolist():
                if all(length * abs(shares[other] - shares[k]) >= 0.9 * size for other in named):
                    named.append(k)
            named.sort()
            axis.set_ticks(middles[named], [texts[k] for k in named], fontsize=size, rotation=angle)
            as_text(axis.get_ticklabels())


def _by_class(y: Any, n_objects: int) -> tuple[Array, Array, Array]:
    """The rows to draw, sorted by class, with the classes and how many rows each has."""
    classes, codes = encode_labels(y, n_objects, min_classes=1)
    members = [rows[:: -(-n_objects // _MOST_OBJECTS)] for rows in members_by_class(codes)]
    return np.concatenate(members), classes, np.array([len(rows) for rows in members])


@dataclass
class SpectrumDisplay(Display):
    """The eigenvalues of the doubly centred matrix. Negative ones show that no Euclidean space can hold it."""

    eigenvalues: Array

    @classmethod
    def from_matrix(cls, D: Any, *, ax: Axes | None = None) -> Self:
        """Draw `dbcfast.diagnostics.eigenvalue_spectrum` of a square matrix, relative to its largest value."""
        matrix = as_square(D)
        return cls(eigenvalue_spectrum(matrix / (matrix.max() or 1))).plot(ax)

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any = None, *, ax: Axes | None = None) -> Self:
        """The same for up to 2,000 of the objects X, under the metric of a fitted estimator, pipeline or search."""
        space = Space.of(estimator, X, y)
        return cls.from_matrix(space.among(space.evenly(_MOST_OBJECTS)), ax=ax)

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
        legend(ax, parts, names, "upper right")
        return self
