"""What `recheck` returns, and its wording."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from clustervet.arrays import Array, Floats, Ints
from clustervet.display import HIDDEN, Result, Table, listed, percent
from clustervet.spaces import Space

if TYPE_CHECKING:
    import pandas as pd


class Drawn(NamedTuple):
    """Some old rows and then some new, for the plot, and the new ones' codes: clusters, then new groups, or -1."""

    space: Space
    codes: Ints


@dataclass(frozen=True, repr=False, eq=False)
class Recheck(Result):
    """Whether a clustering holds on new rows, and each new row's cluster.

    Attributes
    ----------
    holds : bool
        False if a cluster is gone or much changed, a group is new, or far more rows are like no cluster.
    tested : bool
        False if there are too few rows for the loss of any cluster to show. That it `holds` then says little.
    verdict : str
    labels : array
        For each row of `X_new`, its cluster, or the noise label if it is like none.
    confidence : array
        That cluster's share of the vote, from 0 to 1. It is 0 for a row like no cluster, and NaN for a dropped one.
    clusters : Table
        `cluster`; its `status` ("same", "gone", "split", "moved", "shrunk", "grown", "reshaped" or "too few rows");
        `rows_then`, `rows_now`, `share_then` and `share_now`; `shift`, the largest move of a column's mean that is
        beyond chance, in the cluster's standard deviations; and the `columns` that moved.
    moves : Table
        Up to three columns for each cluster: `cluster`, `column`, the `level` if it is a category, its mean or share
        `then` and `now` in the table's own units, and the signed `shift`.
    new_groups : Table
        `group`, from 1; its `rows` and `share`; the cluster that it lies `beside`; whether it is `separated` from
        that, in which case its rows are like no cluster; and the `columns` in which it differs.
    group : array of int
        For each row of `X_new`, its new group, or 0.
    unlike : float
        The share of the new rows that are like no cluster.
    matches : Table or None
        Given `new_labels`: each `event` ("persists", "splits", "merges", "regroups", "appears" or "vanishes"), its
        `old` and `new` clusters, the `rows` of the new, and the `overlap` (Jaccard's) of the two on the new rows.
    rows_then, rows_now : int
    notes : tuple of str
        What was done to the tables, and what limits the answer.
    """

    holds: bool
    tested: bool
    verdict: str
    labels: Array
    confidence: Floats
    clusters: Table
    moves: Table
    new_groups: Table
    group: Ints
    unlike: float
    matches: Table | None
    rows_then: int
    rows_now: int
    notes: tuple[str, ...]
    drawn: Drawn = field(metadata=HIDDEN)

    def to_frame(self) -> "pd.DataFrame":
        """One row for each cluster."""
        return self.clusters.to_frame()

    def sections(self) -> list[str | Table]:
        return [self.verdict, *self.tables(), *self.notes]

    def tables(self) -> list[Table]:
        """The tables that have rows, as people read them."""
        clusters = self.clusters.select("cluster", "status", "share_then", "share_now", "shift", "columns")
        moves = (
            self.moves
            if any(level is not None for level in self.moves["level"])
            else _without(self.moves, "level")
        )
        return [_readable(table) for table in (clusters, moves, self.new_groups, self.matches) if table]


def _without(table: Table, name: str) -> Table:
    return table.select(*(other for other in table if other != name))


def _readable(table: Table) -> Table:
    def cell(name: str, value: Any) -> Any:
        if isinstance(value, tuple) and name not in table.labels:
            return listed(value)
        if name.startswith("share") or name == "overlap":
            return percent(value)
        if name == "shift":
            return "not measured" if math.isnan(value) else f"{value:.2f}"
        return value

    columns = {
        name.replace("_", " "): [cell(name, value) for value in table[name].tolist()] for name in table
    }
    return Table(columns, table.title, tuple(table.labels))
