"""Searches for a valley where two branches of a spanning tree meet.

A tree is `links`, `weights` and `order`: row i joins row links[i] at weights[i], and `order` lists the rows
by that weight. `sides` holds +1 and -1 for the rows of two given clusters, and only a meeting that parts
those two counts; where it is all zero, any meeting does.
"""

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import kernel
from clustervet.kernels.valleys import best_peak, contrast, places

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
    """Each edge against the tightest run of edges on its sides: the best score, and where in `order` the
    longest such edge is.

    `tightest` is a scratch table of rows x len(sizes), filled with infinity.
    """
    n = len(links)
    parents, rows, length = np.arange(n), np.ones(n), np.zeros(n)
    best, longest, place = -np.inf, -np.inf, -1
    for at in range(len(order)):
        a, b, gap = _root(parents, order[at]), _root(parents, links[order[at]]), weights[order[at]]
        if min(rows[a], rows[b]) > sizes[2]:
            left, _ = best_peak(tightest[a], sizes, int(rows[a]), 1, gap)
            right, _ = best_peak(tightest[b], sizes, int(rows[b]), 1, gap)
            best = max(best, min(left, right) - np.log(places(n, int(min(rows[a], rows[b])))))
            if min(left, right) > longest:
                longest, place = min(left, right), at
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
def contact_evidence(distances: Floats, ends: Ints, sides: Floats, surprise: Floats) -> float:
    """Add up the places, far from one another, where two sets of rows come about as close as they ever do.

    `ends` lists pairs of rows, one from each set, shortest first. Where no row lies between the two and their
    gap is longer than the way to the kth neighbour on both sides, chance does that with probability
    exp(-surprise[k]) at each row.
    """
    n, total, smaller = len(distances), 0.0, min((sides > 0).sum(), (sides < 0).sum())
    free, best_other = np.ones(n, np.bool_), 0.0
    for at in range(len(ends)):
        a, b = ends[at, 0], ends[at, 1]
        gap = distances[a, b]
        if gap > 1.5 * distances[ends[0, 0], ends[0, 1]]:
            break
        if free[a] and free[b]:
            around_a, around_b, between = -1, -1, False
            for i in range(n):
                near_a, near_b = distances[a, i] < gap, distances[b, i] < gap
                around_a += near_a and sides[i] == sides[a]
                around_b += near_b and sides[i] == sides[b]
                between |= near_a and near_b
                free[i] &= not (near_a or near_b)
            k = max(min(around_a, around_b, len(surprise) - 1), 0)
            evidence = 0.0 if between else max(surprise[k] - np.log(places(n - 2 * k - 1, smaller)), 0.0)
            total += evidence
            best_other = max(best_other, evidence if at else 0.0)
    return total - best_other  # a curve broken by chance may well pass near itself once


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
