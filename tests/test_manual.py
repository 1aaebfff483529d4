"""Every example runs: those in docstrings, in the manual, and in the examples folder."""

import doctest
import re
import runpy
from pathlib import Path

import matplotlib
import numpy as np
import pytest

import dbcfast
from dbcfast import classifiers, datasets, diagnostics, distance, evaluation, metrics, plot, prototypes, reduction

ROOT = Path(__file__).parents[1]
PACKAGES = [dbcfast, classifiers, datasets, diagnostics, distance, evaluation, metrics, plot, prototypes, reduction]
PACKAGES += [dbcfast.neighbors]
# Saved classes carry the name of their public package, where `doctest.testmod` would not look for their examples.
EXPORTED = {name: getattr(package, name) for package in PACKAGES for name in package.__all__}
DOCUMENTED = {name: item for name, item in EXPORTED.items() if ">>>" in (item.__doc__ or "") and name != "squareform"}
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
matplotlib.use("Agg")


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_examples_in_a_docstring(name):
    names = EXPORTED | {"np": np}
    examples = doctest.DocTestParser().get_doctest(DOCUMENTED[name].__doc__, names, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0
    assert failed == 0


def test_no_example_in_the_source_is_left_out():
    source = "".join(path.read_text("utf-8") for path in Path(dbcfast.__file__).parent.rglob("*.py"))
    assert source.count(">>>") == sum(item.__doc__.count(">>>") for item in DOCUMENTED.values())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_the_code_on_a_page_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    assert blocks
    exec(compile("\n".join(blocks), page.name, "exec"), {})


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_examples_classify_well(script, capsys):
    runpy.run_path(str(script))
    accuracies = [float(found) for found in re.findall(r"ccuracy ([\d.]+)%", capsys.readouterr().out)]
    assert min(accuracies) > 70
