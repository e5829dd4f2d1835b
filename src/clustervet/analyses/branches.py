"""Which branches of a tree part real groups, and which come back when the rows are resampled?"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from clustervet.analyses.stability.analysis import RECOVERED
from clustervet.analyses.stability.refits import SHARE_KEPT, mean_of
from clustervet.analyses.subsample import successes
from clustervet.arrays import Bools, Floats, Ints
from clustervet.clusterers import Pool
from clustervet.clusterers.views import all_distances
from clustervet.display import Table, counted, spelled
from clustervet.evidence import LEVEL, Assessment, Grade, Judge, settled
from clustervet.evidence.model import MARGIN
from clustervet.geometry import Geometry, by_size, completed, some_rows
from clustervet.inputs.tree import Tree
from clustervet.runtime.replicates import replicates
from clustervet.spaces import Space
from clustervet.summaries.linkage import build_tree

_FIRST_SPLITS = 31  # examined; twice as many if over half of them stand, and so on
_LISTED = 5  # splits below the cut
_REBUILT_ROWS = 1000


class Split(NamedTuple):
    """A merge of two nodes, neither of them just a few stray rows. `parent` is the split above it, or -1."""

    node: int
    left: int
    right: int
    parent: int


class Boundary(NamedTuple):
    grade: int
    log_odds: float


class Support(NamedTuple):
    branches: Table
    labels: Ints
    notes: list[str]


def support_of(
    space: Space, tree: Tree, linkage: str | None, count: int, rng: np.random.Generator
) -> Support:
    """Grade the main splits, and cut the tree where the judge finds the most merit.

    Without `linkage` the tree cannot be built again, and recurrence is not tested.
    """
    pool, most = Pool(Judge(Geometry(space))), _FIRST_SPLITS
    while True:
        pruning = _Pruning(pool, tree, _main_splits(tree, pool.geometry, most), {})
        cut = pruning.best_cut()
        if len(pruning.splits) < most or 2 * len(cut) <= most:
            break
        most *= 2
    codes = _tips(tree, cut)
    below = [s for s in pruning.splits if s not in cut and s.parent in (-1, *(own.node for own in cut))]
    deeper = [split for split in pruning.splits if split not in cut and split not in below]
    shown = sorted([*cut, *below, *deeper[: max(_LISTED - len(below), 0)]], reverse=True)
    notes = pool.geometry.notes
    if strays := int(np.sum(codes < 0)):
        notes.append(
            f"The tree adds {counted(strays, 'stray row')} above the cut; each takes the nearest cluster."
        )
    boundaries = [pruning.boundaries[split] for split in shown]
    columns = {
        "node": np.array([split.node for split in shown], np.intp),
        "height": tree.heights[[split.node - tree.n for split in shown]],
        "size": tree.sizes[[split.node for split in shown]],
        "left": tree.sizes[[split.left for split in shown]],
        "right": tree.sizes[[split.right for split in shown]],
        "grade": np.array([str(Grade(boundary.grade)) for boundary in boundaries], object),
        "log_odds": np.array([boundary.log_odds for boundary in boundaries]),
        "recurrence": _recurrence(space, tree, shown, linkage, count, rng, notes),
        "in_cut": np.array([split in cut for split in shown], bool),
    }
    return Support(Table(columns, "Main branches"), by_size(completed(space, codes)), notes)


def _main_splits(tree: Tree, geometry: Geometry, most: int) -> list[Split]:
    """The last merges whose two sides both hold enough of the rows read, the root first."""
    read = np.append(0, np.bincount(tree.starts[geometry.rows], minlength=tree.n).cumsum())
    held, children = read[tree.starts + tree.sizes] - read[tree.starts], tree.linkage[:, :2].astype(np.intp)
    splits: list[Split] = []
    for merge in np.flatnonzero(held[children].min(axis=1) >= geometry.fewest_rows)[::-1][:most].tolist():
        node = tree.n + merge
        parent = next((above.node for above in reversed(splits) if tree.holds(above.node, node)), -1)
        splits.append(Split(node, int(children[merge, 0]), int(children[merge, 1]), parent))
    return splits


def _tips(tree: Tree, splits: Iterable[Split]) -> Ints:
    """For each row, the node in which the splits leave it; -1 if it joins the tree between two of them."""
    places = np.full(tree.n, 2 * tree.n - 2)
    for split in sorted(splits, reverse=True):
        places[places == places[tree.starts[split.node]]] = -1
        for side in (split.left, split.right):
            places[tree.starts[side] : tree.starts[side] + tree.sizes[side]] = side
    return places[tree.starts[: tree.n]]


@dataclass
class _Pruning:
    """Undoes splits from the tips up, since a boundary is best measured between the groups that it parts."""

    pool: Pool
    tree: Tree
    splits: list[Split]
    boundaries: dict[Split, Boundary]

    def best_cut(self) -> list[Split]:
        """Of the cuts whose lowest splits all stand, the one of most merit; none, unless the data hold groups."""
        kept, cuts = self.splits, []
        while kept := self._pruned(kept):
            cuts.append((kept, settled(self.pool.judge, self._assessed(kept))))
            weakest = min(self._lowest(kept), key=self.boundaries.__getitem__)
            kept = [split for split in kept if split != weakest]
        for cut, found in sorted(cuts, key=lambda own: -own[1].score):
            if self._is_credible(cut, found):
                self._grade(cut, found)
                return cut
        for split, boundary in self.boundaries.items():  # with no groups, one that stands does so by chance
            if boundary.grade >= Grade.TOUCHING:
                self.boundaries[split] = boundary._replace(grade=Grade.CUT)
        return []

    def _is_credible(self, cut: list[Split], found: Assessment) -> bool:
        """A tree seeks out the thinnest places, as a search does, so its cut needs the evidence that a search needs.

        That of given labels will do where the search, too, finds groups. Most rows must be in the cut's branches.
        """
        if found.information <= 0 or found.coverage <= 0.5:
            return False
        doubtful = found.island_pvalues >= MARGIN * LEVEL
        if any(doubtful[self._across(split, found)].any() for split in self._lowest(cut)):
            return False
        if found.pvalue(searched=True) <= LEVEL:
            return True
        return found.pvalue(searched=False) <= LEVEL and self.pool.groups[0] <= LEVEL

    def _pruned(self, kept: list[Split]) -> list[Split]:
        while lowest := self._lowest(kept):
            if fresh := [split for split in lowest if split not in self.boundaries]:
                upper = [split for split in kept if split not in fresh]
                self._grade(fresh, self._assessed(kept, upper))
            if not (fallen := {split for split in lowest if self.boundaries[split].grade < Grade.TOUCHING}):
                break
            kept = [split for split in kept if split not in fallen]
        return kept

    def _lowest(self, kept: list[Split]) -> list[Split]:
        parents = {split.parent for split in kept}
        return [split for split in kept if split.node not in parents]

    def _assessed(self, splits: list[Split], upper: list[Split] | None = None) -> Assessment:
        """Given the `upper` splits, only the boundaries of the others are measured."""
        read = self.pool.geometry.read
        within = None if upper is None else read(_tips(self.tree, upper))
        return self.pool.judge.assess(read(_tips(self.tree, splits)), within)

    def _grade(self, splits: list[Split], found: Assessment) -> None:
        """Each split takes the weakest boundary between a cluster on its left and one on its right."""
        for split in splits:
            across = self._across(split, found)
            measured = map(
                Boundary, found.grades[across].tolist(), found.log_odds[across].tolist(), strict=True
            )
            unmeasured = self.boundaries.get(split, Boundary(Grade.UNTESTED, math.nan))
            self.boundaries[split] = min(measured, default=unmeasured)

    def _across(self, split: Split, found: Assessment) -> Bools:
        left, right = (self.tree.holds(side, found.codes[found.pairs]) for side in (split.left, split.right))
        return np.asarray(left.any(axis=1) & right.any(axis=1))


def _recurrence(
    space: Space,
    tree: Tree,
    splits: list[Split],
    linkage: str | None,
    count: int,
    rng: np.random.Generator,
    notes: list[str],
) -> Floats:
    """For each split, the share of trees of resampled rows that have a branch like each of its sides."""
    if linkage is None:
        notes.append(
            f"Recurrence is not tested, as no known linkage gives this tree. Name one in {spelled('linkage')}."
        )
    if linkage is None or not splits:
        return np.full(len(splits), math.nan)
    rows = some_rows(space.n, _REBUILT_ROWS, rng)
    if len(rows) < space.n:
        notes.append(f"Recurrence comes from {len(rows):,} of the {space.n:,} rows, drawn at random.")
    members = np.array([tree.holds(side, rows) for split in splits for side in (split.left, split.right)])
    sample = space.subset(rows)
    rebuild = partial(_best_matches, sample, all_distances(sample), members, linkage)
    jaccards = np.array(successes(replicates(rebuild, count, rng), "resampled trees", notes))
    weaker = jaccards.reshape(len(jaccards), -1, 2).min(axis=2)
    return mean_of(np.where(np.isnan(weaker), math.nan, weaker >= RECOVERED))


def _best_matches(
    space: Space, distances: Floats, members: Bools, linkage: str, rng: np.random.Generator
) -> Floats:
    """For each set of `members`, the best Jaccard index of any node in a resample's tree; NaN if none is drawn."""
    from scipy.spatial.distance import squareform

    rows = np.sort(rng.permutation(space.n)[: max(round(SHARE_KEPT * space.n), 2)])
    tree = build_tree(space, linkage, squareform(distances[rows][:, rows], checks=False))
    running = np.pad(members[:, rows[tree.leaves]].cumsum(axis=1), ((0, 0), (1, 0)))
    shared, sizes = running[:, tree.starts + tree.sizes] - running[:, tree.starts], running[:, -1:]
    return np.where(sizes[:, 0] > 0, (shared / (sizes + tree.sizes - shared)).max(axis=1), math.nan)
