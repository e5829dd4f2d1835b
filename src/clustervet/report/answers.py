"""The verdict, and the answers to the questions that a report sets out from."""

import math

from clustervet.display import counted
from clustervet.report.evidence import Evidence
from clustervet.report.summary import Finding, Prose, Verdict
from clustervet.report.words import chance, listed, opening, percent

_WIDE = 100  # columns
_FEW = 0.05  # of the rows


def verdict(e: Evidence, findings: list[Finding]) -> Verdict:
    """Supported only if gaps were shown around the clusters, and nothing puts them in doubt."""
    k, separated = e.partition.k, len(e.separated)
    doubts = " ".join([f"{finding.title}." for finding in findings if finding.level == "warning"][:2])
    if not k:
        return Verdict("unsupported", "There are no clusters: every row is noise.", _structure(e))
    if e.has_groups is False:
        slices = f"The {k:,} clusters may be arbitrary slices of one cloud."
        return Verdict(
            "unsupported",
            "No evidence of separated groups.",
            slices if k > 1 else "The rows read as one cloud.",
        )
    if k == 1 and e.has_groups:
        return Verdict("unsupported", "The data hold groups, but the labels make one cluster.", _structure(e))
    if e.is_split_by_category:
        return Verdict(
            "unsupported", "The clusters follow a category that has little to do with the rest.", doubts
        )
    if e.unclear.all():
        why = "The test of their separation failed." if e.separation is None else "There are too few rows."
        return Verdict("untested", "The clusters could not be judged.", f"{why} {doubts}".strip())
    if e.joined and len(e.joined[0]) == k:
        return Verdict(
            "unsupported", "The data hold groups, but no gap shows between these clusters.", doubts
        )
    parted = (
        f"{separated:,} of the {k:,} clusters {'is' if separated == 1 else 'are'} parted from all neighbours."
    )
    if e.joined or e.clusters_where("hides_groups"):
        return Verdict("doubtful", "These clusters follow the data's groups only in part.", doubts)
    if doubts:
        headline = f"The {k:,} clusters are separated, but need a second look." if separated == k else parted
        return Verdict("doubtful", headline, doubts)
    if separated < k:
        nearly_all = e.partition.sizes[e.unclear].sum() <= _FEW * e.rows
        return Verdict(
            "supported" if nearly_all else "doubtful", parted, "The others have too few rows to judge."
        )
    detail = "A gap or thin region parts each from its neighbours, and none was found to hide further groups."
    return Verdict("supported", f"The {k:,} clusters are distinct groups.", detail)


def scope(e: Evidence) -> str:
    """What was vetted, in one line."""
    shape = counted(e.rows, "row") + (f", {counted(e.columns, 'column')}" if e.columns else "")
    found = f" found by {e.method}" if e.method and e.partition.k > 1 else ""
    noise = f", {percent(e.noise)} noise" if e.noise else ""
    return f"{shape}, {e.metric} distance; {counted(e.partition.k, 'cluster')}{found}{noise}."


def answers(e: Evidence) -> Prose:
    asked = {
        "Are there groups at all?": _structure(e),
        "How many?": _count(e),
        "Do the clusters fit the data?": _fit(e),
        "Do they match known classes?": _match(e),
        "Is another clustering better?": _rival(e),
        "What suits these data?": _method(e),
    }
    return Prose({"question": list(asked), "answer": list(asked.values())})


def _structure(e: Evidence) -> str:
    if e.tendency is None:
        return "The test for groups failed."
    if e.tendency.clustered:
        return f"The data hold separated groups ({chance(e.tendency.pvalue)})."
    if e.has_groups:
        return f"Gaps show between these clusters, though a blind search found none ({chance(e.tendency.pvalue)})."
    few = ", but so few rows could hardly show any" * (e.has_groups is None)
    return f"No evidence of separated groups ({chance(e.tendency.pvalue)}){few}."


def _count(e: Evidence) -> str:
    if e.has_groups is False:
        return "One, as far as the data show."
    if e.is_clean:
        other = (
            f" A search, without the labels, settles on {e.choice.k}."
            if e.choice and e.choice.k != e.partition.k
            else ""
        )
        return f"{e.partition.k:,}: each cluster is separated, and none hides another.{other}"
    if e.choice is None:
        return "Not known: there was no search."
    others = [k for k in e.choice.elbows if k != e.choice.k]
    bends = f" The spread within clusters also bends at {listed(others)}." if others else ""
    return f"A search over algorithms and numbers of clusters settles on {e.choice.k}.{bends}"


def _fit(e: Evidence) -> str:
    if e.silhouette.reason:
        return f"The silhouette is undefined: {e.silhouette.reason}."
    text = f"The silhouette is {'about ' * e.silhouette.estimated}{e.silhouette.value:.2f} (0 is overlap, 1 far apart)"
    if e.scores.coverage < 1:
        text += f", on the {percent(e.scores.coverage)} of rows that are not noise"
    if (near := e.neighbourhood) and e.has_groups is not False:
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
    return f"{word}: the adjusted Rand index is {value:.2f} (0 is chance, 1 is a perfect match)."


def _rival(e: Evidence) -> str:
    if e.has_groups is False:
        return "None can be, without groups to find."
    if (rival := e.rival) is None:
        return (
            "This is the best that the search found."
            if e.choice
            else "None was sought." + " This one shows no fault." * e.is_clean
        )
    if e.has_better:
        return f"Yes: {rival.k} clusters by {rival.method} follow the gaps in the data more closely."
    if rival.is_alike:
        return f"No: the best that a search found, {rival.method}, is much the same."
    return f"Not clearly. The best that a search found, {rival.method}, differs (adjusted Rand {rival.agreement:.2f})."


def _method(e: Evidence) -> str:
    if e.metric in ("gower", "hamming", "jaccard", "precomputed"):
        return "Methods that need only distances, such as k-medoids, average linkage or HDBSCAN; not k-means."
    if e.sparse or (e.columns or 0) >= _WIDE:
        usual = (
            "cosine distance with k-means" if e.sparse or e.metric == "cosine" else "k-means or Ward's method"
        )
        return f"With so many columns, {usual}. Expect low silhouettes even for real groups."
    if e.is_misshapen:
        return "The clusters are not round: HDBSCAN, DBSCAN or single linkage can follow them, and k-means cannot."
    mixed = f" To use {listed(e.context, 3)} too, take Gower's distance." if e.context else ""
    return (
        f"For numbers on one scale: k-means or Gaussian mixtures if groups are round, HDBSCAN if not.{mixed}"
    )
