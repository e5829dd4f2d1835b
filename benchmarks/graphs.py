"""Generators of graphs without communities (`RANDOM`) and with planted ones (`PLANTED`), as networkx graphs.

Each is called as `family(seed, n)`; a planted family returns the graph and its communities.
"""

import networkx as nx
import numpy as np


def erdos_renyi(seed, n, degree):
    return nx.fast_gnp_random_graph(n, degree / n, seed)


def heavy_tailed(seed, n):
    degrees = 3 * (1 + np.random.default_rng(seed).pareto(1.7, n)).clip(max=n / 10)
    return nx.expected_degree_graph(degrees, seed)


def weighted(graph, seed, spread=1.0, by_node=False):
    """Weights that are drawn for each edge, or that are the products of their nodes' strengths."""
    rng = np.random.default_rng(seed)
    strengths = dict(zip(graph, rng.lognormal(0, spread, len(graph)), strict=True))
    for a, b, edge in graph.edges(data=True):
        edge["weight"] = strengths[a] * strengths[b] if by_node else rng.lognormal(0, spread)
    return graph


def by_degree(graph):
    """Weights as in a normalised adjacency matrix."""
    for a, b, edge in graph.edges(data=True):
        edge["weight"] = (graph.degree[a] * graph.degree[b]) ** -0.5
    return graph


def largest_component(graph):
    return graph.subgraph(max(nx.connected_components(graph), key=len)).copy()


def planted(seed, n, k, degree, mixing):
    """`mixing` is the share of a node's edges that leave its community."""
    size = n // k
    graph = nx.planted_partition_graph(
        k, size, degree * (1 - mixing) / size, degree * mixing / (n - size), seed
    )
    return graph, graph.graph["partition"]


def lfr(seed, n, mixing):
    graph = nx.LFR_benchmark_graph(n, 2.5, 1.5, mixing, 12, max_degree=n // 10, min_community=20, seed=seed)
    return graph, list({frozenset(graph.nodes[node]["community"]) for node in graph})


def cliques(seed, n):
    return nx.ring_of_cliques(n // 5, 5), [set(range(first, first + 5)) for first in range(0, n - 4, 5)]


def by_weight_alone(seed, n):
    graph, size = weighted(erdos_renyi(seed, n, 30), seed, 0.5), n // 4
    for a, b, edge in graph.edges(data=True):
        edge["weight"] *= 8 if a // size == b // size else 1
    return graph, [set(range(first, first + size)) for first in range(0, n, size)]


RANDOM = {
    "Erdos-Renyi, degree 1.5": lambda seed, n: erdos_renyi(seed, n, 1.5),
    "Erdos-Renyi, degree 4": lambda seed, n: erdos_renyi(seed, n, 4),
    "Erdos-Renyi, degree 20": lambda seed, n: erdos_renyi(seed, n, 20),
    "its largest component, degree 2": lambda seed, n: largest_component(erdos_renyi(seed, n, 2)),
    "regular, degree 3": lambda seed, n: nx.random_regular_graph(3, n, seed),
    "preferential attachment": lambda seed, n: nx.barabasi_albert_graph(n, 3, seed),
    "heavy-tailed degrees, with loops": heavy_tailed,
    "tree": lambda seed, n: nx.random_labeled_tree(n, seed=seed),
    "bipartite": lambda seed, n: nx.bipartite.random_graph(n // 2, n // 2, 12 / n, seed),
    "random weights": lambda seed, n: weighted(erdos_renyi(seed, n, 8), seed),
    "weights by node": lambda seed, n: weighted(erdos_renyi(seed, n, 8), seed, by_node=True),
    "weights by degree": lambda seed, n: by_degree(nx.barabasi_albert_graph(n, 3, seed)),
    "complete, random weights": lambda seed, n: weighted(nx.complete_graph(n // 5), seed),
}
LOCAL = {
    "small world": lambda seed, n: nx.watts_strogatz_graph(n, 6, 0.1, seed),
    "geometric": lambda seed, n: nx.random_geometric_graph(n, (3 / n) ** 0.5, seed=seed),
}
PLANTED = {
    "2 communities, degree 6, mixing 0.1": lambda seed, n: planted(seed, n, 2, 6, 0.1),
    "4 communities, degree 10, mixing 0.2": lambda seed, n: planted(seed, n, 4, 10, 0.2),
    "4 communities, degree 16, mixing 0.4": lambda seed, n: planted(seed, n, 4, 16, 0.4),
    "10 communities, degree 8, mixing 0.3": lambda seed, n: planted(seed, n, 10, 8, 0.3),
    "LFR, mixing 0.2": lambda seed, n: lfr(seed, n, 0.2),
    "ring of cliques": cliques,
    "by weight alone": by_weight_alone,
}
