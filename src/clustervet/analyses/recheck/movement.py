"""How far each cluster has moved, and in which columns."""

from typing import Any, NamedTuple

import numpy as np

from clustervet.analyses.recheck.periods import Periods
from clustervet.analyses.recheck.thresholds import LEVEL_OTHER, SMALL_SHIFT
from clustervet.arrays import Floats, Ints
from clustervet.geometry import FEWEST_ROWS
from clustervet.inputs.points import as_floats, is_numeric, is_sparse
from clustervet.spaces.base import unit_of

_MOST_ROWS = 5000  # of a cluster in each period, which give a shift to within 0.04
_LEVELS = 32  # the commonest of a category
_NAMED = 3  # columns for each cluster


class Move(NamedTuple):
    """A column's mean, or the share of one `level` of it, `then` and `now`. `shift` is in standard deviations."""

    column: Any
    level: Any
    then: float
    now: float
    shift: float


class Movement:
    """Compares rows on the columns as the metric sees them, with a category as one column for each level."""

    def __init__(self, periods: Periods, k: int) -> None:
        self.periods, self.space, self.k = periods, periods.space, k
        space = self.space
        self.levels = {j: _level_rows(space.data[:, j]) for j in np.flatnonzero(space.nominal).tolist()}
        self.numeric = np.setdiff1d(np.arange(space.data.shape[1]), list(self.levels))
        self.indicators = [(j, row) for j, rows in self.levels.items() for row in rows.tolist()]

    def between(self, old: Ints, new: Ints) -> list[Move] | None:
        """The largest moves that are beyond chance; None if there are too few rows. The rows are in random order."""
        from scipy.special import stdtr

        if min(len(old), len(new)) < FEWEST_ROWS:
            return None
        tables = self._read(old[:_MOST_ROWS]), self._read(new[:_MOST_ROWS])
        (m, then, before), (n, now, after) = map(_moments, tables)
        within = (m * before + n * after) / (m + n)
        # A column that barely varies has little say in the distances, so it is held to the average spread.
        least = max(float(np.nanmean(np.append(within, 0))), 1e-300)
        shifts = (now - then) / np.sqrt(np.maximum((before + after) / 2, least))
        # The larger of Welch's variance and that under shuffling: neither outliers nor ties then pass for a move.
        shuffled = within * (1 / m + 1 / n) + (now - then) ** 2 / (m + n)
        errors = np.sqrt(np.maximum(before / m + after / n, shuffled) + 1e-300)
        pvalues = 2 * stdtr(m + n, -np.abs(now - then) / errors)
        moved = np.flatnonzero(
            (pvalues <= LEVEL_OTHER / self.k / len(shifts)) & (np.abs(shifts) >= SMALL_SHIFT)
        )
        largest = moved[np.argsort(-np.abs(shifts[moved]), kind="stable")[:_NAMED]]
        return [self._move(place, old, new, float(shifts[place])) for place in largest.tolist()]

    def _read(self, rows: Ints) -> Any:
        space = self.space
        if space.has_coordinates:
            return space.features(rows)
        cells = space.data[rows].astype(np.float64)
        if not space.is_mixed:
            return cells / unit_of(float(abs(space.data).max()))
        if is_sparse(cells):
            return cells
        flags = [self._is_level(j, row, rows) * space.weights[j] for j, row in self.indicators]
        return np.column_stack([cells[:, self.numeric] * space.weights[self.numeric], *flags])

    def _is_level(self, j: int, example: int, rows: Ints) -> Floats:
        cells = self.space.data[rows, j]
        return np.where(np.isnan(cells), np.nan, cells == self.space.data[example, j])

    def _move(self, place: int, old: Ints, new: Ints, shift: float) -> Move:
        """In the column's own units, and over all the rows."""
        table, names = self.periods.unscaled, self.space.columns
        if place >= len(self.numeric):
            j, example = self.indicators[place - len(self.numeric)]
            level = getattr(table, "iloc", table)[example, j]
            then, now = (float(np.nanmean(self._is_level(j, example, rows))) for rows in (old, new))
        else:
            j, level = int(self.numeric[place]), None
            then, now = (_mean(table, rows, j) for rows in (old, new))
        return Move(names[j] if names else j, level, then, now, shift)


def _level_rows(cells: Floats) -> Ints:
    """A row with each of the commonest levels."""
    levels, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
    known = ~np.isnan(levels)
    return np.asarray(firsts[known][np.argsort(-counts[known], kind="stable")[:_LEVELS]])


def _moments(table: Any) -> tuple[Floats, Floats, Floats]:
    """Each column's count of cells, mean and variance; NaN if it has too few."""
    if is_sparse(table):
        means = table.mean(axis=0)
        return (
            np.full(len(means), table.shape[0]),
            means,
            np.maximum(table.power(2).mean(axis=0) - means**2, 0),
        )
    counts = np.count_nonzero(~np.isnan(table), axis=0).astype(np.float64)
    counts[counts < FEWEST_ROWS] = np.nan
    origin = np.fmin.reduce(table)  # so that a constant column has exactly its value for a mean
    means = origin + np.nansum(table - origin, axis=0) / counts
    return counts, means, np.nansum((table - means) ** 2, axis=0) / counts


def _mean(table: Any, rows: Ints, j: int) -> float:
    """NaN for times and ordered categories."""
    if is_sparse(table):
        return float(table[:, [j]][rows].mean())
    if isinstance(table, np.ndarray):
        return float(np.nanmean(table[rows, j], dtype=np.float64))
    column = table.iloc[rows, j]
    return float(np.nanmean(as_floats(column))) if is_numeric(column) else np.nan
