"""From a null's name to a function that draws spaces like the user's."""

import inspect
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from clustervet.analyses.nulls import models
from clustervet.analyses.nulls.rewiring import rewired
from clustervet.analyses.nulls.sparse import shuffled_sparse
from clustervet.arrays import Floats
from clustervet.errors import InputError
from clustervet.geometry import some_rows
from clustervet.inputs.points import is_sparse
from clustervet.spaces import Metric, Space, Vectors, as_space, coordinates
from clustervet.spaces.places import directions, places_of
from clustervet.spaces.vectors import ANGULAR, read_dense

type Null = Callable[[np.random.Generator], Space]

NULLS = {
    "uniform": "uniform data in a box",
    "pca": "a uniform box shaped like that of the principal components",
    "flat": "a uniform box with the same covariance",
    "gaussian": "one Gaussian with the same covariance",
    "copula": "columns with one mode each and the same rank correlations",
    "shuffle": "the same columns shuffled independently",
    "degrees": "random graphs with the same degrees",
}
"""What each null draws."""
_FOR_ANY_COLUMNS = ("copula", "shuffle")
_DENSE_CELLS = 2 * 10**7


def plausible_nulls(space: Space) -> tuple[str, ...]:
    """The nulls that a safe test must beat. Only the copula keeps to the values that any metric allows."""
    if not space.has_distances:
        return ("degrees",)
    return ("gaussian", "copula") if space.has_coordinates else ("copula",)


def as_null(name: str, space: Space, bounds: Any = None, *, same_spread: bool = False) -> Null:
    """Fit the named null to `space`. `bounds` are the uniform box's (low, high): numbers, or one a column.

    `same_spread` scales each draw to the data's total spread, unless the null is the uniform box or the shuffle.
    """
    _check(name, space)
    if name == "degrees":
        rewire = rewired(space.data)
        return lambda rng: replace(space, data=rewire(rng))
    if space.metric == "haversine" and bounds is None:
        return _of_places(name, space)
    if space.is_mixed:
        return _of_mixed(name, space)
    if name == "shuffle" and space.is_sparse:
        return partial(_shuffled_sparse, space)
    table = read_dense(space.data, slice(None)) / space.unit
    like = Vectors(table, space.metric, space.columns, space.unit) if space.is_sparse else space
    if name == "uniform":
        draw = models.uniform(table, None if bounds is None else _as_bounds(bounds, space))
    else:
        draw = _MODELS[name](table)
    if same_spread and name not in ("uniform", "shuffle") and space.has_coordinates:
        draw = models.same_spread(table, draw)
    if name == "shuffle" and space.metric in ANGULAR:  # a row can come out with no direction
        return lambda rng: as_space(draw(rng), space.metric)
    if like.unit > 1:  # a draw may reach further than the data, and so past the largest float
        most = np.finfo(float).max / like.unit
        return lambda rng: replace(like, data=draw(rng).clip(-most, most) * like.unit)
    return lambda rng: replace(like, data=draw(rng) * like.unit)


def own_null(function: Callable[..., Any], X: Any, metric: Metric, rows: int) -> Null:
    """A user's `function(rng)` or `function(X, rng)`. Like `X`, its tables are cut down to `rows`."""
    arguments = inspect.signature(function).parameters.values()
    needed = [argument for argument in arguments if argument.default is argument.empty]

    def draw(rng: np.random.Generator) -> Space:
        table = function(rng) if len(needed) < 2 else function(X.copy() if hasattr(X, "copy") else X, rng)
        space = as_space(table, metric)
        if space.n < rows:
            raise InputError(f"null returned {space.n:,} rows. Return as many as X has.")
        return space.subset(some_rows(space.n, rows, rng))

    return draw


_MODELS: dict[str, Callable[[Floats], models.Draw]] = {
    "pca": models.pca_box,
    "flat": models.flat,
    "gaussian": models.gaussian,
    "copula": models.copula,
    "shuffle": models.shuffled,
}


def _check(name: str, space: Space) -> None:
    own = "give null=function, where function(rng) returns data with no groups"
    if name not in NULLS:
        raise InputError(f"There is no null named {name!r}. Use one of {', '.join(NULLS)}, or {own}.")
    if (name == "degrees") == space.has_distances:
        raise InputError(f'The null named "degrees" is that of metric="graph", and its only one. Or {own}.')
    if name == "degrees":
        return
    if space.is_precomputed:
        raise InputError(
            f"Precomputed distances do not say what null data would be. Give the columns, or {own}."
        )
    ragged = space.metric == "dtw" and np.isnan(space.data).any()
    if (ragged or space.is_mixed) and name not in _FOR_ANY_COLUMNS:
        raise InputError(
            f'The {name} null has no meaning under the {space.metric} metric. Use null="copula" or "shuffle".'
        )
    if name != "shuffle" and is_sparse(space.data) and math.prod(space.data.shape) > _DENSE_CELLS:
        raise InputError(
            f"Null data are dense, and X has {space.data.shape[1]:,} sparse columns. Reduce them first, as with "
            f'TruncatedSVD; use null="shuffle", which ignores correlations; or {own}.'
        )


def _shuffled_sparse(space: Space, rng: np.random.Generator) -> Space:
    return replace(space, data=shuffled_sparse(space.data, rng, fill_rows=space.metric in ANGULAR))


def _of_places(name: str, space: Space) -> Null:
    """Drawn on a globe turned so that the places lie along its equator, away from its poles and its date line."""
    vectors = directions(space.data)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1]
    axes = axes * np.where(vectors.mean(axis=0) @ axes < 0, -1, 1)
    draw = (_MODELS | {"uniform": models.uniform})[name](places_of(vectors @ axes))
    return lambda rng: replace(space, data=places_of(directions(draw(rng)) @ axes.T))


def _of_mixed(name: str, space: Space) -> Null:
    table = read_dense(space.data, slice(None))
    if name == "shuffle":
        shuffle = models.shuffled(table)
        return lambda rng: replace(space, data=shuffle(rng))
    ranked, codes = _rank_categories(space, table)
    ranks = models.copula(ranked, space.nominal)

    def draw(rng: np.random.Generator) -> Space:
        cells = ranks(rng)
        for j, in_order in codes.items():
            present = ~np.isnan(cells[:, j])
            cells[present, j] = in_order[cells[present, j].astype(np.intp)]
        return replace(space, data=cells)

    return draw


def _rank_categories(space: Space, table: Floats) -> tuple[Floats, dict[int, Floats]]:
    """Categories have no order, so they take that of their rows along the first principal coordinate.

    Returns the table with ranks for codes, and each nominal column's codes in that order.
    """
    axis, ranked, codes = coordinates(space, 1)[:, 0], table.copy(), {}
    for j in np.flatnonzero(space.nominal).tolist():
        present = ~np.isnan(table[:, j])
        levels, slots, counts = np.unique(table[present, j], return_inverse=True, return_counts=True)
        order = np.argsort(np.bincount(slots, axis[present]) / counts)
        ranked[present, j], codes[j] = order.argsort()[slots], levels[order]
    return ranked, codes


def _as_bounds(bounds: Any, space: Space) -> tuple[Floats, Floats]:
    width = space.data.shape[1]
    try:
        low, high = (np.broadcast_to(np.asarray(side, np.float64), width) for side in bounds)
        valid = bool(np.isfinite([low, high]).all() and (low <= high).all())
    except TypeError, ValueError:
        valid = False
    if not valid:
        raise InputError(
            f"bounds must be (low, high), each a number or {width} numbers, with low below high; got {bounds!r}."
        )
    return low / space.unit, high / space.unit
