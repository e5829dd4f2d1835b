"""The default candidates: methods for blobs and methods for shapes, each at every k."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from clustervet.analyses.choose_k.decision import Candidate, by_size
from clustervet.analyses.choose_k.mixtures import Mixtures
from clustervet.analyses.ranking.boundaries import FEWEST_ROWS
from clustervet.analyses.ranking.merit import Judge
from clustervet.analyses.ranking.terrain import Edges, Terrain
from clustervet.analyses.ranking.views import View
from clustervet.arrays import Floats, Ints
from clustervet.clusterers import kmeans
from clustervet.summaries.linkage import build_tree

KMEANS = "k-means"
_STARTS = 3
_FEW = 4
_CORE_RANK = 5  # HDBSCAN's usual min_samples
_LARGE = 25  # a large branch has at least this fraction of the rows


def pool(view: View, ks: Sequence[int], rng: np.random.Generator) -> list[Candidate]:
    """Every method's clusterings of the view, with their merits. Those of plainer methods come first."""
    terrain = Terrain(view)
    judge, found = Judge(terrain), []
    for method, labels, bic in _fits(terrain, [k for k in ks if k <= terrain.n], rng):
        fitted, whole = by_size(labels), by_size(judge.completed(labels))
        # Outliers are not counted as clusters. The curves need k-means as it was fitted too.
        for codes in [fitted, whole] if method == KMEANS and whole.max() < fitted.max() else [whole]:
            if codes.max() + 1 in ks:
                found.append(Candidate(method, codes, judge.merit(codes), bic, view))
    return found


def _fits(terrain: Terrain, ks: list[int], rng: np.random.Generator) -> Iterator[tuple[str, Ints, float]]:
    means = [kmeans(terrain.points, k, rng, _STARTS) for k in ks]
    yield from ((KMEANS, labels, math.nan) for labels in means)
    mixtures = Mixtures(terrain.view)
    yield from (("Gaussian mixture", *mixtures.refine(labels)) for labels in means)
    # Groups that lie along a narrow direction show only once every direction has the same spread.
    spreads = terrain.points.std(axis=0)
    white = terrain.points / np.where(spreads > 1e-6 * spreads[0], spreads, np.inf)
    yield from (("whitened k-means", kmeans(white, k, rng), math.nan) for k in ks if 1 < k <= _FEW)
    if ks := [k for k in ks if k > 1]:
        yield from ((method, labels, math.nan) for method, labels in _trees_and_graphs(terrain, ks))


def _trees_and_graphs(terrain: Terrain, ks: list[int]) -> Iterator[tuple[str, Ints]]:
    ward = build_tree(terrain.space, "ward")
    yield from (("Ward linkage", ward.cut(k)) for k in ks)
    small = int(np.clip(terrain.n // 10, FEWEST_ROWS, 2 * FEWEST_ROWS))
    large = max(small, terrain.n // _LARGE)
    yield from (("single linkage", labels) for labels in _branches(terrain.tree, large, ks))
    density = terrain.spanning_tree(terrain.reaches[:, :_CORE_RANK].max(axis=1))
    for fewest in sorted({small, large}):
        yield from (("HDBSCAN tree", labels) for labels in _branches(density, fewest, ks))
    vectors = _smoothest(terrain, max(ks))
    yield from (("spectral clustering", _spectral(vectors[:, :k])) for k in ks if k <= vectors.shape[1])


def _branches(tree: Edges, fewest: int, ks: Sequence[int]) -> Iterator[Ints]:
    """Cuts of a spanning tree at its heaviest edges that leave `fewest` rows on both sides.

    Stragglers stay with the branch that they hang from, and so never make a cluster.
    """
    labels = np.arange(len(tree.sources) + 1)
    members, held = [[row] for row in range(len(labels))], []
    for a, b in zip(*tree, strict=True):
        smaller, larger = sorted((labels[a], labels[b]), key=lambda group: len(members[group]))
        if len(members[smaller]) >= fewest:
            held.append((a, b))
        else:
            labels[members[smaller]] = larger
            members[larger] += members[smaller]
    for done, (a, b) in enumerate(held):
        if len(held) + 1 - done in ks:
            yield labels
        labels = np.where(labels == labels[a], labels[b], labels)


def _smoothest(terrain: Terrain, count: int) -> Floats:
    """The first eigenvectors of the neighbour graph's normalised Laplacian."""
    from scipy import sparse
    from scipy.sparse.linalg import LinearOperator, eigsh, splu

    n, width = terrain.nearest.shape
    by_rank = (np.tile(1 / (2 + np.arange(width)), n), (np.arange(n).repeat(width), terrain.nearest.ravel()))
    weights = sparse.csr_array(by_rank, (n, n)) + sparse.csr_array(
        (np.full(n - 1, 0.01), terrain.tree), (n, n)
    )
    weights += weights.T
    scales = weights.sum(axis=1) ** -0.5
    # The Laplacian's smallest eigenvalues are too close to tell apart, but its inverse's largest are not.
    shifted = sparse.csc_array(sparse.eye_array(n) * 1.0001 - weights * scales[:, None] * scales)
    factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    inverse = LinearOperator((n, n), factors.solve, dtype=np.float64)
    values, vectors = eigsh(inverse, min(count, n - 1), v0=np.cos(np.arange(n)), tol=1e-4)
    return np.asarray(vectors[:, np.argsort(-values)])


def _spectral(vectors: Floats) -> Ints:
    """Labels from eigenvectors by a pivoted QR factorisation (Damle, Minden and Ying, 2019)."""
    from scipy.linalg import qr

    pivots = qr(vectors.T, mode="r", pivoting=True)[1][: vectors.shape[1]]
    left, _, right = np.linalg.svd(vectors[pivots].T)
    return np.asarray(np.abs(vectors @ (left @ right)).argmax(axis=1))
