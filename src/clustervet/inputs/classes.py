"""Classes that are known for some rows only."""

from typing import Any

import numpy as np

from clustervet.arrays import Bools, Floats
from clustervet.errors import InputError
from clustervet.inputs.labels import Labels, as_labels, encoded_with_gaps
from clustervet.inputs.noise import spelling


class _Unknown:
    """The last of the names of classes, where some rows have none. It equals no label of a user's."""

    def __repr__(self) -> str:
        return "unknown"


def as_classes(truth: Any, unknown_class: Any, n: int | None = None) -> Labels:
    """`as_labels`, with the rows whose class is missing or `unknown_class` set apart, unless that is None."""
    if unknown_class is None or isinstance(truth, Labels):
        return as_labels(truth, "truth", n)
    slots, names = encoded_with_gaps(truth, "truth", n)
    marks = set(map(spelling, unknown_class if isinstance(unknown_class, list | set) else [unknown_class]))
    marked = np.array(
        [spelling(name) in marks for name in names.tolist()] + [True]
    )  # the last is for slot -1
    known = ~marked[slots]
    if not known.any():
        raise InputError("truth has no row whose class is known. Leave truth out, or change unknown_class.")
    if known.all():
        return Labels(slots, 0, names)
    return Labels(np.where(known, slots, len(names)), 0, np.array([*names.tolist(), _Unknown()], object))


def known_rows(truth: Labels) -> Bools | None:
    """Which rows have a class; None if all do."""
    return truth.slots < len(truth.names) - 1 if isinstance(truth.names[-1], _Unknown) else None


def labelled_share(truth: Labels, weights: Floats | None = None) -> float:
    known = known_rows(truth)
    return 1.0 if known is None else float(np.average(known, weights=weights))
