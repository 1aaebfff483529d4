"""The memory guard, and a fit that is all or nothing."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier

from dbcfast import DissimilarityClassifier, pairwise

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
