"""Point sets, series and strings."""

import numpy as np
import pytest
from dtaidistance import dtw, dtw_ndim
from inputs import outlines, walks, words
from peers import loops
from rapidfuzz import distance, process
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist, directed_hausdorff

from dbcfast import pairwise
from dbcfast.metrics import DTW


def shuffled(sets):
    return np.ascontiguousarray(sets[:, np.random.default_rng(0).permutation(sets.shape[1])])


@pytest.mark.parametrize(
    ("kind", "count", "n_points"),
    [("outlines", 70, 100), ("clouds", 70, 101), ("clouds", 200, 21), ("clouds", 19, 2003)],
)
def bench_hausdorff(compare, kind, count, n_points):
    sets = np.random.default_rng(0).normal(size=(2 * count, n_points, 3))
    X, Y = np.split(outlines(2 * count, n_points) if kind == "outlines" else sets, 2)
    mixed_X, mixed_Y = shuffled(X), shuffled(Y)
    np.testing.assert_allclose(pairwise(X, Y, "hausdorff"), loops.hausdorff(mixed_X, mixed_Y), rtol=1e-12)
    peers = {
        "a SciPy loop": lambda: [max(directed_hausdorff(a, b)[0], directed_hausdorff(b, a)[0]) for a in X for b in Y],
        "an early-break Numba loop": lambda: loops.hausdorff(mixed_X, mixed_Y),
    }
    targets = dict(zip(peers, (100, 3), strict=True)) if 90 < n_points < 110 else None
    compare(f"Hausdorff, {count} x {count} {kind} of {n_points:,}", lambda: pairwise(X, Y, "hausdorff"), peers, targets)


def bench_modified_hausdorff(compare):
    X, Y = np.split(outlines(140, 100), 2)

    def modified(between):
        return max(between.min(axis=0).mean(), between.min(axis=1).mean())

    peers = {"a cdist loop": lambda: [modified(cdist(a, b)) for a in X for b in Y]}
    compare("modified Hausdorff, 70 x 70 outlines of 100", lambda: pairwise(X, Y, "modified_hausdorff"), peers, 20)


def bench_two_large_clouds(compare):
    A, B = np.random.default_rng(0).normal(size=(2, 100_000, 3))
    peers = {"SciPy's tree": lambda: max(cKDTree(A).query(B)[0].mean(), cKDTree(B).query(A)[0].mean())}
    compare("modified Hausdorff, two clouds of 100,000", lambda: pairwise([A], [B], "modified_hausdorff"), peers, 2)


@pytest.mark.parametrize(
    ("count", "length", "channels", "window"),
    [(101, 150, 1, None), (401, 24, 1, None), (101, 301, 1, 15), (201, 17, 12, None)],
)
def bench_dtw(compare, count, length, channels, window):
    X = walks(count, length, channels)
    # dtaidistance counts the diagonal as part of its window.
    options = {"parallel": False, "window": window and window + 1}

    def theirs():
        if channels == 1:
            return dtw.distance_matrix_fast(X[:, :, 0], **options)
        return dtw_ndim.distance_matrix_fast(X, **options)

    np.testing.assert_allclose(pairwise(X, metric=DTW(window)), theirs(), rtol=1e-12)
    name = f"DTW, {count} series of {length} x {channels}" + (f", window {window}" if window else "")
    compare(name, lambda: pairwise(X, metric=DTW(window)), {"dtaidistance": theirs}, 5)


@pytest.mark.parametrize(("count", "shortest", "longest"), [(2003, 3, 12), (1501, 30, 61), (301, 100, 400)])
@pytest.mark.parametrize("among_themselves", [False, True])
def bench_levenshtein(compare, count, shortest, longest, among_themselves):
    X = words(count, shortest, longest)
    Y = X if among_themselves else words(count // 2, shortest, longest)
    peers = {"RapidFuzz": lambda: process.cdist(X, Y, scorer=distance.Levenshtein.distance, dtype=np.float64)}
    name = f"Levenshtein, {len(X):,} x {len(Y):,} strings of {shortest} to {longest}"
    compare(name, lambda: pairwise(X, Y, "levenshtein"), peers, 0.9)


def bench_callable(compare):
    X, Y = np.split(walks(400, 8)[:, :, 0], 2)

    def gap(a, b):
        return abs(a[0] - b[0])

    compare("a callable, 200 x 200", lambda: pairwise(X, Y, gap), {"SciPy": lambda: cdist(X, Y, gap)})
