"""Distances between two blocks of rows, by direct differences, and their sums by group.

Direct differences lose no digits far from the origin or between near-equal rows, as the matrix-product form
does. Held in registers, four rows against one panel at a time, they run as fast as that product.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import inner, kernel
from clustervet.kernels.lanes import LANE_BYTES, load, magnitude, root, spread, store, where_less

# How a block's distances come about.
GIVEN, EUCLIDEAN, SQUARED, MANHATTAN, GOWER = range(5)
# The planes of `sum_by_group`'s result.
SUM, SQUARES, LEAST, GREATEST = range(4)


class Operands(NamedTuple):
    """Two blocks of rows, laid out for `_fill`."""

    kind: int
    left: Floats  # one row each; under GIVEN, the distances themselves
    right: Floats  # panels, each the transpose of as many rows as there are lanes
    columns: Floats  # under GOWER, each column's weight, and the floor that x + y must exceed to count
    right_rows: int  # rows on the right, before padding


def _aligned(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * dtype.itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def operands(kind: int, left: Floats, right: Floats, columns: Floats | None = None) -> Operands:
    """Lay out the rows `left` and `right`, of one float type."""
    (count, width), lanes = right.shape, LANE_BYTES // right.itemsize
    whole, rest = divmod(count, lanes)
    panels = _aligned((whole + bool(rest), width, lanes), right.dtype)
    panels[:whole] = right[: whole * lanes].reshape(whole, lanes, width).transpose(0, 2, 1)
    panels[whole:, :, :rest] = right[whole * lanes :].T
    columns = np.empty((2, 0), right.dtype) if columns is None else columns
    return Operands(
        kind, np.require(left, requirements=["C", "W"]), panels.reshape(-1, lanes), columns, count
    )


def given(distances: Floats) -> Operands:
    """Operands for a block of distances that were computed elsewhere."""
    return operands(GIVEN, np.asarray(distances, np.float64), np.empty((distances.shape[1], 0)))


def new_tile(block: Operands) -> Floats:
    """Room for four rows of a strip: as many panels as stay in the cache while every left row passes."""
    lanes = block.right.shape[1]
    panels = max(1, min(2**18 // (LANE_BYTES * block.left.shape[1]), 256 // lanes))
    return _aligned((4, panels * lanes), block.left.dtype)


def distances(block: Operands) -> Floats:
    """The block's distances, as a matrix."""
    if block.kind == GIVEN:
        return block.left
    out = np.empty((len(block.left), block.right_rows))
    _write(*block, new_tile(block), out)
    return out


@inner
def _add_column(absolute: bool, total: Any, x: Any, y: Any) -> Any:
    gap = spread(x) - y
    return total + magnitude(gap) if absolute else total + gap * gap


@inner
def _four_totals(absolute: bool, left: Floats, i: int, right: Floats, panel: int) -> tuple[Any, ...]:
    last = len(left) - 1
    i1, i2, i3 = min(i + 1, last), min(i + 2, last), min(i + 3, last)
    t0 = t1 = t2 = t3 = spread(left.dtype.type(0))
    for c in range(left.shape[1]):
        y = load(right, panel + c, 0)
        t0, t1 = _add_column(absolute, t0, left[i, c], y), _add_column(absolute, t1, left[i1, c], y)
        t2, t3 = _add_column(absolute, t2, left[i2, c], y), _add_column(absolute, t3, left[i3, c], y)
    return t0, t1, t2, t3


@inner
def _gower(left: Floats, i: int, right: Floats, panel: int, columns: Floats) -> Any:
    apart = shared = zero = spread(left.dtype.type(0))
    for c in range(left.shape[1]):
        x, y = spread(left[i, c]), load(right, panel + c, 0)
        weight = where_less(spread(columns[1, c]), x + y, spread(columns[0, c]), zero)
        gap = magnitude(x - y)
        apart, shared = apart + where_less(gap, weight, gap, weight), shared + weight
    return where_less(zero, shared, apart / shared, zero)


@inner
def _fill(
    kind: int, left: Floats, right: Floats, columns: Floats, i: int, j: int, m: int, tile: Floats
) -> None:
    """Write into `tile` the distances from four left rows, from `i` on, to `m` right rows, from `j` on."""
    lanes, rows = right.shape[1], min(4, len(left) - i)
    if kind == GIVEN:
        for r in range(rows):
            known = left[i + r, j:]
            for c in range(m):
                tile[r, c] = known[c]
        return
    panel = j // lanes * left.shape[1]
    for at in range(0, m, lanes):
        if kind == GOWER:
            for r in range(rows):
                store(tile, r, at, _gower(left, i + r, right, panel, columns))
        else:
            if kind == MANHATTAN:  # constant flags, so that each inlined loop has no branch
                t0, t1, t2, t3 = _four_totals(True, left, i, right, panel)
            else:
                t0, t1, t2, t3 = _four_totals(False, left, i, right, panel)
            if kind == EUCLIDEAN:
                t0, t1, t2, t3 = root(t0), root(t1), root(t2), root(t3)
            store(tile, 0, at, t0)
            store(tile, 1, at, t1)
            store(tile, 2, at, t2)
            store(tile, 3, at, t3)
        panel += left.shape[1]


@kernel
def _write(
    kind: int, left: Floats, right: Floats, columns: Floats, right_rows: int, tile: Floats, out: Floats
) -> None:
    for j in range(0, right_rows, tile.shape[1]):
        m = min(tile.shape[1], right_rows - j)
        for i in range(len(left)):
            if i % 4 == 0:
                _fill(kind, left, right, columns, i, j, m, tile)
            row = out[i, j:]
            for c in range(m):
                row[c] = tile[i % 4, c]


@kernel
def sum_by_group(
    kind: int,
    left: Floats,
    right: Floats,
    columns: Floats,
    right_rows: int,
    tile: Floats,
    left_groups: Ints,
    left_weights: Floats,
    right_groups: Ints,
    right_edges: Ints,
    right_weights: Floats,
    diagonal: bool,
    down: Floats,
    across: Floats,
) -> None:
    """Add a block's distances into `down[plane, left group, right row]`, never storing the block.

    If `across[right group, left row]` is not empty, each distance serves that direction too; the right rows
    then run group by group, between `right_edges`. A `diagonal` block has the same rows on both sides, and
    only its upper triangle is visited.
    """
    for j in range(0, right_rows, tile.shape[1]):
        m = min(tile.shape[1], right_rows - j)
        for i in range(j + m if diagonal else len(left)):
            if i % 4 == 0:
                _fill(kind, left, right, columns, i, j, m, tile)
            row, group, weight = tile[i % 4], left_groups[i], left_weights[i]
            mirrored = len(across) > 0 and not (diagonal and i >= j)
            sums = down[SUM, group, j:]
            for c in range(m):
                sums[c] += weight * row[c]
            if len(down) > 1:
                squares, both = down[SQUARES, group, j:], 2 * weight if mirrored else weight
                least, greatest = down[LEAST, group, j:], down[GREATEST, group, j:]
                for c in range(m):
                    d = np.float64(row[c])
                    squares[c] += both * d * d
                    least[c] = d if d < least[c] else least[c]
                    greatest[c] = d if d > greatest[c] else greatest[c]
            if mirrored:
                for other in range(right_groups[j], right_groups[j + m - 1] + 1):
                    start, stop = max(right_edges[other], j), min(right_edges[other + 1], j + m)
                    total = 0.0
                    for at in range(np.uint64(start), np.uint64(stop)):
                        total += right_weights[at] * row[at - np.uint64(j)]
                    across[other, i] += total
