"""The default classifier against tuned and untuned peers, on tables and on generated noisy sets. One thread.

python bench/accuracy.py --data FOLDER [--write]
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from noisy_sets import GENERATORS
from report import duration, machine, table, times, write_section
from sets import load, names
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from dbcfast import DissimilarityClassifier

PAGE = Path(__file__).parent.parent / "docs" / "accuracy.md"
MOST_ROWS = 5000
NOISY_DRAWS = 10


def models(n_features):
    grid = {"C": [1, 10, 100], "gamma": [g / n_features for g in (0.25, 1, 4)]}
    return {
        "Default": DissimilarityClassifier(n_jobs=1),
        "Searched SVC": GridSearchCV(SVC(), grid, cv=3),
        "64 prototypes": DissimilarityClassifier(prototypes=64, n_jobs=1),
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
    rows = [
        [
            name,
            f"{row['Default'] - row['Searched SVC']:+.1f}",
            *(f"{row[label]:.1f}" for label in models(1)),
            times(row["Searched SVC fit"] / row["Default fit"]),
            times(row["SVC() predict"] / row["Default predict"]),
        ]
        for name, row in results.iterrows()
    ]
    behind = (results["Default"] - results["Searched SVC"]).iloc[:-1].round(1).sort_values()
    losses = ", ".join(f"{name} ({gap:+.1f})" for name, gap in behind[behind < 0].items()) or "no set"
    header = ["Set", "Lead over the search", *models(1), "Fit against the search", "Predict against SVC()"]
    return f"{table(header, rows)}\n\nThe default trails the searched SVC on {losses}."


def targets_table(results, shuttle):
    mean, total = results.mean(), results.sum()

    def lead(ours, theirs, target):
        gap = mean[ours] - mean[theirs]
        return f"{mean[ours]:.2f}", f"{mean[theirs]:.2f}", f"{gap:+.2f}", f"{target:+}", gap >= target

    def speed(ours, theirs, target):
        factor = total[theirs] / total[ours]
        return duration(total[ours]), duration(total[theirs]), times(factor), f"{target}x", factor >= target

    ours, theirs = mean["Our log loss"], mean["SVC's log loss"]
    rows = {
        "Mean accuracy against the searched SVC": lead("Default", "Searched SVC", 0.3),
        "Total time to fit against the search": speed("Default fit", "Searched SVC fit", 10),
        "Mean accuracy with 64 prototypes against `SVC()`": lead("64 prototypes", "SVC()", 0),
        "Total time to predict against `SVC()`": speed("Default predict", "SVC() predict", 20),
        "Mean log loss against a calibrated SVC": (
            (f"{ours:.3f}", f"{theirs:.3f}", f"{ours - theirs:+.3f}", "at most 0", ours <= theirs)
        ),
    }
    if shuttle:
        spread, score = f"{min(shuttle):.1f} to {max(shuttle):.1f}", np.mean(shuttle)
        rows["Balanced accuracy on all of shuttle"] = f"{score:.1f}", "", spread, "80", score >= 80
    lines = [[name, *cells, "yes" if met else "**no**"] for name, (*cells, met) in rows.items()]
    return table(["Measure", "Ours", "Theirs", "Result", "Target", "Met"], lines)


def balanced_accuracy(X, y, seed):
    X_train, y_train, X_test, y_test = halves(X, y, seed, most_rows=None)
    return 100 * balanced_accuracy_score(y_test, DissimilarityClassifier().fit(X_train, y_train).predict(X_test))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="a folder of sets, as bench/sets.py describes")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--write", action="store_true", help=f"put the tables in {PAGE.name}")
    args = parser.parse_args()
    sets = {name.removeprefix("tab_"): load(args.data, name) for name in names(args.data, "tab_")}
    if not sets:
        parser.error(f"{args.data} holds no tab_ sets.")
    warnings.filterwarnings("ignore", "The least populated class")
    seeds = range(args.seeds)
    with threadpool_limits(1):
        tables = by_set(measure(name, *halves(*sets[name], s)) for name in tqdm(sets, disable=None) for s in seeds)
        noisy = by_set(
            measure(make.__name__.replace("_", " "), *halves(*make(np.random.default_rng([7, draw])), draw))
            for make in tqdm(GENERATORS, disable=None)
            for draw in range(NOISY_DRAWS)
        )
        shuttle = [balanced_accuracy(*sets["shuttle"], seed) for seed in seeds] if "shuttle" in sets else []
    sections = {
        "targets": f"{targets_table(tables, shuttle)}\n\n{len(sets)} sets, {args.seeds} seeds; {machine()}.",
        "tables": accuracy_table(tables),
        "noisy": accuracy_table(noisy),
    }
    for name, text in sections.items():
        print(text, end="\n\n")
        if args.write:
            write_section(PAGE, name, text)


if __name__ == "__main__":
    main()
