"""The estimators."""

from functools import partial

import numpy as np
from cases import Case, Prepared, cases
from inputs import frame, labelled, size
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifierCV
from sklearn.metrics import pairwise_distances
from sklearn.svm import SVC

from dbcfast import DissimilarityClassifier, DissimilaritySpace
from dbcfast.classifiers import LeaveOneOutRidge, RegularizedLDA, RegularizedQDA

SHAPES = [(4001, 20, 2), (4001, 61, 10)]


def predicting(model, n_rows):
    return Prepared(lambda X, y: partial(model.fit(X, y).predict, X[:n_rows] + 0.1))


def default_predict(name, inputs, n_rows, target):
    peers = {"SVC()": predicting(SVC(), n_rows)}
    return Case(f"default predict, {name}", inputs, predicting(DissimilarityClassifier(), n_rows), peers, target)


@cases(shape=SHAPES)
def bench_default_fit(shape):
    name = f"default fit, {size(shape[:2])}, {shape[2]} classes"
    return Case(name, lambda: labelled(*shape), DissimilarityClassifier().fit, {"SVC()": SVC().fit})


@cases((3001, 20), (1, 2), shape=SHAPES)
def bench_default_predict(n_rows, target, shape):
    return default_predict(f"{size((n_rows, shape[1]))}, {shape[2]} classes", lambda: labelled(*shape), n_rows, target)


@cases()
def bench_one_row_of_a_data_frame():
    def inputs():
        X, y = labelled(2001, 20, 2)
        return frame(X).add_prefix("x"), y

    return default_predict("one row of a data frame", inputs, 1, 2)


@cases((20, 2), (64, 10), (16, 26))
def bench_one_row_under_class_mahalanobis(d, n_classes):
    ours, plain = (predicting(DissimilarityClassifier(metric, 1000), 1) for metric in ("mahalanobis", "euclidean"))
    name = f"class Mahalanobis predict, 1 x 1,000 x {d}, {n_classes} classes"
    return Case(name, lambda: labelled(4001, d, n_classes), ours, {"our Euclidean": plain}, 1 / 3)


@cases()
def bench_transform():
    def inputs():
        X, y = labelled(10_007, 20, 2)
        return DissimilaritySpace(prototypes=301).fit(X, y), X

    peers = {"scikit-learn": lambda space, X: pairwise_distances(X, space.prototypes_)}
    return Case("DissimilaritySpace.transform, 10,007 x 301 x 20", inputs, DissimilaritySpace.transform, peers, 2)


@cases(
    (LeaveOneOutRidge(), RidgeClassifierCV(np.logspace(-4, 4, 17))),
    (RegularizedLDA(), LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01)),
    (RegularizedQDA(), QuadraticDiscriminantAnalysis(reg_param=0.01)),
)
def bench_classifiers(ours, theirs):
    def inputs():
        X, y = labelled(5003, 20, 5)
        return pairwise_distances(X, X[:301]), y

    def fit_and_predict(model):
        return lambda D, y: model.fit(D, y).predict(D)

    name = f"{type(ours).__name__}, fit and predict, 5,003 x 301"
    return Case(name, inputs, fit_and_predict(ours), {"scikit-learn": fit_and_predict(theirs)})
