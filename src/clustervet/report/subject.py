"""The table that a report is about: its space, and its columns and rows as the user knows them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.clusterers.pipelines import selects_columns, through_pipeline
from clustervet.display import listed
from clustervet.errors import InputError
from clustervet.inputs.partition import Partition, as_partition
from clustervet.inputs.points import as_floats, as_frame, is_numeric, stacked_floats
from clustervet.inputs.rows import check_aligned, check_length
from clustervet.spaces import Metric, Space, as_space, without_labels
from clustervet.spaces.choose import metric_name

if TYPE_CHECKING:
    import pandas as pd

_MOST_LEVELS = 100


@dataclass(frozen=True)
class Subject:
    """`numbers` has a column for each of `names`; it may be sparse or hold NaN, and is None if there is none.

    `categories` are the features that are not numbers, and `context` the columns that are not features.
    The levels of a numeric one are its values, as floats.
    """

    table: Any
    space: Space
    numbers: Any
    names: list[str]
    categories: dict[str, Partition]
    context: dict[str, Partition]
    row_name: Callable[[int], Any]
    notes: list[str]


def take_columns(X: Any, **arguments: Any) -> tuple[Any, list[Any]]:
    """Replace each argument that is text by that column of the frame `X`, which then loses it."""
    named = {role: name for role, name in arguments.items() if isinstance(name, str)}
    frame = as_frame(X) if named else None
    for role, name in named.items():
        if frame is None or name not in frame.columns:
            found = "X is not a frame" if frame is None else f"X has {listed(frame.columns, 12)}"
            raise InputError(
                f"{role}={name!r} names no column: {found}. Give a column's name, or its values."
            )
        arguments[role] = frame[name]
    return X if frame is None else frame.drop(columns=list(named.values())), list(arguments.values())


def as_subject(
    X: Any, metric: Metric, context: Any, columns: Any, row_names: Any, labellings: list[Any], clusterer: Any
) -> tuple[Subject, Any]:
    """Check `X`. Under a numeric metric, a frame's text and dates are set aside as context.

    Also returns what is left to fit of `clusterer`, if it is a pipeline.
    """
    frame, aside = _context(as_frame(X), context)
    columns = None if columns is None else list(columns)
    all_named = frame is not None and columns is not None and len(columns) in _widths(frame)
    frame, notes = without_labels(frame, metric, [] if all_named else labellings)
    mixed = metric_name(metric) in ("gower", "hamming") or selects_columns(clusterer)
    if frame is not None and not mixed and (words := _word_columns(frame)):
        aside |= {name: frame[name] for name in words}
        frame = frame.drop(columns=words)
        notes.append(
            f"Not numbers, so not in the distances: {listed(words, 8)}. They only describe the clusters; "
            'metric="gower" would use them.'
        )
    table, clusterer, columns, steps = through_pipeline(
        X if frame is None else frame, clusterer, metric, columns=columns
    )
    space = as_space(table, metric)
    numbers, names, categories = _features(space, table, columns)
    for name, values in aside.items():
        check_length(f"context column {name!r}", len(values), space.n)
    row_name = _row_namer(row_names, frame, space.n)
    described = _encoded(aside, numbers=True)
    return Subject(
        table, space, numbers, names, _encoded(categories), described, row_name, notes + steps
    ), clusterer


def _widths(frame: "pd.DataFrame") -> tuple[int, int]:
    """How many features the frame has, with its text and without."""
    return frame.shape[1], sum(is_numeric(column) for _, column in frame.items())


def _context(frame: "pd.DataFrame | None", context: Any) -> tuple["pd.DataFrame | None", dict[Any, Any]]:
    """Context is a table of its own, or names columns of the frame."""
    if context is None or isinstance(context, Mapping):
        check_aligned(X=frame, **{f"context[{name!r}]": values for name, values in (context or {}).items()})
        return frame, dict(context or {})
    if (table := as_frame(context)) is not None:
        check_aligned(X=frame, context=context)
        return frame, dict(table.items())
    aside = {}
    for name in [context] if isinstance(context, str) else context:
        if frame is None or name not in frame.columns:
            raise InputError(f"context names {name!r}, which is no column of X. Give names, or a table.")
        aside[name], frame = frame[name], frame.drop(columns=name)
    return frame, aside


def _word_columns(frame: "pd.DataFrame") -> list[Any]:
    import pandas as pd

    words = {name: column for name, column in frame.items() if not is_numeric(column)}
    for name, column in words.items():
        if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
            continue
        if pd.to_numeric(column.dropna().iloc[:1000].astype(str), errors="coerce").notna().mean() > 0.5:
            row = int((pd.to_numeric(column, errors="coerce").isna() & column.notna()).to_numpy().argmax())
            raise InputError(
                f"X column {name!r} holds numbers as text: row {row} is {column.iloc[row]!r}. "
                f"Convert it to numbers or, if they are codes, pass context=[{name!r}]."
            )
    return list(words) if len(words) < frame.shape[1] else []  # with no numbers, as_space points to Gower


def _features(space: Space, X: Any, columns: Any) -> tuple[Any, list[str], dict[Any, Any]]:
    """The numeric features in their own units, their names, and the other features."""
    if space.metric == "precomputed":
        return None, [], {}
    width = space.data.shape[1]
    given = space.columns if columns is None else list(columns)
    if given is not None and len(given) != width:
        raise InputError(f"columns has {len(given):,} names for {width:,} columns. Give one for each.")
    names = [f"column {j}" for j in range(width)] if given is None else list(map(str, given))
    if space.metric not in ("gower", "hamming") or isinstance(X, Space):
        return space.data, names, {}
    import pandas as pd

    frame = pd.DataFrame(X).set_axis(names, axis=1)
    numeric = np.array(
        [space.metric == "gower" and c.dtype.kind != "b" and is_numeric(c) for _, c in frame.items()]
    )
    numbers = stacked_floats(frame.loc[:, numeric])
    return (
        numbers if numeric.any() else None,
        list(frame.columns[numeric]),
        dict(frame.loc[:, ~numeric].items()),
    )


def _encoded(columns: Mapping[Any, Any], numbers: bool = False) -> dict[str, Partition]:
    """The columns that have a few values each, with missing cells as one more; with `numbers`, all numeric ones."""
    encoded = {}
    for name, values in columns.items():
        import pandas as pd

        column = values.to_pandas() if hasattr(type(values), "to_pandas") else pd.Series(values)
        if numbers and is_numeric(column) and pd.api.types.infer_dtype(column) != "boolean":
            floats = as_floats(column)
            codes, levels = pd.factorize(np.where(np.isinf(floats), np.nan, floats), use_na_sentinel=False)
            encoded[str(name)] = Partition(codes, levels, np.bincount(codes))
            continue
        codes, levels = pd.factorize(column, use_na_sentinel=False)
        if 1 < len(levels) <= min(_MOST_LEVELS, len(codes) // 2):
            texts = np.array(
                [
                    "missing" if level is None or pd.isna(level) is True else str(level) or "missing"
                    for level in levels
                ],
                object,
            )
            encoded[str(name)] = Partition(codes, texts, as_partition(codes).sizes)
    return encoded


def _row_namer(given: Any, frame: "pd.DataFrame | None", n: int) -> Callable[[int], Any]:
    if callable(given):
        return given  # type: ignore[no-any-return]
    if given is None and frame is None:
        return int
    names = np.asarray(frame.index if frame is not None and given is None else given)
    check_length("row_names", len(names), n)
    return names.item
