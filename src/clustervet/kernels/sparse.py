"""Distances between sparse rows, in time that follows the columns they share."""

from typing import Any

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.jit import inner, kernel

Compressed = tuple[Ints, Ints, Floats]
# A distance this small beside the rows' own sizes has lost four digits, and is computed again directly.
_CANCELLED = 1e-4


def sparse_distances(left: Any, right: Any, absolute: bool = False) -> Floats:
    """Squared Euclidean distances between the rows of two CSR arrays, or Manhattan ones if `absolute`."""
    out = np.zeros((left.shape[0], right.shape[0]))
    _fill(_parts(left), _parts(right), _parts(right.tocsc()), absolute, out)
    return out


def _parts(matrix: Any) -> Compressed:
    matrix.sort_indices()
    return matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data


@inner
def _size(value: float, absolute: bool) -> float:
    return abs(value) if absolute else value * value


@kernel
def _row_sizes(matrix: Compressed, absolute: bool) -> Floats:
    starts, _, values = matrix
    sizes = np.zeros(len(starts) - 1)
    for row in range(len(sizes)):
        for at in range(starts[row], starts[row + 1]):
            sizes[row] += _size(values[at], absolute)
    return sizes


@inner
def _direct(left: Compressed, i: int, right: Compressed, j: int, absolute: bool) -> float:
    a, a_end, b, b_end = np.intp(left[0][i]), left[0][i + 1], np.intp(right[0][j]), right[0][j + 1]
    total = 0.0
    while a < a_end or b < b_end:
        from_left = b == b_end or (a < a_end and left[1][a] <= right[1][b])
        from_right = a == a_end or (b < b_end and right[1][b] <= left[1][a])
        total += _size((left[2][a] if from_left else 0.0) - (right[2][b] if from_right else 0.0), absolute)
        a, b = a + from_left, b + from_right
    return total


@kernel
def _fill(left: Compressed, right: Compressed, by_column: Compressed, absolute: bool, out: Floats) -> None:
    left_sizes, right_sizes = _row_sizes(left, absolute), _row_sizes(right, absolute)
    starts, holders, values = by_column
    for i in range(len(out)):
        row = out[i]
        for at in range(left[0][i], left[0][i + 1]):
            column, x = left[1][at], left[2][at]
            for other in range(starts[column], starts[column + 1]):
                y = values[other]
                row[holders[other]] += abs(x - y) - abs(x) - abs(y) if absolute else -2 * x * y
        for j in range(len(row)):
            apart = left_sizes[i] + right_sizes[j]
            row[j] += apart
            if row[j] < _CANCELLED * apart:
                row[j] = _direct(left, i, right, j, absolute)
