"""Segments of a cloud: k-means in which a few extreme rows cannot claim a centre."""

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.clusterers.centres import kmeans
from clustervet.geometry import Geometry
from clustervet.geometry.axes import winsorised
from clustervet.geometry.propagate import halved_squares

TRIMMED = "trimmed_kmeans"
_LEAST_SHARE = 0.2  # of an even segment's rows
_ROUNDS = 6


def trimmed_centres(values: Floats, k: int, rng: np.random.Generator | int) -> Floats:
    """Far rows are pulled in; those of a segment that is still tiny are set aside, and the rest cut again."""
    points = winsorised(values)
    middle = np.linalg.norm(points, axis=1).argmin()
    shift = values[middle] - points[middle]
    for _ in range(_ROUNDS):
        labels = np.unique(kmeans(points, min(k, len(points)), rng), return_inverse=True)[1]
        sizes = np.bincount(labels)
        centres = np.array([points[labels == segment].mean(axis=0) for segment in range(len(sizes))])
        if sizes.min() >= _LEAST_SHARE * len(values) / k:
            break
        points = points[(sizes >= _LEAST_SHARE * len(values) / k)[labels]]
    return np.asarray(centres + shift)


def nearest_centres(values: Floats, centres: Floats) -> Ints:
    return np.asarray(halved_squares(values - centres[0], centres - centres[0]).argmin(axis=1))


def segments(geometry: Geometry, k: int) -> Ints:
    """A label for every row of the space. The same data give the same labels."""
    centres = trimmed_centres(geometry.values, k, 0)
    return geometry.of_all_rows(lambda values: nearest_centres(values, centres))
