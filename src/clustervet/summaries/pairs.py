"""Sums over all pairs of clustered rows, from one pass, for one clustering or many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.kernels.tally import gather_cells
from clustervet.runtime.blocks import anywhere, slices
from clustervet.spaces import Space
from clustervet.summaries.ledger import Ledger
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
    def of(cls, ledger: Ledger) -> "PairSums":
        part = ledger.partition
        return cls(
            within=part.totals(ledger.own),
            within_pairs=part.totals(part.partners),
            outward=part.totals(ledger.others),
            outward_pairs=part.mass * (part.mass.sum() - part.mass),
            diameters=ledger.diameters,
            gaps=ledger.gaps,
            squares=ledger.squares,
            between=ledger.between if len(ledger.between) else None,
            silhouettes=Silhouettes.of(ledger),
        )


def pair_sums(space: Space, partition: Partition) -> PairSums:
    ledger = Ledger(partition, full=True)
    sweep(space, ledger, all_pairs(space, partition))
    return PairSums.of(ledger)


def shared_sweep(space: Space, partitions: Sequence[Partition], full: bool) -> list[Ledger]:
    """The ledgers of many unweighted clusterings of the same rows, from one pass over the distances.

    Distances are summed over *cells*, the sets of rows on which all the clusterings agree. Each cell's sums
    then go to the cluster that holds it in each clustering.
    """
    ledgers = [Ledger(partition, full) for partition in partitions]
    cells, planes = _cells(partitions), ledgers[0].planes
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
            for ledger, start, stop in zip(ledgers, starts, starts[1:], strict=False):
                ledger.add(totals[:, start:stop], points)
    return ledgers


def _cells(partitions: Sequence[Partition]) -> Partition:
    codes = np.zeros(len(partitions[0].codes), np.intp)
    for partition in partitions:
        codes = np.unique(codes * (partition.k + 1) + partition.codes + 1, return_inverse=True)[1]
    sizes = np.bincount(codes)
    return Partition(codes, np.arange(len(sizes)), sizes)
