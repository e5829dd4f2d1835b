"""The table that a report is about: its space, and its columns and rows as the user knows them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.arrays import Ints
from clustervet.clusterers.pipelines import selects_columns, through_pipeline
from clustervet.display import listed
from clustervet.errors import InputError
from clustervet.inputs.annotated import is_anndata, opened
from clustervet.inputs.descriptors import Columns, Descriptors, as_descriptors, encoded
from clustervet.inputs.embedding import Embedding, as_embedding, picture_columns
from clustervet.inputs.partition import Partition
from clustervet.inputs.points import as_frame, is_amount, is_numeric, stacked_floats
from clustervet.inputs.preparation import Scaled, prepared
from clustervet.inputs.rows import check_aligned, check_length, check_not_shuffled, column_of
from clustervet.spaces import Metric, Space, as_space, without_labels
from clustervet.spaces.choose import metric_name

if TYPE_CHECKING:
    import pandas as pd

_NUMBERED = re.compile(r"(column|col|x|v|pc|dim|emb(edding)?|feature|x_\w+)?[\W_]*\d+\]?", re.IGNORECASE)


@dataclass(frozen=True)
class Subject:
    """`numbers` has a column for each of `names`; it may be sparse or hold NaN, and is None if there is none.

    `categories` are the features that are not numbers, and `context` the columns that are not features.
    The levels of a numeric one are its values, as floats. `kept` says which of the `given_rows` the space holds.
    """

    table: Any
    space: Space
    numbers: Any
    names: list[str]
    categories: dict[str, Partition]
    context: dict[str, Partition]
    own_units: Descriptors
    descriptors: Descriptors
    embedding: Embedding | None
    picture: list[str]  # the features that are the axes of a t-SNE or UMAP
    kept: Ints
    given_rows: int
    row_name: Callable[[int], Any]
    notes: list[str]

    @property
    def is_nameless(self) -> bool:
        """Whether only numbered columns describe the clusters."""
        names = (name for table in self.descriptors.tables for name in table.names[:2])
        return not self.descriptors.categories and all(_NUMBERED.fullmatch(name) for name in names)

    def of_kept(self, argument: str, values: Any) -> Any:
        """A value for each row given, less those of the rows that were dropped."""
        if values is None or len(self.kept) == self.given_rows:
            return values
        check_length(argument, len(values), self.given_rows)
        return values.iloc[self.kept] if hasattr(values, "iloc") else np.asarray(values)[self.kept]


def as_subject(
    X: Any,
    labellings: list[Any],
    clusterer: Any,
    *,
    metric: Metric,
    scale: str | None,
    missing: str | None,
    context: Any,
    describe: Any,
    embedding: Any,
    columns: Any,
    row_names: Any,
) -> tuple[Subject, Any]:
    """Check `X`. Under a numeric metric, a frame's text and dates are set aside as context.

    Also returns what is left to fit of `clusterer`, if it is a pipeline.
    """
    X, own_units = X if isinstance(X, Scaled) else (X, None)
    frame, aside = _context(as_frame(X), context)
    frame, embedding = _taken(frame, "embedding", embedding)
    frame, describe = _taken(frame, "describe", describe)
    describe, columns = _description(describe, None if columns is None else list(columns), X, labellings)
    frame, words, notes = _without_others(frame, metric, columns, labellings, clusterer)
    given, aside = X if frame is None else frame, aside | words

    table, kept = given, None
    if scale is not None or missing is not None:
        if (name := metric_name(metric)) in ("precomputed", "haversine", "dtw"):
            raise InputError(f"scale and missing apply to features, not to {name} distances. Leave them out.")
        table, kept, preparation, done = prepared(given, scale, missing)
        own_units, notes = replace(preparation, scalers={}).apply(given)[0], notes + done
        columns = columns and [columns[j] for j in preparation.columns or range(len(columns))]
    piped = through_pipeline(table, clusterer, metric, columns=columns)
    space = _space(piped.X, metric)
    kept, n = (np.arange(space.n), space.n) if kept is None else (kept, np.shape(given)[0])

    numbers, names, categories = _features(space, piped.X, piped.columns)
    own_units = table if own_units is None and piped.X is not table else own_units
    own = (
        Descriptors([Columns.of(numbers, names)] if numbers is not None else [], categories)
        if own_units is None or space.metric == "hamming"
        else as_descriptors(own_units, space.n, columns)
    )
    for name, values in aside.items():
        check_length(f"context column {name!r}", len(values), n)
    described, drawn = encoded(aside, numbers=True), as_embedding(embedding, n)
    descriptors = own if describe is None else as_descriptors(describe, n)
    if len(kept) < n:
        described = {name: levels.subset(kept) for name, levels in described.items()}
        descriptors = own if describe is None else descriptors.subset(kept)
        drawn = drawn and drawn._replace(points=drawn.points[kept])
    namer = _row_namer(row_names, frame, n)
    return Subject(
        table=piped.X,
        space=space,
        numbers=numbers,
        names=names,
        categories=categories,
        context=described,
        own_units=own,
        descriptors=descriptors.with_context(described),
        embedding=drawn,
        picture=picture_columns(names),
        kept=kept,
        given_rows=n,
        row_name=lambda row: namer(int(kept[row])),
        notes=[*notes, *piped.notes, *descriptors.notes],
    ), piped.clusterer


def _taken(frame: "pd.DataFrame | None", argument: str, value: Any) -> tuple["pd.DataFrame | None", Any]:
    """If `value` is a few names, the frame less those columns, and they."""
    if frame is None or not isinstance(value, list | tuple) or not 0 < len(value) != len(frame):
        return frame, value
    if not (all(isinstance(name, str) for name in value) and any(name in frame.columns for name in value)):
        return frame, value
    names = [column_of(frame, argument, name).name for name in value]
    return frame.drop(columns=names), frame[names]


def _description(describe: Any, columns: Any, X: Any, labellings: list[Any]) -> tuple[Any, Any]:
    """Without any copy of the labels; and under the names in `columns`, if they fit it and not X."""
    if is_anndata(describe):
        describe = opened(describe)
        check_not_shuffled(X=X, describe=describe.obs)
    elif as_frame(describe) is not None:
        describe = without_labels(describe, "gower", labellings)[0]
    elif columns and getattr(describe, "shape", ())[1:] == (len(columns),) != getattr(X, "shape", ())[1:]:
        return (describe, columns), None
    return describe, columns


def _without_others(
    frame: "pd.DataFrame | None", metric: Metric, columns: Any, labellings: list[Any], clusterer: Any
) -> tuple["pd.DataFrame | None", dict[Any, Any], list[str]]:
    """The frame less its copies of the labels, and less the words that the metric cannot use; those; and notes."""
    all_named = frame is not None and columns is not None and len(columns) in _widths(frame)
    frame, notes = without_labels(frame, metric, [] if all_named else labellings)
    mixed = metric_name(metric) in ("gower", "hamming") or selects_columns(clusterer)
    if frame is None or mixed or not (words := _word_columns(frame)):
        return frame, {}, notes
    note = (
        f"Not numbers, so not in the distances: {listed(words, 8)}. They only describe the clusters; "
        'metric="gower" would use them.'
    )
    return frame.drop(columns=words), {name: frame[name] for name in words}, [*notes, note]


def _space(X: Any, metric: Metric) -> Space:
    try:
        return as_space(X, metric)
    except InputError as error:
        cure = 'Pass missing="fill" or "drop-rows"'
        raise InputError(str(error).replace("Drop the row, fill the cell", cure)) from None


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


def _features(space: Space, X: Any, columns: Any) -> tuple[Any, list[str], dict[str, Partition]]:
    """The numeric features in their own units, their names, and the other features."""
    if not space.has_means:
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
    numeric = np.array([space.metric == "gower" and is_amount(column) for _, column in frame.items()])
    numbers = stacked_floats(frame.loc[:, numeric])
    return (
        numbers if numeric.any() else None,
        list(frame.columns[numeric]),
        encoded(dict(frame.loc[:, ~numeric].items())),
    )


def _row_namer(given: Any, frame: "pd.DataFrame | None", n: int) -> Callable[[int], Any]:
    if callable(given):
        return given  # type: ignore[no-any-return]
    if given is None and frame is None:
        return int
    names = np.asarray(frame.index if frame is not None and given is None else given)
    check_length("row_names", len(names), n)
    return names.item
