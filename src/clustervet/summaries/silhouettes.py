"""Each row's mean distance to its own cluster and to the nearest other, by the cheapest exact route."""

from dataclasses import dataclass

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.errors import Undefined
from clustervet.inputs.partition import Partition
from clustervet.kernels.distances import MANHATTAN, SQUARED
from clustervet.kernels.tally import add_column_sums
from clustervet.runtime.blocks import in_order, slices
from clustervet.spaces import Space
from clustervet.summaries.distance_sums import DistanceSums
from clustervet.summaries.pruning import pruned_sweep
from clustervet.summaries.scatter import Scatter, scatter
from clustervet.summaries.sweep import all_pairs, sweep


@dataclass(frozen=True)
class Silhouettes:
    """For each row. Rows that are left out have NaN, and -1 for the nearest cluster."""

    within: Floats
    between: Floats
    nearest: Ints
    values: Floats

    @classmethod
    def of(cls, distance_sums: DistanceSums, rooted: bool = False) -> Silhouettes:
        """From sums of distances; or, `rooted`, a first guess from sums of squared distances."""
        partners, scored = distance_sums.partition.partners, distance_sums.nearest >= 0
        within = np.divide(distance_sums.own, partners, out=np.zeros(len(partners)), where=partners > 0)
        within, between = np.where(scored, within, np.nan), np.where(scored, distance_sums.least, np.nan)
        if rooted:
            within, between = np.sqrt(within), np.sqrt(between)
        larger = np.maximum(within, between)
        values = np.divide(between - within, larger, out=0 * larger, where=(larger > 0) & (partners > 0))
        return cls(within, between, distance_sums.nearest, values)


def silhouettes(space: Space, partition: Partition) -> Silhouettes:
    if is_linear(space, partition):
        if space.kind == MANHATTAN:
            return Silhouettes.of(_from_sorted_columns(space, partition))
        return Silhouettes.of(from_centres(space, partition, scatter(space, partition)))
    distance_sums = DistanceSums(partition)
    if not pruned_sweep(space, distance_sums):
        sweep(space, distance_sums, all_pairs(space, partition))
    return Silhouettes.of(distance_sums)


def silhouette_means(silhouettes: Silhouettes, partition: Partition) -> Floats:
    """The mean in each cluster."""
    if not ((silhouettes.within > 0).any() or (silhouettes.between > 0).any()):
        raise Undefined("all rows are equal")
    return partition.totals(silhouettes.values) / partition.mass


def is_linear(space: Space, partition: Partition) -> bool:
    """Whether the exact silhouette takes time linear in the rows, for a given number of clusters."""
    if space.kind == MANHATTAN:
        return not space.is_sparse and space.n > 4000 + 100 * partition.k
    return space.kind == SQUARED and space.n > 8 * partition.k


def from_centres(space: Space, partition: Partition, spread: Scatter) -> DistanceSums:
    """Sums of squared distances, which follow from the clusters' centres and scatter."""
    distance_sums, parts = (
        DistanceSums(partition),
        slices(space.n, min(8192, 2**20 // max(partition.k, space.width))),
    )
    sums = in_order(lambda part: spread.squared_sums(space.features(part)), parts, "Distances")
    for part, block in zip(parts, sums, strict=True):
        distance_sums.add(block[None], np.arange(part.start, part.stop))
    return distance_sums


def _from_sorted_columns(space: Space, partition: Partition) -> DistanceSums:
    """Sums of Manhattan distances, which add up column by column."""
    distance_sums = DistanceSums(partition)

    def in_sequence(column: int) -> tuple[Floats, Ints, Ints, Floats]:
        values = space.data[:, column].astype(np.float64) / space.unit
        rows = values.argsort()
        return values[rows], rows, partition.codes[rows], partition.row_weights[rows]

    for clusters in slices(partition.k, max(2**23 // space.n, 16)):
        sums = np.zeros((space.n, clusters.stop - clusters.start))
        for values, rows, codes, weights in in_order(in_sequence, range(space.data.shape[1]), "Distances"):
            for way in (slice(None), slice(None, None, -1)):
                add_column_sums(values[way], rows[way], (codes - clusters.start)[way], weights[way], sums)
        for part in slices(space.n, 4096):
            distance_sums.add(sums[part].T.copy()[None], np.arange(part.start, part.stop), clusters.start)
    return distance_sums
