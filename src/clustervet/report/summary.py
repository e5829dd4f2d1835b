"""What a reader sees, before it has a format. The terminal, HTML and Markdown all show one of these."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from clustervet.display import Table
from clustervet.report.decision import Status
from clustervet.report.registry import Level


@dataclass(frozen=True)
class Verdict:
    """The answer in one sentence, and what it rests on. `support` is the share of rows in clusters that stand."""

    status: Status
    headline: str
    detail: str
    support: float
    borderline: bool


@dataclass(frozen=True)
class Finding:
    """A "warning" puts the clustering in doubt; a "note" helps to read it. `code` names the kind."""

    code: str
    level: Level
    title: str
    evidence: str
    advice: str
    clusters: list[Any] = field(default_factory=list)


class Figure(NamedTuple):
    kind: str
    caption: str


Block = str | Table | Figure


class Chapter(NamedTuple):
    title: str
    blocks: list[Block]


class NextStep(NamedTuple):
    """Something to do, and why."""

    why: str
    what: str


class Summary(NamedTuple):
    """The first screen holds the `verdict`, the `steps` and the `picture`; or in a terminal, the `glance`."""

    title: str
    scope: str
    verdict: Verdict
    findings: list[Finding]
    chapters: list[Chapter]
    steps: Sequence[NextStep] = ()
    picture: Figure | None = None
    glance: Sequence[Block] = ()
