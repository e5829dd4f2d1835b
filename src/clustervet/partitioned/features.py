"""A large Dask frame less the columns that repeat its labels."""

from typing import Any

from clustervet.inputs.copies import example_rows, spelling_columns, steady_columns
from clustervet.inputs.labels import as_labels
from clustervet.partitioned.parts import map_parts
from clustervet.spaces import Metric
from clustervet.spaces.features import columns_kept

Parts = list[dict[str, Any]]


def parts_without_labels(parts: Parts, metric: Metric) -> tuple[Parts, list[str]]:
    """`without_labels` for the partitions of a frame, of which one is enough to clear most frames."""
    import pandas as pd

    first = next(filter(None, (map_parts(_sketch, [part])[0] for part in parts)), None)
    if not first or not any(steady for steady, _, _ in first):
        return parts, []
    copies: set[int] = set()
    for sketches in zip(*filter(None, map_parts(_sketch, parts)), strict=True):
        steadies, examples, labels = zip(*sketches, strict=True)
        rows, (slots, low, _) = pd.concat(examples), as_labels(pd.concat(labels))
        steady = sorted(set(steady_columns(rows, slots - low)).intersection(*steadies))
        each = example_rows(slots - low)
        if (each >= 0).sum() > 1:
            copies.update(steady[j] for j in spelling_columns(rows.iloc[each[each >= 0], steady]))
    kept, notes = columns_kept(rows, metric, copies)
    return [part | {"X": part["X"].take(kept, axis=1)} for part in parts] if notes else parts, notes


def _sketch(_: int, X: Any, **labellings: Any) -> list[tuple[list[int], Any, Any]] | None:
    """For each labelling: the columns that are steady in its groups, a row of each group, and their labels."""
    import pandas as pd

    if not len(X):
        return None
    sketches = []
    for argument, values in labellings.items():
        slots, low, names = as_labels(values, argument, len(X))
        examples = example_rows(slots - low)
        used = examples >= 0
        sketches.append((steady_columns(X, slots - low), X.iloc[examples[used]], pd.Series(names[used])))
    return sketches
