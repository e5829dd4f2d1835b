"""The commands about indices."""

from functools import partial
from typing import Annotated, Any

import typer

import clustervet as cv
from clustervet.cli import options as opt
from clustervet.cli.options import Output, Scoring, Source, Truth, with_groups
from clustervet.errors import InputError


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
    rank_by: Annotated[
        opt.Text, opt.scoring("--rank-by", "INDEX", "Rank by this index, such as silhouette.")
    ] = None,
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
    settings |= {"rank_by": rank_by, "noise_label": noise_label or None}
    result = cv.compare(job.space, candidates_of(data, algorithm, k), **settings, rng=seed)
    if result.best is None:
        raise InputError(result.reason)
    job.save_labels(result.labels[result.best])
    as_ranked = Scoring(noise_label=noise_label if result.best in data.labels else "-1")
    compute = partial(scores_of, job, as_ranked, seed, result.labels[result.best])
    gated = job.with_required(result.scores[result.best], compute)
    return job.finish(result, gated, gated.intervals)


def indices(
    names: Annotated[
        opt.Texts, typer.Argument(metavar="[NAME]...", help="Indices to explain in full.")
    ] = None,
    json: opt.Json = False,
) -> None:
    """List the indices, and how to read each."""
    from clustervet.cli.scoring import explain

    explain(names, json)
