"""The command that reads two tables."""

from typing import Annotated

import typer

from clustervet.cli import options as opt
from clustervet.cli.commands import app
from clustervet.cli.options import Output, Source, with_groups
from clustervet.errors import InputError


@app.command()
@with_groups
def recheck(
    *,
    source: Source,
    new: Annotated[str, typer.Argument(metavar="NEW", help="The new rows, with FILE's features by name.")],
    labels: opt.Labels = None,
    labels_file: opt.LabelsFile = None,
    new_labels: Annotated[
        opt.Text,
        opt.columns("--new-labels", "COLUMN", "Clusters of NEW, to match with the old: a column, or a file."),
    ] = None,
    noise_label: opt.NoiseLabel = "-1",
    seed: opt.Seed = 0,
    pages: opt.Pages = None,
    plot: opt.Plot = None,
    save_labels: opt.SaveLabels = None,
    output: Output,
) -> int:
    """Does the clustering of FILE still hold on the rows of NEW? Labels them too. Gate with --require holds."""
    from clustervet.cli.rechecking import run_recheck

    if not (labels or labels_file):
        raise InputError("recheck needs --labels, the old rows' clusters; report --save-labels finds some")
    if source.metric.lower() in ("precomputed", "graph"):
        raise InputError(
            f"--metric {source.metric} gives no distances from the new rows to the old; give both files' features"
        )
    roles = {"labels": labels, "labels_file": labels_file}
    settings = {"rng": seed, "noise_label": noise_label or None}
    return run_recheck(source, roles, new, new_labels, output, pages or [], plot, save_labels, **settings)
