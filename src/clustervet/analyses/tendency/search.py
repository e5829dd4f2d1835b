"""The test for separated groups: several searches, each charged for its own breadth."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustervet.analyses.tendency.directions import fan, pursued
from clustervet.analyses.tendency.gaps import Cloud
from clustervet.analyses.tendency.slabs import Slab, emptiest_slab, is_a_cut
from clustervet.analyses.tendency.table import Table, View
from clustervet.arrays import Floats

SMALLEST_PVALUE = 1e-4  # the simulations behind the tests say nothing of rarer events
FEWEST_ROWS = 8
CLOUD_ROWS = 1500
SEARCHES = 5.0  # the searches overlap and few are sharp on the same data, so together they count as this many


class Finding(NamedTuple):
    """The evidence of one search, as minus the logarithm of its own p-value, and where it looked."""

    evidence: float
    where: str

    @property
    def pvalue(self) -> float:
        """The p-value over all searches."""
        return min(1.0, max(SEARCHES * math.exp(-max(self.evidence, 0)), SMALLEST_PVALUE))


def strongest(findings: Iterator[Finding], smallest: float = SMALLEST_PVALUE) -> Finding:
    """The best finding, or the first whose p-value is as small as matters."""
    best = Finding(0.0, "")
    for finding in findings:
        best = max(best, finding)
        if best.pvalue <= smallest:
            break
    return best


def findings(table: Table, rng: np.random.Generator, cloud_rows: int = CLOUD_ROWS) -> Iterator[Finding]:
    """Every search for groups in `table`, the quickest first."""
    if len(table) < FEWEST_ROWS or not table.views:
        return
    for view in table.views:
        yield Finding(_best_slab(table, view.axes[:, :1]), f"along the first component{view.note}")
    if len(table.views[-1].spreads) > 1:
        yield from _slab_findings(table, rng)
    sample = table.subset(rng.permutation(len(table))[:cloud_rows])
    spaces = [(view, dims) for view in table.views for dims in cloud_dimensions(view, len(table))]
    charge = math.log(len(spaces)) / 2  # they share their leading components
    for view, dims in spaces:
        cloud = cloud_of(sample, view, dims)
        where = f"in the space of {dims} component{'s' * (dims > 1)}{view.note}"
        yield Finding(max(cloud.gap(), cloud.islands()) - charge, where)
        yield Finding(cloud.valley() - charge, where)


def cloud_of(table: Table, view: View, dims: int) -> Cloud:
    """The rows in the first `dims` components of a view."""
    axes, dropped = view.axes[:, :dims], None
    if dims < len(view.spreads):
        dropped = table.smooth / view.scales - table.smooth @ axes @ (axes.T * view.scales)
    return Cloud(table.coordinates(axes), dropped, stretched=bool(view.note))


def cloud_dimensions(view: View, rows: int) -> list[int]:
    """Nearly all components; and 2, 3, 5 or those before the sharpest drop, if they stand out from the rest."""
    variances, most = view.spreads**2, min(len(view.spreads), 60)
    drops = variances[: 3 * most // 4] / variances[1 : 3 * most // 4 + 1]
    counts = {2, 3, 5, 6 + int(np.argmax(drops[5:])) if len(drops) > 5 else 2}
    by_chance = (1 + math.sqrt(len(variances) / rows)) ** 2 + 0.2  # a little over the Marchenko-Pastur edge
    clear = (q for q in counts if q < most and variances[:q].mean() > by_chance * variances[q:].mean())
    return [*sorted(clear), most]


def _slab_findings(table: Table, rng: np.random.Generator) -> Iterator[Finding]:
    for view in table.views:
        yield Finding(_best_slab(table, fan(view)), f"across the leading components{view.note}")
        later = view.axes[:, 3:]
        outermost = later if later.shape[1] <= 30 else later[:, np.r_[:20, -10:0]]
        yield Finding(_best_slab(table, outermost), f"along a later component{view.note}")
    yield Finding(_best_slab(table, np.eye(table.width)), "along one column")
    axes = table.views[-1].axes
    for dims in sorted({min(axes.shape[1], most, len(table) // 10) for most in (8, 60)}):
        if dims > 2:
            yield Finding(_pursuit(table, axes[:, :dims], rng), "along a direction fitted to half the rows")


def _slabs(table: Table, directions: Floats) -> list[Slab]:
    slabs = map(emptiest_slab, table.lines(directions).T, directions.T)
    return sorted(slabs, key=lambda slab: -slab.evidence)


def _best_slab(table: Table, directions: Floats) -> float:
    charge = math.log(max(directions.shape[1], 1))
    for slab in _slabs(table, directions)[:2]:
        if slab.evidence > charge + 1 and is_a_cut(table, slab):
            return slab.evidence - charge
    return 0.0


def _pursuit(table: Table, axes: Floats, rng: np.random.Generator) -> float:
    """Each half of the rows fits a direction, and the other half is searched along it."""
    halves = [table.subset(rows) for rows in np.array_split(rng.permutation(len(table)), 2)]
    total = 0.0
    for seen, unseen in (halves, halves[::-1]):
        direction = _slabs(seen, pursued(seen, axes, rng))[0].direction[:, None]
        evidence = _slabs(unseen, direction)[0].evidence
        if evidence > 1 and _best_slab(table, direction):
            total += evidence - 1
    return total
