"""The distances, neighbours and spanning trees of a view, computed once for all its clusterings."""

from typing import NamedTuple

import numpy as np

from clustervet.analyses.ranking.views import View
from clustervet.arrays import Floats, Ints
from clustervet.clusterers.views import all_distances
from clustervet.kernels.branches import reach_tree
from clustervet.spaces import Vectors
from clustervet.summaries.neighbours import NEIGHBOURS, neighbours

_SLACK = 1.001  # for rounding


class Edges(NamedTuple):
    """Edge e joins the rows `sources[e]` and `targets[e]`."""

    sources: Ints
    targets: Ints


class Terrain:
    """A view with its graph, which joins each row to its nearest and is connected by the spanning tree."""

    def __init__(self, view: View) -> None:
        self.view, self.points, self.step = view, view.points, view.step
        self.n = len(view.points)
        self.space = Vectors(view.points, "euclidean")
        self.distances = all_distances(self.space)
        self.nearest, self.reaches = neighbours(self.space, min(NEIGHBOURS, self.n - 1))
        self.spacings = np.maximum(self.reaches[:, 0], self.step)
        # Whether the graph stops at each change of category, and so misses which clusters are adjacent.
        self.is_coarse = self.step > np.median(self.reaches[:, -1])
        self.tree = self.spanning_tree(np.zeros(self.n))
        self.edges = self._graph()
        self.starts = np.searchsorted(self.edges.sources, np.arange(self.n + 1))
        lengths, radii = self.distances[self.edges], np.maximum(self.reaches[:, -1], self.step)
        # The tree's own bridges say which clusters are adjacent, but cannot be walked.
        self.lengths = np.where(lengths <= _SLACK * radii[np.array(self.edges)].max(axis=0), lengths, np.inf)

    def spanning_tree(self, radii: Floats) -> Edges:
        """The minimum spanning tree under max(distance, both radii), lightest edge first."""
        links, weights = np.zeros(self.n, np.intp), np.full(self.n, np.inf)
        reach_tree(self.distances, radii, links, weights)
        rows = np.lexsort((self.distances[np.arange(self.n), links], weights))[:-1]
        return Edges(rows, links[rows])

    def _graph(self) -> Edges:
        """Every edge in both directions, by source."""
        sources = np.append(np.arange(self.n).repeat(self.nearest.shape[1]), self.tree.sources)
        targets = np.append(self.nearest, self.tree.targets)
        keys = np.unique([sources * self.n + targets, targets * self.n + sources])
        return Edges(keys // self.n, keys % self.n)
