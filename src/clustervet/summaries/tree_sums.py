"""How a tree fits the distances and the known classes, in memory linear in the rows."""

from typing import NamedTuple

import numpy as np

from clustervet.arrays import Floats
from clustervet.display import Table
from clustervet.inputs.labels import Labels
from clustervet.inputs.partition import as_partition
from clustervet.inputs.tree import Tree
from clustervet.kernels.trees import sum_against_tree
from clustervet.runtime.blocks import anywhere, slices
from clustervet.spaces import Space
from clustervet.spaces.scanning import glimpse, ranges
from clustervet.summaries.contingency import class_weights


class TreeSums(NamedTuple):
    """Over pairs of rows: the variance of distances, that of merge heights, and their covariance.

    Heights are in units of the greatest.
    """

    distances: float
    heights: float
    covariance: float


def tree_sums(space: Space, tree: Tree) -> TreeSums:
    pairs = tree.sizes[tree.linkage[:, :2].astype(np.intp)].prod(axis=1) / (tree.n * (tree.n - 1) / 2)
    heights = tree.heights / (tree.heights.max() or 1) - 1
    heights -= heights[0] + (pairs * (heights - heights[0])).sum()
    # Any typical distance, subtracted first, keeps the digits of a small variance.
    some = tree.leaves[:: -(-tree.n // 16)]
    shift = float(space.block(some[:1], some[1:]).mean())

    def of(block: tuple[slice, slice]) -> Floats:
        rows, cols = block
        distances = glimpse(space, tree.leaves[rows], tree.leaves[cols])
        return sum_against_tree(distances, rows.start, cols.start, tree.joins, heights, shift)

    def strip(task: list[tuple[slice, slice]]) -> Floats:
        return sum(map(of, task), np.zeros(3))

    parts = ranges(space, tree.n)
    blocks = [(rows, cols) for i, rows in enumerate(parts) for cols in parts[i:]]
    tasks = [blocks[part] for part in slices(len(blocks), 4)]
    mean, square, product = sum(anywhere(strip, tasks, "Distances"), np.zeros(3)) / (
        tree.n * (tree.n - 1) / 2
    )
    variance = square - mean**2
    return TreeSums(variance if variance > 1e-26 * shift**2 else 0.0, (pairs * heights**2).sum(), product)


def best_nodes(tree: Tree, truth: Labels) -> Table:
    """For each class, the node of the tree with the greatest F. Leaves and the root count.

    Rows whose class is unknown count in no node.
    """
    classes = as_partition(truth, noise_label=None, weights=class_weights(truth, None))
    counted = np.append(0, np.cumsum(classes.codes[tree.leaves] >= 0))
    joins, best = np.append(tree.joins, 0), []
    for code, size in enumerate(classes.sizes):
        members = classes.members(code)
        places = np.sort(tree.starts[members])
        # Only a node that first joins two members, neighbours in leaf order, can beat both its children.
        nodes = np.append(members[0], tree.n + np.maximum.reduceat(joins[: places[-1] + 1], places)[:-1])
        starts, stops = tree.starts[nodes], tree.starts[nodes] + tree.sizes[nodes]
        held, sizes = (
            places.searchsorted(stops) - places.searchsorted(starts),
            counted[stops] - counted[starts],
        )
        top = (held / (sizes + size)).argmax()
        best.append((nodes[top], sizes[top], held[top]))
    nodes, sizes, held = np.array(best).T
    columns = {
        "class": classes.names,
        "size": classes.sizes,
        "node": nodes,
        "node_size": sizes,
        "precision": held / sizes,
        "recall": held / classes.sizes,
        "f": 2 * held / (sizes + classes.sizes),
    }
    return Table(columns, "Each class's best node", labels=("node",))
