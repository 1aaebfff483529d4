"""Minimax centres."""

from typing import Any

import numpy as np

from .._base import Array
from .._base.parameters import check_choice, check_count
from .._base.progress import reach
from .._core import centres, kernels, threads
from .._training.training_set import TrainingSet
from ..metrics import MetricLike
from ._budget import BudgetSelector


class KCentres(BudgetSelector):
    """In each class, the objects that keep the largest dissimilarity to a nearest centre small.

    Each object goes to its nearest centre. Each centre then moves to the member whose largest dissimilarity within
    the cell is least, if that is strictly better, until nothing moves. This is the KCentres of Pękalska, Duin and
    Paclík. Time O(n m) a round in each class, and at worst the square of a cell's size. Memory O(n).

    Parameters
    ----------
    n_prototypes : int or float, default=0.1
        A count or a fraction, shared out by class size with at least one each.
    per_class : int, optional
        In place of `n_prototypes`: this many for each class.
    init : "farthest" or "random", default="farthest"
        Start from one random object and add the farthest again and again, or from random objects alone.
    n_init : int, default=1
        Starts to try. The one with the smallest radius is kept.
    metric : str, Metric or callable, optional
        By default the enclosing estimator's, else Euclidean.
    random_state : int or RandomState, optional
    n_jobs : int, optional

    Examples
    --------
    >>> sorted(KCentres(2).fit([[0], [1], [2], [10], [11], [12]]).prototype_indices_.tolist())
    [1, 4]
    """

    def __init__(
        self,
        n_prototypes: float = 0.1,
        *,
        per_class: int | None = None,
        init: str = "farthest",
        n_init: int = 1,
        metric: MetricLike | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.per_class = per_class
        self.init = init
        self.n_init = n_init
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def select(self, data: TrainingSet) -> Array:
        check_choice(self.init, "init", ("farthest", "random"))
        n_init = check_count(self.n_init, "n_init")
        D, quotas = data.dissimilarities, self.quotas(data)
        n_threads = threads.count(D.n_jobs)
        # Whole classes go to the threads if they divide evenly. If not, all the threads take one class after another.
        costs = np.array([len(members) * count for members, count in quotas])
        loads = np.zeros(n_threads)
        for cost in costs:
            loads[loads.argmin()] += cost
        by_class = loads.mean() > 0.85 * loads.max()

        def best_start(members: Array, count: int, starts: list[Array], share: float) -> Array:
            among, update = D.among(members), kernels.Nearest.__new__(kernels.Nearest)
            n_jobs = 1 if by_class else n_threads
            results = [
                centres.k_centres(among.source, among.rows, among.columns, seeds, count, update, n_jobs)
                for seeds in starts
            ]
            reach(share)
            return members[min(results, key=lambda result: result[1])[0]]

        def draw(members: Array, count: int) -> Array:
            return data.random.permutation(len(members))[: 1 if self.init == "farthest" else count].astype(np.intp)

        tasks = [
            (members, count, [draw(members, count) for _ in range(n_init)], share)
            for (members, count), share in zip(quotas, np.cumsum(costs) / costs.sum(), strict=True)
        ]
        return np.concatenate(threads.run_all(best_start, tasks, n_threads if by_class else 1))
