"""The default classifier on raw tables, against CatBoost, LightGBM and a forest. One thread.

python bench/tables.py --data FOLDER [--parts tables counts text row] [--write]

FOLDER/tables holds a .csv.gz for each table, with its label in the column `target`. The whole run takes about a
quarter of an hour, most of it CatBoost's.
"""

import argparse
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from report import duration, machine, run_parts, table
from sets import load, names
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from tqdm import tqdm

from dbcfast import DissimilarityClassifier

PAGE = Path(__file__).parent.parent / "docs" / "accuracy.md"
# One holds only free text, and the other has 100 classes, which take CatBoost too long.
LEFT_OUT = ("fine_foods", "plants_texture")
OURS, PEERS = "dbcfast", ("CatBoost", "LightGBM", "Forest")
MEASURES = ["accuracy", "AUC", "log loss"]


def splits(y, n_seeds=None):
    """Stratified: two thirds train (at most 5,000), at most 10,000 test, and two seeds below 1,500 rows."""
    n_train = min(2 * len(y) // 3, 5000)
    sizes = {"train_size": n_train, "test_size": min(len(y) - n_train, 10_000)}
    for seed in range(n_seeds or (2 if len(y) < 1500 else 1)):
        yield train_test_split(np.arange(len(y)), stratify=y, random_state=seed, **sizes)


def read_table(folder, name):
    frame = pd.read_csv(folder / "tables" / f"{name}.csv.gz")
    return frame.drop(columns="target"), np.unique(frame["target"], return_inverse=True)[1]


def contenders(X, y):
    """Each model, the table as it needs it, and the keywords that hold its predictions to one thread."""
    text = [name for name in X if not pd.api.types.is_numeric_dtype(X[name])]
    # With target statistics for many classes, CatBoost takes many minutes.
    options = {"one_hot_max_size": 255} if y.max() > 3 else {}
    catboost = CatBoostClassifier(verbose=0, thread_count=1, cat_features=text, allow_writing_files=False, **options)
    columns = make_column_transformer(
        (SimpleImputer(strategy="median", add_indicator=True), make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=25, sparse_output=False), text),
    )
    filled = X.fillna(dict.fromkeys(text, "missing")).astype(dict.fromkeys(text, object))
    categories = X.astype(dict.fromkeys(text, "category")).set_axis([f"x{j}" for j in range(X.shape[1])], axis=1)
    return {
        OURS: (DissimilarityClassifier(n_jobs=1), X, {}),
        "CatBoost": (catboost, filled, {"thread_count": 1}),
        "LightGBM": (LGBMClassifier(n_jobs=1, verbose=-1), categories, {}),
        "Forest": (make_pipeline(columns, RandomForestClassifier(random_state=0)), filled, {}),
    }


def scores(probabilities, y):
    """Accuracy, the mean AUC of each class against the rest, and log loss."""
    auc = np.mean([roc_auc_score(y == label, probabilities[:, label]) for label in np.unique(y)])
    loss = -np.log(probabilities[np.arange(len(y)), y].clip(1e-15)).mean()
    return dict(zip(MEASURES, [100 * np.mean(probabilities.argmax(axis=1) == y), 100 * auc, loss], strict=True))


def raw_tables(folder):
    every = sorted(path.name.removesuffix(".csv.gz") for path in (folder / "tables").glob("*.csv.gz"))
    sets, records = [name for name in every if name not in LEFT_OUT], []
    for name in tqdm(sets, disable=None):
        X, y = read_table(folder, name)
        for train, test in splits(y):
            for label, (model, rows, options) in contenders(X, y).items():
                start = time.process_time()
                probabilities = model.fit(rows.iloc[train], y[train]).predict_proba(rows.iloc[test], **options)
                seconds = time.process_time() - start
                records.append({"set": name, "model": label, "seconds": seconds, **scores(probabilities, y[test])})
    grouped = pd.DataFrame(records).groupby(["set", "model"])
    results = grouped[MEASURES].mean().join(grouped["seconds"].sum()).unstack()

    rows = []
    for title, some in {"All": sets, "Development half": sets[::2], "Confirmation half": sets[1::2]}.items():
        mean, total = results.loc[some].mean(), results.loc[some].sum()
        for label in (OURS, *PEERS):
            figures = [f"{mean[measure, label]:.{3 if measure == 'log loss' else 2}f}" for measure in MEASURES]
            rows.append([title * (label == OURS), label, *figures, duration(total["seconds", label])])
    accuracy = results["accuracy"]
    behind = (accuracy[OURS] - accuracy[list(PEERS)].max(axis=1)).sort_values()
    listed = [f"{name} ({gap:.1f}, {accuracy.loc[name].idxmax()})" for name, gap in behind[behind < -1.5].items()]
    text = (
        f"{table(['Tables', 'Model', 'Accuracy', 'AUC', 'Log loss', 'Time'], rows)}\n\n"
        f"More than 1.5 points behind the best of the three: {', '.join(listed) or 'on no table'}.\n\n"
        f"{len(sets)} tables; {machine('catboost', 'lightgbm')}."
    )
    print(accuracy.round(2).to_string(), end="\n\n")
    mean, total = results.mean().unstack(), results["seconds"].sum()
    lead = mean[OURS] - mean["CatBoost"]
    return text, [
        ("Accuracy over CatBoost", lead["accuracy"], 0.5),
        ("AUC over CatBoost", lead["AUC"], 0),
        ("Per cent less log loss than CatBoost", -100 * lead["log loss"] / mean["CatBoost"]["log loss"], 5),
        ("Times as fast as CatBoost", total["CatBoost"] / total[OURS], 20),
    ]


