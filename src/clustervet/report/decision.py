"""From the evidence to the status and the codes of the findings. Nothing here is worded, and no wording decides."""

import math
from dataclasses import dataclass
from typing import Literal

from clustervet.evidence import is_borderline
from clustervet.report.evidence import Evidence

Status = Literal["supported", "doubtful", "unsupported", "untested"]
Level = Literal["warning", "note"]

UNSTABLE = 0.6  # mean Jaccard overlap
NEARLY_ALL = 0.9  # of the clustered rows
FEWEST_TESTED = 30  # below this, to find no groups means little
_SHOWS_A_GAP = 10  # sampled rows of a cluster: with as many, plain groups would have been found
MUCH_NOISE = 0.2
_CLEAR_LEAD = 0.1  # nats of merit
_WEAK_MATCH = 0.5  # adjusted Rand
_MANY_STRAYS = 0.05
_WRONGED, _AT_HOME = 0.05, 0.95


@dataclass(frozen=True)
class Decision:
    """The status, the `ground` for it, and each finding's level by its code.

    `has_groups` is None where there were too few rows to tell, or the test failed.
    """

    status: Status
    ground: str
    support: float
    has_groups: bool | None
    borderline: bool
    findings: dict[str, Level]


def decide(e: Evidence) -> Decision:
    has_groups: bool | None = e.has_groups
    if not has_groups and (e.tendency is None or e.rows < FEWEST_TESTED or _is_untested(e, _SHOWS_A_GAP)):
        has_groups = None
    findings = _findings(e, has_groups)
    status, ground = _status(e, has_groups, "warning" in findings.values())
    borderline = has_groups is not None and is_borderline(e.pvalue)
    return Decision(status, ground, e.support, has_groups, borderline, findings)


def _status(e: Evidence, has_groups: bool | None, warned: bool) -> tuple[Status, str]:
    k = e.partition.k
    if e.picture:
        return "untested", "picture"
    if not k:
        return "unsupported", "all noise"
    if e.is_cut:
        return "doubtful" if has_groups else "untested" if has_groups is None else "unsupported", "cut"
    if has_groups is False:
        return ("doubtful", "overlap") if e.overlapping else ("unsupported", "no groups")
    if k == 1 and has_groups:
        return "unsupported", "one cluster"
    if e.is_split_by_category:
        return "doubtful" if e.is_own_pick else "unsupported", "category"
    if has_groups is None or _is_untested(e):
        return "untested", "failed" if e.separation is None or e.tendency is None else "too few rows"
    if not e.support and e.joined:
        return ("doubtful", "overlap") if e.overlapping else ("unsupported", "misses the groups")
    if e.support >= NEARLY_ALL * e.partition.coverage and not warned:
        return "supported", "distinct"
    return "doubtful", "in part"


def _is_untested(e: Evidence, below: float = math.inf) -> bool:
    """Whether nearly all rows are in clusters that could not be judged, and had fewer sampled rows than `below`."""
    if e.separation is None:
        return True
    mass, small = e.partition.mass, e.partition.sizes * e.separation.rows / e.rows < below
    return bool(e.partition.k > 1 and mass[e.untested & small].sum() >= NEARLY_ALL * mass.sum())


def _findings(e: Evidence, has_groups: bool | None) -> dict[str, Level]:
    """Where there are no groups, how the clusters fall short of them is beside the point."""
    near, judged, several = e.neighbourhood, has_groups is not False and not e.picture, e.partition.k > 1
    warnings = {
        "picture": e.picture,
        "no_groups": has_groups is False,
        "dominant_column": e.dominance,
        "restates_category": e.restatement
        and (e.is_split_by_category or (e.restatement.feature and not e.is_clean)),
        "joined": judged and e.joined and not (e.is_split_by_category or e.is_cut),
        "hides_groups": judged and e.lumped and not e.is_own_pick,
        "better_clustering": has_groups and _has_better(e),
        "unstable": judged and e.stability and (e.clusters["stability"] < UNSTABLE).any(),
        "misplaced_rows": judged and near and near.lost >= _MANY_STRAYS,
        "much_noise": e.partition.k and e.noise >= MUCH_NOISE,
    }
    notes = {
        "outliers": e.outliers,
        "skewed": e.skew and not e.is_clean,
        "restates_category": e.restatement,
        "hides_groups": has_groups and e.clusters_where("hides_groups"),
        "misplaced_rows": judged and near and near.strays >= _MANY_STRAYS,
        "too_few_rows": judged and several and e.separation and e.untested.any(),
        "not_round": judged and _is_misshapen(e),
        "classes_differ": e.scores.get("adjusted_rand", 1.0) < _WEAK_MATCH,
        "heavy_categories": (e.category_share or 0) > 0.5 and not (e.is_clean or e.is_split_by_category),
        "metric": e.sparse and e.metric in ("euclidean", "sqeuclidean", "manhattan"),
        "failed": e.failures,
    }
    found: dict[str, Level] = {code: "warning" for code, applies in warnings.items() if applies}
    return found | {code: "note" for code, applies in notes.items() if applies and code not in found}


def _has_better(e: Evidence) -> bool:
    """Against clusters that show no fault, only a further group among the noise counts: the rest is a finer level."""
    if not (other := e.alternative) or e.is_split_by_category or _is_untested(e):
        return False
    own = max(other.own_merit, 0)
    if e.joined or e.lumped or e.partition.k < 2:
        return other.merit > own + _CLEAR_LEAD
    hidden = e.clusters_where("hides_groups")
    return (
        bool(e.noise and not hidden and other.k > e.partition.k)
        and other.merit > own / e.partition.coverage**2 + _CLEAR_LEAD
    )


def _is_misshapen(e: Evidence) -> bool:
    """Whether the silhouette marks down many rows that lie well within clusters that stand."""
    near = e.neighbourhood
    sound = e.support and not e.joined and not e.outliers
    return bool(near and sound and near.at_home >= _AT_HOME and near.wronged >= _WRONGED)
