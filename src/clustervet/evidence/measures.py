"""What is measured of the boundary between two clusters."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.geometry import FEWEST_ROWS, View
from clustervet.geometry.axes import winsorised
from clustervet.geometry.propagate import halved_squares
from clustervet.kernels.boundaries import emptiest_band, find_contacts, halving_loss, walk_inwards

# A valley is under this share of the clusters' density. Any border drawn along the graph has a slight one.
LINE_SHARE, _PATH_SHARE = 0.8, 0.6
_NO_VALLEY = -4.0  # as a z-score
_FACING_ROWS = 150
_BINS, _BENT_AXES = 8, 8
_WILD = math.log(50)  # an outlier's neighbours lie this much farther off than is usual in its cluster
_STARK = 5.0  # a contrast in density, in standard deviations, beyond which more says nothing more


class Measures(NamedTuple):
    """Each a number, or an array with one for each boundary.

    Counts and z-scores are on a signed logarithmic scale, so that none grows without bound with the rows.
    """

    line: Any  # the z-score of a valley along Fisher's discriminant
    line_floor: Any  # the density in that valley, against the sparser cluster's
    hollow: Any  # how empty the clusters' own centres are: seen along a line, a ring has two peaks
    bend: Any  # how far the pair is one curve, which has such peaks too
    path: Any  # the z-score of a valley along the graph, which follows rings and spirals
    path_floor: Any
    saddle: Any  # the mass of the weaker cluster that is denser than the best way across
    cut: Any  # how much less of the graph is cut around the better parted cluster than through the two
    contrast: Any  # how much the two differ in density, beyond two standard errors
    rows: Any  # of the smaller


class Cluster:
    """What the measures need to know of one cluster."""

    def __init__(self, view: View, rows: Ints) -> None:
        graph, points = view.graph, view.points[rows]
        self.rows, self.size = rows, len(rows)
        self.log_radii = np.sort(np.log(graph.radii[rows]))
        self.sparseness, self.unevenness = self.log_radii[self.size // 2], self.log_radii.std()
        self.centre = points.mean(axis=0)
        self.offsets: Floats = points - self.centre
        if self.log_radii[-1] > self.sparseness + _WILD:
            self.offsets, core = winsorised(points), graph.radii[rows].argmin()
            self.centre = points[core] - self.offsets[core]
        self.scatter = self.offsets.T @ self.offsets
        self.spacing = _middle(graph.spacings[rows])
        self.dimension, self.wide_dimension = 1 / np.maximum(graph.growths[rows].mean(axis=0), 1e-3)
        inside = np.zeros(graph.n, bool)
        inside[rows] = True
        self.leak = graph.weights[rows][~inside[graph.linked[rows]]].sum()
        rank = min(graph.linked.shape[1], self.size) - 1
        central = np.partition(np.einsum("ij,ij->i", self.offsets, self.offsets), rank)[rank]
        self.hollow = max(math.log(central + 1e-300) / 2 - self.log_radii[self.size // 4], 0.0)


def measure(view: View, first: Cluster, second: Cluster) -> Measures:
    pair, rows = (first, second), np.concatenate((first.rows, second.rows))
    sides = np.zeros(len(view.points), np.int8)
    sides[first.rows], sides[second.rows] = 1, 2
    fitted, held_out = _discriminant(view, first, second)
    beside_the_border = [second.size - 1, second.size]
    held_out -= np.partition(held_out, beside_the_border)[beside_the_border].mean()
    line, line_floor = _valley(held_out[: first.size], -held_out[first.size :], LINE_SHARE)
    depths, saddle = _depths(view, rows, sides, fitted, max(first.sparseness, second.sparseness))
    one, other = (own[own < np.inf] for own in np.split(depths, [first.size]))
    path, path_floor = _valley(one, other, _PATH_SHARE, min(first.spacing, second.spacing) / 2)

    smaller = min(first.size, second.size)
    mass = min(np.maximum(math.log(saddle) - cluster.log_radii, 0).sum() for cluster in pair)
    dimension = (first.dimension * first.size + second.dimension * second.size) / len(rows)
    # A curve has no room for a saddle, only for gaps.
    room = max(min(dimension, first.wide_dimension, second.wide_dimension) - 1, 0)
    halved = math.prod(map(partial(_halving_loss, view), pair, np.split(fitted, [first.size]), strict=True))
    unevenness = math.hypot(first.unevenness, second.unevenness, 1e-9)
    unlike = max(abs(first.sparseness - second.sparseness) - 2 / dimension / math.sqrt(smaller), 0)
    return Measures(
        line=_signed_log(line),
        line_floor=line_floor,
        hollow=max(first.hollow, second.hollow),
        bend=_bend(view.points[rows, :_BENT_AXES], fitted, np.where(sides[rows] == 1, depths, -depths)),
        path=_signed_log(path),
        path_floor=path_floor,
        saddle=_signed_log(mass * room / math.sqrt(smaller)),
        cut=math.log(math.sqrt(halved) / (2 * min(first.leak, second.leak) + 1)),
        contrast=_signed_log(min(unlike / unevenness, _STARK)),
        rows=smaller,
    )


def _discriminant(view: View, first: Cluster, second: Cluster) -> tuple[Floats, Floats]:
    """Both clusters' rows along Fisher's discriminant: as fitted, and each as if it had been left out of the fit.

    In many columns, rows would otherwise fall on the two sides of any labels at all.
    """
    n, width = first.size + second.size, len(first.centre)
    within = (first.scatter + second.scatter) / n + view.rounding
    # The fewer the rows for the columns, the rounder their covariance is taken to be.
    within.flat[:: width + 1] += within.trace() * (9 * width / n**2 + 1e-9) + 1e-20
    precision, shift = np.linalg.inv(within), first.centre - second.centre
    direction = precision @ shift
    half, fitted, held_out = shift @ direction / 2, [], []
    for cluster, side in ((first, 1), (second, -1)):
        along = side * (cluster.offsets @ direction)
        leverage = np.einsum("ij,ij->i", cluster.offsets @ precision, cluster.offsets)
        # A row's pull on its own centre. The rest is Sherman and Morrison's formula.
        pull = 1 / (cluster.size - 1)
        across, own = along - pull * leverage, (1 + pull / 2) * leverage + along / 2
        stretch = own * across / np.maximum(n / (1 + pull) - leverage, n / 20)
        fitted.append(side * (half + along))
        held_out.append(
            side * (half + along - pull * (1 + pull / 2) * leverage + stretch)
            + view.blur_along(direction, cluster.rows)
        )
    return np.concatenate(fitted), np.concatenate(held_out)


def _depths(
    view: View, rows: Ints, sides: Ints, positions: Floats, sparseness: float
) -> tuple[Floats, float]:
    """The rows' distances along the graph from the border, and the radius at which the two clusters join."""
    graph = view.graph
    gaps, partners = np.full(graph.n, np.inf), np.zeros(graph.n, np.intp)
    saddle = find_contacts(graph.nearest, graph.distances, graph.radii, rows, sides, gaps, partners)
    if math.log(saddle) > sparseness + _WILD:  # none lists the other, or only an outlier does
        near = rows[np.argsort(np.abs(positions))]
        ones, others = (near[sides[near] == side][:_FACING_ROWS] for side in (1, 2))
        for own, across in ((ones, others), (others, ones)):
            partners[own] = across[halved_squares(view.points[own], view.points[across]).argmin(axis=1)]
            gaps[own] = np.linalg.norm(view.points[own] - view.points[partners[own]], axis=1)
        saddle = np.maximum(gaps, np.maximum(graph.radii, graph.radii[partners])).min()
    close = rows[gaps[rows] < np.inf]
    gap, across = gaps[close], partners[close]
    facing = gap <= np.maximum(2 * gap.min(), np.minimum(graph.radii[close], graph.radii[across]))
    depths = np.full(graph.n, np.inf)
    # Any border, wherever it is drawn, has a gap of the usual spacing.
    excess = gap - np.maximum(graph.spacings[close], graph.spacings[across])
    depths[close[facing]] = excess[facing].clip(0) / 2
    edges, scratch = graph.lengths, np.zeros((2, graph.n + 1), np.intp)
    walk_inwards(edges.indptr, edges.indices, edges.data, sides, rows, depths, scratch)
    return depths[rows], float(saddle)


