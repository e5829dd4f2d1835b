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
    for i, row in enumerate(rows):
        reach, length, end = lightest[0, i], lightest[1, i], ends[i]
        for j in range(len(cols)):
            if block[i, j] <= reach and groups[cols[j]] != groups[row]:
                weight = max(block[i, j], cores[row], cores[cols[j]])
                if weight < reach or (weight == reach and block[i, j] < length):
                    reach, length, end = weight, block[i, j], cols[j]
        lightest[0, i], lightest[1, i], ends[i] = reach, length, end


@kernel
def sum_against_tree(block: Floats, row: int, col: int, joins: Ints, heights: Floats, shift: float) -> Floats:
    """Sum d, d squared and d times the merge height, with d a distance less `shift`, above the diagonal.

    The block starts at the places `row` and `col` of the leaf order. Two places are joined by the last of the
    merges between them: either the last before the block's columns, or the last within them.
    """
    rows, cols = block.shape
    within, height_within, sums = np.empty(cols, np.intp), np.empty(cols), np.zeros(3)
    before = -1
    for place in range(row + rows, col):
        before = max(before, joins[place])
    for i in range(rows - 1, -1, -1):
        first = i + 1 if row == col else 0
        if row != col:
            before = max(before, joins[row + i])
        if row == col or i == rows - 1:
            last = -1
            for j in range(first, cols):
                last = max(last, joins[col + j - 1]) if j else -1
                within[j], height_within[j] = last, heights[last]
        plain = squares = products = 0.0
        height_before = heights[before]
        for j in range(np.uint64(first), np.uint64(cols)):
            d = block[i, j] - shift
            plain, squares = plain + d, squares + d * d
            products += d * (height_within[j] if within[j] > before else height_before)
        sums[0], sums[1], sums[2] = sums[0] + plain, sums[1] + squares, sums[2] + products
    return sums
