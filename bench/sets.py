"""Read the benchmark sets: one .npz file for each, with the labels in `y`. With no folder, those of `shipped`."""

from pathlib import Path
from typing import Any

import numpy as np
import shipped
from report import Unavailable


def within(folder: Path | None, subfolder: str) -> Path | None:
    return folder and folder / subfolder


def names(folder: Path | None, *prefixes: str) -> list[str]:
    """The sets whose names start with one of the prefixes, such as "tab_"."""
    every = (path.stem for path in folder.glob("*.npz")) if folder else shipped.SETS
    if found := sorted(name for name in every if name.startswith(prefixes)):
        return found
    where = f"in {folder}" if folder else "in scikit-learn, and aeon is not installed"
    raise Unavailable(f"there are no {' or '.join(prefixes)} sets {where}")


def arrays(folder: Path | None, name: str) -> dict[str, Any]:
    if not folder:
        return shipped.SETS[name]()
    with np.load(folder / f"{name}.npz", allow_pickle=False) as file:
        return dict(file)


def load(folder: Path | None, name: str) -> tuple[Any, Any]:
    """Return the objects and their labels.

    The objects are the rows `X`, the square matrix `D`, or an object array of `strings` or of point sets and series
    (`points`, cut at `offsets`). A set that comes already split gives a pair of (training, test) for each.
    """
    file = arrays(folder, name)
    if "D_train" in file:
        return (file["D_train"], file["D_test"]), (file["y_train"], file["y_test"])
    if "points" in file:
        return np.fromiter(np.split(file["points"], file["offsets"][1:-1]), object), file["y"]
    if "strings" in file and "X" not in file:
        return file["strings"].astype(str).astype(object), file["y"]
    return file["X" if "X" in file else "D"], file["y"]
