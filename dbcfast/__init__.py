"""Dissimilarity-based classification: describe objects by their dissimilarities to prototypes, and classify those."""

from . import (
    _saved,
    classifiers,
    datasets,
    diagnostics,
    distance,
    evaluation,
    metrics,
    neighbors,
    prototypes,
    reduction,
)
from ._config import show_config
from ._estimators.classifier import DissimilarityClassifier
from ._estimators.explanation import Explanation
from ._estimators.piece_matches import PieceMatch
from ._estimators.space import DissimilaritySpace
from ._pairwise import nearest, pairwise

__version__ = "0.2.0"

_saved.register()

__all__ = [
    "DissimilarityClassifier",
    "DissimilaritySpace",
    "Explanation",
    "PieceMatch",
    "classifiers",
    "datasets",
    "diagnostics",
    "distance",
    "evaluation",
    "metrics",
    "nearest",
    "neighbors",
    "pairwise",
    "prototypes",
    "reduction",
    "show_config",
]
