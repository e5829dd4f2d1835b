"""Weka's ARFF -> a table."""

import re

import numpy as np
import pyarrow as pa

from clustervet.display import brief
from clustervet.errors import InputError
from clustervet.files.limits import check_shape
from clustervet.files.table import RawTable, distinct_names

ARFF_START = re.compile(r"(\s*+%[^\r\n]*+)*+\s*@relation\b", re.I)
# The library has no dates, and would cut fractions off "integers", which Weka reads as any other number.
_INTEGER = re.compile(r"(?im)^([ \t]*@attribute.*[ \t])(?:integer|real|numeric)(?:[ \t]*[\[(].*)?[ \t]*$")
_DATE = re.compile(r"(?im)^([ \t]*@attribute[ \t]+(?:'.*?'|\".*?\"|\S+)[ \t]+)date\b.*$")


def read_arff(text: str) -> RawTable:
    import arff

    text = text.replace("\r\n", "\n").replace("\t", " ")
    check_shape(text.count("\n"), text.count("@attribute") + text.count("@ATTRIBUTE"))
    try:
        content = arff.loads(_DATE.sub(r"\1string", _INTEGER.sub(r"\1numeric", text)))
    except (arff.ArffException, TypeError, IndexError) as error:
        reason = brief(error) if isinstance(error, arff.ArffException) else "its layout is damaged"
        raise InputError(f"cannot be read as ARFF ({reason}); correct it") from None
    header, rows = [name for name, _ in content["attributes"]], content["data"]
    columns = [pa.array(cells) for cells in zip(*rows, strict=True)]
    table = RawTable("ARFF", distinct_names(header), np.arange(1, len(rows) + 1), columns, header=header)
    table.nominal = {j for j, (_, kind) in enumerate(content["attributes"]) if kind != "NUMERIC"}
    return table
