"""Schemes made of other schemes."""

import math
import reprlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._base.parameters import check_count
from .._data.objects import joined
from .._training.training_set import TrainingSet
from .._training.view import Prototypes
from ..metrics import MetricLike
from ._base import Selector
from ._budget import total_budget


def as_selector(value: Any, name: str) -> Selector:
    """Refuse a parameter that is not a prototype scheme."""
    if not isinstance(value, Selector):
        raise TypeError(f"{name} must be a selector from dbcfast.prototypes, such as CNN(), not {reprlib.repr(value)}.")
    return value


def choose_from(selector: Selector, data: TrainingSet, earlier: Prototypes) -> Prototypes:
    """Run a scheme on earlier prototypes, with indices that refer to `data`."""
    chosen = data.of(earlier).choose(selector)
    if chosen.indices is None or earlier.indices is None:
        return Prototypes(chosen.objects, chosen.labels)
    return data.take(earlier.indices[chosen.indices])


class Chain(Selector):
    """Run schemes one after another, each on what the one before kept. Its cost is the sum of theirs.

    Parameters
    ----------
    selectors : list of selectors
    metric : str, Metric or callable, optional
        For the steps that have none of their own.
    random_state : int or RandomState, optional
        Likewise.

    Examples
    --------
    >>> from dbcfast.prototypes import CNN, Given
    >>> Chain([Given([4, 3, 1]), CNN()]).fit([[0], [1], [2], [10], [11]], [0, 0, 0, 1, 1]).prototype_indices_
    array([4, 1])
    """

    def __init__(
        self, selectors: Sequence[Selector], *, metric: MetricLike | None = None, random_state: Any = None
    ) -> None:
        self.selectors = selectors
        self.metric = metric
        self.random_state = random_state

    def make(self, data: TrainingSet) -> Prototypes:
        if not isinstance(self.selectors, Sequence) or not self.selectors:
            raise ValueError(f"Chain needs a list of at least one selector, not {self.selectors!r}.")
        first, *rest = (as_selector(step, "Each step of a Chain") for step in self.selectors)
        chosen = data.choose(first)
        for step in rest:
            chosen = choose_from(step, data, chosen)
        return chosen


class Recursive(Selector):
    """Kim and Oommen's recursive scheme: split a large set, reduce each part, and reduce the pooled results.

    Every part gets its share of every class, whatever the order of the rows. The splitting stops when the pool is
    small, or when a round fails to halve it, and the base scheme then takes the whole pool. A budget refers to the
    final result. A round costs n / max_size runs of the base scheme on max_size objects. The result of a condensing
    scheme need not classify every training object right.

    Parameters
    ----------
    base : selector
    max_size : int, default=10000
        The most objects in a part.
    metric : str, Metric or callable, optional
        For a base scheme that has none of its own.
    random_state : int or RandomState, optional
        Likewise.
    n_jobs : int, optional

    Examples
    --------
    >>> from dbcfast.prototypes import CNN
    >>> X, y = np.arange(100).reshape(-1, 1), np.arange(100) >= 50
    >>> len(Recursive(CNN(), max_size=20).fit(X, y).prototypes_) < 10
    True
    """

    def __init__(
        self,
        base: Selector,
        *,
        max_size: int = 10_000,
        metric: MetricLike | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.base = base
        self.max_size = max_size
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def make(self, data: TrainingSet) -> Prototypes:
        base = with_fixed_budget(as_selector(self.base, "base"), len(data))
        max_size = check_count(self.max_size, "max_size", 2)
        if len(data) <= max_size:
            return data.choose(base)
        pool = _pool_of_parts(base, data, max_size)
        shrank = 2 * len(pool) <= len(data)
        return choose_from(Recursive(base, max_size=max_size) if shrank else base, data, pool)


def _with_budgets(value: Any, change: Callable[[Any], int]) -> Any:
    """A copy of a scheme in which every `n_prototypes`, those of inner schemes too, has gone through `change`."""
    if isinstance(value, list | tuple) and value and isinstance(value[0], Selector):
        return [_with_budgets(step, change) for step in value]
    if not isinstance(value, Selector):
        return value
    parameters = {name: _with_budgets(inner, change) for name, inner in value.get_params(deep=False).items()}
    if parameters.get("n_prototypes") is not None and parameters.get("per_class") is None:
        parameters["n_prototypes"] = change(parameters["n_prototypes"])
    return type(value)(**parameters)


def with_fixed_budget(selector: Selector, n_objects: int) -> Selector:
    """Turn a fraction into a count, so that it is not taken again of what is already reduced."""
    return _with_budgets(selector, lambda budget: total_budget(budget, n_objects))


def choose_in_part(selector: Selector, part: TrainingSet, n_objects: int) -> Prototypes:
    """Run a scheme on one part of `n_objects`. Under a budget, keep enough for the next round to have a choice."""

    def share(budget: int) -> int:
        return min(budget, max(math.ceil(2 * budget * len(part) / n_objects), len(part) // 10))

    # Within a part, `Given` counts that part's own rows.
    chosen = part.with_settings(positions=None).choose(_with_budgets(selector, share))
    return chosen if chosen.indices is None else part.take_from_whole(chosen.indices)


def pooled(parts: Sequence[Prototypes]) -> Prototypes:
    """The prototypes of several parts, whose indices refer to the whole set, in the order of those indices."""
    objects = joined([chosen.objects for chosen in parts])
    labels = np.concatenate([chosen.labels for chosen in parts])
    if any(chosen.indices is None for chosen in parts):
        return Prototypes(objects, labels)
    indices = np.concatenate([chosen.indices for chosen in parts])
    order = np.argsort(indices)
    return Prototypes(objects[order], labels[order], indices[order])


def _pool_of_parts(base: Selector, data: TrainingSet, max_size: int) -> Prototypes:
    n_parts = -(-len(data) // max_size)
    by_class = np.concatenate(data.members())

    def choose(part: int, seed: int) -> Prototypes:
        rows = np.sort(by_class[part::n_parts])
        subset = data.subset(rows).with_settings(random=np.random.RandomState(seed), positions=rows)
        return choose_in_part(base, subset, len(data))

    seeds = data.random.randint(2**31 - 1, size=n_parts)
    return pooled([choose(part, seeds[part]) for part in data.progress(range(n_parts), "Reducing parts")])
