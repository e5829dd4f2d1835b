"""A table of numbers: an array, nested lists, a frame or a sparse matrix."""

import sys
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from clustervet.arrays import Array, Floats
from clustervet.display import listed
from clustervet.errors import InputError
from clustervet.inputs.rows import as_frame as as_frame
from clustervet.runtime.blocks import in_order, slices

if TYPE_CHECKING:
    import pandas as pd

_USE_GOWER = 'or use metric="gower", which takes mixed columns and missing cells'
_MOST_NAMED = 12  # columns, in one message
_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "boolean"}


class Points(NamedTuple):
    """Finite numbers, one row a point: a NumPy array, never copied if it came as one, or a CSR array."""

    data: Any
    columns: list[Any] | None
    magnitude: float


def is_sparse(X: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(X))


def is_numeric(column: "pd.Series") -> bool:
    from pandas.api.types import infer_dtype

    if column.dtype != object:
        return column.dtype.kind in "iufb" or column.dtype.type is Decimal
    kind = infer_dtype(column)
    if kind.startswith("mixed") and kind not in _NUMERIC:  # such as decimals among integers
        return all(isinstance(cell, Real | Decimal) for cell in column.dropna())
    return kind in _NUMERIC


def is_amount(column: "pd.Series") -> bool:
    """Whether it is numeric, and not just true or false."""
    from pandas.api.types import infer_dtype

    return is_numeric(column) and infer_dtype(column) != "boolean"


def as_floats(column: "pd.Series") -> Floats:
    """A numeric column of any type, with NaN for every kind of missing cell."""
    if column.dtype.kind == "O":
        column = column.astype(object).where(column.notna(), np.nan)
    return np.asarray(column.to_numpy(np.float64, na_value=np.nan))


def as_points(X: Any) -> Points:
    """Check that `X` is a table of finite numbers. One column may come as a flat sequence."""
    data, columns = (_as_csr(X), None) if is_sparse(X) else _as_array(X)
    if data.ndim == 1:
        data = data.reshape(-1, 1)
    check_shape(data.shape)
    if data.dtype.kind not in "iufb":
        raise InputError(f"X holds values of type {data.dtype}. Give real numbers.")
    magnitude = _magnitude(np.asarray(data.data if is_sparse(data) else data))
    if not np.isfinite(magnitude):
        raise _not_finite(data, columns)
    return Points(data, columns, magnitude)


def check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or 0 in shape:
        raise InputError(f"X must be a table with at least one row and one column; it has shape {shape}.")


def _as_csr(X: Any) -> Any:
    from scipy.sparse import csr_array

    matrix = csr_array(X)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def _as_array(X: Any) -> tuple[Array, list[Any] | None]:
    frame = as_frame(X)
    if frame is not None:
        return _from_frame(frame), list(frame.columns)
    try:
        data = np.ma.filled(X.astype(float), np.nan) if np.ma.is_masked(X) else np.asarray(X)
    except ValueError:
        raise InputError(
            'X has rows of unequal length. Give every row the same columns or, for time series, metric="dtw".'
        ) from None
    if data.ndim == 0:
        raise InputError(f"X must be a table of rows and columns; it is a {type(X).__name__}.")
    if data.dtype.kind in "OUS" and data.ndim <= 2:
        import pandas as pd

        data = _from_frame(pd.DataFrame(np.array(X, dtype=object)))
    return data, None


def _from_frame(frame: "pd.DataFrame") -> Array:
    types = set(frame.dtypes)
    if types and all(isinstance(kind, np.dtype) and kind.kind in "iufb" for kind in types):
        return np.asarray(frame.to_numpy(np.result_type(*types)))
    if refused := [column for _, column in frame.items() if not is_numeric(column) and column.notna().any()]:
        raise _not_numeric(*refused)
    return stacked_floats(frame)


def _not_numeric(first: "pd.Series", *others: "pd.Series") -> InputError:
    """Naming them all lets one correction do."""
    cells = first.tolist()
    row = next((i for i, cell in enumerate(cells) if isinstance(cell, str)), 0)
    cure = "Leave the column out, convert it to numbers"
    if others:
        names = listed((repr(column.name) for column in others), _MOST_NAMED)
        cure = (
            f"Nor {'are' if others[1:] else 'is'} {names}. Leave those columns out, convert them to numbers"
        )
    return InputError(
        f"X column {first.name!r} is not numeric: row {row} holds {cells[row]!r}. {cure}, {_USE_GOWER}."
    )


def stacked_floats(frame: "pd.DataFrame") -> Floats:
    """`as_floats` of each column."""
    return np.array([as_floats(column) for _, column in frame.items()]).reshape(frame.shape[::-1]).T


def _magnitude(values: Array) -> float:
    """The largest absolute value; NaN if one is missing."""

    def of(part: slice) -> float:
        return max(float(values[part].max()), -float(values[part].min()))

    parts = slices(len(values), 2**20 * len(values) // max(values.size, 1))
    return float(np.max([0.0, *in_order(of, parts, "Checking")]))


def _not_finite(data: Any, columns: list[Any] | None) -> InputError:
    if is_sparse(data):
        at = np.argmin(np.isfinite(data.data))
        row, column = np.searchsorted(data.indptr, at, "right") - 1, data.indices[at]
    else:
        row, column = np.unravel_index(np.argmin(np.isfinite(data)), data.shape)
    place = f"row {row}, column {columns[column]!r}" if columns else f"row {row}, column {column}"
    if np.isnan(data[row, column]):
        return InputError(f"X is missing a value at {place}. Drop the row, fill the cell, {_USE_GOWER}.")
    return InputError(f"X is infinite at {place}. Drop the row or correct the cell.")
