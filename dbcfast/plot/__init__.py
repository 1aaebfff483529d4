"""Pictures, in the style of scikit-learn's Display classes. They need matplotlib: install the `plot` extra.

Each class is made by a `from_...` method, which computes and draws. `plot` draws again, and sets `ax_` and `figure_`.
Wherever an estimator is taken, it may be inside a fitted `Pipeline` or search.
"""

from ._curve import PrototypeCurveDisplay
from ._explanation import ExplanationDisplay
from ._matrices import DissimilarityMatrixDisplay, SpectrumDisplay
from ._pieces import PieceDisplay
from ._prototypes import PrototypeDisplay

__all__ = [
    "DissimilarityMatrixDisplay",
    "ExplanationDisplay",
    "PieceDisplay",
    "PrototypeCurveDisplay",
    "PrototypeDisplay",
    "SpectrumDisplay",
]
