"""The report that `vet` returns."""

import json
import math
import platform
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustervet.arrays import Array
from clustervet.display import Result, Table, name_of, plain
from clustervet.engine import Scores
from clustervet.errors import InputError
from clustervet.plots import plot
from clustervet.report import answers
from clustervet.report.chapters import chapters
from clustervet.report.decision import Decision, decide
from clustervet.report.evidence import Evidence
from clustervet.report.findings import findings
from clustervet.report.page import as_html
from clustervet.report.summary import Block, Chapter, Finding, Summary, Verdict
from clustervet.report.text import as_markdown, as_terminal

if TYPE_CHECKING:
    import pandas as pd

    from clustervet.files import Record

FORMAT_VERSION = 1
_FORMATS = {".html": "html", ".htm": "html", ".md": "markdown", ".markdown": "markdown", ".json": "json"}
_LIBRARIES = ("clustervet", "numpy", "numba", "scipy", "scikit-learn")
_ANALYSES = ("tendency", "separation", "choice", "significance", "stability", "hierarchy")
_BY_ROW = ("labels", "labellings", "confidence")  # as long as the data, so not in JSON


@dataclass(frozen=True, repr=False, eq=False)
class Report(Result):
    """A verdict on a clustering, the findings behind it, and all the evidence.

    Attributes
    ----------
    verdict : Verdict
        `.status` ("supported", "doubtful", "unsupported" or "untested"), `.headline`, `.detail`, `.support`
        (the share of rows in clusters that stand) and `.borderline`.
    findings, warnings : list of Finding
        Each has `.code`, `.level`, `.title`, `.evidence`, `.advice` and `.clusters`.
    k : int
        The number of clusters.
    scores : Scores
    clusters : Table
        With each cluster's `grade`.
    labels : array
        Each row's cluster, as given or as found.
    evidence : Evidence
        The result of each analysis: `.tendency`, `.separation`, `.choice`, `.silhouette`, `.stability`...
    settings : mapping
        What reproduces the report, its seed included.
    """

    evidence: Evidence
    labels: Array
    settings: Mapping[str, Any]
    record: "Record | None" = None  # how the table was read from a file
    inputs: tuple[Path, ...] = ()  # files that `save` must not replace

    @cached_property
    def decision(self) -> Decision:
        return decide(self.evidence)

    @cached_property
    def findings(self) -> list[Finding]:
        return findings(self.evidence, self.decision)

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.level == "warning"]

    @property
    def verdict(self) -> Verdict:
        return answers.verdict(self.evidence, self.decision, self.findings)

    @property
    def k(self) -> int:
        return self.evidence.partition.k

    @property
    def scores(self) -> Scores:
        return self.evidence.scores

    @property
    def clusters(self) -> Table:
        return self.evidence.clusters

    @property
    def parts(self) -> list[Any]:
        """The results that `plot` can draw."""
        e = self.evidence
        analyses = (getattr(e, name) for name in _ANALYSES)
        return [e.sketch, e.silhouette, e.scores, *analyses, e.alternative and e.alternative.comparison]

    def summary(self) -> Summary:
        """What the terminal, a notebook, HTML and Markdown all show."""
        e, record = self.evidence, self.record
        made: list[Block] = [" ".join(record.describe())] if record else []
        settings = "; ".join(f"{name}: {name_of(value)}" for name, value in self.settings.items())
        made += [
            *e.notes,
            f"Settings. {settings}.",
            f"Versions. {'; '.join(map(' '.join, _versions().items()))}.",
        ]
        return Summary(
            title="Cluster report" + (f": {name_of(record.source)}" if record else ""),
            scope=answers.scope(e),
            verdict=self.verdict,
            findings=self.findings,
            chapters=[
                Chapter("In short", [answers.answers(e, self.decision)]),
                *chapters(e, self.decision),
                Chapter("How this was made", made),
            ],
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain data, fit for strict JSON. It holds nothing that is as long as the data."""
        e, asked = self.evidence, answers.answers(self.evidence, self.decision)
        document = {
            "format_version": FORMAT_VERSION,
            "verdict": self.verdict,
            "findings": self.findings,
            "answers": dict(zip(asked["question"], asked["answer"], strict=True)),
            "rows": e.rows,
            "columns": e.columns,
            "k": e.partition.k,
            "coverage": e.partition.coverage,
            "method": e.method,
            "scores": dict(e.scores),
            "intervals": e.scores.intervals,
            "reasons": e.scores.reasons,
            "infinite": [name for name, value in e.scores.items() if math.isinf(value)],
            "clusters": self.clusters,
            "traits": e.traits,
            "neighbourhood": e.neighbourhood,
            "contingency": e.scores.contingency,
            **{name: _without_rows(getattr(e, name)) for name in _ANALYSES},
            "rival": e.alternative,
            "notes": e.notes,
            "failures": e.failures,
            "input": self.record,
            "settings": self.settings,
            "versions": _versions(),
        }
        return dict(plain(document))

    def to_frame(self) -> "pd.DataFrame":
        """One row for each cluster."""
        return self.clusters.to_frame()

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False) + "\n"

    def to_markdown(self) -> str:
        return as_markdown(self.summary())

    def to_html(self) -> str:
        """One page, with its figures, that needs no network."""
        return as_html(self.summary(), partial(plot, self))

    def save(self, path: str | Path) -> Path:
        """Write .html, .md or .json, whole or not at all."""
        from clustervet.files import write_whole

        write_whole(path, getattr(self, f"to_{format_of(path)}")(), self.inputs)
        return Path(path)

    def __repr__(self) -> str:
        return as_terminal(self.summary())

    def _repr_html_(self) -> str:
        return as_html(self.summary(), partial(plot, self), whole=False)


def format_of(path: str | Path) -> str:
    if Path(path).suffix.lower() not in _FORMATS:
        raise InputError(f"A report is saved as .html, .md or .json; {path} is none of them.")
    return _FORMATS[Path(path).suffix.lower()]


def _versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES} | {"python": platform.python_version()}


def _without_rows(result: Any) -> dict[str, Any] | None:
    if result is None:
        return None
    sized = {
        name: None
        for name, value in vars(result).items()
        if name in _BY_ROW or (name == "rows" and not isinstance(value, int))
    }
    return {name: value for name, value in plain(replace(result, **sized)).items() if name not in sized}
