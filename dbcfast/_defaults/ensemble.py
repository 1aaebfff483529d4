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
from .examples import Examples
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
    examples: Examples | None = None
    is_compact: bool = False

    @property
    def active(self) -> list[Member]:
        return self.members[self.idle :]

    @property
    def example_view(self) -> View:
        """A model of format 1 has only its prototypes to show."""
        return self.members[0].view if self.examples is None else self.examples.view

    @cached_property
    def derived(self) -> dict[str, Array]:
        """Results that are slow to derive. They are not saved, and a copy that learns more starts without them."""
        return {}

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
        if self.votes is None:
            return self.without_votes(scores)
        ballots = self.votes.ballots(objects.values, n_jobs)
        tally = self.votes.log_tally(ballots) if self.votes.is_input else np.zeros(1)
        return self.votes.with_repeats(self._fuse(scores, tally), ballots) + self._offsets

    def without_votes(self, scores: list[Array]) -> Array:
        return self._fuse(scores, np.zeros(1)) + self._offsets

    def _fuse(self, scores: list[Array], votes: Array) -> Array:
        assert self.fusion is not None
        inputs = [reading for some in scores for reading in readings(some)]
        return self.fusion(inputs + [votes] * (self.votes is not None and self.votes.is_input))

    @cached_property
    def _offsets(self) -> Array:
        return np.where(self.members[0].classifier.moments_.weights > 0, self.offsets, ABSENT)

    def extended(self, batches: Callable[[View], Batches]) -> Self:
        """A copy whose linear models have also learned some more rows."""
        return replace(self, members=[member.extended(batches(member.view)) for member in self.members])

    def compact(self) -> Self:
        return replace(self, members=[member.compact() for member in self.members], examples=None, is_compact=True)
