"""The work of the commands that print a report: report and demo."""

import math
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from clustervet import files
from clustervet.cli.compiling import compiling_ahead
from clustervet.cli.customers import customers
from clustervet.cli.job import Job
from clustervet.cli.options import Output, Scoring, Source, Truth
from clustervet.cli.output import warn, write
from clustervet.cli.scoring import scores_of
from clustervet.errors import InputError
from clustervet.inputs.preparation import Scaled
from clustervet.report import Report, vet
from clustervet.report.document import format_of
from clustervet.report.text import as_screen

FIGURES = ("status", "warnings", "pvalue", "k", "coverage")
_MORE = "For the rest: --full, or -o report.html."
_DEMO = "--labels segment --truth known_class --scale standard"


@compiling_ahead()
def run_report(job: Job, scoring: Scoring, pages: Sequence[str], full: bool, **settings: Any) -> int:
    data = job.data
    for page in pages:
        format_of(page)
        files.check_destination(page, data.inputs)
    report = vet(
        data.X if data.unscaled is data.X else Scaled(data.X, data.unscaled),
        job.one_labelling(),
        indices=job.indices(scoring.indices),
        tolerance=scoring.tolerance,
        describe=data.describe,
        embedding=data.embedding,
        context=data.categories | data.amounts,
        columns=None if job.source.metric.lower() == "precomputed" else data.features,
        row_names=data.row_name,
        **job.scoring(scoring),
        **settings,
    )
    report = replace(
        report, settings={**report.settings, **job.given}, record=data.record, inputs=data.inputs
    )
    for page in pages:
        report.save(page)
    job.save_labels(report.labels, merged=report.merged and report.merged.labels)
    evidence = report.evidence
    as_vetted = scoring if data.labels else replace(scoring, noise_label="-1")
    gated = job.with_required(
        report.scores, partial(scores_of, job, as_vetted, settings["rng"], report.labels)
    )
    unchecked = _why_unchecked(report)
    figures: dict[str, float | str] = {
        "coverage": evidence.partition.coverage,  # but for a graph, it is the index of that name
        **gated,
        "status": report.verdict.status,
        "warnings": math.nan if unchecked else len(report.warnings),
        "pvalue": evidence.tendency.pvalue if evidence.tendency else math.nan,
        "k": report.k,
    }
    code = job.conclude(
        lambda: write(report.to_text() if full else as_screen(report.summary(), _MORE), sys.stdout),
        report.to_dict,
        figures,
        gated.intervals,
        {"warnings": unchecked} if unchecked else {},
    )
    for page in pages:
        warn(f"Saved {page}.")
    return code


def _why_unchecked(report: Report) -> str | None:
    """A test that did not run gives no warning, so the count of warnings would then prove nothing."""
    if failed := list(report.evidence.failures):
        return f"the analysis named {failed[0]} failed"
    return "the clusters could not be tested" if report.verdict.status == "untested" else None


def run_demo(rows: int, seed: int, table: str | None, pages: Sequence[str], full: bool, as_json: bool) -> int:
    """The report command itself, on a table that it reads from a file like any other."""
    if table and not table.lower().endswith(".csv"):
        raise InputError(f"--save-table writes CSV; end {table} in .csv")
    with tempfile.TemporaryDirectory() as folder:
        path = table or str(Path(folder, "customers.csv"))
        files.write_whole(path, customers(rows, seed))
        job = Job(Source(path, scale="standard"), Output(as_json), ())
        job.read(Truth("known_class"), labels="segment")
    code = run_report(job, Scoring(), pages, full, rng=seed)
    warn(f"On a file of your own: clustervet report {Path(path).name} {_DEMO} -o report.html")
    return code
