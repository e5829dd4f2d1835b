"""Neighbours, densities and spanning trees, from blocks of distances."""

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import kernel


@kernel
def keep_nearest(block: Floats, rows: Ints, cols: Ints, distances: Floats, neighbours: Ints) -> None:
    """Insert the block's columns into each row's sorted list of nearest other rows."""
    last = distances.shape[1] - 1
    for i in range(len(rows)):
        bar = distances[i, last]
        for j in range(len(cols)):
            if block[i, j] < bar and cols[j] != rows[i]:
                at = last
                while at and distances[i, at - 1] > block[i, j]:
                    distances[i, at], neighbours[i, at] = distances[i, at - 1], neighbours[i, at - 1]
                    at -= 1
                distances[i, at], neighbours[i, at] = block[i, j], cols[j]
                bar = distances[i, last]


@kernel
def add_inverse_powers(block: Floats, power: int, nearest: Floats, sums: Floats) -> None:
    """Add each row's (nearest / distance) ** power over its positive distances, keeping `nearest` the least.

    Scaled so, no term exceeds 1, and no power or unit can overflow.
    """
    ratios, terms = np.empty(block.shape[1]), np.empty(block.shape[1])
    for i in range(len(block)):
        row, least = block[i], nearest[i]
        for distance in row:
            if 0 < distance < least:
                least = distance
        for j in range(len(row)):
            ratios[j], terms[j] = least / row[j] if row[j] > 0 else 0.0, 1.0
        remaining = power
        while remaining:  # by repeated squaring, a whole row at a time
            for j in range(len(row)):
                if remaining & 1:
                    terms[j] *= ratios[j]
                ratios[j] = ratios[j] * ratios[j] if ratios[j] > 1e-20 else 0.0
            remaining >>= 1
        total = sums[i] * (least / nearest[i]) ** power if sums[i] else 0.0
        for j in range(len(row)):
            total += terms[j]
        nearest[i], sums[i] = least, total


@kernel
def keep_lightest(
    block: Floats, rows: Ints, cols: Ints, cores: Floats, groups: Ints, lightest: Floats, ends: Ints
) -> None:
    """Keep each row's lightest edge out of its group: least mutual reachability, then distance, then first."""
    their_cores, their_groups = cores[cols], groups[cols]
    for i, row in enumerate(rows):
        reach, length, end, lengths = lightest[0, i], lightest[1, i], ends[i], block[i]
        core, group = cores[row], groups[row]
        for j in range(len(cols)):
            # One test without branches inside it, which is nearly always false.
            if (lengths[j] <= reach) & (their_cores[j] <= reach) & (their_groups[j] != group):
                weight = max(lengths[j], core, their_cores[j])
                if weight < reach or lengths[j] < length:
                    reach, length, end = weight, lengths[j], cols[j]
        lightest[0, i], lightest[1, i], ends[i] = reach, length, end
