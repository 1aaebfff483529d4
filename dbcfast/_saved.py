"""The names under which classes are saved, which do not depend on where the code lives.

pickle, joblib and skops all write a class's `__module__`. A public class is saved under its public package, and any
other under this module. Never remove or change a row: files that users hold depend on each.
"""

import sys
from types import ModuleType
from typing import Any

from . import classifiers, metrics, prototypes, reduction
from ._base.model import new_model
from ._data.categories import Category
from ._data.coder import Coder
from ._data.effects import Effects
from ._data.encoder import Encoder
from ._data.given import Origin
from ._data.known_cells import KnownCells
from ._data.ngrams import Vocabulary
from ._data.objects import Parts
from ._data.targets import Targets
from ._data.written import Written
from ._defaults.bases import KernelPenalty
from ._defaults.column_views import ColumnView
from ._defaults.ensemble import Ensemble
from ._defaults.examples import Examples
from ._defaults.fusion import Fusion
from ._defaults.members import Member
from ._defaults.votes import Votes
from ._estimators.classifier import DissimilarityClassifier
from ._estimators.explanation import Explanation
from ._estimators.piece_matches import PieceMatch
from ._estimators.space import DissimilaritySpace
from ._estimators.stream import Stream
from ._training.moments import ClassMoments
from ._training.view import View
from .classifiers._ridge import ViewRidge
from .metrics._angles import Correlation, Cosine
from .metrics._bits import Hamming, SetOverlap
from .metrics._counts import JensenShannon
from .metrics._curved import Curved
from .metrics._embedded import Mapped
from .metrics._gaps import NanEuclidean
from .metrics._linear_map import LinearMap
from .metrics._norms import Median, SquaredEuclidean
from .metrics._piece_set import PieceSet
from .metrics._pieces import PieceDistances
from .metrics._precomputed import Matrices, Precomputed
from .metrics._string_views import StringViews
from .metrics._strings import Levenshtein, Mismatch, NormalizedLevenshtein

PRIVATE = [ClassMoments, Correlation, Cosine, Hamming, Levenshtein, LinearMap, Mapped, Median, Member]
PRIVATE += [Precomputed, SquaredEuclidean, View, Category, Curved, Effects, Encoder, Ensemble, Fusion, Stream]
PRIVATE += [Coder, Origin, Targets, ViewRidge, Votes, JensenShannon, Matrices, Mismatch, NanEuclidean]
PRIVATE += [NormalizedLevenshtein, Parts, SetOverlap, Vocabulary, PieceDistances, PieceSet, StringViews, ColumnView]
PRIVATE += [Examples, KernelPenalty, KnownCells, Written]

# Format 1 named each class by its file at the time.
_FORMAT_1 = {
    "_classifier": "DissimilarityClassifier",
    "_explanation": "Explanation",
    "_linear_map": "LinearMap",
    "_moments": "ClassMoments",
    "_representation": "Representation",
    "_space": "DissimilaritySpace",
    "_training": "Prototypes",
    "classifiers._gaussian": "RegularizedLDA RegularizedQDA",
    "classifiers._ridge": "LeaveOneOutRidge",
    "metrics._angles": "Correlation Cosine",
    "metrics._function": "Function",
    "metrics._levenshtein": "Levenshtein",
    "metrics._mahalanobis": "Mahalanobis",
    "metrics._mapped": "Mapped",
    "metrics._norms": "Hamming Median Minkowski SquaredEuclidean",
    "metrics._precomputed": "Precomputed",
    "metrics._sequences": "DTW Hausdorff",
    "prototypes._bootstrap": "Bootstrap",
    "prototypes._cnn": "CNN",
    "prototypes._composite": "Chain Recursive",
    "prototypes._editing": "ENN EdiCon",
    "prototypes._fcnn": "FCNN",
    "prototypes._featsel": "FeatSel",
    "prototypes._fukunaga_mantock": "FukunagaMantock",
    "prototypes._given": "Given",
    "prototypes._greedy": "Greedy",
    "prototypes._kcentres": "KCentres",
    "prototypes._linprog": "KCentresLP LinProg",
    "prototypes._lvq": "HYB LVQ3",
    "prototypes._modeseek": "ModeSeek",
    "prototypes._pnn": "PNN",
    "prototypes._random": "Random RandomC",
    "prototypes._rnn": "RNN",
    "prototypes._snn": "SNN",
    "prototypes._tomek": "TomekCNN",
    "prototypes._vq": "VQ",
    "reduction._direct_lda": "DirectLDA",
    "reduction._heteroscedastic_lda": "HeteroscedasticLDA",
    "reduction._pseudo_euclidean": "PseudoEuclidean",
}


def register() -> None:
    """Give each class its saved name, and let the names of format 1 find it."""
    homes: dict[str, list[Any]] = {
        "dbcfast": [DissimilarityClassifier, DissimilaritySpace, Explanation, PieceMatch],
        __name__: PRIVATE,
        # Every version looks for this name first, and so can tell its user to upgrade.
        "dbcfast._model": [new_model],
    }
    for package in (classifiers, metrics, prototypes, reduction):
        exported = (getattr(package, name) for name in package.__all__)
        homes[package.__name__] = [item for item in exported if isinstance(item, type) and item is not metrics.Source]
    by_name = {"Representation": View}
    for home, items in homes.items():
        for item in items:
            item.__module__, by_name[item.__name__] = home, item
            _offer(home, item.__name__, item)
    for path, names in _FORMAT_1.items():
        for name in names.split():
            _offer(f"dbcfast.{path}", name, by_name[name])


def _offer(module: str, name: str, item: Any) -> None:
    setattr(sys.modules.setdefault(module, ModuleType(module)), name, item)
