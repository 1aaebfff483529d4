"""The policy for a table under `metric="auto"`."""

import numbers
from functools import partial
from typing import Any

import numpy as np

from .._base import Array
from .._base.progress import stage
from .._data.encoder import Encoder
from .._data.encoding import learn_encoder
from .._data.table import Table
from .._training.data import TrainingData, sample_size
from .._training.training_set import TrainingSet
from .._training.view import View
from ..classifiers import LeaveOneOutRidge
from ..classifiers._base import class_weights
from ..metrics._embedded import Mapped
from ..metrics._norms import EUCLIDEAN
from .bases import with_each_multiquadric
from .column_views import learn_column_view
from .ensemble import Ensemble
from .map_learning import MOVED_PROTOTYPES, learn_maps, learn_space
from .members import Member, weighted
from .placing import blind_means
from .policies import VECTORS, VectorPolicy, all_objects
from .study import Study
from .table_views import Design, design

# Effects are cheap to learn, and rare levels need many rows: this many times the usual sample.
_MORE_FOR_EFFECTS = 20
# With fewer rows, moved prototypes would learn single labels, and mislead leave-one-out.
_ROWS_FOR_A_MOVED_PROTOTYPE = 2.5
# A category with more levels and words than this is free text.
_MOST_TERMS = 300


class TablePolicy(VectorPolicy):
    """For a table under `metric="auto"`: its features are encoded, and metrics are learned on them."""

    sources: Array

    def encoded(self, data: TrainingData) -> tuple[Encoder | None, TrainingData]:
        size = sample_size(data.n_features)
        encoder = data.sample(size).apply(_learn_encoder)
        if encoder.coder.has_effects and len(data) > size:
            size = _MORE_FOR_EFFECTS * (size if encoder.coder.dense is None else sample_size(None))
            encoder = data.sample(size).apply(_learn_encoder)
        self.sources = encoder.sources
        columns = _interpolable(encoder, data.n_features)
        data = data.converted(partial(encoder, training=True), len(self.sources), EUCLIDEAN)
        return encoder.for_new_rows(), self._without_made_rows(data, columns, len(encoder.matches))

    def fit(self, data: TrainingData) -> Ensemble:
        budget = int(self.prototypes) if isinstance(self.prototypes, numbers.Integral) else None
        if not (self._judges_itself and self.chooses_prototypes and (budget is None or budget > MOVED_PROTOTYPES)):
            return super().fit(data)
        found = self._with_study(data, partial(_design, sources=self.sources, budget=budget), budget or 0)
        if isinstance(found, Design):
            return found.fit(data)
        return self._fit_view(weighted(LeaveOneOutRidge(), self.class_weight), found, data)

    def _with_study(self, data: TrainingData, learn: Any, least_rows: int = 0) -> Any:
        assert data.classes is not None
        weights = class_weights(self.class_weight, data.classes, data.class_totals)
        run = partial(_on_study, learn=learn, class_counts=data.class_counts, class_weights=weights)
        size = max(least_rows, sample_size(data.n_features))
        # A study's cost is bounded, but training reads every row.
        with stage(0.9 * min(1, size / len(data)) ** 0.4):
            return data.sample(size).apply(run)

    def _under_metric(self, data: TrainingData) -> TrainingData:
        return data.under_fitted(Mapped(self._with_study(data, learn_maps)[0]))

    def _view_with(self, data: TrainingData, count: int) -> View:
        return self._with_study(data, partial(_smooth_view, count=count), count)

    def _rivals(self, ridge: LeaveOneOutRidge, view: View, data: TrainingData) -> list[Member]:
        return with_each_multiquadric(ridge, view, len(data))


def _learn_encoder(sample: TrainingSet) -> Encoder:
    assert isinstance(sample.collection, Table)
    return learn_encoder(sample.collection, sample.targets, partial(learn_column_view, settings=sample))


def _interpolable(encoder: Encoder, n_columns: int | None) -> Array | None:
    """The features without the effects of categories, which differ by fold even where a level was copied.

    None means all. No oversampler makes free text or series, so their scores may stay to show that rows are real.
    """
    coder, columns = encoder.coder, np.flatnonzero(encoder.picks < (n_columns or 0))
    has_objects = coder.models or any(len(category.terms) > _MOST_TERMS for category in coder.categories)
    return None if has_objects or coder.dense is not None or len(columns) in (0, len(encoder.picks)) else columns


def _on_study(sample: TrainingSet, learn: Any, class_counts: Array, class_weights: Array | None) -> Any:
    return learn(Study.of(sample, class_counts, class_weights))


def _smooth_view(study: Study, count: int) -> View:
    if count <= min(MOVED_PROTOTYPES, len(study.data) / _ROWS_FOR_A_MOVED_PROTOTYPE):
        linear_map, prototypes = learn_space(study, count)
        return View(Mapped(linear_map), prototypes)
    linear_map, data = learn_maps(study)[0], study.data
    if count >= len(data):
        return View(Mapped(linear_map), all_objects(data))
    return View(Mapped(linear_map), blind_means(data, count, 4, coordinates=linear_map(data.objects)))


def _design(study: Study, sources: Array, budget: int | None) -> Design | View:
    """With too few rows to judge by, there is just one view."""
    return design(study, sources, budget) if study.can_learn else _smooth_view(study, budget or VECTORS)
