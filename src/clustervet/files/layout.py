"""A grid -> a table: the header, and the rows of data without the titles above or the totals below."""

import re

import numpy as np
import pyarrow.compute as pc

from clustervet.arrays import Ints
from clustervet.display import counted, listed, quoted, spelled
from clustervet.errors import InputError
from clustervet.files import orange
from clustervet.files.grid import Grid
from clustervet.files.header import find_edge_header, find_header, is_square
from clustervet.files.numbers import flags, is_word
from clustervet.files.table import Cells, Dialect, RawTable, distinct_names

HEAD_ROWS, HEAD_COLUMNS = 200, 100
TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum|mean|average|gesamt|summe|somme|totale?|moyenne)\W*", re.I)


class Ragged(InputError):
    """Rows of unequal widths."""


def lay_out(grid: Grid, dialect: Dialect, unit: str, row_names: bool = False) -> RawTable:
    """With `row_names`, a header that is one name short lacks its first, as R and pandas print it."""
    if not grid.count:
        raise InputError("it holds no rows of data")
    columns = [grid.column(j) for j in range(grid.width)]
    lines, lengths, extents = grid.shapes()
    at, start, declared = _heading(columns, lines, lengths, dialect, unit, row_names)
    stop = _end_of_data(columns, lines, lengths, extents, start)
    if start >= stop:
        raise InputError("it holds no rows of data")
    body = slice(start, stop)
    header = None if at is None else _row(columns, at)[: lengths[at]]
    width = int(np.bincount(lengths[body]).argmax())
    one_short = header is not None and len(header) == width - 1 and (extents[body] == width).any()
    if header and row_names and one_short and _are_row_names(columns[0][body]):
        header = ["", *header]
    named = max((j + 1 for j, name in enumerate(header or ()) if name.strip()), default=0)
    _check_widths(lines[body], lengths[body], extents[body], named or width, len(header or ()) or width, unit)

    used = max(named, int(extents[body].max()))
    header = header and header[:used]
    names = distinct_names([re.sub(r"^#\s*(?=\S)", "", header[0]), *header[1:]] if header else [""] * used)
    cells = [grid.column(j)[body] for j in range(used)]
    table = RawTable("", names, lines[body].copy(), cells, unit=unit, header=header, laid_out=True)
    if declared:
        orange.declare(table, *declared)
    table.notes += _left_out(columns, lines, range(start if at is None else at), unit, "above the table")
    table.notes += _left_out(
        columns, lines, range(stop, grid.count), unit, "below the table, as totals or remarks"
    )
    if header is None:
        table.notes.append("There is no header: the columns are numbered from 1.")
    elif dialect.header is None and not any(map(is_word, header)):
        table.notes.append(
            f"Took the numbers in {unit} {lines[at]} as names; {spelled('header', 0)} reads them as data."
        )
    table.notes += _subtotals(table)
    return table


def _left_out(columns: list[Cells], lines: Ints, rows: range, unit: str, where: str) -> list[str]:
    if not rows:
        return []
    first = quoted(next(filter(str.strip, _row(columns, rows[0]))))
    return [f"Left out {counted(len(rows), unit)} {where}: {unit} {listed(lines[rows])} ({first})."]


def _subtotals(table: RawTable) -> list[str]:
    """Amid the data, "Total" may as well be a name, so the row stays and the user is told."""
    lines = table.lines[flags(pc.match_substring_regex(table.columns[0], r"(?i)^(sub-?)?total\b| total$"))]
    if not len(lines):
        return []
    return [
        f"Kept {table.unit} {listed(lines)} as data; if that is a total, leave it out with {spelled('skip_lines')}."
    ]


def _row(columns: list[Cells], i: int) -> list[str]:
    return [cells[i].as_py() for cells in columns]


def _are_row_names(cells: Cells) -> bool:
    fractions = pc.match_substring_regex(cells[:HEAD_ROWS], r"^\s*-?\d*[.,]\d+\s*$")
    return len(cells.unique()) == len(cells) and not pc.all(fractions).as_py()


def _is_lone_name(columns: list[Cells], dialect: Dialect) -> bool:
    """Whether one cell above two columns names the second, as R writes a vector, and is no title."""
    names, (first, value) = columns[0][1:], _row(columns, 1)
    numbered = first == "1" and names.to_pylist() == [str(i + 1) for i in range(len(names))]
    named = len(names) == dialect.rows or (is_word(first) and not is_word(value))
    return numbered or (named and _are_row_names(names))


def _heading(
    columns: list[Cells], lines: Ints, lengths: Ints, dialect: Dialect, unit: str, row_names: bool
) -> tuple[int | None, int, list[list[str]]]:
    """The position of the header, or None; that of the first row of data; and Orange's rows between the two."""
    if dialect.header in (None, lines[0]) and len(lines) > 2:
        if declared := orange.declarations([_row(columns, i) for i in range(1, min(len(lines), 4))]):
            return 0, 1 + len(declared), declared
        if row_names and lengths[0] == 1 and (lengths[1:] == 2).all() and _is_lone_name(columns, dialect):
            return 0, 1, []
    return *_header_and_start(columns, lines, dialect, unit), []


def _header_and_start(
    columns: list[Cells], lines: Ints, dialect: Dialect, unit: str
) -> tuple[int | None, int]:
    line = dialect.header
    if line == 0:
        return None, 0
    if line is not None:
        if line not in lines:
            raise InputError(f"{spelled('header', line)}: that {unit} is empty, skipped or past the end")
        at = int(np.searchsorted(lines, line))
        return at, at + 1
    head = [[cell.strip() for cell in cells[:HEAD_ROWS].to_pylist()] for cells in _first_filled(columns)]
    spare = None if dialect.rows is None else len(lines) - dialect.rows
    rows, places = list(zip(*head, strict=True)), lines[:HEAD_ROWS].tolist()
    if dialect.edges and not is_square(len(lines), len(columns)):
        return find_edge_header(rows, places, unit)
    return find_header(rows, places, unit, dialect.distances, spare)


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
        raise Ragged(
            f"{unit} {lines[i]} has {counted(lengths[i], 'cell')} where the table has {most}{others}"
            f"{cause if extents[i] > most else ''}; "
            f"correct it, pass {spelled('skip_lines', [lines[i]])}, or check {spelled('separator')}"
        )
