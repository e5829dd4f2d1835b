"""The columns of the per-cluster table."""

import numpy as np

from clustervet.arrays import Array, Floats
from clustervet.indices.centroid import cohesion_of_clusters, separation_of_clusters
from clustervet.indices.density import validity_of_clusters
from clustervet.indices.registry import EUCLIDEAN, SUMS_OF_SQUARES, WITH_CENTRES, column
from clustervet.inputs.partition import Partition
from clustervet.summaries.communities import Communities
from clustervet.summaries.fuzzy import Certainty
from clustervet.summaries.pairs import PairSums
from clustervet.summaries.scatter import CentreGaps, Scatter
from clustervet.summaries.silhouettes import Silhouettes


@column("silhouette")
def mean_silhouette(silhouette_means: Floats) -> Floats:
    return silhouette_means


@column("nearest")
def nearest_cluster(silhouettes: Silhouettes, partition: Partition) -> Array:
    """The cluster that is the nearest other for most of the members. Of two such, the closer."""
    rows, k = np.flatnonzero(silhouettes.nearest >= 0), partition.k
    pairs, votes = partition.codes[rows] * k + silhouettes.nearest[rows], partition.row_weights[rows]
    pairs, slots = (np.arange(k * k), pairs) if k * k <= len(rows) else np.unique(pairs, return_inverse=True)
    support, distance = (
        np.bincount(slots, w, len(pairs)) for w in (votes, votes * silhouettes.between[rows])
    )
    ranked = pairs[np.lexsort((distance, -support, pairs // k))]
    return np.asarray(partition.names[ranked[(ranked // k).searchsorted(np.arange(k))] % k])


@column("sse", metrics=SUMS_OF_SQUARES, unit="squared", contrast=False)
def sse(scatter: Scatter) -> Floats:
    return scatter.sse


@column("mean_sse", metrics=SUMS_OF_SQUARES, unit="squared", contrast=False)
def mean_sse(scatter: Scatter) -> Floats:
    return scatter.sse / scatter.mass


@column("ssb", metrics=SUMS_OF_SQUARES, unit="squared", contrast=False)
def ssb(scatter: Scatter) -> Floats:
    return scatter.ssb


@column("diameter", unit="distance", contrast=False)
def diameter(pairs: PairSums) -> Floats:
    return pairs.diameters


@column("mean_distance", unit="distance", contrast=False)
def mean_distance(pairs: PairSums) -> Floats:
    """Between two different members; NaN for a one-row cluster."""
    return pairs.within / np.where(pairs.within_pairs > 0, pairs.within_pairs, np.nan)


@column("gap", unit="distance")
def gap(pairs: PairSums) -> Floats:
    """The least distance from a member to another cluster's."""
    return pairs.gaps


@column("davies_bouldin", metrics=EUCLIDEAN)
def worst_overlap(centre_gaps: CentreGaps) -> Floats:
    return centre_gaps.overlap


@column("graph_cohesion", unit="distance", contrast=False)
def distances_within(pairs: PairSums) -> Floats:
    return pairs.within


@column("graph_separation", unit="distance")
def distances_outward(pairs: PairSums) -> Floats:
    return pairs.outward


column("prototype_cohesion", metrics=WITH_CENTRES, unit="distance", contrast=False)(cohesion_of_clusters)
column("prototype_separation", metrics=WITH_CENTRES, unit="distance", contrast=False)(separation_of_clusters)
column("dbcv", weighted=False)(validity_of_clusters)


@column("connectivity", weighted=False)
def connectivity(strangers: Floats, partition: Partition) -> Floats:
    return partition.totals(strangers)


@column("membership", contrast=False)
def mean_membership(certainty: Certainty, partition: Partition) -> Floats:
    """Of the rows whose likeliest cluster it is."""
    return partition.totals(certainty.highest) / partition.mass


@column("modularity", contrast=False)
def share_of_modularity(communities: Communities) -> Floats:
    return communities.modularities


@column("conductance", contrast=False)
def conductance(communities: Communities) -> Floats:
    return communities.conductances


@column("coverage", contrast=False)
def share_of_edges(communities: Communities) -> Floats:
    """The share of all the edges that lie inside it."""
    return communities.volume - communities.cut
