"""How a comparison is declared, and how it becomes a pytest-benchmark group with an entry for each implementation."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

import pytest
from numpy.testing import assert_allclose
from report import OURS


@dataclass(frozen=True)
class Prepared:
    """An implementation with work that is not timed: `prepare` maps the inputs to the call that is."""

    prepare: Callable


def using(module, call):
    """A peer that may not be installed. `call` takes the module, then the inputs."""
    return Prepared(lambda *inputs: partial(call, pytest.importorskip(module), *inputs))


@dataclass(frozen=True, eq=False)
class Case:
    """One job. Declaring it must cost nothing, since that happens at collection."""

    name: str
    inputs: Callable
    """Builds the arguments that every implementation takes."""
    ours: Callable | Prepared
    peers: dict[str, Callable | Prepared]
    target: float | dict[str, float] | None = None
    """The least ratio against the fastest peer, or against each."""
    check: Callable | dict[str, Callable] | None = None
    """Asserts that our result and a peer's agree: one function for all peers, or one for each of some."""
    error: Callable | None = None
    """Maps a result and the inputs to the rounding error."""
    data_set: str | None = None
    """A set in the --data folder, whose objects and labels `inputs` takes."""

    def call(self, implementation, inputs):
        chosen = self.ours if implementation == OURS else self.peers[implementation]
        return chosen.prepare(*inputs) if isinstance(chosen, Prepared) else partial(chosen, *inputs)

    def check_for(self, implementation):
        if implementation == OURS:
            return None
        return self.check.get(implementation) if isinstance(self.check, dict) else self.check


def close(**tolerances):
    return partial(assert_allclose, **tolerances)


def selectable(text):
    """The text in characters that -k accepts, as in Euclidean-float64-3001x1003x8."""
    return "-".join(re.findall(r"[\w.]+", re.sub(r"(?<=\d),(?=\d)", "", text).replace(" x ", "x")))


def cases(*rows, **axes):
    """Turn a function that returns a Case into a benchmark of it, for each row of arguments at each point of axes."""

    def decorate(declare):
        points = [dict(zip(axes, point, strict=True)) for point in product(*axes.values())]
        declared = {case.name: case for case in (declare(*row, **point) for row in rows or [()] for point in points)}
        entries = [
            pytest.param(name, entry, id=selectable(f"{name} {entry}"), marks=pytest.mark.benchmark(group=name))
            for name, case in declared.items()
            for entry in (OURS, *case.peers)
        ]

        @pytest.mark.parametrize(("case", "implementation"), entries)
        def bench(measure, case, implementation):
            measure(declared[case], implementation)

        return bench

    return decorate
