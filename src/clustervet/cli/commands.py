"""The commands. Each names its options, and calls one analysis."""

from functools import partial
from typing import Annotated, Any

import typer

import clustervet as cv
from clustervet.cli import options as opt
from clustervet.cli.options import Output, Scoring, Source, Truth, with_groups
from clustervet.cli.values import clusterer_of, parameters_of, split, whole_numbers
from clustervet.errors import InputError

app = typer.Typer(
    help="Are the clusters real, how many are there, and which clustering is best? Start with: clustervet demo",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"clustervet {cv.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_version)] = False,
) -> None:
    pass


@app.command()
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


@app.command()
@with_groups
def merge(
    *,
    source: Source,
    labels: opt.Labels = None,
    labels_file: opt.LabelsFile = None,
    weights: opt.Weights = None,
    noise_label: opt.NoiseLabel = "-1",
    seed: opt.Seed = 0,
    plot: opt.Plot = None,
    save_labels: opt.SaveLabels = None,
    output: Output,
) -> int:
    """Join the clusters that no gap or thin region parts."""
    from clustervet.cli.job import Job

    if not (labels or labels_file):
        raise InputError("merge needs --labels; the command choose-k finds a clustering without them")
    job = Job(source, output, ["k", "steps"], plot, save_labels)
    data = job.read(labels=labels, labels_file=labels_file, weights=weights)
    result = cv.merge(
        job.space, job.one_labelling(), noise_label=noise_label or None, sample_weight=data.weights, rng=seed
    )
    job.save_labels(result.labels)
    return job.finish(result, {"k": result.k, "steps": len(result.steps)})


@app.command()
@with_groups
def score(
    *,
    source: Source,
    labels: opt.Labels = None,
    labels_file: opt.LabelsFile = None,
    memberships: opt.Memberships = None,
    truth: Truth,
    scoring: Scoring,
    seed: opt.Seed = 0,
    plot: opt.Plot = None,
    output: Output,
) -> int:
    """Compute the indices of a clustering, and nothing else. They are exact unless --tolerance is given."""
    from clustervet.cli.job import Job, index_names
    from clustervet.cli.scoring import scores_of

    if not (labels or labels_file or memberships):
        raise InputError("score needs --labels; the command report finds a clustering without them")
    job = Job(source, output, index_names("internal", "external"), plot)
    job.read(
        truth,
        labels=labels,
        labels_file=labels_file,
        memberships=memberships,
        weights=scoring.weights,
        labels_suffice=True,
    )
    compute = partial(scores_of, job, scoring, seed, job.one_labelling())
    scores = compute(job.indices(scoring.indices))
    gated = job.with_required(scores, compute)
    return job.finish(scores, {"coverage": scores.coverage, **gated}, gated.intervals)


@app.command()
@with_groups
def compare(
    *,
    source: Source,
    labels: Annotated[opt.Texts, opt.columns("--labels", "A,B", "Columns of labels, or files.")] = None,
    labels_file: opt.LabelsFile = None,
    truth: Truth,
    algorithm: Annotated[
        opt.Texts,
        opt.method("--algorithm", "NAME", "Such as kmeans, ward:k=4 or dbscan:eps=0.5. Repeatable."),
    ] = None,
    k: opt.K = None,
    indices: opt.Indices = None,
    noise_label: opt.NoiseLabel = "-1",
    seed: opt.Seed = 0,
    plot: opt.Plot = None,
    save_labels: opt.SaveLabels = None,
    output: Output,
) -> int:
    """Rank several clusterings: columns of labels, algorithms, or all those in a Cell Ranger folder."""
    from clustervet.cli.job import Job, index_names
    from clustervet.cli.scoring import candidates_of, scores_of

    job = Job(source, output, index_names("internal", "external"), plot, save_labels)
    data = job.read(truth, labels=labels, labels_file=labels_file, every_clustering=True)
    settings: dict[str, Any] = {"truth": data.truth, "indices": job.indices(indices), "metric": job.metric}
    result = cv.compare(
        job.space, candidates_of(data, algorithm, k), **settings, noise_label=noise_label or None, rng=seed
    )
    if result.best is None:
        raise InputError(result.reason)
    job.save_labels(result.labels[result.best])
    as_ranked = Scoring(noise_label=noise_label if result.best in data.labels else "-1")
    compute = partial(scores_of, job, as_ranked, seed, result.labels[result.best])
    gated = job.with_required(result.scores[result.best], compute)
    return job.finish(result, gated, gated.intervals)


