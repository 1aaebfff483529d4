"""Every way to hold the same objects gives the same result, or a message that names the remedy."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from problems import problem
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.datasets import load_wine
from sklearn.metrics.pairwise import cosine_similarity, rbf_kernel
from sklearn.model_selection import KFold, ShuffleSplit, StratifiedKFold, cross_val_score

from dbcfast import DissimilarityClassifier, DissimilaritySpace, diagnostics, nearest, pairwise
from dbcfast.metrics import DTW, Function, Hausdorff, VectorMetric
from dbcfast.prototypes import KCentres
from dbcfast.reduction import PseudoEuclidean

WINE, GRAPES = load_wine(return_X_y=True)
seeds = st.integers(0, 2**16)


def results(X, y, metric, new=None):
    """What the functions, a selector and both estimators make of some objects."""
    new = X if new is None else new
    return [
        pairwise(X, metric=metric),
        nearest(X, metric=metric)[1],
        KCentres(4, metric=metric, random_state=0).fit(X, y).prototype_indices_,
        DissimilaritySpace(metric, "all").fit(X).transform(new),
        DissimilarityClassifier(metric).fit(X, y).predict_proba(new),
    ]


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        assert_allclose(ours, theirs, atol=1e-9)


def padded(series):
    longest = max(map(len, series))
    return np.array([np.pad(item, ((0, longest - len(item)), (0, 0)), constant_values=np.nan) for item in series])


@given(seeds, st.integers(1, 3), st.booleans())
def test_series(seed, n_channels, ragged):
    rng, y, names = np.random.default_rng(seed), np.arange(8) % 2, list("xyz")[:n_channels]
    series = [rng.normal(size=(6 + ragged * (k % 3), n_channels)) for k in range(8)]
    frames = [pd.DataFrame(item, columns=names) for item in series]
    dresses = [
        ([item.T for item in series], DTW(channels_first=True)),
        (padded(series), "dtw"),
        (padded(series).transpose(0, 2, 1), DTW(channels_first=True)),
        ([frame if k % 2 == 0 else frame[names[::-1]] for k, frame in enumerate(frames)], "dtw"),
        (pd.DataFrame({name: [frame[name] for frame in frames] for name in names}), "dtw"),
    ]
    if ragged or n_channels == 1:
        dresses += [([item.T for item in series], "dtw"), (padded(series).transpose(0, 2, 1), "dtw")]
    if n_channels == 1:
        dresses += [(padded(series)[..., 0], "dtw"), (pd.DataFrame(padded(series)[..., 0]), "dtw")]
    expected = results(series, y, "dtw")
    X, metric = dresses[seed % len(dresses)]
    assert_same(results(X, y, metric), expected)


def test_a_model_remembers_the_layout_and_the_names(rng):
    series, y = [rng.normal(size=(length, 3)) for length in range(2, 12)], np.arange(10) % 2
    expected = DissimilarityClassifier("dtw").fit(series, y).predict_proba(series[:2])
    model = DissimilarityClassifier("dtw").fit([item.T for item in series], y)
    assert_allclose(np.vstack([model.predict_proba([item.T]) for item in series[:2]]), expected)
    model.predict(model.prototypes_)
    with pytest.raises(ValueError, match=r"\(channels, length\).*7 features"):
        model.predict([series[5]])
    frames = [pd.DataFrame(item, columns=list("xyz")) for item in series]
    model = DissimilarityClassifier("dtw").fit(frames, y)
    assert_allclose(model.predict_proba([frame[list("zxy")] for frame in frames[:2]]), expected)
    with pytest.raises(ValueError, match="columns"):
        model.predict([frames[0].rename(columns={"x": "w"})])


def test_what_is_ambiguous_is_asked(rng):
    with pytest.raises(ValueError, match="channels_first=True"):
        pairwise(rng.normal(size=(5, 3, 40)), metric="dtw")
    panel = pd.DataFrame({"x": rng.normal(size=40)}, pd.MultiIndex.from_product([list("abcd"), range(10)]))
    with pytest.raises(ValueError, match=r"groupby\(level=0\)"):
        pairwise(panel, metric="dtw")
    assert pairwise([part for _, part in panel.groupby(level=0)], metric="dtw").shape == (4, 4)
    with pytest.raises(ValueError, match="row 1 of X contains NaN"):
        pairwise([[1, 2, 3], [1, np.nan, 3]], metric="dtw")


@pytest.mark.parametrize("bright", [True, 1.0, np.uint8(255)])
def test_masks(rng, bright):
    squares = np.zeros((2, 40, 40), type(bright))
    squares[0, 5:10, 5:10] = squares[1, 5:10, 25:30] = bright
    assert pairwise(squares, metric=Hausdorff(masks=True))[0, 1] == 20
    with pytest.raises(ValueError, match="masks=True"):
        pairwise(squares[:1], squares[1:], "modified_hausdorff")
    volumes, y = rng.random((8, 5, 6, 4)) < 0.2, np.arange(8) % 2
    assert_same(results(volumes, y, Hausdorff(masks=True)), results(list(map(np.argwhere, volumes)), y, "hausdorff"))


@pytest.mark.parametrize("metric", ["levenshtein", lambda a, b: len(set(a.upper()) ^ set(b.upper()))])
def test_strings_in_one_column(metric):
    X, y, _ = problem("strings")
    assert_same(results(pd.DataFrame({"word": X}), y, metric), results(X, y, metric))


def test_strings_in_lists_of_one_are_tokens_only_among_tokens():
    X, y, _ = problem("strings")
    wrapped = [[word] for word in X]
    assert_same(results(wrapped, y, "levenshtein", X), results(X, y, "levenshtein", wrapped))
    assert DissimilarityClassifier().fit(wrapped, y).metric_.__class__.__name__ == "StringViews"
    assert DissimilaritySpace("levenshtein").fit([["to", "be"], ["or"]]).transform([["be"]]).tolist() == [[1, 1]]


def test_tokens_are_compared_as_they_are():
    assert pairwise([[(-1, 0), 5], ["a", 5]], [[(-2, 0), 5], [97, 5], ["a", 5]], "levenshtein").tolist() == [
        [1, 1, 1],
        [1, 1, 0],
    ]


class Bits(VectorMetric):
    def block(self, rows, columns):
        return np.unpackbits((rows[:, None] ^ columns).view(np.uint8), axis=2).sum(axis=2)


class Bytes(Bits):
    keeps_type = True


def test_long_codes_and_words_are_exact_and_never_averaged(rng):
    codes, y = rng.integers(3, size=(30, 5)), np.arange(30) % 2
    assert_same(results(codes + 2**60, y, "hamming"), results(codes, y, "hamming"))
    assert pairwise(np.uint64([[2**63 + 1, 7]]), np.int64([[-(2**63) + 1, 7]]), "hamming") == 0.5
    words = rng.integers(2**64, size=(30, 2), dtype=np.uint64)
    expected = results(np.unpackbits(words.view(np.uint8), axis=1), y, lambda a, b: np.abs(a - b).sum())

    def count(a, b):
        return np.unpackbits((a ^ b).view(np.uint8)).sum()

    assert_same(results(words, y, Bits()), expected)
    assert_same(results(words, y, count), expected)
    assert_same(results(words.view(np.uint8), y, Bytes()), expected)
    assert_same(
        results(words.view(np.uint8), y, Function(lambda a, b: np.unpackbits(a ^ b).sum(), keeps_type=True)), expected
    )
    assert DissimilarityClassifier(Bits(), 5).fit(words, y).prototype_indices_ is not None
    assert pairwise(np.uint64([[1]]), np.uint64([[3]]), lambda a, b: abs(a - b).sum()) == 2


@given(seeds)
def test_given_matrices(seed):
    rng, y = np.random.default_rng(seed), np.arange(9) % 2
    D, order = squareform(pdist(rng.normal(size=(9, 3)))), rng.permutation(9)
    names, ids = np.array(list("qwertyuio")), rng.permutation(100)[:9]
    dresses = [
        squareform(D),
        np.triu(D),
        np.tril(D),
        np.where(np.tri(9, k=-1), D, np.nan),
        pd.DataFrame(D, names, names).iloc[:, order],
        pd.DataFrame(D, ids, ids).iloc[:, order],
        pd.DataFrame(D, ids, ids.astype(str)).iloc[:, order],
        pd.DataFrame(D, order),
        # The public face of scikit-bio's DistanceMatrix.
        SimpleNamespace(data=D, ids=tuple(names), condensed_form=None),
    ]
    X = dresses[seed % len(dresses)]
    assert_same(results(X, y, "precomputed", X if isinstance(X, pd.DataFrame) else D), results(D, y, "precomputed"))
    assert diagnostics.negative_eigenfraction(X) == 0


@pytest.mark.parametrize("labels", [np.arange(100) * 7, np.arange(100), [f"wine {k}" for k in range(100)]])
def test_new_rows_are_aligned_by_label(rng, labels):
    D, new = (pd.DataFrame(cdist(rows, WINE[:100]), columns=labels) for rows in (WINE[:100], WINE[100:]))
    model = DissimilarityClassifier("precomputed", 8).fit(D.set_axis(labels), GRAPES[:100])
    expected, needed = model.predict_proba(new), model.prototype_indices_
    for columns in (rng.permutation(100), needed, np.sort(needed)):
        assert_array_equal(model.predict_proba(new.iloc[:, columns]), expected)
    with pytest.raises(ValueError, match="has none for"):
        model.predict(new.iloc[:, needed[1:]])


def test_rounding_below_zero():
    for dtype in ("f8", "f4"):
        assert pairwise(1 - cosine_similarity(WINE.astype(dtype)), metric="precomputed").min() == 0
    units = (WINE / np.linalg.norm(WINE, axis=1, keepdims=True)).astype("f4")
    assert pairwise(units, metric=lambda a, b: float(1 - a @ b)).min() == 0


def test_similarities_are_named_and_converted_for_new_rows_too():
    X = WINE / WINE.std(axis=0)
    with pytest.raises(ValueError, match="from_similarities"):
        nearest(rbf_kernel(X), metric="precomputed")
    for S, own in ((rbf_kernel(X), None), (X @ X.T, np.sum(X[100:] ** 2, axis=1))):
        found = diagnostics.from_similarities(S[100:, :100], S[:100, :100], own)
        assert_allclose(found, diagnostics.from_similarities(S)[100:, :100], atol=1e-9)
    with pytest.raises(ValueError, match="own must hold"):
        diagnostics.from_similarities(S[100:, :100], S[:100, :100])


@pytest.mark.parametrize(("prototypes", "n_new"), [(12, 12), ("all", 89)])
def test_new_objects_against_each_other_are_refused(prototypes, n_new):
    model = DissimilarityClassifier("precomputed", prototypes).fit(pairwise(WINE[::2]), GRAPES[::2])
    assert model.score(pairwise(WINE[::2]), GRAPES[::2]) > 0.6
    with pytest.raises(ValueError, match="new objects with each other"):
        model.predict(pairwise(WINE[1::2][:n_new]))


def test_folds_cut_from_a_triangle_are_refused():
    with pytest.raises(ValueError, match="one triangle"):
        cross_val_score(DissimilarityClassifier("precomputed"), np.triu(pairwise(WINE)), GRAPES, error_score="raise")


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (lambda: pairwise(WINE, "cosine"), "metric='cosine'"),
        (lambda: pairwise(pdist(WINE)[1:], metric="precomputed"), "as from pdist"),
        (lambda: pairwise(pdist(WINE)), "metric='precomputed'"),
        (lambda: pairwise(["word"] * 500), "levenshtein"),
        (lambda: pairwise(WINE * 1j), "Complex"),
        (lambda: pairwise(WINE, metric=WINE.tolist()), "metric must be"),
        (lambda: nearest(WINE, WINE, WINE.tolist()), "k must be"),
    ],
)
def test_errors_are_short_and_name_the_remedy(call, remedy):
    with pytest.raises((TypeError, ValueError), match=remedy) as error:
        call()
    assert len(str(error.value)) < 450


def test_labels_survive_the_diagnostics(rng):
    ids, order = rng.permutation(500)[:100], rng.permutation(100)
    D, new = pd.DataFrame(pairwise(WINE[:100]), ids, ids), pd.DataFrame(pairwise(WINE[100:], WINE[:100]), columns=ids)
    pd.testing.assert_frame_equal(diagnostics.symmetrize(D.iloc[:, order]), D)
    S, similar = np.exp(-D / 500), np.exp(-new / 500)
    expected = diagnostics.from_similarities(similar, S)
    pd.testing.assert_frame_equal(diagnostics.from_similarities(similar.iloc[:, order], S.iloc[:, order]), expected)
    assert_array_equal(diagnostics.from_similarities(np.triu(S)), diagnostics.from_similarities(S))
    embedding = PseudoEuclidean(2).fit(D)
    assert_array_equal(embedding.transform(new.iloc[:, order]), embedding.transform(new))


def test_the_training_matrix_is_taken_again_in_its_own_form():
    for X in (pdist(WINE), np.where(np.tri(178, k=-1), pairwise(WINE), np.nan)):
        assert DissimilarityClassifier("precomputed").fit(X, GRAPES).score(X, GRAPES) > 0.7


@pytest.mark.parametrize("types", ["Int64", "int64[pyarrow]", {0: "uint64", 1: "int64"}, {0: "int64", 1: "float64"}])
def test_long_codes_in_frames_and_lists(types):
    assert pairwise(pd.DataFrame([[2**62, 1], [2**62 + 1, 1]]).astype(types), metric="hamming")[0, 1] == 0.5
    assert pairwise([[2**63 + 1, 1], [2**63 + 2, 1]], metric="hamming")[0, 1] == 0.5


def test_frames_and_arrays_mix_under_channels_first(rng):
    X, y = rng.normal(size=(8, 3, 10)), np.arange(8) % 2
    frames, metric = [pd.DataFrame(item.T, columns=list("xyz")) for item in X], DTW(channels_first=True)
    assert_same(results(X, y, metric, frames), results(frames, y, metric, X))
    with pytest.raises(ValueError, match="For one series"):
        DissimilarityClassifier("dtw").fit(list(X[:, 0]), y).predict(frames[0][["x"]])


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("names", [[0, 1, 2], ["a", "b", "c"]])
@pytest.mark.parametrize("by", ["object", "time", "x"])
def test_a_flat_long_frame_is_not_read_by_the_row(rng, library, names, by):
    frame = pd.DataFrame({"object": np.repeat(names, 8), "time": np.tile(np.arange(8), 3), "x": rng.normal(size=24)})
    frame = pytest.importorskip(library).DataFrame(frame.sort_values(by, kind="stable").to_dict("list"))
    with pytest.raises(ValueError, match=r"a row for each step.*groupby\('object'\)"):
        pairwise(frame, metric="dtw")
    wide = rng.integers(3, size=(40, 12))
    assert_array_equal(pairwise(pd.DataFrame(wide).add_prefix("t"), metric="dtw"), pairwise(wide, metric="dtw"))


def test_point_sets_that_may_be_transposed(rng):
    sets = rng.normal(size=(4, 2, 50))
    with pytest.raises(ValueError, match="transpose"):
        pairwise(sets, metric="hausdorff")
    assert pairwise(sets, metric=Hausdorff(masks=False)).shape == (4, 4)


@pytest.mark.parametrize("half", [np.tril, np.triu])
@pytest.mark.parametrize("splits", [KFold(30), StratifiedKFold(20), ShuffleSplit(5, random_state=0)], ids=repr)
def test_a_fold_of_a_triangle_is_right_or_refused(half, splits):
    X, y, _ = problem("vectors")
    D = pairwise(X)
    for train, test in splits.split(X, y):
        model = DissimilarityClassifier("precomputed").fit(half(D)[np.ix_(train, train)], y[train])
        assert_array_equal(model.metric_.origin_.first_row, D[train[0], train])
        if not np.array_equal(cut := half(D)[np.ix_(test, train)], D[np.ix_(test, train)]):
            with pytest.raises(ValueError, match="one triangle"):
                model.predict(cut)


@pytest.mark.parametrize("blank", ["", "  "])
def test_a_blank_label_is_missing(blank):
    with pytest.raises(ValueError, match="blank label in row 2"):
        DissimilarityClassifier().fit(np.eye(4), ["a", "b", blank, "a"])
