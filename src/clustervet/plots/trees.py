"""Plots of a hierarchical clustering."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from clustervet.analyses.hierarchy import Hierarchy
from clustervet.arrays import Ints
from clustervet.display import Table, counted, percent
from clustervet.evidence import Grade
from clustervet.plots import style

_BRANCHES = 32
_FIGURES = 20  # more would overlap
_MARKS = {
    str(Grade.GAP): ("o", style.BLUE),
    str(Grade.TOUCHING): ("s", style.ORANGE),
    str(Grade.CUT): ("x", style.RED),
    str(Grade.UNTESTED): (".", style.INK),
}


def dendrogram(result: Hierarchy, ax: Axes) -> None:
    """The top of the tree. A branch that is not drawn out is named by its number of rows.

    With support, each main split shows its grade and its recurrence, and those above the cut are drawn bold.
    """
    tree, first = result.tree, max(result.tree.n - _BRANCHES, 0)
    merges, children = _drawn(result, first)
    tips = np.setdiff1d(children, tree.n + merges)
    tips = tips[tree.starts[tips].argsort()]
    places = {node: float(place) for place, node in enumerate(tips.tolist())}
    heights, lines = dict.fromkeys(places, 0.0), []
    for merge, (left, right) in zip(merges.tolist(), children.tolist(), strict=True):
        x, height = (places[left], places[right]), tree.heights[merge]
        places[tree.n + merge], heights[tree.n + merge] = sum(x) / 2, height
        lines.append([(x[0], heights[left]), (x[0], height), (x[1], height), (x[1], heights[right])])
    ax.add_collection(
        LineCollection(lines, colors=style.BLUE if result.k is None else style.GREY, linewidths=1.2)
    )
    ax.set(xlim=(-1, len(tips)), ylim=(0, (1.04 if result.k is None else 1.1) * tree.heights.max() or 1))
    if result.branches is not None:
        _mark_splits(result.branches, dict(zip((tree.n + merges).tolist(), lines, strict=True)), ax)
    style.name_ticks(ax, "x", range(len(tips)), (f"{n:,}" for n in tree.sizes[tips]) if first else tips)
    title = "Dendrogram" + (f", {result.linkage} linkage" if result.linkage else "")
    if result.k is not None:
        title += f": {counted(result.k, 'cluster')} supported"
    style.describe(ax, title, "rows in each branch" if first else "row", "height of the merge")


def _drawn(result: Hierarchy, first: int) -> tuple[Ints, Ints]:
    """The merges from `first` on and their two children; or the main splits, where some come earlier.

    A main split then stands for the branch that holds it and a few stray rows, which may join it one by one.
    """
    tree = result.tree
    main = np.sort(result.branches["node"]) if result.branches is not None else np.empty(0, np.intp)
    merges = (
        main - tree.n if main.min(initial=tree.n + first) < tree.n + first else np.arange(first, tree.n - 1)
    )
    children = tree.linkage[merges, :2].astype(np.intp)
    for node in (tree.n + merges).tolist():
        above = [side for side in children.ravel().tolist() if side != node and tree.holds(side, node)]
        if node not in children and above:
            children[children == min(above)] = node
    return merges, children


def _mark_splits(branches: Table, lines: dict[int, Any], ax: Axes) -> None:
    """Each split's mark is its grade, and the figure beside it the share of resampled trees in which it recurs."""
    bold = [lines[node] for node in branches["node"][branches["in_cut"]].tolist()]
    ax.add_collection(LineCollection(bold, colors=style.BLUE, linewidths=2))
    middles = np.reshape([np.mean(lines[node][1:3], axis=0) for node in branches["node"].tolist()], (-1, 2))
    entries = [
        (ax.scatter(middles[own, 0], middles[own, 1], s=40, marker=marker, c=colour, zorder=3), grade)
        for grade, (marker, colour) in _MARKS.items()
        if (own := branches["grade"] == grade).any()
    ]
    for (x, y), share in zip(middles[:_FIGURES], branches["recurrence"], strict=False):
        if not np.isnan(share):
            ax.annotate(percent(share), (x, y), (4, 3), textcoords="offset points", fontsize=8)
    if entries:
        style.legend(ax, entries, title="split (% recurring)")


def cophenetic(result: Hierarchy, ax: Axes) -> None:
    """For a sample of pairs, the height at which the tree joins them against their distance."""
    ax.scatter(result.sample[0], result.sample[1], s=8, c=style.BLUE, alpha=0.3, lw=0, rasterized=True)
    value = result["cophenetic"]
    title = "Cophenetic correlation " + ("undefined" if np.isnan(value) else f"{value:.3f}")
    style.describe(ax, title, "distance between two rows", "height at which the tree joins them")
