"""What goes with the features but is no part of the distances: a picture to draw on, and what describes the rows."""

from pathlib import Path
from typing import Any

import numpy as np

from clustervet.arrays import Ints
from clustervet.errors import InputError
from clustervet.files.labels import as_text
from clustervet.files.matching import match_rows
from clustervet.files.numbers import NumberReader
from clustervet.files.reading import naming, source_name
from clustervet.files.recognition import ID_NAME, LABEL_NAME, name_in_words
from clustervet.files.roles import Roles, is_file
from clustervet.files.single_cells import read_anndata
from clustervet.files.table import Names, RawTable
from clustervet.inputs import annotated

_NOUNS = {"describe": "description", "embedding": "embedding"}


def read_companion(roles: Roles, wanted: Names | None, file: str | Path | None, role: str) -> Any:
    """A frame or a matrix with a row for each of the table's: from its own columns, or from a second file."""
    items, table = [wanted] if isinstance(wanted, str) else list(wanted or ()), roles.table
    if not file and len(items) == 1 and not table.matches(items[0]) and is_file(items[0]):
        file, items = items[0], []
    if not file:
        with naming(roles.files[0]):
            columns = table.find(items, role)
        roles.taken |= {j: role for j in columns if role == "embedding" or _is_words(table, j)}
        return _frame(table, columns, np.arange(len(table))) if columns else None
    roles.files.append(file)
    if annotated.is_anndata(file):
        return _of_cells(table, file, role)
    with naming(file):
        other = roles.read_beside(file)
        every, named = list(range(len(other.names))), other.find(items, role)
        rows, _, key = match_rows(table, other, named if other.matrix is None else every)
    roles.notes.append(f"Read the {_NOUNS[role]} from {Path(source_name(file)).name}.")
    if other.matrix is not None:
        return other.matrix[:, named] if named else other.matrix
    columns = named or [j for j in every if j != key and _measures(other, j, role)]
    return _frame(other, columns, rows)


def _of_cells(table: RawTable, file: str | Path, role: str) -> Any:
    """The genes of an .h5ad file, or its picture."""
    cells = read_anndata(Path(file), None)
    with naming(file):
        rows = match_rows(table, cells.table, list(range(1, len(cells.table.names)))).rows
        if role == "embedding" and cells.embedding is None:
            raise InputError("it has no X_umap or X_tsne to draw on")
    return _take(cells.embedding if role == "embedding" else cells.adata, rows)


def _measures(table: RawTable, j: int, role: str) -> bool:
    name = name_in_words(table.header[j]) if table.header else "-"
    return not (not name or ID_NAME.fullmatch(name) or LABEL_NAME.fullmatch(name)) and not (
        role == "embedding" and _is_words(table, j)
    )


def _is_words(table: RawTable, j: int) -> bool:
    return NumberReader(table).read(j) is None


def _frame(table: RawTable, columns: list[int], rows: Ints) -> Any:
    import pandas as pd

    reader = NumberReader(table)

    def values(j: int) -> Any:
        numbers = reader.read(j)
        return numbers.values if numbers else as_text(table.cells(j)).to_numpy(zero_copy_only=False)

    return pd.DataFrame({table.names[j]: values(j)[rows] for j in columns})


def of_rows(companion: Any, rows: Ints, total: int) -> Any:
    """Less the rows that were dropped."""
    return companion if companion is None or len(rows) == total else _take(companion, rows)


def _take(companion: Any, rows: Ints) -> Any:
    if isinstance(companion, tuple):
        return companion[0][rows], companion[1]
    if annotated.is_anndata(companion):
        matrix, names, _ = annotated.genes(companion)
        return None if matrix is None else (matrix[rows], names)
    return companion.iloc[rows] if hasattr(companion, "iloc") else companion[rows]
