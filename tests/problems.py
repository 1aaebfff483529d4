"""Small, easy, seeded problems, one for each kind of object."""

import numpy as np
import pandas as pd

KINDS = ["vectors", "sets", "series", "strings", "matrix", "callable"]


def jaccard(a, b):
    return len(a ^ b) / len(a | b)


def problem(kind):
    """60 objects in 3 classes, their labels, and the metric."""
    # NumPy promises that RandomState's streams never change, which the saved models rely on.
    random = np.random.RandomState(0)
    codes = np.arange(60) % 3
    y, lengths = np.array(["a", "b", "c"])[codes], random.randint(12, 20, 60)
    vectors = random.normal(size=(60, 4)) + 4 * np.eye(4)[codes]
    pairs = list(zip(codes, lengths, strict=True))
    if kind == "vectors":
        return vectors, y, "euclidean"
    if kind == "sets":
        return [random.normal(3 * k, size=(n, 2)) for k, n in pairs], y, "modified_hausdorff"
    if kind == "series":
        return [np.sin(np.linspace(0, 4 + 4 * k, n)) + random.normal(0, 0.1, n) for k, n in pairs], y, "dtw"
    if kind == "strings":
        return ["".join(random.choice(list("abcdefghi"[2 * k : 2 * k + 4]), n)) for k, n in pairs], y, "levenshtein"
    if kind == "matrix":
        gaps = vectors[:, None] - vectors
        return (np.abs(gaps) + gaps.clip(0)).sum(axis=2), y, "precomputed"
    return [frozenset(random.randint(6 * k, 6 * k + 10, n).tolist()) for k, n in pairs], y, jaccard


def raw_table(n):
    """A frame with every kind of column, and labels that depend on several."""
    random = np.random.RandomState(0)
    income, towns = random.lognormal(10, 1, n).round(2), random.randint(40, size=n)
    frame = pd.DataFrame(
        {
            "user_id": random.permutation(n),
            "token": [f"{key:x}z" for key in random.randint(2**30, size=n)],
            "income": np.where(random.rand(n) < 0.1, np.nan, income),
            "visits": random.poisson(3, n),
            "member": random.rand(n) < 0.4,
            "plan": random.choice(["basic", "plus", "pro", None], n),
            "town": [f"town {town}" for town in towns],
            "joined": pd.Timestamp("2021-03-01") + pd.to_timedelta(random.randint(20_000, size=n), "h"),
            "wait": pd.to_timedelta(random.randint(5000, size=n), "s"),
        }
    )
    frame.loc[random.rand(n) < 0.05, ["joined", "wait"]] = pd.NaT
    odds = np.log(income) - 10 + 2 * (frame["plan"] == "pro") + 3 * (towns % 2) - 2
    return frame, np.where(odds + random.normal(0, 0.2, n) > 0, "yes", "no")
