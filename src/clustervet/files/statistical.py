"""The files of SPSS, Stata and SAS -> a table."""

import re
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.display import quoted_list
from clustervet.errors import InputError
from clustervet.files.limits import check_shape
from clustervet.files.table import RawTable, distinct_names

# Each format's first bytes, and pyreadstat's function for it.
_FORMATS = {
    "SPSS": (rb"\$FL[23]", "read_sav"),
    "Stata": (rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "read_dta"),
    "SAS": (rb"\x00{12}\xc2\xea\x81\x60", "read_sas7bdat"),
    "SAS transport": (rb"HEADER RECORD\*{3}", "read_xport"),
}


def statistical_format(magic: bytes) -> str | None:
    return next((name for name, (start, _) in _FORMATS.items() if re.match(start, magic)), None)


def read_statistical(stream: BinaryIO, kind: str) -> RawTable:
    """Values that the file declares missing are missing, and a column whose values all have labels is a category."""
    try:
        import pyreadstat
    except ImportError:
        raise InputError(f'reading {kind} files needs pyreadstat: pip install "clustervet[stats]"') from None
    read = getattr(pyreadstat, _FORMATS[kind][1])
    about = read(stream, metadataonly=True)[1]
    check_shape(about.number_rows or 0, about.number_columns)  # the library takes the header at its word
    stream.seek(0)
    frame, about = read(stream)
    header = list(frame.columns)
    columns = [pa.array(frame[name], from_pandas=True) for name in header]
    table = RawTable(kind, distinct_names(header), np.arange(1, len(frame) + 1), columns, header=header)
    partly = [
        table.names[j]
        for j, name in enumerate(header)
        if not _take_labels(table, j, about.variable_value_labels.get(name, {}))
    ]
    if partly:
        table.notes.append(
            f"Only some values of {quoted_list(partly)} have labels, so they are read as stored."
        )
    return table


def _take_labels(table: RawTable, j: int, labels: dict[Any, str]) -> bool:
    """Put the labels in place of a column's codes. False if only some have one, as at the two ends of a scale."""
    codes = table.columns[j]
    distinct = codes.unique()
    names = [labels.get(code) for code in distinct.to_pylist()]
    if not any(names):
        return True
    if any(
        name is None and code not in (None, "")
        for name, code in zip(names, distinct.to_pylist(), strict=True)
    ):
        return False
    table.columns[j], table.codes[j] = pa.array(names, pa.string()).take(pc.index_in(codes, distinct)), codes
    table.nominal.add(j)
    return True
