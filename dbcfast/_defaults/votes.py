"""The labels of the nearest training rows: detail that is too fine for a few hundred prototypes.

Votes are used twice. Their logs are an input of the fusion, which is judged on rows that are really new. And where
training rows come in repeats, a row that is such a repeat takes after them, as far as held-out repeats bear that out.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from .._base import Array
from .._base.model import Record
from .._data.dense import as_floats
from .._data.targets import Targets
from ..classifiers._scores import softmax
from ..metrics._curved import CITY_BLOCK, Curved
from ..metrics._reference import Reference
from .study import Study

_VOTERS, _MOST_OWN = 10, 30
_MOST_STEPS = np.iinfo(np.int16).max
# A vote falls off as exp(-d / width), and the width is this share of a usual distance to the nearest row.
_WIDTH = 0.25
# Every class starts with the vote of a row at that usual distance.
_FLOOR = np.exp(-1 / _WIDTH)
# For repeats: the shares of that width to choose from, the first for exact copies alone, and how many votes the
# model's own opinion may be worth.
_REPEAT_WIDTHS, _MODEL_VOTES = np.append(1e-9, 3.0 ** np.arange(-5, 1)), 3.0 ** np.arange(-5, 4)


class Ballots(NamedTuple):
    """For each object, its nearest training rows' distances, labels and weights."""

    gaps: Array
    labels: Array
    weights: Array

    def tally(self, width: float, n_classes: int) -> Array:
        cells = self.labels + n_classes * np.arange(len(self.gaps))[:, None]
        votes = self.weights * np.exp(self.gaps / np.float64(-width))
        return np.bincount(cells.ravel(), votes.ravel(), len(cells) * n_classes).reshape(len(cells), -1)


@dataclass
class Votes(Record):
    """`heights` are the voting rows under `metric`, in whole `step`s, which halves their size.

    Without a `repeat_width`, repeats get no special say.
    """

    metric: Curved
    heights: Array
    labels: Array
    weights: Array
    n_classes: int
    width: float = 1.0
    is_input: bool = False
    repeat_width: float | None = None
    model_votes: float = 1.0
    step: float | None = None

    @classmethod
    def judged(cls, metric: Curved, study: Study, rows: Array) -> tuple[Self, Ballots, Ballots]:
        """The votes of a study's rows. Some rows' ballots without their groups, and without one copy of themselves."""
        data, groups, weights = study.data, study.groups, study.data.targets.row_weights / study.unit
        heights = metric.embed(as_floats(data.objects), data.n_jobs)
        step, labels = float(np.abs(heights).max()) / _MOST_STEPS or 1.0, data.labels.astype(np.int32)
        heights = np.rint(heights / step)
        votes = cls(metric, heights.astype(np.int16), labels, weights, len(study.offsets), step=step)
        k = min(_VOTERS + min(int(np.bincount(groups.numbers).max()), _MOST_OWN), len(data))
        gaps, nearest = votes._reference.against(heights[rows], data.n_jobs).nearest(k)
        of_group = (groups.numbers[nearest] == groups.numbers[rows, None]) * groups.left_out[nearest] / study.unit
        of_copy = (nearest == rows[:, None]) * (weights / groups.copies)[nearest]
        as_new, as_repeat = (weights[nearest] - removed for removed in (of_group, of_copy))
        for left in (as_new, as_repeat):
            left[(left < 1e-9 * weights[nearest]) | (np.cumsum(left > 0, axis=1) > _VOTERS)] = 0
        apart = np.where((as_new > 0) & (gaps > 0), gaps, np.inf).min(axis=1)
        if apart.min() < np.inf:
            votes.width = _WIDTH * float(np.median(apart[apart < np.inf]))
        return votes, Ballots(gaps, data.labels[nearest], as_new), Ballots(gaps, data.labels[nearest], as_repeat)

    def learn_repeats(self, as_new: Ballots, as_repeat: Ballots, chances: Array, cases: Targets) -> float:
        """Choose how repeats count, and return the log loss that this saves. The model gave the labels `chances`.

        It must serve both if the cases are new and if they are repeats, since either may be true of later rows.
        """
        losses = np.zeros((len(_REPEAT_WIDTHS), len(_MODEL_VOTES)))
        for gaps, labels, weights in (as_new, as_repeat):
            for row, share in zip(losses, _REPEAT_WIDTHS, strict=True):
                votes = weights * np.exp(gaps / np.float64(-share * self.width))
                own, total = np.sum(votes * (labels == cases.labels[:, None]), axis=1), votes.sum(axis=1)
                mixed = (own + _MODEL_VOTES[:, None] * chances) / (total + _MODEL_VOTES[:, None])
                row -= np.log(mixed) @ cases.row_weights
        # A wider reach touches more new rows, and must clearly pay.
        losses[1:] *= 1.005
        width, prior = np.unravel_index(losses.argmin(), losses.shape)
        self.repeat_width, self.model_votes = float(_REPEAT_WIDTHS[width] * self.width), float(_MODEL_VOTES[prior])
        return float(-2 * np.log(chances) @ cases.row_weights - losses.min()) / len(cases)

    @cached_property
    def _reference(self) -> Reference:
        return CITY_BLOCK.prepare(self.heights.astype(np.float32))

    def ballots(self, X: Array, n_jobs: int | None) -> Ballots:
        heights = self.metric.embed(as_floats(X), n_jobs)
        heights = heights if self.step is None else np.rint(heights / self.step)
        gaps, nearest = self._reference.against(heights, n_jobs).nearest(_VOTERS)
        return Ballots(gaps, self.labels[nearest], self.weights[nearest])

    def log_tally(self, ballots: Ballots) -> Array:
        """The input for the fusion."""
        return np.log(ballots.tally(self.width, self.n_classes) + _FLOOR)

    def with_repeats(self, logits: Array, ballots: Ballots) -> Array:
        if self.repeat_width is None:
            return logits
        return np.log(softmax(logits) + ballots.tally(self.repeat_width, self.n_classes) / self.model_votes + 1e-300)
