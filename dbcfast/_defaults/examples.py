"""Real training objects that a model keeps, to show beside a new object and to tell how remote that is."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from .._base import Array
from .._base.model import Record
from .._data.encoder import Encoder
from .._data.objects import Objects
from .._data.targets import Targets
from .._data.written import Written
from .._search.dissimilarities import Dissimilarities
from .._training.batches import even_shares
from .._training.data import TrainingData
from .._training.training_set import TrainingSet
from .._training.view import View
from ..metrics import Metric
from ..metrics._embedded import Mapped
from ..metrics._linear_map import LinearMap
from .study import Study, distinct

# Vectors are kept up to this many bytes, within these numbers of rows.
_KEPT_BYTES, _FEWEST_KEPT, _MOST_KEPT = 8_000_000, 300, 5000
_HELD_OUT = 1000
# An object's remoteness is its mean dissimilarity to so many examples. Its own copies are sought among the most.
_NEAREST, _MOST_COPIES = 2, 20
_ROUNDING, _FARTHEST = 1e-6, 1e6


@dataclass
class Examples(Record):
    """They are the prototypes of `view`. `remoteness` is that of training objects without themselves, sorted."""

    view: View
    remoteness: Array
    written: Written | None = None
    # Training rows have held-out effects. A copy of one would have these features instead.
    as_new: Array | None = None

    @classmethod
    def of(cls, data: TrainingData, first: View, keeps_rows: bool) -> Self:
        """A sample of vectors, if rows may be kept. Else, and for objects that cost more to measure, the prototypes."""
        if keeps_rows and first.metric.continuous:
            return cls(*data.apply(partial(_of_vectors, metric=first.metric)))
        view = first.without_basis()
        batches = data.batches(view)
        return cls(view, np.sort(np.concatenate(batches.total(_of_block, even_shares(batches, _HELD_OUT)))))

    def keep_cells(self, X: Any) -> None:
        kept = self.view.prototypes
        if kept.indices is None:
            return
        written = Written.of(X, kept.indices)
        # Clean numbers are their own features, and are saved once.
        if all(type(cells) is np.ndarray for cells in (written.blocks[0], kept.objects)):
            written.blocks = [kept.objects] if np.array_equal(written.blocks[0], kept.objects) else written.blocks
        self.written = written

    def encode_as_new(self, given: TrainingSet, encoder: Encoder) -> None:
        assert self.view.prototypes.indices is not None
        rows = np.searchsorted(given.rows_in_whole(np.arange(len(given))), self.view.prototypes.indices)
        table: Any = given.collection.take(rows)
        self.as_new = encoder(table, lenient=True).values

    def novelty(self, objects: Objects, n_jobs: int | None) -> Array:
        gaps = self.view.measure(objects, n_jobs).nearest(_n_nearest(len(self.view)))[0]
        return np.searchsorted(self.remoteness, gaps.mean(axis=1, dtype=np.float64)) / len(self.remoteness)


def _n_nearest(n_examples: int) -> int:
    return min(_NEAREST, max(1, n_examples - 1))


def _of_vectors(sample: TrainingSet, metric: Metric) -> tuple[View, Array]:
    sample = sample.sample(int(np.clip(_KEPT_BYTES // sample.collection.row_bytes, _FEWEST_KEPT, _MOST_KEPT)))
    if isinstance(metric, Mapped):
        # The learned map has drawn the training rows together, and is blind to what tells none of their classes apart.
        study = Study.of(sample, sample.class_counts, None)
        metric, sample = Mapped(_alert(study.scalings[1])), study.data.part(study.leaders)
    else:
        sample = distinct(sample)[0]
    view = View(metric, sample.take_from_whole(np.arange(len(sample))))
    held_out = sample.collection.take(slice(None, None, 1 + len(sample) // _HELD_OUT))
    return view, np.sort(_without_copies(view.measure(held_out, sample.n_jobs)))


def _alert(scaling: LinearMap) -> LinearMap:
    """The scaling, but wild values and constant features count."""
    scale = np.where(np.isinf(scaling.scale), np.abs(scaling.centre).clip(1), scaling.scale)
    with np.errstate(over="ignore"):
        return LinearMap(scaling.centre, scale, bounds=scaling.centre + np.outer([-_FARTHEST, _FARTHEST], scale))


def _of_block(block: Array, targets: Targets) -> list[Array]:
    """It is a list so that batches add up."""
    return [_without_copies(Dissimilarities.of_table(block))[targets.row_weights > 0]]


def _without_copies(D: Dissimilarities) -> Array:
    """Each training object's remoteness from the examples that are not itself."""
    gaps = D.nearest(min(_MOST_COPIES, D.shape[1]))[0].astype(np.float64)
    n_copies = np.sum(gaps <= _ROUNDING * np.median(gaps[:, -1]), axis=1, keepdims=True)
    places = n_copies + np.arange(_n_nearest(D.shape[1]))
    return np.take_along_axis(gaps, places.clip(max=gaps.shape[1] - 1), axis=1).mean(axis=1)
