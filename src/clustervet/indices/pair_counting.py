"""Agreement with known classes over pairs of rows.

f11 pairs share class and cluster, f10 only a class, f01 only a cluster, f00 neither. The counts are Python
integers, so their products cannot overflow.
"""

import math

from clustervet.errors import Undefined
from clustervet.indices.registry import SHARE, SIGNED, TEXTBOOK, index, ratio
from clustervet.summaries.contingency import PairCounts

_NO_PAIRS = "no two rows share a class or a cluster"
_TRIVIAL = "the classes or the clusters are one group, or all single rows"


@index("higher", SIGNED, citation="Hubert and Arabie 1985")
def adjusted_rand(pair_counts: PairCounts) -> float:
    """Agreement over pairs, corrected for chance: 0 for random labels, 1 for the same groups.

    2 (f11 f00 - f10 f01) / ((f11 + f10) (f10 + f00) + (f11 + f01) (f01 + f00)).
    """
    f11, f10, f01, f00 = pair_counts
    if not f10 and not f01:
        return 1.0
    return 2 * (f11 * f00 - f10 * f01) / ((f11 + f10) * (f10 + f00) + (f11 + f01) * (f01 + f00))


@index("higher", SHARE, citation="Rand 1971")
def rand(pair_counts: PairCounts) -> float:
    """The share of pairs treated alike. With many groups it is near 1 even by chance.

    (f11 + f00) / all pairs.
    """
    return ratio(pair_counts.f11 + pair_counts.f00, sum(pair_counts), "there is only one row")


@index("higher", SHARE, citation="Jaccard 1901")
def jaccard(pair_counts: PairCounts) -> float:
    """Of the pairs that share a class or a cluster, those that share both.

    f11 / (f11 + f10 + f01).
    """
    f11, f10, f01, _ = pair_counts
    return ratio(f11, f11 + f10 + f01, _NO_PAIRS)


@index("higher", SHARE, citation=TEXTBOOK)
def pair_precision(pair_counts: PairCounts) -> float:
    """Of the pairs that share a cluster, those that share a class.

    f11 / (f11 + f01).
    """
    return ratio(pair_counts.f11, pair_counts.f11 + pair_counts.f01, "no two rows share a cluster")


@index("higher", SHARE, citation=TEXTBOOK)
def pair_recall(pair_counts: PairCounts) -> float:
    """Of the pairs that share a class, those that share a cluster.

    f11 / (f11 + f10).
    """
    return ratio(pair_counts.f11, pair_counts.f11 + pair_counts.f10, "no two rows share a class")


@index("higher", SHARE, citation=TEXTBOOK)
def pair_f(pair_counts: PairCounts) -> float:
    """The harmonic mean of pair precision and recall.

    2 f11 / (2 f11 + f10 + f01).
    """
    f11, f10, f01, _ = pair_counts
    return ratio(2 * f11, 2 * f11 + f10 + f01, _NO_PAIRS)


@index("higher", SHARE, citation="Fowlkes and Mallows 1983")
def fowlkes_mallows(pair_counts: PairCounts) -> float:
    """The geometric mean of pair precision and recall.

    f11 / sqrt((f11 + f10) (f11 + f01)).
    """
    return math.sqrt(pair_precision(pair_counts) * pair_recall(pair_counts))


@index("higher", SIGNED, citation="Hubert and Arabie 1985")
def hubert_gamma(pair_counts: PairCounts) -> float:
    """The correlation, over pairs, of sharing a class with sharing a cluster.

    (f11 f00 - f10 f01) / sqrt((f11 + f10) (f11 + f01) (f00 + f10) (f00 + f01)).
    """
    f11, f10, f01, f00 = pair_counts
    margins = (f11 + f10) * (f11 + f01) * (f00 + f10) * (f00 + f01)
    if not margins:
        raise Undefined(_TRIVIAL)
    return (f11 * f00 - f10 * f01) / math.sqrt(margins)


@index("higher", SIGNED, citation="Yule 1900")
def yules_q(pair_counts: PairCounts) -> float:
    """The odds that pairs are treated alike, scaled. It is 1 when one grouping only splits the other.

    (f11 f00 - f10 f01) / (f11 f00 + f10 f01).
    """
    f11, f10, f01, f00 = pair_counts
    return 2 * ratio(f11 * f00, f11 * f00 + f10 * f01, _TRIVIAL) - 1
