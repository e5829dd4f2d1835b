"""Time series, of any lengths and with one channel or several."""

from typing import Any

import numpy as np

from clustervet.arrays import Floats
from clustervet.errors import InputError
from clustervet.inputs.points import as_frame, is_numeric, is_sparse, stacked_floats

_FORMS = "a list of series, a table with one series a row, or an array of series x times x channels"


def as_series(X: Any) -> Floats:
    """An array of series x times x channels, in which the shorter series end in NaN."""
    try:
        series = _stacked(X)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f'metric="dtw" takes numbers, as {_FORMS} ({error}).') from None
    if series.ndim not in (2, 3) or not len(series):
        raise InputError(f'metric="dtw" takes {_FORMS}; X has shape {series.shape}.')
    series = np.atleast_3d(series)
    lengths = (~np.isnan(series)).any(axis=2).sum(axis=1)
    if not lengths.all():
        raise InputError(f"X row {lengths.argmin()} is an empty series. Drop it.")
    faults = ~np.isfinite(series).all(axis=2) & (np.arange(series.shape[1]) < lengths[:, None])
    if faults.any():
        row, time = np.argwhere(faults)[0]
        raise InputError(
            f"X row {row} is missing or infinite at time {time}, and NaN may only pad the end of a series. "
            "Interpolate that time, or leave it out of the series."
        )
    return series[:, : lengths.max()]


def _stacked(X: Any) -> Floats:
    if is_sparse(X):
        X = X.toarray()
    elif (frame := as_frame(X)) is not None:
        words = [name for name, column in frame.items() if not is_numeric(column) and column.notna().any()]
        if not words:
            return stacked_floats(frame)
        if frame.shape[1] > 1:
            raise InputError(f"X column {words[0]!r} is not numeric. Give only the times of the series.")
        X = frame.iloc[:, 0]  # each cell is a series
    if getattr(X, "dtype", np.dtype(object)).kind in "iufb":
        return np.asarray(np.ma.filled(np.ma.asarray(X, np.float64), np.nan))
    return _padded([np.asarray(one, np.float64) for one in X])


def _padded(each: list[Floats]) -> Floats:
    if not each or any(one.ndim not in (1, 2) for one in each):
        raise InputError(f'metric="dtw" takes {_FORMS}; the entries of X are not series.')
    each = [one[:, None] if one.ndim == 1 else one for one in each]
    channels = next((one.shape[1] for one in each if len(one)), 1)
    series = np.full((len(each), max(map(len, each)), channels), np.nan)
    for row, one in enumerate(each):
        if len(one) and one.shape[1] != channels:
            raise InputError(
                f"X row {row} has {one.shape[1]} channels, and those before it {channels}. Give each series as "
                "times x channels, with the same channels."
            )
        series[row, : len(one)] = one
    return series
