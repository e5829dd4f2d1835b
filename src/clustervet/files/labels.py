"""Labels and categories: text as typed, so that NA, 01 and 1 stay three things."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.arrays import Array, Ints
from clustervet.display import quoted_list
from clustervet.files.numbers import is_text
from clustervet.files.table import Cells, tidy
from clustervet.inputs import classes

# Whole numbers as programs write them: 3, 3.0, 3,00 or NumPy's 3.000e+00; never 03 or +3.
WHOLE = re.compile(r"-?(0|[1-9]\d{0,14})([.,]0+)?|-?\d\.\d+e\+(0\d|1[0-4])", re.ASCII)


@dataclass(frozen=True)
class Categories:
    """The distinct texts of a column, and which of them each row has; -1 where it has none."""

    names: list[str]
    codes: Ints

    def text(self) -> Array:
        return np.array([*self.names, ""], dtype=object)[self.codes]


def as_text(cells: Cells) -> Cells:
    """Cells of any type as text, empty where null."""
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    try:
        return (cells if is_text(cells) else cells.cast(pa.string())).fill_null("")
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:  # lists, records and raw bytes
        return pa.array(["" if cell is None else str(cell) for cell in cells.to_pylist()], pa.string())


def as_categories(cells: Cells, missing: Collection[str] = ("",)) -> Categories:
    cells = as_text(cells)
    distinct = cells.unique()
    positions: dict[str, int] = {}
    merged = [
        -1 if name in missing else positions.setdefault(name, len(positions))
        for name in map(tidy, distinct.to_pylist())
    ]
    return Categories(list(positions), np.array(merged)[pc.index_in(cells, distinct).to_numpy()])


def as_labels(column: Categories, rows: Ints) -> Array:
    """Integers where that loses no distinction, else text. Any spelling of -1.0 is -1, which means noise."""
    wholes = [_whole(name) for name in column.names]
    names = ["-1" if whole == -1 else name for name, whole in zip(column.names, wholes, strict=True)]
    if None not in wholes and len(set(wholes)) == len(set(names)):
        return np.array(wholes, dtype=np.int64)[column.codes[rows]]
    return Categories(names, column.codes[rows]).text()


def as_classes(column: Categories, rows: Ints, unknown_class: str | None) -> Any:
    """`as_labels`; or, given the mark of an unknown class, encoded classes in which an empty cell is unknown too."""
    if unknown_class is None:
        return as_labels(column, rows)
    known, values = column.codes[rows] >= 0, np.full(len(rows), None)
    values[known] = as_labels(column, rows[known])
    return classes.as_classes(values, unknown_class)


def _whole(name: str) -> int | None:
    name = name.replace("\u2212", "-")
    value = float(name.replace(",", ".")) if WHOLE.fullmatch(name) else 0.5
    return int(value) if value.is_integer() else None


def lookalikes(column: Categories) -> str:
    """Names that differ only in case, a final stop or a final .0, and may be one name mistyped."""
    groups: dict[str, list[str]] = {}
    for name in column.names:
        if _whole(name) != -1:
            groups.setdefault(re.sub(r"\.0*$", "", name.casefold()), []).append(name)
    return quoted_list(name for group in groups.values() if len(group) > 1 for name in group)
