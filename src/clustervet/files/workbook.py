"""One sheet of a workbook -> a table."""

import re
import zipfile
from collections.abc import Iterable
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from clustervet.display import brief, quoted, quoted_list, spelled
from clustervet.errors import InputError
from clustervet.files.grid import Grid
from clustervet.files.layout import lay_out
from clustervet.files.limits import LIMITS, check_limit
from clustervet.files.table import Dialect, RawTable

BLOCK_ROWS = 10_000
_FILLED = re.compile(rb'<c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</c>)')


def read_workbook(stream: BinaryIO, dialect: Dialect) -> RawTable:
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(stream):
        _check_size(zipfile.ZipFile(stream))
    stream.seek(0)
    try:
        sheet = _choose_sheet(CalamineWorkbook.from_filelike(stream), dialect.sheet)
    except CalamineError as error:
        raise InputError(
            f"cannot be read as a workbook ({brief(error)}); "
            "unzip it if it is an archive, or save it without a password"
        ) from None
    grid, rows = Grid(dialect), iter(sheet.to_python())
    line = sheet.start[0] + 1 if sheet.start else 1
    while block := [[_text(cell) for cell in row] for row in islice(rows, BLOCK_ROWS)]:
        grid.add(pa.array(block, pa.list_(pa.string())), np.arange(line, line + len(block)))
        line += len(block)
    table = lay_out(grid, dialect, unit="row")
    table.format = f"workbook, sheet {quoted(sheet.name)}"
    return table


def _check_size(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as the full rectangle around its values, so one far-off value costs as much as a full sheet."""
    check_limit(sum(member.file_size for member in archive.infolist()), "bytes of workbook")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as member:
                declared = _cells_up_to(re.findall(rb'dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096)))
            if declared > LIMITS["cells of workbook"]:  # but that counts empty cells that have a format
                check_limit(
                    _cells_up_to(m.groups() for m in _FILLED.finditer(archive.read(name))),
                    "cells of workbook",
                )


def _cells_up_to(places: Iterable[tuple[bytes, ...]]) -> int:
    """The size of the rectangle from A1 that holds `places`, such as (b"C", b"12")."""
    rows, columns = 0, set()
    for letters, number in places:
        rows = max(rows, int(number))
        columns.add(letters)
    return rows * max(
        (sum((letter - 64) * 26**i for i, letter in enumerate(reversed(c))) for c in columns), default=0
    )


def _choose_sheet(book: Any, wanted: str | int | None) -> Any:
    """The sheet asked for, or the only visible one that holds a table."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names = book.sheet_names
    if wanted is not None:
        by_name = {name.strip().casefold(): name for name in names}
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        if name := (by_number | by_name).get(str(wanted).strip().casefold()):
            return book.get_sheet_by_name(name, load_merged_cells=False)
        raise InputError(
            f"{spelled('sheet')}: no sheet {quoted(wanted)}; the sheets are {quoted_list(names, 12)}"
        )
    sheets = [
        book.get_sheet_by_name(about.name, load_merged_cells=False)
        for about in book.sheets_metadata
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
    ]
    tables = [s for s in sheets if s.height > 1 and s.width > 1] or [s for s in sheets if s.height]
    if not tables:
        raise InputError("it holds no rows of data")
    if len(tables) > 1:
        raise InputError(
            f"the sheets {quoted_list(s.name for s in tables)} all hold data; choose one with {spelled('sheet')}"
        )
    return tables[0]


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
