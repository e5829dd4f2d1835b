"""The result of comparing clusterings, and the questions that it can still answer."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.analyses.compare.difference import Difference, jackknife
from clustervet.analyses.noise_penalty import Penalised, value_of
from clustervet.analyses.splits import splits_in_words
from clustervet.arrays import Array, Floats, Ints, Seed
from clustervet.display import HIDDEN, Result, Table, as_text, plain
from clustervet.engine import Case, Scores
from clustervet.errors import InputError, Undefined
from clustervet.evidence.judge import main_parents
from clustervet.indices import COLUMNS, INDICES, select
from clustervet.inputs.labels import Labels
from clustervet.inputs.partition import Partition

if TYPE_CHECKING:
    import pandas as pd

_MAIN = ("silhouette", "calinski_harabasz", "davies_bouldin", "adjusted_rand", "adjusted_mutual_info")
_OF_KINDS = ("fuzzy_silhouette", "xie_beni", "modularity", "conductance")
_EXTERNAL_COLUMNS = ("purity", "recall", "f", "entropy")
_NOT_PER_ROW = ("nearest",)
_AGREEMENT_SHOWN = 8
_NESTED_SHOWN, _NESTED_CLUSTERS = 12, 1000


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Several clusterings of the same rows, ranked.

    Attributes
    ----------
    best : key or None
        The name of the best candidate, or None if none could be ranked.
    ranking : tuple
        The names of all the candidates, from best to worst.
    ranked_by : str
        The name of the index that decided the ranking, or else a description of what did.
    reason : str
        Why the best candidate is the best, in words.
    table : Table
        One row for each `candidate`, best first, with its `rank`, its number of `clusters`, its share of
        `noise`, its `merit`, the plain value of each index, and a `note`. The merit is the figure that was
        ranked, after any penalty, and with its sign changed if need be so that higher is better.
    scores : dict
        The `Scores` of each candidate. Those of a candidate that failed are all NaN.
    labels : dict
        The labels of each candidate that did not fail.
    failures : dict
        For each candidate that failed, the reason.
    agreement : Table
        The adjusted Rand index between every two candidates.
    agreement_matrix : ndarray
        The same figures as a square matrix, in the order of `ranking`.
    splits : Table
        How clusters split from each candidate (`coarser`) to the one with the next larger number of clusters
        (`finer`). It has a row for each `cluster` of the finer, with its `size`, the `parent` that holds most
        of its rows, and that `share`.
    notes : tuple of str
        Remarks on what was done to the input, and on what limits the answer.
    cases, coarse_to_fine : dict
        The candidates in encoded form, for the library's own use.
    """

    best: Any
    ranking: tuple[Any, ...]
    reason: str
    ranked_by: str
    table: Table
    scores: Mapping[Any, Scores]
    failures: Mapping[Any, str]
    notes: tuple[str, ...]
    cases: Mapping[Any, Case] = field(metadata=HIDDEN)

    @cached_property
    def labels(self) -> Mapping[Any, Array]:
        groups = {key: case["groups"] for key, case in self.cases.items()}
        return {key: names[slots - first] for key, (slots, first, names) in groups.items()}

    @cached_property
    def agreement_matrix(self) -> Floats:
        matrix = np.full((len(self.ranking),) * 2, math.nan)
        fitted = [(at, self.cases[key]["groups"]) for at, key in enumerate(self.ranking) if key in self.cases]
        for (i, first), (j, second) in itertools.combinations_with_replacement(fitted, 2):
            matrix[i, j] = matrix[j, i] = value_of(Case(truth=first, groups=second), INDICES["adjusted_rand"])
        return matrix

    @property
    def agreement(self) -> Table:
        columns = {
            f"with {key}": column for key, column in zip(self.ranking, self.agreement_matrix, strict=True)
        }
        return Table({"candidate": self.ranking} | columns, "Agreement (adjusted Rand)")

    @cached_property
    def coarse_to_fine(self) -> Mapping[Any, Partition]:
        """The candidates' partitions, by their number of clusters."""
        partitions = {key: case["partition"] for key, case in self.cases.items()}
        return dict(sorted(partitions.items(), key=lambda item: item[1].k))

    @cached_property
    def splits(self) -> Table:
        rows = []
        for (coarser, coarse), (finer, fine) in itertools.pairwise(self.coarse_to_fine.items()):
            parents = main_parents(fine.codes, coarse.codes)
            held = (np.append(parents, -1)[fine.codes] == coarse.codes) & (coarse.codes >= 0)
            shares = np.bincount(fine.codes + 1, held, fine.k + 1)[1:] / fine.sizes
            own = coarse.names_of(parents), fine.names, fine.sizes, shares
            rows += [(coarser, finer, *cells) for cells in zip(*(one.tolist() for one in own), strict=True)]
        names = "coarser", "finer", "parent", "cluster", "size", "share"
        return Table.of_rows(names, rows, "Splits", names[:4])

    def nesting(self) -> list[str]:
        """The splits in words, from each candidate to the next that has more clusters."""
        return [
            splits_in_words(
                f"From {as_text(coarser)} ({coarse.k:,}) to {as_text(finer)} ({fine.k:,})",
                main_parents(fine.codes, coarse.codes),
                coarse.names.tolist(),
                fine.names.tolist(),
            )
            for (coarser, coarse), (finer, fine) in itertools.pairwise(self.coarse_to_fine.items())
            if 1 < coarse.k < fine.k <= _NESTED_CLUSTERS
        ]

    def difference(
        self, first: Any, second: Any, index: str | None = None, *, level: float = 0.95, rng: Seed = 0
    ) -> Difference:
        """Test whether two candidates differ in an index by more than chance.

        The interval comes from a grouped jackknife. It covers the luck of which rows were drawn, and takes
        the labels as fixed.

        Parameters
        ----------
        first, second : key
            The names of the two candidates.
        index : str, optional
            The index to compare. The default is the one that decided the ranking, or else "silhouette".
        level : float, default=0.95
            The confidence level of the interval.
        rng : int, Generator or None, default=0
            The seed for the groups of rows that the jackknife leaves out.

        Returns
        -------
        Difference
            The first value minus the second, with an `interval` and a `pvalue`.

        See Also
        --------
        Comparison.cluster_difference : Compare two clusters of one candidate.

        Examples
        --------
        >>> import numpy as np, clustervet as cv
        >>> x = np.random.default_rng(0).normal(size=200) + np.repeat([0, 6], 100)
        >>> result = cv.compare(x, {"at 3": x > 3, "at 1": x > 1}, rank_by="silhouette")
        >>> result.difference("at 3", "at 1").interval[0] > 0
        True
        """
        cases = self._case(first), self._case(second)
        name = index or (self.ranked_by if self.ranked_by in INDICES else "silhouette")
        (chosen,) = select([name], ["internal", "external"] if "truth" in cases[0] else ["internal"])
        internal = chosen.kind in ("internal", "graph")
        penalised = [Penalised(case["space"], case["partition"].codes) for case in cases if internal]

        def measure(rows: Ints) -> tuple[float, float]:
            if internal:
                return penalised[0].subset(rows).value(chosen), penalised[1].subset(rows).value(chosen)
            part = _internal if chosen.kind == "soft" else _external
            return value_of(part(cases[0], rows), chosen), value_of(part(cases[1], rows), chosen)

        n = cases[0]["space"].n
        return jackknife((first, second), name, measure, n, n, level, rng)

    def cluster_difference(
        self,
        candidate: Any,
        first: Any,
        second: Any,
        index: str = "silhouette",
        *,
        level: float = 0.95,
        rng: Seed = 0,
    ) -> Difference:
        """Test whether two clusters of one candidate differ by more than chance.

        Parameters
        ----------
        candidate : key
            The name of the candidate.
        first, second : label
            The two clusters.
        index : str, default="silhouette"
            The figure to compare: a column of `scores[candidate].clusters`, such as "mean_sse" or "purity".
        level : float, default=0.95
            The confidence level of the interval.
        rng : int, Generator or None, default=0
            The seed for the groups of rows that the jackknife leaves out.

        Returns
        -------
        Difference
            The first value minus the second, with an `interval` and a `pvalue`.

        See Also
        --------
        Comparison.difference : Compare two candidates.

        Examples
        --------
        >>> import numpy as np, clustervet as cv
        >>> x = np.random.default_rng(0).normal(np.repeat([0, 20], 100), np.repeat([3, 1], 100))
        >>> result = cv.compare(x, {"mine": np.repeat(["wide", "tight"], 100)}, rank_by="silhouette")
        >>> result.cluster_difference("mine", "wide", "tight", "mean_sse").pvalue < 0.001
        True
        """
        case, labels = self._case(candidate), (first, second)
        partition, formulas = case["partition"], {column.name: column for column in COLUMNS}
        offered = [name for name in formulas if name not in _NOT_PER_ROW]
        offered += _EXTERNAL_COLUMNS if "truth" in case else ()
        if index not in offered:
            raise InputError(
                f"There is no per-cluster figure named {index!r}. Use one of: {', '.join(offered)}."
            )
        places = _places(partition.names, labels, InputError)

        def measure(rows: Ints) -> tuple[float, float]:
            if index in formulas:
                part = _internal(case, rows)
                names, values = part["partition"].names, part.apply(formulas[index])
            else:
                table = _external(case, rows)["table"].by_cluster()
                names, values = table["cluster"], table[index]
            one, other = values[_places(names, labels, Undefined)].tolist()
            return one, other

        behind = int(partition.sizes[places].min())
        return jackknife(labels, index, measure, case["space"].n, behind, level, rng)

    def to_frame(self) -> "pd.DataFrame":
        """Return `table` as a pandas frame.

        Returns
        -------
        DataFrame
            One row for each candidate, best first.
        """
        return self.table.to_frame()

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data that fits strict JSON.

        Returns
        -------
        dict
            The attributes by name, without `labels`. "agreement" holds `agreement_matrix`.
        """
        return super().to_dict() | {"agreement": plain(self.agreement_matrix), "splits": plain(self.splits)}

    def sections(self) -> list[str | Table]:
        names = [name for name in self.table if name in INDICES]
        main = (self.ranked_by, *_MAIN, *_OF_KINDS)
        shown = names if len(names) <= len(_MAIN) else [name for name in names if name in main]
        notes = zip(self.ranking, self.table["note"], strict=True)
        return [
            self.reason,
            *self.notes,
            self.table.select("candidate", "rank", "clusters", "noise", "merit", *shown),
            *(f"{as_text(key)}: {as_text(note)}" for key, note in notes if note and note not in self.reason),
            *(self.nesting() if len(self.ranking) <= _NESTED_SHOWN else []),
            *([self.agreement] if 1 < len(self.ranking) <= _AGREEMENT_SHOWN else []),
        ]

    def _case(self, key: Any) -> Case:
        if key in self.failures:
            raise InputError(f"The candidate {key!r} failed: {self.failures[key]}")
        if key not in self.cases:
            raise InputError(f"There is no candidate {key!r}. The candidates are: {list(self.cases)}.")
        return self.cases[key]


def _internal(case: Case, rows: Ints) -> Case:
    part = Case(space=case["space"].subset(rows), partition=case["partition"].subset(rows))
    if "memberships" in case:
        part.known["memberships"] = case["memberships"]._replace(shares=case["memberships"].shares[rows])
    return part


def _external(case: Case, rows: Ints) -> Case:
    def some(labels: Labels) -> Labels:
        return labels._replace(slots=labels.slots[rows])

    return Case(truth=some(case["truth"]), groups=some(case["groups"]))


def _places(names: Array, labels: tuple[Any, Any], error: type[Exception]) -> list[int]:
    known = names.tolist()
    for label in labels:
        if label not in known:
            raise error(f"There is no cluster {label!r}. The clusters are: {known[:20]}.")
    return [known.index(label) for label in labels]
