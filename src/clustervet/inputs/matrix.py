"""A precomputed distance matrix, square or condensed."""

import math
from typing import Any

import numpy as np

from clustervet.arrays import Array
from clustervet.errors import InputError
from clustervet.inputs.graphs import GRAPH_CURE, refuse_graph_matrix
from clustervet.inputs.points import Points, as_points, is_sparse
from clustervet.kernels.matrix import first_fault
from clustervet.runtime.blocks import in_order, slices

# Rounding in the product form of distances, relative to the largest: less than this is not a fault.
_ROUNDING = 1e-6
_MIRRORED = "square, symmetric and 0 on the diagonal"
_IF_FEATURES = "If these are features, reorder their columns."


def as_matrix(X: Any) -> Points:
    """Check distances. The data come back square, or as one column in SciPy's condensed order."""
    points = as_points(_filled(X) if is_sparse(X) else X)
    rows, columns = points.data.shape
    if columns == 1 and math.comb(condensed_rows(rows), 2) == rows:
        fault = "it has negative entries" if points.data.min() < -_ROUNDING * points.magnitude else None
    elif rows != columns:
        fault = f"it has shape {np.shape(X)}, neither square nor condensed. For features, name a metric"
    else:
        fault = _fault(points.data, _ROUNDING * points.magnitude)
    points = points._replace(data=_compilable(points.data))
    if not fault or (rows == columns and _may_be_directed_graph(points.data)):
        refuse_graph_matrix(points.data, condensed_rows(rows) if columns == 1 else rows, points.magnitude)
    if fault:
        raise InputError(f'X is not a distance matrix, as metric="precomputed" needs: {fault}.')
    return points


def condensed_rows(pairs: int) -> int:
    """The number of rows that have this many pairs."""
    return (1 + math.isqrt(1 + 8 * pairs)) // 2


def refuse_matrix(points: Points) -> None:
    """Refuse features that are plainly a distance matrix, which would score without error, and wrongly."""
    data, rows = points.data, points.data.shape[0]
    if rows < 3 or data.shape[1] != rows or not points.magnitude:
        return
    if is_sparse(data):
        if not data.diagonal().any() and data.min() >= 0 and not (data != data.T).nnz:
            raise InputError(f"X looks like a graph: {_MIRRORED}. {GRAPH_CURE} {_IF_FEATURES}")
    elif not _fault(data, _ROUNDING * points.magnitude):
        refuse_graph_matrix(_compilable(data), rows, points.magnitude)
        raise InputError(
            f'X looks like a distance matrix: {_MIRRORED}. Pass metric="precomputed". {_IF_FEATURES}'
        )


def _may_be_directed_graph(matrix: Array) -> bool:
    """Whether the diagonal is empty and both triangles are used, as by each row's distances to its neighbours."""
    return bool(matrix[0].any() and matrix[-1].any() and not matrix.diagonal().any() and matrix.min() >= 0)


def _compilable(matrix: Array) -> Array:
    """Numba has no half or long floats, and no foreign byte order."""
    return matrix if matrix.dtype.isnative and matrix.dtype.char not in "eg" else matrix.astype(np.float64)


def _filled(X: Any) -> Array:
    """A sparse matrix that omits only true zeros. Rows 0 apart are equally far from every other row."""
    if 4 * X.nnz >= math.prod(X.shape) and X.shape[0] == X.shape[-1]:
        matrix: Array = X.toarray()
        if np.allclose(matrix[(matrix == 0).argmax(axis=-1)], matrix, atol=_ROUNDING * matrix.max()):
            return matrix
    raise InputError(f"X is sparse, and its absent distances would count as 0. {GRAPH_CURE}")


def _fault(matrix: Array, slack: float) -> str | None:
    row = int(np.abs(matrix.diagonal()).argmax())
    if abs(matrix[row, row]) > slack:
        return f"its diagonal contains non-zero entries, {matrix[row, row]} in row {row}. For similarities, pass 1 - X"

    matrix, strips = _compilable(matrix), slices(len(matrix), 256)
    for i, j in in_order(lambda rows: first_fault(matrix, rows.start, rows.stop, slack), strips, "Checking"):
        if i >= 0 and matrix[i, j] < -slack:
            return f"X[{i}, {j}] is negative ({matrix[i, j]})"
        if i >= 0:
            return (
                f"it is not symmetric, X[{i}, {j}] being {matrix[i, j]} and X[{j}, {i}] {matrix[j, i]}. "
                "If only one triangle is filled, pass X + X.T"
            )
    return None
