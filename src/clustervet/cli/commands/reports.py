"""The commands that write a report."""

from typing import Annotated

import typer

from clustervet.cli import options as opt
from clustervet.cli.options import Output, Scoring, Source, Truth, with_groups
from clustervet.cli.values import clusterer_of, whole_numbers
from clustervet.errors import InputError


@with_groups
def report(
    *,
    source: Source,
    labels: opt.Labels = None,
    labels_file: opt.LabelsFile = None,
    memberships: opt.Memberships = None,
    truth: Truth,
    describe: Annotated[
        opt.Texts,
        opt.columns(
            "--describe", "A,B", "Columns of texts or measurements that describe the clusters, or a file."
        ),
    ] = None,
    describe_file: Annotated[
        opt.Text, opt.columns("--describe-file", "FILE", "A second file, whose columns --describe names.")
    ] = None,
    embedding: Annotated[
        opt.Texts,
        opt.columns("--embedding", "X,Y", "A picture to draw on, such as a UMAP: two columns, or a file."),
    ] = None,
    algorithm: opt.Algorithm = None,
    k: Annotated[
        opt.Text,
        opt.method("--k", "4-6", "How many clusters: one number, or a range for the best segments.", "-k"),
    ] = None,
    param: opt.Parameters = None,
    scoring: Scoring,
    seed: opt.Seed = 0,
    pages: opt.Pages = None,
    full: opt.Full = False,
    save_labels: opt.SaveLabels = None,
    output: Output,
) -> int:
    """Vet a clustering: a verdict, findings, and the evidence. Without --labels, find a clustering first."""
    from clustervet.cli.job import Job, index_names
    from clustervet.cli.reporting import FIGURES, run_report

    job = Job(source, output, [*index_names("internal", "external"), *FIGURES], labelled=save_labels)
    clusterer = clusterer_of(algorithm, param)
    beside = {"describe": describe, "describe_file": describe_file, "embedding": embedding}
    job.read(
        truth,
        labels=labels,
        labels_file=labels_file,
        memberships=memberships,
        weights=scoring.weights,
        keep_amounts=True,
        **beside,
    )
    return run_report(
        job, scoring, pages or [], full, clusterer=clusterer, k=whole_numbers(k) if k else None, rng=seed
    )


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


def demo(
    pages: opt.Pages = None,
    save_table: Annotated[opt.Text, opt.output("--save-table", "FILE", "Save the table, as CSV.")] = None,
    rows: Annotated[
        int, typer.Option("--rows", metavar="N", help="How many customers.", min=50, max=10**6)
    ] = 600,
    seed: opt.Seed = 0,
    full: opt.Full = False,
    json: opt.Json = False,
) -> int:
    """Vet a made-up table of customers. It needs no file."""
    from clustervet.cli.reporting import run_demo

    return run_demo(rows, seed, save_table, pages or [], full, json)
