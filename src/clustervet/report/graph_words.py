"""The wording of the report on a graph."""

from typing import TYPE_CHECKING

from clustervet.analyses.communities import TIGHT
from clustervet.display import chance, percent
from clustervet.report.chapters import classes_of, readings_of
from clustervet.report.decision import Decision
from clustervet.report.evidence import SHOWN
from clustervet.report.summary import Block, Chapter, Figure, Finding, NextStep, Summary, Verdict
from clustervet.report.tables import Rounded

if TYPE_CHECKING:
    from clustervet.report.graphs import GraphEvidence

_AT_A_GLANCE = 12  # communities
_LIMIT = (
    "A lattice, or a graph of nearest neighbours, beats random graphs without holding separate groups. If the "
    "graph was built from features, vet those."
)


def verdict(e: "GraphEvidence", decision: Decision, findings: list[Finding]) -> Verdict:
    k, tight, test = e.partition.k, len(e.graded(TIGHT)), against_chance(e)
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


def against_chance(e: "GraphEvidence") -> str:
    test = e.significance
    return (
        f"On this graph {test.clusterer} reaches a modularity of {test.statistic:.2f}, against "
        f"{test.null_distribution.mean():.2f} on random graphs with the same degrees ({chance(test.pvalue)})."
    )
