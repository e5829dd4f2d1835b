"""Indices of soft memberships. u_ik is the share of row i in cluster k."""

import numpy as np

from clustervet.arrays import Floats
from clustervet.errors import Undefined
from clustervet.indices.registry import ALL_EQUAL, POSITIVE, SHARE, SIGNED, SUMS_OF_SQUARES, index, ratio
from clustervet.inputs.memberships import Memberships
from clustervet.inputs.partition import Partition
from clustervet.summaries.fuzzy import Certainty, FuzzyScatter
from clustervet.summaries.silhouettes import Silhouettes


@index("higher", SIGNED, citation="Campello and Hruschka 2006")
def fuzzy_silhouette(certainty: Certainty, silhouettes: Silhouettes, partition: Partition) -> float:
    """The silhouette, in which rows that lie between two clusters count for less.

    The mean of the rows' silhouettes in their likeliest clusters, weighted by the gap between their two greatest u_ik.
    """
    if not (weight := partition.totals(certainty.margin).sum()):
        raise Undefined("every row is tied between two clusters")
    if not ((silhouettes.within > 0).any() or (silhouettes.between > 0).any()):
        raise Undefined(ALL_EQUAL)
    return float(partition.totals(certainty.margin * silhouettes.values).sum() / weight)


@index("higher", SHARE, contrast=False, citation="Bezdek 1974")
def partition_coefficient(memberships: Memberships, partition: Partition) -> float:
    """How crisp the memberships are, from 1 / k for even shares to 1. It does not look at the data.

    The mean over rows of the sum of u_ik^2.
    """
    return _mean(np.einsum("ij,ij->i", memberships.shares, memberships.shares), partition)


@index("higher", SHARE, contrast=False, citation="Dave 1996")
def modified_partition_coefficient(memberships: Memberships, partition: Partition) -> float:
    """The partition coefficient on a scale from 0 to 1 at any k.

    (k partition_coefficient - 1) / (k - 1).
    """
    k = len(memberships.names)
    return (k * partition_coefficient(memberships, partition) - 1) / (k - 1)


@index("lower", POSITIVE, contrast=False, citation="Bezdek 1975")
def partition_entropy(memberships: Memberships, partition: Partition) -> float:
    """How vague the memberships are, in nats, from 0 to log k for even shares. It does not look at the data.

    The mean over rows of the sum of -u_ik log u_ik.
    """
    shares = memberships.shares
    return _mean(-np.einsum("ij,ij->i", shares, np.log(shares + (shares == 0))), partition)


@index("lower", POSITIVE, metrics=SUMS_OF_SQUARES, contrast=False, citation="Xie and Beni 1991")
def xie_beni(fuzzy_scatter: FuzzyScatter, partition: Partition) -> float:
    """Fuzzy spread within clusters against the gap between the two closest centres.

    (The sum of u_ik^2 d(x_i, c_k)^2) / (n (least distance between centres)^2), with centres weighted by u_ik^2.
    """
    return ratio(fuzzy_scatter.sse / partition.mass.sum(), fuzzy_scatter.least_gap, ALL_EQUAL)


def _mean(by_row: Floats, partition: Partition) -> float:
    return float(partition.totals(by_row).sum() / partition.mass.sum())
