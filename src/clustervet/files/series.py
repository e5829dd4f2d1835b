"""A table with one time series a row -> series that end where their cells do."""

import numpy as np

from clustervet.arrays import Bools, Floats, Ints
from clustervet.display import counted, listed, spelled
from clustervet.errors import InputError
from clustervet.files.features import Selection
from clustervet.files.table import RawTable


def build_series(
    table: RawTable, choice: Selection, columns: list[int], unlabelled: Bools, drop: bool
) -> tuple[Floats, Ints]:
    """The series, and their rows in the table. With `drop`, one that has a gap inside is left out."""
    if choice.values:
        X = np.column_stack([choice.values.pop(j) for j in columns])
    else:
        X = table.matrix[:, columns]
        X = np.asarray(X.toarray() if hasattr(X, "toarray") else X, np.float64)
    if len(columns) < len(table.names) and table.channels > 1:
        raise InputError("an array of series with several channels is read whole; choose no columns")
    lengths = np.count_nonzero(~np.isnan(X), axis=1).clip(1)
    gaps = np.isnan(X) & (np.arange(X.shape[1]) < lengths[:, None])
    if gaps.any() and not drop:
        row, at = np.argwhere(gaps)[0]
        raise InputError(
            f"{table.place(row, columns[at])} has no value, and only the end of a series may be empty; "
            f"fill it in, or pass {spelled('missing', 'drop-rows')}"
        )
    if (dropped := unlabelled | gaps.any(axis=1)).any():
        places = f"{table.unit} {listed(table.lines[dropped].tolist())}"
        choice.notes.append(f"Dropped {counted(dropped.sum(), 'row')} with missing cells: {places}.")
    X = X[~dropped]
    return X.reshape(len(X), -1, table.channels) if table.channels > 1 else X, np.flatnonzero(~dropped)
