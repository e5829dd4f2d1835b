"""Spaces under SciPy's other metrics and users' functions, each the same in every block of rows."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from clustervet.arrays import Floats
from clustervet.errors import InputError
from clustervet.inputs.points import Points
from clustervet.runtime.blocks import slices
from clustervet.spaces.base import unit_of
from clustervet.spaces.others import FunctionSpace
from clustervet.spaces.vectors import KINDS, read_dense

BOOLEAN = ("dice", "kulczynski1", "rogerstanimoto", "russellrao", "sokalmichener", "sokalsneath", "yule")
ESTIMATED = ("seuclidean", "se", "s", "mahalanobis", "mahal", "mah")
_UNITLESS = (*ESTIMATED, "braycurtis", "canberra", "jensenshannon", "js")
_NAMED = ", ".join([*KINDS, "gower", "hamming", "jaccard", "haversine", "dtw", "graph", "precomputed"])


def function_space(points: Points, name: str, metric: Any) -> FunctionSpace:
    """`name` is that of `metric_name`, which ends in brackets for a function that is not SciPy's."""
    from scipy.spatial.distance import cdist

    data, columns, magnitude = points
    if name.endswith("()"):  # wrapped, since cdist treats a function as its own if it has the name of one
        return FunctionSpace(data, name, columns, between=partial(cdist, metric=partial(metric)), side=128)
    if name in BOOLEAN:
        return FunctionSpace(data, name, columns, between=_checked(partial(_by_presence, name), data, name))
    unit: Any = (
        unit_of(magnitude) if name in (*_UNITLESS, "chebyshev") else 1.0
    )  # others may depend on the unit
    if name in ESTIMATED and unit != 1:  # these are the same in any unit of each column
        unit = np.array([unit_of(size) for size in abs(read_dense(data, slice(None))).max(axis=0)])
    if name in ("jensenshannon", "js"):
        between = partial(_jensen_shannon)
    else:
        between = partial(cdist, metric=name, **_whole_table_options(data, name, unit))
    between = _checked(partial(_in_unit, between, unit), data, name)
    return FunctionSpace(data, name, columns, 1.0 if name in _UNITLESS else unit, between=between)


def unsquared_space(points: Points) -> FunctionSpace:
    """Euclidean distances where a few cells so dwarf the rest that no unit keeps the squares of both."""
    unit = unit_of(points.magnitude) * 2.0**-400
    between = partial(_in_unit, _by_hypot, unit)
    return FunctionSpace(points.data, "euclidean (too wide to square)", points.columns, unit, between=between)


def _in_unit(between: Callable[[Floats, Floats], Floats], unit: Any, left: Floats, right: Floats) -> Floats:
    return between(left / unit, right / unit)


def _by_hypot(left: Floats, right: Floats) -> Floats:
    gaps = (np.abs(np.subtract.outer(a, b)) for a, b in zip(left.T, right.T, strict=True))
    return np.asarray(reduce(np.hypot, gaps))


def _checked(between: partial[Floats], data: Any, name: str) -> partial[Floats]:
    row = read_dense(data, slice(1))
    try:
        between(row, row)
    except ValueError as error:
        raise InputError(
            f"metric={name!r} cannot be used ({error}). Use {_NAMED} or a SciPy metric."
        ) from None
    return between


def _by_presence(metric: str, left: Floats, right: Floats) -> Floats:
    """These metrics are defined for true and false. Given counts, SciPy's formulas can even turn negative."""
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(left != 0, right != 0, metric))


def _jensen_shannon(left: Floats, right: Floats) -> Floats:
    """Between proportional rows, rounding can leave SciPy the root of a negative number."""
    from scipy.spatial.distance import cdist

    block: Floats = cdist(left, right, "jensenshannon")
    shares = [(rows.min(axis=1) >= 0) & rows.any(axis=1) for rows in (left, right)]
    block[np.isnan(block) & np.outer(*shares)] = 0
    return block


def _whole_table_options(data: Any, metric: str, unit: Any) -> dict[str, Any]:
    """SciPy would estimate these from each block, and give a different metric in each."""
    if metric not in ESTIMATED:
        return {}
    n, width = data.shape
    parts, full = slices(n, 2**20 // width), metric.startswith("m")
    mean = sum((read_dense(data, part) / unit).sum(axis=0) for part in parts) / n
    blocks = (read_dense(data, part) / unit - mean for part in parts)
    spread = sum(block.T @ block if full else (block * block).sum(axis=0) for block in blocks) / max(n - 1, 1)
    variances = np.diagonal(spread) if full else np.asarray(spread)
    if not variances.all() or (
        full and np.linalg.matrix_rank(spread / np.sqrt(np.outer(variances, variances))) < width
    ):
        raise InputError(
            f"metric={metric!r} is undefined: a column of X is constant or follows from the others."
        )
    return {"VI": np.linalg.inv(spread)} if full else {"V": variances}
