"""Threads that are started on demand, kept for reuse, and never hold up or notice the end of the main thread.

`ThreadPoolExecutor` refuses work once the main thread has ended, and makes the process wait for its tasks.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue


class Pool:
    def __init__(self) -> None:
        self._tasks: SimpleQueue[tuple[Future[None], Callable[[], None]]] = SimpleQueue()
        self._idle = threading.Semaphore(0)

    def submit(self, task: Callable[[], None]) -> Future[None]:
        """The task is cancelled if no thread can be had, as at the system's limit or while Python shuts down."""
        future: Future[None] = Future()
        if not self._idle.acquire(blocking=False):
            try:
                threading.Thread(target=self._work, name="dbcfast", daemon=True).start()
            except RuntimeError:
                future.cancel()
                return future
        self._tasks.put((future, task))
        return future

    def _work(self) -> None:
        while True:
            self._run(*self._tasks.get())

    def _run(self, future: Future[None], task: Callable[[], None]) -> None:
        """A frame of its own, so that an idle thread keeps no task's arrays alive."""
        error = None
        if is_wanted := future.set_running_or_notify_cancel():
            try:
                task()
            except BaseException as caught:
                error = caught
        self._idle.release()
        if is_wanted:
            future.set_result(None) if error is None else future.set_exception(error)


def withdraw(future: Future[None]) -> None:
    """Cancel a task, or wait for it if it has begun."""
    if not future.cancel():
        future.result()
