"""Call a C function for each pair of rows."""

import ctypes
import re
from typing import Any

import numpy as np
from scipy import LowLevelCallable

from .._base import Array
from .._core import kernels, sources
from .._core.sweep import Source
from ._reference import check_widths

_LENGTH = r"(?:(?:unsigned |long )*(?:int|long|longlong|ulong|uint|ulonglong)|\w*(?:intp|intptr_t|size_t|int\d+_t))"
_POINTER = r"(?:const )?\1 (?:const )?\*"
_SIGNATURE = re.compile(rf"(double|float) \({_POINTER}, {_POINTER}, {_LENGTH}(?:, void \*)?\)")


def compiled_source(function: Any, rows: Array, columns: Array) -> Source:
    pointer = (
        function if isinstance(function, LowLevelCallable) else LowLevelCallable(getattr(function, "ctypes", function))
    )
    if not (found := _SIGNATURE.fullmatch(pointer.signature)):
        raise TypeError(
            "A compiled metric must be `double (double *, double *, intptr_t)`, or the same in float, perhaps with a "
            f"last `void *`. This one is `{pointer.signature}`."
        )
    check_widths(rows, columns)
    single = rows.dtype == columns.dtype == np.float32
    if found[1] == "float":
        rows, columns = rows.astype(np.float32, copy=False), columns.astype(np.float32, copy=False)
    rows, columns = kernels.as_floats(rows, columns, found[1] == "float")
    source = sources.Compiled(rows, columns, _address(pointer.function), _address(pointer.user_data), function)
    return source if source.single == single else kernels.Sum([source], [1], single)


def _address(pointer: Any) -> int:
    """Of whatever a LowLevelCallable can hold."""
    if pointer is None:
        return 0
    if isinstance(pointer, LowLevelCallable):
        return _address(pointer.function)
    if type(pointer).__name__ == "PyCapsule":
        return sources.capsule_address(pointer)
    if type(pointer).__module__ == "_cffi_backend":
        import cffi

        return int(cffi.FFI().cast("uintptr_t", pointer))
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0
