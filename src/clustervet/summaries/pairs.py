"""Sums over all pairs of clustered rows, from one pass, for one clustering or many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.kernels.tally import gather_cells
from clustervet.runtime.blocks import anywhere, slices
from clustervet.spaces import Space
from clustervet.summaries.distance_sums import DistanceSums
from clustervet.summaries.silhouettes import Silhouettes
from clustervet.summaries.sweep import Block, all_pairs, block_sums, empty_planes, own_threads, sweep


@dataclass(frozen=True)
class PairSums:
    """For each cluster. Pairs are ordered, so each counts twice."""

    within: Floats  # distances among its members
    within_pairs: Floats
    outward: Floats  # distances from its members to those of other clusters
    outward_pairs: Floats
    diameters: Floats
    gaps: Floats  # its least distance to another cluster
    squares: float  # squared distances, over all pairs
    between: Floats | None  # distances from its members to each cluster's, unless clusters are too many
    silhouettes: Silhouettes

    @classmethod
    def of(cls, distance_sums: DistanceSums) -> "PairSums":
        part = distance_sums.partition
        return cls(
            within=part.totals(distance_sums.own),
            within_pairs=part.totals(part.partners),
            outward=part.totals(distance_sums.others),
            outward_pairs=part.mass * (part.mass.sum() - part.mass),
            diameters=distance_sums.diameters,
            gaps=distance_sums.gaps,
            squares=distance_sums.squares,
            between=distance_sums.between if len(distance_sums.between) else None,
            silhouettes=Silhouettes.of(distance_sums),
        )


def pair_sums(space: Space, partition: Partition) -> PairSums:
    distance_sums = DistanceSums(partition, full=True)
    sweep(space, distance_sums, all_pairs(space, partition))
    return PairSums.of(distance_sums)


def shared_sweep(space: Space, partitions: Sequence[Partition], full: bool) -> list[DistanceSums]:
    """The distance sums of many unweighted clusterings of the same rows, from one pass over the distances.

    Distances are summed over *cells*, the sets of rows on which all the clusterings agree. Each cell's sums
    then go to the cluster that holds it in each clustering.
    """
    all_sums = [DistanceSums(partition, full) for partition in partitions]
    cells, planes = _cells(partitions), all_sums[0].planes
    starts = np.cumsum([0] + [partition.k for partition in partitions])
    one_of_each = cells.order[cells.edges[:-1]]
    codes = np.column_stack([partition.codes[one_of_each] for partition in partitions])
    targets = np.where(codes < 0, starts[-1], codes + starts[:-1])  # noise goes to a spare last row

    def totals_of(points: Ints) -> Floats:
        totals = empty_planes(planes, starts[-1] + 1, len(points))
        for members in slices(space.n, space.block_side):
            sums, _ = block_sums(space, cells, planes, Block(members, points))
            first = cells.codes[cells.order[members.start]]
            gather_cells(sums, targets[first : first + sums.shape[1]], totals)
        return totals

    # With many cells, fewer points at a time keep the sums in the cache.
    tasks = [
        np.arange(some.start, some.stop)
        for some in slices(space.n, min(space.block_side, 512 if cells.k < 2000 else 256))
    ]
    with own_threads(space):
        for points, totals in zip(tasks, anywhere(totals_of, tasks, "Distances"), strict=True):
            for distance_sums, start, stop in zip(all_sums, starts, starts[1:], strict=False):
                distance_sums.add(totals[:, start:stop], points)
    return all_sums


def _cells(partitions: Sequence[Partition]) -> Partition:
    codes = np.zeros(len(partitions[0].codes), np.intp)
    for partition in partitions:
        codes = np.unique(codes * (partition.k + 1) + partition.codes + 1, return_inverse=True)[1]
    sizes = np.bincount(codes)
    return Partition(codes, np.arange(len(sizes)), sizes)
