"""Plots of the choice of k: the criteria's curves, and how clusters split."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import EngFormatter, MaxNLocator

from clustervet.analyses.choose_k import Choice
from clustervet.arrays import Array, Floats, Ints
from clustervet.errors import InputError
from clustervet.indices import INDICES
from clustervet.plots import style

_CRITERIA = ("merit", "sse", "silhouette", "gap", "bic", "stability", "calinski_harabasz", "davies_bouldin")
_TOGETHER = 4
_LEVELS = 12  # of splits
_THINNEST = 0.05  # of the smaller of the two clusters that a line joins


def curves(result: Choice, ax: Axes, criterion: str | None = None) -> None:
    """One criterion against k; by default the main ones, one above the other within `ax`."""
    table = result.curves
    offered = [name for name in _CRITERIA if name in table.columns and np.isfinite(table[name]).any()]
    if criterion is not None and criterion not in offered:
        raise InputError(f"criterion must be one of {', '.join(offered)}; got {criterion!r}.")
    names = [criterion] if criterion else offered[:_TOGETHER]
    title = f"Choosing {result.parameter}: {style.short(result.value)}"
    if not names:
        style.say(ax, title, "No criterion is defined for these data.")
        return
    x = _places(table[result.parameter], ax)
    style.describe(ax, title, result.parameter)
    ax.set_xlim(x.min() - (0.04 * np.ptp(x) or 1), x.max() + (0.04 * np.ptp(x) or 1))
    panels = [ax] if len(names) == 1 else _stacked(ax, len(names))
    entries: dict[str, Artist] = {}
    for name, panel in zip(names, panels, strict=True):
        entries |= _curve(result, name, x, panel)
        if panel is not ax:
            panel.set_ylabel(name.replace("_", "\n"), fontsize=9)
    style.legend_below(ax, [(artist, name) for name, artist in entries.items()])


def _places(values: Array, ax: Axes) -> Floats:
    """Numbers of clusters lie on a number line, and other parameters' values at even steps."""
    if values.dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        return values.astype(np.float64)
    named = np.arange(0, len(values), -(-len(values) // 20))
    style.name_ticks(
        ax, "x", named.tolist(), (f"{v:.3g}" if isinstance(v, float) else v for v in values[named])
    )
    return np.arange(len(values), dtype=np.float64)


def _stacked(ax: Axes, count: int) -> list[Axes]:
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)
    panels = [
        ax.inset_axes((0, 1 - (i + 1) / count, 1, 0.88 / count), xlim=ax.get_xlim()) for i in range(count)
    ]
    for panel in panels:
        panel.set_xticks([])
        panel.spines[["top", "right"]].set_visible(False)
        panel.locator_params("y", nbins=3)
        panel.tick_params(labelsize=8)
    return panels


def _curve(result: Choice, name: str, x: Floats, ax: Axes) -> dict[str, Artist]:
    table, marks = result.curves, dict[str, Artist]()
    y, values = np.where(np.isfinite(table[name]), table[name], np.nan), table[result.parameter].tolist()
    errors = table[f"{name}_se"] if f"{name}_se" in table.columns else None
    ax.errorbar(x, y, errors, color=style.BLUE, marker="o", ms=3, lw=1.2, elinewidth=0.8, capsize=2)
    if result.value in values:
        marks["the answer"] = ax.axvline(x[values.index(result.value)], color=style.INK, ls="--", lw=1)
    chosen = result.elbows if name == "sse" and result.parameter == "k" else [result.choices.get(name)]
    if at := [values.index(value) for value in chosen if value in values]:
        label, marker = ("elbow", "s") if name == "sse" else ("the curve's own choice", "o")
        marks[label] = ax.plot(x[at], y[at], marker, ms=9, mfc="none", mec=style.RED, mew=1.5, clip_on=False)[
            0
        ]
    better = "lower" if name == "bic" else INDICES[name].direction if name in INDICES else "higher"
    ax.set_ylabel(f"{name} ({better} is better)", fontsize=9)
    ax.yaxis.set_major_formatter(_compact)
    ax.margins(y=0.15)
    return marks


def _compact(value: float, _: float) -> str:
    return EngFormatter(sep="")(value) if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"


def splits(result: Choice, ax: Axes) -> None:
    """Each k's clusters in a row, joined to the next k's by lines as wide as the rows that they share."""
    values = result.curves[result.parameter].tolist()
    usable = [level for level, labels in enumerate(result.labellings) if labels.max() >= 0]
    if not usable:
        style.say(ax, "How clusters split", "No clusters were found.")
        return
    answer = values.index(result.value) if result.value in values else 0
    first = max(0, sum(level <= answer for level in usable) + 3 - _LEVELS)
    levels = usable[first : first + _LEVELS]
    places = np.zeros(result.labellings.shape[1])  # of each row's cluster, one level up
    for depth, level in enumerate(levels):
        labels = result.labellings[level]
        sizes = np.bincount(labels + 1)[1:]
        order = np.argsort(np.bincount(labels + 1, places)[1:] / np.maximum(sizes, 1), kind="stable")
        x = (np.argsort(order) + 0.5) / len(sizes)
        if depth:
            _join(ax, result.labellings[levels[depth - 1]], labels, places, x, depth)
        colour = style.RED if values[level] == result.value else style.BLUE
        ax.scatter(x, np.full(len(x), depth), 6 + 260 * sizes / len(labels), colour, zorder=3, lw=0)
        places = np.append(x, 0.5)[labels]
    ax.set(xlim=(0, 1), xticks=[], ylim=(len(levels) - 0.4, -0.7))
    names = (f"{'answer: ' * (values[level] == result.value)}{values[level]}" for level in levels)
    style.name_ticks(ax, "y", range(len(levels)), names)
    style.describe(ax, "How clusters split", "clusters, by size; lines are shared rows", result.parameter)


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