def _valley(one: Floats, other: Floats, share: float, narrowest: float | None = None) -> tuple[float, float]:
    """`emptiest_band` for two clusters' depths, which are negative past the border. A body is the middle half."""
    if min(len(one), len(other)) < FEWEST_ROWS:
        return 0.0, 1.0
    quartiles = [np.sort(own)[[len(own) // 4, len(own) // 2, -1 - len(own) // 4]] for own in (one, other)]
    widest = min(quartiles[0][1], quartiles[1][1])
    if widest <= 0:
        return _NO_VALLEY, 1.0
    line, bodies = np.sort(np.concatenate((one, -other))), np.empty((2, 2))
    for body, (low, high) in zip(bodies, (quartiles[0][::2], -quartiles[1][::-2]), strict=True):
        body[:] = (
            max(line.searchsorted(high, "right") - line.searchsorted(low) - 1, 1),
            max(high - low, 1e-9 * widest),
        )
    narrowest = widest / 4 if narrowest is None else min(max(narrowest, widest / 200), widest / 2)
    score, floor = emptiest_band(np.sort(np.abs(line)), bodies, narrowest, widest, share)
    return max(score, _NO_VALLEY), min(floor, 1.0)


def _halving_loss(view: View, cluster: Cluster, positions: Floats) -> float:
    """What the graph loses where a cluster is cut in two, parallel to its border."""
    halves = np.zeros(len(view.points), np.int8)
    halves[cluster.rows] = 1 + (positions > _middle(positions))
    return 1 + halving_loss(view.graph.nearest, view.graph.weights, cluster.rows, halves)


def _bend(points: Floats, positions: Floats, depths: Floats) -> float:
    """The share of the spread off the line that follows from the depth along the graph, beyond chance."""
    t = (positions - positions.mean()) / (positions.std() or 1)
    centred = points - points.mean(axis=0)
    off_line = centred - np.outer(t, t @ centred / len(t))
    order = np.argsort(depths, kind="stable")
    order = order[np.isfinite(depths[order])]
    starts = np.unique(np.arange(_BINS) * len(order) // _BINS)
    explained = (np.add.reduceat(off_line[order], starts) ** 2).sum(axis=1) @ (
        1 / np.diff(starts, append=len(order))
    )
    total = np.vdot(off_line, off_line) + 1e-9 * np.vdot(centred, centred) + 1e-300
    return max(float(explained / total) - (_BINS - 1) / len(t), 0.0)


def _signed_log(value: float) -> float:
    return math.copysign(math.log1p(abs(value)), value)


def _middle(values: Floats) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
