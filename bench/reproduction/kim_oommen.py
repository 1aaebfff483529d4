"""The first paper's tables, and a test of its claim that separates the selector from the metric."""

import time
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import NearestCentroid

from dbcfast import DissimilarityClassifier
from dbcfast.metrics import Mahalanobis
from dbcfast.prototypes import CNN, HYB, PNN, KCentres, Random, RandomC

from .cells import beside, titled
from .data import Data
from .published import ACCURACY, KEPT, SELECTORS

Sets = dict[str, Callable[[int], Data]]

METRICS = {"Euclidean": "euclidean", "Mahalanobis": Mahalanobis(shrinkage=0.01, squared=True)}
CLASSIFIERS = {"nearest mean": NearestCentroid(), "default": "auto"}
REDUCTION_SCHEMES = SELECTORS[4:]
RESULT = np.dtype([(name, float) for name in ("accuracy", "balanced", "kept", "ms")])


def _selector(name: str, seed: int) -> Any:
    return {
        "Whole": "all",
        "RAND": Random(0.1, random_state=seed),
        "RAND_C": RandomC(0.1, random_state=seed),
        "KCentres": KCentres(0.1, init="random", metric="euclidean", random_state=seed),
        "CNN": CNN(metric="euclidean"),
        "PNN": PNN(),
        "HYB": HYB(random_state=seed),
    }[name]


def run(data: Callable[[int], Data], seeds: int, selector: str, metric: str, classifier: str) -> Any:
    """For each seed, the mean result of training on each stratified half and testing on the other."""
    results = np.zeros((seeds, len(RESULT)))
    for seed in range(seeds):
        X, y = data(seed)
        rng = np.random.default_rng(seed)
        for train, test in StratifiedKFold(2, shuffle=True, random_state=seed).split(X, y):
            rng.shuffle(train)  # Some files are sorted by class, and CNN depends on the order.
            model = DissimilarityClassifier(
                METRICS[metric], _selector(selector, seed), classifier=CLASSIFIERS[classifier], random_state=seed
            )
            start = time.process_time()
            predicted = model.fit(X[train], y[train]).predict(X[test])
            seconds = time.process_time() - start
            scores = [100 * score(y[test], predicted) for score in (accuracy_score, balanced_accuracy_score)]
            results[seed] += [*scores, len(model.prototype_labels_), 1000 * seconds]
    return (results / 2).view(RESULT)[:, 0]


def tables(sets: Sets, seeds: int) -> Iterator[str]:
    cells = {
        name: [
            run(data, seeds, selector, "Mahalanobis" if selector in REDUCTION_SCHEMES else "Euclidean", "nearest mean")
            for selector in SELECTORS
        ]
        for name, data in sets.items()
    }
    accuracy = [
        [name, *map(beside, (r["accuracy"] for r in row), ACCURACY[name], strict=True)] for name, row in cells.items()
    ]
    if "Adult4" in cells:
        accuracy.append(["Adult4, balanced", *(beside(r["balanced"]) for r in cells["Adult4"])])
    yield titled("Accuracy in %, ours (the paper's)", ["Set", *SELECTORS], accuracy)
    kept = [[name, *map(beside, (r["kept"] for r in row[4:]), KEPT[name], strict=True)] for name, row in cells.items()]
    yield titled("Prototypes kept, ours (the paper's)", ["Set", *REDUCTION_SCHEMES], kept)


def claim(sets: Sets, seeds: int) -> Iterator[str]:
    """The table of every variant, then its means by set."""
    schemes = list(product(CLASSIFIERS, METRICS))
    header = [f"{metric}, {classifier}" for classifier, metric in schemes]
    results = np.array(
        [
            [
                [run(data, seeds, selector, metric, classifier) for data in sets.values()]
                for classifier, metric in schemes
            ]
            for selector in SELECTORS[1:]
        ]
    )  # selector, scheme, set, seed
    yield titled(
        "Selector by metric by classifier: mean accuracy in % over the sets; total time to fit and predict",
        ["Selector", *header],
        [
            [name, *(f"{beside(r['accuracy'].mean(axis=0))}; {r['ms'].sum(axis=0).mean():.0f} ms" for r in row)]
            for name, row in zip(SELECTORS[1:], results, strict=True)
        ],
    )
    by_set = [[name, *map(beside, results["accuracy"][:, :, i].mean(axis=0))] for i, name in enumerate(sets)]
    if "Adult4" in sets:
        by_set.append(["Adult4, balanced", *map(beside, results["balanced"][:, :, list(sets).index("Adult4")].mean(0))])
    yield titled("Metric by classifier: mean accuracy in % over the six selectors", ["Set", *header], by_set)
