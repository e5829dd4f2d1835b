"""Each index straight from its definition, on the whole distance matrix: what the fast code must equal."""

import itertools

import networkx as nx
import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics


def blobs(seed, n=90, d=3, k=4, apart=3.0):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.r_[np.arange(k), rng.choice(k, n - k, p=rng.dirichlet(np.full(k, 3)))])
    return rng.normal(size=(n, d)) + apart * rng.normal(size=(k, d))[labels], labels


def distances(X, metric="euclidean"):
    return squareform(pdist(X, {"manhattan": "cityblock"}.get(metric, metric)))


def silhouettes(D, labels):
    members = labels[:, None] == np.unique(labels)
    sums, sizes = D @ members, members.sum(axis=0)
    a = sums[members] / np.maximum(members @ sizes - 1, 1)
    b = np.where(members, np.inf, sums / sizes).min(axis=1)
    return np.where(members @ sizes > 1, (b - a) / np.maximum(a, b), 0)


def pairwise(D, labels):
    pairs = np.triu_indices(len(D), 1)
    d, same = D[pairs], (labels[:, None] == labels)[pairs]
    members = (labels[:, None] == np.unique(labels)).astype(float)
    W = members.T @ D @ members
    with np.errstate(divide="ignore"):
        separation = ((W.sum(axis=1) - W.diagonal()) / W.diagonal()).sum()
    return {
        "silhouette": silhouettes(D, labels).mean(),
        "dunn": d[~same].min() / d[same].max(),
        "incidence_correlation": np.corrcoef(d, same)[0, 1],
        "mcclain_rao": d[same].mean() / d[~same].mean(),
        "graph_cohesion": (W.diagonal() / members.sum(axis=0)).sum(),
        "graph_separation": separation,
    }


def ranked(D, labels):
    pairs = np.triu_indices(len(D), 1)
    d, same = D[pairs], (labels[:, None] == labels)[pairs]
    least, greatest = np.sort(d)[: same.sum()].sum(), np.sort(d)[-same.sum() :].sum()
    signs = np.sign(d[~same] - d[same][:, None])
    return {
        "c_index": (d[same].sum() - least) / (greatest - least),
        "goodman_kruskal_gamma": signs.sum() / np.abs(signs).sum(),
    }


def connectivity(D, labels):
    nearest = np.argsort(D, axis=1)[:, 1:11]
    return ((labels[nearest] != labels[:, None]) / np.arange(1, 11)).sum()


def dbcv(X, labels):
    """By Kruskal's algorithm, with ties going to the shorter edge."""
    D, cores, inner, sparseness = distances(X), np.zeros(len(X)), {}, {}
    for label in set(labels) - {-1}:
        rows = np.flatnonzero(labels == label)
        for i in rows:
            cores[i] = np.mean(D[i, rows[rows != i]] ** -X.shape[1]) ** (-1 / X.shape[1])
        piece, edges = np.arange(len(X)), []
        keys = [(max(D[i, j], cores[i], cores[j]), D[i, j], i, j) for i, j in itertools.combinations(rows, 2)]
        for weight, _, i, j in sorted(keys):
            if piece[i] != piece[j]:
                piece[piece == piece[i]] = piece[j]
                edges.append((weight, i, j))
        inner[label] = [i for i in rows if sum(i in edge[1:] for edge in edges) > 1]
        middle = [edge for edge in edges if edge[1] in inner[label] and edge[2] in inner[label]]
        sparseness[label] = max(middle or edges)[0]
    reach, total = np.maximum(D, np.maximum.outer(cores, cores)), 0
    for label, own in inner.items():
        separation = min(reach[np.ix_(own, other)].min() for name, other in inner.items() if name != label)
        total += (
            (labels == label).mean() * (separation - sparseness[label]) / max(separation, sparseness[label])
        )
    return total


def centroid(X, labels):
    names, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    centres = np.array([X[labels == name].mean(axis=0) for name in names])
    own, overall = np.linalg.norm(X - centres[codes], axis=1), np.linalg.norm(X - X.mean(axis=0), axis=1)
    offsets = np.linalg.norm(centres - X.mean(axis=0), axis=1)
    return {
        "sse": own @ own,
        "ssb": sizes @ offsets**2,
        "tss": overall @ overall,
        "calinski_harabasz": metrics.calinski_harabasz_score(X, labels),
        "davies_bouldin": metrics.davies_bouldin_score(X, labels),
        "ray_turi": np.mean(own**2) / pdist(centres).min() ** 2,
        "pbm": (overall.sum() / own.sum() * pdist(centres).max() / len(names)) ** 2,
        "prototype_cohesion": own.sum(),
        "prototype_separation": sizes @ offsets,
    }


