"""k-means: greedy k-means++ seeds, then Hartigan's moves of one row at a time.

Every optimum of Hartigan's rule is one of Lloyd's, but not the reverse, and no cluster ever empties. Rows are
screened a tile at a time in SIMD lanes, and only those that seem to gain by moving are looked at singly.
"""

from typing import Any

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import inner, kernel
from clustervet.kernels.lanes import LANE_BYTES, load, spread, store, where_less

TILE = LANE_BYTES // 8
GROUP = 4  # centres whose products with a tile are summed in registers together
_PASSES = 300
_TOLERANCE = 1e-4  # as scikit-learn's, but against the spread that is left, and so stricter

type Rows = tuple[Any, ...]
"""Dense rows are tiles and values, and sparse ones the values, columns and starts of a CSR. Wide rows may come as
their Gram matrix alone; a vector is then held as its products with all rows. The length of the tuple is known as a
kernel compiles, so each kind compiles only its own branches.

Column j of tile t is `tiles[t * width + j]`. Values are indexed unsigned, which lets loops vectorise. Beside sparse
rows, vectors are in Fortran order, so that one load holds a column of many."""
_GRAM, SPARSE = 1, 3


@inner
def _dot(rows: Rows, i: int, vectors: Floats, c: int) -> float:
    total, width = 0.0, vectors.shape[1]
    if len(rows) == SPARSE:
        values, columns, starts = rows
        for at in range(starts[i], starts[i + 1]):
            total += values[at] * vectors[c, columns[at]]
    elif len(rows) == _GRAM:
        total = vectors[c, i]
    else:
        for j in range(width):
            total += rows[1][np.uintp(i * width + j)] * vectors[c, j]
    return total


@inner
def _add(rows: Rows, i: int, sign: float, vectors: Floats, c: int) -> None:
    width = vectors.shape[1]
    if len(rows) == SPARSE:
        values, columns, starts = rows
        for at in range(starts[i], starts[i + 1]):
            vectors[c, columns[at]] += sign * values[at]
    else:
        for j in range(width):
            vectors[c, j] += sign * rows[-1][np.uintp(i * width + j)]


@inner
def _products(rows: Rows, tile: int, vectors: Floats, count: int, out: Floats) -> None:
    """The products of the first `count` vectors with the rows of one tile. The last line of `out` is spare."""
    if len(rows) == SPARSE:
        values, columns, starts = rows
        for c in range(0, count, TILE):
            for lane in range(TILE):
                totals = spread(0.0)
                for at in range(starts[tile * TILE + lane], starts[tile * TILE + lane + 1]):
                    totals = totals + spread(values[at]) * load(vectors, c, columns[at])
                store(out, len(out) - 1, 0, totals)
                for other in range(min(TILE, count - c)):
                    out[c + other, lane] = out[len(out) - 1, other]
    elif len(rows) == _GRAM:
        for c in range(count):
            store(out, c, 0, load(vectors, c, tile * TILE))
    else:
        tiles, width = rows[0], vectors.shape[1]
        for c in range(0, count, GROUP):
            first = second = third = fourth = spread(0.0)
            for j in range(width):
                column = load(tiles, tile * width + j, 0)
                first = first + column * spread(vectors[c, j])
                second = second + column * spread(vectors[c + 1, j])
                third = third + column * spread(vectors[c + 2, j])
                fourth = fourth + column * spread(vectors[c + 3, j])
            store(out, c, 0, first)
            store(out, c + 1, 0, second)
            store(out, c + 2, 0, third)
            store(out, c + 3, 0, fourth)


