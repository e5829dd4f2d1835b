"""Indices of a hierarchical clustering."""

import math

import numpy as np

from clustervet.display import Table
from clustervet.errors import Undefined
from clustervet.indices.registry import EQUIDISTANT, SHARE, SIGNED, index
from clustervet.summaries.tree_sums import TreeSums


@index("higher", SIGNED, citation="Sokal and Rohlf 1962")
def cophenetic(tree_sums: TreeSums) -> float:
    """How faithfully the tree keeps the distances.

    The Pearson correlation, over pairs, of the distance with the height at which the two rows are joined.
    """
    if not tree_sums.distances:
        raise Undefined(EQUIDISTANT)
    if not tree_sums.heights:
        raise Undefined("all merges are at one height")
    return tree_sums.covariance / math.sqrt(tree_sums.distances * tree_sums.heights)


@index("higher", SHARE, citation="Larsen and Aone 1999")
def hierarchical_f(best_nodes: Table) -> float:
    """Whether each class is a branch somewhere in the tree.

    The mean over classes, weighted by size, of the greatest F of any node.
    """
    return float(np.average(best_nodes["f"], weights=best_nodes["size"]))
