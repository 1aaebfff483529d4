"""How accuracy and the cost of prediction trade off against the number of prototypes."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv

from ._base import Array
from ._base.parameters import check_count
from ._base.progress import progress
from ._data.frame import is_frame, rows_of
from ._data.targets import encode_labels
from ._defaults.choice import classifiers_metric, metric_for
from ._defaults.policies import is_auto
from ._estimators.classifier import DissimilarityClassifier
from .metrics._table import as_metric
from .metrics._unlearned import Unlearned, Unmeasured
from .prototypes import Given, Greedy, KCentres, RandomC, Selector
from .prototypes._budget import BudgetSelector

__all__ = ["PrototypeCurve", "prototype_curve"]


@dataclass
class PrototypeCurve:
    """What `prototype_curve` returns. The last three attributes have shape (selectors, sizes, folds).

    Attributes
    ----------
    names : list of str
        The selectors.
    sizes : ndarray
        The budgets that were asked for.
    n_prototypes : ndarray
        The prototypes that were kept, which is how many dissimilarities one prediction costs.
    scores : ndarray
        On the held-out fold.
    predict_seconds : ndarray
        The time to predict one object of the held-out fold.
    scoring : str
        The name of the score.
    """

    names: list[str]
    sizes: Array
    n_prototypes: Array
    scores: Array
    predict_seconds: Array
    scoring: str = "accuracy"

    def table(self) -> dict[str, Array]:
        """One row for each selector and size, with means over the folds. `pandas.DataFrame` takes it as it is."""
        return {
            "selector": np.repeat(self.names, len(self.sizes)),
            "n_prototypes": self.n_prototypes.mean(axis=2).ravel(),
            "score": self.scores.mean(axis=2).ravel(),
            "score_std": self.scores.std(axis=2).ravel(),
            "predict_seconds": self.predict_seconds.mean(axis=2).ravel(),
        }


def prototype_curve(
    X: Any,
    y: Any,
    selectors: Sequence[Any] | Mapping[str, Any] | None = None,
    sizes: Sequence[int] | None = None,
    *,
    estimator: DissimilarityClassifier | None = None,
    cv: Any = 5,
    groups: Any = None,
    scoring: Any = "accuracy",
    verbose: bool = False,
) -> PrototypeCurve:
    """Cross-validate a classifier for several selectors and numbers of prototypes.

    Prototypes are chosen within each training fold. A selector whose results are nested (`Greedy`, `FeatSel`,
    `Random`) runs once a fold, for the largest size.

    Parameters
    ----------
    X, y
        Objects and labels, as for `DissimilarityClassifier.fit`.
    selectors : list, or dict by name, optional
        Selectors that take `n_prototypes`, or "auto" for the estimator's own choice of that many.
        By default `RandomC`, `KCentres` and `Greedy`.
    sizes : list of int, optional
        By default six, from the number of classes to 256 or the size of a training fold.
    estimator : DissimilarityClassifier, optional
        Gives the metric and the classifier. By default Euclidean for vectors and Levenshtein for strings.
    cv, groups, scoring
        As for scikit-learn's `cross_val_score`.
    verbose : bool, default=False
        Show a progress bar.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> curve = prototype_curve(*load_iris(return_X_y=True), [Greedy()], [2, 8])
    >>> curve.scores.shape, bool(curve.scores[0, 1].mean() > 0.9)
    ((1, 2, 5), True)
    """
    estimator = DissimilarityClassifier(metric_for("auto", X)) if estimator is None else estimator
    if not isinstance(estimator, DissimilarityClassifier):
        raise TypeError(f"estimator must be a DissimilarityClassifier, not {estimator!r}.")
    metric = as_metric(classifiers_metric(estimator, X))
    # A raw table goes to the estimator as it is.
    objects = (Unmeasured() if isinstance(metric, Unlearned) else metric)._read_training(X)[1]
    objects.require_trainable()
    classes, codes = encode_labels(y, len(objects))
    labels, named = classes[codes], _by_name(selectors)
    folds = list(check_cv(cv, codes, classifier=True).split(codes, codes, groups))
    if sizes is None:
        largest = min(max(256, 4 * len(classes)), *(len(train) for train, _ in folds))
        sizes = np.geomspace(min(len(classes), largest), largest, 6).round().astype(int).tolist()
    budgets = sorted({check_count(size, "Each of the sizes") for size in sizes}, reverse=True)
    if not budgets:
        raise ValueError("sizes is empty.")
    scorer = check_scoring(estimator, scoring)
    results = np.empty((3, len(named), len(budgets), len(folds)))
    for fold, (train, test) in enumerate(progress(folds, "Folds", verbose)):
        training, held_out = objects.among(train).values, objects.among(test, train).values
        if is_frame(X) and not objects.is_pairwise:
            training, held_out = rows_of(X, train), rows_of(X, test)
        for row, selector in enumerate(named.values()):
            longest = None
            for column, budget in enumerate(budgets):
                prototypes = _with_budget(selector, budget) if longest is None else Given(longest[:budget])
                model = clone(estimator).set_params(prototypes=prototypes).fit(training, labels[train])
                # A given matrix of which every column is kept has them in order, not in the order chosen.
                if getattr(selector, "nested", False) and not (objects.is_pairwise and budget >= len(train)):
                    longest = model.prototype_indices_
                score = scorer(model, held_out, labels[test])
                start = time.perf_counter()
                model.predict(held_out)
                seconds = (time.perf_counter() - start) / len(test)
                results[:, row, -1 - column, fold] = len(model.prototypes_), score, seconds
    name = scoring if isinstance(scoring, str) else "score"
    return PrototypeCurve(list(named), np.array(budgets[::-1]), results[0].astype(int), results[1], results[2], name)


def _by_name(selectors: Sequence[Any] | Mapping[str, Any] | None) -> dict[str, Any]:
    if selectors is None:
        selectors = [RandomC(), KCentres(), Greedy()]
    if isinstance(selectors, Selector | str):
        selectors = [selectors]
    if not isinstance(selectors, Mapping):
        names = [str(selector).removesuffix("()") for selector in selectors]
        if len(set(names)) < len(names):
            raise ValueError(f"Two of the selectors are the same: {names}. Pass a dict to name them.")
        selectors = dict(zip(names, selectors, strict=True))
    for selector in selectors.values():
        if not (isinstance(selector, BudgetSelector) or is_auto(selector)):
            raise TypeError(f"Each selector must take n_prototypes, or be 'auto', but one is {selector!r}.")
    return {str(name): selector for name, selector in selectors.items()}


def _with_budget(selector: Any, budget: int) -> Any:
    return budget if is_auto(selector) else clone(selector).set_params(n_prototypes=budget, per_class=None)
