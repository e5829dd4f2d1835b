"""How clusters split from one clustering to the next."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from clustervet.arrays import Floats, Ints
from clustervet.plots import style

if TYPE_CHECKING:
    from clustervet.analyses.choose_k import Choice
    from clustervet.analyses.compare import Comparison

_LEVELS = 12
_THINNEST = 0.05  # of the smaller of the two clusters that a line joins
_NAMED = 25  # clusters in a row


def of_sweep(result: "Choice", ax: Axes) -> None:
    values = result.curves[result.parameter].tolist()
    answer = values.index(result.value) if result.value in values else -1
    _draw(ax, values, list(result.labellings), answer, result.parameter, [])


def of_candidates(result: "Comparison", ax: Axes) -> None:
    keys, partitions = list(result.coarse_to_fine), list(result.coarse_to_fine.values())
    best = keys.index(result.best) if result.best in keys else -1
    _draw(ax, keys, [one.codes for one in partitions], best, "", [one.names for one in partitions])


def _draw(
    ax: Axes, titles: list[Any], labellings: list[Ints], answer: int, axis: str, names: Sequence[Any]
) -> None:
    """Each clustering in a row, joined to the next by lines as wide as the rows that their clusters share."""
    usable = [level for level, labels in enumerate(labellings) if labels.max() >= 0]
    if not usable:
        style.say(ax, "How clusters split", "No clusters were found.")
        return
    first = max(0, sum(level <= answer for level in usable) + 3 - _LEVELS)
    levels = usable[first : first + _LEVELS]
    places = np.zeros(len(labellings[0]))  # of each row's cluster, one level up
    for depth, level in enumerate(levels):
        labels = labellings[level]
        sizes = np.bincount(labels + 1)[1:]
        order = np.argsort(np.bincount(labels + 1, places)[1:] / np.maximum(sizes, 1), kind="stable")
        x = (np.argsort(order) + 0.5) / len(sizes)
        if depth:
            _join(ax, labellings[levels[depth - 1]], labels, places, x, depth)
        colour = style.RED if level == answer else style.BLUE
        ax.scatter(x, np.full(len(x), depth), 6 + 260 * sizes / len(labels), colour, zorder=3, lw=0)
        for name, at in zip(names[level], x, strict=True) if names and len(x) <= _NAMED else ():
            text = style.short(name, 10)
            ax.annotate(
                text, (at, depth), (0, 8), textcoords="offset points", ha="center", size=7, **style.LITERAL
            )
        places = np.append(x, 0.5)[labels]
    ax.set(xlim=(0, 1), xticks=[], ylim=(len(levels) - 0.4, -0.7))
    shown = (f"{'answer: ' * (level == answer)}{titles[level]}" for level in levels)
    style.name_ticks(ax, "y", range(len(levels)), shown)
    style.describe(ax, "How clusters split", "clusters, by size; lines are shared rows", axis)


def _join(ax: Axes, above: Ints, below: Ints, places: Floats, x: Floats, depth: int) -> None:
    both = np.flatnonzero((above >= 0) & (below >= 0))
    _, first, counts = np.unique(
        above[both].astype(np.intp) * len(x) + below[both], return_index=True, return_counts=True
    )
    rows = both[first]
    smaller = np.minimum(*(np.bincount(labels + 1)[labels[rows] + 1] for labels in (above, below)))
    kept = counts >= _THINNEST * smaller
    lines = [[(places[row], depth - 1), (x[below[row]], depth)] for row in rows[kept]]
    ax.add_collection(
        LineCollection(lines, linewidths=0.4 + 10 * counts[kept] / len(below), colors=style.GREY)
    )
