"""The commands that set the data, or a clustering, against chance."""

import math
from typing import Annotated, Any

import clustervet as cv
from clustervet.cli import options as opt
from clustervet.cli.options import Output, Resampling, Source, Truth, with_groups
from clustervet.cli.values import bounds_of, clusterer_of, split
from clustervet.errors import InputError


@with_groups
def tendency(*, source: Source, seed: opt.Seed = 0, plot: opt.Plot = None, output: Output) -> int:
    """Test whether the table holds separated groups at all."""
    from clustervet.cli.job import Job

    job = Job(source, output, ["pvalue", "hopkins"], plot)
    job.read()
    result = cv.tendency(job.space, rng=seed)
    return job.finish(result, {"pvalue": result.pvalue, "hopkins": result.hopkins})


@with_groups
def separation(
    *,
    source: Source,
    labels: opt.Labels = None,
    labels_file: opt.LabelsFile = None,
    noise_label: opt.NoiseLabel = "-1",
    seed: opt.Seed = 0,
    plot: opt.Plot = None,
    output: Output,
) -> int:
    """Grade the boundary of each cluster, and test each for separated groups inside it."""
    from clustervet.cli.job import Job

    if not (labels or labels_file):
        raise InputError("separation needs --labels; the command tendency tests for groups without them")
    job = Job(source, output, ["support", "joined", "lumped"], plot)
    job.read(labels=labels, labels_file=labels_file)
    result = cv.separation(job.space, job.one_labelling(), noise_label=noise_label or None, rng=seed)
    clusters = result.clusters
    if all(answer is None for answer in clusters["separated"]):
        return job.finish_untested(result, "no boundary could be tested")
    lumped = int(clusters["lumped"].sum())
    return job.finish(result, {"support": result.support, "joined": len(result.joined), "lumped": lumped})


@with_groups
def significance(
    *,
    source: Source,
    labels: opt.Labels = None,
    labels_file: opt.LabelsFile = None,
    truth: Truth,
    algorithm: opt.Algorithm = None,
    k: opt.K = None,
    param: opt.Parameters = None,
    index: Annotated[
        opt.Text, opt.scoring("--index", "NAME", "The index to test. By default, one that suits the metric.")
    ] = None,
    null: Annotated[
        opt.Texts,
        opt.resampling(
            "--null",
            "A,B",
            "The data without groups to beat: uniform, pca, flat, gaussian, copula or shuffle.",
            show_default="safe",
        ),
    ] = None,
    bounds: Annotated[
        opt.Text, opt.resampling("--bounds", "LOW,HIGH", "The uniform null's box, after any --scale.")
    ] = None,
    resampling: Resampling,
    seed: opt.Seed = 0,
    plot: opt.Plot = None,
    output: Output,
) -> int:
    """Test whether an algorithm scores better than on data without groups, or labels match classes beyond chance."""
    from clustervet.cli.job import Job

    has_labels, has_truth = bool(labels or labels_file), bool(truth.truth or truth.truth_file)
    if has_labels == bool(algorithm) or (has_labels and not has_truth):
        raise InputError(
            "significance needs either --algorithm, which it fits again on data without groups, or --labels with "
            "--truth; the command separation tests labels alone"
        )
    if has_truth and (null or bounds):
        raise InputError(
            "with --truth the null is shuffled labels; leave out --null and --bounds, or --truth"
        )
    job = Job(source, output, ["significant", "pvalue", "statistic", "effect_size"], plot)
    clusterer, nulls = _refitted(algorithm, k, param), split(null)
    settings: dict[str, Any] = resampling.given | {"bounds": bounds_of(bounds) if bounds else None}
    if nulls:
        settings["null"] = nulls[0] if len(nulls) == 1 else nulls
    data = job.read(truth, labels=labels, labels_file=labels_file, labels_only=has_labels)
    result = cv.significance(
        None if has_labels else job.space,
        job.one_labelling() if has_labels else clusterer,
        index=index,
        truth=data.truth,
        rng=seed,
        **settings,
    )
    if math.isnan(result.pvalue):
        return job.finish_untested(result, f"the {result.index} is undefined")
    return job.finish(result, {name: getattr(result, name) for name in job.figures})


@with_groups
def stability(
    *,
    source: Source,
    labels: opt.Labels = None,
    labels_file: opt.LabelsFile = None,
    algorithm: opt.Algorithm = None,
    k: opt.K = None,
    param: opt.Parameters = None,
    noise_label: opt.NoiseLabel = "-1",
    resampling: Resampling,
    seed: opt.Seed = 0,
    plot: opt.Plot = None,
    save_labels: opt.SaveLabels = None,
    output: Output,
) -> int:
    """Fit an algorithm again on resampled rows, and say which clusters come back: its own, or those of --labels."""
    from clustervet.cli.job import Job

    if not algorithm:
        raise InputError("stability needs --algorithm, which it fits again on resampled rows")
    overall = ["stable", "pvalue", "adjusted_rand", "prediction_strength", "mean_confidence"]
    job = Job(source, output, [*overall, "min_jaccard"], plot, save_labels)
    clusterer = _refitted(algorithm, k, param, needs_k=not (labels or labels_file))
    job.read(labels=labels, labels_file=labels_file)
    result = cv.stability(
        job.space,
        clusterer,
        labels=job.one_labelling(),
        noise_label=noise_label or None,
        rng=seed,
        **resampling.given,
    )
    job.save_labels(result.labels, confidence=result.confidence.round(3))
    if len(result.clusters) < 2:
        return job.finish_untested(result, "there are fewer than two clusters")
    figures = {name: getattr(result, name) for name in overall}
    return job.finish(result, figures | {"min_jaccard": float(result.clusters["jaccard"].min())})


def _refitted(algorithm: str | None, k: int | None, param: opt.Texts, needs_k: bool = True) -> Any:
    """The clusterer that the options name, if any; checked before the file is read."""
    from clustervet.clusterers import as_clusterer

    if not (named := clusterer_of(algorithm, param)):
        if k:
            raise InputError("--k needs --algorithm, whose number of clusters it sets")
        return None
    clusterer = as_clusterer(named, **{"k": k} if k else {})
    if needs_k and clusterer.lacks_k:
        raise InputError(f"--algorithm {algorithm} needs the number of clusters; add --k")
    return clusterer
