"""Principal axes."""

from typing import Any

import numpy as np

from clustervet.arrays import Floats

_POWER_STEPS = 4


def winsorised(points: Floats) -> Floats:
    """Centred points with far outliers pulled in, so that a few rows cannot claim an axis or a centre."""
    points = points - np.median(points, axis=0)
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    if limit := 2 * np.quantile(lengths, 0.9):
        points = points * (limit / np.maximum(lengths, limit))
    return np.asarray(points - points.mean(axis=0))


def principal_axes(table: Any, count: int) -> Floats:
    """Up to `count` axes as columns, widest first, of a dense or sparse table. Axes of no spread are left out."""
    mean = np.asarray(table.mean(axis=0)).ravel()
    if isinstance(table, np.ndarray) and table.shape[1] <= 16 * count:
        centred = table - mean
        variances, axes = np.linalg.eigh(centred.T @ centred)
        return axes[:, variances > 1e-14 * variances[-1]][:, ::-1][:, :count]
    scores = np.random.default_rng(0).normal(size=(table.shape[0], count))
    for _ in range(_POWER_STEPS):  # centred on the fly, so that sparse data stay sparse
        axes = np.linalg.qr(table.T @ scores - np.outer(mean, scores.sum(axis=0)))[0]
        scores = table @ axes - mean @ axes
    return np.asarray(axes @ principal_axes(scores, count))
