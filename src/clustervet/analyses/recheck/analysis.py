"""Check the arguments, find the changes, and put them in tables."""

from typing import Any

import numpy as np

from clustervet.analyses.recheck.changes import SAME, Changes, Group, changes_of
from clustervet.analyses.recheck.matches import matches_of
from clustervet.analyses.recheck.movement import Move
from clustervet.analyses.recheck.periods import Periods, periods_of
from clustervet.analyses.recheck.result import Drawn, Recheck
from clustervet.analyses.recheck.thresholds import UNUSUAL
from clustervet.analyses.recheck.verdict import alarms_of, verdict_of
from clustervet.analyses.recheck.votes import Votes, votes_of
from clustervet.arrays import Array, Ints
from clustervet.display import Table
from clustervet.errors import InputError
from clustervet.inputs.annotated import is_anndata, observed, opened, representation
from clustervet.inputs.partition import Partition, as_partition
from clustervet.inputs.points import as_frame
from clustervet.inputs.rows import lined_up
from clustervet.runtime.libraries import single_blas_thread
from clustervet.spaces import Metric, features_beside
from clustervet.spaces.choose import metric_name

_DRAWN = 1500  # rows of each period, in the plot


def rechecked(
    X: Any,
    labels: Any,
    X_new: Any,
    new_labels: Any,
    metric: Metric,
    scale: str | None,
    missing: str | None,
    noise_label: Any,
) -> Recheck:
    """The work of `clustervet.recheck`, which describes the arguments."""
    if metric_name(metric) in ("precomputed", "graph"):
        raise InputError(
            f"metric={metric!r} gives no distances from the new rows to the old. Give both tables' features."
        )
    X, (labels,), notes = features_beside(X, metric, labels=labels)
    X_new, new_labels = _new_rows(X_new, new_labels, notes)
    periods = periods_of(X, X_new, metric, scale, missing)
    old = _partition(labels, periods.given_old, periods.kept_old, noise_label, "labels")
    if not old.k or periods.n_old < 2:
        raise InputError("labels must put rows in a cluster, and X must have two rows or more.")
    new = None
    if new_labels is not None:
        new = _partition(new_labels, periods.given_new, periods.kept_new, noise_label, "new_labels")
    with single_blas_thread():
        votes = votes_of(periods, old)
        changes = changes_of(periods, votes)
    return _result(periods, votes, changes, old, new, noise_label, [*notes, *old.notes, *periods.notes])


def _new_rows(X_new: Any, labels: Any, notes: list[str]) -> list[Any]:
    """The new table and its labels, which may be given as the name of one of its columns."""
    if is_anndata(X_new):
        adata = opened(X_new)
        features, labels = representation(adata), observed(adata, "new_labels", labels)
        if features.name != "X":
            notes.append(
                f"The new cells' {features.name} must lie on the old cells' axes, and not be fitted anew."
            )
        return [features.X, labels]
    X_new, labels = lined_up(X_new=X_new, new_labels=labels)
    if not isinstance(labels, str):
        return [X_new, labels]
    frame = as_frame(X_new)
    if frame is None or labels not in frame.columns:
        raise InputError(f"new_labels={labels!r} is no column of X_new. Give a column's name, or its values.")
    return [frame.drop(columns=labels), frame[labels]]


def _partition(labels: Any, n: int, kept: Ints, noise_label: Any, argument: str) -> Partition:
    partition = as_partition(labels, n, noise_label=noise_label, argument=argument)
    return partition if len(kept) == n else partition.subset(kept)


