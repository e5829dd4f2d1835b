"""The search for a sparse stretch between two dense ones along a line.

Scores are log likelihood ratios against "the valley is as dense as the weaker of its two peaks".
"""

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import kernel

PLACES = 32  # valleys tried for each size


@kernel
def contrast(peak: float, peak_room: float, valley: float, valley_room: float) -> float:
    """Log likelihood ratio of two Poisson counts against one rate; 0 unless the peak is the denser."""
    if peak * valley_room <= valley * peak_room or peak_room <= 0:
        return 0.0
    rate = (peak + valley) / (peak_room + valley_room)
    return float(peak * np.log(peak / (rate * peak_room)) + valley * np.log(valley / (rate * valley_room)))


@kernel
def places(rows: int, smaller_side: int) -> int:
    """How many places a valley is charged for. Few of them cut off a side as small as this one."""
    return max(min(rows, 8 * smaller_side), 1)


@kernel
def best_peak(widths: Floats, sizes: Ints, rows: int, valley: int, room: float) -> tuple[float, int]:
    """The window size that stands highest over a valley, charged for the search among `rows` rows."""
    best, best_size = -np.inf, 0
    for s in range(2, len(sizes)):
        if sizes[s] >= rows:
            break
        score = contrast(float(sizes[s]), widths[s], float(valley), room) - np.log(rows / sizes[s])
        if score > best:
            best, best_size = score, sizes[s]
    return best, best_size


@kernel
def line_valley(
    t: Floats, sizes: Ints, first: int, last: int, depth: float, left: Floats, right: Floats
) -> tuple[float, int, int, int, int]:
    """The strongest valley of sorted `t` within rows first..last: score, its two ends, its peaks' sizes.

    `left` and `right` are scratch tables of len(t) x len(sizes), filled with infinity.
    """
    n = len(t)
    for i in range(1, n):  # the narrowest window of each size on either side of each row
        j = n - 1 - i
        for s in range(len(sizes)):
            if sizes[s] > i:
                break
            left[i, s] = min(left[i - 1, s], t[i] - t[i - sizes[s]])
            right[j, s] = min(right[j + 1, s], t[j + sizes[s]] - t[j])
    best = (-np.inf, 0, 0, 0, 0)
    for size in sizes:
        stride = max((last - first) // PLACES, size // 4, 1)
        for block in range(first, last - size + 1, stride):
            start = block
            for i in range(block, min(block + stride, last - size + 1)):
                if t[i + size] - t[i] > t[start + size] - t[start]:
                    start = i
            end = start + size
            room, search = (
                depth * (t[end] - t[start]),
                np.log(places(last - first, min(start + 1, n - end) + size) / size),
            )
            below, below_size = best_peak(left[start], sizes, start + 1, size, room)
            if below - search > best[0]:
                above, above_size = best_peak(right[end], sizes, n - end, size, room)
                if min(below, above) - search > best[0]:
                    best = (min(below, above) - search, start, end, below_size, above_size)
    return best
