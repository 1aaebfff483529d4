"""Prototypes among their objects."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle

from .._base import Array
from .._data.targets import encode_labels
from ._base import (
    MOST_NAMED_CLASSES,
    N_COLOURS,
    Display,
    as_text,
    class_styles,
    font_for,
    legend,
    letters_in,
    shortened,
    size_of,
)
from ._projection import Space

_AXIS_LETTERS = 30


@dataclass
class PrototypeDisplay(Display):
    """Prototypes over a 2-D view of the objects, coloured by class."""

    points: Array
    labels: Array | None
    prototype_points: Array
    prototype_labels: Array | None
    axis_names: tuple[str, str]

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any = None, *, ax: Axes | None = None) -> Self:
        """Draw a fitted estimator's or selector's prototypes over the objects X.

        Two features are drawn as they are. Other objects are placed by classical scaling of their dissimilarities,
        for which a given matrix must be the one that was fitted. For a pipeline or a search, X is what its `fit` took.
        """
        space = Space.of(estimator, X, y)
        points, prototype_points, axis_names = space.in_a_plane()
        labels = None if y is None else np.take(*encode_labels(y, len(points), min_classes=1))
        return cls(points, labels, prototype_points, space.estimator.prototype_labels_, axis_names).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the objects as dots, and the prototypes as outlined diamonds. Many classes also differ in shape."""
        known = [labels for labels in (self.labels, self.prototype_labels) if labels is not None]
        classes = np.unique(np.concatenate(known)) if known else np.empty(0)
        named = classes if len(classes) <= MOST_NAMED_CLASSES else classes[:0]
        ax, (colours, markers) = self._axes(ax, named), class_styles(len(classes))
        has_shapes, n_prototypes = len(named) > N_COLOURS, len(self.prototype_points)

        def scatter(points: Array, labels: Array | None, otherwise: str, **style: Any) -> PathCollection:
            codes = None if labels is None else np.searchsorted(classes, labels)
            drawn = ax.scatter(points[:, 0], points[:, 1], c=otherwise if codes is None else colours[codes], **style)
            if has_shapes and codes is not None:
                shapes = [shape.get_path().transformed(shape.get_transform()) for shape in map(MarkerStyle, markers)]
                drawn.set_paths([shapes[code] for code in codes])
            return drawn

        self.scatter_ = scatter(self.points, self.labels, "grey", s=9, alpha=0.4, linewidths=0)
        # Many prototypes must not hide the objects, nor their outlines their colours.
        area = float(np.clip(0.05 * np.prod(size_of(ax)) / n_prototypes, 10, 45))
        outlined = {"s": area, "marker": "D", "edgecolors": "black", "linewidths": 0.1 * np.sqrt(area)}
        self.prototype_scatter_ = scatter(self.prototype_points, self.prototype_labels, "white", **outlined)
        handles = [Line2D([], [], color=colours[k], marker=markers[k], linestyle="") for k in range(len(named))]
        marker = "o" if has_shapes else "D"
        handles.append(Line2D([], [], color="white", markeredgecolor="black", marker=marker, linestyle=""))
        across, up = shortened(self.axis_names, max(_AXIS_LETTERS, letters_in(min(size_of(ax)), font_for())))
        as_text([ax.set_xlabel(across), ax.set_ylabel(up)])
        legend(ax, handles, [*named, f"{n_prototypes:,} prototypes"], "beside")
        return self
