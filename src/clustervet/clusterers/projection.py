"""Projection pursuit: the cut in two that explains most of the spread along its own direction, however narrow."""

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.geometry.axes import principal_axes, winsorised

_STARTS, _STEPS = 24, 8
_AXES = 64
_ROWS_AN_AXIS = 10  # with fewer, some oblique direction parts any rows


def best_split(table: Floats, oblique: bool, rng: np.random.Generator) -> Ints:
    """Two clusters, parted along one column or principal axis, or else along any direction."""
    table = winsorised(table)
    scores = table @ principal_axes(
        table, max(min(len(table) // _ROWS_AN_AXIS, _AXES), 2) if oblique else _AXES
    )
    if not scores.size:
        return np.zeros(len(table), np.intp)
    lines = _pursued(scores / scores.std(axis=0), rng) if oblique else np.hstack([table, scores])
    explained, sides = _two_means(lines)
    return sides[:, explained.argmax()].astype(np.intp)


def _pursued(white: Floats, rng: np.random.Generator) -> Floats:
    """Positions along directions that 2-means has refined, which in whitened rows is Fisher's discriminant.

    They start from rows, and from the directions of least kurtosis (Peña, Prieto and Viladomat 2010).
    """
    flattest = np.linalg.eigh((white.T * (white**2).sum(axis=1)) @ white)[1][:, : _STARTS // 4]
    lines = white @ np.hstack([flattest, white[rng.integers(len(white), size=_STARTS)].T])
    for _ in range(_STEPS):
        lines = white @ (white.T @ _two_means(lines)[1])
    return np.asarray(lines)


def _two_means(lines: Floats) -> tuple[Floats, Floats]:
    """For each column of centred positions: how much of its variance the best cut explains, and that cut's sides."""
    ordered, below = np.sort(lines.T), np.arange(1, len(lines))
    between = ordered.cumsum(axis=1)[:, :-1] ** 2 / (below * (len(lines) - below))
    cuts = ordered[np.arange(len(ordered)), between.argmax(axis=1)]
    return between.max(axis=1) / np.maximum(lines.var(axis=0), 1e-300), 1.0 * (lines > cuts)
