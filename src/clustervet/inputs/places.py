"""Places on a sphere: latitude, then longitude, in radians."""

import re
from typing import Any

import numpy as np

from clustervet.arrays import Floats
from clustervet.errors import InputError
from clustervet.inputs.points import Points

_ROUNDING = 1 + 1e-6  # in float32, a pole lies beyond pi / 2
_NAMES = {"latitude": r"lat(itude)?", "longitude": r"lon(g|gitude)?|lng"}


def coordinate_named(name: Any) -> str | None:
    """Whether a column's name, such as pickup_lat or decimalLongitude, says "latitude" or "longitude"."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())
    return next((role for role, spelt in _NAMES.items() if any(re.fullmatch(spelt, w) for w in words)), None)


def could_be_radians(places: Floats) -> bool:
    """Longitudes may run from -pi or from 0."""
    return bool((np.abs(places) <= _ROUNDING * np.array([np.pi / 2, 2 * np.pi])).all())


def as_places(points: Points) -> Floats:
    """Refuse what would score without error, and wrongly: degrees, and longitude first."""
    if points.data.shape[1] != 2 or not isinstance(points.data, np.ndarray):
        raise InputError(
            'metric="haversine" takes two dense columns, latitude and longitude in radians; '
            f"X has shape {points.data.shape}."
        )
    places = points.data.astype(np.float64)
    first, second = map(coordinate_named, points.columns or (None, None))
    if first == "longitude" or second == "latitude":
        raise InputError(f"X has the columns {points.columns}. Put latitude first and longitude second.")
    if could_be_radians(places):
        return places
    if could_be_radians(places[:, ::-1]):
        row = np.abs(places[:, 0]).argmax()
        raise InputError(
            f"X row {row} has the latitude {places[row, 0]:g}, which is beyond a pole in radians. For degrees, "
            "pass np.radians(X); if longitude comes first, swap the columns."
        )
    row = np.abs(places).max(axis=1).argmax()
    raise InputError(
        f"X row {row} is ({places[row, 0]:g}, {places[row, 1]:g}), which can only be degrees. "
        'metric="haversine" takes latitude and longitude in radians: pass np.radians(X).'
    )
