"""Indices for clusters of any shape."""

import numpy as np

from clustervet.arrays import Floats
from clustervet.indices.registry import POSITIVE, SIGNED, index
from clustervet.inputs.partition import Partition
from clustervet.summaries.density import Density


@index("higher", SIGNED, weighted=False, default=False, citation="Moulavi and others 2014")
def dbcv(density: Density, partition: Partition) -> float:
    """Whether clusters of any shape are denser inside than the space between them. Noise lowers it.

    The sum of (n_k / n) (sep_k - spa_k) / max(sep_k, spa_k), with noise counted in n. spa is the longest inner
    edge of the cluster's spanning tree under mutual reachability, sep the least reachability to another cluster.
    """
    return float((validity_of_clusters(density, partition) * partition.sizes).sum() / len(partition.codes))


@index("lower", POSITIVE, weighted=False, default=False, citation="Handl, Knowles and Kell 2005")
def connectivity(strangers: Floats) -> float:
    """How often near neighbours are put in different clusters. It grows with the rows and with k.

    The sum, over rows and their 10 nearest neighbours, of 1 / j where the j-th is in another cluster.
    """
    return float(np.nansum(strangers))


def validity_of_clusters(density: Density, partition: Partition) -> Floats:
    """A one-row cluster scores 0, as in the silhouette."""
    sparseness, separation = density
    larger = np.maximum(sparseness, separation)
    scored = (larger > 0) & (partition.sizes > 1)
    return np.divide(separation - sparseness, larger, out=np.zeros(partition.k), where=scored)
