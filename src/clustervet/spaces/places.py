"""Places under the great-circle distance."""

from dataclasses import dataclass

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels import distances as kernels
from clustervet.kernels.sphere import to_arcs
from clustervet.spaces.base import Space


@dataclass(frozen=True, eq=False)
class PlaceSpace(Space):
    """Latitudes and longitudes, and their distances, in radians. Directions know no date line and no pole."""

    @property
    def has_means(self) -> bool:
        return False  # longitudes have none across the date line

    @property
    def block_side(self) -> int:
        return 512

    def operands(self, rows: Ints, cols: Ints) -> kernels.Operands:
        left, right = directions(self.data[rows]), directions(self.data[cols])
        block = kernels.distances(kernels.operands(kernels.SQUARED, left, right))
        to_arcs(block.reshape(-1))
        return kernels.given(block)


def directions(places: Floats) -> Floats:
    """The unit vector that points at each place."""
    (sin_lat, sin_lon), (cos_lat, cos_lon) = np.sin(places.T), np.cos(places.T)
    return np.column_stack((cos_lat * cos_lon, cos_lat * sin_lon, sin_lat))


def places_of(vectors: Floats) -> Floats:
    """The reverse of `directions`."""
    x, y, z = vectors.T
    return np.column_stack((np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)))
