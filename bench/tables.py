"""The default classifier on raw tables, against CatBoost, LightGBM and a forest. One thread.

DATA/tables holds a .csv.gz for each table, with its label in the column `target`. On those, the whole run takes about a
quarter of an hour, most of it CatBoost's. A peer that is not installed is left out.
"""

import time
import timeit
from functools import partial

import numpy as np
import pandas as pd
from report import OURS, Unavailable, duration, installed, machine, run_parts, table
from sets import load, names, within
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

# One holds only free text, and the other has 100 classes, which take CatBoost too long.
LEFT_OUT = ("fine_foods", "plants_texture")
MEASURES = ["accuracy", "AUC", "log loss"]


def splits(y, n_seeds=None):
    """Stratified: two thirds train (at most 5,000), at most 10,000 test, and two seeds below 1,500 rows."""
    n_train = min(2 * len(y) // 3, 5000)
    sizes = {"train_size": n_train, "test_size": min(len(y) - n_train, 10_000)}
    for seed in range(n_seeds or (2 if len(y) < 1500 else 1)):
        yield train_test_split(np.arange(len(y)), stratify=y, random_state=seed, **sizes)


def table_names(folder):
    if not folder:
        return [name.removeprefix("tab_") for name in names(None, "tab_")]
    every = sorted(path.name.removesuffix(".csv.gz") for path in (folder / "tables").glob("*.csv.gz"))
    if not every:
        raise Unavailable(f"there are no tables in {folder / 'tables'}")
    return [name for name in every if name not in LEFT_OUT]


def read_table(folder, name):
    if not folder:
        X, y = load(None, f"tab_{name}")
        return pd.DataFrame(X).add_prefix("x"), y
    frame = pd.read_csv(folder / "tables" / f"{name}.csv.gz")
    return frame.drop(columns="target"), np.unique(frame["target"], return_inverse=True)[1]


def contenders(X, y):
    """Each installed model, the table as it needs it, and the keywords that hold its predictions to one thread."""
    text = [name for name in X if not pd.api.types.is_numeric_dtype(X[name])]
    filled = X.fillna(dict.fromkeys(text, "missing")).astype(dict.fromkeys(text, object))
    found = {OURS: (DissimilarityClassifier(n_jobs=1), X, {})}
    if installed("catboost"):
        from catboost import CatBoostClassifier

        # With target statistics for many classes, CatBoost takes many minutes.
        options = {"one_hot_max_size": 255} if y.max() > 3 else {}
        model = CatBoostClassifier(verbose=0, thread_count=1, cat_features=text, allow_writing_files=False, **options)
        found["CatBoost"] = model, filled, {"thread_count": 1}
    if installed("lightgbm"):
        from lightgbm import LGBMClassifier

        categories = X.astype(dict.fromkeys(text, "category")).set_axis([f"x{j}" for j in range(X.shape[1])], axis=1)
        found["LightGBM"] = LGBMClassifier(n_jobs=1, verbose=-1), categories, {}
    columns = make_column_transformer(
        (SimpleImputer(strategy="median", add_indicator=True), make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=25, sparse_output=False), text),
    )
    return found | {"Forest": (make_pipeline(columns, RandomForestClassifier(random_state=0)), filled, {})}


def scores(probabilities, y):
    """Accuracy, the mean AUC of each class against the rest, and log loss."""
    auc = np.mean([roc_auc_score(y == label, probabilities[:, label]) for label in np.unique(y)])
    loss = -np.log(probabilities[np.arange(len(y)), y].clip(1e-15)).mean()
    return dict(zip(MEASURES, [100 * np.mean(probabilities.argmax(axis=1) == y), 100 * auc, loss], strict=True))


