"""What the judge sees of the data: the rows read, their coordinates and their neighbour graph.

It is made once for a call, and from the data alone: neither a seed nor the order of the rows has a say.
"""

from clustervet.geometry.geometry import FEWEST_ROWS, Geometry, by_size
from clustervet.geometry.graph import NeighbourGraph, graph_of
from clustervet.geometry.propagate import completed
from clustervet.geometry.sample import MOST_ROWS, rows_to_see, some_rows
from clustervet.geometry.view import View

__all__ = [
    "FEWEST_ROWS",
    "MOST_ROWS",
    "Geometry",
    "NeighbourGraph",
    "View",
    "by_size",
    "completed",
    "graph_of",
    "rows_to_see",
    "some_rows",
]
