"""The sets inside scikit-learn and aeon, which stand in without --data. Each gives the arrays of a .npz file."""

from functools import partial

import numpy as np
from report import installed
from sklearn import datasets

SERIES = {
    "ArrowHead": "load_arrow_head",
    "BasicMotions": "load_basic_motions",
    "GunPoint": "load_gunpoint",
    "ItalyPowerDemand": "load_italy_power_demand",
    "JapaneseVowels": "load_japanese_vowels",
    "PickupGestureWiimoteZ": "load_pickup_gesture_wiimoteZ",
}


def rows(load, convert=np.asarray):
    X, y = load(return_X_y=True)
    return {"X": convert(X), "y": y}


def ragged(objects, y):
    return {"points": np.concatenate(objects), "offsets": np.cumsum([0, *map(len, objects)]), "y": y}


def digits_as_point_sets():
    digits = datasets.load_digits()
    return ragged([np.argwhere(image > 7) for image in digits.images], digits.target)


def cancer_as_views():
    X, y = datasets.load_breast_cancer(return_X_y=True)
    return dict(zip(("mean", "error", "worst"), np.hsplit(X / X.std(axis=0), 3), strict=True), y=y)


def series(loader):
    import aeon.datasets

    (old, old_y), (new, new_y) = (getattr(aeon.datasets, loader)(split=split) for split in ("train", "test"))
    y = np.concatenate([old_y, new_y])
    return ragged([item.T for item in (*old, *new)], y) | {"official_train": np.arange(len(y)) < len(old)}


SETS = {
    "tab_breast_cancer": partial(rows, datasets.load_breast_cancer),
    "tab_digits": partial(rows, datasets.load_digits),
    "tab_iris": partial(rows, datasets.load_iris),
    "tab_wine": partial(rows, datasets.load_wine),
    # Each feature counts the inked pixels in a block.
    "counts_digits": partial(rows, datasets.load_digits),
    "fp_digits": partial(rows, datasets.load_digits, lambda X: X > 7),
    "set_digits": digits_as_point_sets,
    "views_breast_cancer": cancer_as_views,
} | {f"ts_{name}": partial(series, loader) for name, loader in SERIES.items() if installed("aeon")}
