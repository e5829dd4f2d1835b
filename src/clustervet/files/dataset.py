"""What loading a file gives: the data, and the record of how they were read."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from clustervet.arrays import Array, Floats, Ints
from clustervet.display import counted, quoted_list
from clustervet.files.table import Cells, RawTable, tidy


@dataclass(frozen=True)
class Record:
    """How a file was read: how much there was, what was used, and what was left out and why."""

    source: str
    format: str
    rows_read: int
    columns_read: int
    rows_used: int
    features: list[str]
    left_out: dict[str, str]
    notes: list[str]

    def describe(self) -> list[str]:
        """The record in sentences."""
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            by_reason.setdefault(reason, []).append(name)
        left_out = "; ".join(f"{quoted_list(names, 8)} ({reason})" for reason, names in by_reason.items())
        return [
            f"Read {counted(self.rows_read, 'row')} and {counted(self.columns_read, 'column')} "
            f"from {self.source} ({self.format}).",
            f"Used {counted(self.rows_used, 'row')} and {counted(len(self.features), 'feature')}"
            + (f": {quoted_list(self.features, 8)}." if self.features else "."),
            *([f"Not features: {left_out}."] if left_out else []),
            *self.notes,
        ]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Dataset:
    """Features and labels from a file, row for row.

    Attributes
    ----------
    X : array, sparse matrix or DataFrame
        The features. A frame for the metrics that accept categories; None if labels sufficed.
    unscaled : array, sparse matrix or DataFrame
        The same rows and columns in the file's own units: `X` itself, if it was not scaled.
    labels : dict of arrays
        Each column of labels by its name.
    truth : array or None
        The known classes.
    weights : array or None
        Each row's weight.
    describe, embedding
        What describes the rows, and a picture of them, as `vet` takes them; or None.
    metric : str or None
        That of an AnnData's neighbour graph.
    categories, amounts : dict of arrays
        Columns that are not features: those of few distinct values as text, and measurements as floats.
    rows : array of int
        Where each row of `X` is among the rows read, from 0.
    inputs : tuple of Path
        The files read, which no output may replace.
    record : Record
    """

    X: Any = field(repr=False)
    unscaled: Any = field(repr=False)
    labels: dict[str, Array] = field(repr=False)
    truth: Array | None = field(repr=False)
    weights: Floats | None = field(repr=False)
    describe: Any = field(repr=False)
    embedding: Any = field(repr=False)
    metric: str | None
    categories: dict[str, Array] = field(repr=False)
    amounts: dict[str, Floats] = field(repr=False)
    rows: Ints = field(repr=False)
    inputs: tuple[Path, ...]
    record: Record
    row_key: tuple[str, Cells] = field(repr=False)  # an identifier's name and cells, or "line" and numbers
    table: RawTable | None = field(repr=False)

    @property
    def features(self) -> list[str]:
        return self.record.features

    def row_name(self, row: int) -> str:
        """How to find a row of `X` in the file: "customer_id 107", or "line 12"."""
        name, keys = self.row_key
        return f"{name} {tidy(str(keys[int(row)].as_py()))}"

    def row_names(self) -> list[str]:
        return [self.row_name(row) for row in range(len(self.rows))]
