"""Directions in which to look for an empty slab."""

import numpy as np

from clustervet.analyses.tendency.table import Table, View, tamed
from clustervet.arrays import Floats

STARTS = 12
STEPS = 12
KEPT = 6


def fan(view: View) -> Floats:
    """Directions spread evenly over the plane of the first two components and the space of the first three."""
    angle = np.pi * np.arange(12) / 12
    height = (np.arange(30) + 0.5) / 30
    turn = np.pi * (3 - np.sqrt(5)) * np.arange(30)
    flat = np.array([np.cos(angle), np.sin(angle), 0 * angle])
    raised = np.array([np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height])
    dims = min(len(view.spreads), 3)
    mixes = (np.ones((1, 1)), flat[:2], np.hstack([flat, raised]))[dims - 1]
    return view.axes[:, :dims] / view.spreads[:dims] @ mixes


def pursued(table: Table, axes: Floats, rng: np.random.Generator) -> Floats:
    """Directions within the span of `axes` along which the rows split in two, whatever their variance.

    Starts are independent components and far rows; each is refined by 2-means in whitened coordinates,
    which is Fisher's discriminant of its own split.
    """
    points = tamed(table.values @ axes)
    _, spreads, rotation = np.linalg.svd(points / np.sqrt(len(points)), full_matrices=False)
    whitening = rotation.T / np.maximum(spreads, 1e-6 * spreads[0] + 1e-300)
    points = points @ whitening
    starts = points[rng.integers(len(points), size=2 * STARTS)].T
    starts = np.hstack([_independent(points, starts[:, :STARTS]), starts[:, STARTS:]])
    return np.asarray(axes @ whitening @ _two_means(points, starts))


def _unit(directions: Floats) -> Floats:
    return np.asarray(directions / (np.linalg.norm(directions, axis=0) + 1e-300))


def _independent(points: Floats, directions: Floats) -> Floats:
    """FastICA's fixed-point step, from each start separately."""
    for _ in range(2 * STEPS):
        directions = _unit(directions)
        bent = np.tanh(points @ directions)
        directions = points.T @ bent / len(points) - (1 - bent**2).mean(axis=0) * directions
    return directions


def _two_means(points: Floats, directions: Floats) -> Floats:
    """Refine each direction towards its best split, and keep those whose splits explain the most."""
    n, each = len(points), np.arange(directions.shape[1])
    below = np.arange(1, n)[:, None]
    for _ in range(STEPS // 2):
        t = points @ directions
        ordered = np.sort(t, axis=0)
        explained = np.cumsum(ordered, axis=0)[:-1] ** 2 / (below * (n - below))
        directions = _unit(points.T @ (t > ordered[explained.argmax(axis=0), each]))
    return directions[:, np.argsort(-explained.max(axis=0))[:KEPT]]
