"""Indices of the spread around cluster centres. They take time linear in the rows."""

import math

import numpy as np

from clustervet.arrays import Floats
from clustervet.errors import Undefined
from clustervet.indices.registry import (
    ALL_EQUAL,
    EUCLIDEAN,
    POSITIVE,
    SUMS_OF_SQUARES,
    TEXTBOOK,
    WITH_CENTRES,
    index,
    ratio,
)
from clustervet.inputs.partition import Partition
from clustervet.spaces import Space
from clustervet.summaries.scatter import CentreGaps, Scatter


@index("lower", POSITIVE, metrics=SUMS_OF_SQUARES, unit="squared", contrast=False, citation=TEXTBOOK)
def sse(scatter: Scatter) -> float:
    """Spread within clusters. It falls as clusters are added, so compare it only at one k.

    The sum of squared distances from rows to their cluster's centre.
    """
    return float(scatter.sse.sum())


@index("higher", POSITIVE, metrics=SUMS_OF_SQUARES, unit="squared", contrast=False, citation=TEXTBOOK)
def ssb(scatter: Scatter) -> float:
    """Spread between clusters. It rises as clusters are added.

    The sum of each cluster's size times the squared distance from its centre to the overall centre.
    """
    return float(scatter.ssb.sum())


@index(None, POSITIVE, metrics=SUMS_OF_SQUARES, unit="squared", contrast=False, citation=TEXTBOOK)
def tss(scatter: Scatter) -> float:
    """All the spread in the data: sse + ssb.

    The sum of squared distances from rows to the overall centre.
    """
    return float(scatter.tss.sum())


@index("higher", POSITIVE, metrics=SUMS_OF_SQUARES, citation="Calinski and Harabasz 1974")
def calinski_harabasz(scatter: Scatter, partition: Partition) -> float:
    """Spread between clusters against spread within them. It favours round clusters of like size.

    (ssb / (k - 1)) / (sse / (n - k)).
    """
    return ratio(ssb(scatter) / (partition.k - 1), sse(scatter) / (partition.copies - partition.k), ALL_EQUAL)


@index("lower", POSITIVE, metrics=EUCLIDEAN, citation="Davies and Bouldin 1979")
def davies_bouldin(scatter: Scatter, centre_gaps: CentreGaps) -> float:
    """How much each cluster overlaps its worst neighbour. Below 1, clusters are narrower than their spacing.

    The mean over clusters i of the greatest (s_i + s_j) / d(c_i, c_j), where s is the mean distance to the centre.
    """
    if not tss(scatter):
        raise Undefined(ALL_EQUAL)
    return float(centre_gaps.overlap.mean())


@index("lower", POSITIVE, metrics=SUMS_OF_SQUARES, citation="Ray and Turi 1999")
def ray_turi(scatter: Scatter, centre_gaps: CentreGaps) -> float:
    """Spread within clusters against the gap between the two closest centres.

    (sse / n) / (least distance between centres)^2.
    """
    return ratio(
        sse(scatter) / scatter.mass.sum(), centre_gaps.least.min() ** 2, "two clusters are one point"
    )


@index(
    "higher", POSITIVE, metrics=EUCLIDEAN, unit="squared", citation="Pakhira, Bandyopadhyay and Maulik 2004"
)
def pbm(scatter: Scatter, centre_gaps: CentreGaps) -> float:
    """Compact, distant clusters, with a penalty for their number.

    ((1 / k) (sum of d(x, c) / sum of d(x, c_k)) (greatest distance between centres))^2.
    """
    gain = ratio(scatter.total_spread.sum(), scatter.spread.sum(), ALL_EQUAL)
    return float(gain * centre_gaps.greatest.max() / len(scatter.mass)) ** 2


@index("lower", POSITIVE, metrics=WITH_CENTRES, unit="distance", contrast=False, citation=TEXTBOOK)
def prototype_cohesion(scatter: Scatter, space: Space) -> float:
    """How far rows lie from their cluster's centre, in the metric given.

    I2: the sum of d(x, c_k).
    """
    return float(cohesion_of_clusters(scatter, space).sum())


@index("higher", POSITIVE, metrics=WITH_CENTRES, unit="distance", contrast=False, citation=TEXTBOOK)
def prototype_separation(scatter: Scatter, space: Space) -> float:
    """How far the centres lie from the overall centre, in the metric given.

    E1: the sum of n_k d(c_k, c).
    """
    return float((scatter.mass * separation_of_clusters(scatter, space)).sum())


def cohesion_of_clusters(scatter: Scatter, space: Space) -> Floats:
    if space.metric in SUMS_OF_SQUARES:
        return scatter.spread if space.metric == "euclidean" else scatter.sse
    # The mean cosine to the mean direction is that mean's length L, and sse = n (1 - L^2) / 2.
    return 2 * scatter.sse / (1 + math.sqrt(2) * scatter.centres.lengths[:-1])


def separation_of_clusters(scatter: Scatter, space: Space) -> Floats:
    if space.metric in SUMS_OF_SQUARES:
        return np.sqrt(scatter.offsets) if space.metric == "euclidean" else scatter.offsets
    lengths, overall = scatter.centres.lengths[:-1], scatter.centres.lengths[-1]
    if min(lengths.min(), overall) < 1e-12:
        raise Undefined("the rows' directions cancel, so a centre has none")
    return np.asarray(np.maximum(scatter.offsets - (lengths - overall) ** 2, 0) / (2 * lengths * overall))
