"""A small read-only table, so that results need pandas only when asked for a frame."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.arrays import Array
from clustervet.display.result import Result, plain
from clustervet.display.text import as_text, show

if TYPE_CHECKING:
    import pandas as pd


class Table(Result):
    """Named columns of one length. The first names the rows.

    `table["size"]` is a column, as a NumPy array, and `len(table)` is the number of rows.

    Attributes
    ----------
    columns : list of str
        The names of the columns, in order.
    title : str
        The heading that is printed above the table.
    labels : set of str
        The columns that hold users' labels, which print as they are and never as formatted numbers.
    """

    def __init__(self, columns: Mapping[str, Any], title: str = "", labels: tuple[str, ...] = ()) -> None:
        self._columns = {name: _column(values) for name, values in columns.items()}
        self.title = title
        self.labels = {*labels, *self.columns[:1]}

    @classmethod
    def of_rows(
        cls, names: Sequence[str], rows: Sequence[Sequence[Any]], title: str, labels: tuple[str, ...] = ()
    ) -> Table:
        return cls({name: [row[j] for row in rows] for j, name in enumerate(names)}, title, labels)

    @property
    def columns(self) -> list[str]:
        return list(self._columns)

    def __getitem__(self, name: str) -> Array:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(next(iter(self._columns.values()), ()))

    def select(self, *names: str, title: str | None = None) -> Table:
        """The table with those of the named columns that it has."""
        kept = {name: self[name] for name in names if name in self._columns}
        return Table(kept, self.title if title is None else title, tuple(self.labels))

    def is_numeric(self, name: str) -> bool:
        """Whether the column holds quantities, which align to the right."""
        cells = self[name][:1].tolist()
        return name not in self.labels and all(type(cell) in (int, float) for cell in cells)

    def cells(self, limit: int | None = None) -> list[list[str]]:
        """The first `limit` rows, as text."""
        text = [
            [as_text(v) if name in self.labels and v is not None else show(v) for v in values[:limit]]
            for name, values in self._columns.items()
        ]
        return [list(row) for row in zip(*text, strict=True)]

    def sections(self) -> list["str | Table"]:
        return [self]

    def to_dict(self) -> dict[str, Any]:
        return {name: plain(values) for name, values in self._columns.items()}

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame, indexed by the first column."""
        import pandas as pd

        return pd.DataFrame(self._columns).set_index(self.columns[0])


def _column(values: Any) -> Array:
    if isinstance(values, np.ndarray):
        column = values.view()
    else:
        column = np.fromiter(values, object)
        if {type(cell) for cell in column} <= {float, np.float64} or {type(cell) for cell in column} == {int}:
            column = np.array(column.tolist())
    column.flags.writeable = False
    return column
