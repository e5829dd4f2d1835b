"""Robust single linkage (Chaudhuri and Dasgupta 2010) on the neighbour graph, cut only between sizeable branches."""

from dataclasses import dataclass

import numpy as np

from clustervet.arrays import Ints
from clustervet.geometry import NeighbourGraph

_SIZEABLE = 25  # a branch has at least this fraction of the rows


@dataclass(frozen=True, eq=False)
class DensityTree:
    """Each row's branch, and the pairs of branches in the order in which they join. Stragglers stay with a branch."""

    branches: Ints
    joins: Ints

    @classmethod
    def of(cls, graph: NeighbourGraph, min_samples: int) -> DensityTree:
        from scipy.cluster.hierarchy import DisjointSet
        from scipy.sparse.csgraph import minimum_spanning_tree

        cores = graph.distances[:, :min_samples].max(axis=1)
        reach = np.maximum(graph.distances, np.maximum(cores[:, None], cores[graph.nearest]))
        tree = minimum_spanning_tree(graph.edges(reach + 1e-9 * graph.distances)).tocoo()
        sets, held = DisjointSet(range(graph.n)), []
        fewest = max(graph.n // _SIZEABLE, min(graph.n // 10, 10), 1)
        for ends in np.column_stack((tree.row, tree.col))[np.argsort(tree.data, kind="stable")].tolist():
            if min(map(sets.subset_size, ends)) < fewest:
                sets.merge(*ends)
            else:
                held.append(ends)
        branches = np.unique([sets[row] for row in range(graph.n)], return_inverse=True)[1]
        return cls(branches, branches[np.array(held, np.intp).reshape(-1, 2)])

    def cut(self, k: int) -> Ints:
        """As near to `k` clusters as the branches allow. Parts of the graph that nothing joins stay apart."""
        groups = np.arange(self.branches.max() + 1)
        for first, second in self.joins[: max(len(groups) - k, 0)]:
            groups[groups == groups[first]] = groups[second]
        return np.unique(groups, return_inverse=True)[1][self.branches]
