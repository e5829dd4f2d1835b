"""Open a path or standard input, tell its format from its first bytes, and read the table."""

import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.errors import InputError
from clustervet.files.delimited import BLOCK, read_delimited
from clustervet.files.limits import check_limit, check_shape
from clustervet.files.table import Cells, Dialect, Table, distinct_names
from clustervet.files.workbook import read_workbook

STDIN = "-"
DAMAGE = (ValueError, EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowException)


def source_name(path: str | Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Say which file an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source_name(path)}: {error}") from None


def read_table(path: str | Path, dialect: Dialect) -> Table:
    try:
        with _open(path) as stream:
            table = _read(stream, dialect)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror or error}); check the path and the file") from None
    except DAMAGE as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(f"cannot be read as a table ({reason}); save it again") from None
    if not len(table) or not table.names:
        raise InputError("it holds no rows of data")
    table.decimal = dialect.decimal
    return table


def _open(path: str | Path) -> BinaryIO:
    if str(path) == STDIN:
        return _in_memory(sys.stdin.buffer)
    stream = Path(path).expanduser().open("rb")
    if stream.seekable():
        return stream
    with stream:
        return _in_memory(stream)


def _in_memory(stream: BinaryIO) -> BinaryIO:
    """A pipe can be read only once, and formats need a second look."""
    copy = io.BytesIO()
    while block := stream.read(BLOCK):
        copy.write(block)
        check_limit(copy.tell(), "bytes")
    copy.seek(0)
    return copy


def _read(stream: BinaryIO, dialect: Dialect) -> Table:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    magic = stream.read(8)
    stream.seek(0)
    if magic.startswith(b"\x93NUMPY"):
        return _read_npy(stream)
    check_limit(size, "bytes")
    if magic.startswith(b"\x1f\x8b"):
        return read_delimited(cast(BinaryIO, gzip.GzipFile(fileobj=stream)), dialect)
    if magic.startswith(b"PAR1\x15"):
        return _read_parquet(stream)
    if magic.startswith(b"PK\x03\x04") and "format.npy" in zipfile.ZipFile(stream).namelist():
        return _read_sparse(stream)
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(stream, dialect)
    return read_delimited(stream, dialect)


def _read_npy(stream: BinaryIO) -> Table:
    if isinstance(stream, io.BytesIO):
        matrix = np.load(stream, allow_pickle=False)
    else:
        matrix = np.load(stream.name, mmap_mode="r", allow_pickle=False)
    if matrix.ndim not in (1, 2) or matrix.dtype.kind not in "biufU":
        raise InputError(
            f"it holds a {matrix.ndim}-dimensional array of {matrix.dtype}; "
            "save rows by columns of real numbers"
        )
    table = _matrix_table("NumPy array", matrix[:, None] if matrix.ndim == 1 else matrix)
    if matrix.dtype.kind == "U":
        table.columns, table.matrix = [table.cells(j) for j in range(len(table.names))], None
    return table


def _read_sparse(stream: BinaryIO) -> Table:
    from scipy.sparse import csr_array, load_npz

    check_limit(sum(member.file_size for member in zipfile.ZipFile(stream).infolist()), "bytes")
    stream.seek(0)
    matrix = csr_array(load_npz(stream))
    matrix.check_format()
    return _matrix_table("sparse matrix", matrix)


def _matrix_table(kind: str, matrix: Cells) -> Table:
    rows, columns = matrix.shape
    return Table(kind, [f"column {j + 1}" for j in range(columns)], np.arange(1, rows + 1), matrix=matrix)


def _read_parquet(stream: BinaryIO) -> Table:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(stream)
    about = file.metadata
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    check_shape(about.num_rows, about.num_columns)
    check_limit(sum(group.total_byte_size for group in groups), "bytes")
    check_limit(sum(g.column(j).num_values for g in groups for j in range(g.num_columns)), "cells")
    data = file.read(use_threads=False)
    named = [pair for column in zip(data.column_names, data.columns, strict=True) for pair in _flat(*column)]
    header, columns = [name for name, _ in named], [cells for _, cells in named]
    return Table("Parquet", distinct_names(header), np.arange(1, len(data) + 1), columns, header=header)


def _flat(name: str, cells: Cells) -> list[tuple[str, Cells]]:
    """A column of equally long lists, as embeddings are stored, becomes one column a position."""
    if isinstance(cells.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        lengths = pc.list_value_length(cells).unique().to_pylist()
        if len(lengths) == 1 and lengths[0]:
            return [(f"{name}[{i}]", pc.list_element(cells, i)) for i in range(lengths[0])]
    return [(name, cells)]
