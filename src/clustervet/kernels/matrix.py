"""Reading precomputed distances."""

import numpy as np

from clustervet.arrays import Array, Floats, Ints
from clustervet.kernels.jit import kernel


@kernel
def look_up(matrix: Array, size: int, rows: Ints, cols: Ints, unit: float) -> Floats:
    """A block of a square matrix, or of a condensed one in one column, cleared of rounding around 0."""
    out, scale = np.empty((len(rows), len(cols))), 1 / unit
    for a, i in enumerate(rows):
        for b, j in enumerate(cols):
            if i == j:
                distance = 0.0
            elif matrix.shape[1] > 1:
                distance = matrix[i, j]
            else:
                low, high = min(i, j), max(i, j)
                distance = matrix[size * low - low * (low + 1) // 2 + high - low - 1, 0]
            out[a, b] = max(distance * scale, 0.0)
    return out
