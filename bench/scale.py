"""Time and memory on a million rows, on one thread, and on Dask workers. It takes a few minutes and about 14 GB."""

import signal
import threading
import time
import timeit

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait
from report import alone, duration, machine, run_parts, table, watched
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

from dbcfast import DissimilarityClassifier, nearest, pairwise
from dbcfast.prototypes import CNN, EdiCon, KCentres, Recursive

CLASSIFIERS = {
    "default": lambda: DissimilarityClassifier(prototypes=500),
    "Euclidean": lambda: DissimilarityClassifier("euclidean", 500),
    "Nystroem + ridge": lambda: make_pipeline(Nystroem(n_components=500, random_state=0), RidgeClassifier(1e-3)),
}
SELECTORS = {
    "KCentres(500)": lambda: KCentres(500, random_state=0),
    "KCentres(0.1)": lambda: KCentres(0.1, random_state=0),
    "CNN()": CNN,
    "Recursive(CNN())": lambda: Recursive(CNN()),
    "Recursive(EdiCon())": lambda: Recursive(EdiCon()),
}


def rows(n, seed=0):
    """Sixty overlapping Gaussian clusters in 12 dimensions, dealt to 4 classes, with about unit variance."""
    centres, rng = np.random.default_rng(99).normal(size=(60, 12)), np.random.default_rng(seed)
    clusters = rng.integers(60, size=n)
    return 0.8 * centres[clusters] + rng.normal(0, 0.55, (n, 12)), clusters % 4


def classify(name, n):
    (X, y), (X_test, y_test), model = rows(n), rows(100_000, seed=1), CLASSIFIERS[name]()

    def fit_and_predict():
        model.fit(X, y)
        start = time.perf_counter()
        model.predict(X)
        return time.perf_counter() - start

    predicting, seconds, memory = watched(fit_and_predict)
    return seconds - predicting, predicting, memory, model.score(X_test, y_test)


def select(name, n):
    (X, y), (X_test, y_test) = rows(n), rows(20_000, seed=1)
    selector, seconds, memory = watched(lambda: SELECTORS[name]().fit(X, y))
    found = selector.prototype_labels_[nearest(X_test, selector.prototypes_)[1][:, 0]]
    return seconds, memory, len(selector.prototypes_), np.mean(found == y_test)


def distribute(n_workers, n):
    X, y = rows(n)
    order = np.argsort(y, kind="stable")
    cluster = LocalCluster(n_workers=n_workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        pieces = [client.scatter(piece) for piece in np.split(X[order], 20)]
        X = da.concatenate([da.from_delayed(piece, (n // 20, 12), float) for piece in pieces]).persist()
        y = da.from_array(y[order].astype(np.int8), n // 20).persist()
        wait([X, y])
        model = CLASSIFIERS["default"]()
        fitting = min(timeit.repeat(lambda: model.fit(X, y), number=1, repeat=3))
        predicting = min(timeit.repeat(lambda: wait(model.predict(X).persist()), number=1, repeat=3))
    return fitting, predicting, model.score(*rows(100_000, seed=1))


def interrupt():
    """The longest wait, in seconds, from Ctrl-C to the KeyboardInterrupt."""
    (X, y), sent, waits = rows(1_000_000), [], []
    wide, long = X.reshape(-1, 600), X[:, 0]

    def send():
        sent.append(time.perf_counter())
        signal.raise_signal(signal.SIGINT)

    for call in (
        lambda: nearest(wide, n_jobs=2),
        lambda: pairwise([long], [-long], "dtw"),
        lambda: CNN(n_jobs=2).fit(X, y),
        lambda: KCentres(0.2, n_jobs=2).fit(X, y),
        lambda: DissimilarityClassifier(n_jobs=2).fit(X, y),
    ):
        for delay in (0.3, 0.55, 0.8):
            try:
                threading.Timer(delay, send).start()
                call()
            except KeyboardInterrupt:
                waits.append(time.perf_counter() - sent[-1])
    return max(waits)


def classifier_report(_):
    results = {(name, n): alone(classify, name, n) for name in CLASSIFIERS for n in (100_000, 1_000_000)}
    lines = [
        [name, f"{n:,}", duration(fit), duration(predict), f"{memory:,.0f} MiB", f"{accuracy:.2%}"]
        for (name, n), (fit, predict, memory, accuracy) in results.items()
    ]
    growth = {name: sum(results[name, 1_000_000][:2]) / sum(results[name, 100_000][:2]) for name in CLASSIFIERS}
    text = (
        table(["500 prototypes", "Rows", "Fit", "Predict", "Memory", "Accuracy"], lines)
        + "\n\nTen times the rows take "
        + ", ".join(f"{factor:.1f} times as long ({name})" for name, factor in growth.items())
        + "."
    )
    targets = []
    for name in ("default", "Euclidean"):
        targets.append((f"12 times over our growth, {name}", 12 / growth[name], 1))
        targets.append((f"600 MiB over ours, {name}", 600 / results[name, 1_000_000][2], 1))
    return text, targets


def selector_report(_):
    lines = []
    for name in SELECTORS:
        n = 200_000 if "KCentres" in name else 1_000_000
        seconds, memory, kept, accuracy = alone(select, name, n)
        lines.append([f"`{name}`", f"{n:,}", duration(seconds), f"{memory:,.0f} MiB", f"{kept:,}", f"{accuracy:.2%}"])
    return table(["Selector", "Rows", "Time", "Memory", "Kept", "1-NN accuracy"], lines), []


def dask_report(_):
    results = {n_workers: distribute(n_workers, 1_000_000) for n_workers in (1, 2)}
    lines = [[n, duration(fit), duration(predict), f"{score:.2%}"] for n, (fit, predict, score) in results.items()]
    fitting, predicting = (results[1][step] / results[2][step] for step in (0, 1))
    text = (
        table(["Workers", "Fit", "Predict", "Accuracy"], lines)
        + f"\n\nTwo workers fit {fitting:.2f} and predict {predicting:.2f} times as fast as one."
    )
    return text, [("Two workers over one, fit", fitting, 1.5), ("Two workers over one, predict", predicting, 1.5)]


def interrupt_report(_):
    return f"The longest of 15 waits for Ctrl-C, in five long calls, was {duration(alone(interrupt))}.", []


REPORTS = {
    "machine": lambda _: (f"Measured on: {machine('dask')}.", []),
    "classifiers": classifier_report,
    "selectors": selector_report,
    "dask": dask_report,
    "interrupt": interrupt_report,
}

if __name__ == "__main__":
    run_parts(__doc__, REPORTS, "scale.md")
