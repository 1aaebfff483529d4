"""Why an object got its label."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from .._base import Array
from .piece_matches import PieceMatch
from .telling import as_html, as_text


@dataclass(repr=False)
class Explanation:
    """What `DissimilarityClassifier.explain` returns.

    Print it, show it in a notebook, or draw it with `ExplanationDisplay`. `why[3]` and `why[10:20]` explain only those
    objects. The attributes from `rivals` on need `LeaveOneOutRidge` or `RegularizedLDA` and no reducer, and are
    otherwise None.

    Attributes
    ----------
    labels : ndarray of shape (n,)
        The predictions.
    similar : ndarray of shape (n, k)
        The most similar training objects among those that the model keeps. A row of a frame is a dict of its cells.
        For a given matrix each is None.
    similar_rows, similar_labels, similar_dissimilarities : ndarray of shape (n, k)
        Their positions in the training data, their classes, and how far they are under `metric_`.
    nearest, nearest_labels, dissimilarities : ndarray of shape (n, k)
        The same for the nearest prototypes, with positions in `prototypes_`.
    rivals : ndarray of shape (n,)
        The second most probable classes.
    margins : ndarray of shape (n,)
        The log odds of the label against its rival.
    contributions : ndarray of shape (n, m)
        What each prototype adds to the margin, by being nearer or farther than usual, in all views together.
    baselines : ndarray of shape (n,)
        `margins - contributions.sum(axis=1)`: the log odds at the mean dissimilarity from every prototype, and `votes`.
    votes : ndarray of shape (n,) or None
        What the votes of the nearest training rows add to the margin, if the model has them.
    pieces : list of lists of PieceMatch
        Only under "series": for each object, the k pieces of single channels that add most to its margin.
        Thousands of others, and the quantiles, add the rest.
    by_feature : ndarray of shape (n, columns)
        What each column adds to the margin by differing from a usual row's. It is there for any table under
        `metric="auto"`, and for dense rows under Minkowski metrics up to p = 4. It is sparse for a wide sparse matrix.
    feature_names, feature_values : ndarray of shape (columns,) and (n, columns)
        The columns, and the objects' cells. Text is cut at 100 characters.
    feature_baselines : ndarray of shape (n,)
        `margins - by_feature.sum(axis=1)`: the log odds of a usual row, and `votes`.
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
    votes: Array | None = None
    by_feature: Any = None
    feature_names: Array | None = None
    feature_values: Any = None
    feature_baselines: Array | None = None
    similar: Array | None = None
    similar_rows: Array | None = None
    similar_labels: Array | None = None
    similar_dissimilarities: Array | None = None

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: Any) -> Self:
        if isinstance(index, int) and not -len(self) <= index < len(self):
            raise IndexError(f"index is {index}, but only {len(self)} objects were explained.")
        rows = np.atleast_1d(np.arange(len(self))[index])
        each = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "feature_names"}
        taken: dict[str, Any] = {
            name: [value[row] for row in rows] if isinstance(value, list) else value[rows]
            for name, value in each.items()
            if value is not None
        }
        return replace(self, **taken)

    def __repr__(self) -> str:
        return f"<Explanation of {len(self):,} object{'s' * (len(self) != 1)}: print it for the reasons>"

    def __str__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        return as_html(self)
