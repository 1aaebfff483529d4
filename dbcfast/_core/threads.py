"""One pool of threads for all work. Its tasks release the GIL, and stop early when the caller is interrupted."""

import contextlib
import functools
import multiprocessing
import numbers
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any

import joblib
from threadpoolctl import ThreadpoolController

from .pool import Pool, withdraw

_pool: Pool
_blas_lock: threading.Lock
# One entry for each call that holds BLAS to one thread. The first is what lifts the limit.
_blas_holds: list[Callable[[], None] | None] = []
_current = threading.local()
_omp_threads = ""


def _start_pool() -> None:
    global _pool, _blas_lock
    _pool, _blas_lock = Pool(), threading.Lock()
    _blas_holds[:] = [None] * len(_blas_holds)


_start_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_pool)


@functools.lru_cache(maxsize=1)
def _usable_cores(_second: int) -> int:
    """Reading the cgroup quota is slow, so an answer serves for a second."""
    return int(joblib.cpu_count())


def check_n_jobs(n_jobs: Any) -> None:
    """Refuse an `n_jobs` that is neither None nor a whole number other than 0."""
    if n_jobs is not None and (not isinstance(n_jobs, int | numbers.Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}.")


def _asked_of_openmp() -> str:
    """joblib and Dask set OMP_NUM_THREADS for their worker processes, which is what prevents oversubscription.

    A Dask LocalCluster also leaves it set in its parent, beside a setting for malloc. Both are taken back here, so that
    a later value is known to be the user's. Dask sets them anew for each worker that it starts.
    """
    global _omp_threads
    is_dasks = "distributed" in sys.modules and os.environ.get("MALLOC_TRIM_THRESHOLD_") == "65536"
    if is_dasks and os.environ.get("OMP_NUM_THREADS") == "1" and multiprocessing.parent_process() is None:
        for name in ("MALLOC_TRIM_THRESHOLD_", "OMP_NUM_THREADS"):
            os.environ.pop(name, None)
        os.environ.update({"OMP_NUM_THREADS": _omp_threads} if _omp_threads else {})
    _omp_threads = os.environ.get("OMP_NUM_THREADS", "")
    return _omp_threads


_asked_of_openmp()


def count(n_jobs: int | None) -> int:
    """How many threads `n_jobs` stands for. As in joblib, -1 is all cores and -2 all but one."""
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    cores = _usable_cores(int(time.monotonic()))
    limit = _asked_of_openmp().split(",")[0].strip()
    if limit.isdecimal() and int(limit) > 0:
        cores = min(cores, int(limit))
    return cores if n_jobs is None else max(1, cores + 1 + n_jobs)


_libraries = functools.cache(ThreadpoolController)


def _hold_blas() -> Callable[[], None]:
    """Limit BLAS from a thread of the pool, and return what lifts the limit.

    threadpoolctl lets only the thread that set a limit lift it, but any of several callers may be the last to finish.
    """
    held, released = threading.Event(), threading.Event()

    def hold() -> None:
        with _libraries().limit(limits=1, user_api="blas"):
            held.set()
            released.wait()

    def lift() -> None:
        released.set()
        withdraw(holder)

    holder = _pool.submit(hold)
    holder.add_done_callback(lambda _: held.set())
    try:
        held.wait()
    except BaseException:
        lift()
        raise
    return lift


@contextlib.contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread. Its rounding then does not depend on their number, nor its speed on idle cores."""
    with _blas_lock:
        _blas_holds.append(None if _blas_holds or not _is_threaded() else _hold_blas())
    try:
        # Some builds have a limit for each thread, and a caller that has set its own is the only one to be obeyed.
        with _libraries().limit(limits=1, user_api="blas") if _is_threaded() else contextlib.nullcontext():
            yield
    finally:
        with _blas_lock:
            if lift := _blas_holds.pop():
                lift()


def _is_threaded() -> bool:
    return any(library.user_api == "blas" and library.num_threads > 1 for library in _libraries().lib_controllers)


def raise_if_cancelled() -> None:
    """End this thread's task if another task of the same call has failed."""
    if any(getattr(_current, "calls", ())):
        raise CancelledError


def run_all[Result](task: Callable[..., Result], arguments: Sequence[tuple[Any, ...]], n_threads: int) -> list[Result]:
    """Return `[task(*a) for a in arguments]`, computed on this thread and up to `n_threads - 1` others."""
    results: list[Any] = [None] * len(arguments)
    waiting = iter(range(len(arguments)))
    errors: list[BaseException] = []
    calls = (*getattr(_current, "calls", ()), errors)

    def drain() -> None:
        outer = getattr(_current, "calls", ())
        try:
            _current.calls = calls
            for position in waiting:
                raise_if_cancelled()
                results[position] = task(*arguments[position])
        except BaseException as error:
            errors.append(error)
        finally:
            _current.calls = outer

    helpers = []
    try:
        for _ in range(min(n_threads, len(arguments)) - 1):
            helpers.append(_pool.submit(drain))
        drain()
    except BaseException as error:
        errors.append(error)
    # Tasks point into the caller's memory, so even an interrupt must wait for them to end.
    while helpers:
        try:
            withdraw(helpers[-1])
            helpers.pop()
        except BaseException as error:
            errors.append(error)
    if errors:
        raise errors[0]
    return results
