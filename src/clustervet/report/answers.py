"""The verdict, and the answers to the questions that a report sets out from."""

import math

from clustervet.clusterers import in_words
from clustervet.display import chance, counted, listed, percent
from clustervet.report import words
from clustervet.report.alternative import ALIKE
from clustervet.report.decision import Decision
from clustervet.report.evidence import Evidence
from clustervet.report.summary import Finding, Verdict
from clustervet.report.tables import Prose
from clustervet.report.words import opening

_WIDE = 100  # columns
_IN_HEADLINE, _HEADLINE_ROOM = 4, 80  # clusters named, and their characters


def verdict(e: Evidence, decision: Decision, findings: list[Finding]) -> Verdict:
    """The decision in words."""
    k, standing = e.partition.k, len(e.clusters_where("separated"))
    doubts = " ".join([f"{finding.title}." for finding in findings if finding.level == "warning"][:2])
    faults, verb = _faults(e, findings), "stands" if standing == 1 else "stand"
    stand = (
        f"{standing:,} of {k:,} clusters {verb}{faults}."
        if standing < k
        else f"{'Both' if k == 2 else f'All {k:,}'} clusters stand{faults}."
    )
    share = f"Those that stand hold {percent(e.support)} of the rows."
    unjudged = "The others have too few rows to judge." * bool(e.untested.any())
    one_cloud = (
        f"The {k:,} clusters may be arbitrary slices of one cloud."
        if k > 1
        else "The rows read as one cloud."
    )
    distinct = "A gap or thin region parts each from its neighbours, and none lumps plainly separate groups."
    segments, _, told = e.segmentation.verdict.partition(". ") if e.segmentation else ("", "", "")
    headline, detail = {
        "all noise": ("There are no clusters: every row is noise.", _structure(e, decision)),
        "no groups": ("No evidence of separated groups.", one_cloud),
        "overlap": (f"The {k:,} classes differ, but overlap.", "No gap or thin region parts them."),
        "one cluster": ("The data hold groups, but the labels make one cluster.", _structure(e, decision)),
        "category": ("The clusters follow a category that has little to do with the rest.", doubts),
        "failed": ("The clusters could not be judged.", f"A test failed. {doubts}"),
        "too few rows": ("The clusters could not be judged.", f"They have too few rows. {doubts}"),
        "cut": (f"{segments}.", told),
        "picture": ("The clusters cannot be tested in a picture.", "It makes islands even out of noise."),
        "misses the groups": (
            f"None of the {k:,} clusters stands{faults}."
            if e.merging and e.merging.k > 1
            else "The data hold groups, but these clusters do not follow them.",
            doubts,
        ),
        "distinct": (f"The {k:,} clusters are distinct groups.", distinct)
        if standing == k
        else (stand, f"{share} {unjudged}"),
        "in part": (stand, f"{share} {unjudged or doubts * (not faults)}"),
    }[decision.ground]
    if decision.ground == "distinct" and e.segmentation:
        headline, detail = f"{segments}.", f"{detail} {told}"
    close = f" This is a borderline case: the evidence of groups ({chance(e.pvalue)}) is near the line."
    return Verdict(
        decision.status,
        headline,
        (detail + close * decision.borderline).strip(),
        decision.support,
        decision.borderline,
    )


def _faults(e: Evidence, findings: list[Finding]) -> str:
    """What the headline says after the count of the clusters that stand."""
    warnings = [finding for finding in findings if finding.level == "warning"]
    codes, groups = {finding.code for finding in warnings}, e.joined
    if "joined" in codes and e.merging and not {*e.lumped} >= {name for group in groups for name in group}:
        named = [listed(group) for group in groups]
        if len(groups) > 2 or max(map(len, groups)) > _IN_HEADLINE or len("".join(named)) > _HEADLINE_ROOM:
            return f"; merging leaves {e.merging.k:,}"
        return f"; {named[0]} are one group" + "".join(f", as are {more}" for more in named[1:])
    if "hides_groups" in codes:
        few = len(e.lumped) <= _IN_HEADLINE and len(listed(e.lumped)) <= _HEADLINE_ROOM
        named_or_counted = words.clusters(e.lumped) if few else counted(len(e.lumped), "cluster")
        return f"; {named_or_counted} {'holds' if len(e.lumped) == 1 else 'hold'} several groups"
    return f"; {warnings[0].title[0].lower()}{warnings[0].title[1:]}" if warnings else ""


def scope(e: Evidence) -> str:
    """What was vetted, in one line."""
    shape = counted(e.rows, "row") + (f", {counted(e.columns, 'column')}" if e.columns else "")
    found = f" found by {in_words(e.method)}" if e.method and e.partition.k > 1 else ""
    noise = f", {percent(e.noise)} noise" if e.noise else ""
    return f"{shape}, {e.metric} distance; {counted(e.partition.k, 'cluster')}{found}{noise}."


def answers(e: Evidence, decision: Decision) -> Prose:
    asked = {
        "Are there groups at all?": _structure(e, decision),
        "How many?": _count(e, decision),
        "Do the clusters fit the data?": _fit(e, decision),
        "Do they match known classes?": _match(e),
        "Is another clustering better?": _alternative(e, decision),
        "What suits these data?": _method(e, decision),
    }
    return Prose({"question": list(asked), "answer": list(asked.values())})


