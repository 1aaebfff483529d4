"""Seeded inputs for the comparisons."""

import numpy as np
from sklearn.datasets import make_classification


def sides(n, m, d, dtype="float64"):
    """Two tables of numbers."""
    rng = np.random.default_rng(n + m + d)
    if dtype == "uint8":
        return rng.integers(256, size=(n, d), dtype=dtype), rng.integers(256, size=(m, d), dtype=dtype)
    return rng.normal(size=(n, d)).astype(dtype), rng.normal(size=(m, d)).astype(dtype)


def labelled(n, d, n_classes):
    """Overlapping classes of a few clusters each."""
    informative = min(d, 12)
    return make_classification(
        n, d, n_informative=informative, n_redundant=0, n_classes=n_classes, class_sep=1.5, random_state=0
    )


def outlines(count, n_points):
    """Wavy closed curves, as a (count, points, 2) array."""
    rng = np.random.default_rng(count)
    angles = np.linspace(0, 2 * np.pi, n_points, endpoint=False)
    waves = np.arange(1, 7)[:, None] * angles + rng.uniform(0, 2 * np.pi, (count, 6, 1))
    radii = 1 + (rng.normal(0, 0.15, (count, 6, 1)) * np.sin(waves)).sum(axis=1)
    return np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=2)


def walks(count, length, channels=1):
    """Random walks, as a (count, length, channels) array."""
    return np.random.default_rng(count).normal(size=(count, length, channels)).cumsum(axis=1)


def words(count, shortest, longest):
    rng = np.random.default_rng(count)
    return ["".join(rng.choice(list("acgt"), rng.integers(shortest, longest + 1))) for _ in range(count)]


def size(shape):
    """A shape as it is printed in the name of a comparison."""
    return " x ".join(f"{side:,}" for side in shape)
