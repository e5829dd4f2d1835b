"""Indices of the distances between rows, under any metric."""

import math
from collections.abc import Sequence

import numpy as np

from clustervet.arrays import Floats
from clustervet.errors import Undefined
from clustervet.indices.registry import (
    ALL_EQUAL,
    EQUIDISTANT,
    POSITIVE,
    SHARE,
    SIGNED,
    TEXTBOOK,
    Estimate,
    index,
    ratio,
)
from clustervet.inputs.partition import Partition
from clustervet.summaries.pairs import PairSums
from clustervet.summaries.ranks import Ranks


@index("higher", SIGNED, citation="Rousseeuw 1987")
def silhouette(silhouette_means: Floats, partition: Partition) -> float:
    """How much nearer rows are to their own cluster than to the next. It favours round clusters.

    The mean of (b - a) / max(a, b), where a is a row's mean distance to the rest of its cluster and b its least
    mean distance to another cluster. A one-row cluster scores 0.
    """
    return float((silhouette_means * partition.mass).sum() / partition.mass.sum())


@index("higher", POSITIVE, citation="Dunn 1974")
def dunn(pairs: PairSums) -> float:
    """The narrowest gap against the widest cluster. One stray row can decide it.

    The least distance between rows of different clusters, over the greatest within a cluster.
    """
    return ratio(pairs.gaps.min(), pairs.diameters.max(), "two clusters are one point")


@index("lower", SIGNED, citation=TEXTBOOK)
def incidence_correlation(pairs: PairSums) -> float:
    """Whether rows that share a cluster are the close ones. Negative is good.

    The Pearson correlation, over pairs, of the distance with 1 for the same cluster and 0 otherwise.
    """
    inside, outside = pairs.within_pairs.sum(), pairs.outward_pairs.sum()
    count = inside + outside
    mean = (pairs.within.sum() + pairs.outward.sum()) / count
    variance = pairs.squares / count - mean**2
    if variance <= 1e-13 * mean**2:
        raise Undefined(EQUIDISTANT)
    gap = pairs.within.sum() / inside - pairs.outward.sum() / outside
    return float(gap * math.sqrt(inside * outside / variance) / count)


@index("lower", POSITIVE, citation="McClain and Rao 1975")
def mcclain_rao(pairs: PairSums) -> float:
    """Distances within clusters against those between them. Near 1, the clusters are no better than chance.

    The mean distance within clusters over the mean distance between them.
    """
    within, outward = (
        pairs.within.sum() / pairs.within_pairs.sum(),
        pairs.outward.sum() / pairs.outward_pairs.sum(),
    )
    return ratio(within, outward, ALL_EQUAL)


@index("lower", POSITIVE, unit="distance", contrast=False, citation=TEXTBOOK)
def graph_cohesion(pairs: PairSums, partition: Partition) -> float:
    """How far rows lie from the others in their cluster. Under squared distances it is twice sse.

    I1: the sum of W_kk / n_k, where W_kj sums the distances from each row of cluster k to each row of j.
    """
    return float((pairs.within / partition.mass).sum())


@index("higher", POSITIVE, citation=TEXTBOOK)
def graph_separation(pairs: PairSums) -> float:
    """Each cluster's distances outward against those within it. A cluster of equal rows makes it infinite.

    G1: the sum over clusters k of (the sum of W_kj over other clusters j) / W_kk.
    """
    return sum(ratio(out, within, ALL_EQUAL) for out, within in zip(pairs.outward, pairs.within, strict=True))


@index("lower", SHARE, default=False, citation="Hubert and Levin 1976")
def c_index(ranks: list[Ranks]) -> float | Estimate:
    """How near the distances within clusters come to being the least of all.

    (S - S_min) / (S_max - S_min), where S sums the distances within clusters, and S_min and S_max as many of the
    least and the greatest distances. Estimated beyond 8,192 rows.
    """
    return pooled([ratio(r.within - r.least, r.greatest - r.least, EQUIDISTANT) for r in ranks])


@index("higher", SIGNED, default=False, citation="Baker and Hubert 1975")
def goodman_kruskal_gamma(ranks: list[Ranks]) -> float | Estimate:
    """How often a distance within a cluster is less than one between clusters.

    (s+ - s-) / (s+ + s-) over all such comparisons, ties aside. Estimated beyond 8,192 rows.
    """
    return pooled([2 * ratio(r.concordant, r.concordant + r.discordant, EQUIDISTANT) - 1 for r in ranks])


def pooled(samples: Sequence[float] | Floats) -> float | Estimate:
    """The mean of independent samples' values, with Student's interval. A single value is exact."""
    if len(samples) == 1:
        return float(samples[0])
    from scipy.special import stdtrit

    mean = float(np.mean(samples))
    margin = stdtrit(len(samples) - 1, 0.975) * np.std(samples, ddof=1) / math.sqrt(len(samples))
    return Estimate(mean, mean - margin, mean + margin)
