"""How good explanations and novelty are, on sets that scikit-learn ships. Models train on the even rows."""

import numpy as np
from report import run_parts, table
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.metrics import roc_auc_score

from dbcfast import DissimilarityClassifier

N_EXPLAINED, N_ORDERS = 20, 100


def sampled_shapley_values(model, row, training, label, rival, random):
    """The mean rise of the log odds as each column, in a random order, goes from a training row's value to this one."""
    d, total = len(row), np.zeros(len(row))
    for _ in range(N_ORDERS):
        places = random.permutation(d)
        logs = model.predict_log_proba(np.where(np.arange(d + 1)[:, None] > places, row, random.choice(training)))
        total += np.diff(logs[:, label] - logs[:, rival])[places]
    return total / N_ORDERS


def shares(_):
    rows, random = [], np.random.default_rng(0)
    for name, load in {"wine": load_wine, "breast cancer": load_breast_cancer, "digits": load_digits}.items():
        X, y = load(return_X_y=True)
        model, new = DissimilarityClassifier().fit(X[::2], y[::2]), random.permutation(X[1::2])[:N_EXPLAINED]
        why = model.explain(new)
        correlations = [
            np.corrcoef(own, sampled_shapley_values(model, row, X[::2], label, rival, random))[0, 1]
            for row, own, label, rival in zip(new, why.by_feature, why.labels, why.rivals, strict=True)
        ]
        rows.append([name, f"{np.mean(correlations):.2f}", f"{min(correlations):.2f}"])
    return table([f"{N_EXPLAINED} held-out rows of", "Mean correlation", "Least"], rows), []


def novelty(_):
    X, y = load_digits(return_X_y=True)
    is_even, areas = np.arange(len(y)) % 2 == 0, []
    for digit in range(10):
        model = DissimilarityClassifier().fit(X[is_even & (y != digit)], y[is_even & (y != digit)])
        areas.append(roc_auc_score(y[1::2] == digit, model.novelty(X[1::2])))
    text = f"Novelty finds the missing digit with a mean AUC of {np.mean(areas):.2f}, and at least {min(areas):.2f}."
    return text, [("Mean AUC for a digit that was left out", np.mean(areas), 0.9)]


if __name__ == "__main__":
    run_parts(__doc__, {"shares": shares, "novelty": novelty}, "models.md")
