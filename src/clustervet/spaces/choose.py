"""From a user's table and metric to the space that serves them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustervet.errors import InputError
from clustervet.inputs.annotated import is_anndata, opened, representation
from clustervet.inputs.graphs import refuse_graph_object
from clustervet.inputs.matrix import as_matrix, condensed_rows, refuse_matrix
from clustervet.inputs.mixed import as_mixed
from clustervet.inputs.places import as_places
from clustervet.inputs.points import Points, as_points, is_sparse
from clustervet.spaces.base import Space, unit_of
from clustervet.spaces.functions import function_space, unsquared_space
from clustervet.spaces.graphs import GraphSpace
from clustervet.spaces.others import MatrixSpace, MixedSpace
from clustervet.spaces.places import PlaceSpace
from clustervet.spaces.series import DTW, SeriesSpace
from clustervet.spaces.vectors import ANGULAR, KINDS, SparseVectors, Vectors


@dataclass(frozen=True)
class Gower:
    """Gower's distance with column weights, for tables that mix numbers and categories.

    Pass an instance as `metric`. If all columns count equally, `metric="gower"` is enough.

    The distance between two rows is the weighted mean of a difference from 0 to 1 in each column that both
    rows have, so missing cells are allowed. Numbers, dates, times, periods, durations and the ranks of
    ordered categories differ by their gap divided by the column's range. Text, other categories and booleans
    differ by 0 if they match, and by 1 if not.

    Parameters
    ----------
    weights : dict or sequence of float, optional
        The weight of each column. A dict gives them by name, and the columns that it leaves out get 1.

    See Also
    --------
    evaluate : See the other metrics.

    Examples
    --------
    >>> import pandas as pd, clustervet as cv
    >>> table = pd.DataFrame({"age": [23, 25, None, 61], "plan": ["free", "free", "pro", "pro"]})
    >>> round(cv.silhouette(table, [0, 0, 1, 1], metric=cv.Gower({"plan": 2})).value, 2)
    0.99
    """

    weights: Mapping[Any, float] | Sequence[float] | None = None


type Metric = str | Gower | DTW | Callable[..., float]
_ALIASES = {"cityblock": "manhattan", "l1": "manhattan", "l2": "euclidean", "minkowski": "euclidean"}
_SINGLE_FROM = 32  # columns from which float32 input is worth computing in float32
_SQUARABLE = 1e-140  # the least share of the largest cell whose square keeps its digits
_DENSE_FROM = 0.1  # share of filled cells from which dense blocks are quicker than sparse ones


def as_space(X: Any, metric: Metric = "euclidean") -> Space:
    """Check `X` under `metric`. A space passes through."""
    if isinstance(X, Space):
        return X
    X = representation(opened(X)).X if is_anndata(X) else X
    name = metric_name(metric)
    if name == "graph":
        return GraphSpace.of(X)
    refuse_graph_object(X)
    if name == "dtw":
        return SeriesSpace.of(X, metric.band if isinstance(metric, DTW) else None)
    if name == "precomputed":
        return _matrix_space(as_matrix(X))
    if name == "gower" or (name == "hamming" and not is_sparse(X)):
        mixed = as_mixed(X, name, metric.weights if isinstance(metric, Gower) else None)
        return MixedSpace(mixed.cells, name, mixed.columns, weights=mixed.weights, nominal=mixed.nominal)
    points = as_points(X)
    if name == "haversine":
        return PlaceSpace(as_places(points), name, points.columns)
    refuse_matrix(points)
    if name == "jaccard":
        return _jaccard_space(points)
    return _vectors(points, name) if name in KINDS else function_space(points, name, metric)


def by_node(X: Any, metric: Metric, **labellings: Any) -> tuple[Any, list[Any]]:
    """A graph as its space, and the labellings in the order of its nodes. All else passes through."""
    if isinstance(X, Space) or metric_name(metric) == "graph":
        X = as_space(X, metric)
        return X, [X.in_row_order(labels, argument) for argument, labels in labellings.items()]
    return X, list(labellings.values())


def metric_name(metric: Metric) -> str:
    """The one name that a metric goes by."""
    if isinstance(metric, str):
        return _ALIASES.get(metric.lower(), metric.lower())
    if isinstance(metric, Gower | DTW):
        return type(metric).__name__.lower()
    if not callable(metric):
        raise InputError(f"metric must be a name or a function of two rows; got {metric!r}.")
    name = getattr(metric, "__name__", "callable")
    return metric_name(name) if getattr(metric, "__module__", "") == "scipy.spatial.distance" else f"{name}()"


def _matrix_space(points: Points) -> Space:
    data = points.data.T if points.data.shape[1] > 1 and points.data.flags.f_contiguous else points.data
    size = condensed_rows(len(data)) if data.shape[1] == 1 else len(data)
    return MatrixSpace(data, "precomputed", None, unit_of(points.magnitude), size=size, rows=np.arange(size))


def _jaccard_space(points: Points) -> Space:
    present, width = points.data.astype(bool, copy=False), points.data.shape[1]
    return MixedSpace(present, "jaccard", points.columns, weights=np.ones(width), nominal=[False] * width)


def _vectors(points: Points, metric: str) -> Space:
    data, columns, magnitude = points
    if metric in ANGULAR:
        _refuse_directionless(data, metric)
    elif metric != "manhattan" and _dwarfs_the_rest(points):
        if metric == "sqeuclidean":
            raise InputError(
                f"X holds a cell of {magnitude:.3g}, beside which the squared distances of most rows vanish. "
                'Correct the cell, or use metric="euclidean".'
            )
        return unsquared_space(points)
    elif magnitude > 2**53 and data.dtype.kind in "iu" and not is_sparse(data):
        data = (data - data.min(axis=0)).view(
            np.uint64
        )  # nanosecond timestamps have more digits than a float
    if is_sparse(data) and metric != "correlation" and data.nnz < _DENSE_FROM * math.prod(data.shape):
        return SparseVectors(data, metric, columns, unit_of(magnitude))
    single = data.dtype == np.float32 and data.shape[1] >= _SINGLE_FROM and 1e-6 < magnitude < 1e12
    return Vectors(data, metric, columns, unit_of(magnitude), single and metric not in ANGULAR)


def _dwarfs_the_rest(points: Points) -> bool:
    if points.magnitude < 1e30:
        return False
    sizes = abs(points.data).max(axis=1)
    sizes = sizes.toarray() if is_sparse(sizes) else sizes
    return bool(np.mean(sizes[sizes > 0].astype(np.float64) < _SQUARABLE * points.magnitude) > 0.5)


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
