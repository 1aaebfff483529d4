"""How the default classifier reads dissimilarities: the radial basis functions among which leave-one-out chooses."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import clone

from .._base import Array
from .._base.memory import require_memory
from .._base.model import Record
from .._search.dissimilarities import Dissimilarities
from .._training.batches import Batches, LocalBatches, even_shares, sampled_rows
from .._training.view import Prototypes, View
from ..classifiers import LeaveOneOutRidge
from ..metrics import Metric
from .members import Member

# The multiquadric's width, as a share of a typical distance. A sharp one acts like d, and a blunt one like d ** 2.
SHARP, BLUNT = 0.15, 1.5
_PLAIN_RIDGE_SHARE, _JITTER = 0.1, 1e-3
# No dissimilarity counts for more than this many times a large one of an object that lies far out, but not alone.
_CEILING, _WILD_CEILING, _FEWEST_FOR_A_CEILING = 4.0, 1.25, 10
_SCALE_ROWS = 2000
_RIDGE_MATRICES = 8
_MANY, _PILOT_ROWS, _PILOT_COLUMNS, _NEARLY_AS_GOOD = 1000, 1200, 400, 1.05
# A few hundred prototypes cover a wider kernel better.
_WIDENING = 1.3


@dataclass
class KernelPenalty(Record):
    """A view's penalty matrix, as an array that is derived again rather than saved."""

    view: View

    @classmethod
    def known(cls, view: View, matrix: Array) -> Self:
        penalty = cls(view)
        penalty.matrix = matrix
        return penalty

    @cached_property
    def matrix(self) -> Array:
        return penalty_of(self.view, self.view.reference.against(self.view.prototypes.objects, 1).fill())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.matrix.copy() if copy else self.matrix, dtype)

    def __repr__(self) -> str:
        return f"<kernel of {len(self.view):,} prototypes>"


class KernelView(NamedTuple):
    """A view, and `penalty_of` it."""

    view: View
    penalty: Array


def _require_room_for_ridge(count: int) -> None:
    purpose = f"A ridge regression on {count:,} prototypes"
    require_memory(_RIDGE_MATRICES * 8.0 * count**2, purpose, "Use fewer prototypes.")


def _large_values(block: Array, _: object) -> list[Array]:
    """Each row's median, and a value near its largest. It is a list so that batches add up."""
    return [np.quantile(block[:, :: 1 + block.shape[1] // 256], [0.5, 0.9], axis=1, method="lower").astype(float)]


def usual_and_ceiling(batches: Batches) -> tuple[float, float]:
    """A usual dissimilarity, and the most that one may count for. A few wild objects change neither."""
    _require_room_for_ridge(batches.n_columns)
    middles, larges = np.hstack(batches.total(_large_values, even_shares(batches, _SCALE_ROWS)))
    if not larges.max() < np.inf:
        return 1.0, np.inf
    ceiling = 0.0
    if min(len(larges), batches.n_columns) > _FEWEST_FOR_A_CEILING:
        ceiling = _CEILING * float(np.quantile(larges, 0.97, method="lower"))
        # Wild objects should count as merely the farthest of the others.
        ceiling = _WILD_CEILING * float(larges[larges <= ceiling].max()) if larges.max() > ceiling else ceiling
    usual = float(np.minimum(middles, ceiling or np.inf).mean()) or float(larges.max()) or 1.0
    return usual, ceiling or np.inf


def with_each_basis(ridge: LeaveOneOutRidge, view: View, batches: Batches) -> list[Member]:
    """For objects that are not vectors: exp(-2 d / usual d), d and d ** 2."""
    usual, ceiling = usual_and_ceiling(batches)
    widths = {"exponential": usual / 2, "linear": usual, "square": usual}
    views = [replace(view, basis=basis, width=width, ceiling=ceiling) for basis, width in widths.items()]
    return [Member(own, clone(ridge)) for own in (_promising(ridge, views, batches) if len(view) > _MANY else views)]


def _promising(ridge: LeaveOneOutRidge, views: list[View], batches: Batches) -> list[View]:
    """The bases that a model of fewer rows and prototypes does not rule out. A whole one costs the cube of its size."""
    block, targets = sampled_rows(batches, even_shares(batches, _PILOT_ROWS))
    D, losses = Dissimilarities.of_table(np.ascontiguousarray(block[:, :: len(views[0]) // _PILOT_COLUMNS]), 1), []
    for view in views:
        losses.append(clone(ridge).fit_batches(LocalBatches.of_rows(view.features(D).fill(), targets)).loss_)
    return [view for view, loss in zip(views, losses, strict=True) if not loss > _NEARLY_AS_GOOD * min(losses)]


def with_each_multiquadric(ridge: LeaveOneOutRidge, view: View, n_rows: int) -> list[Member]:
    """For vectors under a learned map. With many rows, the sharp multiquadric can mimic the blunt one."""
    choices = [SHARP, BLUNT] if n_rows < 1000 else [SHARP]
    kernels = [multiquadric_view(view.metric, view.prototypes, bluntness) for bluntness in choices]
    return [Member(kernel.view, clone(ridge).set_params(penalty=KernelPenalty.known(*kernel))) for kernel in kernels]


def multiquadric_view(metric: Metric, prototypes: Prototypes, bluntness: float = SHARP) -> KernelView:
    _require_room_for_ridge(len(prototypes))
    view = View(metric, prototypes, "multiquadric")
    view.width, penalty = width_and_penalty(view.reference.against(prototypes.objects, 1).fill(), bluntness)
    return KernelView(view, penalty)


def exponential_view(metric: Metric, prototypes: Prototypes) -> KernelView:
    """For a metric that was learned on the scale of its kernel."""
    # Past the ceiling, features would be so small that their products are subnormal, and slow.
    view = View(metric, prototypes, "exponential", _WIDENING, ceiling=30.0)
    return KernelView(view, KernelPenalty(view).matrix)


def penalty_of(view: View, between_prototypes: Array) -> Array:
    """The penalty under which a ridge regression on a view approximates kernel ridge regression."""
    if view.basis == "multiquadric":
        return _multiquadric_penalty(between_prototypes, view.width)
    penalty = view.features(Dissimilarities.of_table(between_prototypes, 1)).fill().astype(np.float64)
    if view.basis is None:
        return _centred_penalty(penalty, _JITTER)
    penalty.flat[:: len(penalty) + 1] += _JITTER
    return penalty


def width_and_penalty(between_prototypes: Array, bluntness: float) -> tuple[float, Array]:
    """The width h of the features sqrt((d / h) ** 2 + 1), and the penalty matrix for their weights."""
    some = between_prototypes[:: 1 + len(between_prototypes) ** 2 // 10_000]
    width = bluntness * float(np.median(some[some > 0])) if some.any() else 1.0
    return width, _multiquadric_penalty(between_prototypes, width)


def _multiquadric_penalty(between_prototypes: Array, width: float) -> Array:
    features = np.square(between_prototypes / width, dtype=np.float64)
    features += 1
    return _centred_penalty(np.sqrt(features, out=features), _PLAIN_RIDGE_SHARE)


def _centred_penalty(features: Array, plain_share: float) -> Array:
    """For conditionally negative definite features, from their matrix among the prototypes, which is overwritten.

    Negated and centred, that is a kernel. With it as the penalty, the ridge is Nystroem's approximation to kernel
    ridge regression. A share of the plain ridge is added.
    """
    means = features.mean(axis=0)
    penalty = np.subtract(means + means[:, None], features, out=features)
    penalty.flat[:: len(penalty) + 1] += plain_share * (penalty.diagonal().mean() or 1)
    return penalty
