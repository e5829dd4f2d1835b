"""What a reader sees, before it has a format. The terminal, HTML and Markdown all show one of these."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from clustervet.display import Table
from clustervet.report.words import percent

Status = Literal["supported", "doubtful", "unsupported", "untested"]


@dataclass(frozen=True)
class Verdict:
    """The answer in one sentence, and what it rests on."""

    status: Status
    headline: str
    detail: str


@dataclass(frozen=True)
class Finding:
    """A "warning" puts the clustering in doubt; a "note" helps to read it. `code` names the kind."""

    code: str
    level: Literal["warning", "note"]
    title: str
    evidence: str
    advice: str
    clusters: list[Any] = field(default_factory=list)


class Prose(Table):
    """A table whose last column holds sentences, which wrap."""


class Rounded(Table):
    """A table whose floats all show two decimals, and whose column "share" shows percentages."""

    def cells(self, limit: int | None = None) -> list[list[str]]:
        rows = super().cells(limit)
        for j, name in enumerate(self.columns):
            if self.is_numeric(name) and self[name].dtype.kind == "f":
                for row, value in zip(rows, self[name].tolist(), strict=False):
                    row[j] = (
                        "" if math.isnan(value) else percent(value) if name == "share" else f"{value:z.2f}"
                    )
        return rows


class Figure(NamedTuple):
    kind: str
    caption: str


Block = str | Table | Figure


class Chapter(NamedTuple):
    title: str
    blocks: list[Block]


class Summary(NamedTuple):
    title: str
    scope: str
    verdict: Verdict
    findings: list[Finding]
    chapters: list[Chapter]
