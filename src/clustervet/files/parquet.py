"""A Parquet file -> a table."""

import json
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.files.limits import check_limit, check_shape
from clustervet.files.table import Cells, RawTable, distinct_names


def read_parquet(stream: BinaryIO) -> RawTable:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(stream)
    about = file.metadata
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    check_shape(about.num_rows, about.num_columns)
    check_limit(sum(group.total_byte_size for group in groups), "bytes")
    check_limit(sum(g.column(j).num_values for g in groups for j in range(g.num_columns)), "cells")
    data = file.read(use_threads=False)
    data.validate(full=True)
    index = _pandas_index(data)
    named = [pair for column in zip(data.column_names, data.columns, strict=True) for pair in _flat(*column)]
    named += [(name, cells) for name, cells in index.items() if cells is not None]
    header, columns = [name for name, _ in named], [cells for _, cells in named]
    table = RawTable("Parquet", distinct_names(header), np.arange(1, len(data) + 1), columns, header=header)
    table.roles = {j: "identifier" for j, name in enumerate(header) if name in index}
    return table


def _pandas_index(data: Any) -> dict[str, Cells]:
    """The levels of the index, if pandas wrote the file. Only a range has cells here: the rest are columns."""
    levels: dict[str, Cells] = {}
    for level in json.loads((data.schema.metadata or {}).get(b"pandas", "{}")).get("index_columns", ()):
        if isinstance(level, str):
            levels[level] = None
        elif level.get("name") is not None and str(level["name"]) not in data.column_names:
            numbers = range(level["start"], level["stop"], level["step"])
            if len(numbers) == len(data):  # not so in one part of a larger frame
                levels[str(level["name"])] = pa.array(np.arange(numbers.start, numbers.stop, numbers.step))
    return levels


def _flat(name: str, cells: Cells) -> list[tuple[str, Cells]]:
    """Tensors or equally long lists, as embeddings are stored, become one column a position.

    A row without its list is missing in each.
    """
    if isinstance(cells.type, pa.FixedShapeTensorType):
        cells = pa.chunked_array([chunk.storage for chunk in cells.chunks], cells.type.storage_type)
    if isinstance(cells.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
        if (length := int(lengths.max(initial=0))) and np.isin(lengths, (0, length)).all():
            check_shape(len(cells), length)
            starts, values = np.cumsum(lengths) - lengths, pc.list_flatten(cells).combine_chunks()
            places = (pa.array(starts + i, mask=lengths == 0) for i in range(length))
            return [
                pair
                for i, at in enumerate(places)
                for pair in _flat(f"{name}[{i}]", pa.chunked_array([values.take(at)]))
            ]
    return [(name, cells)]
