"""The options that commands share, each declared once. A command takes a whole group as one parameter."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import partial, wraps
from typing import Annotated, Any

from typer import Argument, Option


def _option(panel: str, flag: str, value: str | None, text: str, *more: str, **settings: Any) -> Any:
    return Option(flag, *more, metavar=value, help=text, rich_help_panel=panel, **settings)


columns, distances, reading = (
    partial(_option, panel) for panel in ("Columns", "Distances", "Reading the file")
)
method, scoring, resampling, output = (
    partial(_option, panel) for panel in ("Clustering", "Scoring", "Resampling", "Output")
)
USUAL_METRIC = "usual"  # Euclidean, or that of an AnnData's neighbour graph
Text = str | None  # Typer does not look inside a `type` statement
Texts = list[str] | None

Labels = Annotated[
    Texts, columns("--labels", "COLUMN", "Each row's cluster: a column, or a file. -1 is noise.")
]
LabelsFile = Annotated[Text, columns("--labels-file", "FILE", "A second file, whose columns --labels names.")]
Weights = Annotated[Text, columns("--weights", "COLUMN", "Each row's weight, or count.", "--sample-weight")]
Memberships = Annotated[
    Texts, columns("--memberships", "A,B", "In place of --labels: each row's share in each cluster.")
]
Indices = Annotated[Texts, scoring("--indices", "A,B", "The indices to compute, or 'all'.")]
NoiseLabel = Annotated[str, scoring("--noise-label", "LABEL", "The label that marks noise; '' for none.")]
Seed = Annotated[int, scoring("--seed", "N", "Seeds all random work, so that runs repeat.", min=0)]
Json = Annotated[bool, output("--json", None, "Print one JSON document and nothing else.")]
Pages = Annotated[
    Texts, output("--output", "FILE", "Save the report as .html, .md or .json. Repeatable.", "-o")
]
Full = Annotated[bool, output("--full", None, "Print the whole report, and not only its first screen.")]
Plot = Annotated[Text, output("--plot", "FILE", "Save the plot as .png, .svg or .pdf.")]
SaveLabels = Annotated[Text, output("--save-labels", "FILE", "Save the table with a column of labels.")]
Algorithm = Annotated[
    Text,
    method(
        "--algorithm",
        "NAME",
        "kmeans, kmedoids, gmm, ward, average, complete, single, dbscan, hdbscan or leiden.",
    ),
]
K = Annotated[int | None, method("--k", "N", "The number of clusters.", "-k", min=1)]
Parameters = Annotated[Texts, method("--param", "NAME=VALUE", "A parameter, such as eps=0.5. Repeatable.")]


@dataclass(frozen=True)
class Source:
    """The table: `files.load` takes these under the same names, except the metric's own settings."""

    path: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="CSV, TSV (.gz too), Excel, Parquet, ARFF, SPSS, Stata, SAS, .npy, .npz, or - for standard input.",
        ),
    ]
    features: Annotated[Texts, columns("--features", "A,B", "The columns to use; a:d is a range.")] = None
    exclude: Annotated[Texts, columns("--exclude", "A,B", "Columns to leave out.")] = None
    categorical: Annotated[Texts, columns("--categorical", "A,B", "Columns whose numbers are codes.")] = None
    metric: Annotated[
        str,
        distances(
            "--metric",
            "NAME",
            "euclidean, cosine (text, embeddings), gower (mixed columns), manhattan, correlation, hamming, "
            "jaccard, haversine (places), dtw (time series), graph (edges), precomputed or a SciPy metric.",
            show_default="euclidean",
        ),
    ] = USUAL_METRIC
    column_weights: Annotated[Texts, distances("--column-weights", "A=2,B=0.5", "For --metric gower.")] = None
    band: Annotated[
        int | None, distances("--band", "N", "For --metric dtw: the most steps of warping.", min=0)
    ] = None
    scale: Annotated[
        Text,
        distances(
            "--scale",
            "HOW",
            "Put columns on one scale: standard, range, robust; or log or rank, for skewed amounts.",
        ),
    ] = None
    missing: Annotated[Text, distances("--missing", "HOW", "drop-rows, drop-columns or fill.")] = None
    sheet: Annotated[Text, reading("--sheet", "NAME", "The sheet of a workbook, by name or number.")] = None
    separator: Annotated[Text, reading("--separator", "MARK", "One character, tab or space.")] = None
    decimal: Annotated[Text, reading("--decimal", "MARK", "point or comma.")] = None
    encoding: Annotated[Text, reading("--encoding", "NAME", "Such as utf-8 or cp1252.")] = None
    header: Annotated[int | None, reading("--header", "LINE", "The header's line; 0 for none.", min=0)] = None
    skip_lines: Annotated[Text, reading("--skip-lines", "2,10-12", "Lines that are not data.")] = None


@dataclass(frozen=True)
class Truth:
    truth: Annotated[Text, columns("--truth", "COLUMN", "Each row's known class: a column, or a file.")] = (
        None
    )
    truth_file: Annotated[
        Text, columns("--truth-file", "FILE", "A second file, whose column --truth names.")
    ] = None
    unknown_class: Annotated[
        Text,
        columns("--unknown-class", "MARK", "Marks rows whose class is not known; '' for empty cells alone."),
    ] = None


@dataclass(frozen=True)
class Scoring:
    indices: Indices = None
    noise: Annotated[str, scoring("--noise", "HOW", "Noise rows: exclude, cluster or singletons.")] = (
        "exclude"
    )
    noise_label: NoiseLabel = "-1"
    weights: Weights = None
    tolerance: Annotated[
        float | None, scoring("--tolerance", "X", "On large tables, estimate the silhouette to within this.")
    ] = None


@dataclass(frozen=True)
class Resampling:
    n_resamples: Annotated[
        int | None, resampling("--n-resamples", "N", "How many times to draw or resample the data.", min=1)
    ] = None
    max_rows: Annotated[
        int | None,
        resampling("--max-rows", "N", "Of a larger table, use a random sample of this many rows.", min=2),
    ] = None

    @property
    def given(self) -> dict[str, Any]:
        """What is not given keeps the analysis's own default."""
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Output:
    json: Json = False
    require: Annotated[
        Texts, output("--require", "TEST", 'Exit 3 unless this holds: "silhouette>=0.5". Repeatable.')
    ] = None


def with_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """Show Typer the fields of each dataclass among `command`'s parameters, and gather them again."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in declared.items() if is_dataclass(p.annotation)
    }

    @wraps(command)
    def run(**values: Any) -> Any:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        return command(**values)

    flat = [
        part.replace(kind=part.KEYWORD_ONLY)
        for name, parameter in declared.items()
        for part in (inspect.signature(groups[name]).parameters.values() if name in groups else [parameter])
    ]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    return run
