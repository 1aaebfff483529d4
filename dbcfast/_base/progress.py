"""One progress bar for a whole call, however deeply its steps nest.

`progress_bar` opens it. Work then claims a `stage`: a share of what is left of the stage around it. So no step needs to
know the whole, and the bar never goes back. It belongs to the thread that opened it. In any other thread, and without a
bar, nothing here has any effect.
"""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

# The names of briefer stages would only flicker.
_LEAST_NAMED = 0.02
_MOST_STRIPS = 50


@dataclass(eq=False)
class _Stage:
    start: float
    stop: float
    description: str


@dataclass
class _Bar:
    meter: Any
    stages: list[_Stage]
    done: float = 0.0
    shown: tuple[int, str] = (0, "")

    def move(self, done: float) -> None:
        self.done = max(self.done, done)
        state = min(int(100 * self.done), 99), self.stages[-1].description
        if state != self.shown:
            self.meter.n, self.shown = state[0], state
            self.meter.set_description_str(state[1])


class _Current(threading.local):
    bar: _Bar | None = None


_current = _Current()


@contextmanager
def progress_bar(verbose: bool, description: str) -> Iterator[None]:
    """Show a bar for the work inside, if the user asked for one. Within another bar, that one moves instead."""
    if not verbose or _current.bar is not None:
        yield
        return
    # In Jupyter without ipywidgets, this import warns.
    from tqdm.auto import tqdm

    # Shares are only estimates, so no remaining time is shown.
    with tqdm(total=100, desc=description, bar_format="{desc:<21}{percentage:3.0f}%|{bar}| {elapsed}") as meter:
        _current.bar = _Bar(meter, [_Stage(0, 1, description)], shown=(0, description))
        try:
            yield
        finally:
            _current.bar = None
        meter.n = 100
        meter.set_description_str(description, refresh=False)


@contextmanager
def stage(share: float, description: str = "") -> Iterator[None]:
    """Give the work inside this share of what is left of the present stage. It also serves as a decorator."""
    if (bar := _current.bar) is None:
        yield
        return
    outer = bar.stages[-1]
    width = share * (outer.stop - bar.done)
    own = _Stage(bar.done, bar.done + width, description if description and width > _LEAST_NAMED else outer.description)
    bar.stages.append(own)
    try:
        bar.move(own.start)
        yield
        bar.move(own.stop)
    finally:
        # A loop that was left early may be closed only after the stage around it.
        if own in bar.stages:
            del bar.stages[bar.stages.index(own) :]


def reach(share: float) -> None:
    """Say that this share of the present stage is done, for work that is not a loop of ours."""
    if (bar := _current.bar) is not None:
        own = bar.stages[-1]
        bar.move(own.start + min(share, 1) * (own.stop - own.start))


def counter(n_steps: int) -> Callable[..., None]:
    """A callback for another library's loop, of at most so many steps."""
    steps = itertools.count(1)
    return lambda *_: reach(next(steps) / n_steps)


def progress[Step](
    steps: Iterable[Step], description: str = "", costs: Sequence[float] | None = None
) -> Iterable[Step]:
    """The steps, which share the rest of the present stage equally, or by their costs."""
    return steps if _current.bar is None else _in_stages(list(steps), description, costs)


def _in_stages[Step](steps: list[Step], description: str, costs: Sequence[float] | None) -> Iterator[Step]:
    costs = [1] * len(steps) if costs is None else costs
    left = sum(costs)
    with stage(1, description):
        for step, cost in zip(steps, costs, strict=True):
            with stage(cost / left if left > cost else 1):
                yield step
            left -= cost


def strips(n_rows: int, most: float) -> list[slice]:
    """Rows, cut into at most so many parts that a bar can move between them. Without a bar they stay whole."""
    count = 1 if _current.bar is None else max(1, int(min(most, n_rows, _MOST_STRIPS)))
    return [slice(n_rows * k // count, n_rows * (k + 1) // count) for k in range(count)]
