"""Graphs, which would pass for tables or for distances and score without error, wrongly."""

from typing import Any

import numpy as np

from clustervet.arrays import Array
from clustervet.errors import InputError
from clustervet.kernels.matrix import look_up

_ROWS_TRIED = 32
_BY_PATHS = "scipy.sparse.csgraph.shortest_path({}, directed=False, unweighted=True)"
GRAPH_CURE = (
    'To score its communities, pass metric="graph". Or give every distance, or the features that the graph '
    "was built from; if it is connected, "
    f'{_BY_PATHS.format("X")} gives distances for metric="precomputed".'
)


def refuse_graph_object(X: Any) -> None:
    """NumPy would make a table of its nodes' numbers. networkx, igraph and graph-tool all have this method."""
    if hasattr(type(X), "is_directed"):
        raise InputError(
            'X is a graph, which has no columns to measure. To score its communities, pass metric="graph". Or '
            "give the features that it was built from or, if it is connected, "
            f'{_BY_PATHS.format("networkx.to_numpy_array(X)")} with metric="precomputed".'
        )


def refuse_graph_matrix(matrix: Array, size: int, magnitude: float) -> None:
    """Refuse weights of edges, square or condensed, where 0 means "no edge" and more may mean nearer.

    Under any distance, a row sees the others much as its nearest row does, and unlike its farthest.
    """
    if size < 3 or not magnitude:
        return
    every, unit = np.arange(size), max(magnitude, np.finfo(float).tiny)
    rows = np.unique(np.linspace(0, size - 1, _ROWS_TRIED).astype(np.intp))
    own = look_up(matrix, size, rows, every, unit)
    others = np.where(rows[:, None] == every, np.nan, own)
    near, far = (
        np.abs(own - look_up(matrix, size, pick(others, axis=1), every, unit)).mean(axis=1)
        for pick in (np.nanargmin, np.nanargmax)
    )
    least = np.nanmin(others, axis=1)
    too_near = near > 2 * least + 1e-6  # the triangle inequality keeps `near` within `least`
    if np.mean(too_near & (near > np.where(least, 1.5, 0.6) * far)) >= 0.5:
        raise InputError(
            "X looks like a graph and not like distances: the rows that it puts nearest, such as at 0 for no "
            f"edge, are unlike each other. {GRAPH_CURE}"
        )
