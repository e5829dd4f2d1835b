"""Clusters that come from how the table was written down: one column's units, one category, or a few wild cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.engine import Case
from clustervet.geometry import Geometry
from clustervet.indices import INDICES
from clustervet.inputs.labels import as_labels
from clustervet.inputs.partition import Partition
from clustervet.inputs.points import is_sparse
from clustervet.report.subject import Subject
from clustervet.spaces import as_space
from clustervet.spaces.vectors import read_dense
from clustervet.summaries.moments import Moments, over
from clustervet.summaries.neighbours import neighbours

_BY_UNITS = ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine", "correlation")
_DOMINANT = 0.95
_ROWS, _COLUMNS, _LEVELS = 2000, 200, 12
_MOST_OUTLIERS, _ROWS_AN_OUTLIER = 4, 20
_WILD = 5  # how many times farther out an outlier lies than the next value
TAIL = 0.05  # of the rows: in a Gaussian column they hold 28% of the variance
_SKEWED = 1 / 3  # of all the variance, in columns that have such a tail
_ONE_VALUE = 0.95  # of a category's information that the clusters must hold
_RELATED = 0.25  # Cohen's kappa, of a row's category with its nearest neighbour's


@dataclass(frozen=True)
class Dominance:
    """The few columns that hold `share` of the variance; standard deviations of the first and of the next."""

    columns: list[str]
    share: float
    spread: float
    next_column: str
    next_spread: float


@dataclass(frozen=True)
class Skew:
    """The columns in which the `TAIL` of the rows hold most of the variance; and that `share`, on average."""

    columns: list[str]
    share: float


@dataclass(frozen=True)
class Outlier:
    """A cell far outside the range of the rest of its column. `place` is its row's number, and `row` its name."""

    place: int
    row: Any
    column: str
    value: float


@dataclass(frozen=True)
class Restatement:
    """Categories of which each cluster holds one value.

    `same`: the clusters are that category and no more. `unrelated`: the measurements say nothing of it.
    """

    columns: list[str]
    share: float
    same: bool
    feature: bool
    unrelated: bool


