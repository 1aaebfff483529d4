"""What the pictures share: their axes, and users' names fitted to the room there. Sizes are in points."""

import math
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from .._base import Array

MOST_NAMED_CLASSES, N_COLOURS = 30, 10
_SMALLEST_FONT = 6.0
# No name is cut to fewer letters than the first, and a figure of our own has room for the second.
_FEWEST_LETTERS, _MOST_LETTERS = 16, 80
# In font sizes: the width of a usual letter, the height of a line, and the width of a legend's handle and gaps.
_LETTER, _LINE, _HANDLE = 0.56, 1.3, 4.0
# A legend inside the axes may cover these shares of their width and height, and one outside may take these.
_INSIDE, _OUTSIDE = (0.7, 0.4), (0.45, 0.4)
# What figures leave free around their axes, to the left, below, to the right and above.
_MARGINS = np.array([45.0, 35.0, 5.0, 15.0])
# The most that axes give up on each of those sides, so that some of them always remains.
_MOST_CEDED = np.array([0.48, 0.6, 0.48, 0.2])


class Display:
    def _axes(self, ax: Axes | None, names: Iterable[Any] = ()) -> Axes:
        """The caller's axes, or those of a new figure, which is larger for many or long names."""
        if ax is None:
            lengths = [len(str(name)) for name in names]
            longest, is_many = min(max(lengths, default=0), _MOST_LETTERS), len(lengths) > 2 * N_COLOURS
            scale = 1 + 0.3 * is_many
            size = np.multiply(plt.rcParams["figure.figsize"], [scale + max(0, longest - _FEWEST_LETTERS) / 60, scale])
            ax = plt.subplots(figsize=size, layout="constrained")[1]
        self.ax_, self.figure_ = ax, ax.figure
        return ax


def size_of(ax: Axes) -> Array:
    """The width and the height that the axes were given."""
    return np.array(ax.get_position(original=True).size) * ax.figure.bbox.size * 72 / ax.figure.dpi


def room_beside(ax: Axes) -> float:
    """The width that names may take from the axes: a share, or all that a square picture would leave."""
    width, height = size_of(ax)
    return float(max(_OUTSIDE[0] * width, width - height))


def font_for(line_height: float = math.inf) -> float:
    """The usual font size, or a smaller one for lines that are this far apart."""
    return float(min(plt.rcParams["font.size"], max(_SMALLEST_FONT, line_height / _LINE)))


def letters_in(width: float, font: float) -> int:
    return int(width / (_LETTER * font))


def as_text(texts: Iterable[Any]) -> None:
    """Users' names are text, even if they hold a $."""
    for text in texts:
        text.set(parse_math=False, usetex=False)


def shortened(names: Iterable[Any], letters: int) -> list[str]:
    """Names cut to about so many letters. Those that differ still do: each keeps the part that tells it from others."""
    texts, letters = [str(name) for name in names], max(letters, _FEWEST_LETTERS)
    cut = {text: _cut(text, set(texts) - {text}, letters) for text in texts}
    brief = list(cut.values())
    unique = {text: own if brief.count(own) == 1 else f"{own} #{k + 1}" for k, (text, own) in enumerate(cut.items())}
    return [unique[text] for text in texts]