@app.command("choose-k")
@with_groups
def choose_k(
    *,
    source: Source,
    algorithm: opt.Algorithm = None,
    k: Annotated[
        opt.Text,
        opt.method("--k", "2-10", "The numbers of clusters to allow: 2-10, or 2,4,8. Any by default.", "-k"),
    ] = None,
    param: Annotated[
        opt.Texts, opt.method("--param", "NAME=VALUE", "A parameter; eps=0.1,0.2,0.4 tries each. Repeatable.")
    ] = None,
    stability: Annotated[
        bool, opt.method("--stability", None, "Add the stability at each k (slower).")
    ] = False,
    seed: opt.Seed = 0,
    plot: opt.Plot = None,
    save_labels: opt.SaveLabels = None,
    output: Output,
) -> int:
    """Find the number of clusters: 1 if there is no evidence of groups. Without --algorithm, try several."""
    from clustervet.cli.job import Job
    from clustervet.inputs.preparation import Scaled

    job = Job(source, output, ["k"], plot, save_labels)
    settings: dict[str, Any] = parameters_of(algorithm, param) | ({"k": whole_numbers(k)} if k else {})
    data = job.read()
    table = Scaled(job.space, (data.unscaled, data.features))
    result = cv.choose_k(table, algorithm, metric=job.metric, stability=stability, rng=seed, **settings)
    job.save_labels(result.labels)
    return job.finish(result, {"k": result.k})


@app.command()
@with_groups
def tendency(*, source: Source, seed: opt.Seed = 0, plot: opt.Plot = None, output: Output) -> int:
    """Test whether the table holds separated groups at all."""
    from clustervet.cli.job import Job

    job = Job(source, output, ["pvalue", "hopkins"], plot)
    job.read()
    result = cv.tendency(job.space, rng=seed)
    return job.finish(result, {"pvalue": result.pvalue, "hopkins": result.hopkins})


@app.command()
@with_groups
def hierarchy(
    *,
    source: Source,
    truth: Truth,
    linkage: Annotated[
        opt.Texts, opt.method("--linkage", "A,B", "By default single, complete, average and ward.")
    ] = None,
    k: Annotated[
        int | None, opt.method("--k", "N", "Where --save-labels cuts the tree.", "-k", min=1)
    ] = None,
    support: Annotated[
        bool, opt.method("--support", None, "Grade the main branches, and find the cut that they support.")
    ] = False,
    seed: opt.Seed = 0,
    plot: opt.Plot = None,
    save_labels: opt.SaveLabels = None,
    output: Output,
) -> int:
    """Build trees, and say which linkage keeps the distances best."""
    from clustervet.cli.job import Job, index_names

    if (k is None) != (save_labels is None) and not (support and save_labels):
        raise InputError(
            "--k and --save-labels go together: the tree is cut into k clusters, which are saved; "
            "with --support, --save-labels alone saves the supported cut"
        )
    job = Job(source, output, index_names("tree") + ["k"] * support, plot, save_labels)
    data = job.read(truth)
    result = cv.hierarchy(job.space, split(linkage) or None, truth=data.truth, support=support, rng=seed)
    job.save_labels(result.cut(k) if k else result.labels)
    return job.finish(result, {**result, "k": result.k or 0})


@app.command()
def indices(
    names: Annotated[
        opt.Texts, typer.Argument(metavar="[NAME]...", help="Indices to explain in full.")
    ] = None,
    json: opt.Json = False,
) -> None:
    """List the indices, and how to read each."""
    from clustervet.cli.scoring import explain

    explain(names, json)


@app.command()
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
