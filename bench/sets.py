"""Read the benchmark sets: one .npz file for each, with the labels in `y`."""

from pathlib import Path
from typing import Any

import numpy as np


def names(folder: Path, *prefixes: str) -> list[str]:
    """The sets in the folder whose names start with one of the prefixes, such as "tab_"."""
    return sorted(path.stem for path in Path(folder).glob("*.npz") if path.stem.startswith(prefixes or ""))


def load(folder: Path, name: str) -> tuple[Any, Any]:
    """Return the objects and their labels.

    The objects are the rows `X`, the square matrix `D`, or an object array of `strings` or of point sets and series
    (`points`, cut at `offsets`). A set that comes already split gives a pair of (training, test) for each.
    """
    with np.load(Path(folder) / f"{name}.npz", allow_pickle=False) as file:
        if "D_train" in file:
            return (file["D_train"], file["D_test"]), (file["y_train"], file["y_test"])
        if "points" in file:
            return np.fromiter(np.split(file["points"], file["offsets"][1:-1]), object), file["y"]
        if "strings" in file and "X" not in file:
            return file["strings"].astype(str).astype(object), file["y"]
        return file["X" if "X" in file else "D"], file["y"]
