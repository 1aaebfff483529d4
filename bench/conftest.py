"""The `compare` fixture, which times a call beside its peers, and the table of ratios that ends a run."""

import math
import timeit
from pathlib import Path

import numkong
import pytest
from report import ratio_table
from threadpoolctl import threadpool_limits

from dbcfast._core import SIMD_LEVEL

COMPARISONS = []
SECONDS_EACH = 0.25


def pytest_addoption(parser):
    parser.addoption(
        "--data", type=Path, help="the folder of real data sets; comparisons that need it are skipped without"
    )
    parser.addoption("--without-peers", action="store_true", help="time only our side")


def pytest_configure():
    # NumKong has no environment variable for this.
    if SIMD_LEVEL == "avx2":
        for capability in ("skylake", "icelake", "genoa", "turin", "sapphire", "sapphireamx", "graniteamx"):
            numkong.disable_capability(capability)


@pytest.fixture
def data(request):
    return request.config.getoption("--data") or pytest.skip("needs --data")


def repeats(function):
    """How many calls make a round of at least a millisecond, and how many rounds to time. The first call warms up."""
    seconds = timeit.timeit(function, number=1)
    if seconds < 0.1:
        seconds = timeit.timeit(function, number=1)
    calls = int(min(1000, max(1, 1e-3 / seconds)))
    return calls, 1 if seconds > 1 else int(min(50, max(3, SECONDS_EACH / (seconds * calls))))


def best_time(function):
    calls, rounds = repeats(function)
    return min(timeit.repeat(function, number=calls, repeat=rounds)) / calls


@pytest.fixture
def compare(benchmark, request, monkeypatch):
    """compare(name, ours, {peer: call}, target, error): the best time of each, with one thread in every library.

    The ratio is against the fastest peer. A target may also be a dict, with one for each peer. `error` maps the
    result of any contender to its rounding error.
    """
    monkeypatch.setenv("OMP_NUM_THREADS", "1")

    alone = request.config.getoption("--without-peers")

    def run(name, ours, peers, target=None, error=None):
        with threadpool_limits(1):
            calls, rounds = repeats(ours)
            benchmark.pedantic(ours, iterations=calls, rounds=rounds)
            times = {peer: math.nan if alone else best_time(call) for peer, call in peers.items()}
            targets = target if isinstance(target, dict) else {min(times, key=times.get): target}
            rows = [
                {
                    "section": request.module.__doc__.splitlines()[0].rstrip("."),
                    "name": name,
                    "seconds": benchmark.stats["min"],
                    "peer": peer,
                    "peer_seconds": times[peer],
                    "target": goal,
                    "errors": error and [float(error(ours())), float(error(peers[peer]()))],
                }
                for peer, goal in targets.items()
            ]
        benchmark.extra_info["comparisons"] = rows
        COMPARISONS.extend(rows)

    return run


def pytest_terminal_summary(terminalreporter):
    if COMPARISONS and not terminalreporter.config.getoption("--without-peers"):
        terminalreporter.write_line(ratio_table(COMPARISONS))
