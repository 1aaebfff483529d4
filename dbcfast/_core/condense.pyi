from collections.abc import Callable

from numpy import ndarray as Array

from .sweep import Neighbours, Source

def condense(
    source: Source,
    rows: Array | None,
    columns: Array | None,
    labels: Array,
    template: Neighbours,
    n_jobs: int | None,
    substitute: Callable[[int, int], int] | None,
) -> tuple[Array, Array]: ...
