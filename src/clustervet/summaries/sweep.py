"""The pass over pairs of rows. Every route to a pairwise index is a list of blocks for `sweep`."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.kernels.distances import LEAST, sum_by_group
from clustervet.runtime.blocks import anywhere, slices
from clustervet.runtime.libraries import single_blas_thread
from clustervet.spaces import Space
from clustervet.summaries.distance_sums import DistanceSums


class Block(NamedTuple):
    """The distances from `members`, a range of the partition's order, to `points`.

    `points` are any rows, or another such range, in which case each distance counts in both directions.
    """

    members: slice
    points: Ints | slice


def all_pairs(space: Space, partition: Partition) -> list[Block]:
    """Each clustered row against each."""
    if space.reads_along_rows:
        return rectangle(space, partition.span(), np.flatnonzero(partition.codes >= 0))
    # A block's sums have a line for each of its clusters, so tiny clusters get small blocks.
    tiny = 2 * np.count_nonzero(partition.sizes < 12) > max(partition.k, 256)
    return triangle(space, partition.span(), most=1000 if tiny else space.block_side)


def triangle(space: Space, *spans: slice, most: int = 2**30) -> list[Block]:
    """Each pair within some ranges of the order, once."""
    ranges = [
        part
        for span in spans
        for part in slices(span.stop, min(_side(space, span.stop - span.start), most), span.start)
    ]
    return [Block(members, points) for i, members in enumerate(ranges) for points in ranges[i:]]


def rectangle(space: Space, span: slice, points: Ints) -> list[Block]:
    """Each of `points` against a range of the order."""
    ranges = slices(span.stop, space.block_side, span.start)
    return [
        Block(members, points[some]) for members in ranges for some in slices(len(points), space.block_side)
    ]


def sweep(space: Space, distance_sums: DistanceSums, blocks: Sequence[Block]) -> None:
    """Compute the blocks and add them to the sums."""
    codes, order = distance_sums.partition.codes, distance_sums.partition.order

    def enter(planes: Floats, members: slice, rows: Ints) -> None:
        unfinished = (
            members.stop < len(order) and codes[order[members.stop]] == codes[order[members.stop - 1]]
        )
        distance_sums.add(planes, rows, int(codes[order[members.start]]), bool(unfinished))

    work = partial(block_sums, space, distance_sums.partition, distance_sums.planes)
    with own_threads(space):
        for (members, points), (down, across) in zip(
            blocks, anywhere(work, blocks, "Distances"), strict=True
        ):
            enter(down, members, order[points] if isinstance(points, slice) else points)
            if across is not None and isinstance(points, slice):
                enter(across[None], points, order[members])


def own_threads(space: Space) -> AbstractContextManager[None]:
    """Keeps BLAS from starting threads beside ours, where blocks are summed by it."""
    return single_blas_thread() if space.uses_products else nullcontext()


def block_sums(space: Space, partition: Partition, planes: int, block: Block) -> tuple[Floats, Floats | None]:
    """Sums from the members' clusters to each point, and for two different ranges the reverse too."""
    members, points = block
    mirrored = isinstance(points, slice)
    diagonal = isinstance(points, slice) and points == members
    rows = partition.order[members]
    cols = rows if diagonal else partition.order[points] if isinstance(points, slice) else points
    left, right = (partition.codes[side] - partition.codes[side[0]] for side in (rows, cols))
    down = empty_planes(planes, left[-1] + 1, len(cols))
    across = np.zeros((right[-1] + 1 if mirrored else 0, len(rows)))
    edges = right.searchsorted(np.arange(len(across) + 1))
    weights = partition.row_weights
    sum_by_group(
        space.operands_to_sum(rows, cols),
        left,
        weights[rows],
        right,
        edges,
        weights[cols],
        diagonal,
        down,
        across,
    )
    if diagonal:
        down[0] += across
    return down, across if mirrored and not diagonal else None


def empty_planes(planes: int, groups: int, points: int) -> Floats:
    """Sums, and if asked squares and extremes, of no distances yet."""
    values = np.zeros((planes, groups, points))
    values[LEAST : LEAST + 1] = np.inf
    return values


def _side(space: Space, rows: int) -> int:
    """Enough blocks to share among threads, each large enough to be worth handing over."""
    return min(space.block_side, max(rows // 4, space.block_side // 2))