def outliers(subject: Subject) -> list[Outlier]:
    """The few cells that make most of their column's variance, in a column whose other values end far short of them."""
    numbers, found = subject.numbers, []
    if (
        numbers is None
        or is_sparse(numbers)
        or len(subject.names) > _COLUMNS
        or len(numbers) < _ROWS_AN_OUTLIER
    ):
        return []
    most = min(_MOST_OUTLIERS, len(numbers) // _ROWS_AN_OUTLIER)
    for name, column in zip(subject.names, numbers.T, strict=True):
        known = np.flatnonzero(~np.isnan(column))
        if len(known) < _ROWS_AN_OUTLIER:
            continue
        offsets = np.abs(column[known] / 2 - np.median(column[known[:_ROWS]] / 2))
        top = np.argpartition(-offsets, most)[: most + 1]
        top = top[np.argsort(-offsets[top], kind="stable")]
        count = (
            np.flatnonzero((offsets[top[:-1]] / _WILD > offsets[top[1:]]) & (offsets[top[1:]] > 0)).max(
                initial=-1
            )
            + 1
        )
        squares = (offsets / (offsets[top[0]] or 1)) ** 2
        if squares[top[:count]].sum() > squares.sum() / 2:
            found += [
                Outlier(row, subject.row_name(row), name, subject.own_units.cell(row, name, column[row]))
                for row in known[top[:count]].tolist()
            ]
    return found


def dominance(subject: Subject, moments: Moments) -> Dominance | None:
    """Columns that dwarf the others inside clusters too. One that only parts the clusters is a real signal."""
    if subject.space.metric not in _BY_UNITS or is_sparse(subject.numbers):
        return None
    scale = (moments.unit / moments.unit.max()) ** 2
    total, within = moments.variances * scale, moments.within * scale
    order = np.argsort(-total)
    for count in range(1, min(3, int(np.count_nonzero(within)) // 2) + 1):
        top = order[:count]
        if all(part[top].sum() > _DOMINANT * part.sum() for part in (total, within)):
            spreads, after = np.sqrt(moments.variances) * moments.unit, order[count]
            names, share = [subject.names[j] for j in top], float(total[top].sum() / total.sum())
            return Dominance(
                names, share, float(spreads[top[0]]), subject.names[after], float(spreads[after])
            )
    return None


def skew(subject: Subject, rows: Ints) -> Skew | None:
    """Among these `rows`, which hold no wild cell. A flag or a count of few values is no skewed amount."""
    if (
        subject.numbers is None
        or is_sparse(subject.numbers)
        or len(subject.names) > _COLUMNS
        or len(rows) < 2 / TAIL
    ):
        return None
    values = read_dense(subject.numbers, rows)
    values = values / (np.nanmax(np.abs(values)) or 1)
    squares = np.sort(
        np.nan_to_num(values - np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0).clip(1)) ** 2,
        axis=0,
    )
    totals = squares.sum(axis=0)
    shares = over(squares[-int(TAIL * len(rows)) :].sum(axis=0), totals)
    tailed = (shares > 0.5) & np.array([len(np.unique(column)) > _LEVELS for column in values.T])
    weights = 1.0 * (totals > 0) if subject.space.metric == "gower" else totals
    if weights[tailed].sum() <= _SKEWED * weights.sum():
        return None
    order = np.flatnonzero(tailed)[np.argsort(-shares[tailed], kind="stable")]
    return Skew([subject.names[j] for j in order], float(shares[tailed].mean()))


def category_share(geometry: Geometry) -> float | None:
    """Under Gower's metric, the part of the mean distance that comes from categories, if numbers are there too."""
    space = geometry.space
    if all(space.nominal) or not any(space.nominal):
        return None
    first, second = space.data[geometry.rows], space.data[np.roll(geometry.rows, 1)]
    parts = np.nansum(np.minimum(np.abs(first - second), 1), axis=0) * space.weights
    return float(parts[space.nominal].sum() / (parts.sum() or 1))


def restatement(subject: Subject, partition: Partition, geometry: Geometry) -> Restatement | None:
    """The category that the clusters repeat or, failing that, those that split them to no purpose."""
    rows = geometry.rows[partition.codes[geometry.rows] >= 0][:_ROWS]
    codes, (coded, measurements) = partition.codes[rows], _columns(subject, rows)
    if not len(rows) or len(rows) < 5 * len(np.unique(codes)):  # tiny clusters are pure by chance
        return None
    features = {name: levels.codes[rows] for name, levels in subject.categories.items()} | coded
    context = {name: levels.codes[rows] for name, levels in subject.context.items()}
    nearest = _nearest(measurements)
    splitting = []
    for name, levels, share, same in _held(features | context, codes):
        unrelated = name in features and nearest is not None and _kappa(levels, nearest) < _RELATED
        if same:
            return Restatement([name], share, True, name in features, unrelated)
        splitting += [(name, share)] * unrelated
    if not splitting:
        return None
    return Restatement([name for name, _ in splitting], min(s for _, s in splitting), False, True, True)


def _columns(subject: Subject, rows: Ints) -> tuple[dict[str, Ints], list[Floats]]:
    """Numeric features that have a few values, as codes; and the others."""
    coded, measurements = dict[str, Ints](), list[Floats]()
    if subject.numbers is not None and len(subject.names) <= _COLUMNS:
        for name, column in zip(subject.names, read_dense(subject.numbers, rows).T, strict=True):
            values, codes = np.unique(column, return_inverse=True)
            if len(values) <= min(_LEVELS, len(rows) // 5):
                coded[name] = codes
            else:
                measurements.append(column)
    return coded, measurements


def _held(categories: dict[str, Ints], codes: Ints) -> Iterator[tuple[str, Ints, float, bool]]:
    """Each category that the clusters determine, its purity, and whether it determines them too."""
    for name, levels in categories.items():
        if np.bincount(levels).max() < len(levels):
            case = Case(truth=as_labels(levels), groups=as_labels(codes))
            if case.apply(INDICES["homogeneity"]) >= _ONE_VALUE:
                yield (
                    name,
                    levels,
                    case.apply(INDICES["purity"]),
                    case.apply(INDICES["completeness"]) >= _ONE_VALUE,
                )


def _nearest(measurements: list[Floats]) -> Ints | None:
    """Each row's nearest, with the measurements on one scale."""
    if not measurements:
        return None
    points = np.column_stack(measurements)
    points = points / np.nanmax(np.abs(points), axis=0)
    points = np.nan_to_num((points - np.nanmean(points, axis=0)) / np.nanstd(points, axis=0))
    return neighbours(as_space(points), 1).indices[:, 0]


def _kappa(levels: Ints, nearest: Ints) -> float:
    by_chance = ((np.bincount(levels) / len(levels)) ** 2).sum()
    return float(((levels == levels[nearest]).mean() - by_chance) / (1 - by_chance))
