"""Searches for a valley where two branches of a spanning tree meet.

A tree is `links`, `weights` and `order`: row i joins row links[i] at weights[i], and `order` lists the rows
by that weight. `sides` holds +1 and -1 for the rows of two given clusters, and only a meeting that parts
those two counts; where it is all zero, any meeting does.
"""

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import kernel
from clustervet.kernels.valleys import best_peak, contrast

PURITY = 0.8  # nine of a branch's ten labelled rows agree


@kernel
def reach_tree(distances: Floats, radii: Floats, links: Ints, weights: Floats) -> None:
    """Prim's tree under max(distance, both radii). `weights` is given full of infinity."""
    n = len(distances)
    floor = radii.copy()  # infinite once a row is in the tree, which keeps the inner loop free of branches
    newest = 0
    for _ in range(n - 1):
        floor[newest] = np.inf
        row, radius = distances[newest], radii[newest]
        for j in range(n):
            weight = max(row[j], radius, floor[j])
            links[j] = newest if weight < weights[j] else links[j]
            weights[j] = min(weight, weights[j])
        lowest = np.inf
        for j in range(n):
            if weights[j] < lowest and floor[j] < np.inf:
                lowest, newest = weights[j], j


@kernel
def _root(parents: Ints, i: int) -> int:
    while parents[i] != i:
        parents[i] = parents[parents[i]]
        i = parents[i]
    return i


@kernel
def _parts(a: Floats, b: Floats, given: bool) -> bool:
    """Whether two branches, each summed as (rows, side, labelled rows, ...), hold one given cluster each."""
    return not given or (a[1] * b[1] < 0 and abs(a[1]) >= PURITY * a[2] and abs(b[1]) >= PURITY * b[2])


@kernel
def meetings(
    distances: Floats,
    radii: Floats,
    k: int,
    links: Ints,
    weights: Floats,
    order: Ints,
    sums: Floats,
    out: Floats,
) -> None:
    """For each edge, the weaker branch's height and mass above the meeting, and both branches' densest rows.

    Height compares the ball that holds only k rows at the meeting with the same ball at the densest row.
    Mass is the sum over the branch's rows of log(weight / radius) squared. `sums` starts as each row's 1,
    side, |side|, log radius and its square; `out` as zeros.
    """
    parents, given = np.arange(len(links)), sums[:, 2].sum() > 0
    for edge in order:
        high, low = _root(parents, edge), _root(parents, links[edge])
        if radii[low] < radii[high]:
            high, low = low, high
        a, b, level = sums[high], sums[low], np.log(weights[edge])
        if radii[low] < weights[edge] and _parts(a, b, given):
            around_high, around_low = -1, -1
            for j in range(len(links)):
                around_high += distances[high, j] <= weights[edge]
                around_low += distances[low, j] <= weights[edge]
            mass_a, mass_b = (
                (a[0] * level - 2 * a[3]) * level + a[4],
                (b[0] * level - 2 * b[3]) * level + b[4],
            )
            out[edge, 0] = contrast(float(min(around_high, around_low)), 1.0, float(k), 1.0)
            out[edge, 1], out[edge, 2], out[edge, 3] = max(min(mass_a, mass_b), 0.0), high, low
        parents[low] = high
        for c in range(5):
            a[c] += b[c]


@kernel
def gap_valley(links: Ints, weights: Floats, order: Ints, sizes: Ints, tightest: Floats) -> tuple[float, int]:
    """The edge that is longest against the tightest run of edges on each side: score, and place in `order`.

    `tightest` is a scratch table of rows x len(sizes), filled with infinity.
    """
    n = len(links)
    parents, rows, length = np.arange(n), np.ones(n), np.zeros(n)
    best, place = -np.inf, -1
    for at in range(len(order)):
        a, b, gap = _root(parents, order[at]), _root(parents, links[order[at]]), weights[order[at]]
        if min(rows[a], rows[b]) > sizes[2]:
            left, _ = best_peak(tightest[a], sizes, int(rows[a]), 1, gap)
            right, _ = best_peak(tightest[b], sizes, int(rows[b]), 1, gap)
            if min(left, right) > best:
                best, place = min(left, right), at
        parents[b] = a
        rows[a] += rows[b]
        length[a] += length[b] + gap
        for s in range(len(sizes)):
            if sizes[s] >= rows[a]:
                break
            tightest[a, s] = min(tightest[a, s], tightest[b, s], length[a] * sizes[s] / (rows[a] - 1))
    return best, place


@kernel
def branches(links: Ints, edges: Ints) -> Ints:
    """Each row's branch once `edges` are joined."""
    parents = np.arange(len(links))
    for edge in edges:
        parents[_root(parents, edge)] = _root(parents, links[edge])
    for i in range(len(links)):
        parents[i] = _root(parents, i)
    return parents


@kernel
def contact_evidence(distances: Floats, first: Ints, second: Ints, surprise: Floats, rows: int) -> float:
    """Add up the places, far from one another, where two sets of rows come about as close as they ever do.

    At each, the gap is longer than the way to the kth neighbour on both sides, which chance does with
    probability exp(-surprise[k]) at each of `rows` places.
    """
    free = np.ones(len(distances), np.bool_)
    total, narrowest, places = 0.0, np.inf, 0
    while places < 8:
        a, b, gap = -1, -1, np.inf
        for i in first:
            for j in second:
                if distances[i, j] < gap and free[i] and free[j]:
                    a, b, gap = i, j, distances[i, j]
        narrowest = min(narrowest, gap)
        if a < 0 or gap > 1.5 * narrowest:
            break
        k = len(surprise) - 1
        for end, side in ((a, first), (b, second)):
            within = -1
            for i in side:
                if distances[end, i] < gap:
                    within += 1
                    free[i] = False
            k = min(k, max(within, 0))
        total += max(surprise[k] - np.log(max(rows - 2 * k - 1, 1)), 0.0)
        places += 1
    return total


@kernel
def farthest_row(
    distances: Floats, radii: Floats, links: Ints, level: float, start: int
) -> tuple[int, float]:
    """The farthest row whose radius is within `level`, and how many radii away, by Dijkstra's search.

    Steps follow the tree, or join neighbours whose radii are both within `level`. That opens a ring at its
    thinnest place.
    """
    n = len(links)
    steps, unvisited = np.full(n, np.inf), np.ones(n, np.bool_)
    steps[start] = 0.0
    farthest = start
    for _ in range(n - 1):
        unvisited[start] = False
        nearest, lowest = start, np.inf
        for j in range(n):
            distance = distances[start, j]
            if distance <= max(radii[start], radii[j]) <= level or links[j] == start or links[start] == j:
                steps[j] = min(steps[j], steps[start] + min(2 * distance / (radii[start] + radii[j]), 1.0))
            if steps[j] < lowest and unvisited[j]:
                nearest, lowest = j, steps[j]
        start = nearest
        if radii[start] <= level:
            farthest = start
    return farthest, steps[farthest]
