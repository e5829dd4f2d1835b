"""The matrix of features: its missing cells and its scale. A matrix that needs nothing is never copied."""

from typing import Any

import numpy as np

from clustervet.arrays import Array, Bools, Floats, Ints
from clustervet.display import counted, listed, quoted, spelled
from clustervet.errors import InputError
from clustervet.files.features import MIXED_METRICS, Selection
from clustervet.files.table import RawTable
from clustervet.inputs.preparation import Scaler, filling_note, median_of, scaling_note
from clustervet.runtime.blocks import slices

BLOCK_CELLS = 2**20


def build_matrix(
    table: RawTable,
    choice: Selection,
    columns: list[int],
    unlabelled: Bools,
    metric: str,
    missing: str | None,
    scale: str | None,
) -> tuple[Any, Any, Ints, list[int]]:
    """The features, the same before scaling, and their rows and columns in the table. `choice` records each change."""
    if choice.values:
        X = _stack([choice.values.pop(j) for j in columns])
        if table.laid_out and metric != "precomputed":
            _check_no_total(X, table)
    else:
        X = _take_columns(table.matrix, columns)
    if metric == "precomputed" and X.shape[0] != X.shape[1]:
        raise InputError(
            f"{spelled('metric', 'precomputed')} needs a square matrix, not {counted(X.shape[0], 'row')} by "
            f"{counted(X.shape[1], 'numeric column')}; check {spelled('header')}, "
            f"or name what is not a distance in {spelled('exclude')}"
        )
    dropped, dense = unlabelled, isinstance(X, np.ndarray)
    if dense:
        X, columns, incomplete = _settle_gaps(X, table, choice, columns, metric, missing)
        dropped = dropped | incomplete
    elif scale:
        raise InputError(
            f"{spelled('scale')} would make a sparse matrix dense; "
            f"leave it out, and consider {spelled('metric', 'cosine')}"
        )
    rows = np.flatnonzero(~dropped)
    if not len(rows) or not columns:
        raise InputError(
            f"{spelled('missing', missing)} leaves nothing; try {spelled('missing', 'fill')}, "
            f"or name the emptiest columns in {spelled('exclude')}"
        )
    if dropped.any():
        places = f"{table.unit} {listed(table.lines[dropped].tolist())}"
        choice.notes.append(f"Dropped {counted(int(dropped.sum()), 'row')} with missing cells: {places}.")
        X = X[rows]
        if metric == "precomputed":
            X, columns = X[:, rows], [columns[i] for i in rows]
    unscaled, X = X, _scaled(X, scale, choice, columns) if scale else X
    if metric in MIXED_METRICS and (table.matrix is None or choice.levels):
        X = _as_frame(X, columns, table.names, choice)
        unscaled = _as_frame(unscaled, columns, table.names, choice) if scale else X
    return X, unscaled, rows, columns


def _settle_gaps(
    X: Array, table: RawTable, choice: Selection, columns: list[int], metric: str, missing: str | None
) -> tuple[Array, list[int], Bools]:
    """Do as the user chose about missing cells. Also returns the rows to drop."""
    in_row, in_column = _find_gaps(X, table, columns)
    if not in_row.any():
        return X, columns, in_row
    if metric == "precomputed":
        row = int(in_row.argmax())
        place = table.place(row, columns[int(np.isnan(X[row]).argmax())])
        raise InputError(
            f"{place} has no value; a distance matrix must be complete, on both sides of its diagonal"
        )
    if missing == "drop-rows":
        return X, columns, in_row
    if missing == "drop-columns":
        choice.left_out |= {columns[k]: "missing cells" for k in np.flatnonzero(in_column)}
        X, columns = X[:, in_column == 0], [columns[k] for k in np.flatnonzero(in_column == 0)]
    elif in_column.max() == len(X):
        raise InputError(
            f"column {quoted(table.names[columns[in_column.argmax()]])} is empty; name it in {spelled('exclude')}"
        )
    elif missing == "fill":
        X = _filled(X, _nominal(choice, columns))
        choice.notes.append(filling_note(int(in_column.sum())))
    elif metric == "gower":
        cells = counted(int(in_column.sum()), "missing cell")
        choice.notes.append(
            f"Kept {cells}: Gower's distance compares two rows on the columns that both have."
        )
    else:
        raise _refuse_gaps(X, table, columns, in_row, in_column)
    return X, columns, np.zeros_like(in_row)


def _nominal(choice: Selection, columns: list[int]) -> Bools:
    return np.array([j in choice.levels or j in choice.booleans for j in columns])


