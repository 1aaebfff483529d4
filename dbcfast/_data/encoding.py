"""Decide what each column of a training table holds, and learn its `Encoder`."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from .._base import Array
from .categories import Category, level_name
from .cells import GAP, LARGEST_EXACT
from .coder import Coder, ColumnModel, folds_of, numbers_in, rare_part, row_keys
from .effects import Effects
from .encoder import Encoder
from .known_cells import KnownCells
from .repeats import Repeats
from .table import Table
from .targets import Targets

_CYCLES = {"day": 86_400.0, "week": 7 * 86_400.0, "year": 365.2425 * 86_400.0}
# A column is of numbers if at most this share of its cells is other text.
STRAY_SHARE = 0.05
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|idx|key|uuid)$|^id[\W_]|^unnamed: \d+$|^row.?(number|no)$)|[a-z]I[Dd]$")
# A sparse matrix with more columns than this is wide. Those that fill at most this share of its rows then act through
# their effects.
_NARROW, _COMMON, _SPARSE_ALPHA = 512, 0.2, 1.0


# From a table, its targets and folds, and one of its columns as a category, to a model of that column if one pays.
type LearnModel = Callable[[Table, Targets, Array, Category], ColumnModel | None]


def learn_encoder(table: Table, targets: Targets, learn_model: LearnModel) -> Encoder:
    """Copies of a row count as one, with their weight."""
    keys = row_keys(table)
    repeats = Repeats.of(keys, targets)
    splits_repeats = repeats.are_observations
    folds = folds_of(keys, splits_repeats)
    if not splits_repeats:
        table, targets, folds = table.take(repeats.rows), repeats.targets, folds[repeats.rows]
    targets = Targets(targets.labels, targets.classes, targets.row_weights / targets.row_weights.mean())
    coder = Coder([], [], table.dates, [], splits_repeats=splits_repeats)
    if sparse.issparse(table.values) and table.values.shape[1] > _NARROW:
        _learn_sparse(coder, table.values, targets, folds)
    else:
        _learn_columns(coder, table, targets, folds)
        coder.models = list(filter(None, (learn_model(table, targets, folds, own) for own in coder.categories)))
    return _with_features(coder, table, coder(table, folds, lenient=True), targets)


def _learn_sparse(coder: Coder, rows: Any, targets: Targets, folds: Array) -> None:
    uses = np.bincount(rows.indices[rows.data != 0], minlength=rows.shape[1])
    commonest = np.argsort(-uses, kind="stable")[:_NARROW]
    coder.dense = np.sort(commonest[: max(1, np.sum(uses[commonest] > _COMMON * rows.shape[0]))])
    uses[coder.dense] = 0
    coder.rare = np.flatnonzero(uses)
    if len(coder.rare):
        coder.effects = Effects.learn(rare_part(rows, coder.rare), targets, folds, _SPARSE_ALPHA, targets.n_classes)


def _learn_columns(coder: Coder, table: Table, targets: Targets, folds: Array) -> None:
    for j in sorted(table.levels):
        codes, levels = table.cells(j)
        sizes = np.bincount(codes, minlength=len(levels))
        n_words = sum(size for size, level in zip(sizes, levels, strict=True) if isinstance(level, str) and level)
        n_filled = len(codes) - (sizes[levels.index(GAP)] if GAP in levels else 0)
        if any(isinstance(level, bytes) for level in levels):
            coder.categories.append(Category(j, [], []))
        elif j in table.categories or n_words > STRAY_SHARE * n_filled:
            coder.categories.append(Category.learn(j, codes, levels, targets, folds))
        elif n_filled == 0 or any(isinstance(level, str) and level for level in levels):
            coder.lenient.append(j)
    for j in sorted(set(table.dates) - {category.column for category in coder.categories}):
        times = numbers_in(table, j, lenient=True)
        times = times[~np.isnan(times)]
        # Dates without a time of day are all within an hour of one phase, even if summer time moves them.
        has_hours = len(times) and np.ptp((times - times[0] + 43_200) % 86_400) > 3600
        periods = [period for name, period in _CYCLES.items() if has_hours or name != "day"]
        coder.cycles += [(j, period) for period in periods if len(times) and np.ptp(times) > 1.5 * period]


def _described(coder: Coder, table: Table, classes: Array) -> list[tuple[int, str]]:
    """For each code, its column and its name."""
    columns = range(table.values.shape[1]) if coder.dense is None else coder.dense.tolist()
    titles = {j: f"x{j}" if table.names is None else table.names[j] for j in columns}
    described = list(titles.items())
    for j, effects in [*((category.column, category.effects) for category in coder.categories), (-1, coder.effects)]:
        if effects is not None:
            described += [
                (j, f"{titles.get(j, 'rare columns')}: effect on {name}") for name in classes[effects.classes]
            ]
    cycle_names = {period: name for name, period in _CYCLES.items()}
    for j, period in coder.cycles:
        described += [(j, f"{titles[j]}: {wave} of the {cycle_names[period]}") for wave in ("sine", "cosine")]
    for model in coder.models:
        described += [
            (model.column, f"{titles[model.column]}: likeness to {name}") for name in classes[model.effects.classes]
        ]
    return described


def _with_features(coder: Coder, table: Table, codes: Any, targets: Targets) -> Encoder:
    assert targets.classes is not None
    codes = codes.toarray() if sparse.issparse(codes) else codes
    sources, titles = zip(*_described(coder, table, targets.classes), strict=True)
    n_columns, gaps = table.values.shape[1] if coder.dense is None else len(coder.dense), np.isnan(codes)
    n_gaps, skipped = gaps.sum(axis=0), {category.column for category in coder.categories}
    if table.names is not None and n_columns > 1:
        skipped |= {j for j in range(n_columns) if _ID_NAME.search(titles[j]) and _are_serial_numbers(codes[:, j])}
    if coder.dense is None:
        coder.lenient += [j for j in range(n_columns) if n_gaps[j] == len(codes) or j in skipped]
    plain = [pick for pick in range(codes.shape[1]) if pick not in skipped]
    # Each feature: its code, what fills a gap, the value that it indicates, and its name.
    features = [(pick, _middle(codes[:, pick][~gaps[:, pick]]), np.nan, titles[pick]) for pick in plain]
    flagged = [pick for pick in plain if pick < n_columns and 1 < n_gaps[pick] < len(codes)]
    features += [(pick, np.inf, np.inf, f"{titles[pick]}=missing") for pick in flagged]
    for category in coder.categories:
        j = category.column
        features += [(j, -1, k, f"{titles[j]}={level_name(level)}") for k, level in enumerate(category.common)]
    # The classifier needs some feature, even if no column says anything.
    picks, fills, matches, names = map(list, zip(*(features or [(0, -1, np.inf, "nothing")]), strict=True))
    return Encoder(
        coder,
        np.array(picks),
        np.array(fills, float),
        np.array(matches[len(plain) :]),
        names,
        np.take(sources, picks),
        table.names,
        KnownCells.of(table, coder.categories),
    )


def _middle(values: Array) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2]) if len(values) else 0.0


def _are_serial_numbers(values: Array) -> bool:
    """Floats may have merged the longest."""
    return bool((len(np.unique(values)) == len(values) or values.min() > LARGEST_EXACT) and not (values % 1).any())
