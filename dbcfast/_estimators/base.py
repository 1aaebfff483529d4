"""What the transformer and the classifier share: reading input, and measuring new objects a batch at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._base import Array
from .._base.memory import require_memory, row_blocks
from .._base.model import Model
from .._core import threads
from .._data.frame import column_names
from .._data.objects import Objects, Parts, is_lazy
from .._data.targets import TargetReader
from .._training.data import TrainingData
from .._training.training_set import TrainingSet
from .._training.view import View
from ..metrics import Gower, Metric, MetricLike
from ..metrics._table import traits_of

# compute(model, objects, n_jobs, out) returns a result for each object. It may write them to `out`, if that is given.
type Compute = Callable[[Any, Objects, int | None, Array | None], Array]

_ALWAYS_ONE_BATCH = 16
_ROWS_PER_TASK = 2048


class PrototypeEstimator(Model):
    metric: Any
    prototypes: Any
    random_state: Any
    n_jobs: int | None
    verbose: bool
    prototype_labels_: Array | None

    def _first_view(self) -> View:
        raise NotImplementedError

    def _row_bytes(self, objects: Objects) -> int:
        """About how much working memory one of these objects needs."""
        raise NotImplementedError

    def _shares_batches(self) -> bool:
        """Whether whole batches may go to the threads, so that the steps around the sweep are shared out too."""
        return False

    @property
    def metric_(self) -> Metric:
        """The fitted metric."""
        return self._fitted_view().metric

    @property
    def prototypes_(self) -> Array:
        """The prototypes. For a given matrix, their column numbers."""
        return self._fitted_view().prototypes.objects

    @property
    def prototype_indices_(self) -> Array | None:
        """The prototypes' rows in the training set, or None if they were created."""
        return self._fitted_view().prototypes.indices

    def _fitted_view(self) -> View:
        if "prototype_labels_" not in vars(self):
            check_is_fitted(self, "prototype_labels_")
        return self._first_view()

    def _read(
        self, X: Any, y: Any, metric: MetricLike, read_targets: TargetReader, sample_weight: Any = None
    ) -> TrainingData:
        read: Callable[..., TrainingData] = TrainingSet.from_input
        if is_lazy(X):
            from .._dask.partitioned_set import PartitionedSet

            read = PartitionedSet.from_input
        settings = {"random_state": self.random_state, "n_jobs": self.n_jobs}
        data = read(X, y, metric, read_targets, sample_weight=sample_weight, **settings)
        data.record_schema(self, X)
        return data

    def _read_new(self, X: Any) -> Objects:
        """New objects, checked against what the model was fitted on."""
        view = self._fitted_view()
        threads.check_n_jobs(self.n_jobs)
        return view.metric.kind.read_new(self, X, view.metric.check, view.prototypes.objects)

    def _example_like(self, X: Any) -> Objects:
        """An object whose result has the type and the shape of those of a lazy X."""
        view, names = self._fitted_view(), column_names(X)
        if isinstance(view.prototypes.objects, Parts):
            return view.metric.kind(view.prototypes.objects[:1])
        width, dtypes = (X.shape[1], [X.dtype]) if names is None else (len(names), X.dtypes)
        if hasattr(self, "n_features_in_") and width != self.n_features_in_ and not view.metric.kind.is_pairwise:
            raise ValueError(f"X has {width} features, but {type(self).__name__} is expecting {self.n_features_in_}.")
        # A prototype is a row that every metric accepts.
        row = view.prototypes.objects[:1] if view.prototypes.objects.ndim == 2 else np.ones((1, width))
        if row.dtype != object and not isinstance(view.metric, Gower):
            row = row.astype(np.float32 if all(dtype == np.float32 for dtype in dtypes) else np.float64)
        return view.metric.read(row)

    def _map(self, X: Any, compute: Compute) -> Any:
        """`compute` on batches of the objects, within `working_memory`. Lazy for a Dask array or frame."""
        if is_lazy(X):
            from .._dask.mapping import map_partitions
            from .._dask.reading import as_table

            example = compute(self, self._example_like(as_table(X)), 1, None)[:0]
            return map_partitions(self, X, partial(PrototypeEstimator._map, compute=compute), example)
        objects = self._read_new(X)
        n = len(objects)
        if n <= _ALWAYS_ONE_BATCH:
            return compute(self, objects, self.n_jobs, None)
        shared = n >= 4 * _ROWS_PER_TASK and self._shares_batches()
        batches = row_blocks(n, self._row_bytes(objects), _ROWS_PER_TASK if shared else n)
        if len(batches) == 1:
            return compute(self, objects, self.n_jobs, None)
        # The first object shows the type and the shape of the results.
        first = compute(self, objects.take(slice(1)), 1, None)
        require_memory(n * first.nbytes, f"The result for {n:,} objects", "Use fewer prototypes, or fewer objects.")
        result = np.empty((n, *first.shape[1:]), first.dtype)
        result[0], batches[0] = first[0], slice(1, batches[0].stop)

        def fill(rows: slice) -> None:
            result[rows] = compute(self, objects.take(rows), 1 if shared else self.n_jobs, result[rows])

        tasks = [(rows,) for rows in batches if rows.start < rows.stop]
        threads.run_all(fill, tasks, threads.count(self.n_jobs) if shared else 1)
        return result

    def set_params(self, **params: Any) -> Self:
        """Set parameters, as scikit-learn does. A part that is only named, such as "auto", has none of its own."""
        for key in params:
            part, _, inner = key.partition("__")
            value = params.get(part, getattr(self, part, self))
            if inner and not hasattr(value, "set_params"):
                example = {"classifier": "LeaveOneOutRidge()", "metric": "Minkowski()", "prototypes": "KCentres()"}
                raise ValueError(
                    f"{key} cannot be set, because {part} is {value!r}, which has no parameters. "
                    f"Pass an object as {part} first" + (f", such as {example[part]}." if part in example else ".")
                )
        return super().set_params(**params)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        traits_of(self.metric)._describe(tags.input_tags)
        return tags
