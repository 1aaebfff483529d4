"""The progress bar."""

import re
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from problems import problem, raw_table

from dbcfast import DissimilarityClassifier, DissimilaritySpace
from dbcfast._base.progress import progress, progress_bar, reach, stage
from dbcfast.evaluation import prototype_curve
from dbcfast.metrics import Function
from dbcfast.prototypes import CNN, Greedy, KCentres, Recursive

RANDOM = np.random.RandomState(0)
LABELS = np.arange(150) % 3
ROWS = RANDOM.normal(size=(150, 20)) + LABELS[:, None]
WORDS = ["".join(RANDOM.choice(list("abcdefg"[k : k + 5]), 30)) for k in LABELS]


def largest_gap(a, b):
    return abs(a - b).max()


FITS = {
    "table": ("auto", "auto", *raw_table(200)),
    "table with a count": ("auto", 8, *raw_table(200)),
    "strings": ("auto", "auto", WORDS, LABELS),
    "series": ("series", 128, ROWS, LABELS),
    "selector": ("euclidean", Greedy(20), ROWS, LABELS),
    "nested selectors": ("euclidean", Recursive(KCentres(9), max_size=40), ROWS, LABELS),
    "function": (largest_gap, "auto", ROWS, LABELS),
    "symmetric function": (Function(largest_gap, symmetric=True), "auto", ROWS, LABELS),
    "function and selector": (largest_gap, CNN(), ROWS, LABELS),
}


def shown(capsys):
    """The percentages of the one bar that was drawn."""
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    percents = [int(found) for found in re.findall(r"(\d+)%", err)]
    assert percents == sorted(percents)
    return sorted(set(percents))


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("name", FITS)
def test_a_fit_has_one_bar_that_rises_by_steps_and_changes_no_result(name, n_jobs, capsys):
    metric, prototypes, X, y = FITS[name]
    quiet = DissimilarityClassifier(metric, prototypes, n_jobs=1).fit(X, y)
    loud = DissimilarityClassifier(metric, prototypes, n_jobs=n_jobs, verbose=True).fit(X, y)
    percents = shown(capsys)
    assert (percents[0], percents[-1]) == (0, 100)
    assert len(percents) > 6
    assert np.diff(percents).max() < 70
    assert_array_equal(loud.predict_proba(X[:9]), quiet.predict_proba(X[:9]))
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("symmetric", [False, True])
def test_the_bar_follows_the_calls_of_a_function_and_adds_none(symmetric, capsys):
    calls = []

    def counted(a, b):
        calls.append(capsys.readouterr().err if len(calls) % 100 == 0 else "")
        return largest_gap(a, b)

    DissimilarityClassifier(Function(counted, symmetric), verbose=True).fit(ROWS, LABELS)
    assert len(calls) <= 150 * (151 / 2 if symmetric else 150) + 2
    for share in (0.25, 0.5, 0.75):
        last = re.findall(r"(\d+)%", "".join(calls[: int(share * len(calls))]))[-1]
        assert int(last) == pytest.approx(100 * share, abs=10)


def test_a_curve_has_one_bar_even_if_its_estimator_is_verbose(capsys):
    X, y, _ = problem("vectors")
    prototype_curve(X, y, ["auto"], [3], cv=2)
    assert capsys.readouterr() == ("", "")
    prototype_curve(X, y, [Greedy(), "auto"], [3, 6], cv=2, estimator=DissimilarityClassifier(verbose=True))
    assert np.diff(shown(capsys)).max() < 15
    prototype_curve(X, y, [Greedy()], [3, 6], cv=2, verbose=True)
    assert len(shown(capsys)) > 10


def test_a_failed_fit_closes_its_bar_short_of_the_end(capsys):
    with pytest.raises(ZeroDivisionError):
        DissimilarityClassifier(lambda a, b: 1 / 0, verbose=True).fit(ROWS, LABELS)
    assert shown(capsys)[-1] < 100
    DissimilaritySpace(prototypes=Greedy(5), verbose=True).fit(ROWS, LABELS)
    assert shown(capsys)[-1] == 100


def test_stages_nest_and_neither_a_loop_left_early_nor_another_thread_upsets_them(capsys):
    with progress_bar(True, "All"):
        with stage(0.5):
            steps = iter(progress(range(2)))
            next(steps), next(steps)
        with stage(0.5):
            del steps
            (other := threading.Thread(target=reach, args=(0.9,))).start()
            other.join()
            reach(0.5)
    assert shown(capsys) == [0, 25, 50, 62, 75, 100]
