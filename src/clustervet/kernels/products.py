"""Distances between wide rows from one matrix product, which does half the arithmetic of direct differences.

The product loses digits between rows that are near each other and far from the origin. So the origin moves to the
left rows' mean, and the pairs that are still near are computed again directly.
"""

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.distances import Operands, given, in_range, read_only
from clustervet.kernels.jit import inner, kernel

_NEAR = 1 / 8  # of the two squared lengths: a pair above this loses at most three bits
_PIECE = 2048  # columns, so that the centred rows stay in the cache
_CENTRED_ON = 64  # rows


def by_product(left: Floats, rows: Ints, right: Floats, cols: Ints, rooted: bool) -> Operands:
    """The Euclidean distances, or their squares, from `left[rows]` to `right[cols]`, which have one float type."""
    same = left is right and rows is cols
    left, rows, right, cols = read_only(left), in_range(rows, left), read_only(right), in_range(cols, right)
    centre = left[rows[:: -(-len(rows) // _CENTRED_ON)]].mean(axis=0, dtype=np.float64).astype(left.dtype)
    own, other, products = np.zeros(len(rows)), np.zeros(len(cols)), None
    for start in range(0, len(centre), _PIECE):
        middle = centre[start : start + _PIECE]
        first = _centred(left, rows, start, middle, own)
        second = first if same else _centred(right, cols, start, middle, other)
        products = first @ second.T if products is None else np.add(products, first @ second.T, out=products)
    assert products is not None
    lengths = own.astype(left.dtype), (own if same else other).astype(left.dtype)
    _finish(products, *lengths, left, rows, right, cols, rooted)
    return given(products, left.dtype)


def _centred(table: Floats, rows: Ints, start: int, centre: Floats, lengths: Floats) -> Floats:
    out = np.empty((len(rows), len(centre)), table.dtype)
    _centre(table, rows, start, centre, out, lengths)
    return out


@kernel
def _centre(table: Floats, rows: Ints, start: int, centre: Floats, out: Floats, lengths: Floats) -> None:
    for i in range(len(rows)):
        row, centred, total = table[rows[i], start:], out[i], 0.0
        for c in range(len(centre)):
            centred[c] = gap = row[c] - centre[c]
            total += np.float64(gap) * gap
        lengths[i] += total


@inner
def _squared(x: Floats, y: Floats) -> float:
    total = 0.0
    for c in range(len(x)):
        gap = np.float64(x[c] - y[c])
        total += gap * gap
    return total


@kernel
def _finish(
    products: Floats,
    own: Floats,
    other: Floats,
    left: Floats,
    rows: Ints,
    right: Floats,
    cols: Ints,
    rooted: bool,
) -> None:
    """Turn the products into distances, in place."""
    share = products.dtype.type(_NEAR)
    for i in range(len(rows)):
        line, length, near = products[i], own[i], 0
        for j in range(len(line)):
            both = length + other[j]
            line[j] = squared = both - (line[j] + line[j])
            near += squared < share * both
        for j in range(len(line)):
            if not near:
                break
            if line[j] < share * (length + other[j]):
                line[j], near = _squared(left[rows[i]], right[cols[j]]), near - 1
        if rooted:
            for j in range(len(line)):
                line[j] = np.sqrt(line[j])
