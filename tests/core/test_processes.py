"""SIMD levels, threads, signals and forks."""

import os
import shutil
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
import threadpoolctl
from numpy.testing import assert_array_equal
from problems import KINDS, problem

import dbcfast
from dbcfast import DissimilarityClassifier, pairwise
from dbcfast._core import SIMD_LEVEL, supported_levels, threads
from dbcfast._core.pool import Pool
from dbcfast.metrics import Minkowski

TESTS = Path(__file__).parents[1]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")


def python(*arguments, cwd=TESTS, timeout=900, **environment):
    command, environment = [sys.executable, *arguments], os.environ | environment
    return subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=timeout, check=False
    )


def run(script):
    result = python("-c", textwrap.dedent(script))
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("level", [level for level in supported_levels() if level != SIMD_LEVEL])
def test_the_kernels_at_each_other_simd_level(level):
    suites = "matrix", "search", "metrics", "prototypes/test_creating.py"
    # Under the sanitizers these take many times as long.
    result = python("-m", "pytest", "-q", *suites, timeout=7200, DBCFAST_SIMD=level)
    assert result.returncode == 0, result.stdout


def test_a_level_can_be_forced_and_no_other_is_loaded():
    script = "import sys, dbcfast; print([name for name in sys.modules if name.startswith('dbcfast._core.kernels')])"
    assert python("-c", script, DBCFAST_SIMD="baseline").stdout.strip() == "['dbcfast._core.kernels_baseline']"
    assert "this CPU offers only: baseline" in python("-c", script, DBCFAST_SIMD="avx1024").stderr


def test_an_unbuilt_tree_says_what_to_do(tmp_path):
    # Wine lacks the system call behind the default way to copy.
    built = shutil.ignore_patterns("*.so", "*.pyd")
    shutil.copytree(Path(dbcfast.__file__).parent, tmp_path / "dbcfast", ignore=built, copy_function=shutil.copy)
    assert "pip install -e ." in python("-c", "import dbcfast", cwd=tmp_path).stderr


# Each would take minutes or hours, so the test ends only if the signal is seen.
ENDLESS = {
    "nearest": "nearest(rng.random((400_000, 300), 'f4'))",
    "one pair of series": "pairwise([np.arange(1e6)], [-np.arange(1e6)], 'dtw')",
    "one pair of sets": "pairwise(rng.random((1, 10**6, 2)), rng.random((1, 10**6, 2)), 'modified_hausdorff')",
    "strings": "nearest([str(i) * 50 for i in range(100_000)], metric='levenshtein')",
    "callable": "nearest(range(100_000), metric=lambda a, b: 1, n_jobs=2)",
    "CNN": "CNN().fit(rng.random((400_000, 200), 'f4'), rng.integers(9, size=400_000))",
    "KCentres": "KCentres(0.5).fit(rng.random((600_000, 200), 'f4'), np.arange(600_000) % 2)",
}


@posix_only
def test_ctrl_c_stops_every_thread():
    output = run(
        f"""
        import os, signal, threading, time
        import numpy as np
        from dbcfast import nearest, pairwise
        from dbcfast._core import threads
        from dbcfast.prototypes import CNN, KCentres

        rng, check = np.random.default_rng(0), threads.raise_if_cancelled
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def interrupt_once_working():
            threads.raise_if_cancelled = check
            if once.acquire(blocking=False):
                threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()

        for name, call in {ENDLESS!r}.items():
            once, threads.raise_if_cancelled = threading.Lock(), interrupt_once_working
            try:
                eval("lambda: " + call)()
            except KeyboardInterrupt:
                print(name)
        print(pairwise(np.eye(2))[0, 0])
        """
    )
    assert output.splitlines() == [*ENDLESS, "0.0"]


@posix_only
def test_threads_work_again_after_a_fork():
    output = run(
        """
        import os
        import numpy as np
        from dbcfast import DissimilarityClassifier, pairwise

        X = np.random.default_rng(0).random((2000, 30))

        def work():
            model = DissimilarityClassifier(prototypes=30, n_jobs=2).fit(X, X[:, 0] > 0.5)
            return pairwise(X, metric="mahalanobis", n_jobs=2).sum(), model.predict(X).sum()

        expected = work()
        if (child := os.fork()) == 0:
            os._exit(work() != expected)
        print(os.waitpid(child, 0)[1])
        """
    )
    assert output.strip() == "0"


