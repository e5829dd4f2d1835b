"""Random graphs in which every node keeps its degree (Maslov and Sneppen 2002)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clustervet.arrays import Ints
from clustervet.kernels.rewiring import swap_ends

_SWAPS = 10  # tried for each edge


def rewired(adjacency: Any) -> Callable[[np.random.Generator], Any]:
    """Edges swap their ends, and loops stay. The weights are dealt out again among edges between like degrees.

    A connected graph stays connected, or else the largest component of any sparse random graph would beat its draws.
    """
    from scipy.sparse import csr_array, diags_array

    loops = diags_array(adjacency.diagonal())
    graph = csr_array(adjacency - loops)
    graph.sort_indices()
    n, starts, count = graph.shape[0], graph.indptr.astype(np.int64), graph.nnz
    origins, transposes = (
        np.arange(n, dtype=np.int32).repeat(np.diff(starts)),
        graph.indices.argsort(kind="stable"),
    )
    weights, degrees = graph.data[origins < graph.indices], np.diff(starts)
    products = (degrees[origins] * degrees[graph.indices])[origins < graph.indices]
    connected = len(np.unique(_components(np.array([origins, graph.indices]), n))) == 1

    def draw(rng: np.random.Generator) -> Any:
        ends, mirrors = graph.indices.astype(np.int32), transposes.copy()
        for _ in range(_SWAPS if count else 0):
            swap_ends(starts, ends, mirrors, rng.integers(count, size=(count // 2, 2)))
        edges = np.array([origins, ends])[:, origins < ends]
        edges = _connected(edges, n, rng) if connected else edges
        ranked = edges[:, _ranking(degrees[edges].prod(axis=0), rng)]
        half = csr_array((weights[_ranking(products, rng)], tuple(ranked)), (n, n))
        return csr_array(half + half.T + loops)

    return draw


def _ranking(values: Ints, rng: np.random.Generator) -> Ints:
    """The order of whole numbers, with ties broken at random."""
    return np.argsort(values + rng.random(len(values)))


def _connected(edges: Ints, n: int, rng: np.random.Generator) -> Ints:
    """Each other component swaps an edge with one that closes a cycle in the host (Viger and Latapy 2005)."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    while np.ptp(_components(edges, n)):
        edges = rng.permutation(edges, axis=1)
        components, spare = _components(edges, n), np.ones(edges.shape[1], bool)
        spare[minimum_spanning_tree(_numbered(edges, n)).data.astype(np.intp) - 1] = False
        host = np.bincount(components[spare]).argmax()
        names, firsts = np.unique(components, return_index=True)
        hosts, guests = np.flatnonzero(spare & (components == host)), firsts[names != host]
        hosts, guests = hosts[: len(guests)], guests[: len(hosts)]
        edges[1, hosts], edges[1, guests] = edges[1, guests], edges[1, hosts]
    return edges


def _components(edges: Ints, n: int) -> Ints:
    """Of each edge."""
    from scipy.sparse.csgraph import connected_components

    return np.asarray(connected_components(_numbered(edges, n), directed=False)[1][edges[0]])


def _numbered(edges: Ints, n: int) -> Any:
    """The graph in which each edge weighs its place from 1. Older SciPy takes only 32-bit indices."""
    from scipy.sparse import csr_array

    return csr_array((np.arange(1.0, edges.shape[1] + 1), tuple(edges.astype(np.int32))), (n, n))
