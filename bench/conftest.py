"""The `measure` fixture, which times one implementation of a case, and the tables of ratios that end a run."""

import timeit
from functools import lru_cache
from pathlib import Path

import pytest
import sets
from ratios import comparisons, error_table, ratio_table
from report import OURS, installed, machine
from threadpoolctl import threadpool_limits

from dbcfast._core import SIMD_LEVEL

ENTRIES = pytest.StashKey[list]()
PEERS = ["faiss-cpu", "numkong", "numba", "dtaidistance", "rapidfuzz", "imbalanced-learn"]
PEERS += ["aeon", "rdkit", "gower", "pykdtree"]
SLOW_SECONDS = 0.3


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="the folder of real data sets; cases that need it are skipped without")
    parser.addoption("--numkong-without", default="", help="capabilities to turn off in NumKong, with commas between")


def pytest_configure(config):
    config.stash[ENTRIES] = []
    if (capabilities := config.getoption("--numkong-without")) and installed("numkong"):
        import numkong

        for capability in capabilities.split(","):
            numkong.disable_capability(capability)


# A case's entries run one after another, so keeping the last inputs is enough.
@lru_cache(maxsize=1)
def inputs_of(case, folder):
    if not case.data_set:
        return tuple(case.inputs())
    return tuple(case.inputs(*sets.load(folder or pytest.skip("needs --data"), case.data_set)))


def time_rounds(benchmark, call):
    """Return the call's result. A slow peer gets one round, since calibrating it would take most of the run."""
    # The first call may only have been compiling.
    if benchmark.enabled and all(timeit.timeit(call, number=1) > SLOW_SECONDS for _ in range(2)):
        return benchmark.pedantic(call)
    return benchmark(call)


@pytest.fixture
def measure(benchmark, request, monkeypatch):
    """measure(case, implementation): time it with one thread in every library, and check its result against ours."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")

    def run(case, implementation):
        inputs = inputs_of(case, request.config.getoption("--data"))
        # Before the limit is set, which reaches only the libraries that are loaded by then.
        call = case.call(implementation, inputs)
        with threadpool_limits(1):
            result = time_rounds(benchmark, call)
            if check := case.check_for(implementation):
                check(case.call(OURS, inputs)(), result)
        if benchmark.enabled:
            benchmark.extra_info.update(
                family=request.node.nodeid.partition("[")[0],
                case=case.name,
                implementation=implementation,
                level=SIMD_LEVEL,
                seconds=benchmark.stats["min"],
                target=case.target,
                error=case.error and float(case.error(result, *inputs)),
            )
            request.config.stash[ENTRIES].append(benchmark.extra_info)

    return run


def pytest_benchmark_update_json(output_json):
    output_json["measured_on"] = machine(*PEERS)


@pytest.hookimpl(wrapper=True)
def pytest_terminal_summary(terminalreporter, config):
    yield
    found = comparisons(config.stash[ENTRIES])
    if with_errors := [row for row in found if row.errors]:
        terminalreporter.section("the largest relative error, against extended precision")
        terminalreporter.write_line(error_table(with_errors))
    if found:
        terminalreporter.section(f"the peer's best time over ours, {SIMD_LEVEL}")
        terminalreporter.write_line(ratio_table(found))
