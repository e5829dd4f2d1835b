"""Where two clusters meet in the neighbour graph, how deep rows lie from there, and how empty that place is.

`sides` holds 1 and 2 for the rows of the two clusters, and 0 for all others.
"""

import math

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import inner, kernel


@kernel
def find_contacts(
    nearest: Ints, distances: Floats, radii: Floats, rows: Ints, sides: Ints, gaps: Floats, partners: Ints
) -> float:
    """Note each row's nearest listed neighbour across, in `gaps` that are given as infinity.

    Returns the least radius at which the two clusters' neighbourhoods join.
    """
    saddle = np.inf
    for i in rows:
        for rank in range(nearest.shape[1]):
            j, gap = nearest[i, rank], distances[i, rank]
            if sides[i] + sides[j] == 3:
                saddle = min(saddle, max(gap, radii[i], radii[j]))
                if gap < gaps[i]:
                    gaps[i], partners[i] = gap, j
                if gap < gaps[j]:
                    gaps[j], partners[j] = gap, i
    return saddle


@kernel
def halving_loss(nearest: Ints, weights: Floats, rows: Ints, halves: Ints) -> float:
    """The weight of the edges from `rows` that join the halves 1 and 2."""
    loss = 0.0
    for i in rows:
        for rank in range(weights.shape[1]):
            loss += weights[i, rank] * (halves[i] + halves[nearest[i, rank]] == 3)
    return loss


@kernel
def walk_inwards(
    starts: Ints, targets: Ints, lengths: Floats, sides: Ints, rows: Ints, depths: Floats, scratch: Ints
) -> None:
    """Extend the finite `depths` of `rows` by shortest paths along the graph, each within its own cluster.

    `scratch` is two rows of zeros, longer than `depths`.
    """
    queue, waiting, head, tail = scratch[0], scratch[1], 0, 0
    for i in rows:
        waiting[i] = depths[i] < np.inf
        queue[tail] = i
        tail += waiting[i]
    while head != tail:
        i, head = queue[head], (head + 1) % len(queue)
        waiting[i] = 0
        for edge in range(starts[i], starts[i + 1]):
            j = targets[edge]
            if sides[j] == sides[i] and depths[i] + lengths[edge] < depths[j]:
                depths[j] = depths[i] + lengths[edge]
                if not waiting[j]:
                    waiting[j], queue[tail], tail = 1, j, (tail + 1) % len(queue)


@inner
def _shortfall(valley: float, valley_room: float, body: float, body_room: float) -> float:
    """The signed root of the likelihood ratio of two counts against one rate: a z-score."""
    rate = (valley + body) / (valley_room + body_room)
    ratio = body * math.log(body / (rate * body_room))
    if valley:
        ratio += valley * math.log(valley / (rate * valley_room))
    return math.copysign(math.sqrt(2 * max(ratio, 0.0)), rate * valley_room - valley)


@kernel
def emptiest_band(
    offsets: Floats, bodies: Floats, narrowest: float, widest: float, share: float
) -> tuple[float, float]:
    """Of the bands around a border: the best z-score for being under `share` as dense as both clusters' bodies,
    and the least density against the sparser body.

    `offsets` are the rows' sorted distances from the border. Each row of `bodies` is a count and its width.
    """
    best, least, inside = -np.inf, np.inf, 0
    sparser = min(bodies[0, 0] / bodies[0, 1], bodies[1, 0] / bodies[1, 1])
    while inside < len(offsets) and offsets[inside] <= widest:
        if offsets[inside] > narrowest:
            width, weaker = 2 * offsets[inside], np.inf
            for side in range(2):
                weaker = min(
                    weaker, _shortfall(float(inside), share * width, bodies[side, 0], bodies[side, 1])
                )
            best, least = max(best, weaker), min(least, (inside + 1) / width / sparser)
        inside += 1 + inside // 8
    return best, least
