"""Models survive saving, and those saved by earlier versions still load."""

import copy
import io
import pickle
import pickletools

import joblib
import pytest
import saved_models
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from problems import problem
from sklearn.base import clone

from dbcfast import DissimilarityClassifier
from dbcfast._base.model import FORMAT_VERSION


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


SAVED_NAMES = {
    "dbcfast": "DissimilarityClassifier DissimilaritySpace",
    "dbcfast._model": "new_model",
    "dbcfast._saved": "ClassMoments Levenshtein LinearMap Mapped Median Member Precomputed View Category Coder Curved "
    "Effects Encoder Ensemble Fusion Stream Targets Origin ViewRidge Votes JensenShannon Matrices Mismatch "
    "NanEuclidean NormalizedLevenshtein Parts SetOverlap Vocabulary ColumnView PieceDistances PieceSet StringViews "
    "Examples KernelPenalty KnownCells Written",
    "dbcfast.classifiers": "LeaveOneOutRidge RegularizedLDA RegularizedQDA",
    "dbcfast.metrics": "DTW Function Hausdorff Mahalanobis Minkowski Correlation Cosine Hamming SquaredEuclidean "
    "ADTW ERP LCSS MSM TWE Frechet Aitchison BrayCurtis Canberra Combined Dice Gower Haversine Jaccard JaroWinkler "
    "NGram Pieces RogersTanimoto RussellRao SokalSneath StandardizedEuclidean Yule",
    "dbcfast.neighbors": "KNeighborsClassifier NearestNeighbors",
    "dbcfast.prototypes": "Bootstrap CNN Chain ENN EdiCon FCNN FeatSel FukunagaMantock Given Greedy HYB KCentres "
    "KCentresLP LVQ3 LinProg ModeSeek PNN Prototypes RNN Random RandomC Recursive SNN TomekCNN VQ",
    "dbcfast.reduction": "DirectLDA HeteroscedasticLDA PseudoEuclidean",
}


def test_saved_names_are_pinned_and_do_not_show_the_layout(models):
    pinned, found = {f"{home}.{name}" for home, names in SAVED_NAMES.items() for name in names.split()}, set()

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            found.add(f"{module}.{name}")
            return super().find_class(module, name)

    Noting(io.BytesIO(pickle.dumps(models))).load()
    assert {name for name in found if name.startswith("dbcfast")} == pinned
    by_skops = skops.io.get_untrusted_types(data=skops.io.dumps(models))
    assert {name for name in by_skops if name.startswith("dbcfast")} == pinned - {"dbcfast._model.new_model"}


def test_the_version_is_checked_before_any_class_that_an_older_release_may_lack(models):
    saved = pickle.dumps(models["default"][0], protocol=2)
    names = [argument for code, argument, _ in pickletools.genops(saved) if code.name == "GLOBAL"]
    assert names[:2] == ["dbcfast._model new_model", "dbcfast DissimilarityClassifier"]


def test_what_a_prediction_prepares_is_not_saved():
    X, y, _ = problem("vectors")
    model = DissimilarityClassifier("mahalanobis", 9).fit(X, y)
    before = pickle.dumps(model)
    model.predict(X.astype("f4"))
    assert pickle.dumps(model) == before


def test_every_format_is_stored_in_every_way():
    for version in range(1, FORMAT_VERSION + 1):
        assert {path.suffix for path in (saved_models.FOLDER / f"format-{version}").iterdir()} == set(LOADERS)


@pytest.mark.parametrize("path", sorted(saved_models.FOLDER.glob("*/*")), ids=lambda path: "/".join(path.parts[-2:]))
def test_stored_models_load_whole_and_give_the_same_results(path):
    for name, (model, kind, expected, *readings) in LOADERS[path.suffix](path).items():
        # The instruction sets round float32 differently, and the ranked view is always measured in it.
        is_single = kind in ("float32", "raw table", "sparse", "channels", "series in a table") or name == "pieces"
        tolerance = {"rtol": 1e-4, "atol": 1e-4} if is_single else {"rtol": 1e-9, "atol": 1e-12}
        assert_allclose(saved_models.output(model, kind), expected, err_msg=name, **tolerance)
        assert vars(model).keys() == vars(clone(model).fit(*saved_models.data(kind))).keys(), name
        assert model.format_version_ == FORMAT_VERSION
        assert repr(clone(model)) == repr(model)
        for stored in readings:
            found = saved_models.readings(model, kind)
            for what, value in stored.items():
                if value.dtype.kind == "f":
                    error = (1e-3 if is_single else 1e-7) * abs(value).max()
                    assert_allclose(found[what], value, atol=error, err_msg=f"{name}: {what}")
                else:
                    assert_array_equal(found[what], value, f"{name}: {what}")