def in_figures(e: Evidence) -> str:
    """The silhouette, and the match with known classes, in one line."""
    silhouette = (
        "undefined" if e.silhouette.reason else f"{'about ' * e.silhouette.estimated}{e.silhouette.value:.2f}"
    )
    rand = e.scores.get("adjusted_rand", math.nan)
    matched = (
        "" if math.isnan(rand) else f", and the adjusted Rand index against the known classes {rand:.2f}"
    )
    return f"The silhouette is {silhouette}{matched}."


def _structure(e: Evidence, decision: Decision) -> str:
    if e.picture:
        return "Not tested: a picture cannot tell."
    if e.tendency is None:
        return "The test for groups failed."
    if e.tendency.clustered:
        return f"The data hold separated groups ({chance(e.tendency.pvalue)})."
    if decision.has_groups:
        return f"Thin regions show between these clusters ({chance(e.pvalue)}), though a blind search would miss them."
    few = ", but so few rows could hardly show any" * (decision.has_groups is None)
    return f"No evidence of separated groups ({chance(e.pvalue)}){few}."


def _count(e: Evidence, decision: Decision) -> str:
    if decision.has_groups is False:
        return " ".join(
            ["One, as far as the data show.", *(e.segmentation.choice() if e.segmentation else ())]
        )
    if e.picture:
        return "Not tested."
    found = e.choice if e.choice and e.choice.k > 1 else None
    if e.is_clean:
        others = [level.k for level in found.levels if level.k != e.partition.k] if found else []
        return f"{e.partition.k:,} stand." + f" Other levels have {listed(others)} clusters." * bool(others)
    if found is None:
        return "Not known: a search without the labels finds no clustering to trust."
    others = [level.k for level in found.levels if level.k != found.k]
    merged = f"Merging leaves {e.merging.k:,}. " if e.merging else ""
    return (
        f"{merged}A search settles on {found.k}."
        + f" Other levels have {listed(others)} clusters." * bool(others)
    )


def _fit(e: Evidence, decision: Decision) -> str:
    if e.silhouette.reason:
        return f"The silhouette is undefined: {e.silhouette.reason}."
    text = f"The silhouette is {'about ' * e.silhouette.estimated}{e.silhouette.value:.2f} (0 is overlap, 1 far apart)"
    if e.scores.coverage < 1:
        text += f", on the {percent(e.scores.coverage)} of rows that are not noise"
    if (near := e.neighbourhood) and decision.has_groups is not False:
        share = opening("about " * near.estimated + percent(near.at_home))
        text += f". {share} of clustered rows lie among their own cluster"
    return text + "."


def _match(e: Evidence) -> str:
    if e.scores.contingency is None:
        return "No classes were given."
    value = e.scores.get("adjusted_rand", math.nan)
    if math.isnan(value):
        return "See the indices."
    word = (
        "Closely" if value >= 0.9 else "Largely" if value >= 0.5 else "Only partly" if value > 0.1 else "No"
    )
    scope = e.scores.scope_of("external")
    return f"{word}: the adjusted Rand index is {value:.2f} (0 is chance, 1 is a perfect match){scope}."


def _alternative(e: Evidence, decision: Decision) -> str:
    if decision.has_groups is False:
        return (
            "This is the most reproducible that was tried."
            if e.is_cut
            else "None can be, without groups to find."
        )
    if e.picture:
        return "Not tested."
    if (other := e.alternative) is None:
        return "This is the best that the search found." if e.choice else "Not known: the search failed."
    if "better_clustering" in decision.findings:
        return (
            f"Yes: {other.k} clusters by {in_words(other.method)} follow the gaps in the data more closely."
        )
    if other.is_merge and "joined" in decision.findings:
        return f"Yes: the {other.k} merged clusters. A search without the labels finds much the same."
    if other.k < 2:
        return "No: a search found none."
    if other.agreement >= ALIKE:
        return f"No: the best that a search found, {in_words(other.method)}, is much the same."
    differ = f"which differ (adjusted Rand {other.agreement:.2f})"
    return f"Not clearly. A search finds {other.k} clusters by {in_words(other.method)}, {differ}."


def _method(e: Evidence, decision: Decision) -> str:
    if e.metric in ("gower", "hamming", "jaccard", "haversine", "dtw", "precomputed"):
        return "Methods that need only distances, such as k-medoids, average linkage or HDBSCAN; not k-means."
    if e.sparse or (e.columns or 0) >= _WIDE:
        usual = (
            "cosine distance with k-means" if e.sparse or e.metric == "cosine" else "k-means or Ward's method"
        )
        return f"With so many columns, {usual}. Expect low silhouettes even for real groups."
    if "not_round" in decision.findings:
        return "The clusters are not round: HDBSCAN, DBSCAN or single linkage can follow them, and k-means cannot."
    mixed = f" To use {listed(e.context, 3)} too, take Gower's distance." if e.context else ""
    return (
        f"For numbers on one scale: k-means or Gaussian mixtures if groups are round, HDBSCAN if not.{mixed}"
    )
