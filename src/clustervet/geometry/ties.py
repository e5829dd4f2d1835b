"""Gaps that are not groups: those that repeated rows, rounding, counts, categories and filled cells leave."""

import numpy as np

from clustervet.arrays import Bools, Floats, Ints
from clustervet.spaces import Vectors
from clustervet.summaries.neighbours import neighbours

_TIED = 1e-6  # of a column's range: closer values differ only by rounding errors
_PILE = 10  # equal rows
_CLOUD = 20  # distinct rows: fewer have no density of their own
_DETACHED = 1.5
_ECHO = 0.005  # of a row's neighbourhood: a nearer row is the same one over again
_SPECK = 1e-3  # the spread that a detached pile is given, against its columns'


def copies_of(values: Floats) -> Ints:
    """For each row, the first row that equals it."""
    rows = np.ascontiguousarray(values + 0.0).view(f"V{values[0].nbytes}").ravel()  # -0.0 + 0.0 is 0.0
    _, firsts, slots = np.unique(rows, return_index=True, return_inverse=True)
    return firsts[slots]


def without_repeats(values: Floats, rng: np.random.Generator, embedded: bool = False) -> tuple[Ints, Floats]:
    """The rows that tell of the density, and their values.

    A repeated row counts once, unless the data are coarse enough to repeat by chance. A pile of equal rows that
    lies far from the rest is a group, and becomes a tight cloud. Where the values are `embedded` distances, a
    few distinct rows may be mere codes.
    """
    originals = copies_of(values)
    spreads = values.std(axis=0)
    scales = np.where(spreads > 0, spreads, 1)
    distinct = np.unique(originals)
    originals = distinct[_echoed((values[distinct] - values[0]) / scales)][distinct.searchsorted(originals)]
    firsts, slots, counts = np.unique(originals, return_inverse=True, return_counts=True)
    if len(firsts) in (1, len(values)):
        return firsts, values[firsts]
    piled = _detached_piles(values[firsts], scales, counts) & (len(firsts) >= _CLOUD or not embedded)
    counted = piled | (not piled.all() and _is_coarse(values[firsts[~piled]], counts[~piled] > 1))
    kept = np.flatnonzero(counted[slots] | (originals == np.arange(len(values))))
    specks = piled[slots, None] * _SPECK * spreads * rng.normal(size=values.shape)
    return kept, (values + specks)[kept]


def _echoed(points: Floats) -> Ints:
    """For each of these distinct rows, the first that it repeats but for a rounding error, if most rows do that."""
    own, space = np.arange(len(points)), Vectors(points, "euclidean")
    if len(points) < 2 * _CLOUD:
        return own
    for rows in (own[: _CLOUD * 5], own):  # a few rows settle it for most tables
        nearest, distances = neighbours(space, _CLOUD, rows)
        close = distances < _ECHO * distances[:, -1:]
        if close[:, 0].mean() < 0.5:
            return own
    firsts = np.minimum(own, np.where(close, nearest, len(own)).min(axis=1))
    while (firsts != firsts[firsts]).any():
        firsts = firsts[firsts]
    return np.asarray(firsts)


