"""The commands that hand back a clustering."""

from typing import Annotated, Any

import clustervet as cv
from clustervet.cli import options as opt
from clustervet.cli.options import Output, Source, Truth, with_groups
from clustervet.cli.values import parameters_of, split, whole_numbers
from clustervet.errors import InputError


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
    max_rows: Annotated[
        int | None,
        opt.method("--max-rows", "N", "Fit at most this many rows; 5,000 for most methods.", min=2),
    ] = None,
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
    result = cv.choose_k(
        table, algorithm, metric=job.metric, stability=stability, max_rows=max_rows, rng=seed, **settings
    )
    job.save_labels(result.labels)
    return job.finish(result, {"k": result.k})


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
