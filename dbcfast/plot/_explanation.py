"""The columns that pushed one label, as bars."""

from dataclasses import dataclass, field
from typing import Any, Self

from matplotlib.axes import Axes

from .._base.parameters import check_count
from .._base.wrappers import transformed, unwrap
from .._estimators.classifier import DissimilarityClassifier
from .._estimators.explanation import Explanation
from .._estimators.telling import reasons
from ._base import Display, as_text, font_for, letters_in, make_room, room_beside, shortened, size_of, title_rivals


@dataclass
class ExplanationDisplay(Display):
    """A bar for each column that pushes an object's label most, with its value. All bars add up to the log odds."""

    explanation: Explanation = field(repr=False)
    index: int = 0
    n_columns: int = 10

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, index: int = 0, *, n_columns: int = 10, ax: Axes | None = None
    ) -> Self:
        """Explain the rows X under a fitted classifier, which may be in a pipeline or a search, and draw this one."""
        before, model = unwrap(estimator, DissimilarityClassifier)
        return cls(model.explain(transformed(X, before), 1), index, n_columns).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the picture."""
        if self.explanation.by_feature is None:
            raise ValueError("This explanation has no `by_feature` to draw. Print it for the similar objects.")
        why = self.explanation[self.index]
        found = reasons(why, 0, check_count(self.n_columns, "n_columns"))
        ax = self._axes(ax, [f"{reason.name} = {reason.value}" for reason in found])
        colours = ["0.6" if reason.column is None else "C0" if reason.push > 0 else "C3" for reason in found]
        self.bars_ = ax.barh(range(len(found)), [reason.push for reason in found], color=colours)
        font = font_for(size_of(ax)[1] / len(found))
        room = letters_in(room_beside(ax), font) - max(len(reason.value) for reason in found)
        names = shortened([reason.name for reason in found], room)
        labels = [f"{name} = {own.value}" if own.value else name for name, own in zip(names, found, strict=True)]
        ax.set_yticks(range(len(found)), labels, fontsize=font)
        as_text(ax.get_yticklabels())
        ax.bar_label(self.bars_, fmt="%+.2f", padding=2, fontsize=0.85 * font)
        ax.axvline(0, color="0.2", linewidth=0.8)
        ax.use_sticky_edges = False
        ax.margins(x=0.35)
        ax.set(ylim=(len(found) - 0.4, -0.6), xlabel=f"Log odds, {sum(reason.push for reason in found):.2f} in all")
        make_room(ax)
        title_rivals(ax, why)
        return self
