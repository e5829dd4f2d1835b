"""Clusters that come from how the table was written down: one column's units, or one category."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.engine import Case
from clustervet.indices import INDICES
from clustervet.inputs.labels import as_labels
from clustervet.inputs.partition import Partition
from clustervet.inputs.points import is_sparse
from clustervet.report.profiles import Moments
from clustervet.report.subject import Subject
from clustervet.spaces import Space, as_space
from clustervet.spaces.others import MixedSpace
from clustervet.spaces.vectors import read_dense
from clustervet.summaries.neighbours import neighbours

_BY_UNITS = ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine", "correlation")
_DOMINANT = 0.95
_ROWS, _COLUMNS, _LEVELS = 2000, 200, 12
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
class Restatement:
    """Categories of which each cluster holds one value.

    `same`: the clusters are that category and no more. `unrelated`: the measurements say nothing of it.
    """

    columns: list[str]
    share: float
    same: bool
    feature: bool
    unrelated: bool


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


def category_share(space: Space, rng: np.random.Generator) -> float | None:
    """Under Gower's metric, the part of the mean distance that comes from categories, if numbers are there too."""
    if not isinstance(space, MixedSpace) or all(space.nominal) or not any(space.nominal):
        return None
    first, second = space.data[rng.integers(space.n, size=(2, _ROWS))]
    parts = np.nansum(np.minimum(np.abs(first - second), 1), axis=0) * space.weights
    return float(parts[space.nominal].sum() / (parts.sum() or 1))


def restatement(subject: Subject, partition: Partition, rng: np.random.Generator) -> Restatement | None:
    """The category that the clusters repeat or, failing that, those that split them to no purpose."""
    rows = np.sort(rng.choice(partition.order, min(len(partition.order), _ROWS), replace=False))
    codes, (coded, measurements) = partition.codes[rows], _columns(subject, rows)
    if len(rows) < 5 * len(np.unique(codes)):  # tiny clusters are pure by chance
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
