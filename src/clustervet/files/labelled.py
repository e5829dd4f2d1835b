"""The user's table written back with a column of labels."""

import csv
import gzip
import io
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.arrays import Array
from clustervet.display import listed, spelled
from clustervet.errors import InputError
from clustervet.files.dataset import Dataset
from clustervet.files.labels import as_text
from clustervet.files.numbers import SYMBOLS
from clustervet.files.table import Cells, RawTable
from clustervet.files.writing import Inputs, check_destination, whole_file

ENDINGS = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz", ".parquet")
FORMULA = r"^\s*[-+=@]"
SIGNED_NUMBER = rf"(?i)^\s*[-+]([0-9.,'\pZ{SYMBOLS}]*(e[-+]?[0-9]+)?|inf)\s*$"
BLOCK_CELLS = 2**19


def check_labels_destination(path: str | Path, inputs: Inputs = ()) -> None:
    """`check_destination`, and that `save_labels` writes this kind of file."""
    check_destination(path, inputs)
    if not str(path).lower().endswith(ENDINGS):
        raise InputError(
            f"{spelled('save_labels')} writes {listed(ENDINGS, len(ENDINGS))}; {path} is none of them"
        )


def save_labels(
    data: Dataset,
    labels: Array | Sequence[Any],
    path: str | Path,
    name: str = "cluster",
    more: Mapping[str, Array] = {},
) -> str:
    """Write every row that was read, with its cells as typed and its label; a dropped row has none.

    Parameters
    ----------
    data : Dataset
        Loaded with ``keep_table=True``. Of a sparse matrix, only the labels are written.
    labels : array
        One for each row of ``data.X``.
    path : str or Path
        Its ending chooses the format. In text, what a spreadsheet would run as a formula gets an apostrophe.
    name : str
        The new column's name, numbered if the table has it already.
    more : dict of arrays, optional
        Further columns, named after the labels': "merged" becomes cluster_merged.

    Returns
    -------
    str
        The name that the column got.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from clustervet.files import load
    >>> folder = pathlib.Path(tempfile.mkdtemp())
    >>> _ = (folder / "in.csv").write_text("x,y\\n1.50,2\\n3.25,4\\n")
    >>> save_labels(load(folder / "in.csv", keep_table=True), [0, 1], folder / "out.csv")
    'cluster'
    """
    table = data.table
    if table is None:
        raise InputError("save_labels needs the table's cells; load it with keep_table=True")
    if len(labels) != len(data.rows):
        raise InputError(f"there are {len(labels):,} labels for {len(data.rows):,} rows; give one for each")
    check_labels_destination(path, data.inputs)
    positions = np.full(len(table), -1)
    positions[data.rows] = np.arange(len(data.rows))
    places = pa.array(positions, mask=positions < 0)
    names = (name if number == 1 else f"{name}_{number}" for number in range(1, len(table.names) + 2))
    endings = ["", *(f"_{ending}" for ending in more)]
    name = next(free for free in names if not any(table.matches(free + ending) for ending in endings))
    added = {name: labels} | {f"{name}_{ending}": values for ending, values in more.items()}

    width = 0 if hasattr(table.matrix, "toarray") else len(table.names)
    columns, ending = list(map(table.cells, range(width))), str(path).lower()
    columns += [pa.array(np.asarray(values), from_pandas=True).take(places) for values in added.values()]
    with whole_file(path, data.inputs) as stream:
        if ending.endswith(".parquet"):
            from pyarrow.parquet import write_table

            write_table(pa.table(columns, names=[*table.names[:width], *added]), stream)
        else:
            _write_text(stream, [*(table.header or table.names)[:width], *added], columns, table, ending)
    return name


def _write_text(
    stream: BinaryIO, header: list[str], columns: list[Cells], table: RawTable, ending: str
) -> None:
    """In the manner of the input, so that the program that saved it opens the copy."""
    separator = (
        "\t" if ending.removesuffix(".gz").endswith(".tsv") else ";" if table.separator == ";" else ","
    )
    encoding = "utf-8" if table.encoding in ("ascii", "utf-8") else "utf-8-sig"  # Excel needs the mark
    step = max(1, BLOCK_CELLS // len(columns))
    with gzip.GzipFile("", "wb", 6, stream) if ending.endswith(".gz") else nullcontext(stream) as out:

        def write(rows: Any, encoding: str = "utf-8") -> None:
            text = io.StringIO()
            csv.writer(text, delimiter=separator).writerows(rows)
            out.write(text.getvalue().encode(encoding))

        write([_inert(pa.array(header))], encoding)
        for start in range(0, len(table), step):
            write(zip(*(_inert(cells[start : start + step]) for cells in columns), strict=True))


def _inert(cells: Cells) -> list[str]:
    """Cells as text that no spreadsheet runs."""
    text = as_text(cells).cast(pa.string())
    runs = pc.and_not(pc.match_substring_regex(text, FORMULA), pc.match_substring_regex(text, SIGNED_NUMBER))
    if pc.any(runs).as_py():
        text = pc.if_else(runs, pc.binary_join_element_wise("'", text, ""), text)
    return list(text.to_numpy(zero_copy_only=False))
