"""Evidence of groups on either side of a flat cut: a slab that holds too few rows."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from clustervet.analyses.tendency.bends import are_mingled, is_straight, off_axis
from clustervet.analyses.tendency.gaps import window_sizes
from clustervet.analyses.tendency.table import Table
from clustervet.arrays import Floats, Ints
from clustervet.kernels.valleys import contrast, line_valley

DEPTH = 0.9  # a valley must fall below this share of the lower peak, however many rows there are
DISC_DEPTH = 0.65  # the same for discs; unequal axes make one part of a thin curve fuller than another
EMPTY_DEPTH = 0.3  # of the bulk of each side
BENT_CONTRAST = 4.0
PLAIN_EVIDENCE = 80  # a true valley this plain shows in discs too; folded sheets seen edge-on do not

Window = tuple[float, float]
EVERYWHERE = (-np.inf, np.inf)


@dataclass(frozen=True)
class Slab:
    """The emptiest stretch of the rows' `positions` along a direction, and the fullest on each side of it."""

    evidence: float
    positions: Floats
    direction: Floats
    valley: Window
    peak_sizes: tuple[int, int]

    def peaks(self) -> list[Ints]:
        """The rows of each peak."""
        order = np.argsort(self.positions)
        t = self.positions[order]
        found: list[Ints] = []
        for side, size in zip((t <= self.valley[0], t >= self.valley[1]), self.peak_sizes, strict=True):
            start = np.argmin(t[side][size:] - t[side][:-size])
            found.append(order[side][start : start + size + 1])
        return found

    def floor(self) -> Ints:
        """The rows in the valley; the eight nearest, if it holds fewer."""
        beyond = np.maximum(self.valley[0] - self.positions, self.positions - self.valley[1])
        return np.argsort(beyond)[: max(int((beyond <= 0).sum()), 8)]

    def is_nearly_empty(self, depth: float) -> bool:
        """Whether the valley's density is clearly below the share `depth` of that in the bulk of each side."""
        t, (low, high) = self.positions, self.valley
        valley, room = float(np.sum((low < t) & (t <= high))), depth * (high - low)
        return all(
            contrast(len(side) / 2, float(np.ptp(np.quantile(side, [0.25, 0.75]))), valley, room)
            > np.log(len(t))
            for side in (t[t <= low], t[t >= high])
        )


def emptiest_slab(positions: Floats, direction: Floats, between: Window = EVERYWHERE) -> Slab:
    """Scan `positions` at every scale for a valley that lies `between` two values."""
    t, sizes = np.sort(positions), window_sizes(len(positions))
    first, last = np.searchsorted(t, between).clip(0, len(t) - 1)
    scratch = np.full((2, len(t), len(sizes)), np.inf)
    score, start, end, below, above = line_valley(t, sizes, first, last, DEPTH, *scratch)
    fewer_places = 50 / max(len(t), 20)  # the search is charged a little too much in small samples
    return Slab(score + fewer_places, positions, direction, (t[start], t[end]), (below, above))


def is_a_cut(table: Table, slab: Slab) -> bool:
    """Whether the valley also shows in each plane where the rows might go round it.

    A faint valley needs no look in a plane where its rows lie just as the peaks' rows do.
    """
    if table.width == 1:
        return True
    floor, *peaks = (_spaced(rows, 300) for rows in (slab.floor(), *slab.peaks()))
    offsets, scalings = off_axis(table.smooth, slab.positions, peaks), [view.scales for view in table.views]
    straight = is_straight(offsets, scalings, floor, peaks)
    if slab.is_nearly_empty(EMPTY_DEPTH if straight else EMPTY_DEPTH / 2):  # deeper than a bend makes it
        return True
    # Discs hold fewer rows than slabs, so a true valley shows in them with a share of its evidence.
    needed = 1 + slab.evidence / 8 if straight else max(BENT_CONTRAST, slab.evidence / 5)
    may_skip = straight and slab.evidence < PLAIN_EVIDENCE
    for scales, rows in product(scalings, (floor, np.concatenate(peaks))):
        u = _widest(offsets / scales, rows)
        alike = may_skip and all(are_mingled(u[floor], u[peak]) for peak in peaks)
        if not alike and _disc_contrast(slab, scales, u, floor, peaks) <= needed:
            return False
    return True


def _spaced(rows: Ints, most: int) -> Ints:
    return rows[:: len(rows) // most + 1]


def _widest(offsets: Floats, rows: Ints) -> Floats:
    """Positions along the direction in which `rows` lie farthest off the axis."""
    some = offsets[rows]
    direction = some[np.argmax((some * some).sum(axis=1))]
    for _ in range(10):
        direction = some.T @ (some @ direction)
        direction /= np.linalg.norm(direction) or 1.0
    return np.asarray(offsets @ direction)


def _disc_contrast(slab: Slab, scales: Floats, u: Floats, floor: Ints, peaks: list[Ints]) -> float:
    """The fullest disc of the lower peak against the fullest disc in the middle of the valley."""
    unit = np.linalg.norm(slab.direction * scales)
    t, (low, high) = slab.positions / unit, np.divide(slab.valley, unit)
    middle, tops = (low + high) / 2, [float(np.median(t[peak])) for peak in peaks]
    reach = min(abs(top - middle) for top in tops)

    def fullest(at: float, rows: Ints, radius: float) -> float:
        near, centres = np.abs(t - at) < radius, _spaced(rows[np.argsort(u[rows])], 30)
        return float(((u[near] - u[centres, None]) ** 2 < radius**2 - (t[near] - at) ** 2).sum(axis=1).max())

    def at_radius(radius: float) -> float:
        lower = min(fullest(top, peak, radius) for top, peak in zip(tops, peaks, strict=True))
        return contrast(lower, 1.0, fullest(middle, floor, radius) + 0.5, DISC_DEPTH)

    return max(map(at_radius, ((high - low) / 2, reach / 2, reach * 0.75)))
