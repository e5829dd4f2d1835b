"""The verdict on each cluster."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.analyses.separation.pairs import FEWEST_ROWS, gap_between, valleys_between
from clustervet.analyses.separation.sample import Sample, sample_clusters
from clustervet.analyses.subsample import LEVEL
from clustervet.analyses.tendency.search import SEARCHES, SMALLEST_PVALUE, findings, strongest
from clustervet.arrays import Floats, Ints, Seed
from clustervet.display import Result, Table, as_text
from clustervet.inputs.partition import Partition, as_partition
from clustervet.inputs.rows import check_aligned
from clustervet.inputs.settings import as_generator
from clustervet.spaces import Metric, as_space

if TYPE_CHECKING:
    import pandas as pd

ENOUGH = 1e-3  # a pair's searches stop at this p-value
ALLOWANCE = 800  # thorough searches in all, for the pairs that show no gap at once
JOINED_ROWS = 20  # with fewer on either side, a missing valley says little
SEARCHED_CLUSTERS = 12
SEARCHED_ROWS = 4000  # shared among them
NAMED = 5


@dataclass(frozen=True, repr=False, eq=False)
class Separation(Result):
    """Whether each cluster is one group, apart from the others.

    Attributes
    ----------
    clusters : Table
        `cluster` and `size`; its least separated `neighbour`, and the `pvalue` of a valley between them;
        `separated`, if that is 0.05 or less; `hidden_pvalue`, of separated groups inside it, corrected for
        the number of clusters searched; and `hides_groups`. NaN and None mean that it was not tested.
    joined : Table
        The pairs (`first`, `second`, `pvalue`) that show no valley though both have 20 rows or more.
    verdict : str
    rows, total_rows : int
        How many rows were sampled, of how many in clusters.
    notes : tuple of str
        What limits the answer.
    """

    clusters: Table
    joined: Table
    verdict: str
    coverage: float
    rows: int
    total_rows: int
    notes: tuple[str, ...]

    def to_frame(self) -> "pd.DataFrame":
        """One row for each cluster."""
        return self.clusters.to_frame()

    def sections(self) -> list[str | Table]:
        return [self.verdict, self.clusters, *self.notes]


def separation(
    X: Any, labels: Any, *, metric: Metric = "euclidean", rng: Seed = None, noise_label: Any = -1
) -> Separation:
    """Test each cluster for a valley between it and each neighbour, and for separated groups inside it.

    Only the labels are used, so they may come from any clusterer. Noise rows are left out. The arguments are
    those of `evaluate`.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[:100] += 8
    >>> labels = np.where(np.arange(300) < 100, "far", np.where(X[:, 0] < 0, "left", "right"))
    >>> cv.separation(X, labels, rng=0).verdict
    '1 of 3 clusters is separated from its neighbours. No valley shows between left and right.'
    """
    check_aligned(X=X, labels=labels)
    space, rng = as_space(X, metric), as_generator(rng)
    partition = as_partition(labels, space.n, noise_label=noise_label)
    neighbours, (pvalues, hidden) = np.full(partition.k, -1), np.full((2, partition.k), math.nan)
    sizes, rows = partition.sizes, 0
    if partition.k:
        sample = sample_clusters(space, partition, rng)
        neighbours, pvalues = _weakest_borders(sample, rng)
        hidden, sizes, rows = _hidden_groups(sample, rng), sample.sizes, sample.rows
    columns = {
        "cluster": partition.names,
        "size": partition.sizes,
        "separated": _answers(pvalues),
        "neighbour": partition.names_of(neighbours),
        "pvalue": pvalues,
        "hides_groups": _answers(hidden),
        "hidden_pvalue": hidden,
    }
    joined = _joined(partition, sizes, neighbours, pvalues)
    return Separation(
        clusters=Table(columns, "Separation", labels=("neighbour",)),
        joined=joined,
        verdict=_verdict(partition, pvalues, hidden, joined),
        coverage=partition.coverage,
        rows=rows,
        total_rows=int(partition.sizes.sum()),
        notes=_notes(partition, sizes, rows, pvalues, hidden),
    )


def _answers(pvalues: Floats) -> list[bool | None]:
    return [None if math.isnan(p) else p <= LEVEL for p in pvalues.tolist()]


def _weakest_borders(sample: Sample, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Each cluster's least separated neighbour, and their p-value. Every border must pass, so none is corrected."""
    neighbours, pvalues = np.full(len(sample.sizes), -1), np.full(len(sample.sizes), math.nan)
    tested = np.flatnonzero(sample.sizes >= FEWEST_ROWS)
    if len(tested) < 2:
        return neighbours, pvalues
    tested = tested[np.argsort(-sample.sizes[tested] / sample.rates[tested], kind="stable")]
    borders = _Borders(sample, rng)
    for cluster, around in zip(tested.tolist(), sample.surroundings(tested), strict=True):
        for other in sample.neighbours(cluster, around):
            pvalue = borders.pvalue(cluster, other, around)
            if not pvalue <= pvalues[cluster]:
                neighbours[cluster], pvalues[cluster] = other, pvalue
            if not pvalue <= LEVEL:
                break
    return neighbours, pvalues


