"""A table means the same however it is held."""

import datetime as dt
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from problems import raw_table
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from dbcfast import DissimilarityClassifier
from dbcfast._data.cells import GAP, meaning
from dbcfast._data.effects import Effects
from dbcfast._data.repeats import fingerprints
from dbcfast._data.targets import Targets
from dbcfast.evaluation import prototype_curve
from dbcfast.plot import PrototypeDisplay
from dbcfast.prototypes import CNN, VQ, RandomC

TABLE, LABELS = raw_table(500)
OLD, NEW = TABLE[:350], TABLE[350:]


@pytest.fixture(scope="module")
def model():
    return DissimilarityClassifier().fit(OLD, LABELS[:350])


def as_text(frame):
    return frame.astype(object).map(lambda cell: "?" if pd.isna(cell) else f" {cell}".upper())


def as_categories(frame):
    levels = {name: sorted(frame[name].dropna().unique(), reverse=True) for name in ("plan", "town")}
    return frame.assign(**{name: pd.Categorical(frame[name], levels[name]) for name in levels})


DRESSES = {
    "polars": pl.from_pandas,
    "arrow": lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow types": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda frame: frame.astype(object),
    "floats": lambda frame: frame.astype({"visits": float, "member": float}),
    "text": as_text,
    "categories": as_categories,
    "polars categories": lambda frame: pl.from_pandas(as_categories(frame)),
    "arrow categories": lambda frame: pa.Table.from_pandas(as_categories(frame), preserve_index=False),
    "seconds": lambda frame: frame.astype({"joined": "M8[s]", "wait": "m8[s]"}),
    "nanoseconds": lambda frame: pl.from_pandas(frame).cast({"joined": pl.Datetime("ns"), "wait": pl.Duration("ns")}),
    "zone": lambda frame: frame.assign(joined=frame["joined"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "polars zone": lambda frame: pl.from_pandas(DRESSES["zone"](frame)),
    "decimals": lambda frame: frame.assign(visits=[Decimal(int(count)) for count in frame["visits"]]),
}


def test_it_finds_what_each_column_holds(model):
    assert model.score(NEW, LABELS[350:]) > 0.85
    names = model.encoded_names_.tolist()
    assert {"income", "income=missing", "plan=plus", "plan=missing", "joined: sine of the week"} <= set(names)
    assert "town: effect on yes" in names
    assert not [name for name in names if name.startswith(("user_id", "token"))]
    assert model.encode(NEW).shape == (len(NEW), len(names)) == (len(NEW), len(model.feature_weights_))


@pytest.mark.parametrize("dress", DRESSES)
def test_any_dress_at_predict(model, dress):
    expected = model.predict_proba(NEW)
    assert_allclose(model.predict_proba(DRESSES[dress](NEW)), expected, atol=1e-12)
    for row in range(12):
        assert_allclose(model.predict_proba(DRESSES[dress](NEW[row : row + 1])), expected[[row]], atol=1e-12)


@pytest.mark.parametrize("dress", DRESSES)
def test_any_dress_at_fit(model, dress):
    other = DissimilarityClassifier().fit(DRESSES[dress](OLD), LABELS[:350])
    assert_allclose(other.predict_proba(NEW), model.predict_proba(NEW), atol=1e-9)


def test_columns_in_any_order_but_no_others(model):
    for frame in (NEW, NEW[:1], pl.from_pandas(NEW)):
        assert_array_equal(model.predict_proba(frame[list(frame.columns)[::-1]]), model.predict_proba(frame))
    with pytest.raises(ValueError, match="income"):
        model.predict(NEW.drop(columns="income"))


@pytest.mark.parametrize("column", TABLE.columns)
def test_a_column_that_is_all_missing_means_the_same_in_any_type(model, column):
    first, *others = (model.predict_proba(NEW.assign(**{column: gap})) for gap in (None, np.nan, pd.NA, pd.NaT, " "))
    assert np.isfinite(first).all()
    for other in others:
        assert_array_equal(other, first)


def test_names_that_are_not_text_are_matched_too():
    frame, y = (part[:200] for part in load_digits(return_X_y=True))
    model = DissimilarityClassifier().fit(frame := pd.DataFrame(frame), y)
    assert_array_equal(model.predict_proba(frame.iloc[:, ::-1]), model.predict_proba(frame))


@pytest.mark.parametrize("hold", [pd.Categorical, lambda codes: codes.astype(str)])
def test_long_codes_stay_apart(rng, hold):
    codes = rng.integers(6, size=200)
    frame = pd.DataFrame({"code": hold(codes + 10**17), "noise": rng.normal(size=200)})
    assert DissimilarityClassifier().fit(frame[:150], codes[:150] % 2).score(frame[150:], codes[150:] % 2) == 1


def test_one_column_of_documents_is_read_by_its_words(rng):
    y, words = rng.integers(2, size=300), ["".join(letters) for letters in rng.choice(list("abcdef"), (300, 5))]
    frame = pd.DataFrame(
        {"review": [" ".join(rng.permutation([*rng.choice(words, 25), ["bad", "good"][k]])) for k in y]}
    )
    assert DissimilarityClassifier().fit(frame[:200], y[:200]).score(frame[200:], y[200:]) > 0.9


def test_plots_and_curves_take_what_the_model_takes(model):
    assert PrototypeDisplay.from_estimator(model, OLD, LABELS[:350]).ax_.has_data()
    for held in (TABLE, pl.from_pandas(TABLE)):
        curve = prototype_curve(held, LABELS, [RandomC()], [40], estimator=DissimilarityClassifier(), cv=2)
        assert curve.scores.mean() > 0.75


def test_new_levels_are_all_alike(model):
    assert_array_equal(*(model.predict_proba(NEW.assign(plan=level)) for level in ("gold", 7)))


def test_rows_as_lists_and_arrays_with_gaps(rng):
    X, y = rng.normal(size=(80, 3)), np.arange(80) % 2
    X[rng.random(80) < 0.1 + 0.7 * y, 0] = np.nan
    expected = DissimilarityClassifier().fit(X, y).predict_proba(X)
    assert np.mean(expected.argmax(axis=1) == y) > 0.75
    texts = [["n/a" if np.isnan(cell) else str(cell) for cell in row] for row in X.tolist()]
    for held in (np.ma.masked_invalid(X), texts, np.array(texts), sparse.coo_array(X), pd.DataFrame(X)):
        assert_allclose(DissimilarityClassifier().fit(held, y).predict_proba(held), expected, atol=1e-9)


def test_an_id_in_the_order_of_the_labels_does_no_harm(rng):
    y = np.arange(400) >= 200
    frame = pd.DataFrame({"Id": np.arange(400), "size": rng.normal(size=400) + 3 * y, "empty": np.nan, "same": "x"})
    assert DissimilarityClassifier().fit(frame, y).score(frame.assign(Id=999, empty="later"), y) > 0.9


def test_levels_that_say_nothing_do_not_make_the_model_sure(rng):
    frame = pd.DataFrame({"shop": rng.integers(400, size=2400).astype(str), "noise": rng.normal(size=2400)})
    frame["shop"], y = "s" + frame["shop"], rng.integers(2, size=2400)
    assert DissimilarityClassifier().fit(frame[:1200], y[:1200]).predict_proba(frame[1200:]).max(axis=1).mean() < 0.56


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"income": np.inf}, "infinity in row 0, column 'income'"),
        ({"income": [None, -np.inf] * 75}, "infinity in row 1, column 'income'"),
        ({"visits": "many"}, "'many' in row 0, but column 'visits' held numbers"),
        ({"joined": 1_700_000_000_000}, "numbers in column 'joined', which held dates"),
        ({"visits": [[1]] * 150}, "a series in row 0, but column 'visits' held numbers"),
        ({"plan": [["a"]] * 150}, "column 'plan'.*must be a string"),
        ({"income": 1j}, "Complex.*column 'income'"),
    ],
)
def test_errors_name_the_column(model, change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        model.predict(NEW.assign(**change))


@pytest.mark.parametrize(
    "hold",
    [
        lambda y: pd.Series(y, dtype="string"),
        lambda y: pd.Series(y, dtype="string[pyarrow]"),
        pl.Series,
        lambda y: pl.Series(y, dtype=pl.Categorical),
        pa.array,
        lambda y: pa.chunked_array([y]).dictionary_encode(),
        lambda y: np.array(y, np.dtypes.StringDType(na_object=None)),
    ],
)
def test_labels_in_every_string_type(hold):
    X = np.arange(12.0).reshape(6, 2)
    assert DissimilarityClassifier().fit(X, hold(list("aaabbb"))).predict(X).tolist() == list("aaabbb")
    with pytest.raises(ValueError, match=r"missing label.*row 2"):
        DissimilarityClassifier().fit(X, hold(["a", "a", None, "b", "b", "b"]))


@pytest.mark.parametrize("hold", [pl.Series, pa.array, lambda texts: pl.DataFrame({"text": texts})])
def test_one_long_string_does_not_widen_the_others(hold):
    model = DissimilarityClassifier().fit(hold(["anna", "hanna", "bob", "rob"]), [0, 0, 1, 1])
    texts = hold(["ann"] * 2000 + ["b" * 20_000])
    tracemalloc.start()
    labels = model.predict(texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not labels[:-1].any()
    assert peak < 5e6


def test_a_narrow_sparse_matrix_is_its_dense_one():
    X, y = (part[:300] for part in load_digits(return_X_y=True))
    expected = DissimilarityClassifier().fit(X, y).predict_proba(X)
    assert_allclose(DissimilarityClassifier().fit(sparse.csc_matrix(X), y).predict_proba(sparse.csr_array(X)), expected)


def test_a_wide_sparse_matrix_stays_sparse_and_matches_a_linear_model(rng):
    y = np.arange(2000) // 2 % 4
    words = np.hstack([rng.integers(1_000_000, size=(2000, 20)), rng.integers(500, size=(2000, 6)) + 300 * y[:, None]])
    X = sparse.csr_matrix((np.ones(words.size), words.ravel(), np.arange(2001) * 26), (2000, 1_000_000))
    tracemalloc.start()
    accuracy = DissimilarityClassifier().fit(X[::2], y[::2]).score(X[1::2], y[1::2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy > LinearSVC().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) - 0.01
    assert peak < 100e6


def test_a_large_tables_features_are_made_in_batches(monkeypatch, model):
    monkeypatch.setattr("dbcfast._data.encoder._HELD_BYTES", 0)
    assert_array_equal(DissimilarityClassifier().fit(OLD, LABELS[:350]).predict_proba(NEW), model.predict_proba(NEW))


def test_each_rows_effect_is_a_ridge_regression_without_its_fold(rng):
    rows = sparse.random_array((200, 8), density=0.4, format="csr", random_state=rng)
    y, folds, weights = (rows.toarray()[:, 0] > 0).astype(int), np.arange(200) % 5, rng.uniform(0.5, 2, 200)
    scores = Effects.learn(rows, Targets(y, np.arange(2), weights), folds, 2.0, 1).scores(rows, folds)
    for fold in range(5):
        ridge = Ridge(2.0, fit_intercept=False)
        ridge.fit(rows.toarray(), y - np.average(y, weights=weights), weights * (folds != fold))
        assert_allclose(scores[folds == fold, 0], ridge.predict(rows[folds == fold].toarray()), atol=5e-3)


@given(st.floats(allow_infinity=False), st.datetimes(dt.datetime(1700, 1, 1), dt.datetime(2200, 1, 1)), st.text())
def test_a_cell_means_the_same_as_its_text(number, time, text):
    assert meaning(f" {number!r} ") == meaning(number) == (GAP if np.isnan(number) else number)
    assert meaning(time.isoformat()) == meaning(time) == pytest.approx(meaning(np.datetime64(time)), abs=1e-5)
    assert meaning(meaning(text)) == meaning(text)


@given(st.lists(st.lists(st.sampled_from([0.0, -0.0, 1, 2, 0.5, -1, np.nan]), min_size=3, max_size=3), min_size=1))
def test_equal_rows_and_only_those_share_a_fingerprint(rows):
    X = np.array(rows)
    keys, filled = fingerprints(X), np.nan_to_num(X, nan=9)
    assert_array_equal(keys[:, None] == keys, (filled[:, None] == filled).all(axis=2))
    assert_array_equal(fingerprints(sparse.csr_array(X)), keys)


def test_fit_resample_gives_back_the_callers_container():
    frame, y = TABLE.set_axis(TABLE.index * 3), pd.Series(LABELS, TABLE.index * 3, "category", "left")
    selector = RandomC(40, random_state=0)
    rows, labels = selector.fit_resample(frame, y)
    pd.testing.assert_frame_equal(rows, frame.iloc[selector.prototype_indices_])
    pd.testing.assert_series_equal(labels, y.iloc[selector.prototype_indices_])
    for other in (pl.from_pandas(TABLE), pa.Table.from_pandas(TABLE)):
        rows = selector.fit_resample(other, LABELS)[0]
        assert (type(rows), rows.schema, len(rows)) == (type(other), other.schema, 40)
    assert sparse.issparse(selector.fit_resample(sparse.eye_array(500), LABELS)[0])
    numbers = frame[["visits", "member", "user_id"]]
    assert CNN().fit_resample(numbers, y)[0].dtypes.equals(numbers.dtypes)
    rows, labels = VQ(6).fit_resample(numbers, y)
    assert (list(rows), labels.name, labels.dtype) == (list(numbers), "left", y.dtype)
    assert rows.index.equals(labels.index)


def test_negative_long_codes_stay_apart_in_a_single_row(rng):
    codes = rng.integers(6, size=200)
    frame = pd.DataFrame({"code": pd.Categorical(codes - 10**17), "noise": rng.normal(size=200)})
    model = DissimilarityClassifier().fit(frame, codes % 2)
    assert_array_equal([model.predict(frame[k : k + 1])[0] for k in range(30)], codes[:30] % 2)
