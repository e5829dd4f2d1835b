"""Pictures of the rows themselves: a flat projection, and the distances between them."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from clustervet.arrays import Floats, Ints
from clustervet.plots import style
from clustervet.plots.names import name_in_place
from clustervet.plots.sketch import Sketch

_BLOCKS = 250
_FLAT = 0.1  # drawn to scale, a cloud this thin would be a line
_MOST_NAMED = 120


def projection(sketch: Sketch, ax: Axes) -> None:
    """The rows in two dimensions, with noise as grey crosses. Many clusters are named where they lie."""
    points, codes, partition = _plane(sketch, ax), sketch.codes, sketch.partition
    area = float(np.clip(9000 / len(points), 4, 30))
    shown, entries = partition.largest(_MOST_NAMED), list[tuple[Artist, str]]()
    in_place = partition.k > len(style.COLOURS)

    def scatter(rows: Floats, colour: Any, marker: str, edge: float = 0) -> Artist:
        return ax.scatter(
            rows[:, 0], rows[:, 1], area, color=colour, marker=marker, lw=edge, alpha=0.75, rasterized=True
        )

    if (others := (codes >= 0) & ~np.isin(codes, shown)).any():
        entries.append((scatter(points[others], "#CCCCCC", "."), "smaller clusters"))
    if (codes < 0).any():
        entries.append((scatter(points[codes < 0], "#666666", "x", 0.7), "noise"))
    shown = shown[np.isin(shown, codes)]
    middles = np.reshape([_middle(points[codes == cluster]) for cluster in shown], (-1, 2))
    colours = style.unlike_colours(middles) if in_place else style.COLOURS
    for place, cluster in enumerate(shown):
        dots = scatter(points[codes == cluster], colours[place], "o" if in_place else style.MARKERS[place])
        if not in_place and (partition.k > 1 or partition.coverage < 1):
            entries.insert(place, (dots, style.short(partition.names[cluster])))
    if entries:
        style.legend(ax, entries, markerscale=(36 / area) ** 0.5, handletextpad=0.1)
    if in_place:
        names = [style.short(name, 22 if len(shown) <= 40 else 12) for name in partition.names[shown]]
        style.enlarge(ax, *np.multiply((1.15, 1), min(4.5 + sum(len(name) + 3 for name in names) / 250, 6.5)))
        name_in_place(ax, points, middles, names, colours)


def _middle(rows: Floats) -> Floats:
    return np.asarray(rows[np.abs(rows - np.median(rows, axis=0)).sum(axis=1).argmin()])


def _plane(sketch: Sketch, ax: Axes) -> Floats:
    points = sketch.points
    title = "The rows" + ("" if sketch.is_plane else ", flattened") + sketch.sampled(len(points))
    if sketch.embedding:
        title = "The rows, on your embedding" + sketch.sampled(len(points))
        style.describe(ax, title, *(style.short(name, 50) for name in sketch.embedding.axes))
        ax.set(xticks=[], yticks=[])
    elif sketch.is_plane:
        names = sketch.space.columns or ["column 0", "column 1"]
        style.describe(ax, title, *(style.short(name, 50) for name in names))
    elif points.shape[1] == 1:
        style.describe(ax, title, "the one direction in which rows differ", "spread at random, to show them")
        points = np.column_stack([points, np.random.default_rng(0).random(len(points))])
        ax.set(xticks=[], yticks=[])
    else:
        flat = points[:, 1].std() < _FLAT * points[:, 0].std()
        style.describe(
            ax,
            title,
            "direction of most spread",
            "direction of next most spread" + " (stretched)" * int(flat),
        )
        ax.set(xticks=[], yticks=[])
        ax.set_aspect("auto" if flat else "equal", "datalim")
    return points


def similarity(sketch: Sketch, ax: Axes) -> None:
    """The distance matrix, cluster by cluster with noise last. Good clusters are dark squares."""
    partition, order = sketch.partition, sketch.vat_order
    groups = np.where(sketch.codes < 0, partition.k, sketch.codes)[order]
    _matrix(sketch, order[groups.argsort(kind="stable")], ax, "Distances, ordered by cluster")
    sizes = np.bincount(groups, minlength=partition.k + 1)
    middles, named = sizes.cumsum() - sizes / 2, list[int]()
    for group in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]:  # as many names as have room
        if np.all(np.abs(middles[named] - middles[group]) >= len(order) / (30 if partition.k < 25 else 64)):
            named.append(group)
    names = [*partition.names.tolist(), "noise"]
    style.make_room(ax, len(named), square=True)
    style.name_ticks(ax, "y", middles[sorted(named)], (names[group] for group in sorted(named)))
    ax.set(xlabel="the same rows, in the same order", ylabel="cluster")


def vat(sketch: Sketch, ax: Axes) -> None:
    """The distance matrix with near rows side by side, made without labels. Groups are dark squares."""
    _matrix(sketch, sketch.vat_order, ax, "Distances, ordered without labels")
    ax.set(yticks=[], xlabel="the same rows, in the same order", ylabel="rows, near ones side by side")


def _matrix(sketch: Sketch, order: Ints, ax: Axes, title: str) -> None:
    n = len(order)
    starts = np.unique(np.linspace(0, n, _BLOCKS, endpoint=False).astype(np.intp))
    sizes = np.diff(starts, append=n)
    sums = np.add.reduceat(np.add.reduceat(sketch.distances[np.ix_(order, order)], starts), starts, axis=1)
    means = sums / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)  # a row is not its own partner
    low, high = np.quantile(means, [0.01, 0.98])  # so that a few far rows do not take all the contrast
    image = ax.imshow(means, "cividis", vmin=low, vmax=high, extent=(0, n, n, 0), interpolation="none")
    style.colour_bar(ax, image, "distance (dark is near)")
    style.describe(ax, title + sketch.sampled(n))
    ax.set_xticks([])
