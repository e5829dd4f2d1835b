"""Does the boundary between two clusters lie in a valley of the density?

Each row gets a depth: how far inside its own cluster it lies. A band around depth 0 is then counted against
the bodies of both clusters. Depth is measured with two rulers, and either may find the valley. A straight
one sees the shallow valley between overlapping blobs, in any number of columns. One that follows the
neighbour graph sees the narrow gap between rings, spirals and stripes.
"""

import math
from typing import NamedTuple

import numpy as np

from clustervet.analyses.ranking.terrain import Terrain
from clustervet.arrays import Floats, Ints
from clustervet.kernels.boundaries import emptiest_band, nearest_across, walk_inwards

FEWEST_ROWS = 5
NO_VALLEY = -6.0


class Ruler(NamedTuple):
    """A valley has under `share` of the clusters' density, by a z-score of `bar`."""

    share: float
    bar: float


STRAIGHT = Ruler(share=0.8, bar=2.25)
WINDING = Ruler(share=0.6, bar=1.05)
_LINK_CHARGE = 0.3  # on the log of the edges across: a real gap has few
_SOLID = 0.9  # the widest that a blob's centre is, against the neighbourhood of its typical row
_HOLLOW_CHARGE = 16.0
_BLUR = 0.6  # in steps; at 0.5 two neighbouring values just merge into one mode


class Cluster:
    """What the rulers need to know of one cluster."""

    def __init__(self, terrain: Terrain, rows: Ints) -> None:
        self.rows = rows
        self.centre = terrain.points[rows].mean(axis=0)
        self.offsets = terrain.points[rows] - self.centre
        self.scatter = self.offsets.T @ self.offsets
        self.spacing = _middle(terrain.spacings[rows])
        rank = min(terrain.reaches.shape[1], len(rows)) - 1
        central = math.sqrt(np.partition((self.offsets**2).sum(axis=1), rank)[rank]) - terrain.step
        typical = max(_middle(terrain.reaches[rows, -1]), terrain.step, 1e-300)
        self.hollowness = math.log(max(central / (_SOLID * typical), 1))


def evidence(terrain: Terrain, labels: Ints, first: Cluster, second: Cluster, links: int) -> float:
    """The z-score of the better ruler, less its bar: positive where the boundary lies in a valley."""
    if min(len(first.rows), len(second.rows)) < FEWEST_ROWS:
        return NO_VALLEY
    if not links:
        return max(_straight(terrain, first, second), NO_VALLEY)
    depths = _depths(terrain, labels, first, second)
    first, second = (_facing_part(terrain, cluster, depths) for cluster in (first, second))
    # A bent cluster, seen along a line, has peaks and valleys that the data do not have.
    straight = _straight(terrain, first, second) - _HOLLOW_CHARGE * max(first.hollowness, second.hollowness)
    winding = _winding(terrain, depths, first, second) - _LINK_CHARGE * math.log(links)
    return max(straight, winding, NO_VALLEY)


def _facing_part(terrain: Terrain, cluster: Cluster, depths: Floats) -> Cluster:
    """Of a cluster in several pieces, those that the boundary touches, unless they are mere strays."""
    reached = cluster.rows[depths[cluster.rows] < np.inf]
    return Cluster(terrain, reached) if 2 * FEWEST_ROWS <= len(reached) < len(cluster.rows) else cluster


def _straight(terrain: Terrain, first: Cluster, second: Cluster) -> float:
    """Depths along Fisher's discriminant."""
    size, dimensions, grain = len(first.rows) + len(second.rows), len(first.centre), terrain.view.grain
    within = (first.scatter + second.scatter) / size + _BLUR**2 * grain.T @ grain
    # Few rows in many dimensions can be separated by chance, so their covariance is taken to be round.
    within += np.eye(dimensions) * (within.trace() * dimensions * (FEWEST_ROWS / size) ** 2 + 1e-24)
    precision = np.linalg.inv(within)
    direction = precision @ (first.centre - second.centre)

    def positions(cluster: Cluster, side: int) -> Floats:
        """Less each row's own pull on its centre."""
        pull = ((cluster.offsets @ precision) * cluster.offsets).sum(axis=1) / (len(cluster.rows) - 1)
        return np.asarray(cluster.offsets @ direction + cluster.centre @ direction - side * pull)

    line = np.concatenate((positions(first, 1), positions(second, -1)))
    line += _BLUR * terrain.view.step_along(direction) * _NORMAL[np.arange(size) % len(_NORMAL)]
    count = len(second.rows)
    line -= np.partition(line, (count - 1, count))[count - 1 : count + 1].sum() / 2
    one, other = np.sort(line[:-count]), np.sort(-line[-count:])
    narrowest = max(min(one[len(one) // 2], other[count // 2]) / 4, 0.0)
    return _valley(STRAIGHT, one, other, narrowest, 0.0, 0)


def _depths(terrain: Terrain, labels: Ints, first: Cluster, second: Cluster) -> Floats:
    """Depths along the graph, from the rows that face the other cluster."""
    gaps, partners = np.full(terrain.n, np.inf), np.zeros(terrain.n, np.intp)
    nearest_across(terrain.distances, first.rows, second.rows, gaps, partners)
    mutual = np.minimum(terrain.reaches[:, -1], terrain.reaches[partners, -1])
    facing = gaps <= np.maximum(2 * gaps.min(), mutual)
    # Any boundary, wherever it is drawn, has a gap of the usual spacing.
    extra = np.maximum(gaps - (terrain.spacings + terrain.spacings[partners]) / 2, 0)
    depths = np.where(facing, extra / 2, np.inf)
    walk_inwards(terrain.starts, terrain.edges.targets, terrain.lengths, labels, depths)
    return depths


def _winding(terrain: Terrain, depths: Floats, first: Cluster, second: Cluster) -> float:
    one, other = (np.sort(own[own < np.inf]) for own in (depths[first.rows], depths[second.rows]))
    if min(len(one), len(other)) < FEWEST_ROWS:
        return NO_VALLEY
    return _valley(WINDING, one, other, min(first.spacing, second.spacing) / 2, terrain.step, terrain.n)


def _valley(ruler: Ruler, one: Floats, other: Floats, narrowest: float, step: float, rows: int) -> float:
    offsets = np.sort(np.abs(np.concatenate((one, other))))
    return emptiest_band(one, other, offsets, narrowest, step, ruler.share, rows) - ruler.bar


def _middle(values: Floats) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


# One fixed draw, so that a boundary has the same evidence in every clustering that holds it.
_NORMAL = np.random.default_rng(0).normal(size=4096)
