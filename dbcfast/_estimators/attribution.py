"""How the log odds of a label against its rival are shared among the prototypes, and among the columns.

Each step from the columns to the log odds is a sum, or bends one number. The slope of that bend's chord, from a usual
value to the object's, shares the change out exactly: these are integrated gradients, with no integral to approximate.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .._base import Array
from .._data.dense import as_floats
from .._data.encoder import Encoder
from .._data.objects import Objects
from .._defaults.ensemble import Ensemble
from .._defaults.fusion import readings
from .._search.dissimilarities import Dissimilarities
from .._training.view import View

_USUAL_ROWS, _MOST_STARTS = 200, 6
# A chord shorter than this share of its start is all rounding.
_SHORTEST_CHORD = 1e-7


@dataclass
class Attribution:
    """For an ensemble of linear models, and some checked objects."""

    ensemble: Ensemble
    objects: Objects
    n_jobs: int | None

    @cached_property
    def _dissimilarities(self) -> list[Dissimilarities]:
        measured = (member.view.measure(self.objects, self.n_jobs).fill() for member in self.ensemble.active)
        return [Dissimilarities.of_table(cells, self.n_jobs) for cells in measured]

    @cached_property
    def _features(self) -> list[Dissimilarities]:
        pairs = zip(self.ensemble.active, self._dissimilarities, strict=True)
        return [member.view.features(D) for member, D in pairs]

    @cached_property
    def _scores(self) -> list[Array]:
        pairs = zip(self.ensemble.active, self._features, strict=True)
        return [member.ridge_scores(features) for member, features in pairs]

    @cached_property
    def _rule(self) -> tuple[Array, Array]:
        """A lone classifier's, with a row for each class."""
        classifier = self.ensemble.members[0].classifier
        coef, intercept = classifier.coef_, classifier.intercept_
        return (np.vstack([0 * coef, coef]), np.append(0, intercept)) if len(coef) == 1 else (coef, intercept)

    @cached_property
    def _logits(self) -> Array:
        if self.ensemble.fusion is None:
            return self._features[0].times(self._rule[0]) + self._rule[1]
        return self.ensemble.fused(self._scores, self.objects, self.n_jobs)

    @cached_property
    def pairs(self) -> Array:
        """Each object's most probable class, and its rival."""
        return np.argsort(-self._logits, axis=1, kind="stable")[:, :2]

    def _margins(self, logits: Array) -> Array:
        return np.subtract(*np.take_along_axis(logits, self.pairs, axis=1).T)

    @property
    def margins(self) -> Array:
        return self._margins(self._logits)

    @property
    def votes(self) -> Array | None:
        """What the votes of near training rows add to the margins."""
        if self.ensemble.votes is None:
            return None
        return self.margins - self._margins(self.ensemble.without_votes(self._scores))

    def slopes(self, k: int, usual: Array) -> Array:
        """What a unit of each feature of active member k adds to each margin, on the way from the `usual` features."""
        best, rival = self.pairs.T
        if (fusion := self.ensemble.fusion) is None:
            return self._rule[0][best] - self._rule[0][rival]
        ridge = self.ensemble.active[k].classifier
        start = ridge.ridge_coef_ @ usual + ridge.ridge_intercept_
        end = _apart_from(start, self._scores[k])
        rises = zip(fusion.weights[2 * k :], readings(end), readings(start), strict=False)
        gains = fusion.slopes * sum(weight * (high - low) for weight, high, low in rises) / (end - start)
        own, other = np.take_along_axis(gains, self.pairs, axis=1).T
        return own[:, None] * ridge.ridge_coef_[best] - other[:, None] * ridge.ridge_coef_[rival]

    def by_prototype(self) -> Array:
        total = np.zeros(self._features[0].shape)
        for k, (member, features) in enumerate(zip(self.ensemble.active, self._features, strict=True)):
            usual = member.mean_features
            total += self.slopes(k, usual) * (features.fill() - usual)
        return total

    def by_feature(self) -> Array | None:
        """None unless the objects are dense rows, under metrics that add up a term for each feature."""
        if not (has_terms(self.ensemble) and isinstance(self.objects.values, np.ndarray)):
            return None
        examples = self.ensemble.example_view.prototypes
        labels = np.zeros(len(examples), np.intp) if examples.labels is None else examples.labels
        total = np.zeros(self.objects.values.shape)
        # Between the classes there may be no rows at all, so the way starts from each class in turn.
        for group in np.unique(labels % _MOST_STARTS):
            rows = np.flatnonzero(labels % _MOST_STARTS == group)
            usual = as_floats(examples.objects[rows[:: 1 + len(rows) // _USUAL_ROWS]])
            for k, member in enumerate(self.ensemble.active):
                total += self._by_feature(k, member.view, usual) * (len(rows) / len(labels))
        return total

    def _by_feature(self, k: int, view: View, usual_rows: Array) -> Array:
        terms = view.metric._terms()
        assert terms is not None

        usual_cells = view.reference.against(usual_rows, self.n_jobs).fill().astype(np.float64)
        # Wild rows would make everything else look unusual.
        middles = np.median(usual_cells, axis=1)
        is_tame = middles <= max(view.ceiling, middles.min())
        # In this unit, powers neither overflow nor vanish.
        unit = float(np.median(middles)) or float(usual_cells.max()) or 1.0

        def sums(cells: Array) -> Array:
            return np.divide(cells, unit, dtype=np.float64) ** terms.exponent

        def features(totals: Array) -> Array:
            return view.features(Dissimilarities.of_table(unit * totals ** (1 / terms.exponent), self.n_jobs)).fill()

        start = sums(usual_cells[is_tame]).mean(axis=0, keepdims=True)
        end = _apart_from(start, sums(self._dissimilarities[k].fill()))
        weights = self.slopes(k, features(start)[0]) * (features(end) - features(start)) / (end - start)
        rows, prototypes = as_floats(self.objects.values), as_floats(view.prototypes.objects)
        return terms.shares(rows, prototypes, usual_rows[is_tame], weights, unit)


def _apart_from(start: Array, end: Array) -> Array:
    shortest = _SHORTEST_CHORD * np.maximum(np.abs(start), 1)
    return np.where(np.abs(end - start) > shortest, end, start + shortest)


def has_terms(ensemble: Ensemble) -> bool:
    """Whether its answers can be shared among the features."""
    views = [ensemble.example_view, *(member.view for member in ensemble.active)]
    are_dense = all(isinstance(view.prototypes.objects, np.ndarray) for view in views)
    return ensemble.is_linear and are_dense and all(view.metric._terms() is not None for view in views[1:])


def by_column(shares: Array, features: Array, encoder: Encoder | None, cells: Any, n_columns: int) -> Any:
    """The features' shares, as those of the columns that they come from. `cells` are the rows as they were given."""
    if encoder is None:
        return shares
    own = np.flatnonzero(encoder.sources >= 0)
    gather = sparse.csr_array((np.ones(len(own)), (own, encoder.sources[own])), (len(encoder.sources), n_columns))
    if encoder.coder.dense is None:
        return shares @ gather
    mixed = encoder.sources < 0
    return sparse.csr_array(shares) @ gather + encoder.coder.rare_shares(cells, features[:, mixed], shares[:, mixed])
