"""The sampled rows in a few Euclidean dimensions, under one scaling of their columns."""

from functools import cached_property

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.geometry.axes import principal_axes, winsorised
from clustervet.geometry.graph import NeighbourGraph, graph_of
from clustervet.spaces import Vectors
from clustervet.summaries.neighbours import NEIGHBOURS, neighbours

BLUR = 0.6  # in steps; at 0.5 two neighbouring values just merge into one mode
_DIMENSIONS = 64
_RIDGE = 0.3  # of the mean local variance: keeps whitening from blowing up directions of mere noise
_PROBES = 1000  # rows whose neighbourhoods are measured
_REACH = 1.5  # neighbourhoods this many steps wide cross a column's gaps without any blur


class View:
    """Principal coordinates, whitened by the differences between neighbours.

    Directions in which neighbours differ are variation within groups, so whitening gives the others more say.
    A valley stays a valley under any such linear map.

    Tied values are blurred only as far as the graph needs to cross their gaps. A projection takes the whole blur of
    its two heaviest columns instead: one category makes no groups, but many answers that agree do.
    """

    def __init__(self, name: str, values: Floats, steps: Floats, scales: Floats) -> None:
        self.name, self.centre = name, np.median(values, axis=0)
        values = values - self.centre
        axes = principal_axes(winsorised(values * scales), _DIMENSIONS) * scales[:, None]
        self.steps = np.sqrt((steps**2).mean(axis=0))
        self.noise = BLUR * steps * np.random.default_rng(0).normal(size=steps.shape)
        self.columns = (values + self.noise) * scales
        blur = self.noise * self._need_of_blur(values @ axes, axes) if self.steps.any() else 0.0
        points = (values + blur) @ axes
        whitening = _local_whitening(points)
        self.axes = axes @ whitening @ principal_axes(winsorised(points @ whitening), _DIMENSIONS)
        self.points: Floats = (values + blur) @ self.axes
        self.blur = self.points - values @ self.axes
        self.space = Vectors(self.points, "euclidean")

    def _need_of_blur(self, points: Floats, axes: Floats) -> Floats:
        moves = _REACH * self.steps * np.linalg.norm(axes, axis=1)
        radius = np.median(np.linalg.norm(_to_neighbours(points)[:, -1], axis=1))
        return np.asarray(np.sqrt(1 - (np.minimum(radius, moves) / (moves + 1e-300)) ** 2))

    def place(self, values: Floats) -> Floats:
        """The coordinates of other rows."""
        return np.asarray((values - self.centre) @ self.axes)

    @property
    def graph(self) -> NeighbourGraph:
        return graph_of(self.space)

    @cached_property
    def rounding(self) -> Floats:
        """The covariance that the columns' steps hide."""
        moves = self.axes * self.steps[:, None]
        return np.asarray(BLUR**2 * moves.T @ moves)

    def blur_along(self, direction: Floats, rows: Ints) -> Floats | float:
        """What positions along a direction gain when they trade the graph's blur for their own."""
        if not self.steps.any():
            return 0.0
        loadings = self.axes @ direction
        heaviest = np.argsort(np.abs(loadings) * self.steps)[-2:]  # a change of category moves two columns
        return np.asarray(
            self.noise[rows[:, None], heaviest] @ loadings[heaviest] - self.blur[rows] @ direction
        )


def _to_neighbours(points: Floats) -> Floats:
    """The differences from some rows to their nearest: rows x neighbours x dimensions."""
    probes = np.arange(min(len(points), _PROBES))
    nearest = neighbours(Vectors(points, "euclidean"), min(NEIGHBOURS, len(points) - 1), probes).indices
    return np.asarray(points[nearest] - points[probes, None])


def _local_whitening(points: Floats) -> Floats:
    differences = winsorised(_to_neighbours(points).reshape(-1, points.shape[1]))
    variances, axes = np.linalg.eigh(differences.T @ differences / len(differences))
    return np.asarray(axes / np.sqrt(variances + (_RIDGE * variances.mean() or 1)))
