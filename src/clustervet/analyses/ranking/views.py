"""A sample of rows as points in a few Euclidean dimensions: as given and, where units differ, standardised."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from clustervet.analyses.tendency.columns import columns_of, narrowed
from clustervet.analyses.tendency.table import as_table
from clustervet.arrays import Floats, Ints
from clustervet.spaces import Space, SparseVectors, Vectors
from clustervet.spaces.others import MixedSpace
from clustervet.spaces.vectors import ANGULAR, read_dense

MAX_ROWS = 2000
_DIMENSIONS = 32
_MAX_COLUMNS = 1000  # beyond this exact principal components cost too much
_UNEQUAL_UNITS = 3.0
_FEWEST_STEPS = 3  # in a column's spread

Reader = Callable[[Ints], Floats]


@dataclass(frozen=True, eq=False)
class View:
    """The principal coordinates of some rows.

    Rounding and categories leave gaps that are not valleys. Row j of `grain` is the move that one step
    of such a column makes.
    """

    standardised: bool
    points: Floats
    grain: Floats
    place: Reader | None = None  # the coordinates of any rows of the space, if they follow from columns

    def step_along(self, direction: Floats) -> float:
        """The gap that rounding alone leaves in a direction."""
        return _largest_move(np.abs(self.grain @ direction))

    @property
    def step(self) -> float:
        """The gap that rounding alone leaves between neighbouring rows."""
        return _largest_move(np.linalg.norm(self.grain, axis=1))


def _largest_move(moves: Floats) -> float:
    """A change of category moves two of its indicator columns at once."""
    return float(np.linalg.norm(np.sort(moves)[-2:])) if len(moves) else 0.0


def distinct_rows(space: Space, rows: Ints, rng: np.random.Generator) -> Ints:
    """`rows` without copies, each set of which would pass for a dense cluster."""
    return rows[as_table(columns_of(space, rows, rng), rng)[1]]


def views_of(space: Space, rows: Ints, rng: np.random.Generator) -> list[View]:
    """The views in which clusterings of `rows` are judged."""
    read, weights = _columns(space, rows)
    if read is None:
        values = narrowed(columns_of(space, rows, rng), rng)
        scales = np.full(values.shape[1], 1 / (np.ptp(values, axis=0).max() or 1))
        return [_view(False, None, values, scales, 0 * scales)]
    values = read(rows)
    spreads, steps = np.array([_spread_and_step(column) for column in values.T]).T
    views = [_view(False, read, values, weights / (spreads.max() or 1), steps)]
    varying = spreads[spreads * weights > 0]
    unequal = len(varying) > 1 and varying.max() > _UNEQUAL_UNITS * varying.min()
    if unequal and space.metric not in ANGULAR:
        views.append(_view(True, read, values, weights / np.where(spreads > 0, spreads, np.inf), steps))
    return views


def _spread_and_step(column: Floats) -> tuple[float, float]:
    """The deviation, with the extremes pulled in; and the distance from a repeated value to the next."""
    ordered = np.sort(column[~np.isnan(column)])
    levels, counts = np.unique(ordered, return_counts=True)
    if len(levels) < 2:
        return 0.0, 0.0
    gaps, trim = np.diff(levels), len(ordered) // 100
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps)) * (counts > 1)
    step = float(np.sort(nearest.repeat(counts))[3 * len(ordered) // 4])  # grids can be uneven
    # Categories split the rows so cleanly that, standardised in full, they would outweigh the numbers.
    return max(
        float((ordered.clip(ordered[trim], ordered[-1 - trim]) - ordered[trim]).std()), _FEWEST_STEPS * step
    ), step


def _view(standardised: bool, read: Reader | None, values: Floats, scales: Floats, steps: Floats) -> View:
    centre = np.ma.masked_invalid(values).mean(axis=0).filled(0)

    def centred(cells: Floats) -> Floats:
        """A missing cell is taken to be average."""
        cells = cells - centre
        cells[np.isnan(cells)] = 0
        return np.asarray(cells)

    scaled = centred(values) * scales
    axes = np.linalg.eigh(scaled.T @ scaled)[1][:, ::-1][:, :_DIMENSIONS] * scales[:, None]
    place = None if read is None else lambda rows: centred(read(rows)) @ axes
    return View(standardised, centred(values) @ axes, (axes * steps[:, None])[steps > 0], place)


def _columns(space: Space, rows: Ints) -> tuple[Reader | None, Floats]:
    """A reader of numeric columns whose distances follow the space's, if there are such, and their weights."""
    width = space.data.shape[1]
    if isinstance(space, MixedSpace) and space.metric != "jaccard":
        cells = read_dense(space.data, rows)
        levels = [
            _levels(column) if nominal else None
            for column, nominal in zip(cells.T, space.nominal, strict=True)
        ]
        widths = [1 if known is None else len(known) for known in levels]
        return partial(_indicators, space, levels), np.repeat(space.weights, widths)
    if isinstance(space, Vectors) and not isinstance(space, SparseVectors) and width <= _MAX_COLUMNS:
        return space.features, np.ones(width)
    return None, np.empty(0)


def _levels(column: Floats) -> Floats:
    """A category's commonest levels. One with a level for each row would otherwise fill the table."""
    levels, counts = np.unique(np.nan_to_num(column, nan=-1), return_counts=True)
    return levels[np.argsort(-counts, kind="stable")[:_DIMENSIONS]]


def _indicators(space: MixedSpace, levels: list[Floats | None], rows: Ints) -> Floats:
    """Numbers as they are, and each category as columns that put two levels 1 apart. NaN stays NaN."""
    cells = read_dense(space.data, rows).T[:, :, None]
    return np.hstack(
        [
            column if known is None else (column == known) / np.sqrt(2) + 0 * column
            for column, known in zip(cells, levels, strict=True)
        ]
    )
