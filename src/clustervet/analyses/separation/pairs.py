"""Is there a valley between two given clusters?"""

from collections.abc import Iterator

import numpy as np

from clustervet.analyses.separation.sample import Sample
from clustervet.analyses.tendency.gaps import Cloud
from clustervet.analyses.tendency.search import cloud_dimensions, cloud_of
from clustervet.analyses.tendency.slabs import emptiest_slab, is_a_cut
from clustervet.analyses.tendency.table import Table, tamed
from clustervet.arrays import Bools, Floats, Ints

CONTACT_ROWS = 150  # of each cluster
CLOUD_ROWS = 500
FEWEST_ROWS = 5


def gap_between(sample: Sample, first: int, second: int) -> float:
    """The quick evidence: an empty stretch wherever the two clusters come closest."""
    a, b = sample.members[first][:CONTACT_ROWS], sample.members[second][:CONTACT_ROWS]
    return Cloud(sample.points[np.concatenate((a, b))]).contacts(np.repeat([1.0, -1.0], (len(a), len(b))))


def valleys_between(sample: Sample, clusters: Ints, rng: np.random.Generator) -> Iterator[float]:
    """The evidence of each thorough search between the first two of `clusters`, the quickest first.

    The others' rows are counted too. Without them, any two cells of one cloud have a notch between them.
    """
    members = sample.thinned(clusters, sample.rates[clusters[:2]].min())
    if min(map(len, members[:2])) < FEWEST_ROWS:
        return
    codes = np.repeat(np.arange(len(members)), [len(rows) for rows in members])
    order = rng.permutation(len(codes))
    rows, codes = np.concatenate(members)[order], codes[order]
    near = _in_tube(sample.table.values[rows] / sample.table.spreads, codes)
    table, sides = sample.table.subset(rows[near]), np.select([codes == 0, codes == 1], [1.0, -1.0])
    if min(np.sum(sides[near] > 0), np.sum(sides[near] < 0)) >= FEWEST_ROWS and table.views:
        yield from _slabs(table, sides[near])
    around = np.flatnonzero(near | (sides != 0))[:CLOUD_ROWS]
    yield from _clouds(sample.table.subset(rows[around]), sides[around])


def _in_tube(points: Floats, codes: Ints) -> Bools:
    """The rows about the line through the first two clusters' centres, as far out as those clusters reach.

    The tube is convex, so it cuts no valley into a convex cloud. It is measured only in the directions in
    which the centres differ, and they come from half the rows so that a row's label does not decide its place.
    """
    if codes.max() < 2:
        return np.ones(len(codes), bool)
    centres = np.array([points[codes == c][::2].mean(axis=0) for c in np.unique(codes)])
    span = np.linalg.qr((centres[1:] - centres[0]).T)[0]  # its first column is the line itself
    offsets = np.linalg.norm((points - centres[0]) @ span[:, 1:], axis=1)
    return np.asarray(offsets <= max(np.quantile(offsets[codes == c], 0.9) for c in (0, 1)))


def _slabs(table: Table, sides: Floats) -> Iterator[float]:
    """A flat cut across the line of the centres, or across Fisher's discriminant.

    Each half of the rows is placed along the direction that the other half gives. In many columns, rows
    would otherwise fall on the sides of any labels at all.
    """
    half = np.zeros(len(sides), bool)
    half[np.argsort(sides, kind="stable")[::2]] = True
    fitted = [_directions(table, sides * part) for part in (half, ~half)]
    for from_first, from_second in zip(*fitted, strict=True):
        lines = table.lines(np.column_stack([from_first, from_second]))
        tops = np.array([np.median(lines[sides == side], axis=0) for side in (-1, 1)])
        lines -= tops.mean(axis=0)
        positions = np.where(half, lines[:, 1], lines[:, 0])
        between = np.median(positions[sides < 0]), np.median(positions[sides > 0])
        if between[0] < between[1]:
            slab = emptiest_slab(positions, (from_first + from_second) / 2, between)
            yield slab.evidence if slab.evidence > 1 and is_a_cut(table, slab) else 0.0


def _directions(table: Table, sides: Floats) -> list[Floats]:
    """From the second side to the first, scaled to move one unit between their centres."""
    low, high = (table.values[sides == side] / table.spreads for side in (-1, 1))
    shift = high.mean(axis=0) - low.mean(axis=0)
    within = np.vstack([tamed(low), tamed(high)])
    covariance = within.T @ within / len(within)
    crowding = table.width / len(within)  # the fewer the rows, the less the covariance is believed
    ridge = (np.trace(covariance) / table.width * crowding**3 + 1e-9) * np.eye(table.width)
    fisher = np.linalg.solve(covariance + ridge, shift)
    found = [fisher, *(shift * (table.spreads / view.scales) ** 2 for view in table.views)]
    return [w / (w @ shift or 1.0) / table.spreads for w in found]


def _clouds(table: Table, sides: Floats) -> Iterator[float]:
    if sides.min() * sides.max() == 0:
        return
    for view in table.views:
        for dims in cloud_dimensions(view, len(table)):
            cloud = cloud_of(table, view, dims)
            yield cloud.contacts(sides)
            yield cloud.valley(sides)