def counts_and_fingerprints(folder):
    results = {}
    for name in tqdm(names(folder / "objects", "counts_", "fp_"), disable=None):
        X, y = load(folder / "objects", name)
        y, models = (
            np.unique(y, return_inverse=True)[1],
            (DissimilarityClassifier(n_jobs=1), RandomForestClassifier(random_state=0)),
        )
        results[name] = np.mean(
            [
                [scores(model.fit(X[train], y[train]).predict_proba(X[test]), y[test])["AUC"] for model in models]
                for train, test in splits(y, 5 if len(y) < 1000 else 2)
            ],
            axis=0,
        )
    results["**Mean**"] = mean = np.mean(list(results.values()), axis=0)
    rows = [[name, f"{ours:.1f}", f"{theirs:.1f}"] for name, (ours, theirs) in results.items()]
    return table(["AUC", OURS, "Forest"], rows), [("AUC over a forest, counts and bits", mean[0] - mean[1], 0)]


def sparse_text(folder):
    reviews, stars = read_table(folder, "fine_foods")
    sets = {
        "fine_foods": (reviews.iloc[:, 0].to_numpy(object), stars),
        "clinc22": load(folder / "objects", "str_clinc22"),
    }
    rows, targets = [], []
    for name, (texts, y) in sets.items():
        found = []
        for train, test in splits(y, 3):
            words = TfidfVectorizer().fit(texts[train])
            X, new = words.transform(texts[train]), words.transform(texts[test])
            found.append(
                [m.fit(X, y[train]).score(new, y[test]) for m in (DissimilarityClassifier(n_jobs=1), LinearSVC())]
            )
        ours, theirs = 100 * np.mean(found, axis=0)
        rows.append([name, f"{ours:.1f}", f"{theirs:.1f}"])
        targets.append((f"Accuracy over LinearSVC, {name}", ours - theirs, -1))
    return table(["Accuracy", OURS, "LinearSVC"], rows), targets


def one_row(folder):
    rows, targets = [], []
    for name in ("adult", "hmeq", "titanic", "dry_bean"):
        (X, y), seconds = read_table(folder, name), {}
        for label, (model, frame, options) in list(contenders(X, y).items())[:3]:
            predict, row = model.fit(frame[:1200], y[:1200]).predict_proba, frame[-1:]
            seconds[label] = min(timeit.repeat(lambda p=predict, r=row, o=options: p(r, **o), number=50, repeat=9)) / 50
        rows.append([name, *map(duration, seconds.values())])
        fastest = min(seconds["CatBoost"], seconds["LightGBM"])
        targets.append((f"Times as fast as both, one row of {name}", fastest / seconds[OURS], 1))
    return table(["One row", OURS, "CatBoost", "LightGBM"], rows), targets


PARTS = {"tables": raw_tables, "counts": counts_and_fingerprints, "text": sparse_text, "row": one_row}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="a folder with tables/ and objects/")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--write", action="store_true", help=f"put the tables in {PAGE.name}")
    args = parser.parse_args()
    if not (args.data / "tables").is_dir():
        parser.error(f"{args.data} has no folder `tables`.")
    run_parts({f"raw {part}": PARTS[part] for part in args.parts}, args.data, args.write and PAGE)


if __name__ == "__main__":
    main()
