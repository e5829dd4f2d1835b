"""A hierarchical clustering, checked and laid out in leaf order."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clustervet.arrays import Bools, Floats, Ints
from clustervet.errors import InputError
from clustervet.kernels.trees import lay_out


@dataclass(frozen=True, eq=False)
class Tree:
    """A hierarchical clustering.

    Nodes are numbered as in SciPy: the rows are 0 to n - 1, and each merge adds one node. In the order of the
    dendrogram's leaves, the rows under any node are next to each other.

    Attributes
    ----------
    linkage : ndarray of shape (n - 1, 4)
        The SciPy linkage matrix.
    n : int
        The number of rows.
    heights : ndarray of shape (n - 1,)
        The height of each merge.
    leaves : ndarray of shape (n,)
        The rows, in the order of the dendrogram.
    starts, sizes : ndarray of shape (2 * n - 1,)
        For each node, the position in `leaves` of its first row, and its number of rows.
    joins : ndarray of shape (n - 1,)
        The merge that joins each leaf to the next.
    """

    linkage: Floats
    leaves: Ints
    starts: Ints
    sizes: Ints
    joins: Ints

    @property
    def n(self) -> int:
        return len(self.leaves)

    @property
    def heights(self) -> Floats:
        return self.linkage[:, 2]

    def rows_of(self, node: int) -> Ints:
        """List the rows under a node.

        Parameters
        ----------
        node : int
            The number of the node.

        Returns
        -------
        ndarray of int
            The positions of the rows in `X`, in ascending order.

        Examples
        --------
        >>> import clustervet as cv
        >>> cv.hierarchy([[0], [1], [4], [6]], "average").tree.rows_of(5).tolist()
        [2, 3]
        """
        return np.sort(self.leaves[self.starts[node] : self.starts[node] + self.sizes[node]])

    def holds(self, node: int, others: int | Ints) -> Bools:
        """Whether each of `others`, rows or nodes, lies under `node` or is that node."""
        offsets = self.starts[others] - self.starts[node]
        return np.asarray((offsets >= 0) & (offsets + self.sizes[others] <= self.sizes[node]))

    def cut(self, k: int) -> Ints:
        """Labels of exactly `k` clusters: the last k - 1 merges are undone, whatever their heights."""
        if not (isinstance(k, int | np.integer) and 1 <= k <= self.n):
            raise InputError(
                f"k must be a whole number from 1 to the {self.n:,} rows of the tree; got {k!r}."
            )
        return np.concatenate(([0], np.cumsum(self.joins >= self.n - k)))[self.starts[: self.n]]


def as_tree(tree: Any, n: int | None = None) -> Tree:
    """Check a SciPy linkage matrix or a fitted `AgglomerativeClustering`. A tree passes through."""
    if isinstance(tree, Tree):
        return tree
    merges = _from_estimator(tree) if hasattr(tree, "fit") else _as_linkage(tree)
    leaves = len(merges) + 1
    if n is not None and leaves != n:
        raise InputError(
            f"tree joins {leaves:,} rows, but X has {n:,}. Build the whole tree on the same rows."
        )
    children = _checked_children(merges)
    sizes, starts = np.ones(2 * leaves - 1, np.intp), np.zeros(2 * leaves - 1, np.intp)
    lay_out(children, sizes, starts)
    if merges.shape[1] == 4 and (wrong := np.flatnonzero(merges[:, 3] != sizes[leaves:])).size:
        row = wrong[0]
        raise InputError(
            f"tree row {row} counts {merges[row, 3]:g} rows, but its children hold {sizes[leaves + row]}."
        )
    linkage, joins = np.c_[merges[:, :3], sizes[leaves:]], starts[children[:, 1]].argsort()
    return Tree(linkage, starts[:leaves].argsort(), starts, sizes, joins)


def _from_estimator(model: Any) -> Floats:
    if not hasattr(model, "children_") or not hasattr(model, "distances_"):
        raise InputError(
            "tree has no merge heights. Fit it first, as "
            "AgglomerativeClustering(compute_distances=True, compute_full_tree=True).fit(X)."
        )
    return np.column_stack((model.children_, model.distances_))


def _as_linkage(tree: Any) -> Floats:
    try:
        merges = np.array(tree, np.float64)
    except TypeError, ValueError:
        merges = np.empty(0)
    if merges.ndim != 2 or merges.shape[1] != 4 or not len(merges):
        raise InputError(
            "tree must be a SciPy linkage matrix of shape (rows - 1, 4), a fitted AgglomerativeClustering "
            f"or the name of a linkage; got a {type(tree).__name__} of shape {merges.shape}."
        )
    return merges


def _checked_children(merges: Floats) -> Ints:
    children, heights = merges[:, :2], merges[:, 2]
    made = len(merges) + 1 + np.arange(len(merges))[:, None]
    faults = {
        "has a height that is negative, infinite or missing": ~(np.isfinite(heights) & (heights >= 0)),
        "joins a node that does not exist yet": ~((children >= 0) & (children < made)).all(axis=1),
        "names a node by a fraction": (children != np.floor(children)).any(axis=1),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"tree row {rows.argmax()} {fault}: {merges[rows.argmax()].tolist()}.")
    uses = np.bincount(children.astype(np.intp).ravel())
    if uses.max() > 1:
        raise InputError(f"tree joins node {uses.argmax()} more than once. Each node has one parent.")
    return children.astype(np.intp, order="C")
