"""What sets each cluster apart: the columns in which it differs most from the other rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.display import name_of, percent
from clustervet.inputs.partition import Partition
from clustervet.inputs.points import is_sparse
from clustervet.report.subject import Subject
from clustervet.report.tables import Prose
from clustervet.report.words import rounded
from clustervet.runtime.blocks import in_order, slices

_LEAST_EFFECT = 0.3  # standard deviations
_TRAITS, _TERMS = 3, 6  # a text's subject takes more words to tell


@dataclass(frozen=True)
class Moments:
    """Weighted counts, sums and sums of squares of `(value - origin) / unit`: groups by columns."""

    counts: Floats
    sums: Floats
    squares: Floats
    origin: Floats
    unit: Floats

    @property
    def variances(self) -> Floats:
        """Over all groups, in `unit` squared."""
        counts = self.counts.sum(axis=0)
        return np.maximum(
            _over(self.squares.sum(axis=0), counts) - _over(self.sums.sum(axis=0), counts) ** 2, 0
        )

    @property
    def within(self) -> Floats:
        """The variances around each group's own mean."""
        residual = (self.squares - _over(self.sums**2, self.counts)).sum(axis=0)
        return np.maximum(_over(residual, self.counts.sum(axis=0)), 0)


class Trait(NamedTuple):
    """A cluster's mean in a column, or its share of a category's `level`, beside the other rows'."""

    cluster: Any
    column: str
    level: str | None
    inside: float
    outside: float
    effect: float  # their difference, in standard deviations of the column

    def unscaled(self, centre: float, spread: float) -> "Trait":
        """In the units that the column had before it was scaled."""
        return self._replace(inside=self.inside * spread + centre, outside=self.outside * spread + centre)

    def __str__(self) -> str:
        column = name_of(self.column)
        if self.level is not None:
            return (
                f"{column} is {name_of(self.level)} ({percent(self.inside)} against {percent(self.outside)})"
            )
        spread = abs((self.inside - self.outside) / self.effect)
        means = f"{rounded(self.inside, spread)} against {rounded(self.outside, spread)}"
        return f"{'high' if self.effect > 0 else 'low'} {column} ({means})"


def _grouped(partition: Partition, shown: Ints) -> Ints:
    """Each row's place in `shown`; the other clusters' rows make one more group, and noise is -1."""
    places = np.full(partition.k + 1, len(shown))
    places[shown], places[-1] = np.arange(len(shown)), -1
    return places[partition.codes]


