"""The estimators."""

import numpy as np
import pandas as pd
import pytest
from inputs import labelled, size
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifierCV
from sklearn.metrics import pairwise_distances
from sklearn.svm import SVC

from dbcfast import DissimilarityClassifier, DissimilaritySpace
from dbcfast.classifiers import LeaveOneOutRidge, RegularizedLDA, RegularizedQDA


@pytest.mark.parametrize("shape", [(4001, 20, 2), (4001, 61, 10)], ids=size)
@pytest.mark.parametrize(
    ("method", "n_rows", "target"), [("predict", 3001, 20), ("predict", 1, 2), ("fit", None, None)]
)
def bench_default(compare, shape, method, n_rows, target):
    X, y = labelled(*shape)
    ours, theirs = (getattr(model.fit(X, y), method) for model in (DissimilarityClassifier(), SVC()))
    arguments = (X, y) if method == "fit" else (X[:n_rows] + 0.1,)
    name = f"default {method}, {size(arguments[0].shape)}, {shape[2]} classes"
    compare(name, lambda: ours(*arguments), {"SVC()": lambda: theirs(*arguments)}, target)


def bench_one_row_of_a_data_frame(compare):
    X, y = labelled(2001, 20, 2)
    X = pd.DataFrame(X).add_prefix("x")
    ours, theirs, row = DissimilarityClassifier().fit(X, y), SVC().fit(X, y), X[:1]
    compare(
        "default predict, one row of a data frame", lambda: ours.predict(row), {"SVC()": lambda: theirs.predict(row)}, 2
    )


@pytest.mark.parametrize("shape", [(4001, 20, 2), (4001, 64, 10), (4001, 16, 26)], ids=size)
def bench_one_row_under_class_mahalanobis(compare, shape):
    X, y = labelled(*shape)
    ours, plain = (DissimilarityClassifier(metric, 1000).fit(X, y) for metric in ("mahalanobis", "euclidean"))
    row, name = X[:1] + 0.1, f"class Mahalanobis predict, 1 x 1,000 x {shape[1]}, {shape[2]} classes"
    compare(name, lambda: ours.predict(row), {"our Euclidean": lambda: plain.predict(row)}, 1 / 3)


def bench_transform(compare):
    X, y = labelled(10_007, 20, 2)
    space = DissimilaritySpace(prototypes=301).fit(X, y)
    peers = {"scikit-learn": lambda: pairwise_distances(X, space.prototypes_)}
    compare("DissimilaritySpace.transform, 10,007 x 301 x 20", lambda: space.transform(X), peers, 2)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (LeaveOneOutRidge(), RidgeClassifierCV(np.logspace(-4, 4, 17))),
        (RegularizedLDA(), LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01)),
        (RegularizedQDA(), QuadraticDiscriminantAnalysis(reg_param=0.01)),
    ],
    ids=lambda model: type(model).__name__,
)
def bench_classifiers(compare, ours, theirs):
    X, y = labelled(5003, 20, 5)
    D = pairwise_distances(X, X[:301])
    name = f"{type(ours).__name__}, fit and predict, 5,003 x 301"
    compare(name, lambda: ours.fit(D, y).predict(D), {"scikit-learn": lambda: theirs.fit(D, y).predict(D)})
