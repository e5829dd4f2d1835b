"""How far rows lie from the boundary between two clusters, and how empty that boundary is."""

import math

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import kernel


@kernel
def nearest_across(distances: Floats, first: Ints, second: Ints, gaps: Floats, partners: Ints) -> None:
    """For each row of either cluster, the nearest row of the other. `gaps` is given as infinity."""
    for i in first:
        row = distances[i]
        for j in second:
            if row[j] < gaps[i]:
                gaps[i], partners[i] = row[j], j
            if row[j] < gaps[j]:
                gaps[j], partners[j] = row[j], i


@kernel
def walk_inwards(starts: Ints, targets: Ints, lengths: Floats, labels: Ints, depths: Floats) -> None:
    """Extend the finite `depths` by shortest paths along the graph's edges, each within its own cluster."""
    n = len(depths)
    queue, waiting = np.empty(n + 1, np.intp), np.empty(n, np.intp)
    head = tail = 0
    for i in range(n):
        waiting[i] = depths[i] < np.inf
        queue[tail] = i
        tail += waiting[i]
    while head != tail:
        i, head = queue[head], (head + 1) % (n + 1)
        waiting[i] = 0
        for edge in range(starts[i], starts[i + 1]):
            j = targets[edge]
            if labels[j] == labels[i] and depths[i] + lengths[edge] < depths[j]:
                depths[j] = depths[i] + lengths[edge]
                if not waiting[j]:
                    waiting[j], queue[tail], tail = 1, j, (tail + 1) % (n + 1)


@kernel
def _shortfall(valley: int, valley_room: float, body: int, body_room: float) -> float:
    """The signed root of the likelihood ratio of two counts against one rate: a z-score."""
    rate = (valley + body) / (valley_room + body_room)
    ratio = body * math.log(body / (rate * body_room))
    if valley:
        ratio += valley * math.log(valley / (rate * valley_room))
    return math.copysign(math.sqrt(2 * max(ratio, 0.0)), rate * valley_room - valley)


@kernel
def emptiest_band(
    first: Floats, second: Floats, offsets: Floats, narrowest: float, step: float, share: float, rows: int
) -> float:
    """The z-score by which some band around depth 0 is below `share` of the density of both clusters.

    `first` and `second` are each cluster's sorted depths, and `offsets` the sorted absolute depths of both.
    A cluster's density is that of its middle half, on data rounded to `step`. With `rows`, a band is
    charged for the number of places among that many rows where one as narrow could have been found.
    """
    widest = min(first[len(first) // 2], second[len(second) // 2])
    best, inside = -np.inf, 0
    while inside < len(offsets) and offsets[inside] <= widest:
        if offsets[inside] > narrowest:
            width, weaker = 2 * offsets[inside], np.inf
            for depths in (first, second):
                quarter = len(depths) // 4
                body = len(depths) - 2 * quarter - 1
                room = max(depths[-quarter - 1] - depths[quarter], step, 1e-9 * width)
                places = rows / (1 + body * min(width / room, 2.0))
                charge = math.sqrt(math.log(max(places, 1.0)) / 2)
                weaker = min(weaker, _shortfall(inside, share * width, body, room) - charge)
            best = max(best, weaker)
        inside += 1 + inside // 8
    return best
