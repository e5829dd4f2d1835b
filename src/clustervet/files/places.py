"""Columns of latitude and longitude -> radians."""

from typing import Any

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.display import quoted_list, spelled
from clustervet.errors import InputError
from clustervet.files.features import Selection
from clustervet.files.table import Names, RawTable
from clustervet.inputs.places import coordinate_named, could_be_radians

_MOST_DEGREES = {"latitude": 90, "longitude": 360}
_IN_ORDER = ["LATITUDE", "LONGITUDE"]


def place_columns(table: RawTable, features: Names, left_out: set[int]) -> list[str]:
    """The two columns, latitude first: by their names, or else in the order given."""
    offered = table.find(features, "features") or range(len(table.names))
    names = [table.names[j] for j in offered if j not in left_out]
    latitudes, longitudes = ([n for n in names if coordinate_named(n) == role] for role in _MOST_DEGREES)
    if len(latitudes) == len(longitudes) == 1 and (len(names) == 2 or not features):
        return latitudes + longitudes
    if len(names) != 2:
        raise InputError(
            f"{spelled('metric', 'haversine')} takes two columns, not {quoted_list(names, 8)}; "
            f"pass {spelled('features', _IN_ORDER)}"
        )
    return names[::-1] if names[0] in longitudes or names[1] in latitudes else names


def in_radians(X: Any, table: RawTable, choice: Selection, rows: Ints, columns: list[int]) -> Floats:
    """Places that could all be radians are taken as such: as degrees, they would lie on the open sea."""
    if len(columns) != 2 or not isinstance(X, np.ndarray):
        raise InputError(
            f"{spelled('metric', 'haversine')} needs two dense columns, latitude and longitude, as its features"
        )
    for values, column, (role, most) in zip(X.T, columns, _MOST_DEGREES.items(), strict=True):
        if (beyond := np.abs(values) > most).any():
            raise InputError(
                f"{table.place(rows[beyond.argmax()], column)} holds {values[beyond.argmax()]:g}, which is no "
                f"{role}; correct it, or pass {spelled('features', _IN_ORDER)} in that order"
            )
    unit = "radians" if could_be_radians(X) else "degrees"
    choice.notes.append(f"Read the places as {unit}. Distances are in radians: times 6,371 gives kilometres.")
    return np.asarray(X if unit == "radians" else np.radians(X, dtype=np.float64))
