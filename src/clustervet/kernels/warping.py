"""Dynamic time warping, from one series to as many others at once as there are lanes."""

from typing import Any

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import inner, kernel
from clustervet.kernels.lanes import LANE_BYTES, load, spread, store, where_less

_LANES = LANE_BYTES // 8


def warped_distances(left: Floats, right: Floats, band: int | None) -> Floats:
    """The root of the least sum of squares along a path, for arrays of series x times x channels, padded with NaN.

    A path strays at most `band` steps beyond the two diagonals that start and end at its corners (Sakoe and Chiba).
    """
    _, longest, channels = right.shape
    lengths, their_lengths = (np.count_nonzero(~np.isnan(side[:, :, 0]), axis=1) for side in (left, right))
    order, out = their_lengths.argsort(), np.empty((len(left), len(right)))
    reach = longest if band is None else min(band, longest)
    room = np.empty((longest + 1, _LANES)), np.empty((2, _LANES))
    for start in range(0, len(right), _LANES):  # series of like length share a panel
        cols = np.resize(order[start : start + _LANES], _LANES)
        panel = np.ascontiguousarray(right[cols].reshape(_LANES, longest * channels).T)
        _warp(left, lengths, panel, their_lengths[cols], cols, reach, *room, out)
    return out


@inner
def _least(a: Any, b: Any) -> Any:
    return where_less(a, b, a, b)


@inner
def _advance(point: Floats, panel: Floats, costs: Floats, start: int, stop: int, low: Any, high: Any) -> None:
    """Extend every path by one time. `costs[j + 1]` ends at the panel's time j, which must lie between the limits."""
    blocked, channels = spread(np.inf), len(point)
    diagonal, before = load(costs, start, 0), blocked
    store(costs, start, 0, blocked)
    for j in range(start, stop):
        gap = spread(point[0]) - load(panel, j * channels, 0)
        cost = gap * gap
        for c in range(1, channels):
            gap = spread(point[c]) - load(panel, j * channels + c, 0)
            cost = cost + gap * gap
        time = spread(np.float64(j))
        cost = where_less(low, time, where_less(time, high, cost, blocked), blocked)
        above = load(costs, j + 1, 0)
        before = cost + _least(_least(diagonal, above), before)
        store(costs, j + 1, 0, before)
        diagonal = above


@kernel
def _warp(
    left: Floats,
    lengths: Ints,
    panel: Floats,
    their_lengths: Ints,
    cols: Ints,
    band: int,
    costs: Floats,
    limits: Floats,
    out: Floats,
) -> None:
    """A lane's padding spoils only the costs beyond its own end, which are never read."""
    for row, length in enumerate(lengths):
        behind = ahead = longest = 0
        for lane, other in enumerate(their_lengths):
            back, forth = band + max(length - other, 0), band + max(other - length, 0)
            limits[0, lane], limits[1, lane] = -back - 1, forth + 1
            behind, ahead, longest = max(behind, back), max(ahead, forth), max(longest, other)
        for j in range(longest + 1):
            store(costs, j, 0, spread(np.inf if j else 0.0))
        for i in range(length):
            now = spread(np.float64(i))
            low, high = now + load(limits, 0, 0), now + load(limits, 1, 0)
            _advance(left[row, i], panel, costs, max(i - behind, 0), min(i + ahead + 1, longest), low, high)
        for lane, other in enumerate(their_lengths):
            out[row, cols[lane]] = np.sqrt(costs[other, lane])
