"""The classifier: prototypes, dissimilarities to them, perhaps a reducer, and a classifier in that space."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if

from .._base import Array
from .._base.memory import require_memory
from .._base.model import State, atomic_fit
from .._data.objects import Objects
from .._data.targets import TargetReader, classes_of_stream
from .._defaults.members import Member, best_of, trains_by_batches
from .._defaults.policies import classifier_for, policy_for
from .._training.batches import LocalBatches
from .._training.data import TrainingData
from .._training.view import View
from ..metrics._embedded import Mapped
from ..metrics._linear_map import LinearMap
from .base import PrototypeEstimator
from .explanation import Explanation, explain


def _classifier_has(method: str) -> Callable[["DissimilarityClassifier"], bool]:
    return lambda self: hasattr(
        self.classifier_ if "members_" in vars(self) else classifier_for(self.classifier), method
    )


def _can_stream(self: "DissimilarityClassifier") -> bool:
    return trains_by_batches(classifier_for(self.classifier), self.reducer)


class DissimilarityClassifier(ClassifierMixin, PrototypeEstimator):
    """Classify objects by their dissimilarities to some prototypes.

    Parameters
    ----------
    metric : str, Metric or callable, default="auto"
        See `dbcfast.metrics`. "auto" is Levenshtein for strings, and for vectors Euclidean under a learned linear
        map. With "precomputed", X is square at `fit`. Later it has a column for each training object, or only the
        columns `prototype_indices_`, in that order.
    prototypes : "auto", "all", int or selector, default="auto"
        "auto" and a count give k-means in each class for vectors. Under `metric="auto"`, up to 256 are then moved
        if held-out rows gain by it, and more are drawn toward the class boundaries; "auto" is 500 to 1,000. Other
        objects are all kept up to 2,000, and chosen by `Greedy` beyond that or under a count.
    reducer : transformer, optional
        Applied to the dissimilarities before the classifier. It needs the whole training matrix in memory.
    classifier : "auto" or classifier, default="auto"
        "auto" is `LeaveOneOutRidge`. Under a learned map it sees sqrt(d ** 2 + h ** 2). For objects that are not
        vectors it chooses, by leave-one-out, among d, d ** 2 and exp(-2 d / mean d). Those of
        `dbcfast.classifiers` train without the whole matrix.
    class_weight : dict or "balanced", optional
        The weight of a row of each class.
    random_state : int, RandomState or None, default=0
        Also serves a selector that has none of its own.
    n_jobs : int, optional
        Threads for the dissimilarities. By default every core that the process may use.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    classes_ : ndarray
    prototype_labels_ : ndarray or None
        The class of each prototype.

    Examples
    --------
    >>> names = ["anna", "hanna", "annie", "joanna", "bob", "rob", "bobby", "robby"]
    >>> DissimilarityClassifier().fit(names, list("aaaabbbb")).predict(["hannah", "robb"]).tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        metric: Any = "auto",
        prototypes: Any = "auto",
        reducer: Any = None,
        classifier: Any = "auto",
        *,
        class_weight: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.metric = metric
        self.prototypes = prototypes
        self.reducer = reducer
        self.classifier = classifier
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @atomic_fit
    def fit(self, X: Any, y: Any) -> Self:
        """Fit the metric, choose the prototypes, and train the classifier on all the objects.

        X and y may be Dask arrays.
        """
        return self._fit(self._read(X, y, TargetReader(min_classes=2)), Member.fit)

    def _fit(self, data: TrainingData, train: Callable[[Member, TrainingData], Member]) -> Self:
        policy = policy_for(data, self.metric)(self.prototypes, self.reducer, self.classifier, self.class_weight)
        self.members_ = [best_of(train(member, data) for member in rivals) for rivals in policy.members(data)]
        self.classes_: Any = data.classes
        self.prototype_labels_ = self._first_view().prototypes.label_names(self.classes_)
        return self

    @available_if(_can_stream)
    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Add a batch to what has been learned. The first call needs all the `classes`.

        The first batch fixes the metric and the prototypes, so it should be a fair sample.
        """
        earlier = getattr(self, "classes_", None)
        read_targets = TargetReader(classes=classes_of_stream(classes, earlier))
        if earlier is None:
            return self._start_stream(X, y, read_targets)
        objects = self._read_new(X)
        targets = read_targets(y, len(objects))
        self.members_ = [
            member.extended(LocalBatches.of_objects(member.view, objects, targets, self.n_jobs, self.verbose))
            for member in self.members_
        ]
        return self

    @atomic_fit
    def _start_stream(self, X: Any, y: Any, read_targets: TargetReader) -> Self:
        return self._fit(
            self._read(X, y, read_targets), lambda member, data: member.extended(data.batches(member.view))
        )

    @property
    def classifier_(self) -> Any:
        """The fitted classifier."""
        return self.members_[0].classifier

    @property
    def reducer_(self) -> Any:
        """The fitted reducer, or None."""
        return self.members_[0].reducer

    @property
    def linear_map_(self) -> Array:
        """The (d, d) map that `metric="auto"` learned: distances are Euclidean between rows of `X @ linear_map_.T`.

        It is diagonal if mixing the features did not help or there are over 100. A constant feature's column is 0.
        """
        learned = self._learned_map()
        if learned.matrix is not None:
            return learned.matrix / learned.scale
        require_memory(8.0 * len(learned.scale) ** 2, "linear_map_", "It is diagonal: read `feature_weights_`.")
        return np.diag(1 / learned.scale)

    @property
    def feature_weights_(self) -> Array:
        """How far one unit of each feature moves an object: the lengths of the columns of `linear_map_`."""
        learned = self._learned_map()
        return (1 if learned.matrix is None else np.linalg.norm(learned.matrix, axis=0)) / learned.scale

    def _learned_map(self) -> LinearMap:
        if not isinstance(metric := self.metric_, Mapped):
            raise AttributeError("A map is learned only for vectors, under metric='auto'.")
        return metric.linear_map

    def _first_view(self) -> View:
        return self.members_[0].view

    def _row_bytes(self, objects: Objects) -> int:
        return max(member.row_bytes(objects) for member in self.members_)

    def _shares_batches(self) -> bool:
        return all(member.is_linear and not member.view.metric.costly for member in self.members_)

    def _apply(self, method: str, X: Any) -> Any:
        return self._map(X, partial(DissimilarityClassifier._answer, method=method))

    def _answer(self, objects: Objects, n_jobs: int | None, out: Array | None, method: str) -> Array:
        member = self.members_[0]
        return member.answer(method, member.view.features(member.view.measure(objects, n_jobs)))

    def predict(self, X: Any) -> Array:
        """The class of each object. Objects are measured against the prototypes only."""
        return self._apply("predict", X)

    @available_if(_classifier_has("predict_proba"))
    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, in the order of `classes_`."""
        return self._apply("predict_proba", X)

    @available_if(_classifier_has("decision_function"))
    def decision_function(self, X: Any) -> Array:
        """The classifier's scores: one for two classes, else one for each class."""
        return self._apply("decision_function", X)

    def explain(self, X: Any, k: int = 5) -> Explanation:
        """Why each object gets its label: its k nearest prototypes, and what every prototype contributes."""
        objects = self._read_new(X)
        return explain(self.members_[0], self.classes_, objects, k, self.n_jobs)

    def _migrate(self, state: State, version: int) -> State:
        state = dict(state)
        member = Member(state.pop("representation_"), state.pop("classifier_"), state.pop("reducer_"))
        return state | {"members_": [member]}
