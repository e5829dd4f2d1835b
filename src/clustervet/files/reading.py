"""Open a path or standard input, tell its format from its first bytes, and read the table."""

import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
import pyarrow as pa

from clustervet.display import brief
from clustervet.errors import InputError
from clustervet.files.delimited import BLOCK, read_delimited
from clustervet.files.limits import check_limit
from clustervet.files.parquet import read_parquet
from clustervet.files.statistical import read_statistical, statistical_format
from clustervet.files.table import Cells, Dialect, RawTable
from clustervet.files.workbook import read_workbook

STDIN = "-"
DAMAGE = (ValueError, EOFError, zlib.error, pa.ArrowException)
_NPY, _PARQUET, _ZIP, _OLD_EXCEL = b"\x93NUMPY", b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def source_name(path: str | Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def input_path(path: str | Path) -> Path:
    """How a file that was read is remembered, so that no output replaces it."""
    return Path(path) if str(path) == STDIN else Path(path).expanduser().absolute()


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Say which file an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source_name(path)}: {error}") from None


def read_table(path: str | Path, dialect: Dialect) -> RawTable:
    try:
        with _open(path) as stream:
            table = _read(stream, dialect)
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"cannot be read ({brief(error.strerror or error)}); check the path and the file"
        ) from None
    except DAMAGE as error:
        raise _damaged(error) from None
    if not len(table) or not table.names:
        raise InputError("it holds no rows of data")
    table.decimal = dialect.decimal
    return table


def _damaged(error: Exception) -> InputError:
    return InputError(f"cannot be read as a table ({brief(error)}); save it again")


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


def _read(stream: BinaryIO, dialect: Dialect) -> RawTable:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    magic = stream.read(16)
    stream.seek(0)
    if not magic.startswith(_NPY):
        check_limit(size, "bytes")
    if magic.startswith(b"\x1f\x8b"):
        return read_delimited(cast(BinaryIO, gzip.GzipFile(fileobj=stream)), dialect)
    if not magic.startswith((_NPY, _PARQUET, _ZIP, _OLD_EXCEL)) and not statistical_format(magic):
        return read_delimited(stream, dialect)
    try:
        return _read_binary(stream, magic, dialect)
    except InputError, MemoryError:
        raise
    except Exception as error:  # on damaged files, these formats' libraries raise errors of every kind
        raise _damaged(error) from None


def _read_binary(stream: BinaryIO, magic: bytes, dialect: Dialect) -> RawTable:
    if magic.startswith(_NPY):
        return _read_npy(stream, dialect.series)
    if kind := statistical_format(magic):
        return read_statistical(stream, kind)
    if magic.startswith(_PARQUET):
        return read_parquet(stream)
    if magic.startswith(_ZIP) and "format.npy" in zipfile.ZipFile(stream).namelist():
        return _read_sparse(stream)
    return read_workbook(stream, dialect)


def _read_npy(stream: BinaryIO, series: bool) -> RawTable:
    if isinstance(stream, io.BytesIO):
        matrix = np.load(stream, allow_pickle=False)
    else:
        matrix = np.load(stream.name, mmap_mode="r", allow_pickle=False)
    if series and matrix.ndim == 3 and matrix.dtype.kind in "biuf":
        return replace(
            _matrix_table("NumPy array", matrix.reshape(len(matrix), -1)), channels=matrix.shape[2]
        )
    if matrix.ndim not in (1, 2) or matrix.dtype.kind not in "biufU":
        raise InputError(
            f"it holds a {matrix.ndim}-dimensional array of {matrix.dtype}; "
            "save rows by columns of real numbers"
        )
    table = _matrix_table("NumPy array", matrix[:, None] if matrix.ndim == 1 else matrix)
    if matrix.dtype.kind == "U":
        table.columns, table.matrix = [table.cells(j) for j in range(len(table.names))], None
    return table


def _read_sparse(stream: BinaryIO) -> RawTable:
    from scipy.sparse import csr_array, load_npz

    check_limit(sum(member.file_size for member in zipfile.ZipFile(stream).infolist()), "bytes")
    stream.seek(0)
    stored = load_npz(stream)
    check_limit(stored.shape[0], "lines")  # a few bytes can claim any shape
    check_limit(stored.shape[-1], "columns of sparse matrix")
    if hasattr(stored, "check_format"):  # first, since converting trusts the indices
        stored.check_format()
    matrix = csr_array(stored)
    return _matrix_table("sparse matrix", matrix)


def _matrix_table(kind: str, matrix: Cells) -> RawTable:
    rows, columns = matrix.shape
    if not rows * columns:
        raise InputError("it holds no rows of data")
    return RawTable(kind, [f"column {j + 1}" for j in range(columns)], np.arange(1, rows + 1), matrix=matrix)
