"""How the distances within clusters rank among those between them.

This needs the distances sorted, and so in memory. Past `PAIR_BUDGET` it is measured on several independent
samples of pairs, whose spread gives an interval.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.errors import Undefined
from clustervet.inputs.partition import Partition
from clustervet.runtime.blocks import in_order, slices
from clustervet.spaces import Space
from clustervet.spaces.scanning import glimpse, ranges
from clustervet.summaries.contingency import are_counts

PAIR_BUDGET = 2**25
"""The most pairs that are ranked exactly: 8,192 rows, and 256 MB of distances."""
_SAMPLES, _GROUPS, _GROUP_ROWS = 10, 128, 128
_TIED = 1 + 1e-13  # distances that differ only by rounding


class Ranks(NamedTuple):
    """Of one set of pairs, of which some are within a cluster."""

    within: float  # the sum of their distances
    least: float  # the sum of as many least distances
    greatest: float  # the sum of as many greatest distances
    concordant: int  # comparisons in which the distance within is less than the one between
    discordant: int


def ranks(space: Space, partition: Partition, rng: np.random.Generator) -> list[Ranks]:
    """One exact entry, or one for each sample."""
    rows, weights = partition.order, partition.row_weights[partition.order]
    if not are_counts(weights):
        raise Undefined("ranks need whole rows, and the weights are fractions")
    total = int(weights.sum())
    if math.comb(total, 2) <= PAIR_BUDGET:
        return [_rank(space, partition, [rows.repeat(weights.astype(np.intp))])]
    ends = weights.cumsum()

    def sample(own: np.random.Generator) -> Ranks:
        draws = (own.choice(total, _GROUP_ROWS, replace=False) for _ in range(_GROUPS))
        return _rank(space, partition, [rows[ends.searchsorted(np.sort(draw), "right")] for draw in draws])

    return list(in_order(sample, rng.spawn(_SAMPLES), "Ranking"))


def _rank(space: Space, partition: Partition, groups: Sequence[Ints]) -> Ranks:
    """Rank the pairs within each group of rows."""
    codes = partition.codes

    def split(task: tuple[Ints, slice, slice]) -> tuple[Floats, Floats]:
        group, some, others = task
        block, same = (
            glimpse(space, group[some], group[others]),
            codes[group[some], None] == codes[group[others]],
        )
        once = np.arange(len(block))[:, None] < np.arange(len(block)) if some == others else True
        return block[same & once], block[~same & once]

    parts = ranges(space, len(groups[0]))
    tasks = [
        (group, some, others) for group in groups for i, some in enumerate(parts) for others in parts[i:]
    ]
    distances = np.empty(len(groups) * math.comb(len(groups[0]), 2))
    low, high = 0, len(distances)
    for inside, outside in in_order(split, tasks, "Ranking"):
        distances[low : low + len(inside)], distances[high - len(outside) : high] = inside, outside
        low, high = low + len(inside), high - len(outside)
    within, between = distances[:low], distances[low:]
    if not len(within) or not len(between):
        raise Undefined("the pairs ranked are all within clusters or all between them")
    within.sort()
    between.sort()

    def compare(part: slice) -> tuple[int, int]:
        above = len(between) - between.searchsorted(within[part] * _TIED, "right")
        return int(above.sum()), int(between.searchsorted(within[part] / _TIED).sum())

    concordant, discordant = map(sum, zip(*in_order(compare, slices(low, 2**18), "Ranking"), strict=True))
    least, greatest = _first(within, between, 1), _first(within[::-1], between[::-1], -1)
    return Ranks(float(within.sum()), least, greatest, concordant, discordant)


def _first(within: Floats, between: Floats, direction: int) -> float:
    """The sum of the first `len(within)` of both lists, which run up (1) or down (-1)."""
    swaps = bisect_left(
        range(min(len(within), len(between))),
        True,
        key=lambda i: direction * (between[i] - within[-1 - i]) >= 0,
    )
    return float(within[: len(within) - swaps].sum() + between[:swaps].sum())
