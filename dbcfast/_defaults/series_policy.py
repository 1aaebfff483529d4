"""The policies for series under `Pieces`."""

import numbers
from typing import Any

from sklearn.base import clone

from .._base.progress import stage
from .._data.objects import object_array
from .._training.data import TrainingData
from .._training.view import Prototypes, View
from ..classifiers import LeaveOneOutRidge
from ..metrics._pieces import PieceDistances, Pieces
from .bases import KernelPenalty, penalty_of
from .members import Member
from .policies import Policy, all_objects, is_auto

# Up to the first number, all series are prototypes.
_ALL_SERIES, _DRAWN_SERIES = 1500, 1000


def settled(metric: Pieces, estimator: Any, *, classifies: bool) -> Pieces:
    """The metric, with what it leaves open taken from the estimator. A count of prototypes is one of pieces."""
    count = estimator.prototypes if isinstance(estimator.prototypes, numbers.Integral) else None
    defaults = {"n_pieces": count, "random_state": estimator.random_state, "n_jobs": estimator.n_jobs}
    own = {name: value for name, value in metric.get_params().items() if value is not None}
    wants_pieces = not classifies and (count is not None or is_auto(estimator.prototypes))
    return (PieceDistances if wants_pieces else Pieces)(**defaults | own)


class SeriesPolicy(Policy):
    """The dissimilarity is conditionally negative definite, so the default classifier is a kernel ridge regression."""

    def view(self, data: TrainingData) -> View:
        if not self.chooses_prototypes:
            return super().view(data)
        count = len(data) if len(data) <= _ALL_SERIES else _DRAWN_SERIES
        count = count if is_auto(self.prototypes) else min(count, int(self.prototypes))
        return View(data.metric, data.sample(count).apply(all_objects))

    def _rivals(self, ridge: LeaveOneOutRidge, view: View, data: TrainingData) -> list[Member]:
        series, metric = view.prototypes.objects, view.metric
        assert isinstance(metric, Pieces)
        with stage(0.3 * len(series) / len(data), "Measuring"):
            between = metric.bind(series, series, None, metric.n_jobs).fill_with_progress()
        penalty = KernelPenalty.known(view, penalty_of(view, between)) if between.any() else None
        return [Member(view, clone(ridge).set_params(penalty=penalty))]


class PiecePolicy(Policy):
    """For the transformer."""

    def view(self, data: TrainingData) -> View:
        assert isinstance(data.metric, PieceDistances)
        pieces = data.metric.pieces_
        values = object_array([pieces.in_own_units(k) for k in range(pieces.count)])
        return View(data.metric, Prototypes(values, None, pieces.sources[: pieces.count]))