def _detached_piles(distinct: Floats, spreads: Floats, counts: Ints) -> Bools:
    from scipy.spatial.distance import cdist

    if len(distinct) < _CLOUD and np.median(counts) >= _PILE:
        return (counts >= _PILE) & (not _is_grid(distinct))
    distinct = (distinct - distinct[0]) / spreads
    piles = counts >= max(_PILE, 3 * np.median(counts))
    loose = distinct[~piles]
    for pile in np.flatnonzero(piles):
        gaps = cdist(distinct[[pile]], distinct)[0]
        around = np.sort(cdist(loose[[cdist(distinct[[pile]], loose).argmin()]], loose)[0])
        piles[pile] = np.partition(gaps, 1)[1] > _DETACHED * around[min(len(loose) // 10 + 1, len(loose) - 1)]
    return piles


def _is_grid(distinct: Floats) -> bool:
    """Whether a few distinct rows read as the values of codes.

    Those are flags, in any unit; rows one column's step apart; or rows at the same few distances from each other.
    """
    from scipy.spatial.distance import pdist

    two_valued = all(len(np.unique(column)) <= 2 for column in distinct.T)
    flags = two_valued and (len(distinct) > 2 or np.ptp(distinct, axis=0).max() <= 1)
    differing, apart = (distinct[:, None] != distinct).sum(axis=2), np.sort(pdist(distinct))
    tied = np.count_nonzero(np.diff(apart) <= _TIED * apart[-1]) > len(apart) / 2
    return bool(flags or tied or (differing == 1).any(axis=1).mean() > 0.8)


def _is_coarse(distinct: Floats, repeated: Bools) -> bool:
    """Whether the rows fill a tenth of their grid, or the repeated ones lie where it is that full."""
    if not repeated.any():
        return False
    gaps = np.diff(np.sort(distinct, axis=0), axis=0)
    usual = [np.median(own[own > _TIED * own.sum()]) if own.any() else np.inf for own in gaps.T]
    finest = np.where(gaps > _TIED * gaps.sum(axis=0), gaps, np.inf).min(axis=0, initial=np.inf)
    if np.log1p(np.minimum(gaps, usual).sum(axis=0) / finest).sum() <= np.log(10 * len(distinct)):
        return True
    expected = np.full(repeated.sum(), float(len(distinct)))  # of other rows, were the columns independent
    for column in distinct.T:
        _, level_of, counts = np.unique(column, return_inverse=True, return_counts=True)
        expected *= (counts[level_of[repeated]] - 1) / len(distinct)
    return bool(np.median(expected) > 0.1)


def steps_of(values: Floats) -> Floats:
    """For each cell, the width of the range of values that it stands for: 0 for a measurement."""
    return np.maximum(np.column_stack([_steps(column) for column in values.T]), _count_unit(values))


def trimmed(n: int) -> int:
    """How many values at each end of a column may be wild."""
    return max(n // 100, int(n >= _CLOUD))


def _steps(column: Floats) -> Floats:
    """A tied value reaches as far as it takes to find other rows, half as many as its own."""
    order, n = np.argsort(column), len(column)
    ordered, steps = column[order], np.zeros(n)
    trim = trimmed(n)
    reach = ordered[-1 - trim] - ordered[trim]
    firsts = np.flatnonzero(np.diff(ordered, prepend=-np.inf) > _TIED * reach)
    if len(firsts) in (1, n):
        return steps
    counts = np.diff(firsts, append=n)
    lasts, half = firsts + counts - 1, (counts + 1) // 2
    down = np.where(firsts > 0, ordered[firsts] - ordered[np.maximum(firsts - half, 0)], np.inf)
    up = np.where(lasts < n - 1, ordered[np.minimum(lasts + half, n - 1)] - ordered[lasts], np.inf)
    steps[order] = (np.minimum(down, up) * (counts > 1)).repeat(counts)
    # Weighted counts, as in TF-IDF, tie only at 0, but all come in steps as long as the first.
    return np.maximum(steps, ordered[firsts[1]] - ordered[0] if counts[0] >= max(_PILE, n / 20) else 0)


def _count_unit(values: Floats, rows: int = 50, most: int = 20) -> float:
    """Where each row is whole counts over a total of its own, what a count of 1 usually comes to; or else 0."""
    units, patterns = [], set()
    for row in values[:rows]:
        levels = np.unique(np.abs(row[np.abs(row) > 1e-9 * np.abs(row).max()]))
        if len(levels) > 1:
            tried = np.diff(levels, prepend=0).min() / np.arange(1, most + 1)
            counts = levels / tried[:, None]
            whole = (np.abs(counts - counts.round()) < 1e-3).all(axis=1) & (counts[:, -1] < 1e4)
            units.append(tried[whole.argmax()] * whole.any())
            patterns.add(counts[whole.argmax()].round().tobytes())
    return (
        float(np.median(units)) if len(patterns) > 2 and np.count_nonzero(units) > 0.8 * len(units) else 0.0
    )
