"""An explanation in words and tables, for a terminal, a notebook or a plot."""

import datetime as dt
import html
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

_MOST_OBJECTS, _MOST_REASONS, _MOST_SHOWN_CELLS = 10, 6, 4
_CELL_WIDTH, _OBJECT_WIDTH = 28, 60


class Reason(NamedTuple):
    """A part of an object's margin. Only a single column has a `column` number and a `value`."""

    name: str
    push: float
    value: str = ""
    column: int | None = None


type Table = list[list[str]]


def shown(value: Any, width: int = _CELL_WIDTH) -> str:
    """Any cell or object, on one short line."""
    if isinstance(value, float | np.floating):
        return "missing" if np.isnan(value) else f"{value:.0f}" if 1e4 <= abs(float(value)) < 1e15 else f"{value:.4g}"
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.item()
    if isinstance(value, np.ndarray):
        cells = ", ".join(shown(cell) for cell in value.flat[:_MOST_SHOWN_CELLS]) + ", ..." * (
            value.size > _MOST_SHOWN_CELLS
        )
        value = f"{' x '.join(map(str, value.shape))} values: {cells}"
    text = "" if value is None else str(value).removesuffix(" 00:00:00" * isinstance(value, dt.datetime))
    text = " ".join("".join(letter if letter.isprintable() else " " for letter in text[: 4 * width]).split())
    return (text if len(text) <= width else text[: width - 3] + "...") or "missing"


def heading(why: Any, i: int) -> str:
    label = shown(why.labels[i], _OBJECT_WIDTH)
    if why.margins is None:
        return label
    return f"{label} rather than {shown(why.rivals[i], _OBJECT_WIDTH)}, by log odds of {why.margins[i]:.2f}"


def reasons(why: Any, i: int, count: int = _MOST_REASONS) -> list[Reason]:
    """The columns that push an object's label most, and then the rest of its margin."""
    pushes, cells = (_dense_row(rows, i) for rows in (why.by_feature, why.feature_values))
    top = np.argsort(-np.abs(pushes), kind="stable")[: min(count, np.count_nonzero(pushes))].tolist()
    found = [Reason(shown(why.feature_names[j]), float(pushes[j]), shown(cells[j]), j) for j in top]
    if n_left := int(np.count_nonzero(pushes)) - len(top):
        found.append(Reason(f"({n_left:,} more column{'s' * (n_left > 1)})", float(pushes.sum() - pushes[top].sum())))
    votes = [] if why.votes is None else [Reason("(votes of near rows)", float(why.votes[i]))]
    return [*found, *votes, Reason("(a usual row)", why.feature_baselines[i] - sum(vote.push for vote in votes))]


def _dense_row(rows: Any, i: int) -> Any:
    return rows[[i]].toarray()[0] if sparse.issparse(rows) else rows[i]


def _tables(why: Any, i: int) -> list[Table]:
    """Each has a row of titles first."""
    tables, columns = [], []
    if why.by_feature is not None:
        found = reasons(why, i)
        tables.append([["column", "value", "pushes by"], *([r.name, r.value, f"{r.push:+.2f}"] for r in found)])
        columns = [reason.column for reason in found[:_MOST_SHOWN_CELLS] if reason.column is not None]
    if why.pieces is not None:
        tables.append([["deciding pieces"], *([str(match)] for match in why.pieces[i])])
    if why.similar is not None:
        tables.append(_similar(why, i, columns))
    return tables


def _similar(why: Any, i: int, columns: list[int]) -> Table:
    """Rows of a table are shown by the columns that pushed most."""
    objects, sides = why.similar[i], {}
    if why.similar_rows is None:
        sides["near prototype"] = list(map(str, why.nearest[i]))
    else:
        sides["similar training row"] = list(map(str, why.similar_rows[i]))
    if why.similar_labels is not None:
        sides["class"] = list(map(shown, why.similar_labels[i]))
    sides["dissimilarity"] = list(map(shown, why.similar_dissimilarities[i]))
    table = [[title, *cells] for title, cells in sides.items()]
    for title, cell_of in _ways_to_show(why, objects[0], columns):
        table.append([shown(title), *(cell_of(item) for item in objects)])
    return [list(row) for row in zip(*table, strict=True)]


def _ways_to_show(why: Any, example: Any, columns: list[int]) -> list[tuple[Any, Callable[[Any], str]]]:
    def by(key: Any) -> Callable[[Any], str]:
        return lambda row: shown(row.get(key, 0) if isinstance(row, dict) else row[key])

    is_named = isinstance(example, dict) and all(isinstance(key, str) for key in example) and example
    if is_named:
        keys = [why.feature_names[j] for j in columns if why.feature_names[j] in example]
        return [(key, by(key)) for key in keys or list(example)[:_MOST_SHOWN_CELLS]]
    if columns:
        return [(why.feature_names[j], by(j)) for j in columns]
    return [] if example is None else [("object", lambda item: shown(item, _OBJECT_WIDTH))]


def _rest(why: Any) -> list[str]:
    n = len(why) - _MOST_OBJECTS
    return [f"... and {n:,} more. Index the explanation to see them."] if n > 0 else []


def as_text(why: Any) -> str:
    paragraphs = []
    for i in range(min(len(why), _MOST_OBJECTS)):
        lines = [f"Object {i}: {heading(why, i)}"]
        for table in _tables(why, i):
            widths = [max(map(len, column)) for column in zip(*table, strict=True)]
            lines += ["  " + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in table] + [""]
        paragraphs.append("\n".join(lines).rstrip())
    return "\n\n".join(paragraphs + _rest(why))


def as_html(why: Any) -> str:
    def element(tag: str, text: str) -> str:
        return f'<{tag} style="text-align: left">{html.escape(text)}</{tag}>'

    parts = []
    for i in range(min(len(why), _MOST_OBJECTS)):
        parts.append(element("h4", f"Object {i}: {heading(why, i)}"))
        for table in _tables(why, i):
            rows = ("".join(element("td" if k else "th", cell) for cell in row) for k, row in enumerate(table))
            parts.append("<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>")
    # These classes stop notebooks from reading text between dollar signs as TeX.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts + [element("p", t) for t in _rest(why)])}</div>'
