"""From the evidence to the status and the codes of the findings. Nothing here is worded, and no wording decides."""

import math
from dataclasses import dataclass
from typing import Literal

from clustervet.evidence import is_borderline
from clustervet.report.evidence import Evidence
from clustervet.report.registry import Level, Registry

Status = Literal["supported", "doubtful", "unsupported", "untested"]

NEARLY_ALL = 0.9  # of the clustered rows
FEWEST_TESTED = 30  # below this, to find no groups means little
_SHOWS_A_GAP = 10  # sampled rows of a cluster: with as many, plain groups would have been found

FINDINGS = Registry[Evidence]()  # filled by report/findings.py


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
    if not has_groups and (e.tendency is None or e.rows < FEWEST_TESTED or is_untested(e, _SHOWS_A_GAP)):
        has_groups = None
    findings = FINDINGS.levels(e, has_groups)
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
    if has_groups is None or is_untested(e):
        return "untested", "failed" if e.separation is None or e.tendency is None else "too few rows"
    if not e.support and e.joined:
        return ("doubtful", "overlap") if e.overlapping else ("unsupported", "misses the groups")
    if e.support >= NEARLY_ALL * e.partition.coverage and not warned:
        return "supported", "distinct"
    return "doubtful", "in part"


def is_untested(e: Evidence, below: float = math.inf) -> bool:
    """Whether nearly all rows are in clusters that could not be judged, and had fewer sampled rows than `below`."""
    if e.separation is None:
        return True
    mass, small = e.partition.mass, e.partition.sizes * e.separation.rows / e.rows < below
    return bool(e.partition.k > 1 and mass[e.untested & small].sum() >= NEARLY_ALL * mass.sum())
