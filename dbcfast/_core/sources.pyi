from collections.abc import Callable

from numpy import ndarray as Array
from numpy.typing import DTypeLike

from .sweep import Source

class Table(Source):
    def __init__(self, matrix: Array) -> None: ...

class Callback(Source):
    def __init__(
        self, measure: Callable[[Array, Array], Array], shape: tuple[int, int], cell_ns: float, dtype: DTypeLike = ...
    ) -> None: ...

class Grouped(Source):
    def __init__(self, inner: Source, n_groups: int, groups: Array, places: Array) -> None: ...

def flipped(source: Source) -> Source: ...
