"""The pieces that decided a label, drawn on the series."""

from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from .._base import Array
from .._estimators.classifier import DissimilarityClassifier
from .._estimators.explanation import Explanation
from .._estimators.piece_matches import PieceMatch
from ._base import Display, as_text, legend


@dataclass
class PieceDisplay(Display):
    """A series in grey, and on it each deciding piece where it fits best. One that is lacking is dashed.

    A piece of which only the shape counts is drawn at the level and the size of its match, and a piece of differences
    as short slopes.
    """

    explanation: Explanation = field(repr=False)
    index: int = 0

    @classmethod
    def from_estimator(
        cls, estimator: DissimilarityClassifier, X: Any, index: int = 0, *, k: int = 3, ax: Axes | None = None
    ) -> Self:
        """Explain the series X under a fitted "series" classifier, and draw k pieces on the one at this position."""
        return cls(estimator.explain(X, k), index).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the picture."""
        why = self.explanation
        if why.pieces is None or why.rivals is None:
            raise ValueError("Only a model of metric='series', with a linear classifier, has pieces to show.")
        ax, matches = self._axes(ax), why.pieces[self.index]
        channels = {match.channel: match.series for match in matches}
        grounds = [
            ax.plot(series, color="0.55", linewidth=1, linestyle=dashes)[0]
            for series, dashes in zip(channels.values(), cycle(["-", ":", "-.", (0, (7, 2))]))
        ]
        self.lines_ = [
            ax.plot(*_drawn(match), marker=".", linewidth=2, linestyle="-" if match.is_near else "--")[0]
            for match in matches
        ]
        ax.set(xlabel="Step", ylabel="Value")
        as_text([ax.set_title(f"{why.labels[self.index]} rather than {why.rivals[self.index]}")])
        lines, labels = [*self.lines_, *grounds], [*matches, *(f"channel {channel}" for channel in channels)]
        # Padding in font sizes clears the axis label in axes of any height.
        legend(ax, lines, labels, fontsize="small", loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=4.5)
        return self


def _drawn(match: PieceMatch) -> tuple[Array, Array]:
    times = match.place + match.step * np.arange(len(match.values))
    here, after = (match.series.take(times + ahead, mode="clip") for ahead in (0, 1))
    window, values = after - here if match.of_differences else here, match.values
    if match.normalised:
        values = window.mean() + (values - values.mean()) * window.std() / (values.std() or 1)
    if not match.of_differences:
        return times, values
    gaps = np.full(len(times), np.nan)
    return np.column_stack([times, times + 1, gaps]).ravel(), np.column_stack([here, here + values, gaps]).ravel()