def _blocks(X: Array) -> list[slice]:
    return slices(len(X), BLOCK_CELLS // X.shape[1])


def _stack(columns: list[Floats]) -> Floats:
    X = np.empty((len(columns[0]), len(columns)))
    for rows in _blocks(X):
        X[rows] = np.array([values[rows] for values in columns]).T
    return X


def _take_columns(X: Any, columns: list[int]) -> Any:
    """A view where the columns are neighbours, so that a mapped file stays on disk."""
    if columns != list(range(columns[0], columns[-1] + 1)):
        return X[:, columns]
    return X if len(columns) == X.shape[1] else X[:, columns[0] : columns[-1] + 1]


def _find_gaps(X: Array, table: RawTable, columns: list[int]) -> tuple[Bools, Ints]:
    """Which rows have a missing cell, and how many each column has. An infinite cell is an error."""
    in_row, in_column = np.zeros(len(X), dtype=bool), np.zeros(X.shape[1], dtype=np.int64)
    for rows in _blocks(X):
        if np.isfinite(X[rows]).all():
            continue
        if len(infinite := np.argwhere(np.isinf(X[rows]))):
            place = table.place(rows.start + infinite[0, 0], columns[infinite[0, 1]])
            raise InputError(
                f"{place} is infinite; correct or empty the cell, or name the column in {spelled('exclude')}"
            )
        gaps = np.isnan(X[rows])
        in_row[rows] = gaps.any(axis=1)
        in_column += gaps.sum(axis=0)
    return in_row, in_column


def _refuse_gaps(X: Array, table: RawTable, columns: list[int], in_row: Bools, in_column: Ints) -> InputError:
    row = int(in_row.argmax())
    return InputError(
        f"{table.place(row, columns[int(np.isnan(X[row]).argmax())])} has no value "
        f"({counted(int(in_column.sum()), 'missing cell')} in all); "
        f"pass {spelled('missing', 'drop-rows')} (loses {in_row.sum():,} of {len(X):,}), "
        f"{spelled('missing', 'drop-columns')} (loses {np.count_nonzero(in_column):,} of {len(columns):,}), "
        f"{spelled('missing', 'fill')} (each column's median), "
        f"or {spelled('metric', 'gower')}, which accepts missing cells"
    )


def _check_no_total(X: Array, table: RawTable) -> None:
    """A last row that is the sum of the others, whatever it is called, is no observation."""
    above = X[:-1]
    with np.errstate(over="ignore", invalid="ignore"):  # a sum past the largest float is no row
        sums = np.isclose(np.nansum(above[:, :20], axis=0), X[-1, :20], rtol=1e-4, atol=0)
    if 2 * sums.sum() > len(sums) and 2 * (sums & (np.count_nonzero(above[:, :20], axis=0) > 3)).sum() > len(
        sums
    ):
        line = table.lines[-1]
        raise InputError(
            f"{table.unit} {line} is the sum of the rows above it; leave it out with {spelled('skip_lines', [line])}"
        )


def _filled(X: Array, nominal: Bools) -> Floats:
    """Missing numbers as their column's median, missing categories as its commonest."""
    X = np.array(X, dtype=np.float64)
    for values, is_nominal in zip(X.T, nominal, strict=True):
        gaps = np.isnan(values)
        if gaps.any():
            known = values[~gaps]
            values[gaps] = np.bincount(known.astype(int)).argmax() if is_nominal else median_of(known)
    return X


def _scaled(X: Array, how: str, choice: Selection, columns: list[int]) -> Floats:
    X = np.array(X, dtype=np.float64)
    for j in np.flatnonzero(~_nominal(choice, columns)).tolist():
        scaler = Scaler.of(X[:, j], how)
        X[:, j] = scaler(X[:, j])
    choice.notes.append(scaling_note(how))
    return X


def _as_frame(X: Floats, columns: list[int], names: list[str], choice: Selection) -> Any:
    """The features as a pandas frame whose dtypes tell numbers, booleans and categories apart."""
    import pandas as pd

    def typed(values: Floats, j: int) -> Any:
        gaps = np.isnan(values)
        if j in choice.levels:
            return pd.Categorical.from_codes(np.where(gaps, -1, values).astype(int), choice.levels[j])
        if j in choice.booleans:
            return pd.arrays.BooleanArray(values == 1, gaps) if gaps.any() else values == 1
        return values

    return pd.DataFrame({names[j]: typed(values, j) for j, values in zip(columns, X.T, strict=True)})
