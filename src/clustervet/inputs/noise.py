"""Which labels mark noise."""

import re
from typing import Any

import numpy as np

from clustervet.arrays import Array, Bools

# scikit-learn's HDBSCAN gives -2 to rows with an infinite cell and -3 to those with a missing one.
_UNCLUSTERED = ("-2", "-3")
_WHOLE = re.compile(r"(-?\d+)(\.0*)?")


def marks_noise(names: Array, used: Bools, label: Any) -> Bools:
    """Which of the distinct labels mean `label`, as a number, text or bytes. Only those `used` occur in a row.

    With -1 go -2 and -3, if the labels could be HDBSCAN's: whole numbers, none of them lower.
    """
    if label is None:
        return np.zeros(len(names), bool)
    wanted = spelling(label)
    if names.dtype.kind in "iuf" and wanted == "-1":
        return np.asarray(names < 0 if names[used].min(initial=0) >= -3 else names == -1)
    spellings = [spelling(name) for name in names.tolist()]
    like_hdbscan = wanted == "-1" and all(s.isdecimal() or s in ("-1", *_UNCLUSTERED) for s in spellings)
    marks = (wanted, *_UNCLUSTERED) if like_hdbscan else (wanted,)
    return np.array([s in marks or name == label for s, name in zip(spellings, names, strict=True)], bool)


def noise_notes(noise: Array, label: Any) -> tuple[str, ...]:
    """What a result says of the labels that were taken for noise, if the user did not name them all."""
    unnamed = [mark for mark in _UNCLUSTERED if mark in map(spelling, noise.tolist())]
    if not unnamed or spelling(label) != "-1":
        return ()
    return (
        f"Rows labelled {' or '.join(unnamed)} count as noise, as in HDBSCAN's labels. With no noise label "
        "(noise_label=None), they are clusters.",
    )


def spelling(label: Any) -> str:
    """The same text for -1, -1.0, "-1" and b"-1"."""
    text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text
