"""What the transformer and the classifier share: reading input, and measuring new objects a batch at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._base import Array
from .._base.memory import require_memory, row_blocks
from .._base.model import Model
from .._core import threads
from .._data.objects import Objects, is_lazy
from .._data.targets import TargetReader
from .._defaults.policies import metric_for
from .._training.data import TrainingData
from .._training.training_set import TrainingSet
from .._training.view import View
from ..metrics import Metric
from ..metrics._table import is_pairwise

# compute(model, objects, n_jobs, out) returns a result for each object. It may write them to `out`, if that is given.
Compute = Callable[[Any, Objects, int | None, Array | None], Array]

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

    def _read(self, X: Any, y: Any, read_targets: TargetReader) -> TrainingData:
        read: Callable[..., TrainingData] = TrainingSet.from_input
        if is_lazy(X):
            from .._dask.partitioned_set import PartitionedSet

            read = PartitionedSet.from_input
        settings = {"random_state": self.random_state, "n_jobs": self.n_jobs, "verbose": self.verbose}
        data = read(X, y, metric_for(self.metric, X), read_targets, **settings)
        data.record_schema(self, X)
        return data

    def _read_new(self, X: Any) -> Objects:
        """New objects, checked against what the model was fitted on."""
        view = self._fitted_view()
        threads.check_n_jobs(self.n_jobs)
        return view.metric.kind.read_new(self, X, view.metric.check, view.prototypes.objects)

    def _map(self, X: Any, compute: Compute) -> Any:
        """`compute` on batches of the objects, within `working_memory`. Lazy for a Dask array."""
        if is_lazy(X):
            from .._dask.mapping import map_partitions

            return map_partitions(self, X, partial(PrototypeEstimator._map, compute=compute))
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_pairwise(self.metric)
        return tags
