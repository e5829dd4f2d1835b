"""From a user's table and metric to the space that serves them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from clustervet.errors import InputError
from clustervet.inputs.matrix import as_matrix, condensed_rows, refuse_matrix
from clustervet.inputs.mixed import as_mixed
from clustervet.inputs.points import Points, as_points, is_sparse
from clustervet.runtime.blocks import slices
from clustervet.spaces.base import Space
from clustervet.spaces.others import FunctionSpace, MatrixSpace, MixedSpace
from clustervet.spaces.vectors import ANGULAR, KINDS, SparseVectors, Vectors, read_dense


@dataclass(frozen=True)
class Gower:
    """Gower's distance with column weights: `metric=cv.Gower({"age": 2, "region": 0.5})`.

    `weights` maps column names to weights (1 for the others), or lists one for each column.
    """

    weights: Mapping[Any, float] | Sequence[float] | None = None


Metric: TypeAlias = str | Gower | Callable[..., float]
_ALIASES = {"cityblock": "manhattan", "l1": "manhattan", "l2": "euclidean", "minkowski": "euclidean"}
_NAMED = ", ".join([*KINDS, "gower", "hamming", "jaccard", "precomputed"])
_SINGLE_FROM = 32  # columns from which float32 input is worth computing in float32
_DENSE_FROM = 0.1  # share of filled cells from which dense blocks are quicker than sparse ones


def as_space(X: Any, metric: Metric = "euclidean") -> Space:
    """Check `X` under `metric`. A space passes through."""
    if isinstance(X, Space):
        return X
    name = metric_name(metric)
    if name == "precomputed":
        return _matrix_space(as_matrix(X))
    if name == "gower" or (name == "hamming" and not is_sparse(X)):
        mixed = as_mixed(X, name, metric.weights if isinstance(metric, Gower) else None)
        return MixedSpace(mixed.cells, name, mixed.columns, weights=mixed.weights, nominal=mixed.nominal)
    points = as_points(X)
    refuse_matrix(points)
    if name == "jaccard":
        return _jaccard_space(points)
    return _vectors(points, name) if name in KINDS else _function(points, name, metric)


def metric_name(metric: Metric) -> str:
    """The one name that a metric goes by."""
    if isinstance(metric, str):
        return _ALIASES.get(metric.lower(), metric.lower())
    if isinstance(metric, Gower):
        return "gower"
    if not callable(metric):
        raise InputError(f"metric must be a name or a function of two rows; got {metric!r}.")
    return getattr(metric, "__name__", "callable") + "()"


def _unit(magnitude: float) -> float:
    return 1.0 if 1e-30 < magnitude < 1e30 or not magnitude else 2.0 ** (math.frexp(magnitude)[1] - 1)


def _matrix_space(points: Points) -> Space:
    data = points.data.T if points.data.shape[1] > 1 and points.data.flags.f_contiguous else points.data
    size = condensed_rows(len(data)) if data.shape[1] == 1 else len(data)
    return MatrixSpace(data, "precomputed", None, _unit(points.magnitude), size=size, rows=np.arange(size))


def _jaccard_space(points: Points) -> Space:
    present, width = points.data.astype(bool, copy=False), points.data.shape[1]
    return MixedSpace(present, "jaccard", points.columns, weights=np.ones(width), nominal=[False] * width)


def _vectors(points: Points, metric: str) -> Space:
    data, columns, magnitude = points
    if metric in ANGULAR:
        _refuse_directionless(data, metric)
    elif magnitude > 2**53 and data.dtype.kind in "iu" and not is_sparse(data):
        data = (data - data.min(axis=0)).view(
            np.uint64
        )  # nanosecond timestamps have more digits than a float
    if is_sparse(data) and metric != "correlation" and data.nnz < _DENSE_FROM * math.prod(data.shape):
        return SparseVectors(data, metric, columns, _unit(magnitude))
    single = data.dtype == np.float32 and data.shape[1] >= _SINGLE_FROM and 1e-6 < magnitude < 1e12
    return Vectors(data, metric, columns, _unit(magnitude), single and metric not in ANGULAR)


def _refuse_directionless(data: Any, metric: str) -> None:
    if metric == "cosine":
        flat, fault = (data != 0).sum(axis=1) == 0 if is_sparse(data) else ~data.any(axis=1), "all zeros"
    else:
        flat, fault = data.max(axis=1) != data.min(axis=1), "constant"
        flat = ~(flat.toarray().ravel() if is_sparse(flat) else flat)
    if flat.any():
        raise InputError(
            f"X row {flat.argmax()} is {fault}, so its {metric} distance to any row is undefined. "
            f"Drop such rows ({flat.sum():,} in all), or use another metric."
        )


def _function(points: Points, name: str, metric: Metric) -> Space:
    from scipy.spatial.distance import cdist

    data, columns, _ = points
    if callable(metric):
        return FunctionSpace(data, name, columns, between=partial(cdist, metric=metric), side=128)
    between, row = partial(cdist, metric=name, **_whole_table_options(data, name)), read_dense(data, slice(1))
    try:
        between(row, row)
    except ValueError as error:
        raise InputError(
            f"metric={name!r} cannot be used ({error}). Use {_NAMED} or a SciPy metric."
        ) from None
    return FunctionSpace(data, name, columns, between=between)


def _whole_table_options(data: Any, metric: str) -> dict[str, Any]:
    """SciPy would estimate these from each block, and give a different metric in each."""
    if metric not in ("seuclidean", "se", "s", "mahalanobis", "mahal", "mah"):
        return {}
    n, width = data.shape
    mean, full = data.mean(axis=0, dtype=np.float64), metric.startswith("m")
    blocks = (read_dense(data, part) - mean for part in slices(n, 2**20 // width))
    spread = sum(block.T @ block if full else (block * block).sum(axis=0) for block in blocks) / max(n - 1, 1)
    variances = np.diagonal(spread) if full else np.asarray(spread)
    if not variances.all() or (
        full and np.linalg.matrix_rank(spread / np.sqrt(np.outer(variances, variances))) < width
    ):
        raise InputError(
            f"metric={metric!r} is undefined: a column of X is constant or follows from the others."
        )
    return {"VI": np.linalg.inv(spread)} if full else {"V": variances}
