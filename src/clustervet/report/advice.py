"""What to do next: the cure of each warning, or what a sound clustering is good for."""

from clustervet.analyses.choose_k.segmentation import REPRODUCIBLE
from clustervet.display import spelled
from clustervet.report import words
from clustervet.report.decision import Decision
from clustervet.report.evidence import Evidence
from clustervet.report.summary import Finding, NextStep

_MOST = 3
_NAMELESS = 10  # columns: with so many and no names, as in an embedding, they describe nothing


def segments_step(e: Evidence) -> NextStep:
    """What to do with segments that were asked for, and are no natural groups."""
    assert e.segmentation
    if e.segmentation.kind == "reproducible cut":
        return NextStep(
            "Rows on either side of a border are much alike.", "Use the segments as bands, not as kinds."
        )
    firm = e.partition.names[e.clusters["reproducibility"] >= REPRODUCIBLE].tolist()
    only = f"Only {words.clusters(firm, 'segment')} would come back. " * bool(firm)
    cure = "Try fewer columns or another number of segments; or keep these as a fixed rule, and do not cut afresh."
    return NextStep("Read nothing into where the borders lie.", only + cure)


def next_steps(e: Evidence, decision: Decision, findings: list[Finding]) -> list[NextStep]:
    warnings = [finding for finding in findings if finding.level == "warning"]
    urgent = warnings if warnings or decision.status == "supported" else findings
    steps = [segments_step(e)] if e.is_cut else []
    urgent = [finding for finding in urgent if not (e.is_cut and finding.code == "no_groups")]
    urgent += [finding for finding in findings if finding.code == "skewed" and finding not in urgent]
    titles: dict[str, list[str]] = {}
    for finding in urgent:
        titles.setdefault(finding.advice, []).append(f"{finding.title}.")
    steps += [NextStep(" ".join(own), advice) for advice, own in list(titles.items())[:_MOST]]
    if decision.status == "supported":
        steps.append(NextStep("Use these clusters.", "Name each by what sets it apart."))
    if e.is_nameless and (e.columns or 0) >= _NAMELESS and decision.has_groups:
        cure = f"Pass {spelled('describe')} with the texts, the genes or the original table, for keywords or markers."
        steps.append(NextStep("The columns have no names.", cure))
    return steps or [
        NextStep("Some clusters do not stand.", "Rely on those whose border is a gap, or touching.")
    ]
