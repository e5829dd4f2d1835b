"""Tell a valley from the hollow of a bent cloud.

Seen edge-on, an evenly filled arc or ring has two peaks. Such a valley gives itself away in the directions
that the projection dropped: its rows lie off the line through the peaks.
"""

from collections.abc import Sequence

import numpy as np

from clustervet.arrays import Floats, Ints


def off_axis(points: Floats, t: Floats, peaks: Sequence[Ints]) -> Floats:
    """Each row's offset from the line through two peaks, at its own position `t` along that line."""
    (start, origin), (end, target) = ((np.median(t[rows]), np.median(points[rows], axis=0)) for rows in peaks)
    return np.asarray(points - origin - np.outer((t - start) / (end - start or 1.0), target - origin))


def is_straight(
    offsets: Floats, scalings: list[Floats], floor: Ints, peaks: Sequence[Ints], slack: float = 0.0
) -> bool:
    """Whether the valley's rows are neither farther from the axis than both peaks' nor nearer, by ranks."""

    def sizes(rows: Ints) -> Floats:
        lengths = [np.linalg.norm(offsets[rows] / scales, axis=1) for scales in scalings]
        return np.column_stack([np.abs(offsets[rows]), *lengths])

    first, second = (_rank_sum(sizes(floor), sizes(peak)) for peak in peaks)
    unlike = np.where(first * second > 0, np.minimum(np.abs(first), np.abs(second)), 0)
    return bool(unlike.max() < np.sqrt(2 * np.log(len(unlike))) + slack)


def are_mingled(first: Floats, second: Floats) -> bool:
    """Whether two samples alternate as often as samples of one population would (Wald and Wolfowitz).

    A short sample shows too little either way, and does not pass.
    """
    m, n = len(first), len(second)
    runs = 1 + np.count_nonzero(np.diff(np.argsort(np.concatenate([first, second])) < m))
    mean = 1 + 2 * m * n / (m + n)
    return n >= 15 and bool(runs > mean - 2 * np.sqrt((mean - 1) * (mean - 2) / (m + n - 1)))


def _rank_sum(first: Floats, second: Floats) -> Floats:
    """Wilcoxon's z for each column; 0 for one that holds only rounding errors."""
    both, m, n = np.vstack([first, second]), len(first), len(second)
    ranks = np.argsort(np.argsort(both, axis=0), axis=0)[:m]
    z = (ranks.sum(axis=0) - m * (m + n - 1) / 2) / np.sqrt(m * n * (m + n + 1) / 12)
    return np.where(np.ptp(both, axis=0) > 1e-13, z, 0)
