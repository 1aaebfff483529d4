"""Kohonen's LVQ3, after any scheme or after a support vector machine."""

from typing import Any

import numpy as np
from sklearn.base import clone

from .._base import Array
from .._base.parameters import check_count, check_positive
from .._core import kernels
from .._data.dense import as_matrix
from .._training.training_set import TrainingSet
from .._training.view import Prototypes
from ._base import Selector
from ._composite import as_selector
from ._scaling import safe_exponent, scaled
from ._svm import linear_support
from ._vq import VQ


class _Tuned(Selector):
    """LVQ3 steps on the prototypes that `start` gives."""

    needs_labels = True
    _takes_sparse = False
    n_epochs: int
    learning_rate: float
    epsilon: float
    window: float

    def start(self, data: TrainingSet, X: Array) -> Prototypes:
        raise NotImplementedError

    def make(self, data: TrainingSet) -> Prototypes:
        n_epochs, rate = (
            check_count(self.n_epochs, "n_epochs", 0),
            check_positive(self.learning_rate, "learning_rate", 1),
        )
        epsilon, window = check_positive(self.epsilon, "epsilon", 1), check_positive(self.window, "window", 1)
        X, n = data.vectors(type(self).__name__), len(data)
        first = self.start(data, X)
        if first.labels is None:
            raise ValueError("LVQ3 needs the labels of the prototypes that it starts from: pass them to Given.")
        places = as_matrix(first.objects)
        exponent = safe_exponent(X, places)
        rows, places = scaled(X, exponent), scaled(places, exponent)
        for epoch in data.progress(range(n_epochs if len(places) > 1 else 0), "LVQ3"):
            order = data.random.permutation(n).astype(np.intp)
            rates = rate * (1 - (epoch * n + np.arange(n)) / (n_epochs * n))
            kernels.lvq3_steps(
                rows, data.labels, places, first.labels, order, rates, epsilon, (1 - window) / (1 + window)
            )
        return Prototypes(np.ldexp(places, -exponent).astype(X.dtype), first.labels)


class LVQ3(_Tuned):
    """Move another scheme's prototypes toward a better Euclidean 1-NN border, by Kohonen's LVQ3.

    Take a row x and its two nearest prototypes, at d1 <= d2. If both have its label, each moves by
    ``epsilon * rate * (x - z)``. If just one has, and ``d1 / d2 > (1 - window) / (1 + window)``, that one moves by
    ``rate * (x - z)`` and the other by the opposite. Time O(n m d) an epoch, on one thread. Memory O(n d).

    Parameters
    ----------
    init : selector, optional
        Gives the prototypes to move. By default ``VQ()``.
    n_epochs : int, default=10
        Passes over the rows, each in a new random order.
    learning_rate : float, default=0.05
        The first step's rate, which falls linearly to 0.
    epsilon : float, default=0.1
    window : float, default=0.3
        LVQ_PAK and R apply it to squared distances: their 0.3 is 0.1535 here.
    random_state : int or RandomState, optional

    Examples
    --------
    >>> from dbcfast.prototypes import CNN
    >>> LVQ3(CNN(), random_state=0).fit([[0], [4], [6], [10]], [0, 0, 1, 1]).prototypes_.shape
    (3, 1)
    """

    def __init__(
        self,
        init: Selector | None = None,
        *,
        n_epochs: int = 10,
        learning_rate: float = 0.05,
        epsilon: float = 0.1,
        window: float = 0.3,
        random_state: Any = None,
    ) -> None:
        self.init = init
        self.n_epochs = n_epochs
        self.learning_rate = learning_rate
        self.epsilon = epsilon
        self.window = window
        self.random_state = random_state

    def start(self, data: TrainingSet, X: Array) -> Prototypes:
        return data.choose(VQ() if self.init is None else as_selector(self.init, "init"))


class HYB(_Tuned):
    """Kim and Oommen's hybrid: the support vectors of an SVM, moved by `LVQ3`.

    Time O(n^2 d). The SVM's solver does not stop for Ctrl-C. Memory O(n d), and the SVM's cache.

    Parameters
    ----------
    svm : estimator, optional
        Any classifier that has `support_` when fitted. By default a linear SVM with C = 10, solved to convergence.
    n_epochs, learning_rate, epsilon, window, random_state
        As in `LVQ3`.

    Examples
    --------
    >>> HYB(n_epochs=0).fit([[0], [1], [2], [10], [11]], [0, 0, 0, 1, 1]).prototypes_.ravel()
    array([ 2., 10.])
    """

    def __init__(
        self,
        svm: Any = None,
        *,
        n_epochs: int = 10,
        learning_rate: float = 0.05,
        epsilon: float = 0.1,
        window: float = 0.3,
        random_state: Any = None,
    ) -> None:
        self.svm = svm
        self.n_epochs = n_epochs
        self.learning_rate = learning_rate
        self.epsilon = epsilon
        self.window = window
        self.random_state = random_state

    def start(self, data: TrainingSet, X: Array) -> Prototypes:
        if np.ptp(data.labels) == 0:  # A part under Recursive can hold one class.
            return Prototypes(X[:1], data.labels[:1])
        if self.svm is None:
            support = linear_support(X, data.labels)
        elif hasattr(svm := clone(self.svm).fit(X, data.labels), "support_"):
            support = np.sort(svm.support_)
        else:
            raise TypeError(f"svm must have support_ when fitted, as SVC has, but {self.svm!r} has none.")
        return Prototypes(X[support], data.labels[support])
