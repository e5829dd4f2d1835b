"""The graph that joins each row to its nearest."""

from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.spaces import Space
from clustervet.summaries.neighbours import NEIGHBOURS, neighbours

_LISTED = 40  # neighbours, of which only the nearest are joined; the rest show who lies across a gap
_DECAY = 0.7  # of an edge's weight, in mean distances beyond the nearest neighbour


class NeighbourGraph:
    """`nearest` and `distances` list each row's neighbours, and `weights` the edges to the first of them."""

    def __init__(self, space: Space) -> None:
        self.n = space.n
        self.nearest, distances = neighbours(space, min(_LISTED, space.n - 1))
        self.distances: Floats = np.maximum(distances, 1e-12 * distances.max() or 1.0)
        beyond = self.distances[:, :NEIGHBOURS] - self.distances[:, :1]
        self.weights: Floats = np.exp(-beyond / (_DECAY * beyond.mean(axis=1, keepdims=True) + 1e-300))
        self.linked: Ints = self.nearest[:, :NEIGHBOURS]
        self.spacings: Floats = self.distances[:, 0].copy()
        self.radii: Floats = self.distances[:, self.linked.shape[1] - 1].copy()

    def edges(self, values: Floats) -> Any:
        """A sparse matrix with a value for each row's first neighbours, as many as `values` has columns."""
        from scipy.sparse import csr_array

        width = values.shape[1]
        places = self.nearest[:, :width].flatten(), np.arange(self.n + 1) * width
        # The graph routines of older SciPy take only 32-bit indices.
        return csr_array((values.flatten(), *(own.astype(np.int32) for own in places)), (self.n, self.n))

    @cached_property
    def adjacency(self) -> Any:
        """The symmetric weights: the chance that either of two rows takes the other for a neighbour."""
        directed = self.edges(self.weights)
        return (directed + directed.T - directed * directed.T).tocsr()

    @cached_property
    def lengths(self) -> Any:
        """The symmetric distances along the edges."""
        directed = self.edges(self.distances[:, :NEIGHBOURS])
        return directed.maximum(directed.T).tocsr()

    @cached_property
    def growths(self) -> Floats:
        """How a ball grows from its first rows to its last, around each row: on average 1 / dimension.

        The first column reads the linked neighbours, and the second all that are listed.
        """
        logs, ranks = np.log(self.distances), np.log(np.arange(1, self.distances.shape[1] + 1) - 0.5)
        spans = (slice(self.linked.shape[1]), slice(len(ranks) // 10, None))
        rises = [
            (logs[:, s][:, -1:] - logs[:, s]).sum(axis=1) / ((ranks[s][-1] - ranks[s]).sum() or 1)
            for s in spans
        ]
        return np.column_stack(rises)

    def communities(self, resolution: float, seed: int = 0) -> Ints:
        return leiden(self.adjacency, resolution, seed)

    def completed(self, labels: Ints, within: Ints | None = None) -> Ints:
        """Rows at -1 take the label of their nearest listed neighbour that has one, for as long as any can.

        A row that has a coarser cluster `within` stays in that.
        """
        labels, waiting = labels.copy(), np.flatnonzero(labels < 0)
        coarser = np.full(self.n, -1) if within is None else within
        while True:
            nearest, own = self.nearest[waiting], coarser[waiting, None]
            around = np.where((own < 0) | (coarser[nearest] == own), labels[nearest], -1)
            if around.max(initial=-1) < 0:
                return labels
            labels[waiting] = around[np.arange(len(waiting)), (around >= 0).argmax(axis=1)]
            waiting = waiting[labels[waiting] < 0]


def leiden(adjacency: Any, resolution: float, seed: int, cycles: int = 1) -> Ints:
    """Labels of high modularity, by the Leiden algorithm (Traag, Waltman and van Eck 2019)."""
    from graspologic_native import leiden_csr

    n = adjacency.shape[0]
    arrays = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int32), adjacency.data
    found = leiden_csr(*arrays, n, resolution=resolution, iterations=cycles, seed=seed)[1]
    return np.array([found[node] for node in range(n)])


_graphs: WeakKeyDictionary[Space, NeighbourGraph] = WeakKeyDictionary()


def graph_of(space: Space) -> NeighbourGraph:
    """The graph of a space of two rows or more, built once however many analyses and clusterers ask for it."""
    if space not in _graphs:
        _graphs[space] = NeighbourGraph(space)
    return _graphs[space]
