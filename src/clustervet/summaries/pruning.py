"""The exact Euclidean silhouette without the clusters that provably cannot be a row's nearest.

Each row is summed against its own cluster and the likeliest other. The rest are visited only where a lower
bound on their mean distance falls below the best so far.
"""

import numpy as np

from clustervet.arrays import Ints
from clustervet.inputs.partition import Partition
from clustervet.kernels.distances import EUCLIDEAN
from clustervet.runtime.blocks import in_order, slices
from clustervet.runtime.libraries import single_blas_thread
from clustervet.spaces import Space
from clustervet.summaries.distance_sums import DistanceSums
from clustervet.summaries.shapes import Shapes
from clustervet.summaries.sweep import Block, rectangle, sweep, triangle

_PROBE_ROWS, _FEWEST_ROWS = 256, 2000
_MOST_VISITS = 16  # clusters a row, which keeps the lists of visits linear in the rows


def pruned_sweep(space: Space, distance_sums: DistanceSums, sample: Ints | None = None) -> bool:
    """Fill the sums for all rows or a `sample`, unless visiting every pair would be quicker."""
    partition = distance_sums.partition
    points = partition.order if sample is None else sample
    n, k = len(partition.order), partition.k
    if space.kind != EUCLIDEAN or space.is_sparse:
        return False
    # Bounding a cluster and handing out its blocks has a fixed cost, which its pairs must outweigh.
    if k < 4 or n < max(100 * k, _FEWEST_ROWS) or n * len(points) * (8 + space.data.shape[1]) < 5e7 * k:
        return False
    return visit_nearest(space, distance_sums, points)


@single_blas_thread()
def visit_nearest(space: Space, distance_sums: DistanceSums, points: Ints) -> bool:
    """Fill the sums for `points`, unless a probe shows that too few clusters can be skipped."""
    partition = distance_sums.partition
    whole, shapes = len(points) == len(partition.order), Shapes.of(space, partition)
    probe = points[:: -(-len(points) // _PROBE_ROWS)]
    visits = np.concatenate(shapes.alternatives(probe)[:2])
    # With all rows, visiting every pair, and every pair within a cluster, costs half: each serves both its rows.
    saving, sizes = 0.5 if whole else 1.0, partition.sizes
    pairs = sizes[visits].sum() + saving * sizes[partition.codes[probe]].sum()
    if pairs > 0.9 * saving * sizes.sum() * len(probe) or len(visits) > _MOST_VISITS * len(probe):
        return False

    parts = slices(len(points), min(2048, 2**20 // max(shapes.vectors[:, :, 0].size, space.width)))
    found = in_order(lambda part: shapes.alternatives(points[part]), parts, "Bounds")
    likeliest, clusters, rows, bounds = map(np.concatenate, zip(*found, strict=True))
    mates: Ints = np.arange(partition.k)
    guesses = np.full(space.n, -1)
    guesses[points] = likeliest
    if whole:
        mates = _mates(partition, guesses)
        couples = sorted({tuple(sorted({cluster, int(mate)})) for cluster, mate in enumerate(mates)})
        blocks = [block for couple in couples for block in triangle(space, *map(partition.span, couple))]
    else:
        blocks = _visits(space, partition, partition.codes[points], points)
    alone = points[guesses[points] != mates[partition.codes[points]]]
    sweep(space, distance_sums, blocks + _visits(space, partition, guesses[alone], alone))
    close = (bounds < distance_sums.least[rows]) & (clusters != mates[partition.codes[rows]])
    sweep(space, distance_sums, _visits(space, partition, clusters[close], rows[close]))
    return True


def _mates(partition: Partition, guesses: Ints) -> Ints:
    """For each cluster, the one with which it trades so many visits that all their pairs cost less; or itself."""
    clusters = np.arange(partition.k)
    visits = (np.bincount(guesses[partition.members(cluster)]) for cluster in range(partition.k))
    favourites, visitors = np.array([(counts.argmax(), counts.max()) for counts in visits]).T
    shares = visitors / partition.sizes
    return np.where(
        (favourites[favourites] == clusters) & (shares + shares[favourites] > 1), favourites, clusters
    )


def _visits(space: Space, partition: Partition, clusters: Ints, rows: Ints) -> list[Block]:
    """The blocks that sum each of `rows` against the cluster beside it."""
    visitors = Partition(clusters, partition.names, np.bincount(clusters, minlength=partition.k))
    return [
        block
        for cluster in range(partition.k)
        for block in rectangle(space, partition.span(cluster), rows[visitors.members(cluster)])
    ]
