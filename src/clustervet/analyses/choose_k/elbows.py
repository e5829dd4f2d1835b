"""Where a falling curve stops falling fast."""

from typing import Any

import numpy as np

from clustervet.errors import InputError

_SHARPNESS = 3.0
_LEAST_DROP = 0.02


def elbows(k: Any, sse: Any) -> list[int]:
    """Every k at which the SSE turns: on log-log axes it falls three times as steeply before as after.

    Data with no groups have an SSE near a power of k. That is a straight line on those axes, and so has no
    elbow whatever the range of k.

    Examples
    --------
    >>> elbows([1, 2, 3, 4, 5], [100, 50, 10, 9, 8]), elbows(range(1, 21), [100 / k for k in range(1, 21)])
    ([3], [])
    """
    k, sse = np.asarray(k), np.asarray(sse, np.float64)
    if k.ndim != 1 or k.shape != sse.shape or (k < 1).any() or (np.diff(k) <= 0).any():
        raise InputError("k must rise from 1 or more, and sse must have one value for each k.")
    k, sse = k[np.isfinite(sse)], sse[np.isfinite(sse)]
    if len(k) < 3 or sse[0] <= 0:
        return []
    # A fit that is worse than the one before it is a poor local optimum, not a turn.
    x, y = np.log(k), np.log(np.minimum.accumulate(sse).clip(1e-12 * sse[0]))
    at = np.arange(1, len(k) - 1)
    ahead = np.minimum(at + 2, len(k) - 1)
    drop = y[at - 1] - y[at]
    before = drop / (x[at] - x[at - 1])
    after = np.maximum((y[at] - y[ahead]) / (x[ahead] - x[at]), (y[at] - y[at + 1]) / (x[at + 1] - x[at]))
    # One flat step may be a poor fit too, so an elbow must also stand out from the curve's gentler slopes.
    after = np.maximum(after, np.quantile(-np.diff(y) / np.diff(x), 0.25, method="lower"))
    return [int(value) for value in k[at[(before > _SHARPNESS * after) & (drop > _LEAST_DROP)]]]
