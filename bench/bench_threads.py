"""Two threads against our one."""

from functools import partial

from cases import Case, cases
from inputs import labelled, outlines, sides

from dbcfast import DissimilarityClassifier, nearest, pairwise
from dbcfast.prototypes import CNN, KCentres


def selecting(scheme):
    return lambda X, y, n_jobs: scheme(random_state=0, n_jobs=n_jobs).fit(X, y)


def model_and_rows():
    X, y = labelled(200_003, 20, 5)
    return DissimilarityClassifier().fit(X[:3000], y[:3000]), X


@cases(
    ("pairwise, 10,007 x 2,003 x 61", lambda: sides(10_007, 2003, 61), pairwise),
    ("pairwise(X), 5,003 x 128", lambda: sides(5003, 1, 128)[:1], pairwise),
    ("Hausdorff, 601 outlines", lambda: [outlines(601, 100)], partial(pairwise, metric="hausdorff")),
    ("nearest, 10,007 x 20,011 x 21", lambda: sides(10_007, 20_011, 21), partial(nearest, k=5)),
    ("CNN, 50,000 x 16", lambda: labelled(50_000, 16, 2), selecting(CNN)),
    ("KCentres, 100,000 x 16, 2 classes", lambda: labelled(100_000, 16, 2), selecting(KCentres)),
    ("KCentres, 200,000 x 16, 26 classes", lambda: labelled(200_000, 16, 26), selecting(KCentres)),
    (
        "default predict, 200,003 x 20",
        model_and_rows,
        lambda model, X, n_jobs: model.set_params(n_jobs=n_jobs).predict(X),
    ),
)
def bench_two_threads(name, inputs, call):
    return Case(f"two threads: {name}", inputs, partial(call, n_jobs=2), {"one thread": partial(call, n_jobs=1)}, 1.7)
