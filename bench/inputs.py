"""Seeded inputs for the comparisons."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_classification


def sides(n, m, d, dtype="float64"):
    """Two tables of numbers."""
    rng = np.random.default_rng(n + m + d)
    if dtype == "uint8":
        return rng.integers(256, size=(n, d), dtype=dtype), rng.integers(256, size=(m, d), dtype=dtype)
    return rng.normal(size=(n, d)).astype(dtype), rng.normal(size=(m, d)).astype(dtype)


def uniform(counts, d):
    """A table of numbers from 0 to 1 for each count of rows."""
    return [np.random.default_rng(count).random((count, d)) for count in counts]


def bits(counts, d, density):
    return [side < density for side in uniform(counts, d)]


def frame(X):
    return pytest.importorskip("pandas").DataFrame(X)


def mixed_frame(n):
    """Eight columns of numbers and four of categories."""
    rng = np.random.default_rng(0)
    numbers, letters = frame(rng.random((n, 8))), frame(rng.choice(list("uvwxyz"), (n, 4))).astype(object)
    return numbers.add_prefix("x").join(letters.add_prefix("c"))


def documents(count, n_words, length, skewed):
    """Sparse rows whose features are equally common, or follow Zipf's law as words do."""
    rng = np.random.default_rng(count)
    odds = 1 / np.arange(1, n_words + 1) if skewed else np.ones(n_words)
    columns = rng.choice(n_words, count * length, p=odds / odds.sum())
    return sparse.csr_matrix((rng.random(len(columns)), (np.arange(len(columns)) // length, columns)), (count, n_words))


def overlapping(n, d):
    """Two Gaussian classes with a Bayes error of 7%."""
    y = np.arange(n) % 2
    return np.random.default_rng(0).normal(size=(n, d)) + 3 / np.sqrt(d) * y[:, None], y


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


def clouds(count, n_points):
    return np.random.default_rng(0).normal(size=(count, n_points, 3))


def walks(count, length, channels=1):
    """Random walks, as a (count, length, channels) array."""
    return np.random.default_rng(count).normal(size=(count, length, channels)).cumsum(axis=1)


def words(count, shortest, longest):
    rng = np.random.default_rng(count)
    return ["".join(rng.choice(list("acgt"), rng.integers(shortest, longest + 1))) for _ in range(count)]


def size(shape):
    """A shape as it is printed in the name of a comparison."""
    return " x ".join(f"{side:,}" for side in shape)
