"""Labels and truth, from columns of the table or from a second file; and weights."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.arrays import Bools, Floats
from clustervet.display import counted, quoted, quoted_list, spelled
from clustervet.errors import InputError
from clustervet.files.labels import Categories, as_categories, as_text, lookalikes
from clustervet.files.matching import match_rows
from clustervet.files.numbers import NumberReader, is_text, is_word
from clustervet.files.reading import naming, read_table, source_name
from clustervet.files.table import Dialect, Names, RawTable, distinct_names

if TYPE_CHECKING:
    import pandas as pd


class Roles:
    """Gathers the columns that say which group a row is in, and what the record should say of them."""

    def __init__(self, path: str | Path, table: RawTable, encoding: str | None) -> None:
        self.table, self.encoding = table, encoding
        self.files = [path]
        self.taken: dict[int, str] = {}  # columns of the table, with their role
        self.notes: list[str] = []
        self._columns: list[tuple[str, str, Categories]] = []

    def read(self, wanted: Names, file: str | Path | None, role: str) -> dict[str, Categories]:
        """The columns for one role, "labels" or "truth", by name."""
        items = [wanted] if isinstance(wanted, str) else list(wanted)
        found = self._from_file(file, items, role) if file else {}
        for item in [] if file else items:
            if not self.table.matches(item) and is_file(item):
                found |= {
                    item if name in found else name: c for name, c in self._from_file(item, [], role).items()
                }
                continue
            with naming(self.files[0]):
                for j in self.table.find(item, role):
                    self.taken[j] = role
                    found[self.table.names[j]] = as_categories(self.table.cells(j))
        for name, column in found.items():
            self._columns.append((role, name, column))
            if alike := lookalikes(column):
                self.notes.append(f"In {quoted(name)}, {alike} look alike but count as different groups.")
        return found

    @property
    def labellings(self) -> list[Categories]:
        """The labels and the truth that were read."""
        return [column for _, _, column in self._columns]

    def weights(self, wanted: str) -> Floats:
        """The column of weights: a number of 0 or more in every row."""
        with naming(self.files[0]):
            j, *others = self.table.find(wanted, "weights")
            if others or j in self.taken:
                raise InputError(
                    f"{spelled('weights')} takes one column, other than the labels and the truth"
                )
            values = NumberReader(self.table).weights(j, spelled("weights"))
        self.taken[j] = "weights"
        return values

    def memberships(self, wanted: Names) -> "pd.DataFrame":
        """The columns of soft memberships, one a cluster."""
        import pandas as pd

        with naming(self.files[0]):
            columns, reader = self.table.find(wanted, "memberships"), NumberReader(self.table)
            if len(columns) < 2 or "labels" in self.taken.values() or self.taken.keys() & columns:
                raise InputError(
                    f"{spelled('memberships')} takes two columns or more, in place of {spelled('labels')}"
                )
            shares = pd.DataFrame(
                {self.table.names[j]: reader.weights(j, spelled("memberships")) for j in columns}
            )
        self._columns.append(
            ("labels", "memberships", Categories(list(shares), shares.to_numpy().argmax(axis=1)))
        )
        self.taken |= dict.fromkeys(columns, "memberships")
        return shares

    def unlabelled(self, drop: bool, partial_truth: bool = False) -> Bools:
        """The rows that lack a label, which is an error unless they are to be dropped."""
        rows = np.zeros(len(self.table), dtype=bool)
        for role, name, column in self._columns:
            rows |= (column.codes < 0) & (role == "labels" or not partial_truth)
            if rows.any() and not drop:
                # Among classes -1 is one more, so that all the rows without one would count as alike.
                cure = "fill it in (-1 means noise)" if role == "labels" else "give its class"
                partly = f"; to score the other rows alone, pass {spelled('unknown_class', '')}"
                raise InputError(
                    f"{self.table.unit} {self.table.lines[rows.argmax()]} has no label in {quoted(name)} "
                    f"({counted(rows.sum(), 'row')} in all); "
                    f"{cure}, or pass {spelled('missing', 'drop-rows')}{partly * (role == 'truth')}"
                )
        return rows

    def _from_file(self, path: str | Path, wanted: list[str], role: str) -> dict[str, Categories]:
        self.files.append(path)
        with naming(path):
            other = self.read_beside(path)
            named = other.find(wanted, role)
            rows, ours, key = match_rows(self.table, other, named)
            columns = named or _label_column(other, key, role)
        how = "row for row"
        if ours is not None:
            how = f"matched on {quoted(self.table.names[ours])}"
            besides = [name for j, name in enumerate(other.header or ()) if j not in (key, *columns)]
            if self._only_names_rows(ours, besides):
                self.table.roles.setdefault(ours, "identifier")
        self.notes.append(f"Read the {role} from {Path(source_name(path)).name}, {how}.")
        names = other.names if other.header or len(columns) > 1 else [Path(path).name] * len(other.names)
        return {names[j]: as_categories(other.cells(j).take(rows)) for j in columns}

    def _only_names_rows(self, matched: int, besides: list[str]) -> bool:
        """In a labelled copy of the table, or of some of its columns, what matched may be a feature."""
        fractions = pc.match_substring_regex(
            as_text(self.table.cells(matched)[:100]), r"^\s*-?\d*[.,]\d*[1-9]"
        )
        return not (pc.any(fractions).as_py() or any(map(self.table.matches, besides)))

    def read_beside(self, path: str | Path) -> RawTable:
        """With the first row taken as a header or as data, whichever gives each row of the table one."""
        other = read_table(path, Dialect(encoding=self.encoding, rows=len(self.table)))
        spare, header = len(other) - len(self.table), other.header
        # pandas heads a Series without a name "0", which only the count of rows tells from a label.
        if other.separator and not header and spare == 1 and other.cells(-1)[0].as_py() == "0":
            self.notes.append(f"Took the 0 that starts {Path(source_name(path)).name} as its header.")
            return replace(other, lines=other.lines[1:], columns=[cells[1:] for cells in other.columns])
        # Words above words pass for a header, if the first row's label is that of no other.
        if other.separator and header and len(header) > 1 and spare == -1 and self._is_a_cell(header):
            columns = [
                pa.chunked_array([[name], *cells.chunks])
                for name, cells in zip(header, other.columns, strict=True)
            ]
            names = distinct_names([""] * len(header))
            return replace(other, names=names, header=None, lines=np.r_[1, other.lines], columns=columns)
        return other

    def _is_a_cell(self, texts: list[str]) -> bool:
        wanted = pa.array([text for text in texts if is_word(text)], pa.string())
        return any(pc.any(pc.is_in(cells, wanted)).as_py() for cells in self.table.columns if is_text(cells))


def _label_column(other: RawTable, key: int | None, role: str) -> list[int]:
    """The one column that does more than name the rows."""
    columns = [j for j in range(len(other.names)) if j != key]
    if len(columns) > 1:
        columns = [j for j in columns if len(other.cells(j).unique()) < len(other)]
    if len(columns) != 1:
        raise InputError(
            f"it has the columns {quoted_list(other.names)}; "
            f"pass it as {spelled(role + '_file')}, and a column as {spelled(role)}"
        )
    return columns


def is_file(text: str) -> bool:
    try:
        return Path(text).exists() and not Path(text).is_dir()
    except OSError:  # too long for a path
        return False
