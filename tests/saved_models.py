"""Small models that between them hold every class that can be saved. Run this to store those that are new."""

import copy
import pickle
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import skops.io
from problems import problem, raw_table
from scipy import sparse

from dbcfast import DissimilarityClassifier, DissimilaritySpace, prototypes
from dbcfast._base.model import FORMAT_VERSION
from dbcfast.classifiers import LeaveOneOutRidge, RegularizedLDA, RegularizedQDA
from dbcfast.metrics import DTW, Combined, Mahalanobis, Minkowski
from dbcfast.neighbors import KNeighborsClassifier, NearestNeighbors
from dbcfast.prototypes import CNN, Chain, Given, KCentres, RandomC, Recursive
from dbcfast.reduction import DirectLDA, HeteroscedasticLDA, PseudoEuclidean

FOLDER = Path(__file__).parent / "saved"
SCHEMES = sorted(set(prototypes.__all__) - {"Chain", "Given", "Recursive", "Selector", "Prototypes", "TrainingSet"})
VECTOR_NAMES = ["seuclidean", "braycurtis", "canberra", "jensenshannon", "aitchison", "haversine", "nan_euclidean"]
VECTOR_NAMES += ["jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"]
SERIES_NAMES = ["adtw", "msm", "twe", "erp", "lcss", "frechet"]


