"""A table made fit for density estimates, and the views of it that the tests search.

Whole numbers, categories and piles at zero leave gaps that are not groups. Each such column gets noise
that closes its own gaps. A projection takes the noise of only the few columns that weigh most in it, so
that groups which differ in many discrete columns at once stay apart.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustervet.analyses.tendency.columns import narrowed
from clustervet.arrays import Bools, Floats, Ints

BLUR = 0.6  # in steps; at 0.5 two neighbouring values just merge into one mode
UNEQUAL_UNITS = 3.0  # columns whose spreads differ by less are searched only as given


@dataclass(frozen=True)
class View:
    """Principal axes of the table under one scaling of its columns."""

    note: str
    scales: Floats  # what each column is divided by
    axes: Floats  # columns x components, applied to the unscaled table
    spreads: Floats  # standard deviation along each axis


@dataclass(frozen=True)
class Table:
    """Centred columns, and the noise that would make each continuous."""

    values: Floats
    noise: Floats

    def __len__(self) -> int:
        return len(self.values)

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    def subset(self, rows: Ints) -> "Table":
        return Table(self.values[rows], self.noise[rows])

    @cached_property
    def smooth(self) -> Floats:
        return self.values + self.noise

    @cached_property
    def coarseness(self) -> Floats:
        return np.asarray(np.sqrt(np.mean(self.noise**2, axis=0)))

    def lines(self, directions: Floats) -> Floats:
        """Positions along each direction, each taken on its own."""
        if not self.coarseness.any():
            return self.values @ directions
        weights = np.abs(directions) * self.coarseness[:, None]
        heaviest = (
            np.argsort(np.argsort(-weights, axis=0), axis=0) < 2
        )  # a one-hot category moves two at once
        return self.values @ directions + self.noise @ (directions * heaviest)

    def coordinates(self, axes: Floats) -> Floats:
        """Positions in the space that the axes span together."""
        heaviest = np.argsort(-np.linalg.norm(axes, axis=1) * self.coarseness)[: 2 * axes.shape[1]]
        return self.values @ axes + self.noise[:, heaviest] @ axes[heaviest]

    @cached_property
    def spreads(self) -> Floats:
        """Each column's standard deviation, with its extremes pulled in."""
        ordered, trim = np.sort(self.smooth, axis=0), len(self) // 100
        spreads = ordered.clip(ordered[trim], ordered[-1 - trim]).std(axis=0)
        return np.where(spreads > 1e-100, spreads, spreads.max() or 1.0)

    @cached_property
    def views(self) -> list[View]:
        """The table as given and, where its units differ, standardised."""
        views = [self._view("", np.ones(self.width))]
        if self.spreads.max() > UNEQUAL_UNITS * self.spreads.min():
            views.append(self._view(" of the standardised columns", self.spreads))
        return [view for view in views if len(view.spreads)]

    def _view(self, note: str, scales: Floats) -> View:
        scaled = tamed(self.values / scales)
        variances, axes = np.linalg.eigh(scaled.T @ scaled / len(scaled))
        kept = np.flatnonzero(variances > max(1e-12 * variances[-1], 1e-200))[::-1]
        return View(note, scales, axes[:, kept] / scales[:, None], np.sqrt(variances[kept]))


def tamed(points: Floats) -> Floats:
    """Centred points with far outliers pulled in, so that a few rows cannot claim an axis."""
    points = points - np.median(points, axis=0)
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    limit = 2 * np.quantile(lengths, 0.9)
    if limit > 0:
        points = points * (limit / np.maximum(lengths, limit))
    return np.asarray(points - points.mean(axis=0))


def as_table(values: Floats, rng: np.random.Generator) -> tuple[Table, Ints]:
    """The table of `values`, centred and brought near 1, and which of its rows it holds."""
    rows = _informative_rows(values)
    values = values[rows] / (np.abs(values).max() or 1.0)
    values = values - np.median(values, axis=0)
    values = narrowed(values / (np.abs(values).max() or 1.0), rng)
    noise = np.zeros_like(values)
    for j in np.flatnonzero((np.diff(np.sort(values, axis=0), axis=0) == 0).any(axis=0)):
        noise[:, j] = _closing_noise(values[:, j], rng)
    return Table(values, noise), rows


def _closing_noise(column: Floats, rng: np.random.Generator) -> Floats:
    """Noise that blurs tied values into their neighbours and spreads a pile at either end inwards."""
    levels, level_of, counts = np.unique(column, return_inverse=True, return_counts=True)
    noise = np.zeros(len(column))
    if len(levels) < 2:
        return noise
    gaps = np.diff(levels)
    steps = np.minimum(np.r_[gaps, np.inf], np.r_[np.inf, gaps]) * (counts > 1)
    unit = 0.0
    for end, inner in ((0, 1), (-1, -2)):
        if len(levels) > 2 and counts[end] > 2 * counts[inner] + 1:
            piled = column == levels[end]
            noise[piled] = rng.random(counts[end]) * (np.median(column[~piled]) - levels[end])
            steps[end] = steps[inner]
            # Counts divided by each row's length, as in TF-IDF, tie only at 0 but still come in steps.
            unit = max(unit, gaps[end])
    blur = np.maximum(np.quantile(steps[level_of], 0.9) * (counts > 1)[level_of], unit)
    return np.asarray(noise + rng.normal(0, BLUR, len(column)) * blur)


def _informative_rows(values: Floats) -> Ints:
    """All rows where equal ones could meet by chance, as on a coarse grid; otherwise one of each."""
    rows = np.ascontiguousarray(values + 0.0).view(f"V{values[0].nbytes}")  # -0.0 + 0.0 has the bytes of 0.0
    _, firsts, copies = np.unique(rows, return_index=True, return_counts=True)
    if len(firsts) == len(values) or _is_coarse(values[firsts], copies > 1):
        return np.arange(len(values))
    return np.sort(firsts)


def _is_coarse(distinct: Floats, repeated: Bools) -> bool:
    """Whether the rows fill a tenth of their grid, or the repeated ones lie where it is that full."""
    gaps = np.diff(np.sort(distinct, axis=0), axis=0)
    finest = np.where(gaps > 0, gaps, np.inf).min(axis=0, initial=np.inf)
    if np.log1p(gaps.sum(axis=0) / finest).sum() <= np.log(10 * len(distinct)):
        return True
    expected = np.full(repeated.sum(), float(len(distinct)))  # of other rows, were the columns independent
    for column in distinct.T:
        _, level_of, counts = np.unique(column, return_inverse=True, return_counts=True)
        expected *= (counts[level_of[repeated]] - 1) / len(distinct)
    return bool(np.median(expected) > 0.1)
