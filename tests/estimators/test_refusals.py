"""Bad input gets an error that names the cause, and leaves everything as it was."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier

from dbcfast import DissimilarityClassifier, DissimilaritySpace, nearest, pairwise
from dbcfast.classifiers import RegularizedLDA
from dbcfast.metrics import DTW, NAMES, Hausdorff, Mahalanobis, Minkowski
from dbcfast.prototypes import CNN, VQ, Given

X = np.arange(24.0).reshape(8, 3) ** 0.5
Y = [0, 1] * 4
ENTRY_POINTS = {
    "pairwise": lambda X, metric: pairwise(X, metric=metric),
    "nearest": lambda X, metric: nearest(X, metric=metric),
    "selector": lambda X, metric: CNN(metric=metric).fit(X, Y),
    "space": lambda X, metric: DissimilaritySpace(metric).fit(X),
    "classifier": lambda X, metric: DissimilarityClassifier(metric).fit(X, Y),
}


def spoilt(value, matrix=X):
    changed = matrix.astype(type(value) if isinstance(value, float | complex) else object)
    changed[5, 1] = value
    return changed


def sequences(sixth):
    return [*[X[:2]] * 5, sixth, X, X]


BAD_OBJECTS = [
    (spoilt(np.nan), "euclidean", "X contains NaN or infinity in row 5"),
    (np.asfortranarray(spoilt(-np.inf)), "chebyshev", "X contains NaN or infinity in row 5"),
    (spoilt(None), "hamming", "row 5"),
    (pd.DataFrame(spoilt(np.nan)).astype("Float64"), "cosine", "row 5"),
    (pd.DataFrame(spoilt(pd.NA)), "euclidean", "row 5"),
    (spoilt("five"), "euclidean", "row 5"),
    (spoilt(1j), "euclidean", "Complex"),
    (np.ma.masked_invalid(spoilt(np.nan)), "median", "masked value in row 5"),
    (list(np.ma.masked_invalid(spoilt(np.nan))), "median", "masked value in row 5"),
    (sparse.csr_array(X), "chebyshev", "toarray"),
    (sparse.csr_array(X), "dtw", "toarray"),
    (X[:, 0], "euclidean", "2-D"),
    (X[:, :0], "euclidean", "0 feature"),
    (X.astype("M8[s]"), "euclidean", "datetime64"),
    (sequences(spoilt(np.nan)), "hausdorff", "point set in row 5 of X contains NaN"),
    (sequences(X[:0]), "hausdorff", "point set in row 5 of X is empty"),
    (sequences([]), "dtw", "series in row 5 of X is empty"),
    (sequences(X[:, :2]), "dtw", "row 5 of X has 2 features"),
    (sequences(X + 1j), "dtw", "row 5 of X must hold real numbers"),
    (sequences(np.ma.masked_greater(X, 2)), "hausdorff", "row 5 of X has a masked value"),
    ([*"abcde", None, *"gh"], "levenshtein", "row 5 of X is None"),
    ("abcdefgh", "levenshtein", "not one str"),
    (spoilt(-1.0, pairwise(X)), "precomputed", "Negative values.*row 5"),
    (spoilt(np.nan, pairwise(X)), "precomputed", "NaN or infinity in row 5"),
    (X, "precomputed", "square"),
    (X, "euclidian", "Unknown metric 'euclidian'.*euclidean.*levenshtein"),
    (X, Minkowski, "Metric instance"),
    (X, Minkowski(0), "p must be a number above 0"),
    (X, Minkowski(np.nan), "p must be a number above 0"),
    (X, Mahalanobis(np.eye(2)), r"shape \(3, 3\)"),
    (X, Mahalanobis(-np.eye(3)), "positive definite"),
    (X, Mahalanobis(np.triu(np.ones((3, 3)))), "symmetric"),
    (X, Mahalanobis("full"), "covariance must be one of"),
    (X, Mahalanobis(shrinkage=2), "shrinkage must be"),
    (X, Hausdorff("min"), "variant must be one of"),
    (X, DTW(-1), "window must be"),
]


@pytest.mark.parametrize("entry", ENTRY_POINTS)
@pytest.mark.parametrize(("objects", "metric", "message"), BAD_OBJECTS, ids=[case[2] for case in BAD_OBJECTS])
def test_bad_objects_and_metrics(entry, objects, metric, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ENTRY_POINTS[entry](objects, metric)


@pytest.mark.parametrize(
    "metric", [name for name, metric in NAMES.items() if metric.has_features and not metric.takes_gaps]
)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_the_short_way_for_few_rows_refuses_the_same(metric, value):
    for base in (X[:, :2] / 4, np.zeros_like(X[:, :2])):
        with pytest.raises(ValueError, match="Y contains NaN or infinity in row 5"):
            pairwise(base[:1], spoilt(value, base), metric)
        with pytest.raises(ValueError, match="X contains NaN or infinity in row 5"):
            pairwise(spoilt(value, base), spoilt(value, base)[5:6], metric)


@pytest.mark.parametrize("value", [np.nan, np.inf, -1, None, 1j, "1", [1, 2]], ids=str)
def test_bad_values_from_a_callable(value):
    with pytest.raises((TypeError, ValueError), match="row 5"):
        pairwise(range(8), metric=lambda a, b: value if (a, b) == (5, 2) else 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pairwise(X, X[:, :2]), "X has 3 features.*2"),
        (lambda: pairwise([X], [X[:, :2]], "dtw"), "3 features.*2"),
        (lambda: pairwise(pd.DataFrame(X, columns=[*"abc"]), pd.DataFrame(X, columns=[*"cba"])), "same columns"),
        (lambda: pairwise(X, n_jobs=0), "n_jobs"),
        (lambda: nearest(X, k=8), "k is 8.*only 7"),
        (lambda: nearest(X, X[:2], k=3), "k is 3.*only 2"),
        (lambda: nearest(X, k=1.5), "k must be a whole number"),
        (lambda: pairwise(X, out=np.empty((8, 7))), r"out must have shape \(8, 8\)"),
        (lambda: pairwise(X, out=np.empty((8, 8), np.float32)), "out must be.*float64"),
        (lambda: pairwise(X, out=np.broadcast_to(0.0, (8, 8))), "read-only"),
        (lambda: pairwise((square := np.eye(8))[:, :3], out=square), "out overlaps"),
        (lambda: pairwise(list(square := np.eye(8)), metric="dtw", out=square), "out overlaps"),
        (lambda: pairwise(pd.DataFrame(square := np.eye(8), copy=False), out=square), "out overlaps"),
        (lambda: DissimilarityClassifier().fit(X, [1] * 8), "one class"),
        (lambda: DissimilarityClassifier().fit(X, X[:, 0]), "continuous"),
        (lambda: DissimilarityClassifier().fit(X, Y[1:]), "8 objects, 7 labels"),
        (lambda: DissimilarityClassifier().fit(X, [*"ababa", None, *"ab"]), "row 5"),
        (lambda: DissimilarityClassifier().fit(X, [*"ababa", np.nan, *"ab"]), "row 5"),
        (lambda: DissimilarityClassifier().fit(X, pd.Categorical([*"ababa", None, *"ab"])), "row 5"),
        (lambda: DissimilarityClassifier().fit(sequences(X), Y), "'hausdorff'.*'dtw'"),
        (lambda: DissimilarityClassifier().fit(np.ones((8, 4, 2)), Y), "'hausdorff'.*'dtw'"),
        (lambda: DissimilarityClassifier("dtw", VQ()).fit(sequences(X), Y), "needs objects that are vectors"),
        (lambda: DissimilarityClassifier("precomputed", VQ()).fit(pairwise(X), Y), "needs objects that are vectors"),
        (lambda: DissimilarityClassifier(prototypes=0).fit(X, Y), "prototypes must be"),
        (lambda: DissimilarityClassifier(prototypes="most").fit(X, Y), "prototypes must be"),
        (lambda: DissimilarityClassifier(classifier="ridge").fit(X, Y), "classifier must be"),
        (lambda: DissimilarityClassifier(prototypes=Given([8])).fit(X, Y), "between 0 and 7"),
        (lambda: DissimilarityClassifier("mahalanobis", Given(X)).fit(X, Y), "label for each prototype"),
        (lambda: DissimilarityClassifier("precomputed").fit(pairwise(X), Y).predict(X), "3 features.*8"),
        (
            lambda: DissimilarityClassifier("sqeuclidean", classifier=RegularizedLDA()).fit(X, Y).predict(X * 1e300),
            "so far from the training data",
        ),
        (lambda: DissimilarityClassifier().set_params(classifier__alpha=1), "classifier is 'auto'.*LeaveOneOutRidge"),
        (lambda: DissimilarityClassifier().fit(X, Y, [1] * 7), r"sample_weight must have shape \(8,\)"),
        (lambda: DissimilarityClassifier().fit(X, Y, [1] * 5 + [-1] * 3), "not negative.*row 5"),
        (lambda: DissimilarityClassifier().fit(X, Y, [0] * 8), "zero for every object"),
        (lambda: DissimilarityClassifier(classifier=KNeighborsClassifier()).fit(X, Y, [2] * 8), "no sample_weight"),
        (lambda: DissimilarityClassifier("sqeuclidean").fit(X * 1e200, Y), "too large for float64"),
        (lambda: DissimilaritySpace(prototypes=CNN()).fit(X), "CNN needs labels"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
