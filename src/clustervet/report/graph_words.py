"""The wording of the report on a graph."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from clustervet.analyses.communities import LOOSE, TIGHT, UNTESTED
from clustervet.display import chance, clauses, listed, percent
from clustervet.report.chapters import classes_of, readings_of
from clustervet.report.decision import Decision
from clustervet.report.evidence import SHOWN
from clustervet.report.findings import Wording
from clustervet.report.summary import Block, Chapter, Figure, Finding, NextStep, Summary, Verdict
from clustervet.report.tables import Rounded

if TYPE_CHECKING:
    from clustervet.report.graphs import GraphEvidence

_AT_A_GLANCE = 12  # communities
_PAIRS_NAMED = 4
_LIMIT = (
    "A lattice, or a graph of nearest neighbours, beats random graphs without holding separate groups. If the "
    "graph was built from features, vet those."
)


def verdict(e: "GraphEvidence", decision: Decision, findings: list[Finding]) -> Verdict:
    k, tight, test = e.partition.k, len(_graded(e, TIGHT)), _against_chance(e)
    doubts = " ".join(f"{finding.title}." for finding in findings if finding.level == "warning")
    how_many = "All" if tight == k else f"{tight:,} of"
    some = f"{how_many} {k:,} communities {'is' if tight == 1 else 'are'} tighter than chance."
    share = f"Those hold {percent(decision.support)} of the nodes that have edges."
    headline, detail = {
        "all noise": ("There are no communities: every node is noise.", test),
        "no groups": ("No evidence of communities.", test),
        "one cluster": ("The graph holds communities, but the labels make one.", test),
        "too few rows": ("The communities could not be judged.", "They have too few nodes."),
        "misses the groups": (
            "The graph holds communities, but these do not follow them.",
            f"{doubts} {test}",
        ),
        "distinct": (f"The {k:,} communities are tighter than chance.", test)
        if tight == k
        else (some, f"{share} {test}"),
        "in part": (some, f"{share} {doubts}"),
    }[decision.ground]
    detail += " This is a borderline case." * decision.borderline
    return Verdict(decision.status, headline, detail.strip(), decision.support, decision.borderline)


def findings(e: "GraphEvidence", decision: Decision) -> list[Finding]:
    worded = {code: _WORDINGS[code](e) for code in decision.findings}
    return [
        Finding(code, decision.findings[code], *own[:3], list(own.clusters)) for code, own in worded.items()
    ]


def summary(e: "GraphEvidence", verdict: Verdict, findings: list[Finding]) -> Summary:
    found = f" found by {e.method}" * bool(e.method)
    noise = f", {percent(1 - e.partition.coverage)} noise" * (e.partition.coverage < 1)
    communities = f"{e.partition.k:,} {'community' if e.partition.k == 1 else 'communities'}"
    urgent = [finding for finding in findings if finding.level == "warning" or verdict.status != "supported"]
    steps = [NextStep(f"{finding.title}.", finding.advice) for finding in urgent]
    chapters: dict[str, list[Block]] = {
        "The communities": [
            *_table(e, SHOWN),
            "Conductance is the share of a community's edges that lead out. By chance is that of the communities of "
            "its size that the same method finds in random graphs with the same degrees.",
        ],
        "Against chance": [e.significance.verdict, _LIMIT],
        "Known classes": list(classes_of(e.scores)),
        "Indices": list(readings_of(e.scores)),
    }
    return Summary(
        title="",
        scope=f"A graph of {e.nodes:,} nodes and {e.edges:,} edges; {communities}{found}{noise}.",
        verdict=verdict,
        findings=findings,
        chapters=[Chapter(title, blocks) for title, blocks in chapters.items() if blocks],
        steps=steps or [NextStep(*_PLAIN_STEPS[verdict.status == "supported"])],
        picture=Figure(
            "null", "Random graphs have high modularity too. The line should lie well beyond theirs."
        ),
        glance=_table(e, _AT_A_GLANCE),
    )


_PLAIN_STEPS = {
    True: ("Use these communities.", _LIMIT),
    False: ("Too little stands.", "Rely only on communities that are tight."),
}


def _table(e: "GraphEvidence", most: int) -> list[Block]:
    table, shown = e.clusters, e.partition.largest(most)
    titles = {"cluster": "community", "size": "size", "grade": "grade", "conductance": "conductance"}
    titles |= {"null_conductance": "by chance", "class": "main class", "purity": "purity"}
    columns = {title: table[name][shown] for name, title in titles.items() if name in table.columns}
    cut = f"The {len(shown)} largest of {e.partition.k:,} communities" * (len(shown) < e.partition.k)
    return [Rounded(columns, cut, labels=("main class",))] if len(shown) else []


def _against_chance(e: "GraphEvidence") -> str:
    test = e.significance
    return (
        f"On this graph {test.clusterer} reaches a modularity of {test.statistic:.2f}, against "
        f"{test.null_distribution.mean():.2f} on random graphs with the same degrees ({chance(test.pvalue)})."
    )


def _graded(e: "GraphEvidence", grade: str) -> tuple[Any, ...]:
    return tuple(e.partition.names[e.test.clusters["grade"] == grade].tolist())


def _named(names: tuple[Any, ...], singular: str, plural: str) -> str:
    return (
        f"Community {listed(names)} {singular}"
        if len(names) == 1
        else f"Communities {listed(names)} {plural}"
    )


def _no_groups(e: "GraphEvidence") -> Wording:
    return Wording(
        "No evidence of communities",
        f"{_against_chance(e)} Methods find communities in any graph, and the sparser it is, the higher they score.",
        "Treat any communities as convenient slices. Faint ones can go unseen where nodes have few edges.",
    )


def _joined(e: "GraphEvidence") -> Wording:
    pairs = e.partition.names[e.test.joined].tolist()
    named = clauses([listed(pair) for pair in pairs], _PAIRS_NAMED)
    return Wording(
        f"Communities {named} look like one"
        if len(pairs) == 1
        else f"{len(pairs):,} pairs of communities look like one",
        f"More edges run between {named} than their degrees would put there.",
        "Merge them, or lower the resolution.",
        tuple(dict.fromkeys(name for pair in pairs for name in pair)),
    )


def _hides_groups(e: "GraphEvidence") -> Wording:
    names = tuple(e.partition.names[e.test.clusters["lumped"]].tolist())
    return Wording(
        _named(names, "holds", "hold") + " more than one group",
        "Its own edges fall into parts with far fewer edges between them than chance would put there.",
        "Raise the resolution, or vet the graph without labels.",
        names,
    )


def _loose(e: "GraphEvidence") -> Wording:
    return Wording(
        _named(_graded(e, LOOSE), "is", "are") + " no tighter than chance",
        "Random graphs with the same degrees yield communities of that size with as low a conductance.",
        "Rely on the tight communities, or try a lower resolution.",
        _graded(e, LOOSE),
    )


def _much_noise(e: "GraphEvidence") -> Wording:
    return Wording(
        f"{percent(1 - e.partition.coverage)} of the nodes are noise",
        "The indices leave them out; the grades count the edges that lead to them.",
        "Give each node a community, or say that the communities cover part of the graph.",
    )


def _better_clustering(e: "GraphEvidence") -> Wording:
    return Wording(
        "Other communities have a higher modularity",
        f"{e.significance.clusterer} finds {e.test.found.k:,} with {e.significance.statistic:.2f}, against "
        f"{e.test.modularity:.2f} for these. Modularity favours one scale, so both may be real.",
        "Vet the graph without labels to see them.",
    )


def _too_few_rows(e: "GraphEvidence") -> Wording:
    return Wording(
        _named(_graded(e, UNTESTED), "has", "have") + " too few nodes or edges to judge",
        "That is no evidence against so small a community.",
        "Join each to its neighbours, or leave it out of what you conclude.",
        _graded(e, UNTESTED),
    )


_WORDINGS: dict[str, Callable[["GraphEvidence"], Wording]] = {
    word.__name__.removeprefix("_"): word
    for word in (_no_groups, _joined, _hides_groups, _loose, _much_noise, _better_clustering, _too_few_rows)
}
