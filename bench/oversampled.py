"""The default classifier after SMOTE, and on real classes of equal size, which it must not take for oversampled.

Each case is a random choice of a table's numeric columns, with its rows shuffled. In a third of the cases a split then
takes a quarter of the rows away. Scores are on held-out real rows, with each class counting alike. One thread.
"""

from itertools import product
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from report import OURS, run_parts, table
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight
from tables import read_table, table_names
from tqdm import tqdm

from dbcfast import DissimilarityClassifier
from dbcfast._training.interpolation import Interpolations
from dbcfast._training.training_set import TrainingSet

WIDTHS, FEWEST_ROWS = (1, 2, 3, 4, 6, 10, 60), 100
# What becomes of the values that SMOTE makes. All but the first start from whole numbers.
ROUNDINGS = {"Floats": np.asarray, "Cast to integers": np.trunc, "Rounded": np.round, "Cast, all classes": np.trunc}
REAL = ("Two real classes", "All real classes")
OF_ALL = ("Cast, all classes", "All real classes")


class Case(NamedTuple):
    """`real` is the training set without made rows, and `new` is held out. Each is a pair of rows and labels."""

    name: str
    kind: str
    given: tuple
    real: tuple
    new: tuple


def numbers(folder, name):
    frame, y = read_table(folder, name)
    frame = frame.select_dtypes("number")
    frame = frame.loc[:, frame.nunique() > 1]
    return frame.fillna(frame.median().round()).to_numpy(float), y


def first_of_each(X, y, counts):
    is_kept = pd.Series(y).groupby(y).cumcount().to_numpy() < np.asarray(counts)[y]
    return X[is_kept], y[is_kept]


def case(name, kind, X, y, random):
    """Of the largest class and one other, unless the kind asks for all."""
    counts = np.bincount(y)
    classes = np.argsort(-counts, kind="stable")[: np.sum(counts >= FEWEST_ROWS)]
    classes = classes if kind in OF_ALL else np.array([classes[0], random.choice(classes[1:])])
    rows = random.permutation(np.flatnonzero(np.isin(y, classes)))
    X, y = X[rows] if kind in (*REAL, "Floats") else X[rows].round(), np.argmax(y[rows, None] == classes, axis=1)
    n = 2 * len(y) // 3
    most = min(np.bincount(y[:n])[0], random.choice([800, 2500]))
    if kind in REAL:
        real = given = first_of_each(X[:n], y[:n], [min(most, np.bincount(y[:n]).min())] * len(classes))
    else:
        few = [max(20, int(most * random.choice([0.04, 0.1, 0.25]))) for _ in classes[1:]]
        real = first_of_each(X[:n], y[:n], [most, *few])
        made, labels = SMOTE(random_state=0).fit_resample(*real)
        given = ROUNDINGS[kind](made), labels
    kept = random.permutation(len(given[1]))[: int(random.choice([1, 1, 0.75]) * len(given[1]))]
    return Case(name, kind, (given[0][kept], given[1][kept]), real, (X[n : n + 2000], y[n : n + 2000]))


def cases(name, X, y, kinds, seed):
    n_classes, random = np.sum(np.bincount(y) >= FEWEST_ROWS), np.random.default_rng([seed, *name.encode()])
    for width, kind in product(np.unique(np.minimum(WIDTHS, X.shape[1])), kinds):
        if width and n_classes > 1 + (kind in OF_ALL):
            yield case(name, kind, X[:, random.permutation(X.shape[1])[:width]], y, random)


def scores(model, rows, labels):
    probabilities, weights = model.predict_proba(rows), compute_sample_weight("balanced", labels)
    accuracy = accuracy_score(labels, probabilities.argmax(axis=1), sample_weight=weights)
    return {"log loss": log_loss(labels, probabilities, sample_weight=weights), "accuracy": 100 * accuracy}


def every_case(options, kinds):
    for name in tqdm(table_names(options.data), disable=None):
        yield from cases(name, *numbers(options.data, name), kinds, options.seed)


def after_smote(options):
    records = []
    for _, kind, given, real, new in every_case(options, ROUNDINGS):
        models = {
            OURS: DissimilarityClassifier(n_jobs=1).fit(*given),
            "Logistic regression": make_pipeline(StandardScaler(), LogisticRegression()).fit(*given),
            "Without SMOTE": DissimilarityClassifier(class_weight="balanced", n_jobs=1).fit(*real),
        }
        records.append({"kind": kind} | {label: scores(model, *new)["log loss"] for label, model in models.items()})
    results, rows = pd.DataFrame(records), []
    for kind, some in results.groupby("kind", sort=False):
        is_misled = some[OURS] > some["Logistic regression"] + 0.2
        rows.append([kind, len(some), *(f"{some[label].mean():.3f}" for label in models), is_misled.sum()])
    of_two = results.loc[~results["kind"].isin(OF_ALL), OURS].mean()
    header = ["Made values", "Cases", *models, "Cases over 0.2 behind logistic regression"]
    return table(header, rows), [("0.6 less the mean log loss of two classes after SMOTE", 0.6 - of_two, 0)]


def points_lost(given, new):
    """Against the same model when it seeks no made rows, or NaN if it finds none."""
    found = Interpolations.of(TrainingSet.from_input(*given, "euclidean", n_jobs=1))
    if not (found.ends or found.are_untold):
        return np.nan
    with patch.object(Interpolations, "of", return_value=Interpolations({}, are_untold=False)):
        trusting = DissimilarityClassifier(n_jobs=1).fit(*given)
    return scores(trusting, *new)["accuracy"] - scores(DissimilarityClassifier(n_jobs=1).fit(*given), *new)["accuracy"]


def real_classes(options):
    results = pd.DataFrame([(kind, points_lost(given, new)) for _, kind, given, _, new in every_case(options, REAL)])
    rows = [
        [
            kind,
            len(lost),
            lost.count(),
            *(f"{points:.1f}" if lost.count() else "" for points in (lost.mean(), lost.max())),
        ]
        for kind, lost in results.groupby(0, sort=False)[1]
    ]
    return table(["", "Cases", "With a sign", "Points of accuracy lost on those", "At most"], rows), []


PARTS = {"smote": after_smote, "real": real_classes}


if __name__ == "__main__":
    seed = {"--seed": {"type": int, "default": 11, "help": "for the choice of columns and rows"}}
    run_parts(__doc__, PARTS, "accuracy.md", data="a folder with tables/", own_options=seed)
