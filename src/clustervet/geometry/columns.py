"""Numeric columns for the rows of any space, in which groups are apart as they are under its metric."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.geometry.axes import principal_axes
from clustervet.spaces import Space, coordinates
from clustervet.spaces.base import unit_of
from clustervet.spaces.vectors import ANGULAR, read_dense
from clustervet.summaries.neighbours import neighbours

_WIDEST = 1000  # a wider table keeps its most varied columns, and the leading components of the others
_KEPT, _COMPONENTS = 200, 100
_LEVELS = 32  # of a category; one with a level for each row would fill the table
_DONORS = 20  # the nearest rows, from which a missing cell is taken
# These only stretch the columns' space. Their distances alone would hide which columns are counts.
_STRETCHING = ("chebyshev", "seuclidean", "mahalanobis", "braycurtis", "canberra")


class Coordinates(NamedTuple):
    """The `values` of some rows, and how to `read` others alike; None where only distances are known.

    `weights` are those that the user gave the columns, and None where their units are not to be questioned.
    """

    values: Floats
    read: Callable[[Ints], Floats] | None
    weights: Floats | None


def has_columns(space: Space) -> bool:
    """Whether `columns_of` gives the data's own columns, and not an embedding of their distances."""
    return space.has_coordinates or space.is_mixed or space.metric in _STRETCHING


def columns_of(space: Space, rows: Ints) -> Coordinates:
    """A dense table for `rows`. Only those rows are read."""
    if not has_columns(space):
        embedded = coordinates(space.subset(rows), _COMPONENTS)
        embedded = (embedded / (np.abs(embedded).max() or 1.0)).round(12)  # equal rows stay equal
        return Coordinates(embedded, None, None)
    read, weights = _reader(space, rows)
    if len(weights) > _WIDEST:
        read = _narrowed(read, rows)
    values = _dense(read(rows))
    unit, in_units = unit_of(np.abs(values).max()), len(weights) <= _WIDEST and space.metric not in ANGULAR
    return Coordinates(values / unit, lambda some: _dense(read(some)) / unit, weights if in_units else None)


def _dense(table: Any) -> Floats:
    return read_dense(table, slice(None))


def _reader(space: Space, rows: Ints) -> tuple[Callable[[Ints], Any], Floats]:
    plain = np.ones(space.data.shape[1])
    if space.has_coordinates:
        return space.features, plain
    if not space.is_mixed or space.metric == "jaccard":
        return lambda some: space.data[some].astype(np.float64), plain
    cells = read_dense(space.data, rows)
    levels = [
        _levels(column) if nominal else None for column, nominal in zip(cells.T, space.nominal, strict=True)
    ]
    weights = np.repeat(space.weights, [1 if known is None else len(known) for known in levels])
    return partial(_encoded, space, levels, rows, weights), weights


def _levels(column: Floats) -> Floats:
    levels, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    return levels[np.argsort(-counts, kind="stable")[:_LEVELS]]


def _encoded(space: Space, levels: list[Floats | None], donors: Ints, weights: Floats, rows: Ints) -> Floats:
    """Numbers as they are, and each category as columns that put two levels 1 apart."""
    columns = [
        column[:, None] if known is None else (column[:, None] == known) / np.sqrt(2)
        for column, known in zip(_filled(space, rows, donors).T, levels, strict=True)
    ]
    return np.asarray(np.hstack(columns) * weights)


def _filled(space: Space, rows: Ints, donors: Ints) -> Floats:
    """A missing cell borrows that of a row nearby, and so neither makes a group nor leaves one.

    The very nearest rows are asked last, since the two would become twins.
    """
    cells, offered = read_dense(space.data, rows), read_dense(space.data, donors)
    if len(lacking := np.flatnonzero(np.isnan(cells).any(axis=1))) and len(donors) > 1:
        near = neighbours(space, min(_DONORS, len(donors) - 1), rows[lacking], donors).indices
        for lenders in np.roll(near, -(near.shape[1] // 5), axis=1).T:
            own = cells[lacking]
            cells[lacking] = np.where(np.isnan(own), read_dense(space.data, lenders), own)
    for column, others in zip(cells.T, offered.T, strict=True):
        missing, others = np.isnan(column), others[~np.isnan(others)]
        column[missing] = np.resize(others, missing.sum())
    return cells


def _narrowed(read: Callable[[Ints], Any], rows: Ints) -> Callable[[Ints], Floats]:
    table = read(rows)
    order = np.argsort(table.mean(axis=0) ** 2 - (table * table).mean(axis=0), kind="stable")
    axes = np.zeros((len(order), _COMPONENTS))
    leading = principal_axes(table[:, order[_KEPT:]], _COMPONENTS)
    axes[order[_KEPT:], : leading.shape[1]] = leading

    def narrow(some: Ints) -> Floats:
        wide = read(some)
        return np.hstack([_dense(wide[:, order[:_KEPT]]), wide @ axes])

    return narrow
