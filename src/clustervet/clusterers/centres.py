"""The built-in clusterers that gather rows around k centres."""

import math
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from clustervet.arrays import Floats, Ints, Seed
from clustervet.kernels.kmeans import GROUP, SPARSE, TILE, Rows, descend, seed
from clustervet.runtime.blocks import in_order, slices
from clustervet.runtime.libraries import single_blas_thread
from clustervet.spaces import Space

_WORK_A_TASK = 2**20  # rows x columns x clusters x starts: less is not worth a thread
_GRAM_FROM, _GRAM_UP_TO = 100, 5000  # columns; and rows, whose Gram matrix then takes 200 MB
# Kept, since a sweep fits one space at many k.
_GRAMS: WeakKeyDictionary[Space, tuple[Rows, Floats]] = WeakKeyDictionary()


def kmeans(features: Any, k: int, rng: Seed = None, starts: int = 10) -> Ints:
    """The labels with the least SSE among several starts, for a dense or CSR array of float rows.

    Examples
    --------
    >>> import numpy as np
    >>> np.bincount(kmeans(np.array([[0.0], [1], [8], [9]]), 2, rng=0))
    array([2, 2])
    """
    rows, norms = _tiled(features) if isinstance(features, np.ndarray) else _compressed(features)
    return _best_start(rows, norms, features.shape[0], features.shape[1], k, rng, starts)


def kmeans_in(space: Space, k: int, rng: Seed, starts: int) -> Ints:
    """`kmeans` of a space's features. Wide rows go by their Gram matrix, in which a move costs n, and not k x width."""
    wide = space.width >= _GRAM_FROM and space.n <= min(2 * space.width * math.sqrt(k), _GRAM_UP_TO)
    if space.is_sparse or not wide:
        return kmeans(space.features(slice(None)), k, rng, starts)
    if space not in _GRAMS:
        _GRAMS[space] = _gram(space.features(slice(None)))
    rows, norms = _GRAMS[space]
    return _best_start(rows, norms, space.n, norms.size, k, rng, starts)


def _best_start(rows: Rows, norms: Floats, n: int, width: int, k: int, rng: Seed, starts: int) -> Ints:
    dense, trials = len(rows) != SPARSE, 2 + int(math.log(k))
    draws, room = np.random.default_rng(rng).random((starts, k, trials)), k + -k % (GROUP if dense else TILE)

    def run(some: slice) -> tuple[float, Ints]:
        vectors, work = np.zeros((room, width), order="C" if dense else "F"), np.empty((room + 1, TILE))
        lines, labels = np.zeros((trials + 3, norms.size)), np.zeros((len(draws[some]), n), np.intp)
        seed(rows, norms, draws[some], vectors, work, lines, labels)
        sse, best = descend(rows, norms, vectors, np.empty((k, 6)), work, lines, labels)
        return sse, labels[best]

    tasks = slices(starts, _WORK_A_TASK // (n * width * k))
    return min(in_order(run, tasks, "k-means"), key=lambda start: start[0])[1]


def kmedoids(distances: Floats, k: int, rng: Seed = None, starts: int = 10) -> Ints:
    """The labels with the least total distance to k central rows: greedy seeds, then medoids and labels in turn."""
    generator = np.random.default_rng(rng)

    def run() -> tuple[float, Ints]:
        medoids, before = _spread_rows(distances, k, generator), math.inf
        while (cost := float(distances[medoids].min(axis=0).sum())) < before:
            labels, before = distances[medoids].argmin(axis=0), cost
            for cluster in np.unique(labels):
                members = np.flatnonzero(labels == cluster)
                medoids[cluster] = members[distances[np.ix_(members, members)].sum(axis=1).argmin()]
        return before, labels

    return min((run() for _ in range(starts)), key=lambda start: start[0])[1]


def _spread_rows(distances: Floats, k: int, rng: np.random.Generator) -> Ints:
    chosen = [rng.integers(len(distances))]
    nearest = distances[chosen[0]]
    while len(chosen) < k and nearest.any():
        tried = rng.choice(len(nearest), 2 * k, p=nearest / nearest.sum())
        chosen.append(tried[np.minimum(distances[tried], nearest).sum(axis=1).argmin()])
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return np.array(chosen)


def _padded(features: Floats) -> Floats:
    """Whole tiles of rows, centred, since distances come from products, which lose digits far from the origin."""
    n, width = features.shape
    padded = np.zeros((n + -n % TILE, width))
    np.subtract(features, features.sum(axis=0, dtype=np.float64) / n, out=padded[:n])
    return padded


@single_blas_thread()
def _gram(features: Floats) -> tuple[Rows, Floats]:
    padded = _padded(features)
    gram = padded @ padded.T
    return (gram.ravel(),), gram.diagonal().copy()[None]


def _tiled(features: Floats) -> tuple[Rows, Floats]:
    padded = _padded(features)
    tiles = np.ascontiguousarray(padded.reshape(-1, TILE, padded.shape[1]).transpose(0, 2, 1)).reshape(
        -1, TILE
    )
    return (tiles, padded.ravel()), np.einsum("ij,ij->i", padded, padded)[None]


def _compressed(features: Any) -> tuple[Rows, Floats]:
    spare = (0, -features.shape[0] % TILE)
    starts = np.pad(features.indptr.astype(np.uintp), spare, "edge")
    values = features.data.astype(np.float64, copy=False)
    norms = np.pad(np.ravel(features.power(2).sum(axis=1)), spare).astype(np.float64)
    return (values, features.indices.astype(np.uintp), starts), norms[None]