def external(truth, labels):
    table, pairs = metrics.cluster.contingency_matrix(truth, labels), np.triu_indices(len(truth), 1)
    t, k = (truth[:, None] == truth)[pairs], (labels[:, None] == labels)[pairs]
    odds = (t & k).sum() * (~t & ~k).sum(), (t & ~k).sum() * (~t & k).sum()
    n, classes, clusters = len(truth), table.sum(axis=1), table.sum(axis=0)
    mutual = metrics.mutual_info_score

    def matched(gains):
        gains = gains if len(gains) <= gains.shape[1] else gains.T
        choices = itertools.permutations(range(gains.shape[1]), len(gains))
        return max(gains[range(len(gains)), choice].sum() for choice in choices)

    same_class, same_cluster = truth[:, None] == truth, labels[:, None] == labels
    precision, recall = (
        ((same_class & same_cluster).sum(axis=1) / same.sum(axis=1)).mean()
        for same in (same_cluster, same_class)
    )
    chance = sum(map(min, sorted(classes)[::-1], sorted(clusters)[::-1], strict=False)) / n
    overlap = matched(table / np.maximum.outer(classes, clusters))
    return {
        "rand": (t == k).mean(),
        "adjusted_rand": metrics.adjusted_rand_score(truth, labels),
        "jaccard": metrics.jaccard_score(t, k),
        "pair_precision": metrics.precision_score(t, k),
        "pair_recall": metrics.recall_score(t, k),
        "pair_f": metrics.f1_score(t, k),
        "fowlkes_mallows": metrics.fowlkes_mallows_score(truth, labels),
        "hubert_gamma": np.corrcoef(t, k)[0, 1],
        "yules_q": (odds[0] - odds[1]) / sum(odds),
        "mutual_info": mutual(truth, labels),
        "normalized_mutual_info": metrics.normalized_mutual_info_score(truth, labels),
        "adjusted_mutual_info": metrics.adjusted_mutual_info_score(truth, labels),
        "homogeneity": metrics.homogeneity_score(truth, labels),
        "completeness": metrics.completeness_score(truth, labels),
        "v_measure": metrics.v_measure_score(truth, labels),
        "variation_of_information": mutual(truth, truth) + mutual(labels, labels) - 2 * mutual(truth, labels),
        "entropy": (mutual(truth, truth) - mutual(truth, labels)) / np.log(2),
        "purity": table.max(axis=0).sum() / n,
        "f_measure": classes @ (2 * table / np.add.outer(classes, clusters)).max(axis=1) / n,
        "bcubed_precision": precision,
        "bcubed_recall": recall,
        "bcubed_f": 2 * precision * recall / (precision + recall),
        "matching_accuracy": matched(table) / n,
        "normalized_clustering_accuracy": (matched(table / classes[:, None]) - 1) / (len(classes) - 1),
        "pair_sets_index": max(0, (overlap - chance) / (max(table.shape) - chance)),
    }


def soft(X, U):
    first, second = np.sort(U, axis=1)[:, :-3:-1].T
    centres = (U**2).T @ X / (U**2).sum(axis=0)[:, None]
    squares, k = ((X[:, None] - centres) ** 2).sum(axis=2), U.shape[1]
    coefficient = (U**2).sum() / len(X)
    return {
        "fuzzy_silhouette": np.average(silhouettes(distances(X), U.argmax(axis=1)), weights=first - second),
        "partition_coefficient": coefficient,
        "modified_partition_coefficient": 1 - k / (k - 1) * (1 - coefficient),
        "partition_entropy": -(U[U > 0] * np.log(U[U > 0])).sum() / len(X),
        "xie_beni": (U**2 * squares).sum() / len(X) / pdist(centres).min() ** 2,
    }


def graph(adjacency, labels):
    G = nx.from_numpy_array(adjacency)
    groups = [set(np.flatnonzero(labels == name)) for name in np.unique(labels)]
    return {
        "modularity": nx.community.modularity(G, groups),
        "conductance": np.mean([nx.conductance(G, group, weight="weight") for group in groups]),
        "coverage": sum(G.subgraph(group).size("weight") for group in groups) / G.size("weight"),
    }


def dtw(first, second, band=None):
    first, second = (np.reshape(one, (len(one), -1)) for one in (first, second))
    n, m = len(first), len(second)
    costs = np.full((n + 1, m + 1), np.inf)
    costs[0, 0] = 0
    for i, j in itertools.product(range(n), range(m)):
        if band is None or -band - max(n - m, 0) <= j - i <= band + max(m - n, 0):
            step = ((first[i] - second[j]) ** 2).sum()
            costs[i + 1, j + 1] = step + min(costs[i, j], costs[i, j + 1], costs[i + 1, j])
    return np.sqrt(costs[n, m])


def every_index(X, labels, truth):
    D = distances(X)
    shape = {"connectivity": connectivity(D, labels), "dbcv": dbcv(X, labels)}
    return pairwise(D, labels) | ranked(D, labels) | centroid(X, labels) | external(truth, labels) | shape
