"""The joins that `merge` made, as a tree for each new cluster."""

import math

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from clustervet.analyses.merge import Merging
from clustervet.display import chance
from clustervet.plots import style

_MOST_LEAVES = 100
_WITH_PVALUES = 12  # steps


def merges(result: Merging, ax: Axes) -> None:
    """The clusters that were joined, with each join at its step."""
    if not result.steps:
        style.say(ax, "Joins", result.verdict)
        return
    members = {name: [name] for name in result.sizes}
    for step in result.steps:
        members[step.first] += members.pop(step.second)
    leaves = [(name, group) for group, host in enumerate(result.groups) for name in members[host]]
    shown = leaves[:_MOST_LEAVES]
    ends = {name: (0.0, float(place)) for place, (name, _) in enumerate(leaves)}
    colours, last = {name: style.colour(group) for name, group in leaves}, len(result.steps)
    for number, step in enumerate(result.steps, 1):
        (x1, y1), (x2, y2) = ends[step.first], ends.pop(step.second)
        ax.plot([x1, number, number, x2], [y1, y1, y2, y2], color=colours[step.first], lw=1.5)
        ends[step.first] = number, (y1 + y2) / 2
        if last <= _WITH_PVALUES:
            evidence = "few rows" if math.isnan(step.pvalue) else chance(step.pvalue)
            ax.annotate(evidence, ends[step.first], (3, 2), textcoords="offset points", size=8)
    ax.set(xlim=(0, last + max(1, last / 5)), ylim=(len(shown) - 0.4, -0.6))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.make_room(ax, len(shown))
    names = (f"{style.short(name, 14)} ({result.sizes[name]:,})" for name, _ in shown)
    style.name_ticks(ax, "y", range(len(shown)), names)
    cut = f"\n(the first {len(shown)} of the {len(leaves):,} that were joined)" * (len(shown) < len(leaves))
    style.describe(ax, f"{result.k_before:,} clusters become {result.k:,}{cut}", "step", "cluster (rows)")
