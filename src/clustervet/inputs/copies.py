"""Columns that are the labels over again, under any name and in any coding."""

from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.arrays import Array, Bools, Ints

if TYPE_CHECKING:
    import pandas as pd

_PROBES = 16  # pairs of rows, which rule out nearly every column at no cost


def label_copies(frame: "pd.DataFrame", groups: Ints) -> list[int]:
    """The positions of the columns that spell out `groups`, which are each row's group as a number from 0."""
    examples = example_rows(groups)
    if not 1 < np.count_nonzero(examples >= 0) < len(frame):  # any constant, or any measurement, would match
        return []
    steady = steady_columns(frame, groups)
    return [steady[j] for j in spelling_columns(frame.iloc[examples[examples >= 0], steady])]


def example_rows(groups: Ints) -> Ints:
    """A row of each group, or -1 if it has none."""
    examples = np.full(groups.max() + 1, -1)
    examples[groups] = np.arange(len(groups))
    return examples


def steady_columns(frame: "pd.DataFrame", groups: Ints) -> list[int]:
    """The positions of the columns that hold one value in each group."""
    twins = example_rows(groups)[groups]
    probes = np.linspace(0, len(frame) - 1, _PROBES).astype(np.intp)
    likely = _same(frame.iloc[probes].to_numpy(), frame.iloc[twins[probes]].to_numpy()).all(axis=0)
    columns = ((j, _comparable(frame.iloc[:, j])) for j in np.flatnonzero(likely).tolist())
    return [j for j, cells in columns if _same(cells, cells[twins]).all()]


def spelling_columns(examples: "pd.DataFrame") -> list[int]:
    """Of steady columns, in one row a group: those that tell all groups apart, alone or as a one-hot code."""
    whole, dummies = [], {}
    for j, (_, column) in enumerate(examples.items()):
        codes = _codes(column)
        counts = np.bincount(codes)
        if len(counts) == len(examples):
            whole.append(j)
        elif len(counts) == 2 and counts.min() == 1:
            dummies[j] = int(np.argmax(codes == counts.argmin()))
    return sorted([*whole, *dummies]) if len(set(dummies.values())) >= len(examples) - 1 else whole


def _comparable(column: "pd.Series") -> Array:
    return column.to_numpy() if column.dtype.kind in "iufb" else _codes(column)


def _same(first: Array, second: Array) -> Bools:
    """Cell by cell, with a missing cell like any other missing one."""
    if first.dtype == object:
        first, second = _codes(np.stack((first, second)).ravel()).reshape(2, *first.shape)
    return np.asarray((first == second) | ((first != first) & (second != second)))


def _codes(cells: Any) -> Ints:
    import pandas as pd

    try:
        return np.asarray(pd.factorize(cells, use_na_sentinel=False)[0])
    except TypeError, NotImplementedError:  # lists, and other cells that cannot be hashed
        return np.asarray(pd.factorize(np.array([str(cell) for cell in cells], object))[0])
