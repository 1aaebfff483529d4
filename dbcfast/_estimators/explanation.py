"""Why an object got its label."""

from dataclasses import dataclass

import numpy as np

from .._base import Array
from .._base.parameters import check_count
from .._data.objects import Objects
from .._defaults.members import Member
from .._search.dissimilarities import Dissimilarities


@dataclass
class Explanation:
    """What `DissimilarityClassifier.explain` returns. Printing it gives a table for each object.

    The last four attributes need `LeaveOneOutRidge` or `RegularizedLDA` and no reducer, and are otherwise None.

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
        The same log odds for an object at the training set's mean dissimilarity from every prototype.
    contributions : ndarray of shape (n, m)
        What each prototype adds to that, by being nearer or farther than usual.
    """

    labels: Array
    nearest: Array
    nearest_labels: Array | None
    dissimilarities: Array
    rivals: Array | None = None
    margins: Array | None = None
    baselines: Array | None = None
    contributions: Array | None = None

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
        return "\n".join(lines)


def explain(member: Member, classes: Array, objects: Objects, k: int, n_jobs: int | None) -> Explanation:
    """Explain checked objects, measuring each pair once."""
    view, classifier = member.view, member.classifier
    D = Dissimilarities.of_table(view.measure(objects, n_jobs).fill())
    dissimilarities, nearest = D.nearest(min(check_count(k, "k"), len(view)))
    names = view.prototypes.label_names(classes)
    nearest_labels = None if names is None else names[nearest]
    features = view.features(D)
    labels = member.answer("predict", features)
    if not member.is_linear:
        return Explanation(labels, nearest, nearest_labels, dissimilarities)
    coef, intercept = classifier.coef_, classifier.intercept_
    if len(coef) == 1:
        coef, intercept = np.vstack([np.zeros_like(coef), coef]), np.append(0, intercept)
    best, rival = np.argsort(-(features.times(coef) + intercept), axis=1, kind="stable")[:, :2].T
    weights, usual = coef[best] - coef[rival], classifier.moments_.mean * classifier.moments_.divisor
    baselines = weights @ usual + intercept[best] - intercept[rival]
    contributions = weights * (features.fill() - usual)
    margins = baselines + contributions.sum(axis=1)
    return Explanation(
        labels, nearest, nearest_labels, dissimilarities, classes[rival], margins, baselines, contributions
    )
