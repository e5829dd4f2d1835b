"""Checks on arguments that describe the same rows."""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.arrays import Floats
from clustervet.display import listed
from clustervet.errors import InputError
from clustervet.inputs.lazy import computed, is_dask_frame

if TYPE_CHECKING:
    import pandas as pd


def is_pandas(value: Any) -> bool:
    """Whether `value` is a pandas frame or series, without importing pandas to find out."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def as_frame(X: Any) -> "pd.DataFrame | None":
    """`X` as a pandas frame, if it is a frame or series of pandas, polars or Arrow."""
    if not is_pandas(X) and hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if not is_pandas(X):
        return None
    return X.to_frame() if X.ndim == 1 else X


def lined_up(**arguments: Any) -> list[Any]:
    """The arguments in memory, in the order given, with no doubt that their rows pair up by position.

    One that is text names a column of the frame `X`, which then loses it.
    """
    arguments = computed(**arguments)
    check_aligned(**arguments)
    return from_columns(**arguments)


def from_columns(**arguments: Any) -> list[Any]:
    """The arguments, with each column's name replaced by that column of `X`. A Dask frame stays lazy."""
    named = {role: name for role, name in arguments.items() if isinstance(name, str) and role != "X"}
    if named and "X" in arguments:
        frame = _with_columns(arguments["X"])
        arguments |= {role: column_of(frame, role, name) for role, name in named.items()}
        arguments["X"] = frame.drop(columns=list(named.values()))
    return list(arguments.values())


def is_column(X: Any, value: Any) -> bool:
    """Whether `value` is the name of a column of the frame `X`."""
    return isinstance(value, str) and (frame := _with_columns(X)) is not None and value in frame.columns


def _with_columns(X: Any) -> Any:
    return X if is_dask_frame(X) and X.ndim == 2 else as_frame(X)


def column_of(frame: "pd.DataFrame | None", argument: str, name: Any) -> "pd.Series":
    if frame is None or name not in frame.columns:
        found = "X is not a frame" if frame is None else f"X has {listed(frame.columns, 12)}"
        raise InputError(
            f"{argument}={name!r} names no column: {found}. Give a column's name, or its values."
        )
    return frame[name]


def check_aligned(**arguments: Any) -> None:
    """Refuse pandas objects whose indexes differ: pairing their rows by position would be silently wrong."""
    indexed = [(name, value.index) for name, value in arguments.items() if is_pandas(value)]
    for name, index in indexed[1:]:
        first, expected = indexed[0]
        if len(index) == len(expected) and not index.equals(expected):
            raise InputError(
                f"{first} and {name} have different pandas indexes, so their rows may not line up. Use "
                f"{name}.reindex({first}.index) to match them by index, or {name}.to_numpy() by position."
            )


def check_not_shuffled(**arguments: Any) -> None:
    """A laxer `check_aligned`, which refuses only indexes that hold the same rows in another order."""
    indexes = [value.index for value in arguments.values() if is_pandas(value)]
    if len(indexes) == 2 and not indexes[0].equals(indexes[1]) and indexes[0].isin(indexes[1]).all():
        check_aligned(**arguments)


def check_length(name: str, length: int, expected: int | None) -> None:
    """Refuse an argument that has not one entry for each row."""
    if expected is not None and length != expected:
        raise InputError(f"{name} has {length:,} entries for {expected:,} rows. Give one for each row.")


def as_weights(sample_weight: Any, n: int) -> Floats | None:
    """One finite, non-negative weight a row, or None for equal rows."""
    if sample_weight is None:
        return None
    try:
        weights = np.array(sample_weight, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight must hold numbers ({error}).") from None
    if weights.ndim != 1:
        raise InputError(f"sample_weight must be one column; it has shape {weights.shape}.")
    check_length("sample_weight", len(weights), n)
    bad = np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))
    if len(bad):
        raise InputError(
            f"sample_weight is {weights[bad[0]]} at row {bad[0]}. Weights are finite and 0 or more."
        )
    if not weights.any():
        raise InputError("sample_weight is 0 for every row. Give at least one row a positive weight.")
    return weights
