"""The papers' data sets: generated, read from a folder, or fetched through scikit-learn."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import sets
from report import Unavailable
from sklearn.datasets import fetch_olivetti_faces, fetch_openml, load_iris
from sklearn.preprocessing import scale

from dbcfast.datasets import make_non_linear2, make_non_normal2, make_random

Data = tuple[Any, Any]

GENERATED: dict[str, Callable[..., Data]] = {
    "Random": make_random,
    "Non_normal2": make_non_normal2,
    "Non_linear2": make_non_linear2,
}
FILES = {
    "Ionosphere": "tab_ionosphere",
    "Sonar": "tab_sonar",
    "Arrhythmia": "paper_arrhythmia",
    "Adult4": "paper_adult4",
    "ORL": "faces_orl",
}
OPENML = {
    "Ionosphere": ("ionosphere", 1),
    "Sonar": ("sonar", 1),
    "Arrhythmia": ("arrhythmia", 1),
    "Adult4": ("adult", 2),
}
ADULT4_SIZES = (7924, 412)


def load(name: str, folder: Path | None, fetch: bool) -> Callable[[int], Data]:
    """Return a function from a seed to the set. Only the generated sets change with the seed."""
    if name in GENERATED:
        return lambda seed: GENERATED[name](random_state=seed)
    if name == "Iris2":
        X, y = load_iris(return_X_y=True)
        X, y = X[y > 0], y[y > 0]
    elif folder or fetch:
        try:
            X, y = sets.load(folder, FILES[name]) if folder else _fetch(name)
        except (OSError, ValueError) as error:
            raise Unavailable(f"could not get {name}: {error}") from error
    else:
        raise Unavailable(f"{name} needs --data or --fetch")
    X = np.nan_to_num(X.astype(np.float64))
    return lambda seed: (scale(X) if name == "Adult4" else X, y)


def _fetch(name: str) -> Data:
    if name == "ORL":
        return fetch_olivetti_faces(return_X_y=True, n_retries=1)
    title, version = OPENML[name]
    X, y = fetch_openml(title, version=version, return_X_y=True, as_frame=False, n_retries=1)
    if name == "Arrhythmia":
        return X, y != "1"
    if name == "Adult4":
        rng = np.random.default_rng(0)
        classes = [np.flatnonzero(y == label) for label in ("<=50K", ">50K")]
        rows = np.sort(np.concatenate([rng.permutation(c)[:n] for c, n in zip(classes, ADULT4_SIZES, strict=True)]))
        return X[rows], y[rows]
    return X, y