class _Borders:
    """The p-value of each pair, found once. It is NaN for an unclear pair once the allowance is spent."""

    def __init__(self, sample: Sample, rng: np.random.Generator) -> None:
        self.sample, self.rng, self.allowance = sample, rng, ALLOWANCE
        self.known: dict[frozenset[int], float] = {}

    def pvalue(self, first: int, second: int, around: Ints) -> float:
        if (pair := frozenset((first, second))) not in self.known:
            self.known[pair] = max(self._test(first, second, around), SMALLEST_PVALUE)
        return self.known[pair]

    def _test(self, first: int, second: int, around: Ints) -> float:
        pvalue = min(1.0, 2 * math.exp(-gap_between(self.sample, first, second)))
        if pvalue <= ENOUGH or self.allowance <= 0:
            return pvalue if pvalue <= LEVEL else math.nan
        clusters = np.r_[first, second, around[around != second]]
        for evidence in valleys_between(self.sample, clusters, self.rng):
            self.allowance -= 1
            pvalue = min(pvalue, SEARCHES * math.exp(-evidence))
            if pvalue <= ENOUGH:
                break
        return pvalue


def _hidden_groups(sample: Sample, rng: np.random.Generator) -> Floats:
    """The test for groups inside each of the widest clusters: one that holds two groups spans their gap."""
    pvalues = np.full(len(sample.sizes), math.nan)
    searched = np.flatnonzero(sample.sizes >= 2 * FEWEST_ROWS)
    if len(searched) > SEARCHED_CLUSTERS:
        widths = [sample.points[sample.members[c]].var(axis=0).sum() for c in searched.tolist()]
        searched = searched[np.argsort(widths)[-SEARCHED_CLUSTERS:]]
    for c in searched.tolist():
        rows = sample.members[c][: SEARCHED_ROWS // len(searched)]
        found = findings(sample.table.subset(rows), rng, cloud_rows=SEARCHED_ROWS // 2 // len(searched))
        pvalues[c] = min(1.0, strongest(found).pvalue * len(searched))
    return pvalues


def _joined(partition: Partition, sizes: Ints, neighbours: Ints, pvalues: Floats) -> Table:
    weak = np.flatnonzero((pvalues > LEVEL) & (np.minimum(sizes, sizes[neighbours]) >= JOINED_ROWS))
    pairs, at = np.unique(np.sort(np.column_stack([weak, neighbours[weak]])), axis=0, return_index=True)
    first, second = partition.names[pairs.T]
    columns = {"first": first, "second": second, "pvalue": pvalues[weak[at]]}
    return Table(columns, "Pairs with no valley", labels=("second",))


def _listed(items: list[str]) -> str:
    return "; ".join(items[:NAMED]) + (f"; and {len(items) - NAMED:,} more" if len(items) > NAMED else "")


def _verdict(partition: Partition, pvalues: Floats, hidden: Floats, joined: Table) -> str:
    tested, apart = int(np.isfinite(pvalues).sum()), int((pvalues <= LEVEL).sum())
    counted = f"{apart:,} of {tested:,} {'' if tested == partition.k else 'tested '}clusters"
    sentences = [
        f"{counted} {'is separated from its' if apart == 1 else 'are separated from their'} neighbours."
        if tested
        else f"Separation was not tested: it takes two clusters of {FEWEST_ROWS} or more distinct rows."
    ]
    if len(joined):
        pairs = [
            f"{as_text(a)} and {as_text(b)}" for a, b in zip(joined["first"], joined["second"], strict=True)
        ]
        sentences.append(f"No valley shows between {_listed(pairs)}.")
    if hiding := [as_text(name) for name in partition.names[hidden <= LEVEL]]:
        sentences.append(f"Separated groups lie inside cluster{'s' * (len(hiding) > 1)} {_listed(hiding)}.")
    return " ".join(sentences)


def _notes(partition: Partition, sizes: Ints, rows: int, pvalues: Floats, hidden: Floats) -> tuple[str, ...]:
    total, small = partition.sizes.sum(), int((sizes < FEWEST_ROWS).sum())
    skipped = int(np.isnan(pvalues).sum()) - small if partition.k - small > 1 else 0
    notes = {
        f"Tested on a sample of {rows:,} of the {total:,} rows in clusters.": rows < total,
        f"Noise, {1 - partition.coverage:.1%} of the rows, is left out.": partition.coverage < 1,
        f"Not tested, with fewer than {FEWEST_ROWS} distinct rows: {small:,} of the clusters.": small > 0,
        f"Of the smaller clusters, {skipped:,} show no plain gap and were not tested further.": skipped > 0,
        f"Only the {SEARCHED_CLUSTERS} widest clusters were searched for hidden groups.": (
            np.isnan(hidden[sizes >= 2 * FEWEST_ROWS]).any()
        ),
    }
    return tuple(note for note, applies in notes.items() if applies)
