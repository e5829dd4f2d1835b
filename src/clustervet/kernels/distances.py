"""Distances between two blocks of rows, by direct differences, and their sums by group.

Direct differences lose no digits far from the origin or between near-equal rows, as the matrix-product form
does. Held in registers, four rows against one panel at a time, they are as fast on narrow rows.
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
_PIECE = 1024  # columns


class Operands(NamedTuple):
    """The block between `left[rows]` and `right[cols]`, with room to work through it a strip at a time."""

    kind: int
    left: Floats  # under GIVEN, the distances themselves
    rows: Ints
    right: Floats
    cols: Ints
    columns: Floats  # under GOWER, each column's weight, and the floor that x + y must exceed to count
    panels: Floats  # a strip of right rows; each panel is the transpose of as many as there are lanes
    tile: Floats  # the distances from four left rows to the strip


def operands(kind: int, left: Floats, right: Floats, columns: Floats | None = None) -> Operands:
    """Lay out the rows `left` and `right`, of one float type."""
    return operands_among(kind, left, np.arange(len(left)), right, np.arange(len(right)), columns)


def operands_among(
    kind: int, left: Floats, rows: Ints, right: Floats, cols: Ints, columns: Floats | None = None
) -> Operands:
    """`operands` for `left[rows]` and `right[cols]`, without copying them first."""
    lanes = LANE_BYTES // right.itemsize
    if right.shape[1] > 4 * _PIECE and kind != GOWER:
        return _by_pieces(kind, left, rows, right, cols)
    # As many panels as stay in the cache while every left row passes.
    panels = max(1, min(2**18 // (LANE_BYTES * max(right.shape[1], 1)), 256 // lanes))
    return Operands(
        kind,
        read_only(left),
        in_range(rows, left),
        read_only(right),
        in_range(cols, right),
        np.empty((2, 0), right.dtype) if columns is None else columns,
        _aligned((panels * right.shape[1], lanes), right.dtype),
        _aligned((4, panels * lanes), right.dtype),
    )


def given(distances: Floats, dtype: Any = np.float64) -> Operands:
    """Operands for a block of distances that were computed elsewhere."""
    return operands(GIVEN, np.asarray(distances, dtype), np.empty((distances.shape[1], 0), dtype))


def distances(block: Operands, room: Floats | None = None) -> Floats:
    """The block's distances, as a matrix; in the memory of `room`, if that is given."""
    if block.kind == GIVEN:
        return block.left
    out: Floats = np.ndarray((len(block.rows), len(block.cols)), buffer=room)
    _write(block, out)
    return out


def _by_pieces(kind: int, left: Floats, rows: Ints, right: Floats, cols: Ints) -> Operands:
    """Rows too wide for the cache, a piece of their columns at a time."""
    total, additive = np.zeros((len(rows), len(cols))), SQUARED if kind == EUCLIDEAN else kind
    for start in range(0, right.shape[1], _PIECE):
        piece = slice(start, start + _PIECE)
        total += distances(operands(additive, left[rows, piece], right[cols, piece]))
    return given(np.sqrt(total) if kind == EUCLIDEAN else total)


def _aligned(shape: tuple[int, int], dtype: np.dtype[Any]) -> Floats:
    """An array that starts on a cache line, so that no vector load straddles two."""
    memory = np.empty(math.prod(shape) * dtype.itemsize + 64, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % 64)


def read_only(table: Floats) -> Floats:
    """Numba compiles once for writable arrays and again for others, such as memory maps."""
    view = np.ascontiguousarray(table).view()
    view.flags.writeable = False
    return view


def in_range(rows: Ints, table: Floats) -> Ints:
    """Kernels check no bounds."""
    rows = np.array(rows, np.intp)
    if len(rows) and rows.view(np.uintp).max() >= len(table):
        raise IndexError(f"rows must be from 0 to {len(table) - 1}")
    return rows


