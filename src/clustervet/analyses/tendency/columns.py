"""Numeric columns for some rows of any space, in which groups are apart as they are under its metric."""

from typing import Any

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.spaces import Space, SparseVectors, Vectors, coordinates
from clustervet.spaces.others import MixedSpace
from clustervet.spaces.vectors import read_dense

KEPT_COLUMNS = 150
COMPONENTS = 60
LEVELS = 20
_NORMS = ("chebyshev", "seuclidean", "mahalanobis")  # they stretch the columns' space but never tear it


def has_columns(space: Space) -> bool:
    """Whether `columns_of` gives the data's own columns, and not an embedding of their distances."""
    return isinstance(space, Vectors | MixedSpace) or space.metric in _NORMS


def affordable_rows(space: Space, most: int) -> int:
    """`most`, or fewer where rows are wide or each distance is a call to Python."""
    if not has_columns(space):
        return min(most, 1000 if space.metric.endswith("()") else 3000)
    width = space.data.shape[1] if isinstance(space.data, np.ndarray) else KEPT_COLUMNS
    return min(most, max(100 * most // width, most // 8))


def columns_of(space: Space, rows: Ints, rng: np.random.Generator) -> Floats:
    """A dense table for `rows`. Only those rows are read."""
    if isinstance(space, SparseVectors):
        return narrowed(space.features(rows), rng)
    if isinstance(space, Vectors):
        return np.asarray(space.features(rows))
    if space.metric == "jaccard" and not isinstance(space.data, np.ndarray):
        return narrowed(space.data[rows].astype(np.float64), rng)
    if isinstance(space, MixedSpace):
        cells = zip(read_dense(space.data, rows).T, space.nominal, space.weights, strict=True)
        return np.hstack([weight * _encoded(column, nominal, rng) for column, nominal, weight in cells])
    if has_columns(space):
        return read_dense(space.data, rows)
    embedded = coordinates(space.subset(rows), COMPONENTS)
    return np.asarray(embedded / (np.abs(embedded).max() or 1.0)).round(12)  # equal rows stay equal


def _encoded(column: Floats, nominal: bool, rng: np.random.Generator) -> Floats:
    """A number as it is and a category as indicators. A missing cell borrows another row's, and so no group."""
    missing, column = np.isnan(column), column.copy()
    column[missing] = 0.0 if missing.all() else rng.choice(column[~missing], missing.sum())
    if not nominal:
        return column[:, None]
    levels, counts = np.unique(column, return_counts=True)
    if len(levels) <= 2:
        return np.where(column[:, None] == levels[0], 1.0, 0.0)
    return np.asarray((column[:, None] == levels[np.argsort(-counts)[:LEVELS]]) / np.sqrt(2))


def narrowed(values: Any, rng: np.random.Generator) -> Floats:
    """The widest columns of a dense or sparse table as they are, and the leading components of the others."""
    if values.shape[1] <= KEPT_COLUMNS + COMPONENTS:
        return read_dense(values, slice(None))
    means = values.mean(axis=0)
    order = np.argsort(means * means - (values * values).mean(axis=0))
    rest, means = values[:, order[KEPT_COLUMNS:]], means[order[KEPT_COLUMNS:]]
    scores = rng.normal(size=(values.shape[0], COMPONENTS))
    for _ in range(5):  # subspace iteration, centred on the fly so that sparse data stay sparse
        axes = rest.T @ scores - np.outer(means, scores.sum(axis=0))
        axes = np.linalg.qr(axes)[0]
        scores = rest @ axes - means @ axes
    return np.hstack([read_dense(values[:, order[:KEPT_COLUMNS]], slice(None)), scores])
