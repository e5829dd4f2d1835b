"""The one measure of a boundary between two clusters, and what follows from it.

`measures` describes a boundary and `model` weighs that. A `Judge` assesses all the boundaries of a clustering, which
gives its merit, its clusters' grades and its evidence of groups. `mending` merges and splits by the same measure.
"""

from clustervet.evidence.assessment import Assessment, Grade
from clustervet.evidence.judge import Judge
from clustervet.evidence.mending import Subgroups, mended, merged, settled, subgroups
from clustervet.evidence.mingling import mingles
from clustervet.evidence.model import LEVEL, MARGIN, SMALLEST_PVALUE, is_borderline

__all__ = [
    "LEVEL",
    "MARGIN",
    "SMALLEST_PVALUE",
    "Assessment",
    "Grade",
    "Judge",
    "Subgroups",
    "is_borderline",
    "mended",
    "merged",
    "mingles",
    "settled",
    "subgroups",
]
