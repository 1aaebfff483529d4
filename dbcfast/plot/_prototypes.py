"""Prototypes among their objects."""

from dataclasses import dataclass
from typing import Any, Self

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .._base import Array
from .._data.targets import encode_labels
from ._base import MOST_NAMED_CLASSES, Display, as_text, legend
from ._projection import project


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
        for which a given matrix must be the one that was fitted.
        """
        points, prototype_points, axis_names = project(estimator, X, y)
        labels = None if y is None else np.take(*encode_labels(y, len(points), min_classes=1))
        return cls(points, labels, prototype_points, estimator.prototype_labels_, axis_names).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the objects as dots, and the prototypes as outlined diamonds."""
        ax = self._axes(ax)
        known = [labels for labels in (self.labels, self.prototype_labels) if labels is not None]
        classes = np.unique(np.concatenate(known)) if known else np.empty(0)
        n = len(classes)
        palette = plt.get_cmap("tab10" if n <= 10 else "tab20" if n <= 20 else "turbo")
        colours = palette(np.arange(n) if n <= 20 else np.linspace(0, 1, n))

        def colour(labels: Array | None, otherwise: str) -> Any:
            return otherwise if labels is None else colours[np.searchsorted(classes, labels)]

        (x, y), (prototype_x, prototype_y) = self.points.T, self.prototype_points.T
        self.scatter_ = ax.scatter(x, y, c=colour(self.labels, "grey"), s=9, alpha=0.4, linewidths=0)
        self.prototype_scatter_ = ax.scatter(
            prototype_x,
            prototype_y,
            c=colour(self.prototype_labels, "white"),
            s=np.clip(4000 / len(self.prototype_points), 10, 45),
            marker="D",
            edgecolors="black",
            linewidths=0.7,
        )
        ax.set(xlabel=self.axis_names[0], ylabel=self.axis_names[1])
        as_text([ax.xaxis.label, ax.yaxis.label])
        named = classes if n <= MOST_NAMED_CLASSES else classes[:0]
        handles = [Line2D([], [], color=colours[k], marker="o", linestyle="") for k in range(len(named))]
        handles.append(Line2D([], [], color="white", markeredgecolor="black", marker="D", linestyle=""))
        names = [*named, f"{len(self.prototype_points):,} prototypes"]
        legend(ax, handles, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, ncols=1 + len(named) // 18)
        return self
