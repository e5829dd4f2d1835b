"""The weight of the edges inside each community of a graph, and of those that leave it."""

from typing import NamedTuple

import numpy as np

from clustervet.arrays import Floats
from clustervet.errors import Undefined
from clustervet.inputs.partition import Partition
from clustervet.spaces import Space


class Communities(NamedTuple):
    """For each community, as shares of the sum of all degrees: its nodes' degrees, and the part that leads out.

    Noise nodes are left out, with their edges. A loop adds twice its weight to its node's degree.
    """

    volume: Floats
    cut: Floats

    @property
    def conductances(self) -> Floats:
        """NaN for a community without edges, or with all of them."""
        smaller = np.minimum(self.volume, self.volume.sum() - self.volume)
        return np.asarray(self.cut / np.where(smaller > 0, smaller, np.nan))

    @property
    def modularities(self) -> Floats:
        return np.asarray(self.volume - self.cut - self.volume**2)


def communities(space: Space, partition: Partition) -> Communities:
    graph, k, codes = space.data, partition.k, partition.codes
    own, other = codes.repeat(np.diff(graph.indptr)), codes[graph.indices]
    heaviest = graph.data.max(initial=0) or 1  # so that no sum overflows
    weights, bins = graph.data / heaviest * (other >= 0), own + 1
    loops = np.bincount(codes + 1, graph.diagonal() / heaviest, k + 1)[1:]
    volume = np.bincount(bins, weights, k + 1)[1:] + loops
    if not volume.any():
        raise Undefined("the clustered nodes have no edges")
    return Communities(
        volume / volume.sum(), np.bincount(bins, weights * (own != other), k + 1)[1:] / volume.sum()
    )
