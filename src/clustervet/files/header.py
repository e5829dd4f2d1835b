"""Which of the first rows is the header. Where the cells cannot tell, the user is asked."""

import re
from collections.abc import Sequence
from statistics import median_low

import numpy as np

from clustervet.display import quoted_list, spelled
from clustervet.errors import InputError
from clustervet.files.numbers import is_number, is_word

Row = Sequence[str]
SOURCE = re.compile(r"(?i)(source|src|from|u)[ _]?(node)?[ _]?(id)?|(node|id|vertex)[ _]?[1a]")
TARGET = re.compile(r"(?i)(target|dst|to|v)[ _]?(node)?[ _]?(id)?|(node|id|vertex)[ _]?[2b]")


def find_header(
    rows: Sequence[Row], lines: Sequence[int], unit: str, distances: bool, spare: int | None
) -> tuple[int | None, int]:
    """The position of the header, or None, and that of the first row of data.

    `spare` is how many more rows a file of labels has than its table, which settles any doubt.
    """
    columns = list(zip(*rows[len(rows) // 2 :], strict=True))
    numeric = [j for j, cells in enumerate(columns) if sum(map(is_number, cells)) > sum(map(is_word, cells))]
    search = _by_numbers if numeric and len(columns) > 1 else _by_repeats
    row, is_header = search(rows, lines, numeric)
    if is_header is None and distances and row + 1 < len(rows):
        # Below a header comes the zero of the diagonal.
        is_header = not rows[row][0] or not rows[row + 1][0].strip("0.,")
    if is_header is None and spare is not None:
        is_header = spare - row == 1
    if is_header:
        return row, row + 1
    # Above a table without a header, a "title" may as well be a damaged header or row of data.
    doubtful = [i for i in range(row) if not _is_comment(rows[i])]
    if is_header is not None and not doubtful:
        return None, row
    if spare is not None:
        return row - 1, row
    suspect = row if is_header is None else doubtful[-1]
    raise _in_doubt(rows[suspect], lines[suspect], unit)


def is_square(rows: int, columns: int) -> bool:
    """Whether a graph's table is a matrix, with or without names. A narrow one is a list of edges."""
    return columns > 3 and abs(rows - columns) <= 1


def find_edge_header(rows: Sequence[Row], lines: Sequence[int], unit: str) -> tuple[int | None, int]:
    """`find_header` for a list of edges, whose data may well start with 0 1, or with two words."""
    at = next((i for i, row in enumerate(rows) if _filled(row) > 1 and not row[0].startswith(("#", "%"))), 0)
    first, below = rows[at], rows[at + 1 :]
    named = any(map(SOURCE.fullmatch, first)) and any(map(TARGET.fullmatch, first))
    if below and (named or any(is_word(a) and is_number(b) for a, b in zip(first, below[0], strict=True))):
        return at, at + 1
    if all(map(is_word, first[:2])) and not any(cell in first[:2] for row in below for cell in row[:2]):
        raise _in_doubt(first, lines[at], unit)
    return None, at


def _in_doubt(row: Row, line: int, unit: str) -> InputError:
    return InputError(
        f"cannot tell whether {unit} {line} ({quoted_list(filter(None, row))}) holds the column names; "
        f"pass {spelled('header', line)} if it does, "
        f"or {spelled('header', 0)} if there are none (with {spelled('skip_lines')} for any title)"
    )


def _by_numbers(rows: Sequence[Row], lines: Sequence[int], numeric: list[int]) -> tuple[int, bool | None]:
    """A header has words where the rows below have numbers."""
    usual = median_low(map(_filled, rows[len(rows) // 2 :]))

    def numbers(i: int) -> list[str]:
        return [rows[i][j] for j in numeric if is_number(rows[i][j])]

    def words(i: int) -> int:
        return sum(is_word(rows[i][j]) for j in numeric)

    def is_data(i: int) -> bool:
        return bool(numbers(i)) and not words(i) and (_filled(rows[i]) >= 0.75 * usual or i == 0)

    def reads_as_names(i: int) -> bool:
        wide = 2 * (_filled(rows[i][1:]) + 1) > usual and _extent(rows[i]) > 1
        return wide and (words(i) > len(numbers(i)) or (words(i) > 0 and _is_series(numbers(i))))

    def rank(i: int) -> tuple[bool, int, int, int]:
        """Not a comment; then the fullest; then below the last empty line; then the first."""
        return not _is_comment(rows[i]), min(_filled(rows[i][1:]), _extent(rows[-1]) - 1), lines[i] - i, -i

    first = next((i for i in range(len(rows)) if is_data(i) and _extent(rows[i]) > 1), 0)
    if candidates := [i for i in range(first or 1) if reads_as_names(i)]:
        return max(candidates, key=rank), True
    if words(first):
        return first, None
    below = [numbers(i) for i in range(first + 1, min(first + 50, len(rows)))]
    return first, _numbers_are_names(numbers(first), below, blank_corner=not rows[first][0])


def _numbers_are_names(row: Row, below: Sequence[Row], blank_corner: bool) -> bool | None:
    """pandas names columns 0, 1, 2..., and people name them by year or wavelength."""
    whole = bool(row) and all(map(str.isdecimal, row))
    unlike_data = whole and bool(below) and not any(cell.lstrip("-").isdecimal() for r in below for cell in r)
    if list(row) == [str(j) for j in range(len(row))] and (len(row) > 1 or blank_corner):
        return True if unlike_data or blank_corner or len(row) > 4 else None
    # Any two numbers are a series, so a pair needs more to be suspected.
    suspect = len(row) > 2 or (whole and (unlike_data or len(row[0]) == 4))
    if suspect and _is_series(row) and not (below and _is_series(below[0])):
        return True if blank_corner else None
    return None if blank_corner else False


def _is_series(cells: Row) -> bool:
    """Whether numbers rise in equal steps; for a pair, by one."""
    try:
        steps = np.diff([float(cell.replace(",", ".")) for cell in cells])
    except ValueError:
        return False
    step = steps[0] if len(steps) > 1 else 1
    return bool(len(steps) and step > 0 and np.allclose(steps, step, rtol=0.01))


def _by_repeats(rows: Sequence[Row], lines: Sequence[int], numeric: list[int]) -> tuple[int, bool | None]:
    """Without numbers to go by, a header is a row whose cells do not come again in their columns."""
    usual = median_low(map(_extent, rows[len(rows) // 2 :]))
    wide = [i for i, row in enumerate(rows) if _extent(row) >= usual]
    first = next((i for i in wide if not _is_comment(rows[i])), wide[0])
    cells = [(j, cell) for j, cell in enumerate(rows[first]) if cell]
    if numeric and not is_word(rows[first][0]):
        return first, False
    repeats = sum(any(row[j] == cell for row in rows[first + 1 :]) for j, cell in cells)
    return first, True if not repeats else False if 2 * repeats > len(cells) else None


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _extent(row: Row) -> int:
    return max((j + 1 for j, cell in enumerate(row) if cell), default=0)


def _is_comment(row: Row) -> bool:
    return row[0].startswith(("#", "```")) and row[0] != "#" and not any(map(is_number, row[1:]))
