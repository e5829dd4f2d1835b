"""A grid -> a table: the header, and the rows of data without the titles above or the totals below."""

import re

import numpy as np
import pyarrow.compute as pc

from clustervet.arrays import Ints
from clustervet.errors import InputError
from clustervet.files.grid import Grid
from clustervet.files.header import find_header
from clustervet.files.numbers import is_word
from clustervet.files.table import Cells, Dialect, Table, counted, distinct_names, listed, quoted

HEAD_ROWS, HEAD_COLUMNS = 200, 100
TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum|mean|average|gesamt|summe|somme|totale?|moyenne)\W*", re.I)


def lay_out(grid: Grid, dialect: Dialect, unit: str, row_names: bool = False) -> Table:
    """With `row_names`, a header that is one name short lacks its first, as R and pandas print it."""
    if not grid.count:
        raise InputError("it holds no rows of data")
    columns = [grid.column(j) for j in range(grid.width)]
    lines, lengths, extents = grid.shapes()
    at, start = _header_and_start(columns, lines, dialect.header, unit)
    stop = _end_of_data(columns, lines, lengths, extents, start)
    if start >= stop:
        raise InputError("it holds no rows of data")
    body = slice(start, stop)
    width = int(np.bincount(lengths[body]).argmax())
    header = None if at is None else _row(columns, at)[: lengths[at]]
    if header and row_names and len(header) == width - 1 and (extents[body] == width).any():
        header = ["", *header] if len(columns[0][body].unique()) == stop - start else header
    if header:
        width = len(header)
    least = max((j + 1 for j, name in enumerate(header) if name.strip()), default=1) if header else width
    _check_widths(lines[body], lengths[body], extents[body], least, width, unit)

    used = min(width, int(extents[body].max()) if header is None else max(least, int(extents[body].max())))
    columns = [*columns, *(grid.column(j) for j in range(grid.width, used))]
    header = header and header[:used]
    names = distinct_names([re.sub(r"^#\s*(?=\S)", "", header[0]), *header[1:]] if header else [""] * used)
    table = Table("", names, lines[body].copy(), [c[body] for c in columns[:used]], unit=unit, header=header)
    for rows, what in (
        (range(start if at is None else at), "above the table"),
        (range(stop, grid.count), "below the table, as totals or remarks"),
    ):
        if rows:
            first = quoted(next(filter(str.strip, _row(columns, rows[0]))))
            table.notes.append(
                f"Left out {counted(len(rows), unit)} {what}: {unit} {listed(lines[rows])} ({first})."
            )
    if header is None:
        table.notes.append("There is no header: the columns are numbered from 1.")
    elif dialect.header is None and not any(map(is_word, header)):
        table.notes.append(
            f"Took the numbers in {unit} {lines[at]} as column names; --header 0 reads them as data."
        )
    return table


def _row(columns: list[Cells], i: int) -> list[str]:
    return [cells[i].as_py() for cells in columns]


def _header_and_start(
    columns: list[Cells], lines: Ints, line: int | None, unit: str
) -> tuple[int | None, int]:
    if line == 0:
        return None, 0
    if line is not None:
        if line not in lines:
            raise InputError(f"--header {line}: that {unit} is empty, skipped or past the end")
        at = int(np.searchsorted(lines, line))
        return at, at + 1
    head = [[cell.strip() for cell in cells[:HEAD_ROWS].to_pylist()] for cells in _first_filled(columns)]
    return find_header(list(zip(*head, strict=True)), lines[:HEAD_ROWS].tolist(), unit)


def _first_filled(columns: list[Cells]) -> list[Cells]:
    """The first columns, past the empty margin that a sheet may have."""
    margin = next(j for j, cells in enumerate(columns) if pc.any(pc.not_equal(cells, "")).as_py())
    return columns[margin : margin + HEAD_COLUMNS]


def _end_of_data(columns: list[Cells], lines: Ints, lengths: Ints, extents: Ints, start: int) -> int:
    """Step back over totals, and over lone remarks such as a source."""
    stop = len(lines)
    while stop > start + 1 and len(columns) > 1:
        i = stop - 1
        filled = [(j, cell) for j, cell in enumerate(_row(columns[:HEAD_COLUMNS], i)) if cell.strip()]
        if not filled:
            break
        j, cell = filled[0]
        set_apart = lengths[i] < lengths[start] or (np.diff(lines[max(start, i - 5) : stop]) > 1).any()
        remark = len(filled) == 1 and is_word(cell) and set_apart and extents[start] > extents[i]
        total = TOTAL.fullmatch(cell.strip()) and pc.sum(pc.equal(columns[j], cell)).as_py() == 1
        if not (remark or total):
            break
        stop = i
    return stop


def _check_widths(lines: Ints, lengths: Ints, extents: Ints, least: int, most: int, unit: str) -> None:
    """A row with a cell too many or too few has its values under the wrong names."""
    ragged = np.flatnonzero((lengths < least) | (extents > most))
    if len(ragged):
        i = ragged[0]
        others = f" ({counted(len(ragged) - 1, 'more ' + unit)} too)" if len(ragged) > 1 else ""
        cause = "; a cell that holds the separator, as a decimal comma may, needs quotation marks"
        raise InputError(
            f"{unit} {lines[i]} has {counted(lengths[i], 'cell')} where the table has {most}{others}"
            f"{cause if extents[i] > most else ''}; correct it, pass --skip-lines {lines[i]}, or check --separator"
        )
