"""Plots with a band for each cluster: silhouettes, and the confusion matrix."""

import numpy as np
from matplotlib.axes import Axes

from clustervet.analyses.silhouette import Silhouette
from clustervet.display import percent, show
from clustervet.engine import Scores
from clustervet.plots import style
from clustervet.summaries.contingency import Contingency

_STEPS = 1500  # in all the outlines together
_NUMBERED = 15  # the most groups on a side whose cells have room for a count


def silhouette(result: Silhouette, ax: Axes) -> None:
    """Each cluster's silhouettes, best first (Rousseeuw 1987)."""
    if result.reason:
        style.say(ax, "Silhouettes", f"Undefined: {result.reason}.")
        return
    sizes = result.clusters["size"]
    shown = style.largest(sizes)
    # Heights follow sizes, above a floor that leaves room for each name.
    heights = np.maximum(sizes[shown] / sizes[shown].sum(), 1 / 30)
    edges, least = np.append(0, heights.cumsum()), 0.0
    for place, cluster in enumerate(shown):
        values = result.samples[result.codes == cluster]
        values = np.sort(values[~np.isnan(values)])[::-1]
        values = values[np.linspace(0, len(values) - 1, min(len(values), _STEPS // len(shown))).astype(int)]
        steps = np.linspace(edges[place], edges[place + 1] - 0.006, len(values) + 1)
        ax.stairs(values, steps, orientation="horizontal", fill=True, color=style.colour(place))
        least = min(least, values.min(initial=0))
    mean = ax.axvline(result.value, color=style.INK, ls="--", lw=1)
    ax.axvline(0, color=style.INK, lw=0.6)
    ax.set(xlim=(min(least, -0.1) - 0.02, 1), ylim=(edges[-1], -0.01))
    style.make_room(ax, len(shown))
    style.name_ticks(ax, "y", edges[:-1] + heights / 2, result.clusters["cluster"][shown])
    title = "Silhouettes" + style.of_many(len(shown), len(sizes))
    style.describe(ax, title, "silhouette (below 0: nearer to another cluster)", "cluster")
    notes = ", estimated" * result.estimated
    if result.coverage < 1:
        notes += f", on {percent(result.coverage)} of rows"
    style.legend_below(ax, [(mean, f"mean {result.value:.2f}{notes}")])


def cluster_silhouettes(scores: Scores, ax: Axes) -> None:
    """Each cluster's mean silhouette."""
    clusters = scores.clusters
    if clusters is None or "silhouette" not in clusters.columns:
        style.say(
            ax, "Silhouettes", f"Undefined: {scores.reasons.get('silhouette', 'not among the indices')}."
        )
        return
    shown = style.largest(clusters["size"])
    ax.barh(range(len(shown)), clusters["silhouette"][shown], color=style.BLUE)
    ax.set(xlim=(None, 1), ylim=(len(shown) - 0.4, -0.6))
    style.make_room(ax, len(shown))
    style.name_ticks(ax, "y", range(len(shown)), clusters["cluster"][shown])
    title = "Silhouettes" + style.of_many(len(shown), len(clusters))
    style.describe(ax, title, "mean silhouette (higher is better)", "cluster")


def confusion(result: Scores | Contingency, ax: Axes) -> None:
    """Classes against clusters, with the clusters ordered so that a good match is a diagonal."""
    table = result if isinstance(result, Contingency) else result.contingency
    assert table is not None
    rows, cols = style.largest(table.class_sizes), style.largest(table.cluster_sizes)
    kept = np.isin(table.rows, rows) & np.isin(table.cols, cols)
    counts = np.zeros((len(rows), len(cols)), table.cells.dtype)
    counts[rows.searchsorted(table.rows[kept]), cols.searchsorted(table.cols[kept])] = table.cells[kept]
    order = np.lexsort((-counts.max(axis=0), counts.argmax(axis=0)))
    counts, cols = counts[:, order], cols[order]
    shares = 100 * counts / table.class_sizes[rows, None]
    image = ax.imshow(shares, "Blues", vmin=0, vmax=100, aspect="auto", interpolation="none")
    style.colour_bar(ax, image, "% of the class's rows")
    if max(counts.shape) <= _NUMBERED:
        size = 9 if counts.shape[1] * len(show(counts.max())) < 40 else 6
        for i, j in np.argwhere(counts):
            ink = "white" if shares[i, j] > 55 else "black"
            ax.text(j, i, show(counts[i, j]), ha="center", va="center", fontsize=size, color=ink)
    style.make_room(ax, max(counts.shape) + 8, square=True)
    style.name_ticks(ax, "x", range(len(cols)), table.clusters[cols])
    style.name_ticks(ax, "y", range(len(rows)), table.classes[rows])
    left_out = style.of_many(len(rows), table.shape[0], "classes") + style.of_many(len(cols), table.shape[1])
    style.describe(ax, "Classes against clusters" + left_out, "cluster", "class")
