"""A table as it stands in its file, and its columns by name."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa

from clustervet.arrays import Ints
from clustervet.display import quoted, quoted_list, spelled
from clustervet.errors import InputError

type Cells = Any  # an Arrow array, chunked or not
type Names = str | Sequence[str]


@dataclass(frozen=True)
class Dialect:
    """What the user said about the file. None means: work it out."""

    sheet: str | int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None
    skip_lines: Sequence[range] = ()
    rows: int | None = None  # of a file of labels: how many the table has
    distances: bool = False
    series: bool = False
    edges: bool = False


@dataclass
class RawTable:
    """Named columns of cells as typed, or one matrix, with the place of each row in the file."""

    format: str
    names: list[str]
    lines: Ints
    columns: list[Cells] = field(default_factory=list)
    matrix: Any = None  # a NumPy or SciPy matrix, in place of columns
    unit: str = "row"  # what `lines` counts
    laid_out: bool = False  # text or a sheet, where a row may be a title or a total
    header: list[str] | None = None  # the names as typed
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None  # as the user gave it
    roles: dict[int, str] = field(default_factory=dict)  # the columns that the file says are no features
    nominal: set[int] = field(default_factory=set)  # those that it says are categories, even if numbered
    codes: dict[int, Cells] = field(default_factory=dict)  # what is stored, where the cells are value labels
    channels: int = 1  # of an array of time series, whose columns run through them at each time
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def cells(self, column: int) -> Cells:
        if self.matrix is None:
            return self.columns[column]
        part = self.matrix[:, [column]]
        values = part.toarray() if hasattr(part, "toarray") else part
        return pa.array(values.ravel().astype(values.dtype.newbyteorder("=")), from_pandas=True)

    def place(self, row: int, column: int) -> str:
        return f"{self.unit} {self.lines[row]}, column {quoted(self.names[column])}"

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    def matches(self, name: str) -> list[int]:
        """The columns that answer to a name: exactly, or else whatever the case and spacing."""
        if self.header is None and name.strip().isdecimal():
            name = f"column {name.strip()}"
        if name in self._positions:
            return [self._positions[name]]
        return [j for j, own in enumerate(self.names) if _loose(own) == _loose(name)]

    def find(self, wanted: Names, argument: str) -> list[int]:
        """Positions of the columns in names, lists such as "a,b" and ranges such as "a:d", given as `argument`."""
        items = [wanted] if isinstance(wanted, str) else wanted
        return list(dict.fromkeys(j for item in items for j in self._expand(item, argument)))

    def _expand(self, item: str, argument: str) -> list[int]:
        found = self.matches(item)
        if len(found) == 1:
            return found
        if found:
            meanings = quoted_list(self.names[j] for j in found)
            raise InputError(f"{spelled(argument)} {quoted(item)} could mean {meanings}; spell it exactly")
        if "," in item:
            return self.find([part for part in item.split(",") if part.strip()], argument)
        ends = [self.matches(end) for end in item.split(":")]
        if len(ends) == 2 and all(ends):
            first, last = sorted(end[0] for end in ends)
            return list(range(first, last + 1))
        close = difflib.get_close_matches(item, self.names[:5000], n=1)
        hint = f" (did you mean {quoted(close[0])}?)" if close else ""
        raise InputError(
            f"{spelled(argument)}: no column {quoted(item)}{hint}; the columns are {quoted_list(self.names, 12)}"
        )


def tidy(text: str) -> str:
    """Text without the differences that nobody can see: outer spaces and the encoding of accents."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip(" \t\r\n\0\ufeff\u200b\u3000")


def _loose(name: str) -> str:
    return re.sub(r"[\s_]+", "", tidy(name).casefold())


def distinct_names(header: Iterable[str]) -> list[str]:
    """A usable name for each column: blanks take their position, repeats a number."""
    seen: Counter[str] = Counter()
    names = []
    for position, typed in enumerate(header, 1):
        name = " ".join(tidy(typed).split()) or f"column {position}"
        while seen[name]:
            seen[name] += 1
            name = f"{name} ({seen[name]})"
        seen[name] = 1
        names.append(name)
    return names
