"""Labels that no clustering algorithm could have made."""

import numpy as np

from clustervet.arrays import Ints
from clustervet.geometry import Geometry
from clustervet.geometry.propagate import halved_squares
from clustervet.summaries.neighbours import neighbours

_ASTRAY = 0.04  # of the rows: slices by k-means have none nearer to another centre
_INTERLEAVED = 1 / 3  # of those: slices by linkage or a graph have far fewer rows beside another cluster
_OF_CHANCE = 0.6  # labels with more errors than this share of random ones' tell little of the rows


def mingles(geometry: Geometry, codes: Ints) -> bool:
    """Whether the clusters of the sampled rows differ, but interleave where they meet, as overlapping classes do."""
    known = np.flatnonzero(codes >= 0)
    codes = np.unique(codes[known], return_inverse=True)[1]
    if not codes.any():
        return False
    values, sizes = geometry.values[known] - geometry.values[0], np.bincount(codes)
    centres = np.zeros((len(sizes), values.shape[1]))
    np.add.at(centres, codes, values / sizes[codes, None])
    astray = np.mean(halved_squares(values, centres).argmin(axis=1) != codes)
    nearest = neighbours(geometry.space.subset(geometry.rows[known]), 1).indices[:, 0]
    beside, by_chance = np.mean(codes[nearest] != codes), 1 - ((sizes / len(codes)) ** 2).sum()
    return bool(
        astray >= _ASTRAY
        and _INTERLEAVED * astray <= beside
        and min(astray, beside) <= _OF_CHANCE * by_chance
    )
