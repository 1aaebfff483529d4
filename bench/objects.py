"""Accuracy on objects that are not vectors: the default, 1-NN and a grid-searched SVC on the same dissimilarities.

python bench/objects.py --data FOLDER [--write]
"""

import argparse
from pathlib import Path

import numpy as np
from report import machine, table, write_section
from sets import load, names
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.svm import SVC
from tqdm import tqdm

from dbcfast import DissimilarityClassifier, pairwise
from dbcfast.metrics import Hausdorff

PAGE = Path(__file__).parent.parent / "docs" / "accuracy.md"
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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="a folder of sets, as bench/sets.py describes")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--write", action="store_true", help=f"put the table in {PAGE.name}")
    args = parser.parse_args()
    sets = names(args.data, "set_", "bag_", "str_", "ts_", "dis_", "split_")
    if not sets:
        parser.error(f"{args.data} holds no sets of objects.")
    results = {
        name: np.mean([measure(*split) for split in splits(args.data, name, args.splits)], axis=0)
        for name in tqdm(sets, disable=None)
    }
    ours, nearest, svc, _ = results["**Mean**"] = np.mean(list(results.values()), axis=0)
    rows = [[name, *(f"{value:.1f}" for value in row[:3]), f"{row[3]:.3f}"] for name, row in results.items()]
    text = "\n\n".join(
        [
            table(["Set", "Default", "1-NN", "Searched SVC", "Default's log loss"], rows),
            f"The default's lead is {ours - nearest:.2f} points over 1-NN (target: 4) and {ours - svc:.2f} over the "
            f"searched SVC (target: 0). {args.splits} splits; {machine()}.",
        ]
    )
    print(text)
    if args.write:
        write_section(PAGE, "objects", text)


if __name__ == "__main__":
    main()
