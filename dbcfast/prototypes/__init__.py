"""Schemes that select prototypes from the training objects, or create new ones from vectors."""

from .._training.training_set import TrainingSet
from .._training.view import Prototypes
from ._base import Selector
from ._bootstrap import Bootstrap
from ._cnn import CNN
from ._composite import Chain, Recursive
from ._editing import ENN, EdiCon
from ._fcnn import FCNN
from ._featsel import FeatSel
from ._fukunaga_mantock import FukunagaMantock
from ._given import Given
from ._greedy import Greedy
from ._kcentres import KCentres
from ._linprog import KCentresLP, LinProg
from ._lvq import HYB, LVQ3
from ._modeseek import ModeSeek
from ._pnn import PNN
from ._random import Random, RandomC
from ._rnn import RNN
from ._snn import SNN
from ._tomek import TomekCNN
from ._vq import VQ

__all__ = [
    "CNN",
    "ENN",
    "FCNN",
    "HYB",
    "LVQ3",
    "PNN",
    "RNN",
    "SNN",
    "VQ",
    "Bootstrap",
    "Chain",
    "EdiCon",
    "FeatSel",
    "FukunagaMantock",
    "Given",
    "Greedy",
    "KCentres",
    "KCentresLP",
    "LinProg",
    "ModeSeek",
    "Prototypes",
    "Random",
    "RandomC",
    "Recursive",
    "Selector",
    "TomekCNN",
    "TrainingSet",
]
