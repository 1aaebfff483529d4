"""Everything that a fitted classifier predicts with."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .._base import Array
from .._base.model import Record
from .._data.objects import Objects
from .._training.batches import Batches
from .._training.view import View
from ..classifiers._base import ABSENT
from ..classifiers._scores import answer
from .fusion import Fusion, readings
from .members import Member
from .votes import Votes


@dataclass
class Ensemble(Record):
    """One member that answers by itself, or several on the same prototypes and a fusion of their scores.

    The first member describes the model, even where it is `idle` because the others do as well without it.
    """

    members: list[Member]
    fusion: Fusion | None = None
    votes: Votes | None = None
    idle: bool = False
    # Added to the fused log probabilities, for class weights.
    offsets: Array | float = 0.0

    @property
    def active(self) -> list[Member]:
        return self.members[self.idle :]

    @property
    def is_linear(self) -> bool:
        return all(member.is_linear for member in self.members)

    def row_bytes(self, objects: Objects) -> int:
        copies = 1 if self.fusion is None else 2 * len(self.members)
        return copies * max(member.row_bytes(objects) for member in self.members)

    def answer(self, method: str, objects: Objects, n_jobs: int | None) -> Array:
        """The result of the scikit-learn method of that name."""
        first = self.members[0]
        if self.fusion is None:
            return first.answer(method, first.features(objects, n_jobs))
        scores = [member.ridge_scores(member.features(objects, n_jobs)) for member in self.active]
        return answer(method, self.fused(scores, objects, n_jobs), first.classifier.classes_)

    def fused(self, scores: list[Array], objects: Objects, n_jobs: int | None) -> Array:
        """Log probabilities, up to a constant for each row, from the active members' ridge scores."""
        assert self.fusion is not None
        inputs = [reading for some in scores for reading in readings(some)]
        if self.votes is None:
            return self.fusion(inputs) + self._offsets
        ballots = self.votes.ballots(objects.values, n_jobs)
        if self.votes.is_input:
            inputs.append(self.votes.log_tally(ballots))
        return self.votes.with_repeats(self.fusion(inputs), ballots) + self._offsets

    @cached_property
    def _offsets(self) -> Array:
        return np.where(self.members[0].classifier.moments_.weights > 0, self.offsets, ABSENT)

    def extended(self, batches: Callable[[View], Batches]) -> Self:
        """A copy whose linear models have also learned some more rows."""
        return replace(self, members=[member.extended(batches(member.view)) for member in self.members])
