"""The classifier: prototypes, dissimilarities to them, perhaps a reducer, and a classifier in that space."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from .._base import Array
from .._base.memory import require_memory
from .._base.model import State, atomic_fit
from .._base.progress import stage
from .._data.dense import Vectors
from .._data.frame import is_frame
from .._data.objects import Objects, is_lazy
from .._data.table import Table
from .._data.targets import TargetReader, as_weights, classes_of_stream, encode_labels
from .._data.written import Written
from .._defaults.choice import classifiers_metric, policy_for
from .._defaults.ensemble import Ensemble
from .._defaults.examples import Examples
from .._defaults.members import Member, trains_by_batches
from .._defaults.policies import Policy, classifier_for, is_auto
from .._training.batches import LocalBatches
from .._training.data import TrainingData
from .._training.training_set import TrainingSet
from .._training.view import View
from ..classifiers._base import class_weights
from ..metrics._embedded import Mapped
from ..metrics._linear_map import LinearMap
from ..metrics._unlearned import Unlearned
from .attribution import has_terms
from .base import PrototypeEstimator
from .explaining import explain, importances
from .explanation import Explanation
from .stream import Stream, warn_of_ignored


def _classifier_has(method: str) -> Callable[[DissimilarityClassifier], bool]:
    return lambda self: hasattr(
        self.classifier_ if "ensemble_" in vars(self) else classifier_for(self.classifier), method
    )


def _can_stream(self: DissimilarityClassifier) -> bool:
    return trains_by_batches(classifier_for(self.classifier), self.reducer)


class DissimilarityClassifier(ClassifierMixin, PrototypeEstimator):
    """Classify objects by their dissimilarities to some prototypes.

    Parameters
    ----------
    metric : str, Metric or callable, default="auto"
        See `dbcfast.metrics`. For a table (any frame, an array with gaps, or a sparse matrix), "auto" learns two
        metrics: Euclidean under a linear map, and city block between bent ranks. For strings it weighs edit distance,
        n-grams and position-wise mismatch. It is "jaccard" for sets, and "series" for what can only be series.
        With "precomputed", X is square at `fit`. Later it has a column for each training object, or only the
        columns `prototype_indices_`, in that order.
    prototypes : "auto", "all", int or selector, default="auto"
        For vectors, "auto" and a count give k-means. A table's "auto" is 300 to 900, and lets the nearest training
        rows vote if that pays. With a count up to 256, "all" or a selector, a table gets only the Euclidean view,
        and up to 256 prototypes are moved if held-out rows gain by it. Other objects are all kept up to 2,000, and
        chosen beyond that or under a count: by `Greedy` while it gains more than chance would, and then at random.
        Under "series", a count bounds both the pieces and the series that are kept.
    reducer : transformer, optional
        Applied to the dissimilarities before the classifier. It needs the whole training matrix in memory.
    classifier : "auto" or classifier, default="auto"
        "auto" is `LeaveOneOutRidge`. For a table there is one on each view, and their held-out scores are fused. For
        objects that are not vectors it chooses, by leave-one-out, among d, d ** 2 and exp(-2 d / usual d). Those of
        `dbcfast.classifiers` train without the whole matrix.
    class_weight : dict or "balanced", optional
        The weight of a row of each class.
    random_state : int, RandomState or None, default=0
        Also serves a selector that has none of its own.
    n_jobs : int, optional
        Threads for the dissimilarities. By default every core that the process may use.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    classes_ : ndarray
    prototype_labels_ : ndarray or None
        The class of each prototype: for a mean of several classes, the commonest.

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
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the metrics, choose the prototypes, and train a classifier on all the objects.

        X, y and `sample_weight` may be Dask arrays, or a Dask frame and its columns. An object of weight 3 counts as
        three copies of it, and one of weight 0 is left out. A selector or a reducer does not see the other weights.
        """
        metric = classifiers_metric(self, X)
        return self._fit(self._read(X, y, metric, TargetReader(min_classes=2), sample_weight), X)

    def _fit(self, given: TrainingData, X: Any, is_stream: bool = False) -> Self:
        policy = self._policy(given, is_stream)
        self.encoder_, data = policy.encoded(given)
        with stage(0.97):
            self.ensemble_ = policy.fit(data)
        self.ensemble_.examples = self._examples(given, data, X)
        self.classes_: Any = data.classes
        self.prototype_labels_ = self._first_view().prototypes.label_names(self.classes_)
        self.stream_: Stream | None = None
        if isinstance(given, TrainingSet) and policy.chooses_prototypes and not given.collection.is_pairwise:
            prototypes = self._first_view().prototypes
            is_tiny = is_auto(self.prototypes) and prototypes.indices is not None and len(prototypes) > len(data) / 2
            if is_stream or is_tiny:
                self.stream_ = Stream.after(given, is_tiny, policy.saw_made_rows)
        return self

    def _examples(self, given: TrainingData, encoded: TrainingData, X: Any) -> Examples:
        """On Dask, the prototypes serve as the examples."""
        examples = Examples.of(encoded, self._first_view(), keeps_rows=isinstance(given, TrainingSet))
        if isinstance(given, TrainingSet) and self._shows_cells(X):
            examples.keep_cells(X)
            if self.encoder_ is not None and self.encoder_.coder.has_effects:
                examples.encode_as_new(given, self.encoder_)
        elif type(X) is Vectors and isinstance(X.values, np.ndarray) and hasattr(self, "feature_names_in_"):
            # A stream that is learned again has only the numbers of its frames.
            examples.keep_cells(Table(X.values, list(self.feature_names_in_)))
        return examples

    def _shows_cells(self, X: Any) -> bool:
        """Whether the objects are rows of a table, which the model holds in another form."""
        return self.encoder_ is not None or (is_frame(X) and not self._first_view().metric.kind.is_pairwise)

    def _policy(self, data: TrainingData, is_stream: bool) -> Policy:
        return policy_for(data)(self.prototypes, self.reducer, self.classifier, self.class_weight, is_stream)

    @available_if(_can_stream)
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Add a batch to what has been learned. The first call needs all the `classes`.

        If `prototypes` is "auto" or a count, the first few thousand objects are kept, and the whole model is learned
        again each time their number doubles. More are kept while a class is rare or oversampled. While they are all
        prototypes, even after `fit`, it is learned each time they grow by a twentieth. Otherwise only the linear
        classifiers learn. With a selector, a given matrix or Dask, the first batch fixes the metric and the prototypes,
        so it should be a fair sample.
        """
        earlier = getattr(self, "classes_", None)
        read_targets = TargetReader(classes=(classes := classes_of_stream(classes, earlier)))
        # This refuses "balanced", which needs sizes that a stream cannot know.
        class_weights(self.class_weight, classes, None)
        if earlier is None:
            return self._start_stream(X, y, read_targets, sample_weight)
        self._whole("partial_fit")
        given: Any = (
            super()._read_new(X)
            if self.encoder_ is None
            else Table.read_for(self, X, self.encoder_.columns, needs_types=True)
        )
        targets = read_targets(y, len(given), sample_weight)
        stream = self.stream_ and self.stream_.with_batch(given, targets)
        learns_again = stream is not None and stream.is_due
        objects = given if self.encoder_ is None else self.encoder_(given, lenient=True)
        if self.encoder_ is not None:
            n_seen = self.classifier_.moments_.counts.sum()
            warn_of_ignored(self._learned_map(), objects, self.encoder_.names, n_seen, stream)
        if stream is not None and learns_again:
            self.__dict__.update(vars(copy.copy(self)._learned_again(stream)))
        elif stream is not None and stream.waits:
            self.stream_ = stream
        else:
            batches = partial(LocalBatches.of_objects, objects=objects, targets=targets, n_jobs=self.n_jobs)
            self.ensemble_, self.stream_ = self.ensemble_.extended(batches), stream
        return self

    @atomic_fit
    def _start_stream(self, X: Any, y: Any, read_targets: TargetReader, sample_weight: Any) -> Self:
        return self._fit(self._read(X, y, classifiers_metric(self, X), read_targets, sample_weight), X, is_stream=True)

    def _learned_again(self, stream: Stream) -> Self:
        metric = self.metric_ if self.encoder_ is None else Unlearned()
        settings = {"random_state": self.random_state, "n_jobs": self.n_jobs}
        objects = stream.objects(metric.kind)
        return self._fit(TrainingSet.of_objects(objects, stream.targets, metric, **settings), objects, is_stream=True)

    def _read_new(self, X: Any) -> Objects:
        self._fitted_view()
        return (
            super()._read_new(X)
            if self.encoder_ is None
            else self.encoder_(Table.read_for(self, X, self.encoder_.columns))
        )

    def encode(self, X: Any) -> Array:
        """A table's features: the finite numbers that `prototypes_`, `linear_map_` and `metric_` refer to.

        For a table of numbers without gaps they are its columns. `encoded_names_` names them.
        """
        self._learned_map()
        return np.array(self._read_new(X).values)

    @property
    def encoded_names_(self) -> Array:
        """The name of each feature of `encode`."""
        n_features = len(self._learned_map().scale)
        if self.encoder_ is not None:
            return np.array(self.encoder_.names, object)
        return getattr(self, "feature_names_in_", np.array([f"x{k}" for k in range(n_features)], object))

    @property
    def classifier_(self) -> Any:
        """The fitted classifier. Where several views are fused, that of the first."""
        return self.ensemble_.members[0].classifier

    @property
    def reducer_(self) -> Any:
        """The fitted reducer, or None."""
        return self.ensemble_.members[0].reducer

    @property
    def feature_bounds_(self) -> Array:
        """The (2, d) least and greatest value that each feature is clipped to, before `linear_map_`."""
        return self._learned_map().limits

    @property
    def linear_map_(self) -> Array:
        """The (d, d) map that `metric="auto"` learned: distances are Euclidean between rows of `X @ linear_map_.T`.

        X is `encode(X)`, within `feature_bounds_`. This is the first view, by which `explain` finds near prototypes.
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
        return self.ensemble_.members[0].view

    def _row_bytes(self, objects: Objects) -> int:
        return self.ensemble_.row_bytes(objects)

    def _shares_batches(self) -> bool:
        return self.ensemble_.is_linear and not self.metric_.costly

    def _apply(self, method: str, X: Any) -> Any:
        return self._map(X, partial(DissimilarityClassifier._answer, method=method))

    def _answer(self, objects: Objects, n_jobs: int | None, out: Array | None, method: str) -> Array:
        return self.ensemble_.answer(method, objects, n_jobs)

    def predict(self, X: Any) -> Array:
        """The class of each object. Objects are measured against the prototypes only."""
        return self._apply("predict", X)

    @available_if(_classifier_has("predict_proba"))
    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, in the order of `classes_`."""
        return self._apply("predict_proba", X)

    @available_if(_classifier_has("predict_log_proba"))
    def predict_log_proba(self, X: Any) -> Array:
        """The log of each class's probability, finite even where that rounds to 0."""
        return self._apply("predict_log_proba", X)

    @available_if(_classifier_has("decision_function"))
    def decision_function(self, X: Any) -> Array:
        """The classifier's scores: one for two classes, else one for each class."""
        return self._apply("decision_function", X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the objects, by weight, that get their label."""
        if is_lazy(X):
            from .._dask.mapping import mean_score

            return mean_score(self, X, y, sample_weight)
        labels = self.predict(X)
        classes, codes = encode_labels(y, len(labels), min_classes=1)
        return accuracy_score(classes[codes], labels, sample_weight=as_weights(sample_weight, len(labels)))

    def explain(self, X: Any, k: int = 5) -> Explanation:
        """Why each object gets its label: what each column and each prototype adds, and k similar training objects."""
        objects, ensemble, written = self._read_new(X), self._whole("explain"), None
        if has_terms(ensemble):
            known = self.encoder_.columns if self.encoder_ else list(getattr(self, "feature_names_in_", ())) or None
            written = Written.of(X if self._shows_cells(X) else objects.values, np.arange(len(objects)), known)
        return explain(ensemble, self.classes_, objects, k, self.encoder_, written, self.n_jobs)

    @property
    def feature_importances_(self) -> Array:
        """For each column, the mean size of its `explain(X).by_feature` for some training rows. They sum to 1."""
        ensemble = self._whole("feature_importances_", AttributeError)
        if "importances" not in ensemble.derived:
            n_columns = getattr(self, "n_features_in_", 0)
            ensemble.derived["importances"] = importances(ensemble, self.encoder_, n_columns, self.n_jobs)
        return ensemble.derived["importances"].copy()

    def novelty(self, X: Any) -> Array:
        """For each object, the share of held-out training objects that are less remote from the others: 0 to 1.

        About 5% of the objects like the training data are above 0.95, or fewer if they repeat training objects.
        """
        if self._whole("novelty").examples is None:
            raise ValueError(
                "This model was saved by dbcfast 0.1, which kept nothing to judge novelty by: fit it again."
            )
        if is_lazy(X):
            from .._dask.mapping import map_partitions

            return map_partitions(self, X, DissimilarityClassifier.novelty, np.empty(0))
        novelty = self._map(X, DissimilarityClassifier._novelty)
        if self.encoder_ is None or self.encoder_.known is None:
            return novelty
        table = Table.read_for(self, X, self.encoder_.columns)
        return np.maximum(novelty, self.encoder_.known.novelty(table, self.encoder_.coder.categories))

    def _novelty(self, objects: Objects, n_jobs: int | None, out: Array | None) -> Array:
        assert self.ensemble_.examples is not None
        return self.ensemble_.examples.novelty(objects, n_jobs)

    def compact(self) -> Self:
        """A small copy that gives the same predictions. It lacks what `partial_fit`, `explain` and `novelty` need."""
        self._fitted_view()
        compact = copy.copy(self)
        compact.ensemble_, compact.stream_ = self.ensemble_.compact(), None
        return compact

    def _whole(self, purpose: str, error: type[Exception] = ValueError) -> Ensemble:
        self._fitted_view()
        if self.ensemble_.is_compact:
            raise error(f"A compact model can only predict. For {purpose}, use the model that it was made from.")
        return self.ensemble_

    def _migrate(self, state: State, version: int) -> State:
        state = dict(state)
        member = Member(state.pop("representation_"), state.pop("classifier_"), state.pop("reducer_"))
        return state | {"ensemble_": Ensemble([member]), "encoder_": None, "stream_": None}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if is_auto(self.metric):
            tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
