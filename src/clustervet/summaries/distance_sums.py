"""What is kept of the distances as they stream past: a few numbers for each row and each cluster."""

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.kernels.distances import GREATEST, LEAST, SQUARES, SUM
from clustervet.kernels.tally import tally, tally_extremes

MATRIX_CLUSTERS = 1000
"""The most clusters for which the cluster-by-cluster matrix is kept."""


class DistanceSums:
    """Takes sums of distances from rows to clusters, in any order that keeps a cluster's pieces together.

    If `full`, it also keeps squares, extremes and the cluster-by-cluster sums.
    """

    def __init__(self, partition: Partition, full: bool = False) -> None:
        n, k = len(partition.codes), partition.k
        self.partition = partition
        self.planes = 4 if full else 1
        self._by_row = np.zeros((4, n))
        self.own, self.others, self.least, _ = self._by_row
        self.least[:] = np.inf
        self.nearest = np.full(n, -1)
        self.between = np.zeros((k, k) if full and k <= MATRIX_CLUSTERS else (0, 0))
        self.gaps, self.diameters, self.squares = np.full(k, np.inf), np.zeros(k), 0.0

    def add(self, planes: Floats, rows: Ints, first: int = 0, unfinished: bool = False) -> None:
        """Enter `planes[plane, cluster - first, i]` for `rows[i]`. More of an `unfinished` last cluster follows."""
        part = self.partition
        weights = part.row_weights
        state = self._by_row, self.nearest, self.between
        tally(planes[SUM], first, unfinished, rows, part.codes, weights, part.mass, *state)
        if len(planes) > 1:
            codes = part.codes[rows]
            tally_extremes(planes[LEAST], planes[GREATEST], first, codes, self.gaps, self.diameters)
            self.squares += float((planes[SQUARES].sum(axis=0) * weights[rows])[codes >= 0].sum())
