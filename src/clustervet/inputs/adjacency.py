"""An undirected graph: an adjacency matrix, a networkx graph or a list of edges."""

from itertools import chain
from operator import methodcaller
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.errors import InputError
from clustervet.inputs.members import as_index
from clustervet.inputs.points import as_frame, as_points

if TYPE_CHECKING:
    import pandas as pd

_ROUNDING = 1e-6  # of the heaviest edge: a smaller difference between the two directions is no fault


class Graph(NamedTuple):
    """A symmetric CSR array of weights, and the nodes' names if they have any. A loop is on the diagonal, once."""

    adjacency: Any
    nodes: "pd.Index | None"


def as_graph(X: Any) -> Graph:
    """Check `X`. A frame is an adjacency matrix, unless it has the columns source and target."""
    from scipy.sparse import csr_array

    if hasattr(type(X), "is_directed"):
        X, nodes = _of_networkx(X)
    elif (frame := as_frame(X)) is None:
        nodes = None
    elif {"source", "target"} <= set(frame.columns):
        X, nodes = _of_edge_frame(frame)
    else:
        nodes = as_index(frame.index) if frame.index.is_unique else None
        X = frame[frame.index] if nodes is not None and set(frame.columns) == set(nodes) else frame
    try:
        data, _, heaviest = as_points(X)
    except InputError as error:  # whose cure is for tables
        cause = str(error).partition(". ")[0]
        raise InputError(f"{cause}. An adjacency matrix holds finite numbers, with 0 for no edge.") from None
    if data.shape[0] != data.shape[1]:
        raise InputError(
            'metric="graph" takes a square adjacency matrix, a networkx graph, or a frame of edges with the '
            f"columns source and target; X has shape {data.shape}."
        )
    matrix = csr_array(data.astype(np.float64))
    if matrix.min() < 0:
        row, column = divmod(int(matrix.argmin()), matrix.shape[1])
        raise InputError(
            f"X[{row}, {column}] is {matrix[row, column]:g}, and an edge cannot weigh less than 0. "
            "Drop the negative edges."
        )
    if (skew := abs(matrix - matrix.T)).max() > _ROUNDING * heaviest:
        row, column = divmod(int(skew.argmax()), matrix.shape[1])
        raise InputError(
            f"X is a directed graph: X[{row}, {column}] is {matrix[row, column]:g}, but X[{column}, {row}] is "
            f"{matrix[column, row]:g}. To ignore the directions, pass X + X.T."
        )
    return Graph(csr_array(matrix.maximum(matrix.T)), nodes)


def adjacency_of_edges(sources: Ints, targets: Ints, weights: Floats, n: int) -> Any:
    """Edges have no direction, and repeats add up; but a list that gives every edge both ways counts each once."""
    from scipy.sparse import csr_array, diags_array

    listed = csr_array((weights, (sources, targets)), (n, n))
    if not (listed != listed.T).nnz:
        return listed
    return csr_array(listed + listed.T - diags_array(listed.diagonal()))


def _of_networkx(graph: Any) -> Graph:
    if not hasattr(graph, "adj"):
        raise InputError("X is a graph, but not one of networkx. Give its sparse adjacency matrix.")
    if graph.is_directed():
        raise InputError("X is a directed graph. To ignore the directions, pass X.to_undirected().")
    if not len(graph):
        raise InputError("X is a graph without nodes.")
    from scipy.sparse import csr_array

    # networkx's own conversion takes several times as long.
    places, around = {node: place for place, node in enumerate(graph)}, dict(graph.adjacency())
    rows = [around[node] for node in places]
    edges, weight = chain.from_iterable(row.values() for row in rows), methodcaller("get", "weight", 1)
    try:
        each = (
            (sum(map(weight, own.values())) for own in edges) if graph.is_multigraph() else map(weight, edges)
        )
        weights = np.fromiter(each, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The weights of the edges of X must be numbers ({error}).") from None
    ends = np.fromiter(map(places.__getitem__, chain.from_iterable(rows)), np.intp)
    return Graph(
        csr_array((weights, ends, np.cumsum([0, *map(len, rows)])), (len(rows),) * 2), as_index(places)
    )


def _of_edge_frame(frame: "pd.DataFrame") -> Graph:
    """Nodes numbered from 0 or 1 are in that order, as labels by position would be; others as they first appear."""
    import pandas as pd

    ends, nodes = pd.factorize(frame[["source", "target"]].to_numpy().ravel())
    if not len(ends) or ends.min() < 0:
        raise InputError("X must have edges, each with a source and a target. Drop the rows that lack one.")
    if nodes.dtype.kind in "iu" and nodes.min() in (0, 1) and np.ptp(nodes) == len(nodes) - 1:
        ends, nodes = nodes[ends].astype(np.intp) - int(nodes.min()), np.sort(nodes)
    weights = as_points(frame[["weight"]]).data[:, 0] if "weight" in frame else np.ones(len(frame))
    return Graph(adjacency_of_edges(ends[::2], ends[1::2], 1.0 * weights, len(nodes)), as_index(nodes))
