"""An .h5ad file, or Cell Ranger's analysis folder -> a table of the cells' labels, with their features beside it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from clustervet.display import quoted_list
from clustervet.errors import InputError
from clustervet.files.matching import match_rows
from clustervet.files.numbers import NumberReader
from clustervet.files.reading import naming, read_table
from clustervet.files.table import Cells, Dialect, RawTable, distinct_names
from clustervet.inputs import annotated
from clustervet.inputs.points import as_frame

_GENES = "gene_expression_"  # starts the names of folders since Cell Ranger 7
_OTHER_ASSAYS = ("antibody_capture_", "crispr_", "custom_", "antigen_capture_", "multiplexing_capture_")


@dataclass
class SingleCells:
    """`table` names the cells and holds their labels; `features` is a matrix with a row for each."""

    table: RawTable
    features: RawTable
    files: list[Path]
    representation: str = ""
    metric: str | None = None
    adata: Any = None
    embedding: Any = None
    clusterings: list[str] = field(default_factory=list)


def read_cells(path: str | Path, representation: str | None) -> SingleCells | None:
    """None if `path` is an ordinary table. `representation` may name an AnnData's X, or a key of its obsm."""
    if annotated.is_anndata(path):
        return read_anndata(Path(path), representation)
    return _read_folder(Path(path).expanduser()) if Path(path).expanduser().is_dir() else None


def read_anndata(path: Path, name: str | None) -> SingleCells:
    adata = annotated.opened(path)
    found = annotated.representation(adata, name if name in ("X", *adata.obsm) else None)
    header = [adata.obs.index.name or "", *map(str, adata.obs.columns)]
    columns = [_cells(adata.obs_names), *(_cells(column) for _, column in adata.obs.items())]
    table = RawTable("AnnData", distinct_names(header), np.arange(1, adata.n_obs + 1), columns, header=header)
    table.notes.append(found.note)
    if (frame := as_frame(found.X)) is not None:
        matrix, names = frame.to_numpy(), list(map(str, frame.columns))
    else:
        matrix = found.X.tocsr()
        names = [f"{found.name} {j + 1}" for j in range(matrix.shape[1])]
    features = RawTable("AnnData", distinct_names(names), table.lines, matrix=matrix, header=names)
    return SingleCells(table, features, [path], found.name, found.metric, adata, annotated.picture(adata))


def _cells(column: Any) -> Cells:
    return pa.chunked_array([pa.array(np.asarray(column), from_pandas=True)])


def _read_folder(folder: Path) -> SingleCells:
    components, clusterings = _found(folder, "pca", "projection.csv"), _found(folder, "", "clusters.csv")
    if len(components) != 1:
        found = quoted_list(str(file.relative_to(folder)) for file in components) or "none"
        raise InputError(
            f"{folder} is a folder; give a file, or Cell Ranger's analysis folder, which has one projection.csv "
            f"under pca (this has {found})"
        )
    with naming(components[0]):
        scores = read_table(components[0], Dialect())
        features = RawTable(
            "Cell Ranger", scores.names[1:], scores.lines, matrix=_numbers(scores), unit=scores.unit
        )
    names = [scores.names[0], *(file.parent.name.removeprefix(_GENES) for file in clusterings)]
    table = RawTable("Cell Ranger", distinct_names(names), scores.lines, scores.columns[:1], header=names)
    for file in clusterings:
        other, rows = _beside(table, file)
        table.columns.append(other.cells(-1).take(rows))
    pictures, embedding = (
        (_found(folder, "umap", "projection.csv") or _found(folder, "tsne", "projection.csv"))[:1],
        None,
    )
    for file in pictures:
        import pandas as pd

        other, rows = _beside(table, file)
        embedding = pd.DataFrame(_numbers(other)[rows], columns=other.names[1:])
    table.notes.append(f"Scored in {components[0].relative_to(folder).as_posix()}.")
    files = [*components, *clusterings, *pictures]
    return SingleCells(table, features, files, embedding=embedding, clusterings=table.names[1:])


def _found(folder: Path, under: str, name: str) -> list[Path]:
    """Those of gene expression, down to the depth of outs/analysis/pca/10_components; by name, with 2 before 10."""
    files = [file for depth in range(1, 5) for file in folder.glob("*/" * depth + name)]
    files = [file for file in files if not file.parent.name.startswith(_OTHER_ASSAYS)]
    kept = (file for file in files if not under or under in (file.parent.name, file.parent.parent.name))
    return sorted(kept, key=lambda file: (len(file.parent.name), file))


def _beside(table: RawTable, file: Path) -> tuple[RawTable, Any]:
    with naming(file):
        other = read_table(file, Dialect(rows=len(table)))
        return other, match_rows(table, other, list(range(1, len(other.names)))).rows


def _numbers(table: RawTable) -> Any:
    """All columns but the first, which holds the barcodes."""
    reader = NumberReader(table)
    columns = [reader.read(j) for j in range(1, len(table.names))]
    if not columns or any(column is None for column in columns):
        raise InputError("it is not as Cell Ranger writes it: barcodes, and then numbers")
    return np.column_stack([column.values for column in columns if column])
