"""The Hopkins statistic: are the rows spread uniformly over their frame?"""

from typing import Literal

import numpy as np

from clustervet.arrays import Floats
from clustervet.geometry.axes import principal_axes

Frame = Literal["box", "pca"]
TEST_CELLS = 30_000  # of each simulated table
TEST_ROWS = 500
TEST_PROBES = 100
POOL = 1000  # distances measured once, from which every repeat draws


def framed(points: Floats, frame: Frame) -> Floats:
    """The points, near 1 in size, in axes where the frame is their bounding box."""
    points = points[:, np.ptp(points, axis=0) > 0]
    points = points / np.abs(points).max(initial=1e-300)
    points = points - points.mean(axis=0)
    if frame == "pca" and points.size:
        points = points @ principal_axes(points, points.shape[1])
    return np.asarray(points / np.abs(points).max(initial=1e-300))


def hopkins_samples(
    points: Floats, power: float, size: int, repeats: int, rng: np.random.Generator
) -> Floats:
    """The statistic of framed points, `repeats` times, each from `size` rows and as many uniform probes."""
    pools = _nearest(points, max(size, min(POOL, 100_000 // points.shape[1])), rng)
    probes, rows = (
        np.array([rng.choice(pool, size, replace=False) for _ in range(repeats)]) for pool in pools
    )
    return np.asarray((1 + np.tanh((_log_sum(probes, power) - _log_sum(rows, power)) / 2)) / 2)


def hopkins_pvalue(points: Floats, frame: Frame, n_resamples: int, rng: np.random.Generator) -> float:
    """How often uniform points in the same frame give as high a ratio of the statistic's two distances.

    The ratio is of geometric means: in many columns the sums of powers hang on one distance each.
    """
    kept = int(np.clip(TEST_CELLS // points.shape[1], 50, TEST_ROWS))
    points = framed(points[rng.permutation(len(points))[:kept]], frame)
    if not points.size:
        return 1 / (n_resamples + 1)  # nearly every row is the same one

    def log_ratio(some: Floats) -> float:
        probes, rows = _nearest(some, TEST_PROBES, rng)
        return float(probes.mean() - rows.mean())

    observed = log_ratio(points)
    null = [log_ratio(framed(_uniform(points, len(points), rng), frame)) for _ in range(n_resamples)]
    return float((1 + np.sum(np.array(null) >= observed)) / (n_resamples + 1))


def _uniform(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    return np.asarray(points.min(axis=0) + np.ptp(points, axis=0) * rng.random((count, points.shape[1])))


def _nearest(points: Floats, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Log distances to the nearest point: from `count` uniform probes, and from as many of the points."""
    rows = rng.permutation(len(points))[:count]
    starts = np.vstack([points[rows], _uniform(points, count, rng)])
    farness = starts @ (-2 * points.T)
    farness += (points * points).sum(axis=1)
    farness[np.arange(len(rows)), rows] = np.inf
    logs = np.log(np.linalg.norm(starts - points[farness.argmin(axis=1)], axis=1) + 1e-300)
    return logs[len(rows) :], logs[: len(rows)]


def _log_sum(logs: Floats, power: float) -> Floats:
    """The logarithm of each row's sum of powers, which would overflow as they are."""
    return np.asarray(np.logaddexp.reduce(power * logs, axis=1))
