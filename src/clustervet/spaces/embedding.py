"""Euclidean coordinates for rows under any metric."""

import numpy as np

from clustervet.arrays import Floats
from clustervet.kernels.distances import SQUARED
from clustervet.runtime.blocks import slices
from clustervet.spaces.base import Space
from clustervet.spaces.vectors import Vectors

_LANDMARKS = 400


def coordinates(space: Space, dims: int) -> Floats:
    """At most `dims` principal coordinates, widest first, whose distances follow the space's.

    This is classical scaling on evenly spaced landmark rows, and so linear in the rows. Squared Euclidean,
    cosine, correlation, Gower, Hamming and Jaccard distances are embedded by their square roots, which are
    Euclidean or nearly so.
    """
    rooted = space.metric in ("gower", "hamming", "jaccard") or (
        isinstance(space, Vectors) and space.kind == SQUARED
    )
    rows = np.arange(space.n)
    landmarks = np.linspace(0, space.n - 1, min(space.n, _LANDMARKS)).astype(np.intp)

    def squared(some: slice | np.ndarray) -> Floats:
        block = space.block(rows[some], landmarks)
        return block if rooted else block * block

    among = squared(landmarks)
    mean = among.mean(axis=0)
    values, vectors = np.linalg.eigh((mean + mean[:, None] - mean.mean() - among) / 2)
    kept = np.flatnonzero(values > 1e-12 * values[-1])[::-1][:dims]
    if not len(kept):
        return np.zeros((space.n, 1))
    axes = vectors[:, kept] / np.sqrt(values[kept]) / 2
    axes -= axes.mean(axis=0)
    return np.concatenate([(mean - squared(part)) @ axes for part in slices(space.n, space.block_side)])
