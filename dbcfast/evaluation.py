"""How accuracy and the cost of prediction trade off against the number of prototypes."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.pipeline import make_pipeline

from ._base import Array
from ._base.parameters import check_count
from ._base.progress import progress, progress_bar
from ._base.wrappers import unwrap
from ._data.objects import is_lazy, rows_as_held
from ._data.targets import encode_labels
from ._defaults.choice import classifiers_metric, metric_for
from ._defaults.policies import is_auto
from ._estimators.classifier import DissimilarityClassifier
from .metrics._table import as_metric
from .prototypes import Given, Greedy, KCentres, RandomC, Selector
from .prototypes._budget import BudgetSelector

__all__ = ["PrototypeCurve", "prototype_curve"]

_FORMATS = {"selector": "", "n_prototypes": ".1f", "score": ".4f", "score_std": ".4f", "predict_seconds": ".2e"}


class _Table(dict[str, Array]):
    """Columns by name, which print side by side."""

    def __repr__(self) -> str:
        columns: list[list[str]] = []
        for name, values in self.items():
            # A selector with many parameters has a name of several lines.
            cells = [name, *(" ".join(format(value, _FORMATS.get(name, "")).split()) for value in values)]
            pad, width = str.rjust if columns else str.ljust, max(map(len, cells))
            columns.append([pad(cell, width) for cell in cells])
        return "\n".join(map("  ".join, zip(*columns, strict=False)))


@dataclass(repr=False)
class PrototypeCurve:
    """What `prototype_curve` returns. Printing it gives its table.

    `n_prototypes`, `scores` and `predict_seconds` have shape (selectors, sizes, folds).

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
        columns = {
            "selector": np.repeat(self.names, len(self.sizes)),
            "n_prototypes": self.n_prototypes.mean(axis=2).ravel(),
            "score": self.scores.mean(axis=2).ravel(),
            "score_std": self.scores.std(axis=2).ravel(),
            "predict_seconds": self.predict_seconds.mean(axis=2).ravel(),
        }
        return _Table(columns)

    def __repr__(self) -> str:
        return repr(self.table())


def prototype_curve(
    X: Any,
    y: Any,
    selectors: Sequence[Any] | Mapping[str, Any] | None = None,
    sizes: Sequence[int] | None = None,
    *,
    estimator: Any = None,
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
    estimator : DissimilarityClassifier, or a Pipeline or fitted search that ends in one, optional
        Gives the metric and the classifier. Each fold fits a copy, with a pipeline's earlier steps. Without it, "auto"
        is `DissimilarityClassifier(prototypes=size)`, and selectors work under Euclidean distance for vectors,
        Levenshtein for strings, and the default's learned metric for a table with text or gaps.
    cv, groups, scoring
        As for scikit-learn's `cross_val_score`.
    verbose : bool, default=False
        Show one progress bar for all the fits.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> curve = prototype_curve(*load_iris(return_X_y=True), [Greedy()], [2, 8])
    >>> curve.scores.shape, bool(curve.scores[0, 1].mean() > 0.9)
    ((1, 2, 5), True)
    """
    named = _by_name(selectors)
    before, given = unwrap(DissimilarityClassifier() if estimator is None else estimator, DissimilarityClassifier)
    n_objects, split = _splitter(X, None if before else given)
    classes, codes = encode_labels(y, n_objects)
    labels = classes[codes]
    folds = list(check_cv(cv, codes, classifier=True).split(codes, codes, groups))
    if sizes is None:
        largest = min(max(256, 4 * len(classes)), *(len(train) for train, _ in folds))
        sizes = np.geomspace(min(len(classes), largest), largest, 6).round().astype(int).tolist()
    budgets = sorted({check_count(size, "Each of the sizes") for size in sizes}, reverse=True)
    if not budgets:
        raise ValueError("sizes is empty.")
    for_selectors = _plain_classifier(X) if estimator is None and not all(map(is_auto, named.values())) else given
    scorer = check_scoring(given, scoring)
    results = np.empty((3, len(named), len(budgets), len(folds)))
    with progress_bar(verbose or given.verbose, "Cross-validating"):
        for fold, (train, test) in enumerate(progress(folds)):
            training, held_out = split(train, train), split(test, train)
            for row, selector in enumerate(progress(named.values())):
                longest = None
                for column, budget in enumerate(progress(budgets, costs=np.sqrt(budgets).tolist())):
                    prototypes = _with_budget(selector, budget) if longest is None else Given(longest[:budget])
                    last = clone(given if is_auto(selector) else for_selectors).set_params(prototypes=prototypes)
                    model = make_pipeline(*map(clone, before), last) if before else last
                    model.fit(training, labels[train])
                    # A given matrix of which every column is kept has them in order, not in the order chosen.
                    is_whole = last.metric_.kind.is_pairwise and budget >= len(train)
                    if getattr(selector, "nested", False) and not is_whole:
                        longest = last.prototype_indices_
                    score = scorer(model, held_out, labels[test])
                    start = time.perf_counter()
                    model.predict(held_out)
                    seconds = (time.perf_counter() - start) / len(test)
                    results[:, row, -1 - column, fold] = last.prototypes_.shape[0], score, seconds
    name = scoring if isinstance(scoring, str) else "score"
    return PrototypeCurve(list(named), np.array(budgets[::-1]), results[0].astype(int), results[1], results[2], name)


def _splitter(X: Any, reader: DissimilarityClassifier | None) -> tuple[int, Callable[[Array, Array], Any]]:
    """The number of objects, and what cuts some rows out of X for a model that is trained on some others.

    A `reader` checks all of X first, so that an error names the user's row and not a fold's.
    """
    if is_lazy(X):
        raise TypeError("X is on Dask, but cross-validation needs it in memory. Compute it, or a sample of it, first.")
    if reader is not None:
        objects = as_metric(classifiers_metric(reader, X))._read_training(X)[1]
        objects.require_trainable()
        if objects.is_pairwise:
            return len(objects), lambda rows, train: objects.among(rows, train).values
        return len(objects), lambda rows, _: rows_as_held(X, rows)
    return X.shape[0] if hasattr(X, "shape") else len(X), lambda rows, _: rows_as_held(X, rows)


def _plain_classifier(X: Any) -> DissimilarityClassifier:
    """One that learns no metric, so that selectors are compared alone. A table with text or gaps has no such metric."""
    metric = metric_for("auto", X)
    try:
        as_metric(metric)._read_training(X)
    except TypeError, ValueError:
        return DissimilarityClassifier()
    return DissimilarityClassifier(metric)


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
    if not selectors:
        raise ValueError("selectors is empty.")
    for selector in selectors.values():
        if not (isinstance(selector, BudgetSelector) or is_auto(selector)):
            raise TypeError(f"Each selector must take n_prototypes, or be 'auto', but one is {selector!r}.")
    return {str(name): selector for name, selector in selectors.items()}


def _with_budget(selector: Any, budget: int) -> Any:
    return budget if is_auto(selector) else clone(selector).set_params(n_prototypes=budget, per_class=None)
