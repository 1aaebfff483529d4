"""The defaults for series and strings, and Combined, against each field's best. One thread.

python bench/sequences.py --data FOLDER [--parts series speed scale strings combined] [--write]

Give the peers their best BLAS, with OPENBLAS_CORETYPE. The whole run takes about a quarter of an hour.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from report import duration, machine, run_parts, table, watched
from sets import load, names
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from dbcfast import DissimilarityClassifier
from dbcfast.metrics import Combined

PAGE = Path(__file__).parent.parent / "docs" / "accuracy.md"
SEEDS = range(3)


def ours(metric="auto", seed=0):
    return DissimilarityClassifier(metric, random_state=seed, n_jobs=1)


def series_sets(folder):
    """Each set by kind and name: its official training and test series, as (channels, length), and their labels."""
    kinds = {"univariate": {}, "several channels": {}, "unequal lengths": {}}
    for name in names(folder / "series", "ts_"):
        series, y = load(folder / "series", name)
        train = np.load(folder / "series" / f"{name}.npz")["official_train"].astype(bool)
        is_ragged, series = len(set(map(len, series))) > 1, [item.T.astype(float) for item in series]
        kind = "unequal lengths" if is_ragged else "univariate" if len(series[0]) == 1 else "several channels"
        parts = ([item for item, own in zip(series, train, strict=True) if own == wanted] for wanted in (True, False))
        old, new = parts if is_ragged else map(np.array, parts)
        kinds[kind][name.removeprefix("ts_")] = old, y[train], new, y[~train]
    return kinds


def series_accuracy(folder):
    published = pd.read_csv(folder / "series" / "published.csv", index_col=0)
    published, rows, means = 100 * published[["HC2", "MultiRocket-Hydra", "MiniRocket", "ROCKET"]], [], {}
    for kind, sets in series_sets(folder).items():
        scores = pd.Series(
            {
                name: 100 * np.mean([ours("series", seed).fit(*split[:2]).score(*split[2:]) for seed in SEEDS])
                for name, split in tqdm(sets.items(), kind, disable=None)
            }
        )
        means[kind] = scores.mean()
        for half, some in {"all": scores, "development": scores[::2], "confirmation": scores[1::2]}.items():
            figures = [some.mean(), *published.loc[some.index].mean(skipna=False)]
            rows.append([f"{kind}, {half}", len(some), *(f"{value:.1f}".replace("nan", "") for value in figures)])
    targets = [(f"Accuracy, {kind}", means[kind], goal) for kind, goal in zip(means, (86.5, 89.3, 84.6), strict=True)]
    return table(["Sets", "Count", "dbcfast", "HIVE-COTE 2", *published.columns[1:]], rows), targets


def series_speed(folder):
    from aeon.classification.convolution_based import MiniRocketClassifier, MultiRocketHydraClassifier

    sets, seconds = list(series_sets(folder)["univariate"].values()), {}
    models = {"dbcfast": lambda: ours("series"), "MiniRocket": MiniRocketClassifier}
    for name, make in (models | {"MultiRocket-Hydra": MultiRocketHydraClassifier}).items():
        make().fit(*sets[0][:2]).predict(sets[0][2])
        start = time.perf_counter()
        for old, y, new, _ in tqdm(sets, name, disable=None):
            make().fit(old, y).predict(new)
        seconds[name] = time.perf_counter() - start
    rows = [[name, duration(own), f"{own / seconds['dbcfast']:.1f}"] for name, own in seconds.items()]
    goals = {"MiniRocket": 1, "MultiRocket-Hydra": 5}
    targets = [(f"Times as fast as {name}", seconds[name] / seconds["dbcfast"], goal) for name, goal in goals.items()]
    return f"{table(['Fit and predict all', 'Time', 'Ratio'], rows)}\n\n{machine('aeon')}.", targets


def fit_walks(count, length):
    random, y = np.random.default_rng(0), np.arange(count) % 2
    X = random.normal(size=(count, length))
    X[:, 1:] += 0.3 * y[:, None] * X[:, :-1]
    with threadpool_limits(1):
        return watched(lambda: ours("series").fit(X.cumsum(axis=1, out=X), y))[1:]


def series_scale(_):
    found = {}
    for shape in [(10_000, 200), (100_000, 200), (100, 10_000), (100, 100_000)]:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            found[shape] = pool.submit(fit_walks, *shape).result()
    rows = [
        [f"{n:,} x {length:,}", duration(own), f"{memory:,.0f} MiB"] for (n, length), (own, memory) in found.items()
    ]
    (few, _), (many, memory), (short, _), (long, _) = found.values()
    targets = [("Linear in count", 10 * few / many, 0.9), ("Linear in length", 10 * short / long, 0.9)]
    return table(["Series x length", "Fit", "Added memory"], rows), [*targets, ("600 MiB over ours", 600 / memory, 1)]


def accuracy(model, X, y, most=1200):
    """Two thirds train, but no more than `most`, and at most 1,500 test."""
    n, scores = min(most, 2 * len(y) // 3), []
    for seed in SEEDS:
        sizes = {"train_size": n, "test_size": min(1500, len(y) - n)}
        old, new, labels, truth = train_test_split(X, y, stratify=y, random_state=seed, **sizes)
        scores.append(model.fit(old, labels).score(new, truth))
    return 100 * np.mean(scores)


def strings(folder):
    reviews, sets = pd.read_csv(folder / "tables" / "fine_foods.csv.gz"), {}
    for name in [
        "objects/str_clinc22",
        "objects/str_surnames",
        "objects/tcr_dash",
        "str_splice",
        "str_cbands",
        "objects/fp_bbbp",
    ]:
        with np.load(folder / f"{name}.npz") as file:
            sets[name.rpartition("/")[2]] = file["strings"].astype(str).tolist(), file["y"]
    sets["fine_foods"] = reviews["review"].tolist(), reviews["target"].to_numpy(str)
    svm = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(1, 4), lowercase=False), LinearSVC())
    models = {"dbcfast": ours(), "Levenshtein alone": ours("levenshtein"), "n-gram SVM": svm}
    scores = pd.DataFrame(
        {name: [accuracy(model, *own) for model in models.values()] for name, own in sets.items()}, models
    ).T
    lead = scores["dbcfast"] - scores.iloc[:, 1:].max(axis=1)
    targets = [("Least lead on strings", lead.min(), -1), ("Mean on strings", scores["dbcfast"].mean(), 81)]
    rows = [[name, *(f"{value:.1f}" for value in row)] for name, row in [*scores.iterrows(), ("Mean", scores.mean())]]
    return table(["Strings", *models], rows), targets


def combined(folder):
    digits, receptors = (dict(np.load(folder / "objects" / f"{name}.npz")) for name in ("views_mfeat", "tcr_dash"))
    y, chains = digits.pop("y"), pd.DataFrame({name: receptors[name] for name in ("strings", "strings_alpha")})
    ends = np.cumsum([0, *(view.shape[1] for view in digits.values())])
    views = Combined([(name, "euclidean", slice(*ends[k : k + 2])) for k, name in enumerate(digits)])
    both = Combined([(name, "levenshtein", name) for name in chains])
    scores = {
        "views_mfeat, 200 to train": (
            accuracy(ours(views), np.hstack(list(digits.values())), y, 200),
            max(accuracy(ours("euclidean"), view, y, 200) for view in digits.values()),
        ),
        "tcr_dash, both chains": (
            accuracy(ours(both), chains, receptors["y"]),
            max(accuracy(ours("levenshtein"), chains[name], receptors["y"]) for name in chains),
        ),
    }
    (all_views, _), (two, one) = scores.values()
    rows = [[name, *(f"{value:.1f}" for value in own)] for name, own in scores.items()]
    return table(["Set", "Combined", "Its best part"], rows), [
        ("Six views", all_views, 96),
        ("A second chain", two - one, 3),
    ]


PARTS = {
    "series": series_accuracy,
    "speed": series_speed,
    "scale": series_scale,
    "strings": strings,
    "combined": combined,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="a folder with series/, tables/ and objects/")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--write", action="store_true", help=f"put the tables in {PAGE.name}")
    args = parser.parse_args()
    run_parts({f"sequences {part}": PARTS[part] for part in args.parts}, args.data, args.write and PAGE)


if __name__ == "__main__":
    main()
