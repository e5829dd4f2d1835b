"""The verdict on each cluster."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.arrays import Array, Floats, Ints, Seed
from clustervet.clusterers import Pool
from clustervet.display import Result, Table, clauses, counted, listed, percent
from clustervet.evidence import LEVEL, Assessment, Grade, Judge, settled, subgroups
from clustervet.geometry import Geometry, rows_to_see
from clustervet.geometry.geometry import STANDARDISED
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.partition import Partition, as_partition
from clustervet.inputs.settings import as_generator
from clustervet.spaces import Metric, as_space, features_beside

if TYPE_CHECKING:
    import pandas as pd

_NAMED = 5


@dataclass(frozen=True, repr=False, eq=False)
class Separation(Result):
    """Whether each cluster is one group that is separated from the others.

    A boundary is graded "gap" if it is nearly empty, "touching" if the density clearly dips there, "arbitrary
    cut" if it is like a cut through one group, and "too few rows" if that cannot be told.

    Attributes
    ----------
    clusters : Table
        One row for each `cluster`, with its `size` and the columns below. NaN and None mean that a test was
        not made.

        - `grade` is that of its weakest boundary, and `separated` says whether that is "gap" or "touching".
        - `neighbour` is the cluster across that boundary, and `pvalue` is the boundary's p-value.
        - `hidden_pvalue` tests for separated groups inside the cluster, and is corrected for the number of
          clusters. `hides_groups` says whether it is 0.05 or less, and `lumped` whether an empty gap
          separates those groups.
    boundaries : Table
        One row for each boundary that was measured, with its `first` and `second` cluster, its `grade`, the
        `log_odds` that it is real, and its `pvalue`.
    joined : Table
        The boundaries that are arbitrary cuts, with the columns `first`, `second` and `pvalue`.
    support : float
        The share of all rows that are in separated clusters.
    verdict : str
        The answer in words.
    coverage : float
        The share of the rows that are not noise.
    rows, total_rows : int
        The number of rows that were sampled for the analysis, and the number in the data.
    notes : tuple of str
        Remarks on what was done to the input, and on what limits the answer.
    """

    clusters: Table
    boundaries: Table
    joined: Table
    support: float
    verdict: str
    coverage: float
    rows: int
    total_rows: int
    notes: tuple[str, ...]

    def to_frame(self) -> "pd.DataFrame":
        """Return `clusters` as a pandas frame.

        Returns
        -------
        DataFrame
            One row for each cluster.
        """
        return self.clusters.to_frame()

    def sections(self) -> list[str | Table]:
        return [self.verdict, self.clusters, *self.notes]


@takes_anndata
def separation(
    X: Any, labels: Any, *, metric: Metric = "euclidean", rng: Seed = 0, noise_label: Any = -1
) -> Separation:
    """Test whether each cluster is separated from its neighbours, and whether it hides several groups.

    Two clusters are separated if the density of the data dips between them. Only the labels are used, so they
    may come from any algorithm, and the clusters may have any shape. Noise rows count towards the density, so
    leaving rows out cannot create a gap.

    Parameters
    ----------
    X : array-like, frame, sparse matrix or AnnData
        The data, with one row for each observation, as for `evaluate`.
    labels : array-like or str
        The cluster of each row, or the name of the column of `X` that holds it.
    metric : str, Gower, DTW or callable, default="euclidean"
        How the distance between two rows is measured, as for `evaluate`.
    rng : int, Generator or None, default=0
        The result does not depend on it. It is accepted so that every analysis can be called alike.
    noise_label : label or None, default=-1
        The label of the rows that are in no cluster, or None if no label means that.

    Returns
    -------
    Separation
        A grade for each cluster and for each boundary.

    See Also
    --------
    merge : Join the clusters that are not separated.
    tendency : Test for groups without labels.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[:100] += 8
    >>> labels = np.where(np.arange(300) < 100, "far", np.where(X[:, 0] < 0, "left", "right"))
    >>> cv.separation(X, labels).clusters["grade"].tolist()
    ['gap', 'arbitrary cut', 'arbitrary cut']
    """
    as_generator(rng)
    X, (labels,), notes = features_beside(X, metric, labels=labels)
    space = as_space(X, metric)
    partition = as_partition(labels, space.n, noise_label=noise_label)
    judge = Judge(Geometry(space, rows_to_see(partition.sizes)))
    found = judge.assess(judge.geometry.read(partition.codes))
    return separation_of(judge, partition, found, Pool(judge).confirms(found), (*notes, *partition.notes))


def separation_of(
    judge: Judge, partition: Partition, found: Assessment, has_groups: bool, notes: tuple[str, ...] = ()
) -> Separation:
    k, names, geometry = partition.k, partition.names, judge.geometry
    found = settled(judge, found) if has_groups else found
    graded, chances = graded_boundaries(found, geometry, has_groups)
    ends, deciding = found.codes[found.pairs], np.full(k, -1)
    deciding[found.codes] = found.weakest
    grades = np.append(graded, Grade.UNTESTED)[deciding]
    pvalues = np.where(grades == Grade.UNTESTED, np.nan, np.append(chances, np.nan)[deciding])
    inside = subgroups(judge, geometry.read(partition.codes), k)
    clusters = {
        "cluster": names,
        "size": partition.sizes,
        "grade": _words(grades) if k > 1 else [None] * k,
        "separated": _answers(pvalues),
        "neighbour": partition.names_of(
            np.where(deciding < 0, -1, np.append(ends.sum(axis=1), 0)[deciding] - np.arange(k))
        ),
        "pvalue": pvalues,
        "hides_groups": _answers(inside.pvalues),
        "hidden_pvalue": inside.pvalues,
        "lumped": inside.plain,
    }
    order = np.lexsort(np.sort(ends).T[::-1])
    first, second = names[np.sort(ends)[order].T]
    boundaries = {
        "first": first,
        "second": second,
        "grade": _words(graded[order]),
        "log_odds": found.log_odds[order],
        "pvalue": chances[order],
    }
    joined = {name: boundaries[name][graded[order] == Grade.CUT] for name in ("first", "second", "pvalue")}
    standing, untested = grades >= Grade.TOUCHING, int(np.count_nonzero(grades == Grade.UNTESTED))
    noise = 1 - partition.coverage
    limits = {
        f"Noise, {percent(noise)} of the rows, only counts towards the density.": noise > 0,
        f"Too few distinct rows were read to judge {counted(untested, 'cluster')}.": k > 1 and untested,
    }
    return Separation(
        clusters=Table(clusters, "Separation", labels=("neighbour",)),
        boundaries=Table(boundaries, "Boundaries", labels=("second",)),
        joined=Table(joined, "Pairs with no valley", labels=("second",)),
        support=float(partition.coverage * partition.mass[standing].sum() / (partition.mass.sum() or 1)),
        verdict=_verdict(names, grades, joined, names[inside.pvalues <= LEVEL]),
        coverage=partition.coverage,
        rows=len(geometry.drawn),
        total_rows=geometry.space.n,
        notes=(*notes, *geometry.notes, *(note for note, applies in limits.items() if applies)),
    )


def graded_boundaries(found: Assessment, geometry: Geometry, has_groups: bool) -> tuple[Ints, Floats]:
    """Their grades and p-values. Where the data show no groups, one that passes on its own is put down to chance.

    None is called a cut for want of rows, or between two single values.
    """
    distinct = np.bincount(found.labels[np.unique(geometry.originals)] + 1, minlength=found.k + 1)[1:]
    few = (found.measures.rows < found.model.enough_rows) | (distinct[found.pairs].max(axis=1) < 2)
    stands = (found.grades >= Grade.TOUCHING) & has_groups
    pvalues = found.pvalues if has_groups else np.maximum(found.pvalues, found.pvalue(searched=False))
    return np.select([stands, few], [found.grades, Grade.UNTESTED], Grade.CUT), pvalues


def described(found: Assessment, k: int, confirmed: bool = True) -> str:
    """One sentence on a clustering that came with `k` clusters. Unless groups are `confirmed`, none stands."""
    if k < 2:
        return "It has only one cluster." if k else "Every row is noise."
    if not len(found.pairs):
        return "Too few of its clusters have enough distinct rows to be told from outliers."
    standing = int(np.count_nonzero(found.cluster_grades >= Grade.TOUCHING)) * confirmed
    if standing:
        how_many = f"{standing:,} of its {k:,}" if standing < k else "Both" if k == 2 else f"All {k:,}"
        text = f"{how_many} clusters {'is' if standing == 1 else 'are'} parted from every neighbour"
        text += ", with the columns standardised" * (
            found.view is not None and found.view.name == STANDARDISED
        )
    else:
        text = f"{'Neither' if k == 2 else 'None'} of its {k:,} clusters is parted from every neighbour"
    if found.coverage < 0.995:
        text += f"; {percent(1 - found.coverage)} of the rows are noise or in tiny clusters, and earn nothing"
    return text + "."


def _words(grades: Ints) -> Array:
    return np.array([str(grade) for grade in Grade], object)[grades]


def _answers(pvalues: Floats) -> list[bool | None]:
    return [None if np.isnan(p) else p <= LEVEL for p in pvalues.tolist()]


def _verdict(names: Array, grades: Ints, joined: dict[str, Array], hiding: Array) -> str:
    tested, apart = np.count_nonzero(grades != Grade.UNTESTED), np.count_nonzero(grades >= Grade.TOUCHING)
    some = f"{apart:,} of {tested:,} {'' if tested == len(names) else 'tested '}clusters"
    sentences = [
        f"{some} {'is separated from its' if apart == 1 else 'are separated from their'} neighbours."
        if tested
        else "Separation was not tested: it takes two clusters with enough distinct rows."
    ]
    if pairs := [listed(pair) for pair in zip(joined["first"], joined["second"], strict=True)]:
        sentences.append(f"No valley shows between {clauses(pairs, _NAMED)}.")
    if len(hiding):
        sentences.append(f"Separated groups lie inside cluster{'s' * (len(hiding) > 1)} {listed(hiding)}.")
    return " ".join(sentences)
