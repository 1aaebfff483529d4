"""What very many rare features say about the class, as a few numbers: the scores of a linear model.

A training row gets the scores of a model that has not seen it. Otherwise they would give its label away.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._base import Array
from .._base.memory import require_memory
from .._base.model import Record
from .targets import Targets

N_FOLDS = 5
_STEPS = 20
# A class's score is kept if it follows the held-out labels by this many standard errors.
_CLEAR = 2.5


@dataclass
class Effects(Record):
    """The scores are `rows @ weights`, one for each of `classes`. `held_out[k]` was learned without fold k."""

    weights: Array
    classes: Array
    held_out: Array | None = None

    @classmethod
    def learn(cls, rows: Any, targets: Targets, folds: Array, alpha: float, most: int) -> Self | None:
        """For sparse rows. It is None if they say nothing."""
        classes, wanted = _wanted(targets)
        purpose = f"A linear model of {rows.shape[1]:,} columns and {len(classes):,} classes"
        require_memory(8.0 * len(classes) * (12 * rows.shape[1] + 4 * rows.shape[0]), purpose, "Use fewer columns.")
        weights = targets.row_weights[:, None]
        held_out = np.array([_ridge(rows, wanted, weights * (folds != k)[:, None], alpha) for k in range(N_FOLDS)])
        return cls.where_clear(held_out, rows, targets, folds, most)

    @classmethod
    def where_clear(cls, held_out: Array, rows: Any, targets: Targets, folds: Array, most: int) -> Self | None:
        """Of each fold's weights for the last classes, those whose held-out scores clearly follow the labels."""
        classes, wanted = _wanted(targets)
        held_out = held_out[:, :, -len(classes) :]
        effects = cls(held_out.mean(axis=0), classes, held_out)
        scores = effects.scores(rows, folds)
        agreement = (scores - scores.mean(axis=0)) * wanted
        clarity = agreement.sum(axis=0) / np.sqrt(np.sum(scores**2, axis=0) * np.mean(wanted**2, axis=0) + 1e-300)
        kept = np.sort(np.argsort(-clarity, kind="stable")[: min(most, np.sum(clarity > _CLEAR))])
        return cls(effects.weights[:, kept], classes[kept], held_out[:, :, kept]) if len(kept) else None

    def scores(self, rows: Any, folds: Array | None) -> Array:
        """`folds` are given for training rows."""
        if folds is None or self.held_out is None:
            return rows @ self.weights
        scores = np.empty((rows.shape[0], len(self.classes)))
        for k, weights in enumerate(self.held_out):
            scores[folds == k] = rows[folds == k] @ weights
        return scores

    def for_new_rows(self) -> Self:
        return replace(self, held_out=None)


def _wanted(targets: Targets) -> tuple[Array, Array]:
    """The classes that get a score, and their centred indicators. Of two classes, one says it all."""
    classes = np.arange(int(targets.n_classes == 2), targets.n_classes)
    return classes, (targets.labels[:, None] == classes) - (targets.class_totals / targets.class_totals.sum())[classes]


def unexplained(scores: Array, targets: Targets) -> float:
    """The squared error of the labels that least squares on some scores leaves, for each degree of freedom."""
    inputs, wanted = np.column_stack([np.ones(len(scores)), scores]), _wanted(targets)[1]
    errors = wanted - inputs @ np.linalg.lstsq(inputs, wanted, rcond=None)[0]
    return float(np.sum(errors**2)) / max(1, len(inputs) - inputs.shape[1])


def _ridge(rows: Any, wanted: Array, weights: Array, alpha: float) -> Array:
    """Conjugate gradients, for all classes at once, preconditioned by the diagonal."""
    columns = rows.T
    diagonal = columns.power(2) @ weights + alpha
    residual = columns @ (wanted * weights)
    solution, direction = np.zeros_like(residual), residual / diagonal
    size = first_size = np.einsum("ij,ij->j", residual, direction) + 1e-300
    for _ in range(_STEPS):
        image = columns @ (weights * (rows @ direction)) + alpha * direction
        stride = size / (np.einsum("ij,ij->j", direction, image) + 1e-300)
        solution += stride * direction
        residual -= stride * image
        earlier, size = size, np.einsum("ij,ij->j", residual, residual / diagonal) + 1e-300
        if np.all(size <= 1e-5 * first_size + 1e-300):
            break
        direction = residual / diagonal + size / earlier * direction
    return solution
