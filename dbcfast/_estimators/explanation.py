"""Why an object got its label."""

from dataclasses import dataclass

import numpy as np

from .._base import Array
from .._base.memory import require_memory
from .._base.parameters import check_count
from .._data.objects import Objects
from .._defaults.ensemble import Ensemble
from .._defaults.fusion import readings
from .._search.dissimilarities import Dissimilarities
from ..metrics import Pieces
from .piece_matches import PieceMatch, deciding_pieces


@dataclass
class Explanation:
    """What `DissimilarityClassifier.explain` returns. Printing it gives a table for each object.

    The last five attributes need `LeaveOneOutRidge` or `RegularizedLDA` and no reducer, and are otherwise None.

    Attributes
    ----------
    labels : ndarray of shape (n,)
        The predictions.
    nearest : ndarray of shape (n, k)
        The nearest prototypes, as positions in `prototypes_`.
    nearest_labels : ndarray of shape (n, k) or None
    dissimilarities : ndarray of shape (n, k)
    rivals : ndarray of shape (n,)
        The second most probable classes.
    margins : ndarray of shape (n,)
        The log odds of the label against its rival: `baselines + contributions.sum(axis=1)`.
    baselines : ndarray of shape (n,)
        The same log odds for an object at the training set's mean dissimilarity from every prototype. Where
        the default lets the nearest training rows vote, it includes their votes.
    contributions : ndarray of shape (n, m)
        What each prototype adds to that, by being nearer or farther than usual, in all views together.
    pieces : list of lists of PieceMatch
        Only under "series": for each object, the k pieces of single channels that add most to its margin.
        Thousands of others, and the quantiles, add the rest.
    """

    labels: Array
    nearest: Array
    nearest_labels: Array | None
    dissimilarities: Array
    rivals: Array | None = None
    margins: Array | None = None
    baselines: Array | None = None
    contributions: Array | None = None
    pieces: list[list[PieceMatch]] | None = None

    def __str__(self) -> str:
        lines = []
        for i, label in enumerate(self.labels):
            lines.append(f"Object {i}: {label}")
            if self.rivals is not None and self.margins is not None:
                lines[-1] += f" rather than {self.rivals[i]}, by log odds of {self.margins[i]:.2f}"
            for j, prototype in enumerate(self.nearest[i]):
                lines.append(f"  prototype {prototype:>4} at {self.dissimilarities[i, j]:<9.4g}")
                if self.contributions is not None:
                    lines[-1] += f" contributes {self.contributions[i, prototype]:+7.2f}"
                if self.nearest_labels is not None:
                    lines[-1] += f"  class {self.nearest_labels[i, j]}"
            lines += [] if self.pieces is None else [f"  {match}" for match in self.pieces[i]]
        return "\n".join(lines)


def explain(ensemble: Ensemble, classes: Array, objects: Objects, k: int, n_jobs: int | None) -> Explanation:
    """Explain checked objects."""
    first = ensemble.members[0]
    # The dissimilarities, the contributions, and three steps between them.
    require_memory(
        5 * 8.0 * len(objects) * len(first.view), f"Explaining {len(objects):,} objects", "Take fewer at a time."
    )
    D = Dissimilarities.of_table(first.view.measure(objects, n_jobs).fill())
    dissimilarities, nearest = D.nearest(min(check_count(k, "k"), len(first.view)))
    names = first.view.prototypes.label_names(classes)
    nearest_labels = None if names is None else names[nearest]
    if not first.is_linear:
        return Explanation(first.answer("predict", first.view.features(D)), nearest, nearest_labels, dissimilarities)
    features = [
        member.view.features(D) if member is first else member.features(objects, n_jobs) for member in ensemble.active
    ]
    logits, rules = (_linear_rule if ensemble.fusion is None else _fused_rules)(ensemble, features, objects, n_jobs)
    rows, (best, rival) = np.arange(len(objects)), np.argsort(-logits, axis=1, kind="stable")[:, :2].T
    contributions = np.zeros(D.shape)
    for member, values, (coef, gains) in zip(ensemble.active, features, rules, strict=True):
        moments = member.classifier.moments_
        weights = gains[rows, best, None] * coef[best] - gains[rows, rival, None] * coef[rival]
        contributions += weights * (values.fill() - moments.mean * moments.divisor)
    margins = logits[rows, best] - logits[rows, rival]
    baselines = margins - contributions.sum(axis=1)
    pieces = None
    if isinstance(first.view.metric, Pieces):
        pieces = deciding_pieces(first.view, objects.values, weights, k, n_jobs)
    return Explanation(
        classes[best],
        nearest,
        nearest_labels,
        dissimilarities,
        classes[rival],
        margins,
        baselines,
        contributions,
        pieces,
    )


# The log probabilities, and for each view its coefficients and what multiplies each object's score for each class.
_Rules = tuple[Array, list[tuple[Array, Array]]]


def _linear_rule(ensemble: Ensemble, features: list[Dissimilarities], objects: Objects, n_jobs: int | None) -> _Rules:
    classifier = ensemble.members[0].classifier
    coef, intercept = classifier.coef_, classifier.intercept_
    if len(coef) == 1:
        coef, intercept = np.vstack([np.zeros_like(coef), coef]), np.append(0, intercept)
    logits = features[0].times(coef) + intercept
    return logits, [(coef, np.ones_like(logits))]


def _fused_rules(ensemble: Ensemble, features: list[Dissimilarities], objects: Objects, n_jobs: int | None) -> _Rules:
    """The fusion bends each score. The slope of the chord from its usual value shares that out exactly."""
    assert ensemble.fusion is not None
    scores = [member.ridge_scores(values) for member, values in zip(ensemble.active, features, strict=True)]
    rules, weights = [], iter(ensemble.fusion.weights)
    for member, own in zip(ensemble.active, scores, strict=True):
        usual = member.classifier.moments_.priors
        own = np.where(np.abs(own - usual) > 1e-9, own, usual + 1e-9)
        rise = sum(next(weights) * (end - start) for end, start in zip(readings(own), readings(usual), strict=True))
        rules.append((member.classifier.ridge_coef_, ensemble.fusion.slopes * rise / (own - usual)))
    return ensemble.fused(scores, objects, n_jobs), rules
