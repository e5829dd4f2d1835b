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
    """Whether a clustering holds on new rows. Users get a `RecheckReport`, which describes the fields."""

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
        """Return `clusters` as a pandas frame.

        Returns
        -------
        DataFrame
            One row for each cluster.
        """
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
