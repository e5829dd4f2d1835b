"""Tables with categories and gaps, encoded so that one kernel gives Gower, Hamming and Jaccard distances.

Each column becomes numbers from 0 up whose difference, capped at 1, is that column's share of the distance.
"""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from clustervet.arrays import Floats
from clustervet.errors import InputError
from clustervet.inputs.points import as_floats, as_frame, as_points, check_shape, is_numeric, is_sparse

if TYPE_CHECKING:
    import pandas as pd


class Mixed(NamedTuple):
    """Encoded cells (NaN where missing), with each column's name, weight and whether it is unordered."""

    cells: Floats
    columns: list[Any]
    weights: Floats
    nominal: list[bool]


def as_mixed(X: Any, metric: str, column_weights: Any = None) -> Mixed:
    """Encode `X` for "gower", or for "hamming", where every column is nominal."""
    frame = _as_any_frame(X, metric)
    check_shape(frame.shape)
    weights = _as_column_weights(column_weights, list(frame.columns))
    encoded = [_encode(name, column, metric) for name, column in frame.items()]
    cells = np.column_stack([values for values, _ in encoded])
    _check_overlap(np.isnan(cells[:, weights > 0]))
    return Mixed(cells, list(frame.columns), weights, [nominal for _, nominal in encoded])


def _as_any_frame(X: Any, metric: str) -> "pd.DataFrame":
    import pandas as pd

    if is_sparse(X):
        raise InputError(f'metric="{metric}" needs a dense table. For sparse 0/1 data, use metric="jaccard".')
    frame = as_frame(X)
    try:
        return pd.DataFrame(X) if frame is None else frame
    except ValueError:
        return pd.DataFrame(as_points(X).data)  # raises, naming the cause


def _encode(name: Any, column: "pd.Series", metric: str) -> tuple[Floats, bool]:
    amounts = _amounts(column)
    values = _category_codes(name, column) if amounts is None else amounts
    missing = np.isnan(values)
    if metric == "hamming" and missing.any():
        raise InputError(
            f"X is missing a value at row {missing.argmax()}, column {name!r}. "
            'Drop the row, fill the cell, or use metric="gower", which takes missing cells.'
        )
    if amounts is None:
        return values, True
    if metric == "hamming":
        return _category_codes(name, column), True
    if np.isinf(values).any():
        raise InputError(
            f"X is infinite at row {np.isinf(values).argmax()}, column {name!r}. Correct the cell."
        )
    halves = values / 2  # a range of whole values could overflow
    present = halves[~missing] if not missing.all() else np.zeros(1)
    return (halves - present.min()) / (np.ptp(present) or 1), False


def _amounts(column: "pd.Series") -> Floats | None:
    """Numbers, times or ranks as floats, with NaN where a cell is missing. None for unordered categories."""
    import pandas as pd

    if isinstance(column.dtype, pd.ArrowDtype):  # pandas' own types have ranks, and subtract around nulls
        column = column.array.__arrow_array__().to_pandas().rename(column.name)
    if getattr(column.dtype, "ordered", False):
        return np.where(column.isna(), np.nan, column.cat.codes)
    if is_numeric(column):
        return as_floats(column)
    if column.dtype.kind not in "mM":
        return _times(column)
    return as_floats((column - column.min()).dt.total_seconds())


def _times(column: "pd.Series") -> Floats | None:
    """Python's dates, durations and times of day, and pandas' periods, in seconds from the first."""
    import pandas as pd

    first = column.iloc[column.notna().argmax()]
    if column.dtype == "category" or not isinstance(first, date | time | timedelta | pd.Period):
        return None
    codes, distinct = pd.factorize(column)
    try:
        seconds = [(_instant(cell) - _instant(first)).total_seconds() for cell in distinct]
    except TypeError:
        raise InputError(
            f"X column {column.name!r} mixes times with other values, or with other kinds of time. "
            "Convert it with pd.to_datetime(column, errors='coerce', utc=True), or leave it out."
        ) from None
    return np.asarray(np.append(seconds, np.nan)[codes])


def _instant(cell: Any) -> Any:
    if isinstance(cell, time):
        return datetime.combine(date.min, cell)
    return datetime.combine(cell, time.min) if type(cell) is date else getattr(cell, "start_time", cell)


def _category_codes(name: Any, column: "pd.Series") -> Floats:
    import pandas as pd

    try:
        codes, levels = pd.factorize(column)
    except TypeError, NotImplementedError:
        raise InputError(
            f"X column {name!r} holds lists or the like. Give each cell one value, or leave the column out."
        ) from None
    ranks = np.argsort([str(level) for level in levels]).argsort()  # the same in any order of the rows
    return np.asarray(np.append(ranks, np.nan)[codes])


def _as_column_weights(given: Any, columns: list[Any]) -> Floats:
    if given is None:
        return np.ones(len(columns))
    if isinstance(given, Mapping) or hasattr(given, "keys"):
        given = dict(given)
        unknown = [name for name in given if name not in columns]
        if unknown:
            raise InputError(
                f"The column weights name {unknown[0]!r}, which is not among the columns {columns}."
            )
        given = [given.get(name, 1) for name in columns]
    weights = np.array(given, np.float64)
    if (
        weights.shape != (len(columns),)
        or not (np.isfinite(weights) & (weights >= 0)).all()
        or not weights.any()
    ):
        raise InputError(
            f"Column weights must be {len(columns)} numbers of 0 or more, not all 0; got {given}."
        )
    return np.asarray(weights / weights.max())


def _check_overlap(missing: Any) -> None:
    """Refuse two rows with no column in common, whose distance is undefined."""
    if not missing.any(axis=0).all():
        return
    gaps = missing.sum(axis=1)
    suspects = np.flatnonzero(gaps + gaps.max() >= missing.shape[1])
    patterns, first = np.unique(~missing[suspects], axis=0, return_index=True)
    for pattern, row in zip(patterns, suspects[first], strict=True):
        if not pattern.any():
            raise InputError(f"X has no value in row {row}. Drop the row.")
        apart = ~patterns[:, pattern].any(axis=1)
        if apart.any():
            raise InputError(
                f"X has no column filled in both row {row} and row {suspects[first[apart.argmax()]]}, so their "
                "distance is undefined. Drop one of them, or fill a cell."
            )
