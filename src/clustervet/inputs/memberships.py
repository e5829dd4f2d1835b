"""Soft memberships: for each row, its share in each cluster."""

from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Array, Floats
from clustervet.errors import InputError
from clustervet.inputs.points import as_frame, is_sparse
from clustervet.inputs.rows import check_length

_ROUNDING = 0.015  # by which a row's sum may miss 1, as after rounding to two decimals
_UNSEEN = 1e-4  # a smaller miss is that of float32, and not worth a note


class Memberships(NamedTuple):
    """`shares` is rows x clusters, and each row sums to 1. `names` are a frame's columns, or 0 to k - 1."""

    shares: Floats
    names: Array
    notes: tuple[str, ...]


def is_soft(labels: Any) -> bool:
    """Whether labels come as a table of several columns."""
    if isinstance(labels, Memberships):
        return True
    if type(labels) in (list, tuple) and labels and isinstance(labels[0], list | tuple | np.ndarray):
        shares = all(isinstance(cell, float | np.floating) or str(cell) in ("0", "1") for cell in labels[0])
        return shares and len(labels[0]) > 1 and all(np.size(row) == len(labels[0]) for row in labels[:100])
    shape: Any = getattr(labels, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def as_memberships(values: Any, argument: str = "labels", n: int | None = None) -> Memberships:
    """Check what `is_soft` accepts. Checked memberships pass through."""
    if isinstance(values, Memberships):
        check_length(argument, len(values.shares), n)
        return values
    frame = as_frame(values)
    wanted = (
        f"{argument} must be a sequence with one label for each row, or memberships, one column a cluster"
    )
    try:
        table = values.toarray() if is_sparse(values) else values if frame is None else frame
        shares = np.array(table, np.float64, order="C")
    except TypeError, ValueError:
        raise InputError(f"{wanted}; it has several columns, which are not all numbers.") from None
    wanted += f"; it has shape {shares.shape}"
    if n is not None and len(shares) != n:
        cure = f"Pass {argument}.T" if shares.shape[1] == n else "Give one row for each"
        raise InputError(f"{wanted}, for {n:,} rows. {cure}.")
    if not (valid := np.isfinite(shares) & (shares > -1e-9)).all():
        row, column = np.argwhere(~valid)[0]
        raise InputError(
            f"{wanted}, and row {row} holds {shares[row, column]:g}. Memberships are neither negative nor missing."
        )
    sums = shares.clip(0, out=shares).sum(axis=1)
    if (miss := np.abs(sums - 1).max(initial=0)) > _ROUNDING:
        row = np.abs(sums - 1).argmax()
        raise InputError(
            f"{wanted}, and row {row} sums to {sums[row]:.4g}. Memberships sum to 1: if these are weights of "
            "clusters, divide each row by its sum."
        )
    names = np.arange(shares.shape[1]) if frame is None else np.asarray(frame.columns.to_flat_index())
    if frame is not None and not frame.columns.is_unique:
        raise InputError(f"{argument} has two columns of one name. Give each cluster its own.")
    notes = ["The labels are memberships. Where one cluster is needed for a row, it is the likeliest."]
    if miss > _UNSEEN:
        notes.append(f"Each row of memberships is divided by its sum, which missed 1 by up to {miss:.2g}.")
    return Memberships(shares / sums[:, None], names, tuple(notes))


def likeliest(values: Any) -> Array:
    """Each row's likeliest cluster, by name."""
    shares, names, _ = as_memberships(values)
    return np.asarray(names[shares.argmax(axis=1)])
