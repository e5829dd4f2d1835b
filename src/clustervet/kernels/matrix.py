"""Reading precomputed distances."""

import numpy as np

from clustervet.arrays import Array, Floats, Ints
from clustervet.kernels.jit import kernel


@kernel
def look_up(matrix: Array, size: int, rows: Ints, cols: Ints, unit: float) -> Floats:
    """A block of a square matrix, or of a condensed one in one column, cleared of rounding around 0."""
    out, scale = np.empty((len(rows), len(cols))), 1 / unit
    for a, i in enumerate(rows):
        if matrix.shape[1] > 1:
            stored = matrix[i]
            for b in range(len(cols)):
                out[a, b] = max(stored[np.uint64(cols[b])] * scale, 0.0) * (cols[b] != i)
        else:
            for b, j in enumerate(cols):
                low, high = min(i, j), max(i, j)
                at = size * low - low * (low + 1) // 2 + high - low - 1
                out[a, b] = max(matrix[at, 0] * scale, 0.0) if i != j else 0.0
    return out


@kernel
def first_fault(matrix: Array, start: int, stop: int, slack: float) -> tuple[int, int]:
    """A cell in some rows that is negative, or unlike its mirror image, by more than `slack`; or (-1, -1)."""
    for left in range(start, len(matrix), 256):  # tiles, so that the mirror images stay in the cache
        for i in range(start, stop):
            for j in range(np.uint64(left), np.uint64(min(left + 256, len(matrix)))):
                cell = np.float64(matrix[i, j])
                if (cell < -slack) | (abs(cell - matrix[j, i]) > slack):
                    return i, int(np.intp(j))
    return -1, -1
