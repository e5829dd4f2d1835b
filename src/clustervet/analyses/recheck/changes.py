"""From the tests to what became of each cluster, and to the groups that are new."""

from typing import NamedTuple

import numpy as np

from clustervet.analyses.recheck.crowds import Crowd, crowds_of
from clustervet.analyses.recheck.movement import Move, Movement
from clustervet.analyses.recheck.periods import Periods
from clustervet.analyses.recheck.regions import regions_of
from clustervet.analyses.recheck.search import places_by_code
from clustervet.analyses.recheck.shares import at_most, shares_of
from clustervet.analyses.recheck.thresholds import LARGE_SHIFT, LEVEL_OTHER, MORE_STRAYS
from clustervet.analyses.recheck.votes import Votes
from clustervet.arrays import Bools, Floats, Ints
from clustervet.evidence import LEVEL, Judge, subgroups
from clustervet.geometry import FEWEST_ROWS, Geometry

SAME, UNTESTED = "same", "too few rows"
_SEARCHED_ROWS = 1500  # of a cluster, in which groups are sought


class Group(NamedTuple):
    """New `rows` where there were few, the code of the cluster `beside` them, and how they differ from it."""

    rows: Ints
    beside: int
    separated: bool
    moves: list[Move]


class Changes(NamedTuple):
    """Each cluster's status, largest shift and moves; the new groups, largest first; and whether strays abound."""

    statuses: list[str]
    shifts: Floats
    moves: list[list[Move]]
    groups: list[Group]
    more_strays: bool


def changes_of(periods: Periods, votes: Votes) -> Changes:
    k, movement, regions = votes.k, Movement(periods, votes.k), regions_of(periods, votes)
    crowds = crowds_of(periods, votes, regions, movement)
    arrivals = [crowd for crowd in crowds if crowd.nature in ("new", "left")]
    settled = np.ones(periods.space.n, bool)  # a new group would seem to move and swell its neighbour
    for crowd in arrivals:
        settled[crowd.rows] = False
    old, new = (rows[settled[rows]] for rows in periods.shuffled)
    shares = shares_of(votes, old, new)
    gone = shares.gone | _hosts(crowds, "left", k)
    if arrivals:  # where they are nearly all the new rows, too few are left to miss a cluster among
        gone |= ~shares.testable & shares_of(votes, *periods.shuffled).gone
    sides = list(zip(_by_cluster(votes, old), _by_cluster(votes, new), strict=True))

    # What is left of a cluster that is gone are its neighbours' rows, which say nothing of it.
    moves = [None if lost else movement.between(*rows) for rows, lost in zip(sides, gone, strict=True)]
    shifts = np.array([np.nan if own is None else abs(own[0].shift) if own else 0.0 for own in moves])

    # Any search for groups errs at times, so only the clusters whose rows lie otherwise are searched.
    reshaped, split = _hosts(crowds, "reshaped", k), np.zeros(k, bool)
    deserted = np.bincount(votes.codes[regions.rows[regions.deserted]], minlength=k)[:k] >= FEWEST_ROWS
    for cluster in np.flatnonzero((reshaped | deserted) & ~gone).tolist():
        then, now = sides[cluster]
        split[cluster] = _holds_groups(periods, now) and not _holds_groups(periods, then)

    tests = {
        "gone": gone,
        "split": split,
        "moved": shifts >= LARGE_SHIFT,
        "shrunk": shares.shrunk,
        "grown": shares.grown | _hosts(crowds, "grown", k),
        "reshaped": reshaped,
        UNTESTED: ~shares.testable,
    }
    groups = [_group(crowd, periods, votes, movement) for crowd in arrivals]
    return Changes(
        statuses=np.select(list(tests.values()), list(tests), SAME).tolist(),
        shifts=shifts,
        moves=[own or [] for own in moves],
        groups=sorted(groups, key=lambda group: -len(group.rows)),
        more_strays=_more_strays(votes, old, new),
    )


def _by_cluster(votes: Votes, rows: Ints) -> list[Ints]:
    return [rows[places] for places in places_by_code(votes.codes[rows], votes.k + 1)[:-1]]


def _holds_groups(periods: Periods, rows: Ints) -> bool:
    """Whether these rows, which come in random order, are several separated groups."""
    if len(rows) < 2 * FEWEST_ROWS:
        return False
    geometry = Geometry(periods.space.subset(rows[:_SEARCHED_ROWS]))
    return bool(subgroups(Judge(geometry), np.zeros(len(geometry.rows), np.intp), 1).pvalues[0] <= LEVEL)


def _hosts(crowds: list[Crowd], nature: str, k: int) -> Bools:
    return np.isin(np.arange(k), [crowd.host for crowd in crowds if crowd.nature == nature])


def _group(crowd: Crowd, periods: Periods, votes: Votes, movement: Movement) -> Group:
    old, new = periods.shuffled
    rows = new[np.isin(new, crowd.rows)]
    moves = movement.between(old[votes.given[old] == crowd.host], rows)
    return Group(rows, crowd.host, crowd.separated, moves or [])


def _more_strays(votes: Votes, old: Ints, new: Ints) -> bool:
    """Whether far more rows than before are noise, or like no cluster."""
    stray = votes.unlike | (votes.codes == votes.k)
    then, now = stray[old].sum(), stray[new].sum()
    if (
        now < FEWEST_ROWS
        or not len(old)
        or now / len(new) < then / len(old) + max(then / len(old), MORE_STRAYS)
    ):
        return False
    return bool(at_most(then, now, len(old) / len(new)) <= LEVEL_OTHER)
