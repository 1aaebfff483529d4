"""How the default classifier reads dissimilarities: the radial basis functions among which leave-one-out chooses."""

from dataclasses import replace

import numpy as np
from sklearn.base import clone

from .._base import Array
from .._training.batches import Batches
from .._training.view import View
from ..classifiers import LeaveOneOutRidge
from .members import Member

# The multiquadric's width, as a share of a typical distance. A sharp one acts like d, and a blunt one like d ** 2.
SHARP, BLUNT = 0.15, 1.5
_PLAIN_RIDGE_SHARE = 0.1


def with_each_basis(ridge: LeaveOneOutRidge, view: View, batches: Batches) -> list[Member]:
    """For objects that are not vectors: exp(-2 d / mean d), d and d ** 2."""
    total, count = batches.total(lambda block, _: np.array([block.mean(axis=1, dtype=float).sum(), len(block)]))
    mean = float(total / count) or 1.0
    widths = {"exponential": mean / 2, "linear": mean, "square": mean}
    return [Member(replace(view, basis=basis, width=width), clone(ridge)) for basis, width in widths.items()]


def with_each_multiquadric(ridge: LeaveOneOutRidge, view: View, n_rows: int) -> list[Member]:
    """For vectors under a learned map. With many rows, the sharp multiquadric can mimic the blunt one."""
    between = view.reference.against(view.prototypes.objects, 1).fill()
    choices = [width_and_penalty(between, bluntness) for bluntness in ([SHARP, BLUNT] if n_rows < 1000 else [SHARP])]
    return [
        Member(replace(view, basis="multiquadric", width=width), clone(ridge).set_params(penalty=penalty))
        for width, penalty in choices
    ]


def width_and_penalty(between_prototypes: Array, bluntness: float) -> tuple[float, Array]:
    """The width h of the features sqrt((d / h) ** 2 + 1), and the penalty matrix for their weights.

    The features are conditionally negative definite, so their negated, centred matrix among the prototypes is a
    kernel. With it as the penalty, the ridge is Nystroem's approximation to kernel ridge regression.
    """
    distances = between_prototypes.astype(np.float64)
    apart = distances[distances > 0]
    width = bluntness * float(np.median(apart[:: 1 + len(apart) // 10_000])) if len(apart) else 1.0
    features = np.sqrt((distances / width) ** 2 + 1)
    means = features.mean(axis=0)
    penalty = means + means[:, None] - features
    penalty[np.diag_indices_from(penalty)] += _PLAIN_RIDGE_SHARE * penalty.diagonal().mean()
    return width, penalty