@pytest.mark.parametrize("kind", KINDS)
def test_one_model_serves_many_threads(kind):
    X, y, metric = problem(kind)
    model = DissimilarityClassifier(metric, n_jobs=2).fit(X, y)
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(model.predict_proba, [X] * 24))
    assert_array_equal(results, [model.predict_proba(X)] * 24)


def test_joblib_workers_do_not_oversubscribe(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    counts = joblib.Parallel(2)(joblib.delayed(threads.count)(None) for _ in range(2))
    assert sum(counts) <= max(2, joblib.cpu_count())


@pytest.mark.large
def test_more_cells_than_a_32_bit_index_can_count(tmp_path):
    n = 46_400
    X = np.arange(n, dtype=np.float32)[:, None].repeat(64, axis=1)
    D = pairwise(X, metric="chebyshev", out=np.memmap(tmp_path / "D", np.float32, "w+", shape=(n, n)))
    assert D.size > 2**31
    assert_array_equal(D[-1], X[::-1, 0])
    assert_array_equal(D[:, -1], X[::-1, 0])
    (tmp_path / "D").unlink()


def test_fits_in_a_thread_pool_leave_blas_as_it_was(rng):
    X, before = rng.normal(size=(200, 5)), threadpoolctl.threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: DissimilarityClassifier().fit(X[:n], X[:n, 0] > 0), range(60, 200, 20)))
    assert threadpoolctl.threadpool_info() == before


def test_blas_is_serial_for_every_caller_until_the_last_has_left():
    def most_threads():
        return max(
            (info["num_threads"] for info in threadpoolctl.threadpool_info() if info["user_api"] == "blas"), default=1
        )

    before, inner = most_threads(), threads.serial_blas()
    with ThreadPoolExecutor(1) as other:
        with threads.serial_blas():
            other.submit(inner.__enter__).result()
        assert other.submit(most_threads).result() == 1
        other.submit(inner.__exit__, None, None, None).result()
    assert most_threads() == before


def test_a_local_cluster_does_not_take_our_threads():
    script = """
        import os
        os.environ.pop("OMP_NUM_THREADS", None)
        from dbcfast._core import threads
        from distributed import LocalCluster

        before = threads.count(None)
        with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None):
            print(threads.count(None) == before)
        print(threads.count(None) == before)
        """
    assert run(script).split() == ["True", "True"]


def test_a_thread_may_outlive_the_main_one():
    script = """
        import threading
        import numpy as np
        from dbcfast import DissimilarityClassifier, pairwise

        def work():
            threading.main_thread().join()
            X = np.random.default_rng(0).random((2000, 30))
            print(pairwise(X, n_jobs=2).shape, DissimilarityClassifier().fit(X[:99], X[:99, 0] > 0.5).classes_)

        threading.Thread(target=work).start()
        """
    assert run(script).strip() == "(2000, 2000) [False  True]"


def test_the_caller_works_alone_where_no_thread_can_start(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    X = np.random.default_rng(0).random((2000, 30))

    def results():
        model = DissimilarityClassifier(n_jobs=2).fit(X[:99], X[:99, 0] > 0.5)
        return np.hstack([pairwise(X, n_jobs=2), model.predict_proba(X)])

    expected = results()
    monkeypatch.setattr(threads, "_pool", Pool())
    monkeypatch.setattr("threading.Thread.start", refuse)
    assert_array_equal(results(), expected)


def test_exit_does_not_wait_for_a_daemon_threads_call():
    script = """
        import threading, time
        import numpy as np
        from dbcfast import nearest

        X = np.random.default_rng(0).random((3_000_000, 40), "f4")
        threading.Thread(target=lambda: nearest(X, metric="median", n_jobs=2), daemon=True).start()
        time.sleep(1)
        print("left")
        """
    assert run(script).strip() == "left"


def test_positions_of_another_type_never_reach_the_kernels():
    D = Minkowski().bind(np.eye(4), np.eye(4))
    assert D.nearest(1, np.arange(4, dtype=np.int32))[1].ravel().tolist() == [1, 0, 0, 0]
    with pytest.raises(TypeError, match="intp"):
        type(D)(D.source, rows=np.arange(4, dtype=np.int32)).fill()
