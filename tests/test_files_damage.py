"""Damage of the kinds that fuzz_reader.py has found: each gives a table, or one line."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clustervet.errors import InputError
from clustervet.files import load

TABLE = pd.DataFrame({"x": [1.5, 3, 2], "y": [4.5, 1, 7]})
SPARSE = {"format": b"csr", "shape": [2, 2], "data": [1.0, 2], "indices": [0, 1], "indptr": [0, 1, 2]}


def saved(save, *values, **named):
    stream = io.BytesIO()
    save(stream, *values, **named)
    return stream.getvalue()


def parquet_with(metadata):
    table = pa.Table.from_pandas(TABLE).replace_schema_metadata({"pandas": metadata})
    return saved(lambda stream: pq.write_table(table, stream))


DAMAGED = {
    "an open bracket in NumPy's header": saved(np.save, np.ones((2, 2))).replace(b"}", b"{"),
    "no rows of countless columns": saved(np.save, np.empty((0, 10**12))),
    "a sparse matrix without its indices": saved(
        np.savez, **{k: v for k, v in SPARSE.items() if k != "indices"}
    ),
    "a sparse matrix of countless columns": saved(np.savez, **SPARSE | {"shape": [2, 10**12]}),
    "a sparse index out of bounds": saved(np.savez, **SPARSE | {"format": b"csc", "indices": [0, 10**8]}),
    "a Parquet page with a bad header": b"PAR1\x15\x04\x1f" + TABLE.to_parquet()[7:],
    "a range without its ends": parquet_with('{"index_columns": [{"name": "id"}]}'),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_damage_is_one_line(tmp_path, name):
    (tmp_path / "table").write_bytes(DAMAGED[name])
    with pytest.raises(InputError) as refusal:
        load(tmp_path / "table")
    assert str(refusal.value).isprintable()


def test_an_index_that_parquet_names_but_does_not_hold(tmp_path):
    (tmp_path / "table").write_bytes(parquet_with('{"index_columns": ["id"]}'))
    assert load(tmp_path / "table").X.tolist() == TABLE.to_numpy().tolist()
