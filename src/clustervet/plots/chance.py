"""Results beside what chance gives."""

import numpy as np
from matplotlib.axes import Axes

from clustervet.analyses.significance import Significance
from clustervet.analyses.stability import Stability
from clustervet.display import chance, show
from clustervet.plots import style


def null(result: Significance, ax: Axes) -> None:
    """The index on data without groups, and the value observed."""
    values = result.null_distribution[np.isfinite(result.null_distribution)]
    if not len(values) or not np.isfinite(result.statistic):
        style.say(ax, f"{result.index} against chance", result.verdict)
        return
    span = np.ptp(np.append(values, result.statistic)) or abs(result.statistic) or 1.0
    width = max(np.ptp(values) / 20, span / 100)  # bars stay visible when the observed value is far off
    edges = values.min() + width * np.arange(-0.5, np.ptp(values) / width + 1)
    bars = ax.stairs(*np.histogram(values, edges), fill=True, color=style.GREY)
    observed = ax.axvline(result.statistic, color=style.RED, lw=2)
    ax.use_sticky_edges = False
    ax.set_ylim(bottom=0)
    title = f"{result.index} against chance ({chance(result.pvalue)})"
    style.describe(ax, title, f"{result.index} ({result.direction} is better)", "draws")
    style.legend_below(
        ax, [(bars, f"by chance ({result.null})"), (observed, f"observed: {show(result.statistic)}")]
    )


def stability(result: Stability, ax: Axes) -> None:
    """How much of each cluster is found again in resamples, and how much in data without groups."""
    clusters = result.clusters
    shown = style.largest(clusters["size"])
    places = range(len(shown))
    bars = ax.barh(places, clusters["jaccard"][shown], 0.7, color=style.COLOURS[4])
    marks = ax.scatter(
        clusters["null_jaccard"][shown], places, s=24, c=style.INK, marker="D", zorder=3, clip_on=False
    )
    ax.set(xlim=(0, 1), ylim=(max(len(shown), 1) - 0.4, -0.6))
    style.make_room(ax, len(shown) + 4)
    style.name_ticks(ax, "y", places, clusters["cluster"][shown])
    title = "Stability" + style.of_many(len(shown), len(clusters))
    style.describe(ax, title, "overlap with the cluster found again (Jaccard)", "cluster")
    style.legend_below(ax, [(bar, "these data") for bar in bars[:1]] + [(marks, "data without groups")])
