"""Point sets, series and strings."""

from functools import partial

import numpy as np
import pytest
from cases import Case, Prepared, cases, close, using
from inputs import clouds, outlines, walks, words
from rapidfuzz import distance, process
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist, directed_hausdorff

from dbcfast import pairwise
from dbcfast.metrics import DTW

modified_hausdorff = partial(pairwise, metric="modified_hausdorff")


def each_pair(measure):
    return lambda X, Y: [[measure(a, b) for b in Y] for a in X]


@Prepared
def by_early_break(X, Y):
    order = np.random.default_rng(0).permutation(X.shape[1])
    return partial(pytest.importorskip("peers.loops").hausdorff, X.take(order, axis=1), Y.take(order, axis=1))


@cases((outlines, 70, 100), (clouds, 70, 101), (clouds, 100, 21), (clouds, 19, 2003))
def bench_hausdorff(make, count, n_points):
    peers = {
        "a SciPy loop": each_pair(lambda a, b: max(directed_hausdorff(a, b)[0], directed_hausdorff(b, a)[0])),
        "an early-break Numba loop": by_early_break,
    }
    return Case(
        f"Hausdorff, {count} x {count} {make.__name__} of {n_points:,}",
        lambda: np.split(make(2 * count, n_points), 2),
        partial(pairwise, metric="hausdorff"),
        peers,
        target=dict(zip(peers, (100, 3), strict=True)) if 90 < n_points < 110 else None,
        check=close(rtol=1e-12),
    )


@pytest.mark.kernel
@cases()
def bench_modified_hausdorff():
    def modified(a, b):
        between = cdist(a, b)
        return max(between.min(axis=0).mean(), between.min(axis=1).mean())

    name, peers = "modified Hausdorff, 70 x 70 outlines of 100", {"a cdist loop": each_pair(modified)}
    return Case(name, lambda: np.split(outlines(140, 100), 2), modified_hausdorff, peers, 20)


@cases()
def bench_two_large_clouds():
    by_tree = each_pair(lambda a, b: max(cKDTree(a).query(b)[0].mean(), cKDTree(b).query(a)[0].mean()))
    name, peers = "modified Hausdorff, two clouds of 100,000", {"SciPy's tree": by_tree}
    return Case(name, lambda: [[cloud] for cloud in clouds(2, 100_000)], modified_hausdorff, peers, 2)


@pytest.mark.kernel
@cases((101, 150, 1, None), (401, 24, 1, None), (101, 301, 1, 15), (201, 17, 12, None))
def bench_dtw(count, length, channels, window):
    def theirs(dtw, X):
        # dtaidistance counts the diagonal as part of its window.
        return dtw.distance_matrix_fast(X.squeeze(), parallel=False, window=window and window + 1)

    name = f"DTW, {count} series of {length} x {channels}" + (f", window {window}" if window else "")
    ours = partial(pairwise, metric=DTW(window))
    peers = {"dtaidistance": using("dtaidistance.dtw" if channels == 1 else "dtaidistance.dtw_ndim", theirs)}
    return Case(name, lambda: [walks(count, length, channels)], ours, peers, 5, close(rtol=1e-12))


@cases((2003, 3, 12), (1501, 30, 61), (301, 100, 400), among_themselves=[False, True])
def bench_levenshtein(count, shortest, longest, among_themselves):
    n_others = count if among_themselves else count // 2

    def inputs():
        X = words(count, shortest, longest)
        return X, X if among_themselves else words(n_others, shortest, longest)

    peers = {"RapidFuzz": partial(process.cdist, scorer=distance.Levenshtein.distance, dtype=np.float64)}
    name = f"Levenshtein, {count:,} x {n_others:,} strings of {shortest} to {longest}"
    return Case(name, inputs, partial(pairwise, metric="levenshtein"), peers, 0.9)


@cases()
def bench_callable():
    def inputs():
        return *np.split(walks(400, 8)[:, :, 0], 2), lambda a, b: abs(a[0] - b[0])

    return Case("a callable, 200 x 200", inputs, pairwise, {"SciPy": cdist})
