"""Join the clusters that no boundary parts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from clustervet.analyses.separation import graded_boundaries
from clustervet.arrays import Array, Bools, Floats, Ints, Seed
from clustervet.clusterers import Pool
from clustervet.display import HIDDEN, Result, Table, clauses, counted, listed
from clustervet.errors import InputError
from clustervet.evidence import LEVEL, Assessment, Grade, Judge, settled
from clustervet.geometry import Geometry, rows_to_see
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.labels import Labels, as_labels
from clustervet.inputs.partition import Partition, as_partition
from clustervet.inputs.rows import as_weights, lined_up
from clustervet.inputs.settings import as_generator
from clustervet.spaces import Metric, as_space, without_labels
from clustervet.spaces.choose import by_node

if TYPE_CHECKING:
    import pandas as pd

_NAMED = 8  # groups, in the verdict


class Step(NamedTuple):
    """One join of two clusters, each of which may hold clusters from earlier steps.

    Attributes
    ----------
    first, second : label
        The two clusters. The second takes the name of the first, which is the larger.
    first_size, second_size : int
        Their numbers of rows.
    pvalue, log_odds : float
        The p-value of the boundary between them, and the log odds that it is real. Both are NaN if `second`
        had too few rows to measure a boundary.
    reason : str
        Why they were joined.
    """

    first: Any
    second: Any
    first_size: int
    second_size: int
    pvalue: float
    log_odds: float
    reason: str


@dataclass(frozen=True, repr=False, eq=False)
class Merging(Result):
    """A clustering in which the clusters that were not separated have been joined.

    Attributes
    ----------
    k, k_before : int
        The number of clusters after merging, and before.
    labels : ndarray of shape (n_rows,)
        The new label of each row. Joined clusters take the name of the largest of them. The other clusters,
        and noise, keep their labels.
    mapping : dict
        The new label of each old label.
    groups : dict
        For each new label that stands for several old clusters, the list of those clusters.
    sizes : dict
        The number of rows in each old cluster.
    steps : tuple of Step
        The joins, in the order in which they were made.
    table : Table
        The same joins, as a table.
    verdict : str
        The answer in words.
    notes : tuple of str
        Remarks on what was done to the input, and on what limits the answer.
    """

    k: int
    k_before: int
    verdict: str
    mapping: Mapping[Any, Any]
    groups: Mapping[Any, list[Any]]
    steps: tuple[Step, ...]
    notes: tuple[str, ...]
    labels: Array
    sizes: Mapping[Any, int] = field(metadata=HIDDEN)

    @property
    def table(self) -> Table:
        rows = [(number, *step) for number, step in enumerate(self.steps, 1)]
        return Table.of_rows(("step", *Step._fields), rows, "Joins", ("first", "second"))

    def to_frame(self) -> "pd.DataFrame":
        """Return the joins as a pandas frame.

        Returns
        -------
        DataFrame
            One row for each step.
        """
        return self.table.to_frame()

    def sections(self) -> list[str | Table]:
        return [self.verdict, *([self.table] if self.steps else []), *self.notes]


@takes_anndata
def merge(
    X: Any,
    labels: Any,
    *,
    metric: Metric = "euclidean",
    rng: Seed = 0,
    noise_label: Any = -1,
    sample_weight: Any = None,
    key_added: str | None = None,
) -> Merging:
    """Join the clusters that are really one group.

    Two clusters are joined if the density of the data does not dip between them. The weakest boundary goes
    first, and the boundaries are measured again after each join. Being small is no reason to be joined: a
    small cluster joins only a neighbour that it plainly continues. If the data show no groups at all, one
    cluster is left.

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
    sample_weight : array-like or str, optional
        The weight of each row, or the name of the column that holds it.
    key_added : str, optional
        The column of an AnnData's `obs` in which to store the new labels. By default `X` is not changed.

    Returns
    -------
    Merging
        The new `labels`, and the `steps` that led to them.

    See Also
    --------
    separation : Grade each boundary, and change nothing.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[:100] += 8
    >>> labels = np.where(np.arange(300) < 100, "far", np.where(X[:, 0] < 0, "left", "right"))
    >>> cv.merge(X, labels).mapping
    {'far': 'far', 'left': 'left', 'right': 'left'}
    """
    as_generator(rng)
    if key_added is not None:
        raise InputError("key_added names a column of an AnnData, and X is none. Take the result's .labels.")
    X, (labels,) = by_node(X, metric, labels=labels)
    X, labels, sample_weight = lined_up(X=X, labels=labels, sample_weight=sample_weight)
    X, notes = without_labels(X, metric, [labels])
    space = as_space(X, metric)
    given, weights = as_labels(labels, n=space.n), as_weights(sample_weight, space.n)
    partition = as_partition(given, noise_label=noise_label, weights=weights)
    pool = Pool(Judge(Geometry(space, rows_to_see(partition.mass), weights)))
    found = pool.judge.assess(pool.geometry.read(partition.codes))
    result = merging_of(pool.judge, given, partition, True)
    left = as_partition(result.labels, noise_label=noise_label)
    if not (left.k < 2 or found.pvalue(searched=False) <= LEVEL or _shows_groups(pool, left)):
        result = merging_of(pool.judge, given, partition, False)
    return replace(result, notes=(*notes, *partition.notes, *result.notes))


def _shows_groups(pool: Pool, merged: Partition) -> bool:
    """Merging keeps the best of many boundaries, and so they must pass as those of a search would."""
    found = pool.judge.assess(pool.geometry.read(merged.codes))
    return found.pvalue(searched=True) <= LEVEL or pool.groups[0] <= LEVEL


def merging_of(judge: Judge, given: Labels, partition: Partition, has_groups: bool) -> Merging:
    """`partition` holds the clusters of the `given` labels."""
    joiner, geometry = _Joiner(partition, has_groups), judge.geometry
    size = rows_to_see(partition.mass)
    while True:
        joiner.run(judge)
        # Fewer clusters are judged on fewer rows, and must stand on those when they are vetted.
        read, size = size, rows_to_see(joiner.masses[joiner.masses > 0])
        if size == read or (geometry.sample.rate == 1 and size >= len(geometry.drawn)):
            break
        judge = Judge(Geometry(geometry.space, size, partition.weights))

    names, groups = partition.names.tolist(), joiner.groups()
    renamed = {old: new for new, group in groups.items() for old in group}
    slots = given.slots - given.first
    known, used = given.names.tolist(), np.bincount(slots, minlength=len(given.names)) > 0
    places = {name: at for at, name in enumerate(known)}
    k, unjudged = partition.k - len(joiner.steps), joiner.unjudged
    limits = {
        "The data show no groups, so a boundary that passes on its own was put down to chance.": (
            joiner.steps and not has_groups
        ),
        f"{counted(unjudged, 'cluster')} had too few rows to be judged, and stayed as given.": k > 1
        and unjudged,
    }
    return Merging(
        k=k,
        k_before=partition.k,
        verdict=_verdict(partition.k, k, groups),
        mapping={name: renamed.get(name, name) for name, kept in zip(known, used, strict=True) if kept},
        groups=groups,
        steps=tuple(joiner.steps),
        notes=(*geometry.notes, *(note for note, applies in limits.items() if applies)),
        labels=given.names[[places[renamed.get(name, name)] for name in known]][slots],
        sizes=dict(zip(names, partition.sizes.tolist(), strict=True)),
    )


class _Joiner:
    """`hosts` holds, for each cluster given, the one whose name it now bears."""

    def __init__(self, partition: Partition, has_groups: bool) -> None:
        self.partition, self.has_groups = partition, has_groups
        self.names = partition.names.tolist()
        self.hosts, self.steps, self.unjudged = np.arange(partition.k), list[Step](), 0

    @property
    def masses(self) -> Floats:
        return np.bincount(self.hosts, self.partition.mass, self.partition.k).astype(np.float64)

    def run(self, judge: Judge) -> None:
        geometry, count = judge.geometry, -1
        while count < len(self.steps):
            count, everyone = len(self.steps), np.append(self.hosts, -1)[self.partition.codes]
            codes = geometry.read(everyone)
            found = judge.assess(codes)
            found = settled(judge, found) if self.has_groups else found
            grades, pvalues = graded_boundaries(found, geometry, self.has_groups)
            weak = (grades == Grade.CUT) | (grades == Grade.UNTESTED) & _continues(found, self.has_groups)
            if not weak.any() and self._joined_most():
                weak = found.island_pvalues >= 1
            undone = np.flatnonzero(found.first_of(weak))
            for at in undone[np.argsort(found.log_odds[undone])].tolist():
                pair, odds = found.codes[found.pairs[at]], float(found.log_odds[at])
                reason = "no valley" if odds < judge.model.stands else "a valley within chance"
                self._join(pair.tolist(), float(pvalues[at]), odds, reason)
            for pair in () if len(undone) else _fragments(judge, codes, everyone):
                self._join(pair, math.nan, math.nan, "a few rows among its neighbours")
        judged = np.unique(found.pairs[grades >= Grade.TOUCHING])
        self.unjudged = self.partition.k - len(self.steps) - len(judged)

    def _joined_most(self) -> bool:
        """Then the boundaries left are the best of many, and one that splits an island needs some evidence."""
        mass = self.partition.mass
        return bool(2 * mass[np.bincount(self.hosts)[self.hosts] > 1].sum() > mass.sum())

    def _join(self, pair: Sequence[int], pvalue: float, log_odds: float, reason: str) -> None:
        masses, sizes = self.masses, np.bincount(self.hosts, self.partition.sizes).astype(int).tolist()
        first, second = sorted(pair, key=lambda cluster: (-masses[cluster], cluster))
        self.hosts[self.hosts == second] = first
        names = self.names[first], self.names[second]
        self.steps.append(Step(*names, sizes[first], sizes[second], pvalue, log_odds, reason))

    def groups(self) -> dict[Any, list[Any]]:
        several = np.flatnonzero(np.bincount(self.hosts) > 1).tolist()
        return {self.names[host]: self.partition.names[self.hosts == host].tolist() for host in several}


def _continues(found: Assessment, has_groups: bool) -> Bools:
    """Which boundaries would not stand even if their want of rows were forgiven."""
    enough = np.maximum(found.measures.rows, found.model.enough_rows)
    forgiven = replace(found, measures=found.measures._replace(rows=enough))
    return forgiven.grades == Grade.CUT if has_groups else ~forgiven.gaps


def _fragments(judge: Judge, codes: Ints, everyone: Ints) -> Iterator[tuple[int, int]]:
    """Clusters with too few rows for a boundary, each with the large one among whose rows most of its own lie."""
    geometry = judge.geometry
    sizes, read = (np.bincount(own + 1, minlength=everyone.max() + 2)[1:] for own in (everyone, codes))
    tiny = np.flatnonzero((read > 0) & (read < geometry.fewest_rows) & (read >= sizes))
    if not (len(tiny) and geometry.views):
        return
    graph, is_host = geometry.views[0].graph, np.append(read >= judge.model.enough_rows, False)
    for cluster in tiny.tolist():
        rows = np.flatnonzero(codes == cluster)
        ranks = is_host[codes[graph.nearest[rows]]].argmax(axis=1)
        nearest = graph.nearest[rows, ranks]
        among = is_host[codes[nearest]] & (graph.distances[rows, ranks] <= graph.radii[nearest])
        votes = np.bincount(codes[nearest[among]], minlength=1)
        if 2 * votes.max() > len(rows):
            yield int(votes.argmax()), cluster


def _verdict(before: int, after: int, groups: Mapping[Any, list[Any]]) -> str:
    if not groups:
        return f"Nothing to merge among the {before:,} clusters." if before > 1 else "Nothing to merge."
    if after == 1:
        return f"No boundary parts the {before:,} clusters: they become one."
    sets = [listed(group) for group in groups.values()]
    return f"{before:,} clusters become {after:,}. Joined: {clauses(sets, _NAMED)}."