def raw_tables(options):
    sets, records = table_names(options.data), []
    for name in tqdm(sets, disable=None):
        X, y = read_table(options.data, name)
        for train, test in splits(y):
            for label, (model, rows, keywords) in contenders(X, y).items():
                start = time.process_time()
                probabilities = model.fit(rows.iloc[train], y[train]).predict_proba(rows.iloc[test], **keywords)
                seconds = time.process_time() - start
                records.append({"set": name, "model": label, "seconds": seconds, **scores(probabilities, y[test])})
    grouped = pd.DataFrame(records).groupby(["set", "model"])
    results = grouped[MEASURES].mean().join(grouped["seconds"].sum()).unstack()

    labels, rows = list(dict.fromkeys(record["model"] for record in records)), []
    halves = {"Development half": sets[::2], "Confirmation half": sets[1::2]} if options.data else {}
    for title, some in {"All": sets, **halves}.items():
        mean, total = results.loc[some].mean(), results.loc[some].sum()
        for label in labels:
            figures = [f"{mean[measure, label]:.{3 if measure == 'log loss' else 2}f}" for measure in MEASURES]
            rows.append([title * (label == OURS), label, *figures, duration(total["seconds", label])])
    accuracy = results["accuracy"]
    behind = (accuracy[OURS] - accuracy.drop(columns=OURS).max(axis=1)).sort_values()
    listed = [f"{name} ({gap:.1f}, {accuracy.loc[name].idxmax()})" for name, gap in behind[behind < -1.5].items()]
    text = (
        f"{table(['Tables', 'Model', 'Accuracy', 'AUC', 'Log loss', 'Time'], rows)}\n\n"
        f"More than 1.5 points behind the best peer: {', '.join(listed) or 'on no table'}.\n\n"
        f"{len(sets)} tables; {machine('catboost', 'lightgbm')}."
    )
    print(accuracy.round(2).to_string(), end="\n\n")
    if "CatBoost" not in labels:
        return text, []
    mean, total = results.mean().unstack(), results["seconds"].sum()
    lead = mean[OURS] - mean["CatBoost"]
    return text, [
        ("Accuracy over CatBoost", lead["accuracy"], 0.5),
        ("AUC over CatBoost", lead["AUC"], 0),
        ("Per cent less log loss than CatBoost", -100 * lead["log loss"] / mean["CatBoost"]["log loss"], 5),
        ("Times as fast as CatBoost", total["CatBoost"] / total[OURS], 20),
    ]


def counts_and_fingerprints(options):
    folder, results = within(options.data, "objects"), {}
    for name in tqdm(names(folder, "counts_", "fp_"), disable=None):
        X, y = load(folder, name)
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


def sparse_text(options):
    if not options.data:
        raise Unavailable("scikit-learn and aeon ship no text, so it needs --data")
    reviews, stars = read_table(options.data, "fine_foods")
    sets = {
        "fine_foods": (reviews.iloc[:, 0].to_numpy(object), stars),
        "clinc22": load(options.data / "objects", "str_clinc22"),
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


def one_row(options):
    rows, targets = [], []
    for name in ("adult", "hmeq", "titanic", "dry_bean") if options.data else table_names(None):
        (X, y), seconds = read_table(options.data, name), {}
        # The last is the forest, which is far slower.
        for label, (model, frame, keywords) in list(contenders(X, y).items())[:-1]:
            predict = partial(model.fit(frame[:1200], y[:1200]).predict_proba, frame[-1:], **keywords)
            seconds[label] = min(timeit.repeat(predict, number=50, repeat=9)) / 50
        rows.append([name, *map(duration, seconds.values())])
        if theirs := [own for label, own in seconds.items() if label != OURS]:
            targets.append((f"Times as fast as the boosters, one row of {name}", min(theirs) / seconds[OURS], 1))
    return table(["One row", *seconds], rows), targets


PARTS = {"tables": raw_tables, "counts": counts_and_fingerprints, "text": sparse_text, "row": one_row}


if __name__ == "__main__":
    run_parts(__doc__, PARTS, "accuracy.md", "raw ", data="a folder with tables/ and objects/")
