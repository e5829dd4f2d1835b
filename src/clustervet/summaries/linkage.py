"""Build trees with SciPy, which needs every distance in memory."""

import math

import numpy as np

from clustervet.arrays import Floats
from clustervet.errors import InputError
from clustervet.inputs.tree import Tree, as_tree
from clustervet.runtime.blocks import in_order, slices
from clustervet.runtime.memory import free_memory
from clustervet.spaces import Space

LINKAGES = ("single", "complete", "average", "ward", "weighted", "centroid", "median")
EUCLIDEAN_LINKAGES = ("ward", "centroid", "median")
_PROBED_ROWS = 500
_SLACK = 0.01  # of the heights, for ties that were broken in another way
_BYTES_A_PAIR = 17  # the distances, SciPy's working copy, and its check that they are finite


def build_tree(space: Space, linkage: str, distances: Floats | None = None) -> Tree:
    """The tree of `space`, with heights in the user's units. Pass `condensed(space)` to share it among trees."""
    from scipy.cluster import hierarchy

    if linkage not in LINKAGES:
        raise InputError(f"There is no linkage named {linkage!r}. The linkages are: {', '.join(LINKAGES)}.")
    if not suits(linkage, space):
        raise InputError(
            f"{linkage} linkage needs Euclidean distances, not {space.metric}. Use average linkage."
        )
    merges = hierarchy.linkage(condensed(space) if distances is None else distances, linkage)
    if math.isinf(float(merges[:, 2].max()) * space.distance_unit):
        raise InputError(f"The tree's heights are past the largest float. Divide X by {space.unit:.0e}.")
    merges[:, 2] *= space.distance_unit
    return as_tree(merges)


def linkage_of(tree: Tree, space: Space) -> str | None:
    """The linkage that gives the heights of one sizeable branch from its rows alone; None if none does."""
    node = int(np.where(tree.sizes <= _PROBED_ROWS, tree.sizes, 0).argmax())
    heights = np.sort(tree.heights[tree.holds(node, np.arange(tree.n, 2 * tree.n - 1))])
    branch = space.subset(tree.rows_of(node))
    distances = condensed(branch)
    errors = {
        linkage: np.abs(np.sort(build_tree(branch, linkage, distances).heights) - heights).sum()
        for linkage in LINKAGES
        if suits(linkage, space)
    }
    best = min(errors, key=errors.__getitem__)
    return best if errors[best] <= _SLACK * heights.sum() else None


def suits(linkage: str, space: Space) -> bool:
    """Whether the linkage has a meaning in the space. Precomputed distances are taken to be Euclidean."""
    return linkage not in EUCLIDEAN_LINKAGES or space.metric in ("euclidean", "precomputed")


def condensed(space: Space) -> Floats:
    """All distances, in SciPy's condensed order."""
    n, rows = space.n, np.arange(space.n)
    if n < 2:
        raise InputError("X has one row, and a tree needs two or more.")
    require_memory(n, _BYTES_A_PAIR, "Building a tree")

    def strip(some: slice) -> Floats:
        block = np.hstack(
            [space.block(rows[some], rows[cols]) for cols in slices(n, space.block_side, some.start)]
        )
        return np.concatenate([row[i + 1 :] for i, row in enumerate(block)])

    distances, at = np.empty(math.comb(n, 2)), 0
    for part in in_order(strip, slices(n, min(space.block_side, 256)), "Distances"):
        distances[at : at + len(part)] = part
        at += len(part)
    return distances


def require_memory(n: int, bytes_a_pair: int, work: str) -> None:
    """Refuse at once what would otherwise end with the process killed."""
    needed, free = bytes_a_pair * math.comb(n, 2), free_memory()
    if needed > 0.9 * free:
        rows = math.isqrt(int(1.6 * free / bytes_a_pair)) // 100 * 100
        raise InputError(
            f"{work} on {n:,} rows needs {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free. Use a sample of "
            f"up to {rows:,} rows. Scoring a tree needs little memory, so you can also pass one from "
            "fastcluster.linkage_vector, or from AgglomerativeClustering with a connectivity graph."
        )
