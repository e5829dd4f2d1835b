"""Each row's nearest other rows, under any metric."""

from typing import NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.kernels.distances import MANHATTAN, SQUARED
from clustervet.kernels.graphs import keep_nearest
from clustervet.runtime.blocks import in_order, slices
from clustervet.spaces import Space
from clustervet.spaces.scanning import batches, scan

NEIGHBOURS = 10
"""How many neighbours connectivity looks at, as Handl and Knowles propose."""
_TREE_COLUMNS = 8  # beyond this a k-d tree visits most rows anyway
_TIED = 1 + 1e-12


class Neighbours(NamedTuple):
    """For each row, its neighbours' row numbers and distances, nearest first."""

    indices: Ints
    distances: Floats


def neighbours(space: Space, k: int, rows: Ints | None = None, among: Ints | None = None) -> Neighbours:
    """The `k` nearest of the rows `among` to each of `rows` (both default to all). No row is its own neighbour.

    `k` must be less than the number of rows to choose from.
    """
    rows = np.arange(space.n) if rows is None else rows
    among = np.arange(space.n) if among is None else among
    narrow = not space.is_sparse and space.data.shape[1] <= _TREE_COLUMNS
    if space.has_coordinates and narrow and min(len(rows), len(among)) > 1000:
        return _by_tree(space, k, rows, among)

    def of(some: Ints) -> Neighbours:
        found = Neighbours(np.full((len(some), k), -1), np.full((len(some), k), np.inf))
        for cols, block in scan(space, some, among):
            keep_nearest(block, some, cols, found.distances, found.indices)
        return found

    return Neighbours(
        *map(np.concatenate, zip(*in_order(of, batches(space, rows), "Neighbours"), strict=True))
    )


def strangers(space: Space, partition: Partition) -> Floats:
    """For each row, the sum of 1/j over those of its j-th nearest neighbours that are in another cluster.

    Equally distant neighbours share their ranks, so that row order does not matter.
    """
    rows, codes = partition.order, partition.codes
    k = min(NEIGHBOURS, len(rows) - 1)
    indices, distances = neighbours(space, min(k + 1, len(rows) - 1), rows, rows)
    runs = np.cumsum(np.diff(distances, prepend=-np.inf) > distances * (_TIED - 1)).reshape(indices.shape) - 1
    foreign = np.bincount(runs.ravel(), (codes[indices] != codes[rows, None]).ravel()) / np.bincount(
        runs.ravel()
    )
    if indices.shape[1] > k:  # a tie for the last rank may go on past the neighbours that were listed
        tied = np.flatnonzero(runs[:, k] == runs[:, k - 1])
        shares = in_order(
            lambda at: _foreign_share(space, partition, rows[at], distances[at, k]),
            batches(space, tied),
            "Ties",
        )
        foreign[runs[tied, k]] = np.concatenate([np.empty(0), *shares])
    penalties = np.full(len(codes), np.nan)
    penalties[rows] = (foreign[runs[:, :k]] / np.arange(1, k + 1)).sum(axis=1)
    return penalties


def _foreign_share(space: Space, partition: Partition, rows: Ints, radii: Floats) -> Floats:
    """Of the rows at exactly `radii` from `rows`, the share in another cluster."""
    tied, foreign = np.zeros((2, len(rows)))
    for cols, block in scan(space, rows, partition.order):
        i, j = np.nonzero((block <= radii[:, None] * _TIED) & (block >= radii[:, None] / _TIED))
        tied += np.bincount(i, rows[i] != cols[j], len(rows))
        foreign += np.bincount(i, partition.codes[rows[i]] != partition.codes[cols[j]], len(rows))
    return np.asarray(foreign / tied)


def _by_tree(space: Space, k: int, rows: Ints, among: Ints) -> Neighbours:
    from scipy.spatial import KDTree

    tree = KDTree(space.features(among))

    def of(part: slice) -> tuple[Ints, Floats]:
        distances, at = tree.query(space.features(rows[part]), k + 1, p=1 if space.kind == MANHATTAN else 2)
        others = np.argsort(among[at] == rows[part, None], axis=1, kind="stable")[:, :k]
        distances = np.take_along_axis(distances, others, 1)
        return among[np.take_along_axis(at, others, 1)], distances**2 if space.kind == SQUARED else distances

    return Neighbours(
        *map(np.concatenate, zip(*in_order(of, slices(len(rows), 4096), "Neighbours"), strict=True))
    )
