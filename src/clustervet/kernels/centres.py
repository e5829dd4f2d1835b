"""Sums around cluster centres.

A centre is an *anchor*, one of its rows, plus a small *offset*. Subtracting the two in turn keeps every
digit, however far the cluster lies from the origin or from the others.
"""

from numba.extending import register_jitable

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import inner, kernel


@register_jitable(fastmath=False)  # type: ignore[untyped-decorator]
def _minus(a: float, b: float) -> float:
    """A subtraction that the compiler may not regroup with its neighbours."""
    return a - b


@inner
def _squared(rows: Floats, i: int, anchors: Floats, offsets: Floats, centre: int) -> float:
    total = 0.0
    for c in range(rows.shape[1]):
        gap = _minus(_minus(rows[i, c], anchors[centre, c]), offsets[centre, c])
        total += gap * gap
    return total


@kernel
def sum_rows(rows: Floats, codes: Ints, weights: Floats, anchors: Floats, sums: Floats, mass: Floats) -> None:
    """Anchor each cluster at its first row, and sum its rows' differences from that."""
    for i, code in enumerate(codes):
        if code >= 0:
            if mass[code] == 0:
                for c in range(rows.shape[1]):
                    anchors[code, c] = rows[i, c]
            mass[code] += weights[i]
            for c in range(rows.shape[1]):
                sums[code, c] += weights[i] * _minus(rows[i, c], anchors[code, c])


@kernel
def to_own_and_last(rows: Floats, codes: Ints, anchors: Floats, offsets: Floats, out: Floats) -> None:
    """Each row's squared distance to its own centre, and to the last centre."""
    for i, code in enumerate(codes):
        out[0, i] = _squared(rows, i, anchors, offsets, code)
        out[1, i] = _squared(rows, i, anchors, offsets, len(anchors) - 1)


@kernel
def to_each(rows: Floats, anchors: Floats, offsets: Floats, out: Floats) -> None:
    """The squared distance from each centre to each row."""
    for start in range(0, len(rows), 16):  # a few rows stay in the cache while the centres pass
        for centre in range(len(out)):
            for i in range(start, min(start + 16, len(rows))):
                out[centre, i] = _squared(rows, i, anchors, offsets, centre)


@kernel
def among(anchors: Floats, offsets: Floats, first: int, out: Floats) -> None:
    """The squared distance from the centres from `first` on to each centre."""
    for a in range(first, first + len(out)):
        for b in range(out.shape[1]):
            total = 0.0
            for c in range(anchors.shape[1]):
                gap = _minus(_minus(anchors[a, c], anchors[b, c]), offsets[b, c] - offsets[a, c])
                total += gap * gap
            out[a - first, b] = total
