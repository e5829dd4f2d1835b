"""How sparse each cluster is inside, and how dense the way to the next (Moulavi and others, 2014).

Mutual reachability makes many edges equal, so a cluster has many minimum spanning trees. The tie rule that
picks one: of equal edges the shorter in plain distance, then the one whose rows come first when sorted by
their values. Neither depends on row order.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.errors import Undefined
from clustervet.inputs.partition import Partition
from clustervet.kernels.graphs import add_inverse_powers, keep_lightest
from clustervet.runtime.blocks import in_order
from clustervet.spaces import Space
from clustervet.spaces.scanning import batches, scan

Search = tuple[Ints, Ints]  # a batch of rows, and the rows to look among


class Density(NamedTuple):
    """For each cluster: its longest inner spanning edge, and its least reachability to another cluster."""

    sparseness: Floats
    separation: Floats


def density(space: Space, partition: Partition) -> Density:
    if not space.has_features:
        raise Undefined(
            f"its densities need the number of columns, which {space.metric} distances do not give"
        )
    clusters = [_by_value(space, partition.members(cluster)) for cluster in range(partition.k)]
    cores, codes = _core_distances(space, clusters), partition.codes
    ends, weights = _spanning_trees(space, clusters, cores)

    # Leaves are left out, unless a cluster has nothing else.
    inner = np.bincount(ends.ravel(), minlength=space.n) > 1
    inner_edges = inner[ends].all(axis=0)
    inner_edges |= np.bincount(codes[ends[0]], inner_edges, partition.k)[codes[ends[0]]] == 0
    inner |= (codes >= 0) & (partition.sizes[codes] < 3)

    sparseness, separation = np.zeros(partition.k), np.full(partition.k, np.inf)
    np.maximum.at(sparseness, codes[ends[0, inner_edges]], weights[inner_edges])
    rows = partition.order[inner[partition.order]]
    # A batch within one cluster need not look at that cluster.
    searches = [
        (some, rows[(codes[rows] != codes[some[0]]) | (codes[some[0]] != codes[some[-1]])])
        for some in batches(space, rows)
    ]
    np.minimum.at(separation, codes[rows], _lightest(space, searches, cores, codes)[0][0])
    return Density(sparseness, separation)


def _by_value(space: Space, rows: Ints) -> Ints:
    values = space.data[rows]
    if isinstance(values, np.ndarray):
        return rows[np.lexsort(values.T[::-1])]
    cells = zip(*(np.split(part, values.indptr[1:-1]) for part in (values.indices, values.data)), strict=True)
    keys = [(columns.tolist(), numbers.tolist()) for columns, numbers in cells]
    return rows[sorted(range(len(rows)), key=keys.__getitem__)]


def _core_distances(space: Space, clusters: Sequence[Ints]) -> Floats:
    """(Mean over the rest of the cluster of distance ** -columns) ** (-1 / columns). Duplicates add nothing."""
    power = space.data.shape[1]

    def of(search: Search) -> Floats:
        rows, cluster = search
        nearest, sums = np.full(len(rows), np.inf), np.zeros(len(rows))
        for _, block in scan(space, rows, cluster):
            add_inverse_powers(block, power, nearest, sums)
        return np.asarray(
            np.where(sums > 0, nearest, 0) * ((len(cluster) - 1) / np.maximum(sums, 1)) ** (1 / power)
        )

    searches = [(rows, cluster) for cluster in clusters for rows in batches(space, cluster)]
    cores = np.zeros(space.n)
    cores[np.concatenate(clusters)] = np.concatenate(list(in_order(of, searches, "Densities")))
    return cores


def _spanning_trees(space: Space, clusters: Sequence[Ints], cores: Floats) -> tuple[Ints, Floats]:
    """The ends and weights of the edges of every cluster's tree, by Boruvka's rounds."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n = space.n
    rank, pieces, ends = np.zeros(n, np.intp), np.arange(n), np.arange(n)
    rank[np.concatenate(clusters)] = np.arange(sum(map(len, clusters)))
    keys, edges, weights = np.zeros((2, n)), np.empty((2, 0), np.intp), np.empty(0)
    while clusters := [rows for rows in clusters if np.ptp(pieces[rows])]:
        # An edge that still leaves its piece is still its row's lightest. One that does not is a lower bound
        # on the next, which matters only if it could beat the piece's best.
        leaving, best = pieces[ends] != pieces, np.full(n, np.inf)
        np.minimum.at(best, pieces[leaving], keys[0, leaving])
        stale = ~leaving & (keys[0] <= best[pieces])
        searches = [(some, rows) for rows in clusters for some in batches(space, rows[stale[rows]])]
        if searches:
            redone = np.concatenate([some for some, _ in searches])
            keys[:, redone], ends[redone] = _lightest(space, searches, cores, pieces)

        rows = np.flatnonzero(pieces[ends] != pieces)
        low, high = np.sort([rank[rows], rank[ends[rows]]], axis=0)
        order = np.lexsort((high, low, keys[1, rows], keys[0, rows]))
        chosen = order[np.unique(pieces[rows[order]], return_index=True)[1]]
        rows = rows[chosen[np.unique(low[chosen] * n + high[chosen], return_index=True)[1]]]
        edges, weights = np.hstack((edges, [rows, ends[rows]])), np.append(weights, keys[0, rows])
        pieces = connected_components(coo_array((np.ones(len(weights)), edges), (n, n)))[1].astype(np.intp)
    return edges, weights


def _lightest(space: Space, searches: Sequence[Search], cores: Floats, groups: Ints) -> tuple[Floats, Ints]:
    """For each row searched, the reachability and length of its lightest edge out of its group, and its end."""

    def of(search: Search) -> tuple[Floats, Ints]:
        rows, among = search
        keys, ends = np.full((2, len(rows)), np.inf), rows.copy()
        for cols, block in scan(space, rows, among):
            keep_lightest(block, rows, cols, cores, groups, keys, ends)
        return keys, ends

    keys, ends = zip(*in_order(of, searches, "Spanning trees"), strict=True)
    return np.hstack(keys), np.hstack(ends)
