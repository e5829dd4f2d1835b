"""What each crowded region is: a new group, or a cluster's own rows.

Those have multiplied ("grown"), lie elsewhere in it ("reshaped"), or have all "left" it for a far place. Nothing tells
that from a loss and an arrival, and so it is reported as both.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from clustervet.analyses.recheck.movement import Movement
from clustervet.analyses.recheck.periods import Periods
from clustervet.analyses.recheck.regions import Regions
from clustervet.analyses.recheck.search import InvertedFile
from clustervet.analyses.recheck.shares import at_most
from clustervet.analyses.recheck.thresholds import LARGE_SHIFT, LEVEL_OTHER, PATCH, REMNANT, SCATTERED
from clustervet.analyses.recheck.votes import Votes
from clustervet.arrays import Bools, Ints
from clustervet.evidence import Grade, Judge
from clustervet.geometry import FEWEST_ROWS
from clustervet.summaries.neighbours import neighbours

Nature = Literal["new", "grown", "reshaped", "left"]
_PROBES = 100


class Crowd(NamedTuple):
    """A region's `rows` of both periods, the code that wins most of them, and whether they lie apart from it."""

    rows: Ints
    host: int
    nature: Nature
    separated: bool


def crowds_of(periods: Periods, votes: Votes, regions: Regions, movement: Movement) -> list[Crowd]:
    census = _Census(periods, votes, regions, movement)
    crowds = map(census.crowd, range(regions.crowded.max() + 1))
    return [crowd for crowd in crowds if census.matters(crowd)]


@dataclass(frozen=True, eq=False)
class _Census:
    periods: Periods
    votes: Votes
    regions: Regions
    movement: Movement

    def crowd(self, region: int) -> Crowd:
        rows = np.flatnonzero(self.region_of == region)
        host = int(np.bincount(self.votes.codes[rows]).argmax())
        far = self.is_far(rows[rows >= self.periods.n_old])
        separated = far or bool(self.behind_gap[region])
        if host == self.votes.k:
            return Crowd(rows, host, "new", separated)
        is_leading_edge = not self.behind_gap[region] and self.has_moved(host, calm=True)
        if is_leading_edge or self.came_from(host, separated):
            return Crowd(rows, host, "left" if self.has_left(host) else "reshaped", separated)
        return Crowd(rows, host, "grown" if not far and self.has_grown(host) else "new", separated)

    def matters(self, crowd: Crowd) -> bool:
        """Not if its rows are scattered far and wide, nor if it is a small patch of a cluster."""
        new = self.periods.shuffled[1]
        rows = new[np.isin(new, crowd.rows)]
        if len(rows) < FEWEST_ROWS:
            return False
        if not crowd.separated:
            return bool(len(rows) >= min(PATCH * len(new), self.calm[1, crowd.host]))
        spacings = neighbours(self.periods.space, FEWEST_ROWS - 1, rows[:_PROBES], rows).distances[:, -1]
        return bool(np.median(spacings) <= self.votes.reach(SCATTERED)) or not self.is_far(rows)

    @cached_property
    def region_of(self) -> Ints:
        """For every row, its crowded region or -1. A row that was not read follows the nearest that was."""
        _, read, crowded, _ = self.regions
        regions = np.full(self.periods.space.n, -1)
        regions[read] = crowded
        near = np.isin(self.votes.codes, self.votes.codes[read[crowded >= 0]])
        near[read] = False
        if len(rows := np.flatnonzero(near)):
            nearest, _ = InvertedFile.of(self.periods.space, read, len(rows)).nearest(1, rows)
            regions[rows] = regions[nearest[:, 0]]
        return regions

    @cached_property
    def behind_gap(self) -> Bools:
        """For each region. A mere valley will not do, as a search for pieces finds those in any cloud."""
        (geometry, read, crowded, _), first = self.regions, self.votes.k + 1
        found = Judge(geometry).assess(np.where(crowded < 0, self.votes.codes[read], first + crowded))
        return np.isin(first + np.arange(crowded.max() + 1), found.codes[found.cluster_grades == Grade.GAP])

    @cached_property
    def calm(self) -> Ints:
        """Each cluster's old and new rows outside the regions."""
        return self._counts(self.region_of < 0)

    @cached_property
    def crowding(self) -> Ints:
        """And inside them."""
        return self._counts(self.region_of >= 0)

    def _counts(self, rows: Bools) -> Ints:
        sides = rows & ~self.periods.is_new, rows & self.periods.is_new
        return np.array([np.bincount(self.votes.codes[side], minlength=self.votes.k + 1) for side in sides])

    def is_far(self, rows: Ints) -> bool:
        return bool(2 * self.votes.unlike[rows].sum() > len(rows))

    def came_from(self, host: int, separated: bool) -> bool:
        """Whether the rows that crowd a cluster's regions are missing from the rest of it, and so are its own."""
        (old, new), (old_in, new_in) = self.calm, self.crowding
        # Arrivals dilute every share, so a loss is measured against the typical cluster that has had none.
        steady = np.flatnonzero(
            (old > 0) & (new > 0) & (new_in <= REMNANT * new) & (np.arange(len(old)) != host)
        )
        if not len(steady):
            return not separated or bool(new[host] <= 2 * REMNANT * new_in[host])
        ratio = float(np.quantile(new[steady] / old[steady], 0.5, weights=old[steady], method="inverted_cdf"))
        lost, gained = ratio * old[host] - new[host], new_in[host] - ratio * old_in[host]
        return bool(gained / 2 < lost < 2 * gained and at_most(new[host], old[host], ratio) <= LEVEL_OTHER)

    def has_grown(self, host: int) -> bool:
        """Whether the regions take in most of the cluster, or the rest of it has gained rows too."""
        (old, new), ratio = self.calm[:, host], self.periods.n_old / self.periods.n_new
        return bool(self.crowding[0, host] >= old or at_most(old, new, ratio) <= LEVEL_OTHER)

    def has_left(self, host: int) -> bool:
        """A cluster that has split has left its place too, but its centre has stayed."""
        new = np.flatnonzero((self.votes.codes == host) & self.periods.is_new)
        is_empty = bool(self.calm[1, host] <= REMNANT * len(new))
        return is_empty and self.is_far(new) and self.has_moved(host, calm=False)

    def has_moved(self, host: int, calm: bool) -> bool:
        """By all its rows, or by only those that are `calm`."""
        own = (self.votes.codes == host) & ((self.region_of < 0) | (not calm))
        moves = self.movement.between(*(rows[own[rows]] for rows in self.periods.shuffled))
        return bool(moves and abs(moves[0].shift) >= LARGE_SHIFT)
