"""A clustering then and now."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from clustervet.analyses.recheck import Recheck
from clustervet.analyses.recheck.changes import SAME, UNTESTED
from clustervet.arrays import Floats
from clustervet.display import percent
from clustervet.inputs.partition import as_partition
from clustervet.plots import style
from clustervet.plots.sketch import Sketch

_IN_LEGEND = 14


def shares(result: Recheck, ax: Axes) -> None:
    """Each cluster's share of the old rows and of the new, with what became of it; then the new groups."""
    clusters, groups = result.clusters, result.new_groups
    changed = ~np.isin(clusters["status"], [SAME, UNTESTED])
    shown = style.largest(clusters["share_then"] + changed)
    names = [*clusters["cluster"][shown], *(f"new group {number}" for number in groups["group"])]
    then = np.append(clusters["share_then"][shown], np.zeros(len(groups)))
    now = np.append(clusters["share_now"][shown], groups["share"]).astype(float)
    places = np.arange(len(names))
    before = ax.barh(places - 0.2, then, 0.4, color=style.GREY)
    after = ax.barh(places + 0.2, now, 0.4, color=style.BLUE)
    for place, status in enumerate([*clusters["status"][shown], *["new"] * len(groups)]):
        if status != SAME:
            ax.annotate(
                status,
                (max(then[place], now[place]), place),
                (4, 0),
                textcoords="offset points",
                va="center",
                size=9,
                color=style.INK if status == UNTESTED else style.RED,
            )
    ax.margins(x=0.22)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    style.make_room(ax, 2 * len(names))
    style.name_ticks(ax, "y", places.tolist(), names)
    left_out = f"\n({len(shown)} of {len(clusters):,} clusters)" * (len(shown) < len(clusters))
    style.describe(ax, f"Shares then and now{left_out}", "share of the rows")
    style.legend_below(ax, [(before[0], "then"), (after[0], "now")])


def rows(result: Recheck, ax: Axes) -> None:
    """The new rows in two dimensions, over the old ones in grey."""
    space, codes = result.drawn
    sketch = Sketch(space, np.zeros(space.n, int), as_partition(np.zeros(space.n, int)), embedding=None)
    points = sketch.points
    if points.shape[1] == 1:
        points = np.column_stack([points, np.random.default_rng(0).random(space.n)])
    old, new = np.split(points, [space.n - len(codes)])
    area, k = float(np.clip(6000 / len(new), 6, 30)), len(result.clusters)

    def scatter(some: Floats, colour: str, marker: str, edge: float = 0) -> Artist:
        return ax.scatter(
            some[:, 0], some[:, 1], s=area, c=colour, marker=marker, lw=edge, alpha=0.8, rasterized=True
        )

    entries = [(scatter(old, "#CCCCCC", "o"), "old rows")]
    for code in np.unique(codes[codes >= 0]).tolist():
        dots = scatter(new[codes == code], style.colour(code), style.MARKERS[code % len(style.MARKERS)])
        if code >= k:
            entries.append((dots, f"new group {code - k + 1}"))
        elif k <= _IN_LEGEND:
            entries.append((dots, style.short(result.clusters["cluster"][code])))
    if (codes < 0).any():
        entries.append((scatter(new[codes < 0], "#000000", "x", 0.8), "like no cluster"))
    title = "The new rows over the old" + ("" if sketch.is_plane else ", flattened")
    if len(new) < result.rows_now:
        title += f"\n(a sample of {percent(len(new) / result.rows_now)})"
    axes = (
        space.columns or ["column 0", "column 1"] if sketch.is_plane else ["widest direction", "next widest"]
    )
    style.describe(ax, title, *(style.short(name, 50) for name in axes))
    style.legend(ax, entries, markerscale=(36 / area) ** 0.5, handletextpad=0.1)
