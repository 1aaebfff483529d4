"""What the pictures share."""

from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

MOST_NAMED_CLASSES = 30


class Display:
    def _axes(self, ax: Axes | None) -> Axes:
        self.ax_ = plt.subplots(layout="constrained")[1] if ax is None else ax
        self.figure_ = self.ax_.figure
        return self.ax_


def as_text(texts: Iterable[Any]) -> None:
    """Users' names are text, even if they hold a $."""
    for text in texts:
        text.set(parse_math=False, usetex=False)


def legend(ax: Axes, handles: list[Any], names: Iterable[Any], **options: Any) -> None:
    # Labels are set afterwards, because older matplotlib drops those that start with an underscore.
    drawn = ax.legend(handles, [" "] * len(handles), **options)
    for text, name in zip(drawn.get_texts(), names, strict=True):
        text.set_text(str(name))
    as_text(drawn.get_texts())
