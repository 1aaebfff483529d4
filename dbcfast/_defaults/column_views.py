"""A table's column of text or of series gets the default for such objects, whose scores join the other features."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._base import Array
from .._base.memory import row_blocks
from .._base.model import Record
from .._base.progress import stage
from .._data.categories import Category
from .._data.cells import GAP, Cell, unpacked_series
from .._data.coder import folds_of_levels
from .._data.effects import N_FOLDS, Effects, unexplained
from .._data.objects import object_array
from .._data.sampling import draw, sample_sizes
from .._data.sequences import Series
from .._data.table import Table
from .._data.targets import Targets
from .._training.moments import ClassMoments
from .._training.training_set import TrainingSet
from .._training.view import View
from ..classifiers._ridge_path import RidgePath
from ..metrics import Metric, Pieces
from ..metrics._string_views import StringViews
from ..prototypes import RandomC
from .policies import Policy
from .series_policy import SeriesPolicy

# Rows and prototypes: of a trial, which text must pass, and of the model itself.
_TRIAL, _WHOLE = (800, 100), (5000, 500)
_FEWEST_OBJECTS, _MOST_SCORES = 10, 32
# Text with fewer distinct values than this, or than this share of the rows, is only a category.
_MANY_LEVELS, _DISTINCT_SHARE = 40, 0.2
# The share of the error that the effects of its words leave, which the model of a text must remove.
_TEXT_GAIN = 0.03


@dataclass
class ColumnView(Record):
    """The scores are the `effects` of a view's features less their `means`. A gap scores 0."""

    column: int
    view: View
    means: Array
    effects: Effects

    @stage(0.1)
    def scores(self, cells: Array, levels: list[Cell], training: bool, name: str) -> Array:
        scores, metric = np.zeros((len(levels), len(self.effects.classes))), self.view.metric
        filled = np.unique(cells[_filled_rows(cells, levels, isinstance(metric, Pieces), name)])
        for block in row_blocks(len(filled), 16 * len(self.view) + self.view.reference.row_bytes):
            some = [levels[cell] for cell in filled[block]]
            with _naming_rows(metric, cells, levels, name):
                objects = metric.read(_objects(some), name)
            features = self.view.features(self.view.measure(objects, 1)).fill() - self.means
            scores[filled[block]] = self.effects.scores(features, folds_of_levels(some) if training else None)
        return scores[cells]

    def for_new_rows(self) -> Self:
        return replace(self, effects=self.effects.for_new_rows())


def _filled_rows(cells: Array, levels: list[Cell], are_series: bool, name: str) -> Array:
    is_object = np.array([isinstance(level, bytes if are_series else str) and level != GAP for level in levels])
    if are_series and (is_stray := np.array([level != GAP for level in levels])[cells] & ~is_object[cells]).any():
        row = int(is_stray.argmax())
        raise ValueError(f"X has {reprlib.repr(levels[cells[row]])} in row {row}, but {name} holds series.")
    return np.flatnonzero(is_object[cells])


def _objects(levels: list[Cell]) -> Array:
    return object_array([unpacked_series(level) if isinstance(level, bytes) else level for level in levels])


@contextmanager
def _naming_rows(metric: Metric, cells: Array, levels: list[Cell], name: str) -> Iterator[None]:
    """After an error in some of a column's objects, read them all, so that it names the table's row."""
    try:
        yield
    except ValueError:
        rows = _filled_rows(cells, levels, isinstance(metric, Pieces), name)
        without_gaps = np.full_like(cells, cells[rows[0]])
        without_gaps[rows] = cells[rows]
        metric.check(_objects(levels)[without_gaps], name)
        raise


def _series_metric(series: Array, settings: TrainingSet) -> Pieces:
    """A column cannot be told its layout, so where `Pieces` would ask, it is (length, channels)."""
    (height, width), *others = {item.shape for item in series}
    is_first = None if others else 2 * height <= width and not Series.shorter_axis_is_smoother(series)
    return Pieces(channels_first=is_first, n_jobs=settings.n_jobs)


def learn_column_view(
    table: Table, targets: Targets, folds: Array, category: Category, settings: TrainingSet
) -> ColumnView | None:
    """None for a column that is no more than a category, or says nothing. `settings` lends its seed and threads."""
    (cells, levels), name = table.cells(category.column), table.column(category.column)
    are_series = any(isinstance(level, bytes) for level in levels)
    filled = _filled_rows(cells, levels, are_series, name)
    fewest = _FEWEST_OBJECTS if are_series else max(_MANY_LEVELS, _DISTINCT_SHARE * min(len(cells), _WHOLE[0]))
    if len(np.unique(cells[filled])) < fewest:
        return None
    for size, count in [_WHOLE] if are_series else [_TRIAL, _WHOLE]:
        own = targets.take(filled)
        rows = filled[draw(own.labels, sample_sizes(size, own.class_counts))]
        some = [levels[cell] for cell in cells[rows]]
        metric: Metric = _series_metric(_objects(some), settings) if are_series else StringViews(size == _WHOLE[0])
        with _naming_rows(metric, cells, levels, name):
            metric, (objects,) = metric._read_together({name: _objects(some)})
        with stage(0.4 if size == _WHOLE[0] else 0.1, "Learning a column"):
            data = TrainingSet.of_objects(
                metric.kind(objects), targets.take(rows), metric, settings.random, settings.n_jobs
            )
            policy = SeriesPolicy(count) if are_series else Policy(RandomC(count))
            found = _cross_fitted(category.column, policy, data, folds_of_levels(some))
        if found is None:
            return None
        column_view, scores = found
    if are_series:
        return column_view
    known = category.codes(cells[rows], levels, folds[rows])[:, 1:]
    left, before = (unexplained(some, data.targets) for some in (np.hstack([known, scores]), known))
    return column_view if left < (1 - _TEXT_GAIN) * before else None


def _cross_fitted(column: int, policy: Policy, data: TrainingSet, folds: Array) -> tuple[ColumnView, Array] | None:
    """The policy's model, solved again without each fold, and the rows' held-out scores."""
    if np.ptp(folds) == 0 or np.ptp(data.labels) == 0:
        return None
    weighted = policy.encoded(data)[1]
    assert isinstance(weighted, TrainingSet)
    member = policy.fit(weighted).members[0]
    features, ridge, held_out = weighted.batches(member.view).read(slice(None)), member.classifier, []
    for fold in range(N_FOLDS):
        moments = ClassMoments.of(features[folds != fold], data.targets.take(folds != fold))
        path = RidgePath.of(moments, ridge.penalty)
        held_out.append(path.basis @ path.weights(ridge.alpha_) / moments.divisor)
    means = features.mean(axis=0)
    effects = Effects.where_clear(np.array(held_out), features - means, data.targets, folds, _MOST_SCORES)
    if effects is None:
        return None
    return ColumnView(column, member.view, means, effects), effects.scores(features - means, folds)