@kernel
def seed(
    rows: Rows, norms: Floats, draws: Floats, vectors: Floats, work: Floats, tried: Floats, starts: Ints
) -> None:
    """Label rows by their nearest seed, in a line of `starts` for each (k, trials) plane of uniform `draws`.

    Each seed is the best of a few rows, drawn by squared distance. `norms` is one line of squared lengths, padded
    to whole tiles, and `tried` is room for trials + 3 such lines. `vectors` are zeros, and are left so.
    """
    n, (_, k, trials) = starts.shape[1], draws.shape
    nearest, running, chosen = tried[trials], tried[trials + 1], tried[trials + 2]
    for start in range(len(starts)):
        for i in range(n):
            nearest[i], running[i] = np.inf, i + 1.0
        for cluster in range(k):
            count = trials if cluster else 1
            for t in range(count):
                low, high = 0, n - 1
                while low < high:
                    middle = (low + high) // 2
                    beyond = running[middle] <= draws[start, cluster, t] * running[n - 1]
                    low, high = (middle + 1, high) if beyond else (low, middle)
                chosen[t] = low
                _add(rows, low, 1.0, vectors, t)
            for at in range(0, n, TILE):
                _products(rows, at // TILE, vectors, count, work)
                for t in range(count):
                    both = load(norms, 0, at) + spread(norms[0, int(chosen[t])])
                    store(tried, t, at, both - spread(2.0) * load(work, t, 0))
            best, least = 0, np.inf
            for t in range(count):
                _add(rows, int(chosen[t]), -1.0, vectors, t)
                left = 0.0
                for i in range(n):
                    left += tried[t, i] if tried[t, i] < nearest[i] else nearest[i]
                if left < least:
                    best, least = t, left
            total = 0.0
            for i in range(n):
                nearer = tried[best, i] < nearest[i]
                starts[start, i] = cluster if nearer else starts[start, i]
                nearest[i] = max(tried[best, i], 0.0) if nearer else nearest[i]
                total += nearest[i]
                running[i] = total


@inner
def _restate(state: Floats, c: int, size: float, square: float) -> None:
    """Record a cluster's size and its sum's square, and what turns a product into the cost of a row."""
    share = 1 / max(size, 1.0)
    state[c, 0], state[c, 1], state[c, 2], state[c, 3] = size, square, 2 * share, square * share * share
    state[c, 4], state[c, 5] = size / (size + 1), size / (size - 1) if size > 1 else 0.0


@inner
def _move(rows: Rows, i: int, norm: float, to: int, sums: Floats, state: Floats, labels: Ints) -> float:
    """Move row i if that lowers the SSE, and return by how much."""
    own = labels[i]
    old, new = _dot(rows, i, sums, own), _dot(rows, i, sums, to)
    gain = state[own, 5] * (norm - state[own, 2] * old + state[own, 3])
    gain -= state[to, 4] * (norm - state[to, 2] * new + state[to, 3])
    if to == own or gain <= 1e-13 * norm:  # rounding is no gain
        return 0.0
    for c, sign, product in ((own, -1.0, old), (to, 1.0, new)):
        _add(rows, i, sign, sums, c)
        _restate(state, c, state[c, 0] + sign, state[c, 1] + 2 * sign * product + norm)
    labels[i] = to
    return float(gain)


@inner
def _screen(norms: Floats, homes: Floats, at: int, state: Floats, work: Floats) -> None:
    """From a tile's products in `work`, to the cluster in which each of its rows costs least, in the first line."""
    home, least, best = load(homes, 0, at), spread(np.inf), spread(0.0)
    for c in range(len(state)):
        code = spread(float(c))
        cost = load(norms, 0, at) - spread(state[c, 2]) * load(work, c, 0) + spread(state[c, 3])
        away = (home - code) * (home - code)
        cost = cost * where_less(away, spread(0.5), spread(state[c, 5]), spread(state[c, 4]))
        best, least = where_less(cost, least, code, best), where_less(cost, least, cost, least)
    store(work, 0, 0, best)


@kernel
def descend(
    rows: Rows, norms: Floats, sums: Floats, state: Floats, work: Floats, homes: Floats, starts: Ints
) -> tuple[float, int]:
    """In each line of `starts`, move rows until that gains little. Returns the least SSE, and its line.

    `state` is room for six numbers a cluster, and `homes` for a line like `norms`.
    """
    n, k, width, winner, lowest = starts.shape[1], len(state), sums.shape[1], 0, np.inf
    for start in range(len(starts)):
        labels, sse = starts[start], 0.0
        for c in range(k):
            state[c, 0] = 0.0
            for j in range(width):
                sums[c, j] = 0.0
        for i in range(n):
            _add(rows, i, 1.0, sums, labels[i])
            state[labels[i], 0] += 1
            homes[0, i] = labels[i]
            sse += norms[0, i]
        for c in range(k):
            square = 0.0
            if len(rows) == _GRAM:
                for i in range(n):
                    square += sums[c, i] * (labels[i] == c)
            else:
                for j in range(width):
                    square += sums[c, j] * sums[c, j]
            _restate(state, c, state[c, 0], square)
            sse -= square / max(state[c, 0], 1.0)
        for _ in range(_PASSES):
            gain = 0.0
            for at in range(0, n, TILE):
                _products(rows, at // TILE, sums, k, work)
                _screen(norms, homes, at, state, work)
                for i in range(at, min(at + TILE, n)):
                    if work[0, i - at] != homes[0, i]:
                        gain += _move(rows, i, norms[0, i], int(work[0, i - at]), sums, state, labels)
                        homes[0, i] = labels[i]
            sse -= gain
            if gain <= _TOLERANCE * max(sse, 0.0) / (k * width):
                break
        if sse < lowest:
            winner, lowest = start, sse
    return lowest, winner
