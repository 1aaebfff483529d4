from numpy import ndarray as Array

class Source:
    n_rows: int
    n_columns: int
    single: bool
    cell_ns: float

class Reduction: ...
class Neighbours(Reduction): ...

def reduce(
    source: Source, reduction: Reduction, rows: Array | None, columns: Array | None, n_jobs: int | None
) -> None: ...
def search(
    source: Source,
    reduction: Neighbours,
    rows: Array | None,
    columns: Array | None,
    n_jobs: int | None,
    rival_ns: float,
) -> bool: ...
def small_matrix(source: Source) -> Array | None: ...
def gather(source: Source, rows: Array | None, columns: Array, out: Array, n_jobs: int | None) -> None: ...
