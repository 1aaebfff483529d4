"""Two threads against our one."""

import pytest
from inputs import labelled, outlines, sides

from dbcfast import DissimilarityClassifier, nearest, pairwise
from dbcfast.prototypes import CNN, KCentres


def on_sides(function, shape, **options):
    X, Y = sides(*shape)
    return lambda n_jobs: function(X, Y, n_jobs=n_jobs, **options)


def among_themselves(X, metric):
    return lambda n_jobs: pairwise(X, metric=metric, n_jobs=n_jobs)


def selecting(scheme, shape):
    X, y = labelled(*shape)
    return lambda n_jobs: scheme(random_state=0, n_jobs=n_jobs).fit(X, y)


def predicting():
    X, y = labelled(200_003, 20, 5)
    model = DissimilarityClassifier().fit(X[:3000], y[:3000])
    return lambda n_jobs: model.set_params(n_jobs=n_jobs).predict(X)


CALLS = {
    "pairwise, 10,007 x 2,003 x 61": lambda: on_sides(pairwise, (10_007, 2003, 61)),
    "pairwise(X), 5,003 x 128": lambda: among_themselves(sides(5003, 1, 128)[0], "euclidean"),
    "Hausdorff, 601 outlines": lambda: among_themselves(outlines(601, 100), "hausdorff"),
    "nearest, 10,007 x 20,011 x 21": lambda: on_sides(nearest, (10_007, 20_011, 21), k=5),
    "CNN, 50,000 x 16": lambda: selecting(CNN, (50_000, 16, 2)),
    "KCentres, 100,000 x 16, 2 classes": lambda: selecting(KCentres, (100_000, 16, 2)),
    "KCentres, 200,000 x 16, 26 classes": lambda: selecting(KCentres, (200_000, 16, 26)),
    "default predict, 200,003 x 20": predicting,
}


@pytest.mark.parametrize("name", CALLS)
def bench_two_threads(compare, name):
    call = CALLS[name]()
    compare(f"two threads: {name}", lambda: call(2), {"one thread": lambda: call(1)}, 1.7)
