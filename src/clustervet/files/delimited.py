"""Delimited text -> a grid of cells as typed. Nothing is converted here, so nothing is misread."""

import csv
import io
import re
from collections import Counter
from itertools import chain
from typing import BinaryIO, TextIO

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.arrays import Ints
from clustervet.errors import InputError
from clustervet.files.grid import Grid
from clustervet.files.layout import lay_out
from clustervet.files.limits import LIMITS, check_limit
from clustervet.files.numbers import is_number
from clustervet.files.table import Cells, Dialect, Table

BLOCK = 2**21
SAMPLE_LINES, SAMPLE_WIDTH = 200, 50
# Among all code pages, a few accents amid numbers are too little to go on, and guesses go wrong.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
SPACE, GAP = " ", "  "  # any run of spaces; a run of two or more, so that a cell may hold one
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    SPACE: "spaces",
    GAP: "aligned spaces",
}
NO_SEPARATOR = "\x1f"


def read_delimited(stream: BinaryIO, dialect: Dialect) -> Table:
    sample = _scan(stream)
    encoding = (
        dialect.encoding
        or chardet.detect(sample, max_bytes=len(sample), include_encodings=ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise InputError("it is not text, xlsx, Parquet or .npy; save it as one, or name its --encoding")
    stream.seek(0)
    try:
        with io.TextIOWrapper(stream, encoding, newline="") as text:
            grid, separator = _split(text, dialect)
    except (UnicodeError, LookupError):
        raise InputError(f"it cannot be read as {encoding} text; name its encoding with --encoding") from None
    table = lay_out(grid, dialect, unit="line", row_names=separator in ("\t", SPACE, GAP))
    table.separator, table.encoding = separator, encoding.lower()
    layout = (
        "" if separator == NO_SEPARATOR else f" separated by {SEPARATORS.get(separator, repr(separator))}"
    )
    table.format = f"{table.encoding} text{layout}"
    return table


def _scan(stream: BinaryIO) -> bytes:
    """Check the size before anything is kept, and return the first block that shows the encoding."""
    sample, size, lines = b"", 0, 0
    while block := stream.read(BLOCK) + stream.readline(BLOCK):
        size, lines = size + len(block), lines + block.count(b"\n")
        check_limit(lines, "lines")
        check_limit(size, "bytes")
        if not sample or (sample.isascii() and not block.isascii()):
            sample = block
    if not sample:
        raise InputError("it is empty")
    return sample


def _block(text: TextIO) -> str:
    """Some whole lines."""
    block, end = text.read(BLOCK), text.readline(LIMITS["characters in a line"] + 1)
    check_limit(len(end), "characters in a line")
    return block + end


def _lines(block: str) -> list[str]:
    return io.StringIO(block, newline="").readlines()


def _split(text: TextIO, dialect: Dialect) -> tuple[Grid, str]:
    block, grid, line = _block(text), Grid(dialect), 1
    separator = dialect.separator
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', block):  # Excel's own convention
        block, separator = block[declared.end() :], separator or declared[1]
    separator = separator or _likeliest_separator(_lines(block), dialect)
    while block:
        rows, starts = _rows(block, text, separator, line)
        grid.add(rows, starts[:-1])
        block, line = _block(text), int(starts[-1])
    return grid, separator


def _even(line: str, separator: str) -> str:
    """Runs of spaces as one delimiter each."""
    line = line.strip()
    line = "#" + line[1:].lstrip() if line.startswith("#") else line  # NumPy's header: "# x y"
    return " ".join(line.split()) if separator == SPACE else re.sub(r"\s{2,}", "\t", line)


def _rows(block: str, rest: TextIO, separator: str, line: int) -> tuple[Cells, Ints]:
    """The block's rows as lists of cells, and the line at which each starts, then the next line."""
    if separator in (SPACE, GAP):
        block = "".join(_even(text, separator) + "\n" for text in _lines(block))
    delimiter = "\t" if separator == GAP else separator
    plain = block.replace("\r\n", "\n").replace("\r", "\n") if "\r" in block else block
    rows = pc.split_pattern(pa.array(plain.removesuffix("\n").split("\n")), delimiter)
    rows = _unquoted(rows) if '"' in block else rows
    if rows is None:
        return _quoted_rows(_lines(block), rest, delimiter, line)
    return rows, np.arange(line, line + len(rows) + 1)


def _quoted_rows(block: list[str], rest: TextIO, delimiter: str, line: int) -> tuple[Cells, Ints]:
    # A quoted cell may run on past the end of the block.
    reader = csv.reader(chain(block, rest), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, starts = [], [line]
    try:
        while reader.line_num < len(block):
            rows.append(next(reader))
            starts.append(line + reader.line_num)
    except csv.Error as error:
        raise InputError(
            f"line {starts[-1]} has a quotation mark that is not closed where its cell ends ({error}); "
            "correct it, or check --separator"
        ) from None
    return pa.array(rows, pa.list_(pa.string())), np.array(starts)


def _unquoted(rows: Cells) -> Cells | None:
    """The cells without their quotes, or None if some quote does more than wrap a whole cell."""
    cells = rows.values
    marked = cells.filter(pc.match_substring(cells, '"'))
    if not pc.all(pc.match_substring_regex(marked, '^"[^"]*"$')).as_py():
        return None
    return pa.ListArray.from_arrays(rows.offsets, pc.ascii_trim(cells, '"'))


def _likeliest_separator(block: list[str], dialect: Dialect) -> str:
    """Of the separators that give most lines one width, the one that leaves most cells numbers."""
    lines = [line for line in block[:SAMPLE_LINES] if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    candidates = [s for s in SEPARATORS if dialect.split_at_spaces or s not in (SPACE, GAP)]
    fits = {s: fit for s in candidates if (fit := _fit(lines, s))}
    if not fits:
        return NO_SEPARATOR
    most = max(regular for _, regular in fits.values())
    # Commas and spaces turn up inside cells; the other separators hardly do so on every line.
    sure = [s for s in fits if s in "\t;|" and fits[s][1] == most]
    return max(sure or [s for s in fits if fits[s][1] >= 0.7 * most], key=lambda s: fits[s])


def _fit(lines: list[str], separator: str) -> tuple[float, int] | None:
    """The share of numbers in the lines of the usual width, and how many such lines there are."""
    if not any(separator in line.strip().replace(",\t", ",") for line in lines):
        return None
    spaced = separator in (SPACE, GAP)
    texts = [_even(line, separator) for line in lines] if spaced else lines
    try:
        rows = list(
            csv.reader(texts, delimiter="\t" if separator == GAP else separator, skipinitialspace=True)
        )
    except csv.Error:  # a huge cell: this separator does not split the lines
        return None
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda w: (w * widths[w], w))
    if width < 2 or (spaced and 2 * widths[width] <= len(rows)):
        return None
    cells = [row[:SAMPLE_WIDTH] for row in rows if len(row) == width][-20:]
    return float(np.mean([is_number(cell) for cell in chain(*cells) if cell.strip()] or [False])), widths[
        width
    ]
