"""Which clusters have lost or gained many rows."""

from typing import Any, NamedTuple

import numpy as np

from clustervet.analyses.recheck.thresholds import LEVEL_OTHER, LEVEL_SHRUNK, REMNANT, SHARE_ODDS
from clustervet.analyses.recheck.votes import Votes
from clustervet.arrays import Bools, Floats, Ints
from clustervet.evidence import LEVEL


class Shares(NamedTuple):
    """For each cluster. One is not `testable` if even its loss could have been chance."""

    gone: Bools
    shrunk: Bools
    grown: Bools
    testable: Bools


def shares_of(votes: Votes, old: Ints, new: Ints) -> Shares:
    """From the rows `old` to the rows `new`.

    Sure votes count most. A cluster that is gone still wins some rows of its neighbours: as many as it did before.
    """
    k, weights = votes.k, votes.confidence**2
    if not (len(old) and len(new)):
        return Shares(*np.zeros((4, k), bool))

    def totals(rows: Ints, power: int = 1) -> Floats:
        return np.bincount(votes.codes[rows], weights[rows] ** power, k + 1).astype(np.float64)

    then, now, own = totals(old), totals(new), totals(old[votes.codes[old] == votes.given[old]])
    with np.errstate(divide="ignore", invalid="ignore"):
        others = (now.sum() - now) / (then.sum() - then)
        odds = now / then / others
        strays = 1 - own / then
        left = (odds - strays) / (1 - strays)
        unit = (totals(old, 2) + totals(new, 2)) / (then + now)  # of weight, that varies as one row does
        remnant = others * (strays + REMNANT * (1 - strays))
        then, now, ratio = then / unit, now / unit, len(new) / len(old)
    can_fail = np.minimum(at_most(then * ratio / SHARE_ODDS, then, ratio) / LEVEL_SHRUNK, 1)
    level = LEVEL_SHRUNK / max(np.nansum(can_fail[:k]), 1)  # Bonferroni's, over those small enough to halve
    shrunk = (left <= 1 / SHARE_ODDS) & (at_most(now, then, ratio) <= level)
    remains = at_most(then, now, 1 / np.maximum(remnant, 1e-12)) <= LEVEL
    grown = (odds >= SHARE_ODDS) & (at_most(then, now, 1 / ratio) <= LEVEL_OTHER / k)
    testable = at_most(then * ratio * strays, then, ratio) <= level
    return Shares((shrunk & ~remains)[:k], shrunk[:k], grown[:k], (testable | shrunk)[:k])


def at_most(count: Any, other: Any, ratio: Any) -> Floats:
    """The chance of so small a `count` beside the `other`, where it should be `ratio` times as large."""
    from scipy.special import betainc

    return np.asarray(np.where(np.greater(other, 0), betainc(other, np.add(count, 1), 1 / (1 + ratio)), 1.0))
