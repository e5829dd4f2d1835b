"""What sets each cluster apart: the columns in which it differs most from the other rows, and its typical rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Array, Floats, Ints
from clustervet.geometry import Geometry
from clustervet.inputs.descriptors import Descriptors
from clustervet.inputs.partition import Partition
from clustervet.summaries.moments import Moments, moments, over

_LEAST_EFFECT = 0.3  # standard deviations
_LEAST_RATIO = 2  # of a word's shares: a broad subject has no word that is in many of its texts
_FEWEST_ROWS = 3  # that show a marker: in a nearly empty column, one row alone makes a large effect
_MOST = {"amount": 3, "marker": 10, "keyword": 10, "category": 1}  # traits of a cluster, from one table
_FEWEST_CLUSTERS, _MOST_CLUSTERS, _MOST_CELLS = 120, 1000, 2**22
_MAPPED = 36  # columns of the heat map, unless there are more clusters
_ALL_MAPPED = 24  # columns, of a table that the heat map shows whole
_TYPICAL, _COMPARED = 3, 300  # rows


class Trait(NamedTuple):
    """A cluster's mean in a column, or its share of a category's `level`, beside the other rows'.

    The shares are those of the rows above zero, or above the column's mean if all are.
    """

    cluster: Any
    column: str
    level: str | None
    inside: float
    outside: float
    effect: float  # their difference, in standard deviations of the column
    share_inside: float
    share_outside: float
    kind: str  # "amount", "marker", "keyword" or "category"


@dataclass(frozen=True, eq=False)
class Profiles:
    """The `traits` of the `clusters`; and for a heat map, their `effects` and `means` in the telling `columns`."""

    traits: list[Trait]
    clusters: Array
    sizes: Ints
    columns: list[str]
    kinds: list[str]
    effects: Floats
    means: Floats

    def by_cluster(self) -> dict[Any, list[Trait]]:
        found: dict[Any, list[Trait]] = {name: [] for name in self.clusters.tolist()}
        for trait in self.traits:
            found[trait.cluster].append(trait)
        return found


class _Contrasts:
    """Each cluster against the other rows, in every column of one table."""

    def __init__(self, m: Moments, names: list[str], kind: str, levels: Array | None = None) -> None:
        self.names, self.kind, self.levels = names, kind, levels
        counts, rest = m.counts[:-1], m.counts.sum(axis=0) - m.counts[:-1]
        inside, outside = over(m.sums[:-1], counts), over(m.sums.sum(axis=0) - m.sums[:-1], rest)
        spreads = np.sqrt(m.variances)
        known = (counts > 0) & (rest > 1e-9 * m.counts.sum(axis=0)) & (spreads > 1e-7)
        self.effects = over(inside - outside, spreads) * known
        self.inside, self.outside = inside * m.unit + m.origin, outside * m.unit + m.origin
        self.shares = over(m.above[:-1], counts), over(m.above.sum(axis=0) - m.above[:-1], rest)

    def strongest(self, place: int, size: int, chance: float) -> Ints:
        """The columns in which a cluster differs much, and by more than `chance`. High markers come first."""
        effects, (inside, outside) = self.effects[place], (shares[place] for shares in self.shares)
        large = (
            inside >= _LEAST_RATIO * outside if self.kind == "keyword" else np.abs(effects) >= _LEAST_EFFECT
        )
        shown = (effects > 0) & (inside * size >= min(_FEWEST_ROWS, size) - 1e-9)
        found = np.flatnonzero(large & (np.abs(effects) >= chance))
        if self.kind != "amount":
            high = found[shown[found]]
            found = high if len(high) or self.kind != "marker" else found[effects[found] < 0]
        return found[np.argsort(-np.abs(effects[found]), kind="stable")[: _MOST[self.kind]]]

    def trait(self, cluster: Any, place: int, j: int) -> Trait:
        means = float(self.inside[place, j]), float(self.outside[place, j])
        shares = float(self.shares[0][place, j]), float(self.shares[1][place, j])
        level = None if self.levels is None else self.levels[j]
        return Trait(cluster, self.names[j], level, *means, float(self.effects[place, j]), *shares, self.kind)

    def title(self, j: int) -> str:
        return self.names[j] if self.levels is None else f"{self.names[j]}: {self.levels[j]}"


def profiles(descriptors: Descriptors, partition: Partition) -> Profiles:
    """Of the largest clusters, as many as the width of the tables allows. Noise counts for nothing."""
    width = sum(len(t.names) for t in descriptors.tables) + sum(c.k for c in descriptors.categories.values())
    places = partition.largest(int(np.clip(_MOST_CELLS // width, _FEWEST_CLUSTERS, _MOST_CLUSTERS)))
    names, sizes = partition.names[places], partition.sizes[places]
    tables = list(_contrasts(descriptors, partition, places))
    # In standard errors: about the largest of this many chance differences, and one more.
    bar = 1 + np.sqrt(2 * np.log(len(places) * width + 1))
    chances = bar * np.sqrt(1 / sizes + 1 / np.maximum(partition.sizes.sum() - sizes, 1))
    picks = [_picked(tables, place, sizes[place], chances[place]) for place in range(len(places))]
    traits = [
        table.trait(name, place, j)
        for place, (name, own) in enumerate(zip(names.tolist(), picks, strict=True))
        for table, j in own
    ]
    mapped = _mapped(tables, picks)
    shape = len(mapped), len(places)
    effects = np.reshape([table.effects[:, j] for table, j in mapped], shape).T
    means = np.reshape([table.inside[:, j] for table, j in mapped], shape).T
    titles, kinds = [table.title(j) for table, j in mapped], [table.kind for table, _ in mapped]
    return Profiles(traits, names, sizes, titles, kinds, effects, means)


def _contrasts(descriptors: Descriptors, partition: Partition, places: Ints) -> Iterator[_Contrasts]:
    for values, names, kind in descriptors.tables:
        yield _Contrasts(moments(values, partition, places), names, kind)
    for name, levels in descriptors.categories.items():
        yield _Contrasts(
            moments(levels.dummies(), partition, places), [name] * levels.k, "category", levels.names
        )


def _picked(tables: list[_Contrasts], place: int, size: int, chance: float) -> list[tuple[_Contrasts, int]]:
    """Markers and keywords first; then the few largest differences in all the other columns."""
    found = [(table, j) for table in tables for j in table.strongest(place, size, chance).tolist()]
    many = [(table, j) for table, j in found if table.kind in ("marker", "keyword")]
    few = sorted(
        set(found) - set(many), key=lambda one: (-abs(one[0].effects[place, one[1]]), found.index(one))
    )
    return many + few[: _MOST["amount"]]


def _mapped(
    tables: list[_Contrasts], picks: list[list[tuple[_Contrasts, int]]]
) -> list[tuple[_Contrasts, int]]:
    """All columns of a narrow table, and each cluster's first traits, cluster by cluster."""
    every = [(table, j) for table in tables if table.kind == "amount" for j in range(len(table.names))]
    depth = int(np.clip(_MAPPED // len(picks), 1, 5))
    by_cluster = [one for own in picks for one in own[:depth]]
    return list(dict.fromkeys([*(every if len(every) <= _ALL_MAPPED else []), *by_cluster]))


def typical_rows(geometry: Geometry, partition: Partition, places: Ints) -> list[Ints]:
    """For each of these clusters, a few distinct rows that are nearest on average to its others."""
    drawn, found = geometry.drawn, []
    for cluster in places.tolist():
        rows = drawn[partition.codes[drawn] == cluster][:_COMPARED]
        rows = rows if len(rows) >= _TYPICAL else partition.members(cluster)[:_COMPARED]
        distances = geometry.space.block(rows, rows)
        order = np.argsort(distances.sum(axis=1), kind="stable")
        repeats = np.tril(distances[np.ix_(order, order)] <= 1e-7 * distances.max(), -1).any(axis=1)
        found.append(rows[order[~repeats][:_TYPICAL]])
    return found
