"""From sums of distances to groups, to what each row and cluster keeps of them."""

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.distances import GREATEST, LEAST, greater, lesser
from clustervet.kernels.jit import kernel


@kernel
def tally(
    sums: Floats,
    first: int,
    unfinished: bool,
    rows: Ints,
    codes: Ints,
    weights: Floats,
    mass: Floats,
    by_row: Floats,
    nearest: Ints,
    between: Floats,
) -> None:
    """Take in `sums[cluster - first, i]`, the sum of distances from `rows[i]` to members of that cluster.

    `by_row` holds each row's sum to its own cluster, its sum to all others, its least mean distance to another
    (the `nearest`), and its sum so far to a cluster left `unfinished`, whose other members come next.
    """
    own, others, least, pending = by_row[0], by_row[1], by_row[2], by_row[3]
    done = len(sums) - unfinished
    for i in range(len(rows)):
        sums[0, i] += pending[rows[i]]
        pending[rows[i]] = sums[done, i] if unfinished else 0.0
    shares = np.empty(done)
    for group in range(done):
        shares[group] = 1 / mass[first + group]
    for start in range(0, done, 32):  # so many lines of `sums` stay in the cache as the rows pass
        for i in range(len(rows)):
            row = rows[i]
            code, outward, best, closest = codes[row], 0.0, least[row], nearest[row]
            for group in range(start, min(start + 32, done) if code >= 0 else 0):
                total = sums[group, i]
                if len(between):
                    between[code, first + group] += weights[row] * total
                if first + group == code:
                    own[row] = total
                else:
                    outward += total
                    if total * shares[group] < best:
                        best, closest = total * shares[group], first + group
            others[row], least[row], nearest[row] = others[row] + outward, best, closest


@kernel
def tally_extremes(
    least: Floats, greatest: Floats, first: int, codes: Ints, gaps: Floats, diameters: Floats
) -> None:
    """Take in the extreme distances from rows in the clusters `codes` to the clusters from `first` on."""
    for group in range(len(least)):
        cluster = first + group
        for i in range(len(codes)):
            if codes[i] == cluster:
                diameters[cluster] = max(diameters[cluster], greatest[group, i])
            elif codes[i] >= 0 and least[group, i] < max(gaps[cluster], gaps[codes[i]]):
                gaps[cluster] = min(gaps[cluster], least[group, i])
                gaps[codes[i]] = min(gaps[codes[i]], least[group, i])


@kernel
def gather_cells(cells: Floats, first: int, targets: Ints, totals: Floats) -> None:
    """Merge the planes of each cell, from the `first` on, into those of its clusters, `targets[cell]`."""
    for plane in range(len(cells)):
        for cell in range(len(targets)):
            part = cells[plane, first + cell]
            for target in targets[cell]:
                whole = totals[plane, target]
                if plane == LEAST:
                    for i in range(len(part)):
                        whole[i] = lesser(part[i], whole[i])
                elif plane == GREATEST:
                    for i in range(len(part)):
                        whole[i] = greater(part[i], whole[i])
                else:
                    for i in range(len(part)):
                        whole[i] += part[i]


@kernel
def add_column_sums(values: Floats, rows: Ints, groups: Ints, weights: Floats, sums: Floats) -> None:
    """Add to `sums[row, group]` the row's absolute differences from the group's members, in one column.

    `values` are in order. One walk sums the members passed so far, so call this once in each direction.
    """
    passed, behind = np.zeros(sums.shape[1]), np.zeros(sums.shape[1])
    for i in range(len(values)):
        step, row = abs(values[i] - values[max(i - 1, 0)]), sums[rows[i]]
        for group in range(len(row)):
            behind[group] += passed[group] * step
            row[group] += behind[group]
        if 0 <= groups[i] < len(row):
            passed[groups[i]] += weights[i]
