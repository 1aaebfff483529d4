"""From scores, which are log probabilities up to a constant for each row, to what users ask for."""

import numpy as np
from scipy.special import expit, softmax

from .._base import Array


def answer(method: str, scores: Array, classes: Array) -> Array:
    """The result of the scikit-learn method of that name. Two classes may share one column, the second's log odds."""
    if scores.shape[1] > 2:
        if method == "predict":
            return classes[scores.argmax(axis=1)]
        return softmax(scores, axis=1) if method == "predict_proba" else scores
    odds = scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]
    if method == "predict":
        return classes[(odds > 0).astype(np.intp)]
    return expit(np.column_stack([-odds, odds])) if method == "predict_proba" else odds
