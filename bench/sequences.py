"""The defaults for series and strings, and Combined, against each field's best. One thread.

Give the peers their best BLAS, with OPENBLAS_CORETYPE. With --data, the whole run takes about a quarter of an hour.
"""

import time

import numpy as np
import pandas as pd
from report import OURS, Unavailable, alone, duration, installed, machine, run_parts, table, watched
from sets import arrays, load, names, within
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from tqdm import tqdm

from dbcfast import DissimilarityClassifier
from dbcfast.metrics import Combined

SEEDS = range(3)


def ours(metric="auto", seed=0):
    return DissimilarityClassifier(metric, random_state=seed, n_jobs=1)


def series_sets(data):
    """Each set by kind and name: its official training and test series, as (channels, length), and their labels."""
    kinds = {"univariate": {}, "several channels": {}, "unequal lengths": {}}
    folder = within(data, "series")
    for name in names(folder, "ts_"):
        series, y = load(folder, name)
        train = arrays(folder, name)["official_train"].astype(bool)
        is_ragged, series = len(set(map(len, series))) > 1, [item.T.astype(float) for item in series]
        kind = "unequal lengths" if is_ragged else "univariate" if len(series[0]) == 1 else "several channels"
        parts = ([item for item, own in zip(series, train, strict=True) if own == wanted] for wanted in (True, False))
        old, new = parts if is_ragged else map(np.array, parts)
        kinds[kind][name.removeprefix("ts_")] = old, y[train], new, y[~train]
    return kinds


def series_accuracy(options):
    kinds, published, rows, means = series_sets(options.data), pd.DataFrame(), [], {}
    if options.data:
        published = pd.read_csv(options.data / "series" / "published.csv", index_col=0)
        published = 100 * published[["HC2", "MultiRocket-Hydra", "MiniRocket", "ROCKET"]]
    for kind, sets in kinds.items():
        scores = pd.Series(
            {
                name: 100 * np.mean([ours("series", seed).fit(*split[:2]).score(*split[2:]) for seed in SEEDS])
                for name, split in tqdm(sets.items(), kind, disable=None)
            }
        )
        means[kind] = scores.mean()
        halves = {"development": scores[::2], "confirmation": scores[1::2]} if options.data else {}
        for half, some in {"all": scores, **halves}.items():
            figures = [some.mean(), *published.reindex(some.index).mean(skipna=False)]
            rows.append([f"{kind}, {half}", len(some), *(f"{value:.1f}".replace("nan", "") for value in figures)])
    targets = [(f"Accuracy, {kind}", means[kind], goal) for kind, goal in zip(means, (86.5, 89.3, 84.6), strict=True)]
    return table(["Sets", "Count", OURS, *published.rename(columns={"HC2": "HIVE-COTE 2"})], rows), targets


def series_speed(options):
    sets, seconds = list(series_sets(options.data)["univariate"].values()), {}
    models, goals = {OURS: lambda: ours("series")}, {}
    if installed("aeon"):
        from aeon.classification.convolution_based import MiniRocketClassifier, MultiRocketHydraClassifier

        models["MiniRocket"], goals["MiniRocket"] = MiniRocketClassifier, 1
        # aeon does not install what its Hydra needs.
        if installed("torch"):
            models["MultiRocket-Hydra"], goals["MultiRocket-Hydra"] = MultiRocketHydraClassifier, 5
    for name, make in models.items():
        make().fit(*sets[0][:2]).predict(sets[0][2])
        start = time.perf_counter()
        for old, y, new, _ in tqdm(sets, name, disable=None):
            make().fit(old, y).predict(new)
        seconds[name] = time.perf_counter() - start
    rows = [[name, duration(own), f"{own / seconds[OURS]:.1f}"] for name, own in seconds.items()]
    targets = [(f"Times as fast as {name}", seconds[name] / seconds[OURS], goal) for name, goal in goals.items()]
    return f"{table(['Fit and predict all', 'Time', 'Ratio'], rows)}\n\n{machine('aeon')}.", targets


def fit_walks(count, length):
    random, y = np.random.default_rng(0), np.arange(count) % 2
    X = random.normal(size=(count, length))
    X[:, 1:] += 0.3 * y[:, None] * X[:, :-1]
    return watched(lambda: ours("series").fit(X.cumsum(axis=1, out=X), y))[1:]


def series_scale(_):
    found = {
        shape: alone(fit_walks, *shape) for shape in [(10_000, 200), (100_000, 200), (100, 10_000), (100, 100_000)]
    }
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


def strings(options):
    if not options.data:
        raise Unavailable("scikit-learn and aeon ship no strings, so it needs --data")
    reviews, sets = pd.read_csv(options.data / "tables" / "fine_foods.csv.gz"), {}
    for name in [
        "objects/str_clinc22",
        "objects/str_surnames",
        "objects/tcr_dash",
        "str_splice",
        "str_cbands",
        "objects/fp_bbbp",
    ]:
        file = arrays(options.data, name)
        sets[name.rpartition("/")[2]] = file["strings"].astype(str).tolist(), file["y"]
    sets["fine_foods"] = reviews["review"].tolist(), reviews["target"].to_numpy(str)
    svm = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(1, 4), lowercase=False), LinearSVC())
    models = {OURS: ours(), "Levenshtein alone": ours("levenshtein"), "n-gram SVM": svm}
    scores = pd.DataFrame(
        {name: [accuracy(model, *own) for model in models.values()] for name, own in sets.items()}, models
    ).T
    lead = scores[OURS] - scores.iloc[:, 1:].max(axis=1)
    targets = [("Least lead on strings", lead.min(), -1), ("Mean on strings", scores[OURS].mean(), 81)]
    rows = [[name, *(f"{value:.1f}" for value in row)] for name, row in [*scores.iterrows(), ("Mean", scores.mean())]]
    return table(["Strings", *models], rows), targets


def side_by_side(views):
    """The accuracy of Combined over the views, and of the best one alone, with 200 objects to train."""
    y = views.pop("y")
    ends = np.cumsum([0, *(view.shape[1] for view in views.values())])
    metric = Combined([(name, "euclidean", slice(*ends[k : k + 2])) for k, name in enumerate(views)])
    together = accuracy(ours(metric), np.hstack(list(views.values())), y, 200)
    return together, max(accuracy(ours("euclidean"), view, y, 200) for view in views.values())


def both_chains(receptors):
    y, chains = receptors["y"], pd.DataFrame({name: receptors[name] for name in ("strings", "strings_alpha")})
    together = accuracy(ours(Combined([(name, "levenshtein", name) for name in chains])), chains, y)
    return together, max(accuracy(ours("levenshtein"), chains[name], y) for name in chains)


def combined(options):
    folder = within(options.data, "objects")
    scores = {f"{name}, 200 to train": side_by_side(arrays(folder, name)) for name in names(folder, "views_")}
    targets = [(name, together, 96) for name, (together, _) in scores.items()]
    if folder:
        two, one = scores["tcr_dash, both chains"] = both_chains(arrays(folder, "tcr_dash"))
        targets.append(("A second chain", two - one, 3))
    rows = [[name, *(f"{value:.1f}" for value in own)] for name, own in scores.items()]
    return table(["Set", "Combined", "Its best part"], rows), targets


PARTS = {
    "series": series_accuracy,
    "speed": series_speed,
    "scale": series_scale,
    "strings": strings,
    "combined": combined,
}


if __name__ == "__main__":
    run_parts(__doc__, PARTS, "accuracy.md", "sequences ", data="a folder with series/, tables/ and objects/")