@inner
def _next_strip(block: Operands, j: int) -> int:
    """Fill the panels with the right rows from `j` on, and say how many they hold."""
    right, cols, panels = block.right, block.cols, block.panels
    lanes, width, m = panels.shape[1], right.shape[1], min(block.tile.shape[1], len(cols) - j)
    for at in range(0, m, lanes):
        top = np.uint64(at // lanes * width)
        for start in range(0, width, 64):  # a piece of the panel that stays in the cache
            for lane in range(lanes):
                row = cols[j + min(at + lane, m - 1)]
                for c in range(np.uint64(start), np.uint64(min(start + 64, width))):
                    panels[top + c, lane] = right[row, c]
    return int(m)


@inner
def _add_column(absolute: bool, total: Any, x: Any, y: Any) -> Any:
    gap = spread(x) - y
    return total + magnitude(gap) if absolute else total + gap * gap


@inner
def _four_totals(absolute: bool, table: Floats, rows: Any, panels: Floats, top: int) -> tuple[Any, ...]:
    r0, r1, r2, r3 = rows
    t0 = t1 = t2 = t3 = spread(table.dtype.type(0))
    for c in range(table.shape[1]):
        y = load(panels, top + c, 0)
        t0, t1 = _add_column(absolute, t0, table[r0, c], y), _add_column(absolute, t1, table[r1, c], y)
        t2, t3 = _add_column(absolute, t2, table[r2, c], y), _add_column(absolute, t3, table[r3, c], y)
    return t0, t1, t2, t3


@inner
def _gower(table: Floats, row: int, panels: Floats, top: int, columns: Floats) -> Any:
    apart = shared = zero = spread(table.dtype.type(0))
    for c in range(table.shape[1]):
        x, y = spread(table[row, c]), load(panels, top + c, 0)
        weight = where_less(spread(columns[1, c]), x + y, spread(columns[0, c]), zero)
        gap = magnitude(x - y)
        apart, shared = apart + where_less(gap, weight, gap, weight), shared + weight
    return where_less(zero, shared, apart / shared, zero)


@inner
def _fill(block: Operands, i: int, j: int, m: int) -> None:
    """Fill the tile for four left rows, from `i` on, and the strip of `m` right rows from `j` on."""
    kind, table, rows, _, _, columns, panels, tile = block
    lanes, last = panels.shape[1], len(rows) - 1
    four = rows[i], rows[min(i + 1, last)], rows[min(i + 2, last)], rows[min(i + 3, last)]
    if kind == GIVEN:
        for r in range(4):
            known = table[four[r], j:]
            for c in range(m):
                tile[r, c] = known[c]
        return
    top = 0
    for at in range(0, m, lanes):
        if kind == GOWER:
            for r in range(4):
                store(tile, r, at, _gower(table, four[r], panels, top, columns))
        else:
            if kind == MANHATTAN:  # constant flags, so that each inlined loop has no branch
                t0, t1, t2, t3 = _four_totals(True, table, four, panels, top)
            else:
                t0, t1, t2, t3 = _four_totals(False, table, four, panels, top)
            if kind == EUCLIDEAN:
                t0, t1, t2, t3 = root(t0), root(t1), root(t2), root(t3)
            store(tile, 0, at, t0)
            store(tile, 1, at, t1)
            store(tile, 2, at, t2)
            store(tile, 3, at, t3)
        top += table.shape[1]


@kernel
def _write(block: Operands, out: Floats) -> None:
    tile = block.tile
    for j in range(0, len(block.cols), tile.shape[1]):
        m = _next_strip(block, j)
        for i in range(len(out)):
            if i % 4 == 0:
                _fill(block, i, j, m)
            row = out[i, j:]
            for c in range(m):
                row[c] = tile[i % 4, c]


@inner
def _add_down(
    tile: Floats,
    first: int,
    last: int,
    weights: Floats,
    twice: bool,
    down: Floats,
    group: int,
    j: int,
    m: int,
) -> None:
    """Enter the left rows from `first` to `last`, which share a tile and a group, with one store for all four.

    Where they are fewer, the last stands in for the rest, with no weight.
    """
    i1, i2 = min(first + 1, last), min(first + 2, last)
    w0, w1, w2 = weights[first], weights[i1] * (i1 > first), weights[i2] * (i2 > i1)
    w3 = weights[last] * (last > i2)
    r0, r1, r2, r3 = tile[first % 4], tile[i1 % 4], tile[i2 % 4], tile[last % 4]
    sums = down[SUM, group, j:]
    for c in range(m):
        sums[c] += w0 * r0[c] + w1 * r1[c] + w2 * r2[c] + w3 * r3[c]
    if len(down) > 1:
        squares, least, greatest = down[SQUARES, group, j:], down[LEAST, group, j:], down[GREATEST, group, j:]
        for c in range(m):
            own = w0 * r0[c] * r0[c] + w1 * r1[c] * r1[c] + w2 * r2[c] * r2[c] + w3 * r3[c] * r3[c]
            squares[c] += (1.0 + twice) * own
        for c in range(m):
            least[c] = lesser(least[c], lesser(lesser(r0[c], r1[c]), lesser(r2[c], r3[c])))
        for c in range(m):
            greatest[c] = greater(greatest[c], greater(greater(r0[c], r1[c]), greater(r2[c], r3[c])))


@inner
def lesser(a: float, b: float) -> float:
    """Unlike `min`, which minds NaN, this is one instruction."""
    return a if a < b else b


@inner
def greater(a: float, b: float) -> float:
    return a if a > b else b


@kernel
def sum_by_group(
    block: Operands,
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
    tile = block.tile
    for j in range(0, len(block.cols), tile.shape[1]):
        m = _next_strip(block, j)
        first, stop = 0, j + m if diagonal else len(left_groups)
        for i in range(stop):
            if i % 4 == 0:
                _fill(block, i, j, m)
            row, group = tile[i % 4], left_groups[i]
            mirrored = len(across) > 0 and not (diagonal and i >= j)
            if i % 4 == 3 or i == stop - 1 or left_groups[i + 1] != group:
                _add_down(tile, first, i, left_weights, mirrored, down, group, j, m)
                first = i + 1
            if mirrored:
                for other in range(right_groups[j], right_groups[j + m - 1] + 1):
                    start, end = max(right_edges[other], j), min(right_edges[other + 1], j + m)
                    total = 0.0
                    for at in range(np.uint64(start), np.uint64(end)):
                        total += right_weights[at] * row[at - np.uint64(j)]
                    across[other, i] += total
