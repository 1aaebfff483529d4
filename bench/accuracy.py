"""The default classifier against tuned and untuned peers, on tables and on generated noisy sets. One thread."""

import time
import warnings

import numpy as np
import pandas as pd
from noisy_sets import GENERATORS
from report import duration, machine, positive, run_parts, table, times
from sets import load, names
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from tqdm import tqdm

from dbcfast import DissimilarityClassifier

MOST_ROWS = 5000
# Measured for a target, and left out of the tables.
VARIANT = "64 prototypes"


def models(n_features):
    grid = {"C": [1, 10, 100], "gamma": [g / n_features for g in (0.25, 1, 4)]}
    return {
        "Default": DissimilarityClassifier(n_jobs=1),
        "Searched SVC": GridSearchCV(SVC(), grid, cv=3),
        VARIANT: DissimilarityClassifier(prototypes=64, n_jobs=1),
        "SVC()": SVC(),
        "1-NN": KNeighborsClassifier(1),
        "Forest": RandomForestClassifier(random_state=0),
        "Boosting": HistGradientBoostingClassifier(random_state=0),
    }


def halves(X, y, seed, most_rows=MOST_ROWS):
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, stratify=y, random_state=seed)
    scaler = StandardScaler().fit(X_train[:most_rows])
    return scaler.transform(X_train[:most_rows]), y_train[:most_rows], scaler.transform(X_test), y_test


def timed(function, *args):
    start = time.process_time()
    return function(*args), time.process_time() - start


def log_loss(model, X, y):
    """Unlike scikit-learn's, it allows test classes that training never saw."""
    own = np.sum(model.predict_proba(X) * (y[:, None] == model.classes_), axis=1)
    return -np.log(own.clip(1e-15)).mean()


def calibrated_svc(X, y):
    """Its five folds need five rows of each class, so those of rarer classes are repeated."""
    _, labels, counts = np.unique(y, return_inverse=True, return_counts=True)
    rows = np.repeat(np.arange(len(y)), -(-5 // counts[labels]))
    return CalibratedClassifierCV(SVC(), ensemble=False).fit(X[rows], y[rows])


def measure(name, X_train, y_train, X_test, y_test):
    record, fitted = {"set": name}, models(X_train.shape[1])
    for label, model in fitted.items():
        _, record[f"{label} fit"] = timed(model.fit, X_train, y_train)
        predicted, record[f"{label} predict"] = timed(model.predict, X_test)
        record[label] = 100 * np.mean(predicted == y_test)
    record["Our log loss"] = log_loss(fitted["Default"], X_test, y_test)
    record["SVC's log loss"] = log_loss(calibrated_svc(X_train, y_train), X_test, y_test)
    return record


def by_set(records):
    return pd.DataFrame(records).groupby("set", sort=False).mean()


def accuracy_table(results):
    results = pd.concat([results, results.mean().to_frame("**Mean**").T])
    print(f"Mean accuracy with {VARIANT}: {results.loc['**Mean**', VARIANT]:.1f}", end="\n\n")
    shown = [label for label in models(1) if label != VARIANT]
    rows = [
        [
            name,
            f"{row['Default'] - row['Searched SVC']:+.1f}",
            *(f"{row[label]:.1f}" for label in shown),
            times(row["Searched SVC fit"] / row["Default fit"]),
            times(row["SVC() predict"] / row["Default predict"]),
        ]
        for name, row in results.iterrows()
    ]
    behind = (results["Default"] - results["Searched SVC"]).iloc[:-1].round(1).sort_values()
    losses = ", ".join(f"{name} ({gap:+.1f})" for name, gap in behind[behind < 0].items()) or "no set"
    header = ["Set", "Lead over the search", *shown, "Fit against the search", "Predict against SVC()"]
    return f"{table(header, rows)}\n\nThe default trails the searched SVC on {losses}."


def balanced_accuracy(X, y, seed):
    X_train, y_train, X_test, y_test = halves(X, y, seed, most_rows=None)
    return 100 * balanced_accuracy_score(y_test, DissimilarityClassifier().fit(X_train, y_train).predict(X_test))


def clean_tables(options):
    sets = {name.removeprefix("tab_"): load(options.data, name) for name in names(options.data, "tab_")}
    seeds = range(options.seeds)
    results = by_set(measure(name, *halves(*sets[name], seed)) for name in tqdm(sets, disable=None) for seed in seeds)
    mean, total = results.mean(), results.sum()
    ours, theirs = mean["Our log loss"], mean["SVC's log loss"]
    targets = [
        ("Accuracy over the searched SVC", mean["Default"] - mean["Searched SVC"], 0.3),
        ("Times as fast to fit as the search", total["Searched SVC fit"] / total["Default fit"], 10),
        (f"Accuracy with {VARIANT} over SVC()", mean[VARIANT] - mean["SVC()"], 0),
        ("Times as fast to predict as SVC()", total["SVC() predict"] / total["Default predict"], 20),
        ("Less log loss than a calibrated SVC", theirs - ours, 0),
    ]
    if "shuttle" in sets:
        score = np.mean([balanced_accuracy(*sets["shuttle"], seed) for seed in seeds])
        targets.append(("Balanced accuracy on all of shuttle", score, 80))
    text = (
        f"{accuracy_table(results)} In all, it fits in {duration(total['Default fit'])} against the search's "
        f"{duration(total['Searched SVC fit'])}, and predicts in {duration(total['Default predict'])} against "
        f"{duration(total['SVC() predict'])} for `SVC()`. Its mean log loss is {ours:.3f}, and a calibrated SVC's "
        f"{theirs:.3f}.\n\n{len(sets)} sets, {options.seeds} seeds; {machine()}."
    )
    return text, targets


def noisy_tables(options):
    results = by_set(
        measure(make.__name__.replace("_", " "), *halves(*make(np.random.default_rng([7, draw])), draw))
        for make in tqdm(GENERATORS, disable=None)
        for draw in range(options.draws)
    )
    return accuracy_table(results), []


OPTIONS = {
    "--seeds": {"type": positive, "default": 3, "help": "splits of each table"},
    "--draws": {"type": positive, "default": 10, "help": "noisy sets of each kind"},
}

if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The least populated class")
    parts = {"tables": clean_tables, "noisy": noisy_tables}
    run_parts(__doc__, parts, "accuracy.md", data="a folder of sets, as bench/sets.py describes", own_options=OPTIONS)
