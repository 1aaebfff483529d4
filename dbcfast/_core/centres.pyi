from numpy import ndarray as Array

from .sweep import Neighbours, Source

def k_centres(
    source: Source,
    rows: Array | None,
    columns: Array | None,
    seeds: Array,
    n_centres: int,
    template: Neighbours,
    n_jobs: int | None,
) -> tuple[Array, float]: ...
