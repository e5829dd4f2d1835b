"""The report on the communities of a graph. It has no density to judge, so random graphs are its yardstick."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from clustervet.analyses.communities import TIGHT, UNTESTED, CommunityTest, judge_communities
from clustervet.analyses.evaluate import as_case
from clustervet.analyses.significance import Significance
from clustervet.clusterers import as_clusterer
from clustervet.display import Table, plain
from clustervet.engine import Scores, score
from clustervet.errors import InputError
from clustervet.evidence import is_borderline
from clustervet.indices import select
from clustervet.inputs.partition import Noise, Partition, as_partition
from clustervet.report import graph_words
from clustervet.report.decision import FEWEST_TESTED, NEARLY_ALL, Decision, Status
from clustervet.report.findings import worded
from clustervet.report.graph_findings import GRAPH_FINDINGS
from clustervet.report.result import FORMAT_VERSION, Report, versions
from clustervet.report.summary import Finding, Summary, Verdict
from clustervet.spaces import as_space


@dataclass(frozen=True, eq=False)
class GraphEvidence:
    """`method` is how the labels were found, if they were not given."""

    nodes: int
    edges: int
    method: str | None
    partition: Partition
    scores: Scores
    test: CommunityTest

    # What the report of a table has besides.
    merging = segmentation = profiles = examples = None
    traits = failures = ()

    @property
    def significance(self) -> Significance:
        return self.test.significance

    @property
    def tendency(self) -> Significance:
        """The test for groups, which in a graph is that of significance."""
        return self.test.significance

    @property
    def clusters(self) -> Table:
        own, scored = self.test.clusters, self.scores.clusters
        more = {} if scored is None or len(scored) != len(own) else {name: scored[name] for name in scored}
        columns = {name: own[name] for name in own}
        return Table(
            columns | {name: more[name] for name in more if name not in columns}, own.title, ("class",)
        )

    def graded(self, grade: str) -> tuple[Any, ...]:
        """The labels of the communities that have this grade."""
        return tuple(self.partition.names[self.test.clusters["grade"] == grade].tolist())


@dataclass(frozen=True, repr=False, eq=False)
class GraphReport(Report):
    """The `Report` on the communities of a graph. It has no markers, examples, merged labels or segments.

    Attributes
    ----------
    clusters : Table
        One row for each community, with its `grade`, and the `conductance`, `null_conductance` and `pvalue`
        behind that.
    evidence : GraphEvidence
        The numbers of `nodes` and `edges`, and the `significance` of the modularity against random graphs.
    """

    evidence: GraphEvidence  # type: ignore[assignment]

    @cached_property
    def decision(self) -> Decision:
        return _decide(self.evidence)

    @cached_property
    def findings(self) -> list[Finding]:
        return worded(GRAPH_FINDINGS, self.evidence, self.decision)

    @property
    def verdict(self) -> Verdict:
        return graph_words.verdict(self.evidence, self.decision, self.findings)

    @property
    def parts(self) -> list[Any]:
        return [self.evidence.significance, self.scores]

    def summary(self) -> Summary:
        summary = graph_words.summary(self.evidence, self.verdict, self.findings)
        read = self.record.describe()[1:] if self.record else []
        return summary._replace(
            title=self._title,
            chapters=[*summary.chapters, self._making],
            glance=[" ".join([summary.scope, *read, *self.notes]), *summary.glance],
        )

    def overview(self) -> dict[str, Any]:
        e, scores = self.evidence, self.scores.to_dict()
        document = {
            "format_version": FORMAT_VERSION,
            "verdict": self.verdict,
            "findings": self.findings,
            "rows": e.nodes,
            "edges": e.edges,
            "k": e.partition.k,
            "coverage": e.partition.coverage,
            "method": e.method,
            **{name: scores[name] for name in ("scores", "intervals", "reasons", "infinite", "contingency")},
            "clusters": self.clusters,
            "significance": e.significance,
            "notes": self.notes,
            "failures": {},
            "input": self.record,
            "settings": self.settings,
            "versions": versions(),
        }
        return dict(plain(document))


def vet_graph(
    X: Any,
    labels: Any,
    *,
    truth: Any,
    clusterer: Any,
    k: Any,
    indices: str | Iterable[str] | None,
    noise: Noise,
    noise_label: Any,
    unknown_class: Any,
    seed: int,
    **of_tables: Any,
) -> GraphReport:
    """`vet` under metric="graph". `of_tables` are its arguments that only a table takes."""
    for name, value in of_tables.items():
        if value is not None and not (isinstance(value, dict) and not value):
            raise InputError(f'{name} has no meaning under metric="graph". Leave it out.')
    space, rng = as_space(X, "graph"), np.random.default_rng(seed)
    loops = np.count_nonzero(space.data.diagonal())
    if space.data.nnz == loops:
        raise InputError("X has no edge between two nodes, and so no communities to vet.")
    method = as_clusterer("leiden" if clusterer is None else clusterer, **{} if k is None else {"k": k})
    given = (
        np.zeros(space.n, int) if labels is None else labels
    )  # bad arguments are refused before the long work
    case = as_case(space, given, truth, "graph", noise, None, noise_label, unknown_class)
    chosen, partition = (
        select(indices or "all", case.kinds),
        as_partition(case["groups"], noise_label=noise_label),
    )
    test = judge_communities(space, None if labels is None else partition, method.for_data(space), rng)
    if labels is None:
        partition = test.found
        case = as_case(space, partition.codes, truth, "graph", noise, unknown_class=unknown_class)
    evidence = GraphEvidence(
        nodes=space.n,
        edges=int(space.data.nnz + loops) // 2,
        method=str(method) if labels is None else None,
        partition=partition,
        scores=score(case, chosen),
        test=test,
    )
    settings = {
        "seed": seed,
        "metric": "graph",
        "clusterer": str(method),
        "noise": noise,
        "noise_label": noise_label,
    }
    slots, first, names = case["groups"]
    return GraphReport(evidence, names[slots - first], settings, (*case["notes"], *test.significance.notes))


def _decide(e: GraphEvidence) -> Decision:
    test, significance = e.test, e.significance
    has_groups = significance.significant or (None if e.nodes < FEWEST_TESTED else False)
    findings = GRAPH_FINDINGS.levels(e, has_groups)
    status, ground = _status(e, has_groups, "warning" in findings.values())
    unbeaten = significance.pvalue * (significance.n_resamples + 1) < 2  # the draws allow no lower p-value
    borderline = has_groups is not None and is_borderline(significance.pvalue) and not unbeaten
    return Decision(status, ground, test.support, has_groups, borderline, findings)


def _status(e: GraphEvidence, has_groups: bool | None, warned: bool) -> tuple[Status, str]:
    grades = e.test.clusters["grade"]
    if not e.partition.k:
        return "unsupported", "all noise"
    if has_groups is False:
        return "unsupported", "no groups"
    if has_groups and e.partition.k == 1:
        return "unsupported", "one cluster"
    if has_groups is None or (grades == UNTESTED).all():
        return "untested", "too few rows"
    if not (grades == TIGHT).any():
        return "unsupported", "misses the groups"
    if e.test.support >= NEARLY_ALL * e.partition.coverage and not warned:
        return "supported", "distinct"
    return "doubtful", "in part"
