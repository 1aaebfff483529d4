"""Share a whole number out among classes, and draw that many rows of each."""

import numpy as np

from .._base import Array


def apportion(total: int, sizes: Array, weights: Array | None = None) -> Array:
    """Share a total out in proportion to the weights (by default the sizes): at least one each, at most the size."""
    weights = sizes if weights is None else weights
    total = int(np.clip(total, np.count_nonzero(sizes), sizes.sum()))
    # Bisect for the rate at which the clipped shares add up to the total.
    low, high = 0.0, float(np.max(sizes / np.where(sizes > 0, weights, 1)))
    for _ in range(50):
        rate = (low + high) / 2
        shares = np.minimum(np.maximum(rate * weights, 1), sizes)
        low, high = (rate, high) if shares.sum() < total else (low, rate)
    counts = np.floor(shares + 1e-9).astype(np.intp)
    largest_remainders = np.argsort(np.where(counts < sizes, np.round(counts - shares, 9), 1), kind="stable")
    counts[largest_remainders[: total - counts.sum()]] += 1
    return counts


def sample_sizes(total: int, sizes: Array) -> Array:
    """Each class's share of a sample: by size, but at least a quarter of an even share where it has that many."""
    return apportion(total, sizes, np.maximum(sizes, sizes.sum() / (4 * len(sizes))))


def members_by_class(labels: Array) -> list[Array]:
    """The positions of each label that is present, in order."""
    # NumPy sorts small integer types by radix, several times as fast.
    order = np.argsort(labels.astype(np.min_scalar_type(labels.max())), kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def draw(labels: Array, counts: Array, random: np.random.RandomState | None = None) -> Array:
    """The sorted positions of `counts[k]` random rows of each class k. Without `random`, the same every time."""
    random = np.random.RandomState(0) if random is None else random
    drawn = [random.permutation(rows)[: counts[labels[rows[0]]]] for rows in members_by_class(labels)]
    return np.sort(np.concatenate(drawn))
