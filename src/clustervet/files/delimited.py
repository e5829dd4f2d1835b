"""Delimited text -> a grid of cells as typed. Nothing is converted here, so nothing is misread."""

import csv
import io
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import BinaryIO, TextIO

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.arrays import Ints
from clustervet.display import spelled
from clustervet.errors import InputError
from clustervet.files.grid import Grid
from clustervet.files.layout import Ragged, lay_out
from clustervet.files.limits import LIMITS, check_limit, check_shape
from clustervet.files.separators import (
    GAP,
    NO_SEPARATOR,
    SEPARATORS,
    SPACE,
    evened,
    likeliest_separator,
    may_name_rows,
    without_long_cells,
)
from clustervet.files.table import Cells, Dialect, RawTable
from clustervet.files.weka import ARFF_START, read_arff

BLOCK = 2**21
# Among all code pages, a few accents amid numbers are too little to go on, and guesses go wrong.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
# Words of accented letters alone, which is how other scripts read in Windows-1252.
_NOT_LATIN = re.compile(rb"[\xa1-\xff]{3,}|(?<![A-Za-z])[\xc0-\xff]{2}(?![A-Za-z])")
_reading = threading.Lock()


def read_delimited(stream: BinaryIO, dialect: Dialect) -> RawTable:
    sample, lines = _scan(stream)
    encoding = dialect.encoding or _encoding(sample)
    try:
        with _long_cells():
            table = _read(stream, encoding, dialect, lines)
    except UnicodeError, LookupError:
        raise InputError(
            f"it cannot be read as {encoding} text; name its encoding with {spelled('encoding')}"
        ) from None
    table.encoding = encoding.lower()
    table.format = f"{table.encoding} {table.format}"
    return table


def _scan(stream: BinaryIO) -> tuple[bytes, int]:
    """Check the size before anything is kept. Returns the first block that shows the encoding, and the lines."""
    sample, size, lines = b"", 0, 0
    while block := stream.read(BLOCK) + stream.readline(BLOCK):
        size, lines = size + len(block), lines + block.count(b"\n")
        check_limit(lines, "lines")
        check_limit(size, "bytes")
        if not sample or (sample.isascii() and not block.isascii()):
            sample = block
    if not sample:
        raise InputError("it is empty")
    return sample, lines


def _encoding(sample: bytes) -> str:
    # Not at the very start, where chardet takes a name such as ARROW1 for the signature of a binary format.
    sample = b"  " + sample if sample[:2].isalnum() else sample
    encoding = chardet.detect(sample, max_bytes=len(sample), include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(
            f"it is not text, xlsx, Parquet or .npy; save it as one, or name its encoding with {spelled('encoding')}"
        )
    accents = len(sample) - len(sample.translate(None, bytes(range(128, 256))))
    if encoding.lower().endswith("1252") and 2 * len(b"".join(_NOT_LATIN.findall(sample))) > accents:
        raise InputError(
            f"its text is neither Unicode nor Western European; "
            f"name its encoding, as in {spelled('encoding', 'cp1251')}"
        )
    return encoding


@contextmanager
def _long_cells() -> Iterator[None]:
    """The csv module's limit on a cell is the whole process's, so it is borrowed."""
    with _reading:
        before = csv.field_size_limit(LIMITS["characters in a line"])
        try:
            yield
        finally:
            csv.field_size_limit(before)


def _read(
    stream: BinaryIO, encoding: str, dialect: Dialect, lines: int, doubled_tabs: bool = False
) -> RawTable:
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, newline="")
    block, separator = _block(text), dialect.separator
    if ARFF_START.match(block):
        return read_arff(block + text.read())
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', block):  # Excel's own convention
        block, separator = block[declared.end() :], separator or declared[1]
    head = _lines(without_long_cells(block))
    separator = separator or likeliest_separator(head, dialect)
    grid = _split(block, text, separator, dialect, lines, doubled_tabs)
    text.detach()
    try:
        table = lay_out(grid, dialect, unit="line", row_names=may_name_rows(head, separator))
    except Ragged:
        if separator == "\t" and not doubled_tabs:  # typed by hand, to line up the columns
            with suppress(InputError):
                return _read(stream, encoding, dialect, lines, doubled_tabs=True)
        raise
    table.notes += ["Read tabs in a row as one, which gives every line the same cells."] * doubled_tabs
    layout = f" separated by {SEPARATORS.get(separator, repr(separator))}" * (separator != NO_SEPARATOR)
    table.separator, table.format = separator, f"text{layout}"
    return table


def _block(text: TextIO) -> str:
    """Some whole lines."""
    block, end = text.read(BLOCK), text.readline(LIMITS["characters in a line"] + 1)
    check_limit(len(end), "characters in a line")
    return block + end


def _lines(block: str) -> list[str]:
    return io.StringIO(block, newline="").readlines()


def _split(
    block: str, text: TextIO, separator: str, dialect: Dialect, lines: int, doubled_tabs: bool
) -> Grid:
    grid, line = Grid(dialect), 1
    while block:
        rows, starts = _rows(re.sub("\t+", "\t", block) if doubled_tabs else block, text, separator, line)
        grid.add(rows, starts[:-1])
        block, line = _block(text), int(starts[-1])
        if block:  # at this rate, before the rest is read
            check_shape(grid.count * lines // line, grid.width)
    return grid


def _rows(block: str, rest: TextIO, separator: str, line: int) -> tuple[Cells, Ints]:
    """The block's rows as lists of cells, and the line at which each starts, then the next line."""
    if separator in (SPACE, GAP):
        block = "".join(evened(text, separator) + "\n" for text in _lines(block))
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
            f"correct it, or check {spelled('separator')}"
        ) from None
    return pa.array(rows, pa.list_(pa.string())), np.array(starts)


def _unquoted(rows: Cells) -> Cells | None:
    """The cells without their quotes, or None if some quote does more than wrap a whole cell."""
    cells = rows.values
    marked = cells.filter(pc.match_substring(cells, '"'))
    if not pc.all(pc.match_substring_regex(marked, '^"[^"]*"$')).as_py():
        return None
    return pa.ListArray.from_arrays(rows.offsets, pc.ascii_trim(cells, '"'))
