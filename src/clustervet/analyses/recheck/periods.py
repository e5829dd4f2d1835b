"""The old and the new table, with the same columns, prepared alike, in one space."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.arrays import Bools, Ints
from clustervet.display import counted, listed, spelled
from clustervet.errors import InputError
from clustervet.geometry.sample import Sample
from clustervet.inputs.points import as_frame, as_points, is_numeric, is_sparse
from clustervet.inputs.preparation import prepared
from clustervet.spaces import Metric, Space, as_space

if TYPE_CHECKING:
    import pandas as pd

_TIMES = ("date", "datetime", "datetime64", "period", "time", "timedelta", "timedelta64")


@dataclass(frozen=True, eq=False)
class Periods:
    """`space` has the old rows and then the new, and `unscaled` the same in their own units.

    `kept_old` and `kept_new` say which rows of each table they are, out of `given_old` and `given_new`.
    """

    space: Space
    unscaled: Any
    kept_old: Ints
    kept_new: Ints
    given_old: int
    given_new: int
    notes: tuple[str, ...]

    @property
    def n_old(self) -> int:
        return len(self.kept_old)

    @property
    def n_new(self) -> int:
        return len(self.kept_new)

    @cached_property
    def is_new(self) -> Bools:
        return np.arange(self.space.n) >= self.n_old

    @cached_property
    def shuffled(self) -> tuple[Ints, Ints]:
        """The old rows and the new, each in a random order that follows from their values alone."""
        rows = self._sample.rows
        return rows[rows < self.n_old], rows[rows >= self.n_old]

    @property
    def distinct_old(self) -> Ints:
        """The shuffled old rows, less the repeats of each."""
        sample, old = self._sample, self.shuffled[0]
        if sample.copies is None:
            return old
        copies = sample.copies[sample.places][sample.rows < self.n_old]
        return old[np.sort(np.unique(copies, return_index=True)[1])]

    @cached_property
    def _sample(self) -> Sample:
        return Sample.of(self.space, self.space.n, None)


def periods_of(X: Any, X_new: Any, metric: Metric, scale: str | None, missing: str | None) -> Periods:
    old, new, notes = _with_same_columns(_as_table(X, "X"), _as_table(X_new, "X_new"))
    if missing == "drop-columns" and not is_sparse(old):
        old, new, notes = _without_gaps(old, new, notes)
    first, kept_old, preparation, done = prepared(old, scale, missing)
    second, kept_new = preparation.apply(new, "X_new")
    table = unscaled = _stacked(first, second)
    if scale:
        settling = replace(preparation, scalers={})
        unscaled = _stacked(settling.apply(old)[0], settling.apply(new)[0])
    notes += [f"In the old rows: {note[0].lower()}{note[1:]}" for note in done]
    if scale:
        notes.append("The new rows were scaled as the old were.")
    if missing == "fill" and (gaps := _count_gaps(new)):
        notes.append(f"Filled {counted(gaps, 'missing cell')} of the new rows from the old.")
    if dropped := new.shape[0] - len(kept_new):
        notes.append(f"{counted(dropped, 'new row')} with missing cells got no cluster and no confidence.")
    space = _space_of(table, first, second, metric)
    return Periods(space, unscaled, kept_old, kept_new, old.shape[0], new.shape[0], tuple(notes))


def _as_table(X: Any, argument: str) -> Any:
    """A frame, a sparse matrix or an array, with rows and columns."""
    table = X if is_sparse(X) else as_frame(X)
    if table is None:
        try:
            table = np.ma.filled(X.astype(float), np.nan) if np.ma.is_masked(X) else np.asarray(X)
        except ValueError:
            raise InputError(f"{argument} has rows of unequal length. Give each the same columns.") from None
        table = np.array(X, object) if table.dtype.kind in "US" else table  # or numbers would become text
        table = table[:, None] if table.ndim == 1 else table
    if len(table.shape) != 2 or 0 in table.shape:
        found = f"has shape {table.shape}" if table.shape else f"is a {type(X).__name__}"
        raise InputError(f"{argument} must be a table with at least one row and one column; it {found}.")
    return table


def _with_same_columns(old: Any, new: Any) -> tuple[Any, Any, list[str]]:
    """By name if both have names, and otherwise by position."""
    notes = []
    if _is_frame(old) and _is_frame(new) and not old.columns.equals(new.columns):
        if len(absent := old.columns.difference(new.columns, sort=False)):
            raise InputError(
                f"X_new lacks the column{'s' * (len(absent) > 1)} {listed(map(repr, absent))}. "
                "Give it every column of X, under the same name, or leave the column out of X."
            )
        if len(spare := new.columns.difference(old.columns, sort=False)):
            notes.append(f"Not used, as the old rows have no such feature: {listed(spare)}.")
        new = new.loc[:, new.columns.isin(old.columns)]
        for argument, names in (("X", old.columns), ("X_new", new.columns)):
            if names.has_duplicates:
                name = names[names.duplicated()][0]
                raise InputError(
                    f"{argument} has several columns named {name!r}. Rename or drop all but one."
                )
        new = new[old.columns]
    if old.shape[1] != new.shape[1]:
        raise InputError(
            f"X_new has {counted(new.shape[1], 'column')} and X has {old.shape[1]:,}. Give both the same "
            "columns, as frames if they are to be matched by name; one row goes in a list of its own."
        )
    if is_sparse(old) or is_sparse(new):
        return _as_sparse(old, "X"), _as_sparse(new, "X_new"), notes
    if any(_is_frame(table) or table.dtype == object for table in (old, new)):
        old, new = _with_same_types(old, new)
    return old, new, notes


def _is_frame(table: Any) -> bool:
    return hasattr(table, "columns")


def _as_sparse(table: Any, argument: str) -> Any:
    from scipy.sparse import csr_array

    try:
        return csr_array(as_points(table).data)
    except InputError as error:
        raise _about(argument, error) from None


def _with_same_types(old: Any, new: Any) -> tuple["pd.DataFrame", "pd.DataFrame"]:
    import pandas as pd

    old = old.copy(deep=False) if _is_frame(old) else pd.DataFrame(old).infer_objects()
    new = pd.DataFrame(new).infer_objects().set_axis(old.columns, axis=1)
    for j, name in enumerate(old.columns):
        then, now = old.iloc[:, j], new.iloc[:, j]
        if now.isna().all():  # which has no type of its own
            now = then.iloc[:0].reset_index(drop=True).reindex(range(len(now))).set_axis(now.index)
            new.isetitem(j, now)
        elif then.notna().any() and _kind(then) != _kind(now):
            raise InputError(
                f"Column {name!r} holds {_kind(then)} in X but {_kind(now)} in X_new. "
                "Convert it in X_new, or leave it out of X."
            )
        if then.dtype == "category":
            unseen = pd.Index(now.dropna().unique().tolist()).difference(then.cat.categories)
            if len(unseen) and then.cat.ordered:
                raise InputError(
                    f"Column {name!r} holds {unseen[0]!r} in X_new, which has no rank among its ordered "
                    "categories in X. Add it to those."
                )
            then = then.cat.add_categories(unseen)
            old.isetitem(j, then)
            new.isetitem(j, now.astype(object).astype(then.dtype))
        elif now.dtype == "category":
            new.isetitem(j, now.astype(object).infer_objects())
    return old, new


def _kind(column: "pd.Series") -> str:
    from pandas.api.types import infer_dtype

    values = column.cat.categories.to_series() if column.dtype == "category" else column
    if is_numeric(values):
        return "numbers"
    return "times" if values.dtype.kind in "mM" or infer_dtype(values) in _TIMES else "text"


def _count_gaps(table: Any) -> int:
    import pandas as pd

    return 0 if is_sparse(table) else int(np.asarray(pd.isna(table)).sum())


def _without_gaps(old: Any, new: Any, notes: list[str]) -> tuple[Any, Any, list[str]]:
    """Less the columns in which the new rows miss a cell."""
    import pandas as pd

    old, new = pd.DataFrame(old), pd.DataFrame(new)
    gaps = new.isna().any().to_numpy()
    if gaps.all():
        raise InputError(
            f"{spelled('missing', 'drop-columns')} leaves no column of the new rows. Use {spelled('missing', 'fill')}."
        )
    note = f"Left out for their missing cells in the new rows: {listed(old.columns[gaps])}."
    return old.loc[:, ~gaps], new.loc[:, ~gaps], notes + [note] * bool(gaps.any())


def _stacked(old: Any, new: Any) -> Any:
    if is_sparse(old):
        from scipy.sparse import vstack

        return vstack([old, new], "csr")
    if not _is_frame(old):
        return np.concatenate([old, new])
    import pandas as pd

    return pd.concat([old, new], ignore_index=True)


def _space_of(table: Any, old: Any, new: Any, metric: Metric) -> Space:
    as_space(old, metric)
    try:
        space = as_space(table, metric)
    except InputError as error:
        try:
            as_space(new, metric)  # which counts the rows from its own first
        except InputError as own:
            raise _about("X_new", own) from None
        raise InputError(f"With X_new below X: {error}") from None
    if space.metric != "gower":
        return space
    # Gower's ranges are those of the old rows, or one extreme new row would silence a column.
    cells = space.data[: old.shape[0]]
    ranges = np.fmax.reduce(cells) - np.fmin.reduce(cells)
    return replace(space, data=space.data / np.where(~np.array(space.nominal) & (ranges > 0), ranges, 1))


def _about(argument: str, error: InputError) -> InputError:
    return InputError(re.sub(r"^X\b", argument, str(error)))
