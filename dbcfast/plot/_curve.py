"""The score against the number of prototypes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from .._base import Array
from .._base.parameters import check_choice
from ..evaluation import PrototypeCurve, prototype_curve
from ._base import N_COLOURS, Display, as_text, class_styles, legend, size_of

# In points, between the ticks.
_TICK_GAP = 30
_MOST_TICKS = 9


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
        check_choice(cost, "cost", ("prototypes", "time"))
        ax, curve = self._axes(ax, self.curve.names), self.curve
        costs = (curve.n_prototypes if cost == "prototypes" else 1e6 * curve.predict_seconds).mean(axis=2)
        self.lines_ = []
        # A few curves go on with the colours of the axes, which may hold others already.
        styles = [(None, "o")] * len(costs) if len(costs) <= N_COLOURS else zip(*class_styles(len(costs)), strict=True)
        for x, scores, (colour, marker) in zip(costs, curve.scores, styles, strict=True):
            mean, spread = scores.mean(axis=1), scores.std(axis=1)
            self.lines_ += ax.plot(x, mean, color=colour, marker=marker, markersize=4)
            ax.fill_between(x, mean - spread, mean + spread, color=self.lines_[-1].get_color(), alpha=0.15, linewidth=0)
        ax.set(xscale="log", ylabel=f"Cross-validated {curve.scoring.replace('_', ' ')}")
        ax.set_xlabel("Prototypes" if cost == "prototypes" else "Microseconds to predict one object")
        as_text([ax.yaxis.label])
        ax.xaxis.set(major_formatter=StrMethodFormatter("{x:g}"), minor_formatter=NullFormatter())
        ax.grid(alpha=0.3)
        legend(ax, self.lines_, curve.names, "lower right")
        if cost == "prototypes":
            ticks = np.unique(curve.sizes.clip(costs.min().round(), costs.max().round()))
        else:
            ticks = np.unique([float(f"{tick:.2g}") for tick in np.geomspace(costs.min(), costs.max(), 5)])
        ax.set_xticks(_spaced(ticks, max(_TICK_GAP / size_of(ax)[0], 1 / _MOST_TICKS)))
        return self


def _spaced(ticks: Array, share: float) -> list[float]:
    """From the largest down, those that lie this share of a logarithmic axis apart."""
    kept, factor = [ticks[-1]], (ticks[-1] / ticks[0]) ** share
    for tick in ticks[-2::-1]:
        if tick * factor <= kept[-1]:
            kept.append(tick)
    return kept[::-1]
