"""Merge the clusters that no boundary parts, and split those that hold groups."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clustervet.arrays import Bools, Floats, Ints
from clustervet.evidence.assessment import Assessment, Grade
from clustervet.evidence.judge import Judge
from clustervet.evidence.model import LEVEL, MARGIN
from clustervet.geometry import FEWEST_ROWS
from clustervet.geometry.axes import principal_axes
from clustervet.spaces import Vectors
from clustervet.summaries.neighbours import neighbours

_FINE = 2.0  # the Leiden resolution of the pieces from which subgroups are put together
_FEWEST_LUMPED = 2 * FEWEST_ROWS  # rows, of a group that it is a fault to have lumped
_FAR_CENTRES = 4.5  # in the widest standard deviation of either
_WIDE_GAP = 3.0  # in distances to the fifth neighbour; rings and crescents are apart only by this
_MEASURED = 500  # rows of each
_PLAIN_PVALUE = 1e-3  # about how often a gap shows in one cloud


class Subgroups(NamedTuple):
    """For each cluster: the p-value of groups inside it (NaN if it is too small), and whether they lie plainly apart.

    `split` labels the sampled rows with every cluster split at its gaps.
    """

    pvalues: Floats
    plain: Bools
    split: Ints


def merged(judge: Judge, codes: Ints, bar: float, within: Ints | None = None) -> Assessment:
    """Undo the boundaries whose log odds are below `bar`, but for gaps, measuring again after each round."""
    while True:
        found = judge.assess(codes, within)
        undone = found.first_of((found.log_odds < bar) & ~found.gaps)
        if not undone.any():
            return found
        codes = np.append(found.joined(undone), -1)[found.labels]


def settled(judge: Judge, found: Assessment) -> Assessment:
    """With stray rows in the cluster around them, where that shows the boundaries more clearly.

    Known classes have a few rows on the wrong side, which put the border beside the valley and not in it.
    """
    from scipy.sparse import csr_array

    if found.view is None:
        return found
    labels, rows = found.labels, np.flatnonzero(found.labels >= 0)
    members = csr_array((np.ones(len(rows)), (rows, labels[rows])), (len(labels), found.k))
    votes = (found.view.graph.adjacency @ members)[rows]
    stray = (votes * members[rows]).sum(axis=1) < judge.model.stray * votes.sum(axis=1)
    stray &= (np.bincount(labels[rows], stray) < found.sizes / 2)[labels[rows]]  # or else it is no cluster
    if not stray.any():
        return found
    labels = labels.copy()
    labels[rows[stray]] = votes[stray].argmax(axis=1)
    moved = replace(judge.assess(np.append(found.codes, -1)[labels]), coverage=found.coverage)
    return max(found, moved, key=_clarity)


def _clarity(found: Assessment) -> tuple[int, int]:
    return int((found.cluster_grades >= Grade.TOUCHING).sum()), int(found.cluster_grades.sum())


def subgroups(judge: Judge, codes: Ints, k: int) -> Subgroups:
    """Cut each of `k` clusters into small pieces, and merge those again as far as they will go."""
    model, searched = judge.model, np.bincount(codes + 1, minlength=k + 1)[1:] >= 2 * FEWEST_ROWS
    pvalues, plain, split = np.ones(k), np.zeros(k, bool), codes.copy()
    for view in judge.geometry.views if searched.any() else ():
        pieces = np.where(codes < 0, -1, view.graph.communities(_FINE)[judge.geometry.originals] * k + codes)
        found = merged(judge, pieces, model.searched, codes)
        inside = found.pvalues_inside(found.parents, int(searched.sum()))
        pvalues[: len(inside)] = np.minimum(pvalues[: len(inside)], inside)
        wide = found.gaps & (found.sizes[found.pairs].min(axis=1) >= _FEWEST_LUMPED)
        groups, far = found.joined(~wide), wide.copy()
        far[wide] = [_lie_far_apart(found, *pair) for pair in found.pairs[wide]]
        for cluster in np.unique(found.parents[found.pairs[wide, 0]]).tolist():
            own = found.parents == cluster
            plain[cluster] |= np.ptp(found.joined(~far)[own]) > 0
            if np.ptp(groups[own]) and (split[codes == cluster] == cluster).all():
                rows = (codes == cluster) & np.append(own, False)[found.labels]
                split[codes == cluster] = -1
                split[rows] = split.max() + k + 1 + groups[found.labels[rows]]
    pvalues[plain] = pvalues[plain].clip(max=_PLAIN_PVALUE)
    return Subgroups(np.where(searched, pvalues, np.nan), plain, split)


def _lie_far_apart(found: Assessment, *pair: int) -> bool:
    """Real classes often have a narrow gap inside, as between batches. Plainly separate groups lie farther off."""
    assert found.view is not None
    sides = [found.view.columns[found.labels == cluster][:_MEASURED] for cluster in pair]
    widest = max((side @ principal_axes(side, 1)).std() for side in sides)
    if np.linalg.norm(sides[0].mean(axis=0) - sides[1].mean(axis=0)) >= _FAR_CENTRES * widest:
        return True
    space, rows = Vectors(np.vstack(sides), "euclidean"), np.arange(sum(map(len, sides)))
    halves = np.split(rows, [len(sides[0])])
    spacing = max(np.median(neighbours(space, FEWEST_ROWS, own, own).distances[:, -1]) for own in halves)
    return bool(neighbours(space, 1, *halves).distances.min() >= _WIDE_GAP * spacing)


def mended(judge: Judge, codes: Ints) -> Ints:
    """Split at the gaps inside clusters; then undo arbitrary cuts, and splits of islands that are far from real."""
    geometry = judge.geometry
    codes = geometry.tidied(subgroups(judge, codes, int(codes.max()) + 1).split)
    while (found := merged(judge, codes, judge.model.stands)).k > 1:
        undone = (found.grades == Grade.CUT) | (found.island_pvalues >= MARGIN * LEVEL)
        if found.k > codes.max() and not undone.any():
            return codes
        codes = geometry.tidied(np.append(found.joined(undone), -1)[found.labels])
    return np.zeros_like(codes)
