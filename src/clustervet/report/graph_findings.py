"""The findings of a report on a graph, declared as in `findings`."""

from typing import TYPE_CHECKING, Any

from clustervet.analyses.communities import LOOSE, UNTESTED
from clustervet.display import clauses, listed, percent
from clustervet.report.decision import NEARLY_ALL
from clustervet.report.findings import MUCH_NOISE
from clustervet.report.graph_words import against_chance
from clustervet.report.registry import Registry, Wording, Wordings

if TYPE_CHECKING:
    from clustervet.report.graphs import GraphEvidence

GRAPH_FINDINGS: Registry["GraphEvidence"] = Registry()
_CLEAR_LEAD = 0.05  # of modularity
_PAIRS_NAMED = 4


def _named(names: tuple[Any, ...], singular: str, plural: str) -> str:
    return (
        f"Community {listed(names)} {singular}"
        if len(names) == 1
        else f"Communities {listed(names)} {plural}"
    )


@GRAPH_FINDINGS.add(warning=lambda e, groups: groups is False)
def no_groups(e: "GraphEvidence") -> Wordings:
    yield Wording(
        "No evidence of communities",
        f"{against_chance(e)} Methods find communities in any graph, and the sparser it is, the higher they score.",
        "Treat any communities as convenient slices. Faint ones can go unseen where nodes have few edges.",
    )


@GRAPH_FINDINGS.add(warning=lambda e, groups: groups and len(e.test.joined))
def joined(e: "GraphEvidence") -> Wordings:
    pairs = e.partition.names[e.test.joined].tolist()
    named = clauses([listed(pair) for pair in pairs], _PAIRS_NAMED)
    yield Wording(
        f"Communities {named} look like one"
        if len(pairs) == 1
        else f"{len(pairs):,} pairs of communities look like one",
        f"More edges run between {named} than their degrees would put there.",
        "Merge them, or lower the resolution.",
        tuple(dict.fromkeys(name for pair in pairs for name in pair)),
    )


@GRAPH_FINDINGS.add(warning=lambda e, groups: groups and e.test.clusters["lumped"].any())
def hides_groups(e: "GraphEvidence") -> Wordings:
    names = tuple(e.partition.names[e.test.clusters["lumped"]].tolist())
    yield Wording(
        _named(names, "holds", "hold") + " more than one group",
        "Its own edges fall into parts with far fewer edges between them than chance would put there.",
        "Raise the resolution, or vet the graph without labels.",
        names,
    )


@GRAPH_FINDINGS.add(
    warning=lambda e, groups: groups and e.partition.k > 1 and e.test.loose > 1 - NEARLY_ALL,
    note=lambda e, groups: groups and e.test.loose,
)
def loose(e: "GraphEvidence") -> Wordings:
    yield Wording(
        _named(e.graded(LOOSE), "is", "are") + " no tighter than chance",
        "Random graphs with the same degrees yield communities of that size with as low a conductance.",
        "Rely on the tight communities, or try a lower resolution.",
        e.graded(LOOSE),
    )


@GRAPH_FINDINGS.add(warning=lambda e, groups: e.partition.k and 1 - e.partition.coverage >= MUCH_NOISE)
def much_noise(e: "GraphEvidence") -> Wordings:
    yield Wording(
        f"{percent(1 - e.partition.coverage)} of the nodes are noise",
        "The indices leave them out; the grades count the edges that lead to them.",
        "Give each node a community, or say that the communities cover part of the graph.",
    )


@GRAPH_FINDINGS.add(
    note=lambda e, groups: groups and e.significance.statistic - e.test.modularity > _CLEAR_LEAD
)
def better_clustering(e: "GraphEvidence") -> Wordings:
    yield Wording(
        "Other communities have a higher modularity",
        f"{e.significance.clusterer} finds {e.test.found.k:,} with {e.significance.statistic:.2f}, against "
        f"{e.test.modularity:.2f} for these. Modularity favours one scale, so both may be real.",
        "Vet the graph without labels to see them.",
    )


@GRAPH_FINDINGS.add(note=lambda e, groups: groups and e.partition.k > 1 and e.graded(UNTESTED))
def too_few_rows(e: "GraphEvidence") -> Wordings:
    yield Wording(
        _named(e.graded(UNTESTED), "has", "have") + " too few nodes or edges to judge",
        "That is no evidence against so small a community.",
        "Join each to its neighbours, or leave it out of what you conclude.",
        e.graded(UNTESTED),
    )
