"""The package keeps the shape that docs/architecture.md draws."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import dbcfast

PACKAGE, TESTS = Path(dbcfast.__file__).parent, Path(__file__).parent
LAYERS = ["_core", "_base", "_data", "_matrix", "_search", "metrics", "_training", "prototypes", "reduction"]
LAYERS += ["classifiers", "_defaults", "_dask", "_estimators", "_pairwise", "distance", "neighbors", "_config"]
LAYERS += ["datasets", "diagnostics", "evaluation", "plot", "_saved", "__init__"]
FILES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path
    for path in PACKAGE.rglob("*")
    if path.suffix in (".py", ".pyi")
}


def imported_by(name):
    """The package's files that this one imports, in functions and under TYPE_CHECKING too."""
    package, found = f"dbcfast.{name}".rpartition(".")[0], set()
    for node in ast.walk(ast.parse(FILES[name].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith("dbcfast") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names if module.startswith("dbcfast") else []:
                places = [f"{module}.{alias.name}", f"{module}.{alias.name}.__init__", module, f"{module}.__init__"]
                found.add(next(p[len("dbcfast.") :] for p in places if p[len("dbcfast.") :] in FILES))
    return found


def layer(name):
    return LAYERS.index(name.split(".")[0])


@pytest.mark.parametrize("name", sorted(FILES))
def test_a_layer_imports_only_from_those_before_it(name):
    assert [other for other in imported_by(name) if layer(other) > layer(name)] == []


def test_there_is_no_cycle_within_a_layer_either():
    order = TopologicalSorter({name: imported_by(name) - {name} for name in FILES}).static_order()
    assert sorted(order) == sorted(FILES)


def test_few_private_modules_lie_in_the_top_folder():
    assert len(list(PACKAGE.glob("_[a-z]*.py"))) <= 5


def test_only_the_data_layer_touches_frames():
    outside = [path.read_text("utf-8") for name, path in FILES.items() if not name.startswith("_data.")]
    assert not re.findall(
        r"import narwhals|import pandas|import polars|\b[XY]\.columns|\"columns\"\)", "".join(outside)
    )


def test_each_folder_has_its_tests_and_its_place_in_the_manual():
    page = (TESTS.parent / "docs" / "architecture.md").read_text("utf-8")
    for folder in {name.split(".")[0] for name in FILES if "." in name}:
        assert list((TESTS / folder.lstrip("_")).glob("test_*.py")), folder
        assert f"{folder}/" in page
