"""Plots of the tests for groups."""

import numpy as np
from matplotlib.axes import Axes

from clustervet.analyses.separation import Separation
from clustervet.analyses.tendency import Tendency
from clustervet.evidence import LEVEL, SMALLEST_PVALUE
from clustervet.plots import style


def hopkins(result: Tendency, ax: Axes) -> None:
    """The repeated Hopkins statistic, beside its value for uniform data."""
    if np.isnan(result.hopkins):
        style.say(ax, "Hopkins statistic", "Undefined: all rows are equal.")
        return
    bars = ax.stairs(*np.histogram(result.hopkins_samples, 50, (0, 1)), fill=True, color=style.BLUE)
    uniform = ax.axvline(0.5, color=style.INK, ls="--", lw=1)
    style.describe(ax, result.verdict, "Hopkins statistic (it measures uniformity, not groups)", "samples")
    style.legend_below(ax, [(bars, "these data"), (uniform, "uniform data, about")])


def separation(result: Separation, ax: Axes) -> None:
    """For each cluster, the p-values of a valley around it and of one within it."""
    clusters = result.clusters
    shown = style.largest(clusters["size"])
    places, entries = np.arange(len(shown)), []
    for name, meaning, colour, marker in (
        ("pvalue", "a gap around it", style.BLUE, "o"),
        ("hidden_pvalue", "a gap within it", style.RED, "x"),
    ):
        pvalues = np.maximum(clusters[name][shown], SMALLEST_PVALUE)
        entries.append((ax.scatter(pvalues, places, s=30, c=colour, marker=marker), meaning))
    ax.axvline(LEVEL, color=style.INK, ls="--", lw=1)
    ax.set(xscale="log", xlim=(1.4, SMALLEST_PVALUE / 1.4), ylim=(max(len(shown), 1) - 0.4, -0.6))
    style.make_room(ax, len(shown) + 4)
    style.name_ticks(ax, "y", places.tolist(), clusters[clusters.columns[0]][shown])
    title = "Gaps around and within clusters" + style.of_many(len(shown), len(clusters))
    style.describe(ax, title, "p-value (right of the line: beyond chance)", "cluster")
    style.legend_below(ax, entries)
