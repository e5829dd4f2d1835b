"""A table beside its labels: the same rows, and no column that gives the labels away."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from clustervet.errors import InputError
from clustervet.inputs.copies import label_copies
from clustervet.inputs.labels import as_labels
from clustervet.inputs.points import as_frame, is_numeric
from clustervet.inputs.rows import lined_up
from clustervet.spaces.choose import Gower, Metric, metric_name

if TYPE_CHECKING:
    import pandas as pd


def features_beside(X: Any, metric: Metric, **labellings: Any) -> tuple[Any, list[Any], list[str]]:
    """What every analysis of a table and its labels starts with: `lined_up`, then `without_labels`.

    Returns the features, the labellings in the order given, and the notes for the result.
    """
    X, *values = lined_up(X=X, **labellings)
    X, notes = without_labels(X, metric, values)
    return X, values, notes


def without_labels(X: Any, metric: Metric, labellings: Iterable[Any]) -> tuple[Any, list[str]]:
    """A frame less the columns that repeat any of `labellings`, which may be None, and a note that names them.

    As a feature, such a column puts a gap between any clusters. An array is taken as given.
    """
    given = [labels for labels in labellings if labels is not None]
    frame = as_frame(X) if given and metric_name(metric) != "precomputed" else None
    if frame is None:
        return X, []
    copies: set[int] = set()
    for labels in given:
        with suppress(InputError):  # bad labels are refused where they are used, under their own name
            slots, first, _ = as_labels(labels, n=len(frame))
            copies.update(label_copies(frame, slots - first))
    kept, notes = columns_kept(frame, metric, copies)
    return frame.iloc[:, kept] if notes else frame, notes


def columns_kept(frame: "pd.DataFrame", metric: Metric, copies: set[int]) -> tuple[list[int], list[str]]:
    """A copy of the labels stays if the user gave it a weight, or if nothing else would be left to measure."""
    weights: Any = metric.weights if isinstance(metric, Gower) else None
    if weights is not None and not hasattr(weights, "keys"):  # a list gives every column a weight
        copies, weights = set(), None
    by_name = {} if weights is None else dict(weights)
    kept = [j for j, name in enumerate(frame.columns) if j not in copies or name in by_name]
    mixed = metric_name(metric) in ("gower", "hamming")
    counting = (
        j for j in kept if by_name.get(frame.columns[j], 1) and (mixed or is_numeric(frame.iloc[:, j]))
    )
    if len(kept) == frame.shape[1] or next(counting, None) is None:
        return list(range(frame.shape[1])), []
    names = ", ".join(repr(frame.columns[j]) for j in sorted(copies.difference(kept)))
    return kept, [f"Left out of the features, for repeating the labels or classes: {names}."]
