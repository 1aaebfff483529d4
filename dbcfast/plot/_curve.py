"""The score against the number of prototypes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, ScalarFormatter

from ..evaluation import PrototypeCurve, prototype_curve
from ._base import Display, legend


@dataclass
class PrototypeCurveDisplay(Display):
    """The score against the number of prototypes, with a band of one standard deviation over the folds."""

    curve: PrototypeCurve

    @classmethod
    def from_data(cls, X: Any, y: Any, *, ax: Axes | None = None, **options: Any) -> Self:
        """Run `dbcfast.evaluation.prototype_curve` with these options, and draw the result."""
        return cls(prototype_curve(X, y, **options)).plot(ax)

    def plot(self, ax: Axes | None = None, *, cost: str = "prototypes") -> Self:
        """Draw the curve against the number of "prototypes", or against the "time" to predict one object."""
        if cost not in ("prototypes", "time"):
            raise ValueError(f"cost must be 'prototypes' or 'time', not {cost!r}.")
        ax, curve = self._axes(ax), self.curve
        costs = (curve.n_prototypes if cost == "prototypes" else 1e6 * curve.predict_seconds).mean(axis=2)
        self.lines_ = []
        for x, mean, spread in zip(costs, curve.scores.mean(axis=2), curve.scores.std(axis=2), strict=True):
            self.lines_ += ax.plot(x, mean, marker="o", markersize=4)
            ax.fill_between(x, mean - spread, mean + spread, color=self.lines_[-1].get_color(), alpha=0.15, linewidth=0)
        ax.set(xscale="log", ylabel=f"Cross-validated {curve.scoring.replace('_', ' ')}")
        ax.set_xlabel("Prototypes" if cost == "prototypes" else "Microseconds to predict one object")
        ax.set_xticks(curve.sizes if cost == "prototypes" else np.geomspace(costs.min(), costs.max(), 5).round(2))
        ax.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
        ax.grid(alpha=0.3)
        legend(ax, self.lines_, curve.names, loc="lower right")
        return self
