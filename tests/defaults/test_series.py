"""The defaults for series and for strings, alone and in a table's columns."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.metrics import log_loss

from dbcfast import DissimilarityClassifier, DissimilaritySpace
from dbcfast.metrics import Pieces
from dbcfast.metrics._piece_set import PieceSet
from dbcfast.metrics._quantiles import interval_quantiles
from dbcfast.plot import PieceDisplay
from dbcfast.prototypes import CNN

BUMP = 4 * np.sin(np.linspace(0, 2 * np.pi, 12))


def bumps(rng, n, length=60, channels=1):
    """Shape (n, channels, length). Class 1 has a bump somewhere in the last channel, and class 0 its opposite."""
    X, y, places = rng.normal(size=(n, channels, length)), np.arange(n) % 2, rng.integers(length - 12, size=n)
    for series, label, place in zip(X, y, places, strict=True):
        series[-1, place : place + 12] += BUMP * (2 * label - 1)
    return X, y, places


def small(**settings):
    return DissimilarityClassifier(**{"metric": "series", "prototypes": 512} | settings)


@given(st.integers(0, 2**16), st.sampled_from([1, 2, 5, 30, 700]), st.sampled_from([0, 1e9]))
def test_a_piece_is_matched_at_every_place(seed, longest, offset):
    rng = np.random.default_rng(seed)
    series = np.fromiter((rng.normal(size=(rng.integers(1, longest + 1), 2)) + offset for _ in range(5)), object)
    pieces = PieceSet.draw(series, 100, 2, np.random.RandomState(seed), 1)
    found = pieces.match(series, 1)
    for k in range(0, 100, 16):
        channel, order, step, width, is_normalised = pieces.cuts[k]
        centre, unit = pieces.frames[order, channel]

        def windows(item, order=order, channel=channel, span=(width - 1) * step + 1, step=step):
            line = np.diff(item[:, channel], order) if len(item) > order else np.zeros(1)
            line = np.pad(line, (0, max(0, span - len(line))), "edge")
            return np.lib.stride_tricks.sliding_window_view(line, span)[:, ::step]

        assert_allclose(pieces.in_own_units(k), windows(series[pieces.sources[k]])[pieces.starts[k]], atol=1e-6)
        for item, (least, place, often) in zip(series, found[:, :, k], strict=True):
            rows = (np.vstack([pieces.in_own_units(k), windows(item)]) - centre) / unit
            if is_normalised:
                rows = (rows - rows.mean(axis=1, keepdims=True)) / np.sqrt(rows.var(axis=1, keepdims=True) + 1e-6)
            squares = np.sum((rows[1:] - rows[0]) ** 2, axis=1)
            assert_allclose([least**2, squares[round(place * len(squares))]], squares.min(), rtol=1e-4, atol=1e-4)
            within = [np.mean(squares < pieces.reaches[k] + slack) for slack in (-1e-3, 1e-3)]
            assert within[0] - 1e-6 <= often**2 <= within[1] + 1e-6


def test_the_quantiles_of_a_ramp():
    values, *_ = interval_quantiles(np.arange(8, dtype="f4")[None, None], 2)
    assert_array_equal(values[0], [0, 4 - 3.5, 7, 0, 1.5, 2, 1.5, 4, 1.5])


def test_every_layout_gives_the_same_model(rng):
    X, y, _ = bumps(rng, 60)
    expected = small().fit(X[:40, 0], y[:40]).predict_proba(X[40:, 0])
    assert np.mean(expected.argmax(axis=1) == y[40:]) > 0.9
    padded = np.pad(X, ((0, 0), (0, 0), (0, 5)), constant_values=np.nan)
    nested = pd.DataFrame({"x": [pd.Series(item[0]) for item in X]})
    for dress in (X, X.transpose(0, 2, 1), padded, nested, list(X)):
        assert_array_equal(small(metric="auto").fit(dress[:40], y[:40]).predict_proba(dress[40:]), expected)
    assert_allclose(small().fit(X[:40] * 1e9 + 1e12, y[:40]).predict_proba(X[40:] * 1e9 + 1e12), expected, atol=0.01)


def test_several_channels_either_way_round(rng):
    X, y, _ = bumps(rng, 100, channels=3)
    model = DissimilarityClassifier("series").fit(X[:60], y[:60])
    assert model.score(X[60:], y[60:]) > 0.9
    by_step = X.transpose(0, 2, 1)
    other = DissimilarityClassifier("series").fit(by_step[:60], y[:60])
    assert_array_equal(other.predict_proba(by_step[60:]), model.predict_proba(X[60:]))
    with pytest.raises(ValueError, match="metric='series'"):
        DissimilarityClassifier().fit(X, y)
    with pytest.raises(ValueError, match=r"Pieces\(channels_first=True\)"):
        small().fit(X[:, :, :4], y)
    assert small(metric=Pieces(channels_first=True)).fit(X[:, :, :4], y).metric_.layout_ == (True, 3)


@pytest.mark.parametrize("lengths", [(1, 2), (2, 3), (1, 8), (3, 400), (5000, 5001)], ids=str)
def test_any_lengths(rng, lengths):
    y = np.arange(60) % 2
    X = [rng.normal(5 * label, 1, rng.integers(*lengths)) for label in y]
    assert small().fit(X[:40], y[:40]).score(X[40:], y[40:]) > 0.9


@pytest.mark.parametrize("harm", ["spike", "wild series", "constant"])
def test_one_odd_series_does_no_harm(rng, harm):
    X, y, _ = bumps(rng, 140)
    X[3] = {"spike": X[3] + 1e9 * (np.arange(60) == 7), "wild series": X[3] * 1e30, "constant": 0}[harm]
    model = small().fit(X[:60], y[:60])
    assert model.score(X[60:], y[60:]) > 0.95
    assert np.isfinite(model.predict_log_proba(X * 1e200)).all()


@pytest.mark.parametrize("copies", [1, 3])
def test_it_is_not_sure_of_noise(rng, copies):
    X, y = rng.normal(size=(400, 40)), rng.integers(2, size=400)
    model = DissimilarityClassifier("series").fit(np.tile(X[:100], (copies, 1)), np.tile(y[:100], copies))
    assert log_loss(y[100:], model.predict_proba(X[100:])) < 0.75


def test_a_count_bounds_pieces_and_series_and_the_seed_matters(rng):
    X, y, _ = bumps(rng, 1600, 30)
    model = small(prototypes=50).fit(X, y)
    assert (model.metric_.pieces_.count, len(model.prototypes_)) == (50, 50)
    assert model.score(*bumps(rng, 200, 30)[:2]) > 0.9
    assert not np.array_equal(
        small(prototypes=50, random_state=1).fit(X, y).prototype_indices_, model.prototype_indices_
    )
    assert small(metric=Pieces(64), prototypes=CNN()).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.85


def test_streams_dask_and_saving(rng):
    X, y, _ = bumps(rng, 80)
    X = X[:, 0]
    model, stream = small().fit(X, y), small().partial_fit(X[:1], y[:1], [0, 1]).partial_fit(X[1:], y[1:])
    expected = model.predict_proba(X[:9])
    assert_allclose(stream.predict_proba(X[:9]), expected, atol=1e-9)
    saved = pickle.dumps(model)
    assert len(saved) < 500_000
    assert_array_equal(pickle.loads(saved).predict_proba(X[:9]), expected)
    lazy = pytest.importorskip("dask.array").from_array(X, (30, -1))
    assert np.mean(small().fit(lazy, y).predict(lazy).compute() == y) > 0.95


def test_the_transformer_gives_each_pieces_least_distance(rng):
    X, y, _ = bumps(rng, 30, channels=2)
    space = DissimilaritySpace("series", 40).fit(X)
    features = space.transform(X)
    assert features.shape == (30, len(space.prototypes_)) == (30, len(space.get_feature_names_out())) == (30, 40)
    assert features[space.prototype_indices_, np.arange(40)].max() < 0.01 < features.mean()
    assert DissimilaritySpace("series").fit_transform(X.astype("f4"), y).dtype == np.float32


def test_the_explanation_names_pieces_that_are_there(rng):
    X, y, places = bumps(rng, 140, 100, channels=2)
    weights = np.arange(100) >= 5
    model = DissimilarityClassifier("series").fit(X[:100], y[:100], weights)
    why, hits = model.explain(X[100:], k=3), []
    assert_allclose(why.baselines + why.contributions.sum(axis=1), why.margins)
    for matches, place in zip(why.pieces, places[100:], strict=True):
        assert [match.contribution for match in matches] == sorted((m.contribution for m in matches), reverse=True)
        for match in matches:
            line = np.diff(X[match.source, match.channel], match.of_differences)
            assert_allclose(match.values, line[match.start :: match.step][: len(match.values)], atol=1e-12)
            span = match.step * len(match.values)
            hits += [match.channel == 1 and match.place - 12 < place < match.place + span] * match.is_near
    assert np.mean(hits) > 0.8
    assert f"of series {why.pieces[0][0].source}, channel" in str(why)
    assert len(PieceDisplay(why, 1).plot().lines_) == 3


def words(rng, n, kind):
    """Classes that differ at one position, or in a motif anywhere."""
    y, letters = np.arange(n) % 2, rng.choice(list("acgt"), (n, 30))
    if kind == "position":
        letters[:, 15] = np.where(y, "a", "c")
        letters[:, 3] = np.where(y, "g", "t")
    else:
        for row, place in zip(letters[::2], rng.integers(25, size=n), strict=False):
            row[place : place + 5] = list("gatta")
    return ["".join(row) for row in letters], y


@pytest.mark.parametrize(("kind", "view"), [("position", "hamming"), ("motif", "ngram")])
def test_the_string_default_finds_the_view_that_tells(rng, kind, view):
    X, y = words(rng, 900, kind)
    model, plain = (DissimilarityClassifier(metric).fit(X[:500], y[:500]) for metric in ("auto", "levenshtein"))
    assert model.metric_.names_[model.metric_.weights_.argmax()] == view
    assert model.score(X[500:], y[500:]) > plain.score(X[500:], y[500:]) + 0.05
    assert model.prototypes_.tolist() == X[:500]


def test_documents_are_not_aligned(rng):
    documents = [" ".join(row) for row in rng.choice(["ab", "cd", "ef"], (20, 30))]
    assert DissimilarityClassifier().fit(documents, np.arange(20) % 2).metric_.names_ == ["ngram"]


@pytest.mark.parametrize("kind", ["series", "text"])
def test_a_column_of_objects_counts_beside_the_others(rng, kind):
    objects, signal = (
        (list(bumps(rng, 700)[0][:, 0]), np.arange(700) % 2) if kind == "series" else words(rng, 700, "position")
    )
    ids, size = [f"{key:x}z" for key in rng.integers(2**40, size=700)], rng.normal(size=700)
    objects[5] = objects[600] = None
    X, y = pd.DataFrame({"object": objects, "size": size, "key": ids}), signal & (size > -0.5)
    model = DissimilarityClassifier().fit(X[:500], y[:500])
    assert [name for name in model.encoded_names_ if "likeness" in name] == ["object: likeness to 1"]
    expected = model.predict_proba(X[500:])
    assert log_loss(y[500:], expected) < 0.15
    other = pl.DataFrame({name: X[name][500:].tolist() for name in ("key", "size")})
    cells = [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in objects[500:]]
    assert_allclose(model.predict_proba(other.with_columns(object=pl.Series(cells))), expected)


def test_one_more_row_does_not_sway_a_model_whose_prototypes_are_its_rows(rng):
    y = np.arange(340) % 7
    X = rng.normal(size=(7, 40))[y] + 1.2 * rng.normal(size=(340, 40))
    for metric in ("series", "dtw", "euclidean", "auto"):
        before = DissimilarityClassifier(metric).fit(X[:35], y[:35]).score(X[40:], y[40:])
        for row in range(35, 39):
            model = DissimilarityClassifier(metric).fit(X[:35], y[:35]).partial_fit(X[[row]], y[[row]])
            assert model.score(X[40:], y[40:]) > before - 0.06


@pytest.mark.parametrize("metric", ["series", "dtw", "auto"])
def test_a_batch_gives_such_a_model_what_fitting_again_would(rng, metric):
    X, y = rng.normal(size=(42, 40)), np.arange(42) % 3
    model = DissimilarityClassifier(metric).fit(X[:35], y[:35]).partial_fit(X[35:], y[35:])
    np.testing.assert_allclose(model.predict_proba(-X), DissimilarityClassifier(metric).fit(X, y).predict_proba(-X))


def test_the_only_series_of_a_class_is_not_ruled_out(rng):
    X, y = bumps(rng, 100)[:2]
    rows = [*np.flatnonzero(y == 0), np.argmax(y)]
    assert_array_equal(DissimilarityClassifier("series").fit(X[rows], y[rows]).predict(X[rows]), y[rows])


@pytest.mark.parametrize("metric", ["series", "dtw"])
def test_a_wide_frames_steps_are_matched_by_name(rng, metric):
    X, y = bumps(rng, 30)[:2]
    frame = pd.DataFrame(X[:, 0]).add_prefix("t")
    model = DissimilarityClassifier(metric).fit(frame, y)
    assert_array_equal(model.predict_proba(frame.sort_index(axis=1)), model.predict_proba(frame))
    assert_array_equal(model.predict_proba(frame.iloc[:, :50]), model.predict_proba(X[:, 0, :50]))
    with pytest.raises(ValueError, match="has the columns"):
        model.predict(frame.reset_index())
    assert len(DissimilarityClassifier(metric).fit(X[:, 0, :1], y).predict(X[:, 0, :1])) == 30


@pytest.mark.parametrize("axes", [(0, 1, 2), (0, 2, 1)])
def test_a_short_axis_that_looks_like_time_is_not_taken_for_the_channels(rng, axes):
    X = 10 * rng.normal(size=(20, 1, 24)) + rng.normal(size=(20, 11, 24))
    with pytest.raises(ValueError, match="channels_first"):
        DissimilarityClassifier("series").fit(X.transpose(axes), np.arange(20) % 2)


def test_copies_of_a_series_in_a_table_are_held_out_together(rng):
    series, y = list(rng.normal(size=(60, 30))), rng.integers(2, size=60)
    model = DissimilarityClassifier().fit(pd.DataFrame({"s": series * 3, "z": rng.normal(size=180)}), np.tile(y, 3))
    new = pd.DataFrame({"s": list(rng.normal(size=(200, 30))), "z": rng.normal(size=200)})
    assert model.predict_proba(new).max(axis=1).mean() < 0.65


@pytest.mark.parametrize("bad", ["[1.0, 2.0]", 3.0, np.array([1, np.nan, 2])])
def test_a_bad_cell_among_series_is_named_by_its_row(rng, bad):
    X, y = bumps(rng, 60)[:2]
    good = [None, None, *X[2:, 0]]
    frames = [pd.DataFrame({"s": cells, "z": rng.normal(size=60)}) for cells in (good, [*good[:7], bad, *good[8:]])]
    with pytest.raises(ValueError, match=r"row 7\b.*'s'"):
        DissimilarityClassifier().fit(frames[1], y)
    with pytest.raises(ValueError, match=r"row 7\b.*'s'"):
        DissimilarityClassifier().fit(frames[0], y).predict(frames[1])
    with pytest.raises(ValueError, match="no series in column 'z'"):
        DissimilarityClassifier("series").fit(frames[0][2:], y[2:])


def test_a_gap_in_a_frame_of_strings_is_an_empty_string(rng):
    X, y = words(rng, 100, "motif")
    frames = [pd.DataFrame({"word": [first, *X[1:]]}) for first in (None, "")]
    assert_array_equal(*(DissimilarityClassifier().fit(frame, y).predict_proba(frame) for frame in frames))


def test_documents_without_spaces_are_not_aligned(rng):
    documents = ["".join(map(chr, row)) for row in rng.integers(0x4E00, 0x4E40, (20, 60))]
    assert DissimilarityClassifier().fit(documents, np.arange(20) % 2).metric_.names_ == ["ngram"]


def test_many_series_are_never_described_all_at_once(rng, monkeypatch):
    counts, features = [], Pieces.features
    monkeypatch.setattr(Pieces, "features", lambda self, X, n_jobs: counts.append(len(X)) or features(self, X, n_jobs))
    with config_context(working_memory=16):
        DissimilarityClassifier("series", 400).fit(*bumps(rng, 3000)[:2])
    assert max(counts) < 1500
