"""What a fitted classifier can say of its answers."""

from typing import Any

import numpy as np
from scipy import sparse

from .._base import Array
from .._base.memory import require_memory, row_blocks
from .._base.parameters import check_count
from .._data.encoder import Encoder
from .._data.objects import Objects, object_array
from .._data.written import Written
from .._defaults.ensemble import Ensemble
from ..metrics import Pieces
from .attribution import Attribution, by_column, has_terms
from .explanation import Explanation
from .piece_matches import deciding_pieces

# Arrays of the objects against the prototypes that an explanation holds on its way.
_WORKING_MATRICES = 8
_ROWS_FOR_IMPORTANCES = 500


def explain(
    ensemble: Ensemble,
    classes: Array,
    objects: Objects,
    k: int,
    encoder: Encoder | None,
    written: Written | None,
    n_jobs: int | None,
) -> Explanation:
    """Explain checked objects. `written` has their cells, if they are rows of a table."""
    first, k = ensemble.members[0], check_count(k, "k")
    n, m = len(objects), len(first.view)
    require_memory(_WORKING_MATRICES * 8.0 * n * m, f"Explaining {n:,} objects", "Take fewer at a time.")
    gaps, nearest = first.view.measure(objects, n_jobs).nearest(min(k, m))
    names = first.view.prototypes.label_names(classes)
    found = _similar(ensemble, classes, objects, k, (gaps, nearest), encoder, n_jobs)
    found |= {"nearest": nearest, "nearest_labels": None if names is None else names[nearest], "dissimilarities": gaps}
    if not first.is_linear:
        return Explanation(labels=ensemble.answer("predict", objects, n_jobs), **found)
    parts = Attribution(ensemble, objects, n_jobs)
    labels, rivals = classes[parts.pairs.T]
    why = Explanation(labels, **found, rivals=rivals, margins=parts.margins, votes=parts.votes)
    why.contributions = parts.by_prototype()
    why.baselines = parts.margins - why.contributions.sum(axis=1)
    if isinstance(first.view.metric, Pieces):
        why.pieces = deciding_pieces(first.view, objects.values, parts.slopes(0, first.mean_features), k, n_jobs)
    if written is not None and (shares := parts.by_feature()) is not None:
        why.feature_values = cells = written.cells()
        why.feature_names = np.array(written.names or [f"x{j}" for j in range(cells.shape[1])], object)
        why.by_feature = by_column(shares, objects.values, encoder, cells, cells.shape[1])
        why.feature_baselines = parts.margins - why.by_feature.sum(axis=1)
    return why


def _similar(
    ensemble: Ensemble,
    classes: Array,
    objects: Objects,
    k: int,
    of_prototypes: tuple[Array, Array],
    encoder: Encoder | None,
    n_jobs: int | None,
) -> dict[str, Any]:
    """The nearest examples, under the metric that the model uses."""
    first, kept = ensemble.members[0], ensemble.example_view.prototypes
    gaps, places = of_prototypes
    if kept is not first.view.prototypes:
        as_new = None if ensemble.examples is None else ensemble.examples.as_new
        reference = first.view.metric.prepare(kept.objects if as_new is None else as_new, kept.labels)
        gaps, places = reference.against(objects.values, n_jobs).nearest(min(k, len(kept)))
    distinct, numbers = np.unique(places, return_inverse=True)
    if ensemble.examples is not None and ensemble.examples.written is not None:
        shown = ensemble.examples.written.objects(distinct)
    elif encoder is not None or sparse.issparse(kept.objects):
        shown = Written(None if encoder is None else encoder.names, [kept.objects]).objects(distinct)
    else:
        shown = [None if objects.is_pairwise else kept.objects[place] for place in distinct]
    names = kept.label_names(classes)
    return {
        "similar": object_array(shown)[numbers.reshape(places.shape)],
        "similar_rows": None if kept.indices is None else kept.indices[places],
        "similar_labels": None if names is None else names[places],
        "similar_dissimilarities": gaps,
    }


def importances(ensemble: Ensemble, encoder: Encoder | None, n_columns: int, n_jobs: int | None) -> Array:
    """The mean size of each column's share for some examples, as a share of all."""
    if not has_terms(ensemble):
        raise AttributeError(
            "feature_importances_ needs a table under metric='auto', or dense rows under a Minkowski metric up to "
            "p = 4, with a linear classifier and no reducer. See sklearn.inspection.permutation_importance."
        )
    view, totals = ensemble.example_view, np.zeros(n_columns)
    written = ensemble.examples and ensemble.examples.written
    chosen = np.arange(0, len(view), 1 + len(view) // _ROWS_FOR_IMPORTANCES)
    for block in row_blocks(len(chosen), _WORKING_MATRICES * 8 * len(ensemble.members[0].view)):
        features = view.prototypes.objects[chosen[block]]
        shares = Attribution(ensemble, view.metric.kind(features), n_jobs).by_feature()
        assert shares is not None
        totals += abs(by_column(shares, features, encoder, written and written.cells(chosen[block]), n_columns)).sum(0)
    return totals / totals.sum() if totals.any() else np.full(n_columns, 1 / n_columns)
