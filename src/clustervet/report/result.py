"""The report that `vet` returns."""

import math
import platform
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.analyses.choose_k.segmentation import Segmentation
from clustervet.analyses.merge import Merging
from clustervet.analyses.profiles import Trait
from clustervet.arrays import Array
from clustervet.display import Result, Table, name_of, plain
from clustervet.engine import Scores
from clustervet.plots import plot
from clustervet.report import answers
from clustervet.report.advice import next_steps
from clustervet.report.chapters import chapters, glance, picture
from clustervet.report.decision import Decision, decide
from clustervet.report.document import Document
from clustervet.report.evidence import Evidence, Example
from clustervet.report.findings import findings
from clustervet.report.page import as_html
from clustervet.report.summary import Block, Chapter, Finding, Summary, Verdict
from clustervet.report.text import as_screen, as_terminal

if TYPE_CHECKING:
    import pandas as pd

    from clustervet.files import Record

FORMAT_VERSION = 1
_LIBRARIES = ("clustervet", "numpy", "numba", "scipy", "scikit-learn")
_ANALYSES = ("tendency", "separation", "choice", "significance", "stability", "hierarchy")
_BY_ROW = ("labels", "labellings", "confidence")  # as long as the data, so not in JSON


@dataclass(frozen=True, repr=False, eq=False)
class Report(Result, Document):
    """A verdict on a clustering, the findings behind it, and all the evidence.

    Attributes
    ----------
    verdict : Verdict
        The conclusion. Its `status` is "supported", "doubtful", "unsupported" or "untested". It also has a
        `headline`, the `detail`, the share of rows in separated clusters (`support`), and whether the case is
        `borderline`.
    findings : list of Finding
        What was found. Each has a `code`, a `level`, a `title`, the `evidence`, the `advice` and the
        `clusters` concerned.
    warnings : list of Finding
        The findings that put the clustering in doubt.
    k : int
        The number of clusters.
    labels : ndarray of shape (n_rows,)
        The cluster of each row, as given or as found.
    scores : Scores
        The indices.
    clusters : Table
        One row for each cluster, with the columns of `Scores.clusters` and `Separation.clusters`, such as its
        `grade`.
    merged : Merging or None
        If some clusters should be joined, the result of joining them.
    segmentation : Segmentation or None
        Given a range of `k`, whether the clusters are natural groups or cuts through a continuum.
    markers : Table
        What sets each `cluster` apart, the strongest first. Each row names a `column`, its `kind` and, for a
        category, the `level`. It has the means `inside` and `outside` the cluster, their difference in
        standard deviations (`effect`), and the shares of rows in which the column is high (`share_inside` and
        `share_outside`).
    keywords : dict
        For each cluster, the list of its keywords or of the names of its markers.
    examples : dict
        For each cluster, a list of typical rows. Each has its name in `row` and the start of any text in
        `text`.
    evidence : Evidence
        The result of each analysis, such as `tendency`, `separation`, `choice`, `silhouette` and `stability`.
    settings : dict
        The settings that reproduce the report, including its seed.
    notes : tuple of str
        Remarks on what was done to the input, and on what limits the answer.
    record, inputs : object
        On the command line, how the table was read, and the files that `save` refuses to replace.
    decision, parts : object
        The verdict before it is worded, and the results that `plot` can draw, for the library's own use.
    """

    evidence: Evidence
    labels: Array
    settings: Mapping[str, Any]
    notes: tuple[str, ...]
    record: "Record | None" = None  # how the table was read from a file
    inputs: tuple[Path, ...] = ()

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

    @cached_property
    def merged(self) -> Merging | None:
        merging = self.evidence.merging
        if merging is None or len(merging.labels) == len(self.labels):
            return merging
        labels = self.labels.copy()  # some rows were dropped
        for new, olds in merging.groups.items():
            labels[np.isin(self.labels, olds)] = new
        return replace(merging, labels=labels)

    @property
    def segmentation(self) -> Segmentation | None:
        return self.evidence.segmentation

    @property
    def markers(self) -> Table:
        return Table.of_rows(Trait._fields, self.evidence.traits, "Markers", ("column", "level"))

    @property
    def keywords(self) -> dict[Any, list[str]]:
        found = self.evidence.profiles.by_cluster() if self.evidence.profiles else {}
        return {
            name: [t.column for t in own if t.kind in ("keyword", "marker")] for name, own in found.items()
        }

    @property
    def examples(self) -> dict[Any, list[Example]]:
        return {
            name: list(own) for name, own in groupby(self.evidence.examples or (), lambda one: one.cluster)
        }

    @property
    def parts(self) -> list[Any]:
        """The results that `plot` can draw."""
        e = self.evidence
        analyses = (getattr(e, name) for name in _ANALYSES)
        return [
            e.sketch,
            e.silhouette,
            e.scores,
            e.profiles,
            e.merging,
            *analyses,
            e.alternative and e.alternative.comparison,
        ]

    @property
    def _title(self) -> str:
        return "Cluster report" + (f": {name_of(self.record.source)}" if self.record else "")

    @property
    def _making(self) -> Chapter:
        made: list[Block] = [" ".join(self.record.describe())] if self.record else []
        settings = "; ".join(f"{name}: {name_of(value)}" for name, value in self.settings.items())
        made += [
            *self.notes,
            f"Settings. {settings}.",
            f"Versions. {'; '.join(map(' '.join, versions().items()))}.",
        ]
        return Chapter("How this was made", made)

    def summary(self) -> Summary:
        """What the terminal, a notebook, HTML and Markdown all show."""
        e, read = self.evidence, self.record.describe() if self.record else []
        return Summary(
            title=self._title,
            scope=answers.scope(e),
            verdict=self.verdict,
            findings=self.findings,
            chapters=[
                Chapter("In short", [answers.answers(e, self.decision)]),
                *chapters(e, self.decision),
                self._making,
            ],
            steps=next_steps(e, self.decision, self.findings),
            picture=picture(e),
            glance=[" ".join([answers.scope(e), answers.in_figures(e), *read[1:], *self.notes]), *glance(e)],
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the report as plain data that fits strict JSON.

        Returns
        -------
        dict
            What `to_json` writes. It holds nothing that has an entry for each row.
        """
        return self.overview()

    def overview(self) -> dict[str, Any]:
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
            "traits": e.profiles and e.traits,
            "examples": e.examples,
            "merged": _without_rows(e.merging),
            "neighbourhood": e.neighbourhood,
            "contingency": e.scores.contingency,
            "labelled": e.scores.labelled,
            "uncertain": e.scores.uncertain,
            **{name: _without_rows(getattr(e, name)) for name in _ANALYSES},
            "rival": e.alternative,
            "notes": self.notes,
            "failures": e.failures,
            "input": self.record,
            "settings": self.settings,
            "versions": versions(),
        }
        return dict(plain(document))

    def to_frame(self) -> "pd.DataFrame":
        """Return `clusters` as a pandas frame.

        Returns
        -------
        DataFrame
            One row for each cluster.
        """
        return self.clusters.to_frame()

    def to_text(self) -> str:
        """Format the whole report for a terminal. Printing a report shows only its first screen.

        Returns
        -------
        str
            The report as plain text.
        """
        return as_terminal(self.summary())

    def __repr__(self) -> str:
        return as_screen(
            self.summary(), 'For the rest: print(report.to_text()), or report.save("report.html").'
        )

    def _repr_html_(self) -> str:
        return as_html(self.summary(), partial(plot, self), whole=False)


def versions() -> dict[str, str]:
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
