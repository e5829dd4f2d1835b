"""Euclidean coordinates for rows under any metric."""

import numpy as np

from clustervet.arrays import Floats
from clustervet.kernels.distances import SQUARED
from clustervet.runtime.blocks import slices
from clustervet.runtime.libraries import single_blas_thread
from clustervet.spaces.base import Space

_LANDMARKS = 400
_WARPED = 0.005  # the most negative eigenvalue, against the largest, of distances that are not Euclidean


@single_blas_thread()
def coordinates(space: Space, dims: int) -> Floats:
    """At most `dims` principal coordinates, widest first, whose distances follow the space's.

    This is classical scaling on evenly spaced landmark rows, and so linear in the rows. Squared Euclidean,
    cosine, correlation, Gower, Hamming and Jaccard distances are embedded by their square roots, which are
    Euclidean or nearly so.
    """
    rooted = space.metric in ("gower", "hamming", "jaccard") or (space.kind == SQUARED)
    rows = np.arange(space.n)
    landmarks = np.linspace(0, space.n - 1, min(space.n, _LANDMARKS)).astype(np.intp)

    def squared(some: slice | np.ndarray) -> Floats:
        block = space.block(rows[some], landmarks)
        return block if rooted else block * block

    among = squared(landmarks)
    mean, values, vectors = _scaled(among)
    if not rooted and -values[0] > _WARPED * values[-1]:
        # Such distances stretch the coordinates where landmarks are dense, which would thin out a cloud's middle.
        spread = _far_apart(among, max(len(among) // 5, 10))
        landmarks = landmarks[spread]
        mean, values, vectors = _scaled(among[np.ix_(spread, spread)])
    # They also give false axes, as wide as the negative ones.
    kept = np.flatnonzero(values > max(1e-12 * values[-1], min(-values[0], values[-1] / 2)))[::-1][:dims]
    if not len(kept):
        return np.zeros((space.n, 1))
    axes = vectors[:, kept] / np.sqrt(values[kept]) / 2
    axes -= axes.mean(axis=0)
    return np.concatenate([(mean - squared(part)) @ axes for part in slices(space.n, space.block_side)])


def _scaled(squares: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean squared distances, and the eigenvalues and eigenvectors of the inner products that they imply."""
    mean = squares.mean(axis=0)
    return mean, *np.linalg.eigh((mean + mean[:, None] - mean.mean() - squares) / 2)


def _far_apart(distances: Floats, count: int) -> list[int]:
    """Up to `count` rows, each the farthest from those before it."""
    chosen = [int(distances.sum(axis=1).argmax())]
    nearest = distances[chosen[0]]
    while len(chosen) < count and nearest.any():
        chosen.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return chosen
