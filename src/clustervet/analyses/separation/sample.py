"""Some rows of every cluster, and which clusters lie next to which."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustervet.analyses.tendency.columns import affordable_rows, columns_of
from clustervet.analyses.tendency.table import Table, as_table
from clustervet.arrays import Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.runtime.blocks import slices
from clustervet.spaces import Space

MOST_ROWS = 20_000
ROWS_EACH = (20, 2000)  # of one cluster, however many or few clusters there are
CANDIDATES = 12
LINK_ROWS = 100
NEIGHBOURS = 2  # by their closest rows, besides the one with the closest centre


@dataclass(frozen=True)
class Sample:
    """A table of rows from each cluster. `members` are in random order; `rates` are the shares sampled."""

    table: Table
    members: Sequence[Ints]
    rates: Floats
    rows: int

    @cached_property
    def sizes(self) -> Ints:
        return np.array([len(rows) for rows in self.members])

    @cached_property
    def points(self) -> Floats:
        """The rows as given, for distances."""
        views = self.table.views
        return self.table.coordinates(views[0].axes[:, :60]) if views else self.table.values

    @cached_property
    def centres(self) -> Floats:
        return np.array([self.table.values[rows].sum(axis=0) / max(len(rows), 1) for rows in self.members])

    def thinned(self, clusters: Ints, rate: float) -> list[Ints]:
        """The rows of some clusters at one sampling rate, so that their densities can be compared."""
        return [self.members[c][: round(self.sizes[c] * rate / self.rates[c])] for c in clusters]

    def surroundings(self, clusters: Ints) -> Ints:
        """For each of `clusters`, those of the others whose centres are closest, closest first."""
        centres, count = self.centres[clusters] - self.centres[clusters].mean(axis=0), len(clusters)
        kept, lengths, found = min(CANDIDATES, count - 1), (centres * centres).sum(axis=1), []
        for part in slices(count, 256):
            farness = lengths - 2 * centres[part] @ centres.T
            farness[np.arange(len(farness)), np.arange(count)[part]] = np.inf
            nearest = np.argpartition(farness, kept - 1, axis=1)[:, :kept]
            found.append(
                np.take_along_axis(nearest, np.take_along_axis(farness, nearest, 1).argsort(axis=1), 1)
            )
        return clusters[np.concatenate(found)]

    def neighbours(self, cluster: int, candidates: Ints) -> list[int]:
        """The candidates that come closest to a cluster, and the one whose centre does."""
        from scipy.spatial.distance import cdist

        others = [self.members[c][:LINK_ROWS] for c in candidates]
        gaps = cdist(self.points[self.members[cluster][:LINK_ROWS]], self.points[np.concatenate(others)])
        links = np.minimum.reduceat(gaps.min(axis=0), np.cumsum([0, *map(len, others[:-1])]))
        by_centre = (self.centres[candidates] - self.centres[cluster]) / self.table.spreads
        closest = [*np.argsort(links)[:NEIGHBOURS], np.argmin((by_centre * by_centre).sum(axis=1))]
        return list(dict.fromkeys(candidates[closest].tolist()))


def sample_clusters(space: Space, partition: Partition, rng: np.random.Generator) -> Sample:
    """As many rows from each cluster as can be afforded, so that a small cluster is not lost."""
    each = int(np.clip(affordable_rows(space, MOST_ROWS) // partition.k, *ROWS_EACH))
    taken = np.minimum(partition.sizes, each)
    rows = np.concatenate([rng.choice(partition.members(c), n, replace=False) for c, n in enumerate(taken)])
    table, kept = as_table(columns_of(space, rows, rng), rng)
    members = np.split(np.arange(len(kept)), np.searchsorted(kept, np.cumsum(taken)[:-1]))
    # Copies of one row have no density to compare.
    members = [own if (table.values[own] != table.values[own[:1]]).any() else own[:1] for own in members]
    return Sample(table, members, taken / partition.sizes, len(rows))
