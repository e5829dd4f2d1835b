"""Labels of any type, as small integers."""

import re
from collections.abc import Collection, Hashable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Array, Ints
from clustervet.errors import InputError
from clustervet.inputs.memberships import as_memberships, is_soft
from clustervet.inputs.rows import check_length, is_pandas

_DENSE_RANGE = 1024
_CLASSES = ("truth", "y", "labels_true")  # arguments in which -1 is a class like any other


class Labels(NamedTuple):
    """Row i has the label `names[slots[i] - first]`. Names are sorted, and some may be unused.

    Small integers serve as their own slots, so that ten million labels are neither sorted nor copied.
    """

    slots: Ints
    first: int
    names: Array


def as_labels(values: Any, argument: str = "labels", n: int | None = None) -> Labels:
    """Check and encode one label a row. Encoded labels pass through, and memberships give the likeliest cluster."""
    if isinstance(values, Labels):
        check_length(argument, len(values.slots), n)
        return values
    if is_soft(values):
        shares, names, _ = as_memberships(values, argument, n)
        return Labels(shares.argmax(axis=1), 0, names)
    column = _checked_column(values, argument, n)
    if isinstance(column, np.ndarray) and column.dtype.kind in "iub":
        low, high = int(column.min()), int(column.max())
        if high - low < max(len(column), _DENSE_RANGE) and high < 2**63 - 1:
            names = np.arange(low, high + 1).astype(column.dtype)
            return Labels(np.ascontiguousarray(column, np.intp), low, names)
    slots, names = _encode(column, argument)
    if slots.min() < 0:
        cure = (
            f"Score only the rows that have a class: take the rows pd.notna({argument}) of every argument"
            + ", or pass unknown_class=np.nan" * (argument == "truth")
            if argument in _CLASSES
            else "Label every row (-1 marks noise), or drop the row"
        )
        raise InputError(f"{argument} is missing at row {slots.argmin()}. {cure}.")
    return Labels(slots, 0, names)


def encoded_with_gaps(values: Any, argument: str, n: int | None) -> tuple[Ints, Array]:
    """Slots into the sorted distinct labels, with -1 for a missing label."""
    return _encode(_checked_column(values, argument, n), argument)


def _checked_column(values: Any, argument: str, n: int | None) -> Any:
    if not is_pandas(values) and hasattr(values, "to_pandas"):  # polars or Arrow
        values = values.to_pandas()
    if is_pandas(values) and values.ndim == 1 and not isinstance(values.dtype, np.dtype):
        column = values.array  # categoricals and Arrow text encode fastest as they are
    else:
        column = _as_column(values, argument)
    if not len(column):
        raise InputError(f"{argument} is empty. Give one label for each row.")
    check_length(argument, len(column), n)
    return column


def _as_column(values: Any, argument: str) -> Array:
    if np.ma.is_masked(values):
        values = np.where(values.mask, None, values.data)
    try:
        column = np.asarray(values)
    except ValueError:
        raise _groups_of_members(argument) from None
    if column.dtype.kind in "US" and not isinstance(values, np.ndarray):
        column = np.array(values, dtype=object)  # NumPy would merge 1 with "1", and turn NaN into text
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1:
        found = f"has shape {column.shape}" if column.ndim else f"is a {type(values).__name__}"
        raise InputError(f"{argument} must be a sequence with one label for each row; it {found}.")
    if column.dtype.kind == "T":  # NumPy's StringDType, which not every pandas can encode
        return column.astype(object)
    return column if column.dtype.isnative else column.astype(column.dtype.newbyteorder("="))


def _refuse_members(column: Any, argument: str) -> None:
    """A clustering given as its groups of members would read as one row a group. Labels repeat; groups do not."""
    first = column[0]
    if not isinstance(first, Collection) or isinstance(first, str | bytes):
        return
    if not all(isinstance(entry, Hashable) for entry in column) or len(set(column)) == len(column):
        raise _groups_of_members(argument)


def _groups_of_members(argument: str) -> InputError:
    return InputError(
        f"{argument} holds collections, like groups of members. Give one label for each row, as in "
        "pd.Series({member: i for i, group in enumerate(groups) for member in group}).sort_index()."
    )


def _encode(column: Any, argument: str) -> tuple[Ints, Array]:
    import pandas as pd

    _refuse_members(column, argument)
    slots, distinct = pd.factorize(column)
    names = np.asarray(distinct)
    if names.dtype.kind in "OU" and not isinstance(distinct, pd.Categorical):
        keys = [_natural(name) for name in names.tolist()]
        order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
    else:
        order = distinct.argsort()
    slots, names = np.append(np.argsort(order), -1)[slots], names[order]
    _refuse_fractions(slots, names, argument)
    return slots, names


def _natural(name: Any) -> tuple[Any, ...]:
    """Numbers first, then text with its digits in numeric order: cluster 2 comes before cluster 10."""
    if isinstance(name, Real):
        return 0, name
    parts = re.split(r"((?:^-)?[0-9]{1,18})", str(name))
    return 1, [int(part) if i % 2 else part for i, part in enumerate(parts)], str(name)


def _refuse_fractions(slots: Ints, names: Array, argument: str) -> None:
    for slot, name in enumerate(names.tolist() if names.dtype.kind in "fO" else ()):
        if isinstance(name, float) and not name.is_integer():
            raise InputError(
                f"{argument} holds {name} at row {np.argmax(slots == slot)}, which is a measurement and not a "
                "label. Give integers, text or categories."
            )
