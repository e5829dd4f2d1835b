"""Evidence of groups of any shape, from the distances between rows.

Evidence is minus the logarithm of a p-value. Chance gaps are widest among points spread evenly along a line,
so that is the null of the tests for gaps, and a thin arc is no more suspect than a line. The test for valleys
matches its null to the cloud's length.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from clustervet.analyses.tendency.bends import is_straight, off_axis
from clustervet.arrays import Floats, Ints
from clustervet.kernels import branches as kernels

BALL_SIZES = (5, 10, 20, 40)
MOST_NEIGHBOURS = 2 * BALL_SIZES[-1]
FITTED_DIMENSIONS = 10  # beyond these, balls of a few rows say little of density
TINY = 1e-150

Tree = tuple[Ints, Floats, Ints]


@cache
def window_sizes(n: int) -> Ints:
    """1, 2, 3, 4, 5, 8, 11...: every scale below n at a cost of log n."""
    return np.unique(np.round(1.4 ** np.arange(np.log(max(n, 8)) / np.log(1.4))).astype(np.int64))


@cache
def _break_chances() -> Floats:
    """For each k, the chance that a gap on a line exceeds the way to the kth neighbour on both sides."""
    from scipy.special import gammainc

    gap, step = np.linspace(0, 200, 2001, retstep=True)
    chances = gammainc(np.arange(1, MOST_NEIGHBOURS + 1)[:, None], gap) ** 2 @ np.exp(-gap) * step
    return np.append(1.0, chances)


def _tree(distances: Floats, radii: Floats) -> Tree:
    links, weights = np.zeros(len(radii), np.int64), np.full(len(radii), np.inf)
    kernels.reach_tree(distances, radii, links, weights)
    return links, weights, np.argsort(weights)[:-1]


@dataclass(frozen=True)
class Cloud:
    """Points in a few dimensions, and what their distances say. `dropped` is what the projection left out."""

    points: Floats
    dropped: Floats | None = None
    stretched: bool = False  # whether the axes were rescaled

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def distances(self) -> Floats:
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(self.points, self.points))

    @cached_property
    def radii(self) -> Floats:
        """Column k holds each point's distance to its kth neighbour."""
        return np.maximum(np.sort(self.distances, axis=1)[:, : MOST_NEIGHBOURS + 1], TINY)

    def contacts(self, sides: Floats) -> float:
        """The points of sides +1 and -1 stay far apart, for their spacing, wherever they come closest."""
        first, second = np.flatnonzero(sides > 0), np.flatnonzero(sides < 0)
        across = self.distances[first][:, second]
        ends = np.column_stack((first, second[across.argmin(axis=1)]))[across.min(axis=1).argsort()]
        return kernels.contact_evidence(self.distances, ends, sides, -np.log(_break_chances()))

    def gap(self) -> float:
        """An empty stretch is too long for the spacing of the points on both of its sides."""
        n, sizes = len(self), window_sizes(len(self))
        links, weights, order = _tree(self.distances, np.zeros(n))
        score, place = kernels.gap_valley(links, weights, order, sizes, np.full((n, len(sizes)), np.inf))
        if place < 0:
            return 0.0
        branch, edge = kernels.branches(links, order[:place]), order[place]
        sides = 1.0 * (branch == branch[edge]) - (branch == branch[links[edge]])
        return max(score + 1, self.contacts(sides) - 1)

    def islands(self) -> float:
        """The graph of k nearest neighbours falls into more pieces than chance would break a line into."""
        from scipy.special import gammainc

        n, k = len(self), np.arange(3, 21)
        radii, ranks = self.radii[:, : k[-1] + 1], np.full((n, n), float(k[-1] + 1))
        rows, columns = np.nonzero(self.distances <= radii[:, -1:])
        near = (radii[rows] < self.distances[rows, columns, None]).sum(axis=1)
        ranks[rows, columns] = near
        ranks[columns, rows] = np.minimum(ranks[columns, rows], near)
        _, weights, order = _tree(ranks, np.zeros(n))
        breaks = (weights[order] > k[:, None]).sum(axis=1)
        chances = np.where(breaks > 0, gammainc(np.maximum(breaks, 1), n * _break_chances()[k]), 1.0)
        return float(-np.log(max(chances.min(), TINY)) - 1)

    def valley(self, sides: Floats | None = None) -> float:
        """Dense regions are joined only through sparse ones: those of `sides`, if it is given."""
        n, dims = self.points.shape
        sizes = [k for k in BALL_SIZES if 4 * k <= n and dims <= FITTED_DIMENSIONS]
        # Stretching the axes makes one part of a thin curve fuller than another.
        sizes = [k for k in sizes if not (self.stretched and self.dimension(k) < 1.5)]
        return max((self._valley(k, np.zeros(n) if sides is None else sides) for k in sizes), default=0.0)

    def _valley(self, k: int, sides: Floats) -> float:
        found, length = self.meetings(k, sides)
        for edge in np.argsort(-found[:, 1])[:3]:
            if found[edge, 1] and self._is_hollow(found[edge, 2:].astype(np.int64)):
                found[edge] = 0
        excess = found[:, 1].sum() / chance_mass(k, length, self.dimension(k)) / self.dispersion
        if k == BALL_SIZES[0] and self.points.shape[1] > 3:
            excess /= 4  # heavy tails form thin arms there, which the smallest balls see
        return float(max(found[:, 0].max() - np.log(len(self) / k), 3 * excess))

    def dimension(self, k: int) -> float:
        """How fast balls fill as they grow: the least rate up to size k, before they span the turns of a curve."""
        growth = max(np.median(np.log(self.radii[:, 2 * j] / self.radii[:, j])) for j in BALL_SIZES if j <= k)
        return float(np.log(2) / max(growth, np.log(2) / (self.points.shape[1] + 0.5)))

    def meetings(self, k: int, sides: Floats) -> tuple[Floats, float]:
        """The table of `kernels.meetings`, and the cloud's length in balls of k points."""
        radii, found = self.radii[:, k].copy(), np.zeros((len(self), 4))
        tree, logs = _tree(self.distances, radii), np.log(radii)
        sums = np.column_stack([np.ones(len(self)), sides, np.abs(sides), logs, logs**2])
        kernels.meetings(self.distances, radii, k, *tree, sums, found)
        found[:, 1] *= self.dimension(k) ** 2
        deepest = int(np.argmax(found[:, 1]))
        end, _ = kernels.farthest_row(self.distances, radii, tree[0], tree[1][deepest], deepest)
        _, length = kernels.farthest_row(self.distances, radii, tree[0], tree[1][deepest], end)
        return found, max(length, 1.0)

    def _is_hollow(self, tops: Ints) -> bool:
        """Whether the valley between two peaks is owed to the directions that were dropped."""
        if self.dropped is None:
            return False
        first, second = self.distances[tops]
        rows = np.argsort([np.maximum(first, second), first, second])[:, : max(5, len(self) // 12)].ravel()
        floor, *peaks = np.split(np.arange(len(rows)), 3)
        offsets = off_axis(self.dropped[rows], first[rows] / (first[rows] + second[rows] + TINY), peaks)
        return not is_straight(offsets, [np.ones(1)], floor, peaks, slack=0.5)  # no second look follows

    @cached_property
    def dispersion(self) -> float:
        """Below 1 where points are far more evenly spaced than random ones, whose counts vary more."""
        volumes = self.points.shape[1] * np.log(self.radii[:, 5] / self.radii[:, 1])
        at_random = np.sum(1 / np.arange(1, 5) ** 2)
        return float(np.clip(2 * volumes.var() / at_random, 0.25, 1)) if len(self) >= 100 else 1.0


def chance_mass(k: int, length: float, dimension: float) -> float:
    """The mass that 1.5% of uniform boxes, rods and rings of this shape exceed.

    A long, thin cloud breaks by chance sooner than a round one. `benchmarks/calibration.py fit` estimates
    the constants.
    """
    return float(0.57 * length**2.08 / (k**0.7 * dimension**0.42) + 0.3)
