"""From scores, which are log probabilities up to a constant for each row, to what users ask for."""

import numpy as np
from scipy.special import expit, log_expit

from .._base import Array


# SciPy's two take longer to start than a row takes to classify.
def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def log_softmax(scores: Array) -> Array:
    below = scores - scores.max(axis=1, keepdims=True)
    return below - np.log(np.exp(below).sum(axis=1, keepdims=True))


def soft_targets(labels: Array, weights: Array, n_classes: int) -> Array:
    """Weighted, with a row for each class. As in Platt's method, they keep the odds finite when no row is wrong."""
    doubt = 1 / (weights.sum() + 2)
    return ((np.arange(n_classes)[:, None] == labels) * (1 - doubt) + doubt / n_classes) * weights


_FOR_MANY = {"predict_proba": softmax, "predict_log_proba": log_softmax}
_FOR_TWO = {"predict_proba": expit, "predict_log_proba": log_expit}
_SIGNS = np.array([-1.0, 1.0])


def answer(method: str, scores: Array, classes: Array) -> Array:
    """The result of the scikit-learn method of that name. Two classes may share one column, the second's log odds."""
    if scores.shape[1] > 2:
        if method == "predict":
            return classes[scores.argmax(axis=1)]
        return scores if method == "decision_function" else _FOR_MANY[method](scores)
    odds = scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]
    if method == "predict":
        return classes[(odds > 0).astype(np.intp)]
    return odds if method == "decision_function" else _FOR_TWO[method](odds[:, None] * _SIGNS)
