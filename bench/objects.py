"""Accuracy on objects that are not vectors: the default, 1-NN and a grid-searched SVC on the same dissimilarities."""

import numpy as np
from report import machine, positive, run_parts, table
from sets import load, names
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.svm import SVC
from tqdm import tqdm

from dbcfast import DissimilarityClassifier, pairwise
from dbcfast.metrics import Hausdorff

METRICS = {"set": "modified_hausdorff", "bag": Hausdorff("mean"), "str": "levenshtein", "ts": "dtw"}
PENALTIES = [0.1, 1, 10, 100]
MOST_OBJECTS = 2000


def splits(folder, name, n_splits):
    """Training and test matrices with their labels: stratified halves, unless the set comes already split."""
    objects, y = load(folder, name)
    kind = name.split("_")[0]
    if kind == "split":
        yield *objects, *y
        return
    if kind in METRICS and len(y) > MOST_OBJECTS:
        objects, _, y, _ = train_test_split(objects, y, train_size=MOST_OBJECTS, stratify=y, random_state=0)
    D = pairwise(objects, metric=METRICS[kind]) if kind in METRICS else objects
    for seed in range(n_splits):
        train, test = train_test_split(np.arange(len(y)), test_size=0.5, stratify=y, random_state=seed)
        yield D[np.ix_(train, train)], D[np.ix_(test, train)], y[train], y[test]


def searched_svc(train, test, y):
    """The predictions of the best SVC, by 3 folds, over C and seven kernels exp(-g d) and exp(-g d ** 2)."""
    train, test = train / train.mean(), test / train.mean()
    searches = {
        (power, g): GridSearchCV(SVC(kernel="precomputed"), {"C": PENALTIES}, cv=3).fit(np.exp(-g * train**power), y)
        for power, gs in ((1, (0.25, 1, 4)), (2, (0.25, 1, 4, 16)))
        for g in gs
    }
    (power, g), best = max(searches.items(), key=lambda item: item[1].best_score_)
    return best.predict(np.exp(-g * test**power))


def measure(train, test, y_train, y_test):
    model = DissimilarityClassifier("precomputed").fit(train, y_train)
    predictions = model.predict(test), y_train[test.argmin(axis=1)], searched_svc(train, test, y_train)
    loss = log_loss(y_test, model.predict_proba(test), labels=model.classes_)
    return [*(100 * np.mean(predicted == y_test) for predicted in predictions), loss]


def objects(options):
    sets = names(options.data, "set_", "bag_", "str_", "ts_", "dis_", "split_")
    results = {
        name: np.mean([measure(*split) for split in splits(options.data, name, options.splits)], axis=0)
        for name in tqdm(sets, disable=None)
    }
    ours, nearest, svc, _ = results["**Mean**"] = np.mean(list(results.values()), axis=0)
    rows = [[name, *(f"{value:.1f}" for value in row[:3]), f"{row[3]:.3f}"] for name, row in results.items()]
    header = ["Set", "Default", "1-NN", "Searched SVC", "Default's log loss"]
    targets = [("Accuracy over 1-NN", ours - nearest, 4), ("Accuracy over the searched SVC", ours - svc, 0)]
    return f"{table(header, rows)}\n\n{options.splits} splits; {machine()}.", targets


if __name__ == "__main__":
    data, own_options = "a folder of sets, as bench/sets.py describes", {"--splits": {"type": positive, "default": 10}}
    run_parts(__doc__, {"objects": objects}, "accuracy.md", data=data, own_options=own_options)
