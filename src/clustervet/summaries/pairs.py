"""Sums over all pairs of clustered rows, from one pass, for one clustering or many."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.kernels.tally import gather_cells
from clustervet.runtime.blocks import anywhere, slices
from clustervet.spaces import Space
from clustervet.summaries.distance_sums import DistanceSums
from clustervet.summaries.silhouettes import Silhouettes
from clustervet.summaries.sweep import Block, all_pairs, block_sums, empty_planes, own_threads, sweep

_CELLS_A_BATCH = 200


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
    def of(cls, distance_sums: DistanceSums) -> PairSums:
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
    then go to the cluster that holds it in each clustering, by way of the few cells of a batch of them.
    """
    all_sums = [DistanceSums(partition, full) for partition in partitions]
    batches, planes = _batches(partitions), all_sums[0].planes
    coarse = [shared for shared, _ in batches]
    cells = reduce(_crossed, coarse)
    to_coarse, to_clusters = _targets(cells, coarse), [_targets(*batch) for batch in batches]

    def totals_of(points: Ints) -> list[Floats]:
        totals = _totals(planes, coarse, len(points))
        for members in slices(space.n, space.block_side):
            sums, _ = block_sums(space, cells, planes, Block(members, points))
            first = cells.codes[cells.order[members.start]]
            gather_cells(sums, 0, to_coarse[first : first + sums.shape[1]], totals)
        each = []
        for (_, batch), start, targets in zip(batches, _starts(coarse), to_clusters, strict=False):
            gather_cells(totals, start, targets, own := _totals(planes, batch, len(points)))
            each += np.split(own, _starts(batch)[1:], axis=1)[:-1]
        return each

    # With many cells, fewer points at a time keep the sums in the cache.
    tasks = [
        np.arange(some.start, some.stop)
        for some in slices(space.n, min(space.block_side, 512 if cells.k < 2000 else 256))
    ]
    with own_threads(space):
        for points, totals in zip(tasks, anywhere(totals_of, tasks, "Distances"), strict=True):
            for distance_sums, own in zip(all_sums, totals, strict=True):
                distance_sums.add(own, points)
    return all_sums


def _batches(partitions: Sequence[Partition]) -> list[tuple[Partition, list[Partition]]]:
    """Runs of clusterings that have few cells between them, each with those cells."""
    n = len(partitions[0].codes)
    whole = Partition(np.zeros(n, np.intp), np.arange(1), np.array([n]))
    batches: list[tuple[Partition, list[Partition]]] = []
    for partition in partitions:
        if batches and (shared := _crossed(batches[-1][0], partition)).k <= _CELLS_A_BATCH:
            batches[-1] = shared, [*batches[-1][1], partition]
        else:
            batches.append((_crossed(whole, partition), [partition]))
    return batches


def _crossed(cells: Partition, partition: Partition) -> Partition:
    """Each cell, split by a clustering. Its noise is one more cluster here."""
    codes = np.unique(cells.codes * (partition.k + 1) + partition.codes + 1, return_inverse=True)[1]
    sizes = np.bincount(codes)
    return Partition(codes, np.arange(len(sizes)), sizes)


def _starts(partitions: Sequence[Partition]) -> Ints:
    return np.cumsum([0] + [partition.k for partition in partitions])


def _totals(planes: int, partitions: Sequence[Partition], points: int) -> Floats:
    """A line for each cluster of each clustering in turn, and a spare last one for noise."""
    return empty_planes(planes, _starts(partitions)[-1] + 1, points)


def _targets(cells: Partition, partitions: Sequence[Partition]) -> Ints:
    """For each cell, the lines of `_totals` that it adds to."""
    one_of_each, starts = cells.order[cells.edges[:-1]], _starts(partitions)
    codes = np.column_stack([partition.codes[one_of_each] for partition in partitions])
    return np.where(codes < 0, starts[-1], codes + starts[:-1])
