"""Decide what each column of a training table holds, and learn its `Encoder`."""

import re
from typing import Any

import numpy as np
from scipy import sparse

from .._base import Array
from .categories import Category, level_name
from .cells import GAP
from .effects import Effects
from .encoder import Encoder, folds_of, numbers_in, rare_part, row_keys
from .repeats import Repeats
from .table import Table
from .targets import Targets

_CYCLES = {"day": 86_400.0, "week": 7 * 86_400.0, "year": 365.2425 * 86_400.0}
# A column is of numbers if at most this share of its cells is other text.
_STRAY_SHARE = 0.05
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|idx|key|uuid)$|^id[\W_]|^unnamed: \d+$|^row.?(number|no)$)|[a-z]I[Dd]$")
# A sparse matrix with more columns than this is wide. Those that are mostly zero then act through their effects.
_NARROW, _SPARSE_ALPHA = 512, 1.0


def learn_encoder(table: Table, targets: Targets) -> Encoder:
    """Copies of a row count as one, with their weight."""
    keys = row_keys(table)
    repeats = Repeats.of(keys, targets)
    splits_repeats = repeats.are_observations
    folds = folds_of(keys, splits_repeats)
    if not splits_repeats:
        table, targets, folds = table.take(repeats.rows), repeats.targets, folds[repeats.rows]
    targets = Targets(targets.labels, targets.classes, targets.row_weights / targets.row_weights.mean())
    encoder = Encoder(*np.empty((3, 0)), [], np.empty(0), [], [], [], splits_repeats=splits_repeats)  # type: ignore[arg-type,call-arg]
    if sparse.issparse(table.values) and table.values.shape[1] > _NARROW:
        _learn_sparse(encoder, table.values, targets, folds)
    else:
        _learn_columns(encoder, table, targets, folds)
    _choose_features(encoder, table, encoder.codes(table, folds, lenient=True), targets)
    return encoder


def _learn_sparse(encoder: Encoder, rows: Any, targets: Targets, folds: Array) -> None:
    uses = np.bincount(rows.indices[rows.data != 0], minlength=rows.shape[1])
    commonest = np.argsort(-uses, kind="stable")[:_NARROW]
    encoder.dense = np.sort(commonest[: max(1, np.sum(2 * uses[commonest] > rows.shape[0]))])
    uses[encoder.dense] = 0
    encoder.rare = np.flatnonzero(uses)
    if len(encoder.rare):
        encoder.effects = Effects.learn(rare_part(rows, encoder.rare), targets, folds, _SPARSE_ALPHA, targets.n_classes)


def _learn_columns(encoder: Encoder, table: Table, targets: Targets, folds: Array) -> None:
    for j in sorted(table.levels):
        codes, levels = table.cells(j)
        sizes = np.bincount(codes, minlength=len(levels))
        n_words = sum(size for size, level in zip(sizes, levels, strict=True) if isinstance(level, str) and level)
        n_filled = len(codes) - (sizes[levels.index(GAP)] if GAP in levels else 0)
        if j in table.categories or n_words > _STRAY_SHARE * n_filled:
            encoder.categories.append(Category.learn(j, codes, levels, targets, folds))
        elif n_filled == 0 or any(isinstance(level, str) and level for level in levels):
            encoder.lenient.append(j)
    for j in sorted(set(table.dates) - {category.column for category in encoder.categories}):
        times = numbers_in(table, j, lenient=True)
        times = times[~np.isnan(times)]
        # Dates without a time of day are all within an hour of one phase, even if summer time moves them.
        has_hours = len(times) and np.ptp((times - times[0] + 43_200) % 86_400) > 3600
        periods = [period for name, period in _CYCLES.items() if has_hours or name != "day"]
        encoder.cycles += [(j, period) for period in periods if len(times) and np.ptp(times) > 1.5 * period]


def _choose_features(encoder: Encoder, table: Table, codes: Any, targets: Targets) -> None:
    assert targets.classes is not None
    codes = codes.toarray() if sparse.issparse(codes) else np.asarray(codes, np.float64)
    columns = range(table.values.shape[1]) if encoder.dense is None else encoder.dense.tolist()
    titles = {j: f"x{j}" if table.names is None else str(table.names[j]) for j in columns}
    described = list(titles.items())
    for j, effects in [*((c.column, c.effects) for c in encoder.categories), (-1, encoder.effects)]:
        classes = targets.classes[effects.classes] if effects else []
        described += [(j, f"{titles.get(j, 'rare columns')}: effect on {name}") for name in classes]
    cycle_names = {period: name for name, period in _CYCLES.items()}
    for j, period in encoder.cycles:
        described += [(j, f"{titles[j]}: {wave} of the {cycle_names[period]}") for wave in ("sine", "cosine")]

    gaps = np.isnan(codes)
    n_gaps, skipped = gaps.sum(axis=0), {category.column for category in encoder.categories}
    if table.names is not None and len(table.names) > 1:
        skipped |= {j for j, title in titles.items() if _ID_NAME.search(title) and _are_serial_numbers(codes[:, j])}
    plain = [pick for pick in range(codes.shape[1]) if pick not in skipped]
    # Each feature: its code, what fills a gap, the value that it indicates, and its name.
    features = [(pick, _middle(codes[:, pick][~gaps[:, pick]]), np.nan, described[pick][1]) for pick in plain]
    flagged = [pick for pick in plain if pick < len(titles) and 1 < n_gaps[pick] < len(codes)]
    features += [(pick, np.inf, np.inf, f"{described[pick][1]}=missing") for pick in flagged]
    for category in encoder.categories:
        title = titles[category.column]
        features += [(category.column, -1, k, f"{title}={level_name(cell)}") for k, cell in enumerate(category.common)]
    # The classifier needs some feature, even if no column says anything.
    picks, fills, matches, names = zip(*(features or [(0, -1, np.inf, "nothing")]), strict=True)
    encoder.picks, encoder.fills, encoder.matches = (
        np.array(picks),
        np.array(fills, float),
        np.array(matches[len(plain) :]),
    )
    encoder.names, encoder.sources = list(names), np.array([described[pick][0] for pick in picks])
    if encoder.dense is None:
        encoder.lenient += [j for j in titles if n_gaps[j] == len(codes) or j in skipped]


def _middle(values: Array) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2]) if len(values) else 0.0


def _are_serial_numbers(values: Array) -> bool:
    return bool(len(np.unique(values)) == len(values) and not (values % 1).any())