def data(kind):
    """The objects and labels of `problem`, or of a variant of one."""
    if kind == "raw table":
        X, y = raw_table(70)
        return pd.concat([X, X[:30]]), np.append(y, y[:30])
    if kind == "sparse":
        y = np.arange(45) % 3
        return sparse.csr_array(
            (np.random.RandomState(0).rand(45, 600) < 0.3) & (np.arange(600) // 20 == y[:, None])
        ) * 1.0, y
    if kind == "counts":
        X, y, _ = problem("vectors")
        return X[:, :2].clip(0) / 5, y
    if kind == "places":
        X, y = data("counts")
        return pd.DataFrame(X, columns=["longitude", "latitude"]), y
    if kind in ("channels", "series in a table"):
        X, y, _ = problem("series")
        if kind == "channels":
            return [np.column_stack([item, item**2]) for item in X], y
        return pd.DataFrame({"curve": X[:12], "size": np.arange(12.0)}), y[:12]
    if kind == "matrices":
        D, y, _ = problem("matrix")
        return np.dstack([D, D.T**2]), y
    if kind == "mixed features":
        X = np.random.RandomState(0).normal(size=(1200, 4))
        return X, np.abs(X.sum(axis=1)) > 1
    X, y, _ = problem(
        {"named": "vectors", "float32": "vectors", "wide": "vectors", "named matrix": "matrix"}.get(kind, kind)
    )
    if kind == "wide":
        return np.hstack([X, np.random.RandomState(0).normal(size=(60, 46))])[:18], y[:18]
    if kind.startswith("named"):
        return pd.DataFrame(X).add_prefix("column "), y
    return X.astype(np.float32) if kind == "float32" else X, y


def unfitted():
    """Each model by name, with the kind of problem that it is for."""
    models = {
        "default": (DissimilarityClassifier(prototypes=9, class_weight="balanced"), "vectors"),
        "quadratic": (DissimilarityClassifier(Mahalanobis(), CNN(), classifier=RegularizedQDA()), "vectors"),
        "direct": (DissimilarityClassifier(Minkowski(0.8), 6, DirectLDA(), RegularizedLDA()), "vectors"),
        "heteroscedastic": (DissimilarityClassifier("cosine", 6, HeteroscedasticLDA(), LeaveOneOutRidge()), "vectors"),
        "sets": (DissimilarityClassifier("modified_hausdorff", Recursive(KCentres(6), max_size=30)), "sets"),
        "series": (DissimilarityClassifier(DTW(4), Chain([RandomC(0.5), CNN()])), "series"),
        "strings": (DissimilarityClassifier(prototypes=6), "strings"),
        "matrix": (DissimilarityClassifier("precomputed", Given([5, 0, 1])), "matrix"),
        "callable": (DissimilarityClassifier(problem("callable")[2], 6), "callable"),
        "embedding": (PseudoEuclidean(n_components=2), "matrix"),
        "full map": (DissimilarityClassifier(prototypes=6), "mixed features"),
        "single precision": (DissimilarityClassifier(prototypes=6), "float32"),
        "low rank": (DissimilarityClassifier(Mahalanobis(), 6), "wide"),
        "pooled": (DissimilaritySpace(Mahalanobis("pooled", 0.1), 6), "float32"),
        "named default": (DissimilarityClassifier(prototypes=6), "named"),
        "named space": (DissimilaritySpace(prototypes=6), "named"),
        "named matrix": (DissimilarityClassifier("precomputed", 6), "named matrix"),
        "named ridge": (LeaveOneOutRidge(class_weight={"a": 2}), "named"),
        "named LDA": (RegularizedLDA(), "named"),
        "named QDA": (RegularizedQDA(), "named"),
        "named reducer": (DirectLDA(), "named"),
        "raw table": (DissimilarityClassifier(), "raw table"),
        "sparse": (DissimilarityClassifier(), "sparse"),
        "stream": (DissimilarityClassifier(prototypes=6), "raw table"),
        "string selector": (Recursive(CNN(metric="levenshtein"), max_size=30), "strings"),
        "set selector": (Chain([Given(range(9)), CNN()], metric="hausdorff"), "sets"),
    }
    for metric in ("sqeuclidean", "correlation", "hamming", "median"):
        models[metric] = DissimilaritySpace(metric, 3), "vectors"
    for metric in (*VECTOR_NAMES, *SERIES_NAMES, "normalized_levenshtein", "jaro_winkler", "ngram"):
        kind = "counts" if metric in VECTOR_NAMES else "series" if metric in SERIES_NAMES else "strings"
        models[metric] = DissimilaritySpace(metric, KCentres(3)), kind
    parts = [("town", "hamming", "town"), ("rest", "gower", ["income", "plan", "joined"])]
    models |= {
        "combined": (DissimilarityClassifier(Combined(parts), 6), "raw table"),
        "string views": (DissimilarityClassifier(prototypes=6), "strings"),
        "series default": (DissimilarityClassifier("series", 20), "channels"),
        "pieces": (DissimilaritySpace("series", 20), "series"),
        "column of series": (DissimilarityClassifier(prototypes=6), "series in a table"),
        "matrices": (DissimilarityClassifier("precomputed", 6), "matrices"),
        "sparse rows": (DissimilarityClassifier("cosine", 6), "sparse"),
        "Python sets": (DissimilarityClassifier("jaccard", 6), "callable"),
        "neighbours": (NearestNeighbors(metric="cosine"), "named"),
        "voting neighbours": (KNeighborsClassifier(metric="precomputed"), "matrix"),
    }
    models |= {
        "examples": (DissimilarityClassifier(), "raw table"),
        "examples of series": (DissimilarityClassifier("series", 20), "channels"),
        "longitude first": (DissimilaritySpace("haversine", KCentres(3)), "places"),
        "compact": (DissimilarityClassifier(), "raw table"),
    }
    for name in SCHEMES:
        models[f"fitted {name}"] = getattr(prototypes, name)(), "named"
    return models


def output(model, kind):
    """What the model gives for five objects. For a selector, the size of each prototype."""
    if isinstance(model, prototypes.Selector):
        return np.array([len(item) if isinstance(item, str) else item.sum() for item in model.prototypes_])
    objects = data(kind)[0][:5]
    result = model.predict_proba(objects) if hasattr(model, "predict") else model.transform(objects)
    return result.toarray() if sparse.issparse(result) else np.asarray(result)


def readings(model, kind):
    """Its documented attributes and further results, as plain arrays."""
    found = {name: getattr(model, name, None) for name in ATTRIBUTES}
    X, y = data(kind)
    if hasattr(model, "explain") and model.ensemble_.is_compact:
        return {name: np.asarray(value) for name, value in found.items() if value is not None}
    if hasattr(model, "explain"):
        why = model.explain(X[:5], 2)
        found |= {name: getattr(why, name) for name in ("nearest", "dissimilarities", "margins", "contributions")}
        if model.ensemble_.examples is not None:
            # A training object's own novelty is a rank among values that include its own, so rounding decides it.
            found |= {"remoteness": model.ensemble_.examples.remoteness, "similar": why.similar_rows}
            found["by_feature"] = why.by_feature.toarray() if sparse.issparse(why.by_feature) else why.by_feature
    if hasattr(model, "partial_fit") and model.class_weight != "balanced":
        found["regression after partial_fit"] = _regression(copy.deepcopy(model).partial_fit(X[:9], y[:9]))
    return {name: np.asarray(value) for name, value in found.items() if value is not None}


ATTRIBUTES = ["classes_", "feature_names_in_", "n_features_in_", "prototype_labels_", "prototype_indices_"]
ATTRIBUTES += ["linear_map_", "feature_weights_", "alpha_", "coef_", "components_"]


def _regression(model):
    classifier = getattr(model, "classifier_", model)
    return next(
        getattr(classifier, name) for name in ("ridge_coef_", "coef_", "whiteners_") if hasattr(classifier, name)
    )


def trained(name, model, X, y):
    if name == "compact":
        return model.fit(X, y).compact()
    return model.partial_fit(X, y, np.unique(y)) if name == "stream" else model.fit(X, y)


def fitted():
    """Each fitted model by name, with its kind of problem, its output and its readings."""
    models = {name: (trained(name, model, *data(kind)), kind) for name, (model, kind) in unfitted().items()}
    return {name: (model, kind, output(model, kind), readings(model, kind)) for name, (model, kind) in models.items()}


if __name__ == "__main__":
    # Stored files never change. Models that they lack go in new ones.
    folder = FOLDER / f"format-{FORMAT_VERSION}"
    folder.mkdir(exist_ok=True)
    stored = [pickle.loads(path.read_bytes()) for path in folder.glob("*.pickle")]
    models = {name: model for name, model in fitted().items() if not any(name in some for some in stored)}
    path = folder / (f"models-{len(stored) + 1}" if stored else "models")
    path.with_suffix(".pickle").write_bytes(pickle.dumps(models, protocol=4))
    joblib.dump(models, path.with_suffix(".joblib"))
    skops.io.dump(models, path.with_suffix(".skops"), compression=8)