def moments(numbers: Any, partition: Partition, shown: Ints) -> Moments:
    """Of each cluster in `shown`, and of the rest together. Missing cells and noise count for nothing."""
    from scipy.sparse import csr_array

    groups, weights, count = _grouped(partition, shown), partition.row_weights, len(shown) + 1

    def members(part: slice) -> Any:
        rows = np.flatnonzero(groups[part] >= 0)
        return csr_array((weights[part][rows], (groups[part][rows], rows)), (count, part.stop - part.start))

    n, width = numbers.shape
    if is_sparse(numbers):
        scale, member = float(np.abs(numbers.data).max(initial=0)) or 1.0, members(slice(0, n))
        values = numbers.astype(np.float64) / scale
        sums, squares = ((member @ terms).toarray() for terms in (values, values.power(2)))
        counts = np.broadcast_to(member.sum(axis=1)[:, None], sums.shape)
        return Moments(counts, sums, squares, np.zeros(width), np.full(width, scale))
    low, high = (extreme.reduce(numbers).astype(np.float64) for extreme in (np.fmin, np.fmax))
    origin, reach = np.nan_to_num(low / 2 + high / 2), high / 2 - low / 2  # the whole range could overflow
    unit = np.where(reach > 0, reach, 1.0)

    def of(part: slice) -> Floats:
        values, member = (numbers[part] - origin) / unit, members(part)
        missing = np.isnan(values)
        values[missing] = 0
        return np.array([member @ ~missing, member @ values, member @ values**2])

    counts, sums, squares = sum(
        in_order(of, slices(n, 2**20 // width), "Profiles"), np.zeros((3, count, width))
    )
    return Moments(counts, sums, squares, origin, unit)


def traits(subject: Subject, partition: Partition, shown: Ints, numeric: Moments | None) -> list[Trait]:
    """For each cluster in `shown`, its most distinctive columns: large differences, and beyond chance."""
    groups, names = _grouped(partition, shown), partition.names[shown].tolist()
    sizes = np.bincount(groups + 1, minlength=len(shown) + 2)[1:]
    terms, found = is_sparse(subject.numbers), list[list[Trait]]([] for _ in shown)
    amounts = {name: c.names[c.codes] for name, c in subject.context.items() if c.names.dtype.kind == "f"}
    categories = subject.categories | {name: c for name, c in subject.context.items() if name not in amounts}
    # In standard errors: about the largest of this many chance differences, and one more.
    bar = 1 + np.sqrt(
        2
        * np.log(len(shown) * (len(subject.names) + len(amounts) + sum(c.k for c in categories.values())) + 1)
    )
    least = np.maximum(
        _LEAST_EFFECT, bar * np.sqrt(1 / np.maximum(sizes, 1) + 1 / np.maximum(sizes.sum() - sizes, 1))
    )
    if numeric is not None:
        for place, j, *figures in _differences(numeric, least, _TERMS):
            found[place].append(Trait(names[place], subject.names[j], None, *figures))
    for column, values in amounts.items():
        for place, _, *figures in _differences(moments(values[:, None], partition, shown), least, 1):
            found[place].append(Trait(names[place], column, None, *figures))
    for column, levels in categories.items():
        for place, j, *figures in _differences(
            _shares(levels, groups, partition, len(shown) + 1), least, 1, True
        ):
            found[place].append(Trait(names[place], column, levels.names[j], *figures))
    ranked = (sorted(own, key=lambda trait: -abs(trait.effect)) for own in found)
    return [trait for own in ranked for trait in own[: _TERMS if terms else _TRAITS]]


def as_prose(found: list[Trait], names: list[Any]) -> Prose:
    texts = [
        "; ".join(str(t) for t in found if t.cluster == name) or "no column stands out" for name in names
    ]
    return Prose({"cluster": names, "what stands out (mean or share, against the other clusters)": texts})


def _shares(levels: Partition, groups: Ints, partition: Partition, count: int) -> Moments:
    """A category, as one 0/1 column for each level."""
    cells = np.bincount((groups + 1) * levels.k + levels.codes, partition.row_weights, (count + 1) * levels.k)
    sums = cells.reshape(-1, levels.k)[1:].astype(np.float64)
    counts = np.broadcast_to(sums.sum(axis=1, keepdims=True), sums.shape)
    return Moments(counts, sums, sums, np.zeros(levels.k), np.ones(levels.k))


def _differences(
    m: Moments, least: Floats, most: int, upward: bool = False
) -> Iterator[tuple[int, int, float, float, float]]:
    """Each group's largest differences from the rest: its place, the column, both means and the effect."""
    all_counts, all_sums, spreads = m.counts.sum(axis=0), m.sums.sum(axis=0), np.sqrt(m.variances)
    for place in range(len(m.sums) - 1):
        counts, rest = m.counts[place], all_counts - m.counts[place]
        inside, outside = _over(m.sums[place], counts), _over(all_sums - m.sums[place], rest)
        effects = _over(inside - outside, spreads) * (
            (counts > 0) & (rest > 1e-9 * all_counts) & (spreads > 1e-7)
        )
        sizes = effects if upward else np.abs(effects)
        for j in np.argsort(-sizes, kind="stable")[:most]:
            if sizes[j] >= least[place]:
                own, others = (float(mean[j] * m.unit[j] + m.origin[j]) for mean in (inside, outside))
                yield place, j, own, others, float(effects[j])


def _over(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 0)
