"""Every row's cluster, by a vote of its nearest old rows.

Old rows get a vote too, without their own voice. Where clusters overlap, votes and labels differ, and only votes
compare fairly with votes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clustervet.analyses.recheck.periods import Periods
from clustervet.analyses.recheck.search import InvertedFile
from clustervet.analyses.recheck.thresholds import TRIVIAL, UNUSUAL
from clustervet.arrays import Array, Bools, Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.kernels.distances import SQUARED
from clustervet.kernels.votes import count_votes
from clustervet.summaries.neighbours import NEIGHBOURS, Neighbours

_PROBES = 256  # old rows, among which the usual distance is measured
_TRIED = 20_000  # old rows, on which the two votes are compared
_CLOSE = 0.6  # a vote with a smaller majority is taken again, if the search for voters was narrow
_DISTINCT = 0.9  # of the old rows: with fewer, their repeats would make any other row seem far
_TINY = 1e-150


class Votes(NamedTuple):
    """For the old rows and then the new: the winning code, and its share of the vote. Noise has the code `k`.

    A row is `unlike` the old ones if it lies too far from them.
    """

    k: int
    given: Ints  # the old rows' own codes
    codes: Ints
    confidence: Floats
    unlike: Bools
    reach: Callable[[float], float]  # a multiple of the usual distance between two rows of a cluster
    is_exact: bool  # the search for voters


def votes_of(periods: Periods, old: Partition) -> Votes:
    space, n_old, codes = periods.space, periods.n_old, np.where(old.codes < 0, old.k, old.codes)
    search, reach = InvertedFile.of(space, periods.shuffled[0], space.n), _reach(periods, codes)
    k, rows, distinct = min(NEIGHBOURS, n_old - 1), np.arange(space.n), periods.distinct_old
    own = Neighbours(*search.nearest(k, rows[:n_old]))
    decay, remoteness_of = _best_decay(codes, own, search.among, reach(1)), _remoteness(own, reach(TRIVIAL))

    def read(found: Neighbours) -> tuple[Array, ...]:
        return *count_votes(codes[found.indices], found.distances, decay), remoteness_of(found)

    winners, confidence, remoteness = search.nearest(k, rows, read)
    if not search.is_exact and len(close := np.flatnonzero(confidence <= _CLOSE)):
        winners[close], confidence[close], _ = search.wider().nearest(k, close, read)
    judged = search.among
    if k < len(distinct) < _DISTINCT * n_old:
        judged, remoteness = (
            distinct,
            _remoteness_among(InvertedFile.of(space, distinct, space.n), k, reach(TRIVIAL)),
        )
    bar = max(float(np.quantile(remoteness[judged], 1 - UNUSUAL, method="higher")), 1.0)
    margin = 1 + 1 / np.sqrt(len(judged))  # few rows fall short of their source's tail
    return Votes(old.k, codes, winners, confidence, remoteness > bar * margin, reach, search.is_exact)


def _remoteness(own: Neighbours, least: float) -> Callable[[Neighbours], Floats]:
    """As in the local outlier factor, a row is far by the standard of its neighbours, whose `own` are given."""
    spacings = own.distances[:, 0].copy()
    return lambda found: found.distances[:, 0] / np.maximum(spacings[found.indices].mean(axis=1), least)


def _remoteness_among(search: InvertedFile, k: int, least: float) -> Floats:
    """Of every row, from only some of the old."""
    of = _remoteness(Neighbours(*search.nearest(k, np.arange(search.among.max() + 1))), least)
    return search.nearest(k, np.arange(search.space.n), lambda found: (of(found),))[0]


def _best_decay(codes: Ints, own: Neighbours, shuffled: Ints, usual: float) -> float:
    """Small or thin clusters need a sharp vote, and overlapping ones a flat one. The old rows' own labels decide."""
    rows = shuffled[:_TRIED]
    ballots, distances = codes[own.indices[rows]], own.distances[rows]
    return max(
        (0.0, usual), key=lambda decay: int((count_votes(ballots, distances, decay)[0] == codes[rows]).sum())
    )


def _reach(periods: Periods, codes: Ints) -> Callable[[float], float]:
    space, rows = periods.space, periods.shuffled[0][:_PROBES]
    distances = space.block(rows, rows)
    inside = distances[(codes[rows, None] == codes[rows]) & (distances > 0)]
    power = 2 if space.kind == SQUARED else 1
    usual = float(np.median(inside)) if len(inside) else _TINY
    return lambda multiple: usual * multiple**power