def _result(
    periods: Periods,
    votes: Votes,
    changes: Changes,
    old: Partition,
    new: Partition | None,
    noise_label: Any,
    notes: list[str],
) -> Recheck:
    codes = np.where(votes.unlike | (votes.codes == old.k), -1, votes.codes)
    numbers = np.zeros_like(codes)
    for number, group in enumerate(changes.groups, 1):
        numbers[group.rows] = number
        if group.separated:
            codes[group.rows] = -1
    now = slice(periods.n_old, None)
    clusters, unlike = _clusters(changes, old, codes[now]), float(np.mean(codes[now] < 0))
    new_groups = _new_groups(changes.groups, old, periods.n_new)
    large = [share for share in new_groups["share"].tolist() if share >= UNUSUAL]
    alarms = alarms_of(clusters, large, changes.more_strays)
    gone = np.append(clusters["status"] == "gone", False)
    propagated = np.where(gone[codes[now]] | (numbers[now] > 0), -1, codes[now])
    limits = {
        "A cluster that is gone may keep a share: rows of its neighbours that lie where it was.": (
            gone[codes[now]].any()
        ),
        "Each row's neighbours were sought only in its own part of the space.": not votes.is_exact,
    }
    drawn = [rows[:_DRAWN] for rows in periods.shuffled]
    shown = np.where(numbers > 0, old.k + numbers - 1, codes)[drawn[1]]
    return Recheck(
        holds=not alarms,
        tested=bool(alarms) or SAME in changes.statuses,
        verdict=verdict_of(clusters, alarms, periods.n_new, unlike, len(new_groups)),
        labels=_names_or_noise(old.names, _for_all(periods, codes[now], -1), noise_label),
        confidence=_for_all(periods, np.where(codes[now] < 0, 0, votes.confidence[now]), np.nan),
        clusters=clusters,
        moves=_moves(changes, old),
        new_groups=new_groups,
        group=_for_all(periods, numbers[now], 0),
        unlike=unlike,
        matches=None if new is None else matches_of(propagated, old.names, new),
        rows_then=periods.n_old,
        rows_now=periods.n_new,
        notes=(*notes, *(note for note, applies in limits.items() if applies)),
        drawn=Drawn(periods.space.subset(np.concatenate(drawn)), shown),
    )


def _for_all(periods: Periods, values: Array, dropped: float) -> Array:
    """From the new rows that were kept to all that were given."""
    every = np.full(periods.given_new, dropped, values.dtype)
    every[periods.kept_new] = values
    return every


def _names_or_noise(names: Array, codes: Ints, noise_label: Any) -> Array:
    """Numbers stay numbers, and text stays text, so that the labels can be sorted and saved."""
    if names.dtype.kind in "iuf" and str(noise_label).removeprefix("-").isdecimal():
        signed = names.astype(np.int64) if names.dtype.kind == "u" else names
        return np.append(signed, int(noise_label))[codes]
    is_text = noise_label is not None and all(isinstance(name, str) for name in names.tolist())
    noise = np.array([str(noise_label) if is_text else noise_label], object)
    return np.append(names.astype(object), noise)[codes]


def _clusters(changes: Changes, old: Partition, codes: Ints) -> Table:
    sizes = np.bincount(codes + 1, minlength=old.k + 1)[1:]
    columns = {
        "cluster": old.names,
        "status": changes.statuses,
        "rows_then": old.sizes,
        "rows_now": sizes,
        "share_then": old.sizes / len(old.codes),
        "share_now": sizes / len(codes),
        "shift": changes.shifts,
        "columns": [_columns(moves) for moves in changes.moves],
    }
    return Table(columns, "Clusters")


def _columns(moves: list[Move]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(move.column for move in moves))


def _moves(changes: Changes, old: Partition) -> Table:
    rows = [
        (name, *move) for name, own in zip(old.names.tolist(), changes.moves, strict=True) for move in own
    ]
    return Table.of_rows(("cluster", *Move._fields), rows, "Columns that moved", ("column", "level"))


def _new_groups(groups: list[Group], old: Partition, rows: int) -> Table:
    names = [*old.names.tolist(), None]
    columns = {
        "group": list(range(1, len(groups) + 1)),
        "rows": [len(group.rows) for group in groups],
        "share": [len(group.rows) / rows for group in groups],
        "beside": [names[group.beside] for group in groups],
        "separated": [group.separated for group in groups],
        "columns": [_columns(group.moves) for group in groups],
    }
    return Table(columns, "New groups", labels=("beside",))