def _cut(text: str, others: set[str], letters: int) -> str:
    if len(text) <= letters:
        return text
    # The most letters with which another name starts too.
    shared = max((sum(takewhile(bool, map(eq, text, other, strict=False))) for other in others), default=0)
    if shared < letters - 3:
        return text[: letters - 1] + "…"
    # The head, and then the word in which it differs, with as much before that as fits.
    word = text[shared:].split(" ")[0][: letters // 3]
    head, stop = letters // 3, min(len(text), shared + max(1, len(word)))
    end = "…" * (stop < len(text))
    return f"{text[:head]}…{text[max(head, stop - (letters - head - 1 - len(end))) : stop]}{end}"


def title_rivals(ax: Axes, why: Any) -> None:
    """Name the label and the rival of the one object that is explained."""
    width = size_of(ax)[0]
    label, rival = shortened([why.labels[0], why.rivals[0]], letters_in(width, font_for()) - 12)
    is_long = len(label) + len(rival) + 13 > letters_in(width, 1.2 * font_for())
    title = f"{label}\nrather than {rival}" if is_long else f"{label} rather than {rival}"
    as_text([ax.set_title(title, {"fontsize": font_for()} if is_long else None)])


def class_styles(count: int) -> tuple[Array, list[str]]:
    """A colour and a marker for each class. The eye tells about ten colours apart, so each ten get another marker."""
    if count > MOST_NAMED_CLASSES:
        return plt.get_cmap("turbo")(np.linspace(0, 1, count)), ["o"] * count
    picks = {"tab10": np.arange(10), "tab20b": np.arange(0, 20, 2), "tab20": np.arange(1, 20, 2)}
    return np.vstack([plt.get_cmap(name)(own) for name, own in picks.items()])[:count], [
        "o^s"[k // N_COLOURS] for k in range(count)
    ]


def legend(ax: Axes, handles: Sequence[Any], names: Iterable[Any], place: str) -> None:
    """A legend "beside" the axes, "below" them, or at one of matplotlib's places inside if it is small enough."""
    texts, (width, height), font = [str(name) for name in names], size_of(ax), font_for()
    longest = max(map(len, texts))
    covers = (longest * _LETTER + _HANDLE) * font / width, len(texts) * _LINE * font / height
    options: dict[str, Any] = {"labelspacing": 0.3, "handletextpad": 0.5, "columnspacing": 1.0}
    if place == "below":
        font = min(0.85 * font, font_for(min(_OUTSIDE[1] * height / len(texts), _LINE * font / covers[0])))
        # Padding in font sizes clears the axis label in axes of any height.
        options |= {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 3.8 * font_for() / font}
    elif place != "beside" and np.all(np.less_equal(covers, _INSIDE)):
        options["loc"] = place
    else:
        n_columns = math.ceil(len(texts) * _LINE * _SMALLEST_FONT / (1.05 * height))
        room = room_beside(ax) / n_columns
        # Letters shrink a little to show long names whole, and further only to show the least of them.
        whole, least = (room / (_LETTER * min(longest, most) + _HANDLE / 2) for most in (longest, _FEWEST_LETTERS))
        font = min(max(whole, 0.75 * font), least)
        font = font_for(min(_LINE * font, height / math.ceil(len(texts) / n_columns)))
        texts = shortened(texts, 1 + letters_in(room - _HANDLE * font / 2, font))
        options |= {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False, "ncols": n_columns}
        options |= {"handlelength": 1.2, "borderaxespad": 0.2, "borderpad": 0.2}
    as_text(ax.legend(handles, texts, fontsize=font, **options).get_texts())
    if "bbox_to_anchor" in options:
        make_room(ax)


def make_room(ax: Axes) -> None:
    """Shrink the axes so that what hangs on them stays in their own place, unless the figure lays itself out."""
    if ax.figure.figure.get_layout_engine() is not None or (whole := ax.get_tightbbox()) is None:
        return
    own, place, is_in_layout = ax.bbox, ax.get_position(original=True), ax.get_in_layout()
    overhangs = np.subtract(whole.extents, own.extents) * [-1, -1, 1, 1] - _MARGINS * ax.figure.dpi / 72
    left, below, right, above = (overhangs / np.tile(ax.figure.bbox.size, 2)).clip(
        0, np.tile(place.size, 2) * _MOST_CEDED
    )
    ax.set_position((place.x0 + left, place.y0 + below, place.width - left - right, place.height - below - above))
    # A later `tight_layout` must still see these axes.
    ax.set_in_layout(is_in_layout)
