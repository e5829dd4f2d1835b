"""Dendrograms in leaf order."""

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import kernel


@kernel
def lay_out(children: Ints, sizes: Ints, starts: Ints) -> None:
    """Each node's number of leaves, and the place of its first. The leaves' sizes are given."""
    leaves = len(children) + 1
    for merge in range(leaves - 1):
        sizes[leaves + merge] = sizes[children[merge, 0]] + sizes[children[merge, 1]]
    for merge in range(leaves - 2, -1, -1):
        left, right = children[merge, 0], children[merge, 1]
        starts[left], starts[right] = starts[leaves + merge], starts[leaves + merge] + sizes[left]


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
