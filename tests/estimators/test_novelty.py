import numpy as np
import pandas as pd
import pytest
from problems import problem, raw_table
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score

from dbcfast import DissimilarityClassifier, pairwise

DIGITS, NUMBERS = load_digits(return_X_y=True)


@pytest.mark.parametrize("settings", [{}, {"prototypes": 20}, {"metric": "euclidean"}], ids=str)
def test_a_digit_that_was_left_out_is_novel(settings):
    known = (np.arange(len(NUMBERS)) % 4 == 0) & (NUMBERS != 4)
    novelty = DissimilarityClassifier(**settings).fit(DIGITS[known], NUMBERS[known]).novelty(DIGITS[1::4])
    assert roc_auc_score(NUMBERS[1::4] == 4, novelty) > 0.9


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("kind", ["auto", "cityblock", "precomputed", "few prototypes"])
def test_it_is_uniform_for_objects_like_the_training_ones(rng, kind, copies):
    X, new = rng.normal(size=(700, 6)).repeat(copies, axis=0), rng.normal(size=(2000, 6))
    y = X[:, 0] > 0
    if kind in ("precomputed", "few prototypes"):
        model = DissimilarityClassifier("precomputed", 40 if kind == "few prototypes" else 600)
        X, new = pairwise(X), pairwise(new, X)
    else:
        model = DissimilarityClassifier(kind)
    novelty = model.fit(X, y).novelty(new)
    np.testing.assert_allclose(np.quantile(novelty, [0.1, 0.5, 0.9]), [0.1, 0.5, 0.9], atol=0.06)


def test_a_raw_table_and_wild_cells():
    table, y = raw_table(1600)
    model = DissimilarityClassifier().fit(table[:800].assign(fixed=3), y[:800])
    new = table[800:].assign(fixed=3)
    assert model.novelty(new).mean() == pytest.approx(0.5, abs=0.06)
    assert model.novelty(new.assign(income=1e300)).min() > 0.99
    assert model.novelty(new.assign(fixed=900)).min() > 0.99


def test_strings():
    X, y, _ = problem("strings")
    assert DissimilarityClassifier().fit(X, y).novelty([X[0], "zyxwvutsrqponmlkjihgzyxw"]).tolist() == [0, 1]


def test_cells_that_training_never_showed(rng):
    table = pd.DataFrame({"size": rng.normal(size=400), "kind": rng.choice(["a", "b"], 400)})
    model = DissimilarityClassifier().fit(table, table["size"] > 0)
    new = pd.DataFrame({"size": [0, None, 0, 0], "kind": ["A", "a", "z", None]})
    assert (model.novelty(new) > 0.99).tolist() == [False, True, True, True]
    lazy = pytest.importorskip("dask.dataframe").from_pandas(new, 2)
    np.testing.assert_array_equal(model.novelty(lazy).compute(), model.novelty(new))


def test_text_without_a_known_word_is_novel(rng):
    y = np.arange(1200) % 2
    words = np.array([first + second for first in "abcdefgh" for second in "klmnopqr"])
    text = [" ".join(rng.choice(words[20 * label : 44 + 20 * label], 6)) for label in y]
    X = pd.DataFrame({"note": text, "size": rng.normal(size=len(y))})
    model = DissimilarityClassifier().fit(X[:900], y[:900])
    assert np.mean(model.novelty(X[900:]) > 0.95) < 0.1
    assert model.novelty(X[900:].assign(note="zzxq wvvt")).min() > 0.95
