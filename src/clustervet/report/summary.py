"""What a reader sees, before it has a format. The terminal, HTML and Markdown all show one of these."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from clustervet.display import Table
from clustervet.report.decision import Status
from clustervet.report.registry import Level


@dataclass(frozen=True)
class Verdict:
    """The answer in one sentence, and what it rests on.

    Attributes
    ----------
    status : {"supported", "doubtful", "unsupported", "untested"}
        Whether to believe the clustering. Programs should read this, as the sentences may be reworded.
    headline, detail : str
        The conclusion in one sentence, and the sentences that explain it.
    support : float
        The share of rows in clusters that stand, from 0 to 1.
    borderline : bool
        Whether the test for groups came close to the opposite answer.
    """

    status: Status
    headline: str
    detail: str
    support: float
    borderline: bool


@dataclass(frozen=True)
class Finding:
    """One thing that a report found, and what to do about it.

    Attributes
    ----------
    code : str
        The kind of finding, such as "joined". Programs should read this, as the sentences may be reworded.
    level : {"warning", "note"}
        A warning puts the clustering in doubt; a note helps to read it.
    title, evidence, advice : str
        What was found, how it shows, and what to try.
    clusters : list
        The labels of the clusters concerned; empty if it concerns no cluster in particular.
    """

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
