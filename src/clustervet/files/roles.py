"""Labels and truth, from columns of the table or from a second file; and weights."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.arrays import Bools, Floats, Ints
from clustervet.display import counted
from clustervet.errors import InputError
from clustervet.files.features import ID_NAME, name_in_words
from clustervet.files.labels import Categories, as_categories, as_text, lookalikes
from clustervet.files.numbers import NumberReader
from clustervet.files.reading import naming, read_table, source_name
from clustervet.files.table import Dialect, Names, Table, listed, quoted


class Roles:
    """Gathers the columns that say which group a row is in, and what the record should say of them."""

    def __init__(self, path: str | Path, table: Table, encoding: str | None) -> None:
        self.table, self.encoding = table, encoding
        self.files = [path]
        self.taken: dict[int, str] = {}  # columns of the table, with their role
        self.notes: list[str] = []
        self._columns: list[tuple[str, Categories]] = []

    def read(self, wanted: Names, file: str | Path | None, role: str) -> dict[str, Categories]:
        """The columns for one role, "labels" or "truth", by name."""
        items = [wanted] if isinstance(wanted, str) else list(wanted)
        found = self._from_file(file, items, role) if file else {}
        for item in [] if file else items:
            if not self.table.matches(item) and _is_file(item):
                found |= {
                    item if name in found else name: c for name, c in self._from_file(item, [], role).items()
                }
                continue
            with naming(self.files[0]):
                for j in self.table.find(item, f"--{role}"):
                    self.taken[j] = role
                    found[self.table.names[j]] = as_categories(self.table.cells(j))
        for name, column in found.items():
            self._columns.append((name, column))
            if alike := lookalikes(column):
                self.notes.append(f"In {quoted(name)}, {alike} look alike but count as different groups.")
        return found

    def weights(self, wanted: str) -> Floats:
        """The column of weights: a number of 0 or more in every row."""
        with naming(self.files[0]):
            j, *others = self.table.find(wanted, "--weights")
            if others or j in self.taken:
                raise InputError("--weights takes one column, other than the labels and the truth")
            numbers = NumberReader(self.table).read(j)
            values = np.full(len(self.table), np.nan) if numbers is None else numbers.values
            if (bad := np.flatnonzero(~(np.isfinite(values) & (values >= 0)))).size:
                cell = quoted(self.table.cells(j)[int(bad[0])])
                raise InputError(
                    f"{self.table.place(int(bad[0]), j)} holds {cell}; --weights takes numbers of 0 or more"
                )
        self.taken[j] = "weights"
        return values

    def unlabelled(self, drop: bool) -> Bools:
        """The rows that lack a label, which is an error unless they are to be dropped."""
        rows = np.zeros(len(self.table), dtype=bool)
        for name, column in self._columns:
            rows |= column.codes < 0
            if rows.any() and not drop:
                raise InputError(
                    f"{self.table.unit} {self.table.lines[rows.argmax()]} has no label in {quoted(name)} "
                    f"({counted(rows.sum(), 'row')} in all); "
                    "fill it in (-1 means noise), or pass --missing drop-rows"
                )
        return rows

    def _from_file(self, path: str | Path, wanted: list[str], role: str) -> dict[str, Categories]:
        self.files.append(path)
        with naming(path):
            other = self._read_beside(path, split_at_spaces=bool(wanted))
            key = self._shared_key(other)
            columns = other.find(wanted, f"--{role}") or _label_column(other, key, role)
            rows = self._align(other, key)
        how = "row for row" if key is None else f"matched on {quoted(other.names[key])}"
        self.notes.append(f"Read the {role} from {Path(source_name(path)).name}, {how}.")
        names = other.names if other.header or len(columns) > 1 else [Path(path).name] * len(other.names)
        return {names[j]: as_categories(other.cells(j).take(rows)) for j in columns}

    def _read_beside(self, path: str | Path, split_at_spaces: bool) -> Table:
        other = read_table(path, Dialect(encoding=self.encoding, split_at_spaces=split_at_spaces))
        # pandas heads a Series without a name "0", which only the count of rows tells from a label.
        if (
            other.separator
            and not other.header
            and len(other) == len(self.table) + 1
            and other.cells(0)[0].as_py() == "0"
        ):
            self.notes.append(f"Took the 0 that starts {Path(source_name(path)).name} as its header.")
            return replace(other, lines=other.lines[1:], columns=[cells[1:] for cells in other.columns])
        return other

    def _shared_key(self, other: Table) -> int | None:
        """A column of the second file that identifies its rows and that the table has too."""
        if not (other.header and self.table.header) or len(other.names) < 2:
            return None
        for j, name in enumerate(other.names):
            own = self.table.matches(name)
            if own and (j == 0 or ID_NAME.fullmatch(name_in_words(name))):
                sides = (other.cells(j), self.table.cells(own[0]))
                if all(len(cells.unique()) == len(cells) for cells in sides):
                    return j
        return None

    def _align(self, other: Table, key: int | None) -> Ints:
        """For each row of the table, its row in the second file."""
        if key is None:
            if len(other) != len(self.table):
                header = f" below the header {listed(other.header)}" if other.header else ""
                raise InputError(
                    f"it has {counted(len(other), 'row')}{header}, but the table has {len(self.table):,}; "
                    "give one label a row under a header, or an identifier column that both files share"
                )
            return np.arange(len(other))
        own = self.table.cells(self.table.matches(other.names[key])[0])
        ours, theirs = (
            pc.utf8_trim_whitespace(as_text(c).cast(pa.string())) for c in (own, other.cells(key))
        )
        rows = pc.index_in(ours, theirs)
        if rows.null_count:
            absent = listed(ours.filter(rows.is_null())[:100].to_pylist(), 3)
            raise InputError(
                f"it has no row whose {quoted(other.names[key])} is {absent}; give every row a label"
            )
        return np.asarray(rows.to_numpy())


def _label_column(other: Table, key: int | None, role: str) -> list[int]:
    """The one column that does more than name the rows."""
    columns = [j for j in range(len(other.names)) if j != key]
    if len(columns) > 1:
        columns = [j for j in columns if len(other.cells(j).unique()) < len(other)]
    if len(columns) != 1:
        raise InputError(
            f"it has the columns {listed(other.names)}; pass it as --{role}-file, and a column as --{role}"
        )
    return columns


def _is_file(text: str) -> bool:
    try:
        return Path(text).exists() and not Path(text).is_dir()
    except OSError:  # too long for a path
        return False
