"""The memory guard, and a fit that is all or nothing."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier

from dbcfast import DissimilarityClassifier, pairwise
from dbcfast._base import memory
from dbcfast.prototypes import Given

X = np.arange(24.0).reshape(8, 3) ** 0.5
Y = [0, 1] * 4


def test_work_too_big_for_memory_is_refused_before_it_starts():
    rows, y = np.zeros((3_000_000, 1)), np.arange(3_000_000) % 2
    with pytest.raises(MemoryError, match=r"GiB.*`nearest`, fewer prototypes.*memmap"):
        pairwise(rows)
    with pytest.raises(MemoryError, match=r"GiB.*fewer prototypes"):
        DissimilarityClassifier("euclidean", "all").fit(rows, y)
    with pytest.raises(MemoryError, match=r"GiB.*fewer prototypes"):
        DissimilarityClassifier("euclidean", "all", classifier=KNeighborsClassifier()).fit(rows, y)


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_a_failed_fit_leaves_the_model_as_it_was(error):
    def fail(a, b):
        raise error

    model = DissimilarityClassifier(fail)
    with pytest.raises(error):
        model.fit(X, Y)
    with pytest.raises(NotFittedError):
        model.predict(X)
    assert not [name for name in vars(model) if name.endswith("_")]
    expected = model.set_params(metric="auto").fit(X, Y).predict_proba(X)
    with pytest.raises(error):
        model.set_params(metric=fail).fit(X[:, :2], [*"abcdabcd"])
    assert_array_equal(model.predict_proba(X), expected)


@pytest.mark.skipif(sys.platform != "linux", reason="needs cgroups")
@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/slurm/job/step", "slurm/job/memory.max"), ("7:memory:/slurm/job", "memory/slurm/memory.limit_in_bytes")],
)
def test_a_limit_on_an_enclosing_cgroup_is_obeyed(tmp_path, monkeypatch, line, file):
    (tmp_path / "own").write_text(f"3:cpu:/other\n{line}\n")
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f"{100 << 20}\n")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    with pytest.raises(MemoryError, match="can have"):
        pairwise(np.zeros((4000, 1)))


def test_swap_need_not_be_known(monkeypatch):
    def fail():
        raise RuntimeError("PdhAddEnglishCounterW failed")

    monkeypatch.setattr("psutil.swap_memory", fail)
    assert pairwise(np.zeros((3000, 1))).shape == (3000, 3000)


def test_many_prototypes_and_many_explanations_are_refused_first(rng, monkeypatch):
    rows, model = rng.normal(size=(200_000, 3)), DissimilarityClassifier(prototypes=200)
    model.fit(rows[:400], rows[:400, 0] > 0)
    monkeypatch.setattr(memory, "_obtainable_bytes", lambda: 1 << 30)
    with pytest.raises(MemoryError, match="Explaining 200,000 objects"):
        model.explain(rows)
    with pytest.raises(MemoryError, match="10,000 prototypes"):
        DissimilarityClassifier(prototypes=Given(range(10_000))).fit(rows, rows[:, 0] > 0)
