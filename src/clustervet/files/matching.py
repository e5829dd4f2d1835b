"""Which row of a second file belongs to each row of the table: by identifiers, found by their values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.arrays import Ints
from clustervet.display import counted, quoted, quoted_list
from clustervet.errors import InputError
from clustervet.files.labels import as_text
from clustervet.files.recognition import ID_NAME, SURE_RUN, name_in_words
from clustervet.files.table import Cells, RawTable

_SAMPLE = 50  # rows, which rule out nearly every pair of columns
# What pandas, R and databases call the rows' numbers, in words.
_ROW_NUMBERS = re.compile(
    r"|0|1|x|index|idx|n|no|row ?(names?|no|nr|number|id)?|(unnamed|index level|level) \d+"
)


class Match(NamedTuple):
    """For each row of the table, its row in the second file; and the columns that told, if any did."""

    rows: Ints
    ours: int | None = None
    theirs: int | None = None


@dataclass(frozen=True)
class _Column:
    table: RawTable
    at: int

    @property
    def name(self) -> str:
        return quoted(self.table.names[self.at])

    @cached_property
    def words(self) -> str:
        return name_in_words(self.table.header[self.at]) if self.table.header else ""

    @cached_property
    def sample(self) -> Cells:
        return as_keys(self.table.cells(self.at)[:_SAMPLE])

    @cached_property
    def keys(self) -> Cells:
        return as_keys(self.table.cells(self.at))

    @cached_property
    def distinct(self) -> int:
        return len(self.keys.unique())

    @property
    def is_varied(self) -> bool:
        """Whether nearly every row has a value of its own."""
        return 2 * len(self.sample.unique()) > len(self.sample) and self.distinct >= 0.9 * len(self.table)

    @cached_property
    def is_counter(self) -> bool:
        """Whether it runs 0, 1, 2... or 1, 2, 3..., as the numbers of rows do."""
        start = int(self.sample[0].as_py() == "1")
        counts = (
            pa.array(np.arange(start, start + n)).cast(pa.string())
            for n in (len(self.sample), len(self.table))
        )
        return bool(next(counts).equals(self.sample) and next(counts).equals(self.keys))

    @property
    def has_every_row_number(self) -> bool:
        numbers = pa.array(np.arange(len(self.table) + 1)).cast(pa.string())
        return self.distinct == len(self.table) and bool(pc.all(pc.is_in(self.keys, numbers)).as_py())

    @property
    def is_named_id(self) -> bool:
        return bool(ID_NAME.fullmatch(self.words) and not _ROW_NUMBERS.fullmatch(self.words))

    @property
    def is_text(self) -> bool:
        return bool(pc.all(pc.match_substring_regex(self.sample, r"[^-+.,\deE]")).as_py())

    @property
    def names_rows(self) -> bool:
        """Whether it is an identifier on the face of it."""
        return (self.is_named_id or self.is_text) and self.is_varied and not self.is_counter


class _Pair(NamedTuple):
    ours: _Column
    theirs: _Column

    @property
    def same_name(self) -> bool:
        return bool(self.theirs.words) and self.ours.words.replace(" ", "") == self.theirs.words.replace(
            " ", ""
        )

    @property
    def strength(self) -> tuple[bool, ...]:
        """Row numbers match any other row numbers, so they say least."""
        counters = self.ours.is_counter and self.theirs.is_counter
        return (
            self.theirs.is_varied and not counters,
            self.same_name,
            not self.theirs.is_counter,
            self.ours.is_named_id,
            self.theirs.distinct == len(self.theirs.table),
            not self.ours.words and not self.theirs.words,
        )


def match_rows(table: RawTable, other: RawTable, labels: list[int]) -> Match:
    """`labels` are the columns of `other` that are known to be no identifiers."""
    ours = [_Column(table, j) for j in range(len(table.columns))]
    theirs = [_Column(other, j) for j in range(len(other.names)) if j not in labels and len(other.names) > 1]
    if not labels and len(repeating := [column for column in theirs if not column.is_varied]) == 1:
        theirs.remove(repeating[0])  # the labels, even under a name such as cluster_id
    pairs = list(_pairs(ours, theirs))
    best = max((pair.strength for pair in pairs), default=(False,))
    if not best[0]:
        _refuse_strangers(ours, theirs)
        _refuse_shuffled_numbers(theirs)
    if not pairs:
        return Match(_in_order(table, other))
    first, *equals = (pair for pair in pairs if pair.strength == best)
    rows = _rows(first)
    for equal in equals:
        if not np.array_equal(rows, _rows(equal)):
            raise InputError(
                f"its rows match the table's in two ways: {first.theirs.name} with {first.ours.name}, and "
                f"{equal.theirs.name} with {equal.ours.name}; give the identifier one name in both files"
            )
    return Match(rows, first.ours.at, first.theirs.at)


def _pairs(ours: list[_Column], theirs: list[_Column]) -> Iterator[_Pair]:
    """The columns that hold the same identifiers, or are named as if they did."""
    samples = pa.chunked_array([own.sample for own in ours], pa.string()) if theirs else None
    for column in theirs:
        shared = set(
            column.keys.filter(pc.is_in(column.keys, samples)).to_pylist() if column.is_varied else ()
        )
        for pair in (_Pair(own, column) for own in ours):
            named_so = pair.same_name and (column.is_named_id or (column.at == 0 and column.is_varied))
            found = sum(key in shared for key in pair.ours.sample.to_pylist()) if shared else 0
            if named_so or (2 * found >= len(pair.ours.sample) and _agree(pair)):
                yield pair


def _agree(pair: _Pair) -> bool:
    """Whether shared values are more than chance. Any small whole numbers lie among the numbers of the rows."""
    own, column = pair
    if not own.is_varied:
        return own.is_named_id and not _ROW_NUMBERS.fullmatch(column.words)
    found = pc.sum(pc.is_in(own.keys, column.keys)).as_py()
    if found == len(own.table) == len(column.table) == own.distinct:
        return True
    if column.is_counter and (own.is_counter or _ROW_NUMBERS.fullmatch(column.words)):
        return False
    return bool(
        2 * found >= len(own.table) and (own.is_named_id or own.is_text or own.at == 0 or pair.same_name)
    )


def _rows(pair: _Pair) -> Ints:
    own, column = pair
    if own.keys.equals(column.keys):
        return np.arange(len(own.table))
    meant = not _ROW_NUMBERS.fullmatch(column.words) and (own.is_named_id or own.at == 0)
    if column.is_counter and not (pair.same_name or meant):
        raise InputError(
            f"its column {column.name} may number its rows, or hold the table's {own.name}, which is in another "
            f"order; name it {own.name} to match on it, or delete it to take the rows in order"
        )
    if column.distinct < len(column.table):
        counts = column.keys.value_counts()
        repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
        raise InputError(
            f"its column {column.name} repeats {quoted_list(repeated[:100].to_pylist(), 3)}; give each one row"
        )
    rows = pc.index_in(own.keys, column.keys)
    if rows.null_count:
        absent = quoted_list(as_text(own.table.cells(own.at)).filter(rows.is_null())[:100].to_pylist(), 3)
        raise InputError(f"it has no row whose {column.name} is {absent}; give every row a label")
    return np.asarray(rows.to_numpy())


def _refuse_strangers(ours: list[_Column], theirs: list[_Column]) -> None:
    """Identifiers that were respelled on the way say nothing of the order of the rows."""
    column = next((column for column in theirs if column.names_rows), None)
    if column and (own := next((own for own in ours if own.names_rows), None)):
        raise InputError(
            f"its identifiers in {column.name}, such as {quoted(column.sample[0])}, are not the table's in "
            f"{own.name}, such as {quoted(own.sample[0])}; spell them alike, or delete that column to take the "
            "rows in order"
        )


def _refuse_shuffled_numbers(theirs: list[_Column]) -> None:
    """They may point to the table's rows, or date from before both files were shuffled alike."""
    for column in (column for column in theirs if column.is_varied and not column.is_counter):
        if len(column.table) >= SURE_RUN and column.has_every_row_number:
            raise InputError(
                f"its column {column.name} holds the numbers of rows in another order, and the table has no such "
                "column; sort the file by it if they are the table's rows, or delete it to take the rows in order"
            )


def _in_order(table: RawTable, other: RawTable) -> Ints:
    if len(other) != len(table):
        header = f" below the header {quoted_list(other.header)}" if other.header else ""
        raise InputError(
            f"it has {counted(len(other), 'row')}{header}, but the table has {len(table):,}; "
            "give one label a row under a header, or an identifier column that both files share"
        )
    return np.arange(len(other))


def as_keys(cells: Cells) -> Cells:
    """Cells as text in one array, with 7.0 as 7: a program may have held whole numbers as floats."""
    if pa.types.is_floating(cells.type) and pc.all(pc.equal(cells, pc.floor(cells))).as_py():
        cells = cells.cast(pa.int64(), safe=False)  # as floats, large ones would be written with exponents
    text = pc.utf8_trim_whitespace(as_text(cells).cast(pa.string()))
    if pc.any(pc.ends_with(text, ".0")).as_py():
        text = pc.replace_substring_regex(text, r"^(-?\d+)\.0$", r"\1")
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
