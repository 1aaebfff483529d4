"""Models survive saving, and those saved by earlier versions still load."""

import copy
import pickle

import joblib
import pytest
import saved_models
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from problems import problem
from sklearn.base import clone

from dbcfast._model import FORMAT_VERSION


def load_skops(path):
    return skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))


LOADERS = {
    ".pickle": lambda path: pickle.loads(path.read_bytes()),
    ".joblib": lambda path: joblib.load(path, mmap_mode="r"),
    ".skops": load_skops,
}


def by_pickle(model, path):
    return pickle.loads(pickle.dumps(model))


def by_joblib(model, path):
    joblib.dump(model, path)
    return joblib.load(path, mmap_mode="r")


def by_skops(model, path):
    skops.io.dump(model, path)
    return load_skops(path)


every_way = pytest.mark.parametrize("round_trip", [by_pickle, by_joblib, by_skops])


@pytest.fixture(scope="module")
def models():
    return saved_models.fitted()


@every_way
@pytest.mark.parametrize("name", saved_models.unfitted())
def test_a_round_trip_changes_no_bit(models, name, round_trip, tmp_path):
    model, kind, expected, _ = models[name]
    assert_array_equal(saved_models.output(round_trip(model, tmp_path / "model"), kind), expected)


@every_way
def test_a_loaded_model_goes_on_learning(models, round_trip, tmp_path):
    model, kind, *_ = models["strings"]
    X, y, _ = problem(kind)
    loaded = round_trip(model, tmp_path / "model").partial_fit(X, y)
    assert_allclose(loaded.predict_proba(X), copy.deepcopy(model).partial_fit(X, y).predict_proba(X))


@every_way
def test_a_newer_format_is_refused(models, round_trip, tmp_path):
    model = copy.copy(models["default"][0])
    model.format_version_ += 1
    with pytest.raises(ValueError, match=f"format {FORMAT_VERSION + 1} by a newer dbcfast.*upgrade"):
        round_trip(model, tmp_path / "model")


def test_every_format_is_stored_in_every_way():
    for version in range(1, FORMAT_VERSION + 1):
        assert {path.suffix for path in (saved_models.FOLDER / f"format-{version}").iterdir()} == set(LOADERS)


@pytest.mark.parametrize("path", sorted(saved_models.FOLDER.glob("*/*")), ids=lambda path: "/".join(path.parts[-2:]))
def test_stored_models_load_whole_and_give_the_same_results(path):
    for name, (model, kind, expected, *readings) in LOADERS[path.suffix](path).items():
        # The instruction sets round float32 differently.
        tolerance = {"rtol": 1e-4, "atol": 1e-4} if kind == "float32" else {"rtol": 1e-9, "atol": 1e-12}
        assert_allclose(saved_models.output(model, kind), expected, err_msg=name, **tolerance)
        assert vars(model).keys() == vars(clone(model).fit(*saved_models.data(kind))).keys(), name
        assert model.format_version_ == FORMAT_VERSION
        assert repr(clone(model)) == repr(model)
        for stored in readings:
            found = saved_models.readings(model, kind)
            for what, value in stored.items():
                if value.dtype.kind == "f":
                    error = (1e-3 if kind == "float32" else 1e-7) * abs(value).max()
                    assert_allclose(found[what], value, atol=error, err_msg=f"{name}: {what}")
                else:
                    assert_array_equal(found[what], value, f"{name}: {what}")
