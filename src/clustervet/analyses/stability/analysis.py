"""Stability under resampling, each figure beside its baseline."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.analyses.stability.baseline import Baseline, baseline
from clustervet.analyses.stability.refits import Recovery, mean_of, refit
from clustervet.analyses.subsample import rows_to_refit, sample_note, simulated_pvalue, successes
from clustervet.arrays import Array, Floats, Ints, Seed
from clustervet.clusterers import Clusterer, as_clusterer, is_clusterer, through_pipeline
from clustervet.display import HIDDEN, Result, Table, as_text
from clustervet.errors import InputError
from clustervet.evidence import LEVEL
from clustervet.geometry import completed
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.partition import Partition, as_partition
from clustervet.inputs.settings import as_generator, check_count
from clustervet.runtime.replicates import replicates
from clustervet.spaces import Metric, Space, as_space, features_beside

if TYPE_CHECKING:
    import pandas as pd

RECOVERED, DISSOLVED = 0.75, 0.5  # Hennig's (2007) marks on the Jaccard scale
_FEWEST_ROWS = 8


@dataclass(frozen=True, repr=False, eq=False)
class Stability(Result):
    """How well a clustering is recovered when the clusterer is fitted again on resampled rows.

    Each figure whose name starts with `null_` is the baseline of another: what the same clusterer achieves on
    data with no groups. The figures are NaN if there are fewer than two clusters.

    Attributes
    ----------
    clusterer : str
        The clusterer that was refitted, with its parameters.
    clusters : Table
        One row for each `cluster`, with its `size` and these columns:

        - `jaccard` is its mean Jaccard overlap with its best match in a refit, and `dissolved` is the share
          of the refits in which that overlap was 0.5 or less.
        - `held_out` is the same overlap on rows that the refit did not see.
        - `null_jaccard` and `null_held_out` are their baselines.
        - `confidence` is the mean confidence of its rows.
        - `stable` says whether `jaccard` is 0.75 or more and `held_out` beats its baseline at the 5% level.
    adjusted_rand, null_adjusted_rand : float
        The mean adjusted Rand index between a refit and the clustering.
    prediction_strength, null_prediction_strength : float
        The mean prediction strength. In the worst cluster of one half of the rows, it is the share of pairs
        that the other half's clusters also put together.
    confidence : ndarray of shape (n_rows,)
        For each row, the share of the refits that kept it in its cluster. It is NaN for noise and for rows
        that were not sampled.
    mean_confidence, null_confidence : float
        The mean of `confidence`.
    labels : ndarray of shape (n_rows,)
        The clustering whose recovery was measured.
    pvalue : float
        The p-value of `prediction_strength` against the baseline's tables, of which there are 19, or more for
        small data.
    stable : bool
        Whether `pvalue` is 0.05 or less and the clusters' mean `jaccard` is 0.75 or more.
    n_resamples : int
        The number of refits.
    failed : int
        How many refits and baseline tables raised an error and were left out.
    rows, total_rows : int
        The number of rows that were sampled for the analysis, and the number in the data.
    verdict : str
        The answer in words.
    notes : tuple of str
        Remarks on what was done to the input, and on what limits the answer.
    """

    clusterer: str
    clusters: Table
    adjusted_rand: float
    null_adjusted_rand: float
    prediction_strength: float
    null_prediction_strength: float
    mean_confidence: float
    null_confidence: float
    pvalue: float
    stable: bool
    verdict: str
    notes: tuple[str, ...]
    n_resamples: int
    failed: int
    rows: int
    total_rows: int
    confidence: Floats = field(metadata=HIDDEN)
    labels: Array = field(metadata=HIDDEN)

    def to_frame(self) -> "pd.DataFrame":
        """Return `clusters` as a pandas frame.

        Returns
        -------
        DataFrame
            One row for each cluster.
        """
        return self.clusters.to_frame()

    def sections(self) -> list[str | Table]:
        if math.isnan(self.adjusted_rand):
            return [self.verdict, *self.notes]
        figures = {
            "figure": ["adjusted_rand", "prediction_strength", "confidence"],
            "these data": [self.adjusted_rand, self.prediction_strength, self.mean_confidence],
            "no groups": [self.null_adjusted_rand, self.null_prediction_strength, self.null_confidence],
        }
        return [self.verdict, Table(figures, "Stability"), self.clusters, *self.notes]


@takes_anndata
def stability(
    X: Any,
    clusterer: Any,
    *,
    labels: Any = None,
    n_resamples: int = 50,
    rng: Seed = 0,
    metric: Metric = "euclidean",
    max_rows: int | None = 2000,
    noise_label: Any = -1,
    **params: Any,
) -> Stability:
    """Test whether a clusterer finds the same clusters again in resampled rows.

    An algorithm can cut one elongated cloud in the same place every time, so each figure is set beside a
    baseline from data with no groups. Even so, stable clusters need not be separated ones, as the slices of
    an arc show.

    Parameters
    ----------
    X : array-like, frame, sparse matrix or AnnData
        The data, with one row for each observation, as for `evaluate`.
    clusterer : str, estimator or callable
        A name such as "kmeans" or "dbscan:eps=0.5", a scikit-learn estimator or pipeline, or a function from
        rows to labels.
    labels : array-like or str, optional
        The clustering to recover, or the name of the column that holds it. A named clusterer takes its k from
        it. The default is the clusterer's own result.
    n_resamples : int, default=50
        The number of refits. Each clusters 80% of the rows, and also two halves for the prediction strength.
    rng : int, Generator or None, default=0
        The seed for the resampling, the baseline and the clusterer.
    metric : str, Gower, DTW or callable, default="euclidean"
        How the distance between two rows is measured, as for `evaluate`.
    max_rows : int or None, default=2000
        Larger data are analysed on a random sample of this many rows, or of more if a density-based clusterer
        needs them. None uses all rows.
    noise_label : label or None, default=-1
        The label of the rows that are in no cluster of `labels`, or None if no label means that.
    **params
        The parameters of the clusterer, such as `k=3`.

    Returns
    -------
    Stability
        Whether the clustering is `stable`, with figures for each cluster and each row.

    See Also
    --------
    separation : Test whether the clusters are separated.
    significance : Test an index against data with no groups.

    References
    ----------
    .. [1] Hennig (2007). Cluster-wise assessment of cluster stability.
    .. [2] Tibshirani and Walther (2005). Cluster validation by prediction strength.

    Examples
    --------
    Refits of one long cloud agree well, but no better than the baseline does.

    >>> import numpy as np, clustervet as cv
    >>> X = np.random.default_rng(0).normal(size=(200, 2)) * [5, 1]
    >>> result = cv.stability(X, "kmeans", k=2)
    >>> result.adjusted_rand > 0.8, result.stable
    (True, False)
    """
    if not is_clusterer(clusterer):
        raise InputError('stability needs a clusterer to refit, as in stability(X, "kmeans", labels=labels).')
    count, rng = check_count("n_resamples", n_resamples), as_generator(rng)
    X, (labels,), left_out = features_beside(X, metric, labels=labels)
    X, clusterer, _, steps = through_pipeline(X, clusterer, metric, params)
    whole = as_space(X, metric)
    if not whole.has_distances:
        raise InputError(
            "stability needs distances between rows, and a graph has only edges. Use significance, which sets "
            "its communities against those of random graphs."
        )
    method = as_clusterer(clusterer, **params).for_data(whole, X)
    given = None if labels is None else as_partition(labels, whole.n, noise_label=noise_label)
    rows = rows_to_refit(whole, method, max_rows, rng, given.codes if given else None)
    if len(rows) < _FEWEST_ROWS:
        raise InputError(f"Stability needs {_FEWEST_ROWS} rows or more to resample; there are {len(rows)}.")
    partition = given or as_partition(_fitted(whole, rows, method, rng))
    if method.lacks_k:
        method = method.with_params(k=max(partition.k, 1))

    space, codes, k, notes = (
        whole.subset(rows),
        partition.codes[rows],
        partition.k,
        sample_note(len(rows), whole.n, "stability"),
    )
    if k < 2:
        unknown = np.full(1, math.nan)
        refits = [
            Recovery(unknown.repeat(k), unknown.repeat(k), unknown.repeat(len(rows)), math.nan, math.nan)
        ] * count
        null = Baseline(np.full((1, k), math.nan), np.full((1, k), math.nan), unknown, unknown, unknown, 0)
    else:
        refits = successes(replicates(partial(refit, space, codes, k, method), count, rng), "refits", notes)
        null = baseline(space, np.bincount(codes[codes >= 0], minlength=k), method, rng, notes)
    mean, confidence = Recovery.mean(refits), np.full(whole.n, math.nan)
    confidence[rows] = mean.confidence
    clusters = _clusters(partition, refits, mean._replace(confidence=confidence), null)
    pvalue = simulated_pvalue(mean.prediction_strength, null.prediction_strength) if k > 1 else math.nan
    stable = pvalue <= LEVEL and bool(mean_of(mean.jaccard) >= RECOVERED)
    return Stability(
        clusterer=str(method),
        clusters=clusters,
        adjusted_rand=mean.adjusted_rand,
        null_adjusted_rand=float(null.adjusted_rand.mean()),
        prediction_strength=mean.prediction_strength,
        null_prediction_strength=float(null.prediction_strength.mean()),
        mean_confidence=float(mean_of(mean.confidence)),
        null_confidence=float(null.confidence.mean()),
        pvalue=pvalue,
        stable=stable,
        verdict=_verdict(clusters, mean, null, pvalue, stable),
        notes=(*left_out, *steps, *partition.notes, *notes),
        n_resamples=count,
        failed=count - len(refits) + null.failed,
        rows=space.n,
        total_rows=whole.n,
        confidence=confidence,
        labels=partition.codes if labels is None else partition.names_of(partition.codes),
    )


def _fitted(whole: Space, rows: Ints, method: Clusterer, rng: np.random.Generator) -> Ints:
    """The labels of the sample, noise included, propagated to the other rows by their nearest neighbour."""
    shifted = np.full(whole.n, -1)
    shifted[rows] = method.labels(whole.subset(rows), rng) + 1
    return completed(whole, shifted) - 1


def _clusters(partition: Partition, refits: list[Recovery], mean: Recovery, null: Baseline) -> Table:
    jaccards = np.array([one.jaccard for one in refits])
    beats = [simulated_pvalue(*pair) <= LEVEL for pair in zip(mean.held_out, null.held_out.T, strict=True)]
    columns = {
        "cluster": partition.names,
        "size": partition.sizes,
        "jaccard": mean.jaccard,
        "null_jaccard": mean_of(null.jaccard),
        "dissolved": mean_of(np.where(np.isnan(jaccards), np.nan, jaccards <= DISSOLVED)),
        "held_out": mean.held_out,
        "null_held_out": mean_of(null.held_out),
        "confidence": [float(mean_of(mean.confidence[partition.members(c)])) for c in range(partition.k)],
        "stable": (mean.jaccard >= RECOVERED) & ~np.isnan(mean.held_out) & np.array(beats, bool),
    }
    return Table(columns, "Clusters")


def _verdict(clusters: Table, mean: Recovery, null: Baseline, pvalue: float, stable: bool) -> str:
    if len(clusters) < 2:
        return "Stability is undefined: there are fewer than two clusters."
    figures = (
        f"prediction strength {mean.prediction_strength:.2f} against {null.prediction_strength.mean():.2f}"
    )
    if stable:
        overall = f"More stable than on data with no groups ({figures})."
    elif pvalue <= LEVEL:
        overall = f"Not stable, though more so than on data with no groups ({figures})."
    else:
        overall = f"No evidence of more stability than on data with no groups ({figures})."
    weak = clusters["cluster"][clusters["jaccard"] < RECOVERED].tolist()
    if not weak:
        return overall
    named = ": " + ", ".join(map(as_text, weak)) if len(weak) <= 10 else ""
    return f"{overall} Refits do not recover {len(weak)} of the {len(clusters)} clusters{named}."
