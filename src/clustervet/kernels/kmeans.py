"""k-means: greedy k-means++ seeds, then Hartigan's moves of one row at a time.

Every optimum of Hartigan's rule is one of Lloyd's, but not the reverse, and no cluster ever empties. Rows are
screened a tile at a time in SIMD lanes, and only those that seem to gain by moving are looked at singly.
"""

from typing import TypeAlias

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import inner, kernel
from clustervet.kernels.lanes import LANE_BYTES, load, spread, store, where_less

TILE = LANE_BYTES // 8
GROUP = 4  # centres whose products with a tile are summed in registers together
_PASSES = 300
_TOLERANCE = 1e-4  # as scikit-learn's, but against the spread that is left, and so stricter

Rows: TypeAlias = tuple[Floats, Floats, Ints, Ints]
"""Tiles, and the values, columns and starts of a CSR. Sparse rows have no tiles; dense rows have no columns or
starts. Column j of tile t is `tiles[t * width + j]`. Values are indexed unsigned, which lets loops vectorise."""


@inner
def _dot(rows: Rows, i: int, vectors: Floats, c: int) -> float:
    _, values, columns, starts = rows
    total, width = 0.0, vectors.shape[1]
    if len(starts):
        for at in range(starts[i], starts[i + 1]):
            total += values[at] * vectors[c, columns[at]]
    else:
        for j in range(width):
            total += values[np.uintp(i * width + j)] * vectors[c, j]
    return total


@inner
def _add(rows: Rows, i: int, sign: float, vectors: Floats, c: int) -> None:
    _, values, columns, starts = rows
    width = vectors.shape[1]
    if len(starts):
        for at in range(starts[i], starts[i + 1]):
            vectors[c, columns[at]] += sign * values[at]
    else:
        for j in range(width):
            vectors[c, j] += sign * values[np.uintp(i * width + j)]


@inner
def _products(rows: Rows, tile: int, vectors: Floats, count: int, out: Floats) -> None:
    """The products of the first `count` vectors with the rows of one tile."""
    tiles, width = rows[0], vectors.shape[1]
    if len(rows[3]):
        for c in range(count):
            for lane in range(TILE):
                out[c, lane] = _dot(rows, tile * TILE + lane, vectors, c)
        return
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
def _seed(rows: Rows, norms: Floats, draws: Floats, vectors: Floats, work: Floats, labels: Ints) -> None:
    """Label rows by their nearest seed. Each seed is the best of a few rows, drawn by squared distance."""
    n, (k, trials) = len(labels), draws.shape
    tried, chosen = np.empty((trials + 2, norms.shape[1])), np.empty(trials, np.intp)
    nearest, running = tried[trials], tried[trials + 1]
    for i in range(n):
        nearest[i], running[i] = np.inf, i + 1.0
    for seed in range(k):
        count = trials if seed else 1
        for t in range(count):
            low, high = 0, n - 1
            while low < high:
                middle = (low + high) // 2
                beyond = running[middle] <= draws[seed, t] * running[n - 1]
                low, high = (middle + 1, high) if beyond else (low, middle)
            chosen[t] = low
            vectors[t] = 0.0
            _add(rows, low, 1.0, vectors, t)
        for at in range(0, n, TILE):
            _products(rows, at // TILE, vectors, count, work)
            for t in range(count):
                squared = load(norms, 0, at) + spread(norms[0, chosen[t]]) - spread(2.0) * load(work, t, 0)
                store(tried, t, at, squared)
        best, least = 0, np.inf
        for t in range(count):
            left = 0.0
            for i in range(n):
                left += min(tried[t, i], nearest[i])
            if left < least:
                best, least = t, left
        total = 0.0
        for i in range(n):
            labels[i] = seed if tried[best, i] < nearest[i] else labels[i]
            nearest[i] = min(nearest[i], max(tried[best, i], 0.0))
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


@kernel
def _descend(rows: Rows, norms: Floats, k: int, sums: Floats, work: Floats, labels: Ints) -> float:
    """Move rows until that gains little, and return the SSE."""
    n, state, homes, sse = len(labels), np.zeros((k, 6)), np.zeros(norms.shape), 0.0
    sums[:] = 0.0
    for i in range(n):
        _add(rows, i, 1.0, sums, labels[i])
        state[labels[i], 0] += 1
        homes[0, i] = labels[i]
        sse += norms[0, i]
    for c in range(k):
        square = 0.0
        for j in range(sums.shape[1]):
            square += sums[c, j] * sums[c, j]
        _restate(state, c, state[c, 0], square)
        sse -= square / max(state[c, 0], 1.0)
    for _ in range(_PASSES):
        gain = 0.0
        for at in range(0, n, TILE):
            _products(rows, at // TILE, sums, k, work)
            home, least, best = load(homes, 0, at), spread(np.inf), spread(0.0)
            for c in range(k):
                code = spread(float(c))
                cost = load(norms, 0, at) - spread(state[c, 2]) * load(work, c, 0) + spread(state[c, 3])
                away = (home - code) * (home - code)
                cost = cost * where_less(away, spread(0.5), spread(state[c, 5]), spread(state[c, 4]))
                best, least = where_less(cost, least, code, best), where_less(cost, least, cost, least)
            store(work, 0, 0, best)
            for i in range(at, min(at + TILE, n)):
                if work[0, i - at] != homes[0, i]:
                    gain += _move(rows, i, norms[0, i], int(work[0, i - at]), sums, state, labels)
                    homes[0, i] = labels[i]
        sse -= gain
        if gain <= _TOLERANCE * max(sse, 0.0) / (k * sums.shape[1]):
            break
    return sse


@kernel
def best_start(rows: Rows, norms: Floats, draws: Floats, sums: Floats, best: Ints) -> float:
    """Run one start for each (k, trials) plane of uniform `draws`. Returns the least SSE; labels go in `best`.

    `norms` is one row of squared lengths, padded to whole tiles. `sums` is room for k + GROUP vectors.
    """
    labels, work, least = np.zeros(len(best), np.intp), np.empty((len(sums), TILE)), np.inf
    for start in range(len(draws)):
        _seed(rows, norms, draws[start], sums, work, labels)
        sse = _descend(rows, norms, draws.shape[1], sums, work, labels)
        if sse < least:
            least = sse
            for i in range(len(best)):
                best[i] = labels[i]
    return least
