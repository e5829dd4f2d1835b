"""A report in each format: the same findings, users' text as text, and a page that a browser lays out well."""

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import clustervet as cv

AWKWARD = ["<script>alert(1)</script>", "$a_$ | *b* [c](http://d.example)", "{{ 7 * 7 }}\n# x", "long" * 500]
MEASURE = """<!DOCTYPE html><body><script>
for (const width of [360, 1200]) {
  const frame = Object.assign(document.createElement("iframe"), {src: "report.html", width, height: 800});
  frame.onload = () => {
    const page = frame.contentDocument, images = [...page.images];
    document.body.append(JSON.stringify({
      width, overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      images: images.length, drawn: images.filter(image => image.naturalWidth > 0).length,
      scripts: page.scripts.length, headline: page.querySelector("h1").innerText}) + "\\n");
  };
  document.body.append(frame);
}
</script>"""


@pytest.fixture(scope="module")
def report():
    groups = np.arange(400) % 4
    X = np.random.default_rng(0).normal(size=(400, 2)) + np.array([[0, 0], [0, 0], [12, 0], [0, 12]])[groups]
    labels = np.array(AWKWARD, object)[groups]
    return cv.vet(pd.DataFrame(X, columns=["<i>x</i>", "_y_"]), labels, truth=labels, rng=0)


@pytest.fixture(scope="module")
def page(report, tmp_path_factory):
    return report.save(tmp_path_factory.mktemp("page") / "report.html")


def test_every_format_has_the_verdict_and_findings(report, page, tmp_path):
    markdown = MarkdownIt().enable("table").render(report.save(tmp_path / "r.md").read_text("utf-8"))
    document = json.loads(report.save(tmp_path / "r.JSON").read_text("utf-8"), parse_constant=pytest.fail)
    assert report.findings
    assert document["findings"][0]["title"] == report.findings[0].title
    for text in (report.to_text(), html.unescape(markdown), html.unescape(page.read_text("utf-8"))):
        flat = " ".join(text.split())
        assert (
            0
            <= flat.index(report.verdict.headline)
            < flat.index(report.findings[0].advice)
            < flat.index("dunn")
        )
        assert all(label in flat for label in AWKWARD[:2])


def test_markdown_holds_no_markup_of_the_users(report):
    rendered = MarkdownIt().enable("table").render(report.to_markdown())
    tags = set(re.findall(r"<(\w+)", rendered))
    assert tags == {"h1", "h2", "h3", "p", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    assert rendered.count("<h1") == 1


def test_the_page_is_offline_and_inert(page):
    text = page.read_text("utf-8")
    assert not re.search(r"<script|<i>|url\(|@import|plot failed", text)
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', text))


def test_the_page_is_small_whatever_the_clusters():
    rng = np.random.default_rng(0)
    labels = np.array([f"{'顧客<&>' * 30}{i}" for i in range(150)])[np.arange(1000) % 150]
    text = cv.vet(rng.normal(size=(1000, 3)), labels, truth=rng.permutation(labels), rng=0)._repr_html_()
    assert len(text.encode()) < 3e6
    assert "The 120 largest of 150 clusters" in text
    assert not re.search("<html|plot failed", text)


def test_a_failed_save_leaves_the_old_file(report, tmp_path, monkeypatch):
    (path := tmp_path / "r.md").write_text("old")
    monkeypatch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left")))
    with pytest.raises(cv.InputError, match="No space"):
        report.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def chromium(*arguments, profile):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [program, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={profile}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def test_a_browser_fits_the_page_to_a_phone_and_a_desktop(report, page, tmp_path):
    (frames := page.with_name("frames.html")).write_text(MEASURE)
    dom = chromium("--allow-file-access-from-files", "--dump-dom", frames.as_uri(), profile=tmp_path)
    measured = [json.loads(text) for text in re.findall(r'\{"width".*?\}', html.unescape(dom))]
    assert sorted(one.pop("width") for one in measured) == [360, 1200]
    for one in measured:
        assert one.pop("drawn") == one.pop("images") >= 7
        assert one == {"overflow": 0, "scripts": 0, "headline": report.verdict.headline}


def test_a_browser_prints_the_page(page, tmp_path):
    chromium(f"--print-to-pdf={tmp_path / 'r.pdf'}", page.as_uri(), profile=tmp_path / "profile")
    assert 3 <= len(re.findall(rb"/Type /Page\b", (tmp_path / "r.pdf").read_bytes())) <= 12
