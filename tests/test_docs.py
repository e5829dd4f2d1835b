"""The manual's examples run, its links lead somewhere, its generated pages are current, and docstrings match code."""

import dataclasses
import inspect
import os
import re
import runpy
import shlex
import shutil
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest

import clustervet as cv
from clustervet.cli import main
from clustervet.display import Result, Table
from clustervet.plots.choose import _DRAWERS
from clustervet.report.summary import Finding, Verdict
from clustervet.summaries.contingency import Contingency, PairCounts

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GENERATE = SimpleNamespace(**runpy.run_path(str(ROOT / "docs/generate.py")))
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.fixture
def _in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    with patch.dict(os.environ):  # Dask sets OMP_NUM_THREADS
        yield


@pytest.mark.usefixtures("_in_a_copy")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run_and_print_what_the_page_shows(page, capsys):
    namespace = {"__name__": "example"}
    for block in blocks(page, "python"):
        if "from anndata" in block:
            pytest.importorskip("anndata")
        exec(compile(block, page.name, "exec"), namespace)
    printed = " ".join(capsys.readouterr().out.split())
    shown = [line.removesuffix("...") for block in blocks(page, "text") for line in block.splitlines()]
    assert [line for line in shown if " ".join(line.split()) not in printed] == []


@pytest.mark.usefixtures("_in_a_copy")
@pytest.mark.parametrize(
    "line",
    [
        line
        for page in PAGES
        for block in blocks(page, "sh")
        for line in block.splitlines()
        if " examples/" in line
    ],
)
def test_commands_on_the_example_table_run(line):
    arguments = shlex.split(re.sub(r"^(clustervet|python run\.py) ", "", line), comments=True)
    expected = re.search(r"# exits (\d)", line)
    assert main(arguments) == (int(expected[1]) if expected else 0)


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("name", GENERATE.PAGES)
def test_generated_pages_are_current(name):
    written = (ROOT / "docs" / name).read_text(encoding="utf-8")
    assert GENERATE.PAGES[name]().splitlines() == written.splitlines(), "run docs/generate.py"


def test_the_reference_links_to_its_own_entries():
    page = GENERATE.reference_page()
    anchors = {GENERATE.anchor(title) for title in re.findall(r"^#+ (.*)", page, re.M)}
    assert set(re.findall(r"\]\((#.*?)\)", page)) - anchors == set()


def descendants(base):
    return {found for child in base.__subclasses__() for found in (child, *descendants(child))}


ENTRIES = {title: thing for entries in GENERATE.CHAPTERS.values() for title, thing in entries.items()}
CALLED = {title: thing for title, thing in ENTRIES.items() if title.startswith("cv.")}
METHODS = {
    f"{result.__name__}.{name}": method
    for result in GENERATE.RESULTS
    for name, method in GENERATE.methods(result).items()
}
LAYOUT = ("sections", "nesting", "choice", "scope_of", "tables", "summary", "overview")  # they serve printing
each_result = pytest.mark.parametrize("result", GENERATE.RESULTS, ids=lambda result: result.__name__)


def test_the_reference_has_every_public_name_and_result():
    public = [getattr(cv, name) for name in dir(cv) if name != "metrics"]
    assert [thing for thing in public if thing not in ENTRIES.values()] == []
    left_out = {result.__name__ for result in descendants(Result) - descendants(Table) - {*GENERATE.RESULTS}}
    # These are described where they occur, or under their base or subclass.
    assert left_out == {"Contingency", "GraphReport", "Recheck", "Table"}


def listed(fields):
    assert all(field.desc for field in fields)
    return [name.lstrip("*") for field in fields for name in field.name.split(", ")]


@pytest.mark.parametrize("title", [*CALLED, *METHODS])
def test_a_docstring_matches_its_signature(title):
    thing = (CALLED | METHODS)[title]
    doc, is_error = GENERATE.parsed(thing), inspect.isclass(thing) and issubclass(thing, Exception)
    parameters = {} if is_error else dict(inspect.signature(thing).parameters)
    parameters.pop("self", None)
    assert listed(doc["Parameters"]) == list(parameters)
    for field in doc["Parameters"]:
        default = parameters[listed([field])[0]].default
        if default is None or default is inspect.Parameter.empty:
            assert field.type.endswith(", optional") == (default is None), field.name
        else:
            assert eval(field.type.partition(", default=")[2], {"inf": np.inf, "numpy": np}) == default, (
                field.name
            )
    assert doc["Returns"] or inspect.isclass(thing)
    assert doc["See Also"] or title in METHODS
    assert any(line.startswith(">>>") for line in doc["Examples"]) or (title in METHODS and not parameters)


@pytest.mark.parametrize(
    "result",
    [*GENERATE.RESULTS, Verdict, Finding, Contingency, PairCounts],
    ids=lambda result: result.__name__,
)
def test_a_result_lists_its_attributes(result):
    fields = getattr(result, "_fields", None) or [field.name for field in dataclasses.fields(result)]
    computed = inspect.getmembers(result, lambda member: isinstance(member, property | cached_property))
    public = [name for name in {*fields, *dict(computed)} if not name.startswith("_")]
    owners = [result, *GENERATE.documented_bases(result)]
    assert {name for owner in owners for name in listed(GENERATE.parsed(owner)["Attributes"])} == set(public)


def test_the_help_for_plot_lists_every_kind():
    (kind,) = (field for field in GENERATE.parsed(cv.plot)["Parameters"] if field.name == "kind")
    offered = {name for drawers in _DRAWERS.values() for name in drawers}
    assert set(re.findall(r'"(\w+)"', " ".join(kind.desc))) == offered


@each_result
def test_a_results_methods_say_what_they_return(result):
    undescribed = {
        method.__qualname__
        for name, method in inspect.getmembers(result, inspect.isfunction)
        if method.__module__.startswith("clustervet") and not GENERATE.parsed(method)["Returns"]
        if not name.startswith("_") and name not in LAYOUT
    }
    assert undescribed <= {"Result.to_dict", "Tree.cut", "Tree.holds"}
