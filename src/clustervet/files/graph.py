"""A list of edges or an adjacency matrix, and files that name each node's community -> a `Dataset`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.display import counted, quoted, quoted_list, spelled
from clustervet.errors import InputError
from clustervet.files.dataset import Dataset, Record
from clustervet.files.header import SOURCE, TARGET, is_square
from clustervet.files.labels import Categories, as_categories, as_classes, as_labels
from clustervet.files.matching import as_keys
from clustervet.files.numbers import NumberReader
from clustervet.files.reading import input_path, naming, read_table, source_name
from clustervet.files.table import Cells, Dialect, Names, RawTable
from clustervet.inputs.adjacency import adjacency_of_edges

_WEIGHT = re.compile(r"(?i)weights?|w|value|count|strength")


class _Graph(NamedTuple):
    adjacency: Any
    nodes: Cells
    columns: list[int]  # those that were used
    is_ordered: bool  # whether the nodes have an order in which a file could list their labels


class _Labelling(NamedTuple):
    path: str | Path
    nodes: Cells
    columns: dict[str, Cells]


def load_graph(
    path: str | Path,
    dialect: Dialect,
    features: Names,
    labels: tuple[Names, str | Path | None],
    truth: tuple[Names, str | Path | None],
    unknown_class: str | None,
) -> Dataset:
    """`labels` and `truth` are each some columns and their file, or files alone. The rows are the nodes."""
    with naming(path):
        table = read_table(path, replace(dialect, edges=True, distances=True))
        graph = _of_table(table, features)
    clusterings = _labellings(*labels, "labels", graph, dialect.encoding)
    classes = _labellings(*truth, "truth", graph, dialect.encoding)
    nodes = pa.concat_arrays([graph.nodes, *(own.nodes for own in (*clusterings, *classes))]).unique()
    adjacency, rows = graph.adjacency, np.arange(len(nodes))
    edges = (adjacency.nnz + np.count_nonzero(adjacency.diagonal())) // 2
    notes = [*table.notes, f"The graph has {counted(len(nodes), 'node')} and {counted(edges, 'edge')}."]
    if unlinked := len(nodes) - len(graph.nodes):
        adjacency.resize(len(nodes), len(nodes))
        notes.append(f"Of those nodes, {unlinked:,} have labels but no edges.")
    known = list(_by_node(classes, nodes, may_lack=unknown_class is not None).values())
    if len(known) > 1:
        raise InputError(f"{spelled('truth')} takes one column, not {len(known)}")
    names, used = table.names, set(graph.columns)
    record = Record(
        source=Path(source_name(path)).name,
        format=table.format,
        rows_read=len(table),
        columns_read=len(names),
        rows_used=len(table),
        features=[names[j] for j in graph.columns],
        left_out={name: "no part of the edges" for j, name in enumerate(names) if j not in used},
        notes=notes,
    )
    return Dataset(
        X=adjacency,
        unscaled=adjacency,
        labels={name: as_labels(own, rows) for name, own in _by_node(clusterings, nodes).items()},
        truth=as_classes(known[0], rows, unknown_class) if known else None,
        weights=None,
        describe=None,
        embedding=None,
        metric=None,
        categories={},
        amounts={},
        rows=rows,
        inputs=tuple(map(input_path, [path, *(own.path for own in (*clusterings, *classes))])),
        record=record,
        row_key=("node", nodes),
        table=RawTable(table.format, ["node"], rows + 1, [nodes], header=["node"], encoding=table.encoding),
    )


def _of_table(table: RawTable, features: Names) -> _Graph:
    from scipy.sparse import csr_array

    width = len(table.names)
    if features or not is_square(len(table), width):
        return _of_edges(table, features)
    columns = list(range(max(width - len(table), 0), width))  # a spare first column names the nodes
    reader = NumberReader(table)
    matrix = (
        table.matrix
        if table.matrix is not None
        else np.array([reader.weights(j, "a graph") for j in columns]).T
    )
    named = table.header is not None and table.laid_out
    names = table.cells(0) if columns[0] else pa.array(table.header if named else range(len(table)))
    return _Graph(csr_array(matrix), _distinct(as_keys(names)), columns, is_ordered=True)


def _of_edges(table: RawTable, features: Names) -> _Graph:
    columns = table.find(features, "features") or _edge_columns(table)
    if len(columns) not in (2, 3):
        raise InputError(
            f"{spelled('metric', 'graph')} takes a square matrix, or edges: "
            f"pass {spelled('features', ['SOURCE', 'TARGET'])}, with any weights as a third column"
        )
    ends = [as_keys(table.cells(j)) for j in columns[:2]]
    for j, keys in zip(columns, ends, strict=False):
        if (row := pc.index(keys, "").as_py()) >= 0:
            raise InputError(f"{table.place(row, j)} names no node; fill it in, or delete the edge")
    nodes = pa.concat_arrays(ends).unique()
    counting = (pa.array(range(start, start + len(nodes))).cast(pa.string()) for start in (0, 1))
    numbered = next((own for own in counting if pc.all(pc.is_in(nodes, own)).as_py()), None)
    nodes = nodes if numbered is None else numbered
    sources, targets = (pc.index_in(keys, nodes).to_numpy() for keys in ends)
    weights = NumberReader(table).weights(columns[2], "a graph") if len(columns) == 3 else np.ones(len(table))
    adjacency = adjacency_of_edges(sources, targets, weights, len(nodes))
    return _Graph(adjacency, nodes, columns, is_ordered=numbered is not None)


def _edge_columns(table: RawTable) -> list[int]:
    """By their names; or the first two, with the third as weights if it is the last and has no name."""
    source, target, weight = (
        [j for j, name in enumerate(table.names) if pattern.fullmatch(name)][:1]
        for pattern in (SOURCE, TARGET, _WEIGHT)
    )
    ends = source + target if source and target else list(range(len(table.names)))[:2]
    return ends + ([2] if table.header is None and len(table.names) == 3 else weight)


def _labellings(
    wanted: Names, file: str | Path | None, role: str, graph: _Graph, encoding: str | None
) -> list[_Labelling]:
    items = [wanted] if isinstance(wanted, str) else list(wanted)
    if file:
        return [_labelling(file, items, role, graph, encoding)]
    paths = [part for item in items for part in ([item] if Path(item).exists() else item.split(","))]
    if absent := [path for path in paths if not Path(path).exists()]:
        raise InputError(
            f"under {spelled('metric', 'graph')} the {role} are in a second file, of nodes and their groups, "
            f"and there is no file {quoted(absent[0])}; for a column of such a file, add {spelled(role + '_file')}"
        )
    return [_labelling(path, [], role, graph, encoding) for path in paths]


def _labelling(
    path: str | Path, wanted: list[str], role: str, graph: _Graph, encoding: str | None
) -> _Labelling:
    """The first column names the nodes. A lone column holds the labels of nodes that have an order."""
    with naming(path):
        table = read_table(path, Dialect(encoding=encoding, rows=len(graph.nodes)))
        if len(table.names) == 1:
            if not graph.is_ordered or len(table) != len(graph.nodes):
                raise InputError(f"it does not say which node each of its {role} is for; put the nodes first")
            return _Labelling(path, graph.nodes, {Path(path).name: table.cells(0)})
        columns = table.find(wanted, role) or list(range(1, len(table.names)))
        if len(columns) > 1 and not wanted:
            raise InputError(
                f"it has the columns {quoted_list(table.names)}; "
                f"pass it as {spelled(role + '_file')}, and a column as {spelled(role)}"
            )
        names = table.names if wanted else [Path(path).name] * len(table.names)
        return _Labelling(
            path, _distinct(as_keys(table.cells(0))), {names[j]: table.cells(j) for j in columns}
        )


def _by_node(labellings: list[_Labelling], nodes: Cells, may_lack: bool = False) -> dict[str, Categories]:
    found = {}
    for path, listing, columns in labellings:
        for name, cells in columns.items():
            column = as_categories(cells.take(pc.index_in(nodes, listing)))
            if column.codes.min() < 0 and not may_lack:
                absent = quoted_list(nodes.filter(pa.array(column.codes < 0)).to_pylist(), 3)
                raise InputError(f"{path}: it has no label for the node {absent}; give every node one")
            found[str(path) if name in found else name] = column
    return found


def _distinct(nodes: Cells) -> Cells:
    counts = nodes.value_counts()
    if pc.index(nodes, "").as_py() >= 0:
        raise InputError("a row names no node; fill it in, or give the first column a name in the header")
    if len(counts) < len(nodes):
        repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
        raise InputError(
            f"it repeats the node {quoted_list(repeated[:100].to_pylist(), 3)}; give each one row"
        )
    return nodes
