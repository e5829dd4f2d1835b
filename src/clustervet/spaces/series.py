"""Time series under dynamic time warping."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.inputs.series import as_series
from clustervet.inputs.settings import check_count
from clustervet.kernels import distances as kernels
from clustervet.kernels.warping import warped_distances
from clustervet.spaces.base import Space, cost_of, unit_of


@dataclass(frozen=True)
class DTW:
    """Dynamic time warping within a band, a distance between time series.

    Pass an instance as `metric`. Warping matches similar shapes even if they occur at different times, and
    the band limits how far apart those times may be. For no limit, `metric="dtw"` is enough.

    Parameters
    ----------
    band : int, optional
        The largest number of steps by which matched times may differ, beyond the difference between the
        lengths of the two series. It is tslearn's `sakoe_chiba_radius`.

    See Also
    --------
    evaluate : See the other metrics.

    References
    ----------
    .. [1] tslearn's definition:
       https://tslearn.readthedocs.io/en/stable/gen_modules/metrics/tslearn.metrics.dtw.html

    Examples
    --------
    >>> import clustervet as cv
    >>> peaks = [[0, 5, 0, 0, 0], [0, 0, 0, 5, 0], [2, 2, 2], [2, 2, 2, 2]]
    >>> cv.silhouette(peaks, list("aabb"), metric="dtw").value
    1.0
    >>> round(cv.silhouette(peaks, list("aabb"), metric=cv.DTW(band=1)).value, 2)
    0.35
    """

    band: int | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class SeriesSpace(Space):
    """Each row holds a series, time by time with its channels side by side, and then NaN."""

    channels: int
    band: int | None

    @classmethod
    def of(cls, X: Any, band: int | None) -> Self:
        series, band = as_series(X), None if band is None else check_count("band", band, 0)
        unit = unit_of(np.nanmax(np.abs(series)))
        return cls(series.reshape(len(series), -1), "dtw", None, unit, channels=series.shape[2], band=band)

    @property
    def has_features(self) -> bool:
        return False

    @property
    def _differences(self) -> int:
        times = self.width // self.channels
        return self.width * (times if self.band is None else min(2 * self.band + 1, times))

    @property
    def pair_cost(self) -> float:
        return cost_of(self._differences)

    @property
    def block_side(self) -> int:
        return min(max(math.isqrt(2**27 // self._differences), 16), 512)

    def operands(self, rows: Ints, cols: Ints) -> kernels.Operands:
        left, right = (self._series(side) / self.unit for side in (rows, cols))
        return kernels.given(warped_distances(left, right, self.band))

    def as_given(self) -> Any:
        return self._series(np.arange(self.n)) if self.channels > 1 else self.data.copy()

    def _series(self, rows: Ints) -> Floats:
        cells = np.ascontiguousarray(self.data[rows])
        return cells.reshape(len(rows), self.data.shape[1] // self.channels, self.channels)
