"""The second paper's grid of reductions and classifiers, on face images."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from dbcfast import DissimilarityClassifier, pairwise
from dbcfast.classifiers import RegularizedLDA, RegularizedQDA
from dbcfast.prototypes import KCentres, ModeSeek, Random, RandomC
from dbcfast.reduction import DirectLDA, HeteroscedasticLDA

from .cells import beside, titled
from .published import UMIST

TRAINING_IMAGES = 5


class UnitMeanSquare(TransformerMixin, BaseEstimator):
    """Centre, and scale to a mean squared norm of one, so that one C suits every row of the grid."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self.mean_, self.norm_ = X.mean(axis=0), np.sqrt(X.var(axis=0).sum())
        return self

    def transform(self, X: Any) -> Any:
        return (X - self.mean_) / self.norm_


def _ties_to_nearest(distances: Any) -> Any:
    return np.broadcast_to(1 + 0.5 ** np.arange(2, distances.shape[1] + 2), distances.shape).copy()


CLASSIFIERS = {
    **{f"{k}-NN": KNeighborsClassifier(k, weights=_ties_to_nearest) for k in (1, 3, 5, 7)},
    "NMC": NearestCentroid(),
    "RLDC": RegularizedLDA(),
    "RQDC": RegularizedQDA(),
    "SVC": make_pipeline(UnitMeanSquare(), OneVsRestClassifier(SVC(kernel="linear", C=1000))),
}


def _reductions(n_people: int, seed: int) -> dict[str, dict[str, Any]]:
    return {
        "Whole": {"prototypes": "all"},
        "Random": {"prototypes": Random(n_people - 1, random_state=seed)},
        "RandomC": {"prototypes": RandomC(per_class=1, random_state=seed)},
        "KCentres": {"prototypes": KCentres(per_class=1, init="random", random_state=seed)},
        "ModeSeek": {"prototypes": ModeSeek(per_class=1)},
        "DLDA": {"prototypes": "all", "reducer": DirectLDA()},
        "HLDA": {"prototypes": "all", "reducer": HeteroscedasticLDA()},
    }


def grid(name: str, X: Any, y: Any, seeds: int) -> str:
    people = [np.flatnonzero(y == person) for person in np.unique(y)]
    D = pairwise(X)
    scores = np.empty((len(UMIST), len(CLASSIFIERS), seeds))
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        train = np.concatenate([rng.permutation(rows)[:TRAINING_IMAGES] for rows in people])
        test = np.setdiff1d(np.arange(len(y)), train)
        for i, settings in enumerate(_reductions(len(people), seed).values()):
            for j, classifier in enumerate(CLASSIFIERS.values()):
                model = DissimilarityClassifier("precomputed", classifier=classifier, **settings)
                model.fit(D[np.ix_(train, train)], y[train])
                scores[i, j, seed] = 100 * model.score(D[np.ix_(test, train)], y[test])
    return titled(
        f"Accuracy in %, ours on {name} (the paper's on UMIST)",
        ["Reduction", *CLASSIFIERS],
        [[row, *map(beside, cells, UMIST[row], strict=True)] for row, cells in zip(UMIST, scores, strict=True)],
    )
