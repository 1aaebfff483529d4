"""How many prototypes a scheme may keep, in all and in each class."""

import numbers
from typing import ClassVar

import numpy as np

from .._base import Array
from .._base.parameters import check_count
from .._data.sampling import apportion
from .._training.training_set import TrainingSet
from ._base import Selector


def total_budget(n_prototypes: float, n_objects: int) -> int:
    """The count that a count or a fraction stands for, capped by the number of objects."""
    if isinstance(n_prototypes, numbers.Integral):
        return min(check_count(n_prototypes, "n_prototypes"), n_objects)
    if not (isinstance(n_prototypes, numbers.Real) and 0 < n_prototypes <= 1):
        raise ValueError(f"n_prototypes must be a count or a fraction in (0, 1], not {n_prototypes!r}.")
    return max(1, round(float(n_prototypes) * n_objects))


class BudgetSelector(Selector):
    """Base class of the schemes that keep a set number of prototypes."""

    n_prototypes: float
    per_class: int | None
    # Whether the first k prototypes for a large budget are those for a budget of k.
    nested: ClassVar[bool] = False

    def quotas(self, data: TrainingSet) -> list[tuple[Array, int]]:
        """Each class's members, with its share of the budget."""
        members = data.members()
        sizes = np.array([len(rows) for rows in members])
        if self.per_class is None:
            counts = apportion(total_budget(self.n_prototypes, len(data)), sizes)
        else:
            counts = np.minimum(sizes, check_count(self.per_class, "per_class"))
        return list(zip(members, counts.tolist(), strict=True))

    def draw_by_class(self, data: TrainingSet) -> Array:
        """Each class's share of the budget, at random."""
        return np.concatenate([data.random.permutation(members)[:count] for members, count in self.quotas(data)])

    def total(self, data: TrainingSet) -> int:
        """The whole budget, for a scheme that does not share it out by class."""
        if self.per_class is None:
            return total_budget(self.n_prototypes, len(data))
        return sum(count for _, count in self.quotas(data))
