"""Plots of a hierarchical clustering."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from clustervet.analyses.hierarchy import Hierarchy
from clustervet.plots import style

_BRANCHES = 32


def dendrogram(result: Hierarchy, ax: Axes) -> None:
    """The top of the tree. A branch that is not drawn out is named by its number of rows."""
    tree = result.tree
    first = max(tree.n - _BRANCHES, 0)
    children = tree.linkage[first:, :2].astype(np.intp)
    tips = children[children < tree.n + first]
    tips = tips[tree.starts[tips].argsort()]
    places = {node: float(place) for place, node in enumerate(tips.tolist())}
    heights, lines = dict.fromkeys(places, 0.0), []
    for merge, (left, right) in enumerate(children.tolist(), first):
        x, height = (places[left], places[right]), tree.heights[merge]
        places[tree.n + merge], heights[tree.n + merge] = sum(x) / 2, height
        lines.append([(x[0], heights[left]), (x[0], height), (x[1], height), (x[1], heights[right])])
    ax.add_collection(LineCollection(lines, colors=style.BLUE, linewidths=1.2))
    ax.set(xlim=(-1, len(tips)), ylim=(0, 1.04 * tree.heights.max() or 1))
    style.name_ticks(ax, "x", range(len(tips)), (f"{n:,}" for n in tree.sizes[tips]) if first else tips)
    title = "Dendrogram" + (f", {result.linkage} linkage" if result.linkage else "")
    style.describe(ax, title, "rows in each branch" if first else "row", "height of the merge")


def cophenetic(result: Hierarchy, ax: Axes) -> None:
    """For a sample of pairs, the height at which the tree joins them against their distance."""
    ax.scatter(result.sample[0], result.sample[1], s=8, c=style.BLUE, alpha=0.3, lw=0, rasterized=True)
    value = result["cophenetic"]
    title = "Cophenetic correlation " + ("undefined" if np.isnan(value) else f"{value:.3f}")
    style.describe(ax, title, "distance between two rows", "height at which the tree joins them")
