"""From a path and the user's options to a `Dataset`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from clustervet.display import clauses, quoted, spelled
from clustervet.errors import InputError
from clustervet.files.companions import of_rows, read_companion
from clustervet.files.dataset import Dataset, Record
from clustervet.files.features import Chooser, Selection
from clustervet.files.graph import load_graph
from clustervet.files.labels import Categories, as_classes, as_labels, as_text
from clustervet.files.matrix import build_matrix
from clustervet.files.options import as_dialect, check_options
from clustervet.files.places import in_radians, place_columns
from clustervet.files.reading import input_path, naming, read_table, source_name
from clustervet.files.roles import Roles
from clustervet.files.series import build_series
from clustervet.files.single_cells import read_cells
from clustervet.files.table import Cells, Names, RawTable


def load(
    path: str | Path,
    *,
    labels: Names | None = None,
    truth: str | None = None,
    labels_file: str | Path | None = None,
    truth_file: str | Path | None = None,
    memberships: Names | None = None,
    unknown_class: str | None = None,
    weights: str | None = None,
    describe: Names | None = None,
    describe_file: str | Path | None = None,
    embedding: Names | None = None,
    features: Names | None = None,
    exclude: Names | None = None,
    categorical: Names | None = None,
    include: Names | None = None,
    metric: str = "euclidean",
    scale: str | None = None,
    missing: str | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    skip_lines: str | Sequence[int] | None = None,
    keep_table: bool = False,
    keep_amounts: bool = False,
    labels_suffice: bool = False,
    labels_only: bool = False,
    every_clustering: bool = False,
) -> Dataset:
    """Read features and labels from a table as people save it.

    Parameters
    ----------
    path : str or Path
        Delimited text (gzip too), a workbook, Parquet, ARFF, an SPSS, Stata or SAS file, .npy or a sparse .npz.
        "-" is standard input.
    labels, truth : str
        Columns of the table, or of `labels_file` and `truth_file`. `labels` may name several.
    labels_file, truth_file : str or Path
        A second file, with a row for each row of the table.
    memberships : str or list of str
        Columns of soft memberships, in place of `labels`. They come back as a frame, `labels["memberships"]`.
    unknown_class : str, optional
        What marks a row of `truth` whose class is not known, beside an empty cell. `truth` then comes back encoded,
        as every analysis takes it.
    weights : str
        A column with each row's weight.
    describe, embedding : str or list of str
        Columns, or a file, that describe the rows or draw them. `describe` names columns of `describe_file`, if given.
    features, exclude, categorical : str or list of str
        The columns to use, the columns to leave out, and numeric columns that are codes.
    include : str or list of str
        Columns to use even if they look like identifiers or labels, beside those chosen by default.
    metric : str
        "gower", "hamming" and "jaccard" keep text and booleans; "precomputed" expects a square matrix.
        "haversine" turns latitude and longitude into radians, "dtw" reads one series a row, and "graph" a list of
        edges or an adjacency matrix, whose labels are in a second file.
    scale : {"standard", "range", "robust", "log", "rank"}, optional
    missing : {"drop-rows", "drop-columns", "fill"}, optional
        Without it, a missing cell is an error, except under "gower".
    sheet, separator, decimal, encoding, header, skip_lines : optional
        Settle what the file leaves open. `header` is a line number, or 0 for none.
    keep_table : bool
        Keep the cells as typed, for `save_labels`.
    keep_amounts : bool
        Keep measurements that `features` or `exclude` leave out, as `amounts`, to describe the clusters by.
    labels_suffice : bool
        Accept a table without features if it has labels and truth. `X` is then None.
    labels_only : bool
        Read no features, so that a fault in one is no error. `X` is None.
    every_clustering : bool
        Without `labels`, take all the clusterings in a Cell Ranger folder.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "shops.csv")
    >>> _ = path.write_text("id;sales;group\\n1;2,5;NA\\n2;4,0;EU\\n")
    >>> data = load(path, labels="group")
    >>> data.X.tolist(), data.labels["group"].tolist()
    ([[2.5], [4.0]], ['NA', 'EU'])
    """
    check_options(metric, scale, missing)
    dialect = as_dialect(sheet, separator, decimal, encoding, header, skip_lines)
    if metric == "graph":
        of_tables = {
            "memberships": memberships, "weights": weights, "exclude": exclude, "categorical": categorical,
            "missing": missing, "describe": describe, "describe_file": describe_file, "embedding": embedding,
        }  # fmt: skip
        if given := [spelled(name) for name, value in of_tables.items() if value]:
            raise InputError(
                f"{spelled('metric', 'graph')} takes no {given[0]}; leave it out, and name the columns of the "
                f"edges as {spelled('features', ['SOURCE', 'TARGET', 'WEIGHT'])}"
            )
        sources = (labels or (), labels_file), (truth or (), truth_file)
        return load_graph(path, dialect, features or (), *sources, unknown_class)
    named = [features] if isinstance(features, str) else list(features or ())
    if cells := read_cells(path, named[0] if len(named) == 1 else None):
        table, labels = (
            cells.table,
            labels or (cells.clusterings if every_clustering and not labels_file else ()),
        )
    else:
        with naming(path):
            table = read_table(
                path, replace(dialect, distances=metric == "precomputed", series=metric == "dtw")
            )
    roles = Roles(path, table, encoding)
    clusterings = roles.read(labels or (), labels_file, "labels")
    classes = list(roles.read(truth or (), truth_file, "truth").values())
    if len(classes) > 1:
        raise InputError(f"{spelled('truth')} takes one column, not {len(classes)}")
    soft = roles.memberships(memberships) if memberships else None
    weighing = roles.weights(weights) if weights else None
    described = read_companion(roles, describe, describe_file, "describe")
    drawn = read_companion(roles, embedding, None, "embedding")
    measured, taken = table, roles.taken
    if cells:
        measured, taken, features = cells.features, {}, () if named == [cells.representation] else features
        described, drawn = (
            cells.adata if described is None else described,
            cells.embedding if drawn is None else drawn,
        )
        roles.files += cells.files

    with naming(path):
        if metric == "haversine" and not labels_only:
            features = place_columns(
                measured, features or (), {*taken, *measured.find(exclude or (), "exclude")}
            )
        choice, columns = (
            (Selection(), [])
            if labels_only
            else _choose(
                measured,
                roles.labellings,
                taken,
                features or (),
                exclude or (),
                categorical or (),
                include or (),
                metric,
                keep_amounts,
            )
        )
        if not (columns or labels_only or (labels_suffice and classes)):
            raise _no_features(measured, choice)
        unlabelled = roles.unlabelled(missing == "drop-rows", partial_truth=unknown_class is not None)
        key_name, keys = _row_key(table, 0 if cells else choice.identifier)
        if not keep_table:  # the text of a large file weighs several times its numbers
            table.columns.clear()
            pa.default_memory_pool().release_unused()
        if columns and metric == "dtw":
            unscaled, rows = build_series(measured, choice, columns, unlabelled, drop=missing == "drop-rows")
            X = unscaled
        elif columns:
            X, unscaled, rows, columns = build_matrix(
                measured, choice, columns, unlabelled, metric, missing, scale
            )
        else:
            X, unscaled, rows = None, None, np.flatnonzero(~unlabelled)
        if columns and metric == "haversine":
            X = unscaled = in_radians(X, measured, choice, rows, columns)
    pa.default_memory_pool().release_unused()
    record = Record(
        source=Path(source_name(path)).name,  # a report is handed on, so it names no folders
        format=table.format,
        rows_read=len(table),
        columns_read=len(table.names) + (len(measured.names) if cells else 0),
        rows_used=len(rows),
        features=[measured.names[j] for j in columns],
        left_out={measured.names[j]: reason for j, reason in sorted(choice.left_out.items())},
        notes=[*table.notes, *roles.notes, *choice.notes],
    )
    return Dataset(
        X=X,
        unscaled=unscaled,
        labels={name: as_labels(column, rows) for name, column in clusterings.items()}
        | ({} if soft is None else {"memberships": soft.iloc[rows].reset_index(drop=True)}),
        truth=as_classes(classes[0], rows, unknown_class) if classes else None,
        weights=None if weighing is None else weighing[rows],
        describe=of_rows(described, rows, len(table)),
        embedding=of_rows(drawn, rows, len(table)),
        metric=cells.metric if cells else None,
        categories={
            measured.names[j]: column.text()[rows] for j, column in sorted(choice.categories.items())
        },
        amounts={table.names[j]: values[rows] for j, values in sorted(choice.amounts.items())},
        rows=rows,
        inputs=tuple(map(input_path, roles.files)),
        record=record,
        row_key=(key_name, keys.take(rows)),
        table=table if keep_table else None,
    )


def _choose(
    table: RawTable,
    labellings: list[Categories],
    taken: dict[int, str],
    features: Names,
    exclude: Names,
    categorical: Names,
    include: Names,
    metric: str,
    keep_amounts: bool,
) -> tuple[Selection, list[int]]:
    """The choice of columns, and the positions of the features."""
    every = range(len(table.names))
    named = table.find(features, "features")
    left_out = dict.fromkeys(set(every).difference(named) if named else (), f"not in {spelled('features')}")
    left_out |= dict.fromkeys(table.find(exclude, "exclude"), spelled("exclude")) | taken
    columns = [j for j in named or every if j not in left_out]
    choice, codes = Selection(), table.find(categorical, "categorical")
    if table.matrix is None or codes:
        included = [include] if isinstance(include, str) else include
        chooser = Chooser(
            table, metric, {*named, *(j for name in included for j in table.matches(name))}, codes
        )
        unwanted = sorted(left_out.keys() - taken)
        choice = chooser.choose(columns, unwanted, labellings)
        chooser.keep_amounts(unwanted if keep_amounts else [])
        columns = list(choice.values)
    choice.left_out |= left_out
    return choice, columns


def _no_features(table: RawTable, choice: Selection) -> InputError:
    reasons = [f"{quoted(table.names[j])} ({why})" for j, why in sorted(choice.left_out.items())]
    return InputError(
        f"no column is left to use as a feature: {clauses(reasons, 6)}; "
        f"check {spelled('separator')}, or pass {spelled('features')}"
    )


def _row_key(table: RawTable, identifier: int | None) -> tuple[str, Cells]:
    if identifier is None:
        return table.unit, pa.array(table.lines)
    unnamed = not (table.header and table.header[identifier].strip())
    keys = as_text(table.cells(identifier)).take(np.arange(len(table)))  # a view would keep all cells alive
    return "id" if unnamed else table.names[identifier], keys
