"""The manual's examples run, its links lead somewhere, and its index table is the registry's."""

import os
import re
import runpy
import shlex
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest

from clustervet.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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
def test_python_examples_run(page):
    namespace = {"__name__": "example"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), namespace)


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


def test_the_index_table_is_current():
    page = runpy.run_path(ROOT / "docs/generate.py")["page"]()
    assert page == (ROOT / "docs/indices.md").read_text(encoding="utf-8"), "run docs/generate.py"
