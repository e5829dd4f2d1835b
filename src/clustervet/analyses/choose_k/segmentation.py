"""Segments that must be delivered, groups or none: which to take, and whether another sample would draw them alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from clustervet.analyses.profiles import profiles
from clustervet.analyses.stability.analysis import RECOVERED
from clustervet.analyses.stability.refits import best_overlaps, mean_of
from clustervet.analyses.traits import in_full
from clustervet.arrays import Array, Bools, Floats, Ints
from clustervet.clusterers import Candidate, Pool, as_clusterer
from clustervet.clusterers.segments import TRIMMED, nearest_centres, trimmed_centres
from clustervet.display import Result, Table, listed, percent
from clustervet.evidence import LEVEL, Grade, is_borderline, settled
from clustervet.evidence.judge import main_parents
from clustervet.geometry import Geometry, completed
from clustervet.inputs.descriptors import as_descriptors
from clustervet.inputs.partition import as_partition
from clustervet.runtime.replicates import Failure, replicates
from clustervet.summaries.neighbours import NEIGHBOURS, neighbours

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["natural groups", "reproducible cut", "arbitrary cut"]
REPRODUCIBLE = RECOVERED  # the Jaccard overlap at which `stability`, too, takes a cluster to have come back
_NATURAL = 0.9  # of the rows, in segments that stand
_SPLITS, _SLOW_SPLITS = 12, 4  # into halves; fewer where each fit is a search of its own
_SLOW_ROWS = 2000
_CLUMP = 0.02  # of the rows: fewer are no segment
_NEAR = 0.2  # of a row's neighbours in another segment
_KINDS = {
    "natural groups": "natural groups",
    "reproducible cut": "a reproducible cut of a continuum",
    "arbitrary cut": "an arbitrary cut, which another sample would draw elsewhere",
}
_KEPT_APART = 0.95  # of each natural group's rows


@dataclass(frozen=True, repr=False, eq=False)
class Segmentation(Result):
    """Whether clusters that were made on request, called segments, are natural groups or mere cuts.

    Attributes
    ----------
    kind : {"natural groups", "reproducible cut", "arbitrary cut"}
        Natural groups are separated by dips in density. A reproducible cut divides a continuum where another
        sample would divide it too, and an arbitrary cut does not.
    reproducibility : float
        The mean Jaccard overlap between the segments found in two separate halves of the rows. If only some
        segments are natural groups, they are left out of the mean. It is NaN if no half could be fitted.
    near_border : float
        The share of the rows that have a fifth or more of their 10 nearest neighbours in another segment.
    segments : Table
        One row for each `segment`, with its `size`, `share`, `reproducibility` and `near_border`. `choose_k`
        adds a `profile`, which says in words what sets the segment apart.
    by_k : dict
        The reproducibility at each k, if that is what decided k.
    verdict : str
        The answer in words.
    """

    kind: Kind
    verdict: str
    reproducibility: float
    near_border: float
    segments: Table
    by_k: dict[int, float]

    def to_frame(self) -> "pd.DataFrame":
        """Return `segments` as a pandas frame.

        Returns
        -------
        DataFrame
            One row for each segment.
        """
        return self.segments.to_frame()

    def sections(self) -> list[str | Table]:
        table = self.segments
        figures = {name: table[name] for name in ("segment", "size")}
        figures |= {
            name.replace("_", " "): np.array([percent(share) for share in table[name].tolist()], object)
            for name in ("share", "reproducibility", "near_border")
        }
        described = zip(table["segment"], table["profile"], strict=True) if "profile" in table.columns else ()
        return [
            self.verdict,
            *self.choice(),
            Table(figures, "Segments"),
            *(f"{k}: {text}." for k, text in described),
        ]

    def choice(self) -> list[str]:
        """How k was chosen, if reproducibility chose it."""
        figures = listed((f"{percent(value)} at {k}" for k, value in self.by_k.items()), 12)
        return [f"No boundary decides how many, so reproducibility did: {figures}."] * (len(self.by_k) > 1)


def boundaries_decide(answer: Candidate, fewest: int) -> bool:
    """Not if they are worth nothing; nor if the answer reaches the `fewest` allowed only by cuts, or by clumps.

    A range from 2 only asks to leave out one cluster, so there a far clump is an answer.
    """
    found, sizeable = answer.assessment, int(_is_sizeable(answer.labels).sum())
    padded = (sizeable <= fewest and (found.grades == Grade.CUT).any()) or sizeable < fewest > 2
    return found.information > 0 and not padded


def _is_sizeable(labels: Ints) -> Bools:
    return np.asarray(np.bincount(labels + 1)[1:] >= _CLUMP * len(labels))


def trimmed(pool: Pool, ks: Sequence[int]) -> list[Candidate]:
    values = pool.geometry.values
    cuts = {k: nearest_centres(values, trimmed_centres(values, k, 0)) for k in ks}
    return [pool.candidate(as_clusterer(TRIMMED, k=k), labels) for k, labels in cuts.items()]


def keeping_apart(groups: Ints, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those that cut inside the natural `groups` and not across them, and spend no segment on a clump."""

    def keeps(labels: Ints) -> bool:
        heirs = main_parents(labels, np.where(_is_sizeable(groups)[groups], groups, -1))
        kept = np.bincount(groups, heirs[labels] == groups) >= _KEPT_APART * np.bincount(groups)
        return bool(kept[_is_sizeable(groups)].all() and _is_sizeable(labels).all())

    return [one for one in candidates if keeps(one.labels)]


class Reproducer:
    """Fits a candidate's clusterer on two separate halves of the rows, and compares the two on all of them.

    That foretells a fresh sample without bias. Comparing a refit with the original, whose rows it shares, flatters.
    """

    def __init__(self, pool: Pool, pvalue: float) -> None:
        self.judge, self.geometry, self.pvalue = pool.judge, pool.geometry, pvalue
        self._known: dict[int, Floats] = {}

    def standing(self, candidate: Candidate) -> Bools:
        """Which segments are natural groups. Where the evidence of groups is borderline, they must also come back."""
        found, stands = settled(self.judge, candidate.assessment), np.zeros(candidate.k, bool)
        stands[found.codes] = (found.cluster_grades >= Grade.TOUCHING) & (self.pvalue <= LEVEL)
        if stands.any() and is_borderline(self.pvalue):
            stands &= self.of(candidate) >= REPRODUCIBLE
        return stands

    def of(self, candidate: Candidate) -> Floats:
        """Each segment's mean Jaccard overlap."""
        if id(candidate) not in self._known:
            count = _SLOW_SPLITS if "view" in candidate.clusterer.params else _SPLITS
            outcomes = replicates(partial(self._once, candidate), count, np.random.default_rng(0))
            found = [one for one in outcomes if not isinstance(one, Failure)]
            self._known[id(candidate)] = mean_of(np.reshape(found, (len(found), candidate.k)))
        return self._known[id(candidate)]

    def mean(self, candidate: Candidate) -> float:
        """Over the segments that are cuts, if any is: natural groups come back anyhow, and would flatter them."""
        cuts = ~self.standing(candidate)
        return float(mean_of(self.of(candidate)[cuts if cuts.any() else ~cuts]))

    def _once(self, candidate: Candidate, rng: np.random.Generator) -> Floats:
        quick = candidate.clusterer.name == TRIMMED
        rows = np.arange(len(candidate.labels))[: None if quick else _SLOW_ROWS]
        first, second = (
            self._fit(candidate, rows, half, rng) for half in np.array_split(rng.permutation(rows), 2)
        )
        overlaps = np.full((2, candidate.k), np.nan)
        for at, (one, other) in enumerate(((first, second), (second, first))):
            heirs = main_parents(candidate.labels[rows], one)
            overlaps[at, : len(heirs)] = np.append(best_overlaps(one, other), 0)[heirs]
        return np.asarray(overlaps.mean(axis=0))

    def _fit(self, candidate: Candidate, rows: Ints, half: Ints, rng: np.random.Generator) -> Ints:
        geometry, clusterer = self.geometry, candidate.clusterer
        if clusterer.name == TRIMMED:
            return nearest_centres(
                geometry.values, trimmed_centres(geometry.values[half], clusterer.params["k"], rng)
            )
        space, labels = geometry.space.subset(geometry.rows[rows]), np.full(len(rows), -1)
        labels[half] = clusterer.labels(space.subset(half), rng)
        return completed(space, labels)


def most_reproducible(reproducer: Reproducer, candidates: Sequence[Candidate]) -> Candidate:
    return max(candidates, key=lambda one: np.nan_to_num(reproducer.mean(one)))


def segmentation_of(
    reproducer: Reproducer, answer: Candidate, labels: Ints, tried: Sequence[Candidate]
) -> Segmentation:
    """`labels` are the answer's for all rows, numbered anew."""
    geometry, k = reproducer.geometry, int(labels.max()) + 1
    read, found = geometry.read(labels), settled(reproducer.judge, answer.assessment)
    stands = reproducer.standing(answer)
    each, overall = np.full(k, np.nan), reproducer.mean(answer)
    each[: read.max() + 1] = np.append(reproducer.of(answer), np.nan)[main_parents(read, answer.labels)]
    near = _near_border(geometry, read)
    standing, held = int(stands.sum()), found.sizes[stands[found.codes]].sum()
    natural = standing and held >= _NATURAL * found.sizes.sum() and not (found.grades == Grade.CUT).any()
    kind: Kind = (
        "natural groups" if natural else "reproducible cut" if overall >= REPRODUCIBLE else "arbitrary cut"
    )
    sizes, drawn = (np.bincount(own + 1, minlength=k + 1)[1:] for own in (labels, read))
    columns: dict[str, Array] = {
        "segment": np.arange(k),
        "size": sizes,
        "share": sizes / len(labels),
        "reproducibility": each,
        "near_border": np.bincount(read + 1, near, k + 1)[1:] / np.where(drawn, drawn, np.nan),
    }
    by_k = dict(sorted((one.k, reproducer.mean(one)) for one in tried))  # of equal k, the best is last
    share = float(near.mean())
    return Segmentation(
        kind, _verdict(kind, k, standing, overall, share), overall, share, Table(columns, "Segments"), by_k
    )


def with_profiles(segmentation: Segmentation, table: Any, labels: Ints) -> Segmentation:
    """With what sets each segment apart, in the units of `table`."""
    if not (descriptors := as_descriptors(table, len(labels))):
        return segmentation
    found, segments = profiles(descriptors, as_partition(labels)).by_cluster(), segmentation.segments
    columns = {name: segments[name] for name in segments}
    columns["profile"] = np.array(
        [in_full(found.get(name, [])) for name in segments["segment"].tolist()], object
    )
    return replace(segmentation, segments=Table(columns, segments.title))


def _near_border(geometry: Geometry, codes: Ints) -> Array:
    if len(codes) < 2:
        return np.zeros(len(codes), bool)
    count = max(min(NEIGHBOURS, len(codes) // (2 * max(codes.max() + 1, 1))), 1)
    around = codes[neighbours(geometry.space.subset(geometry.rows), count).indices]
    return np.asarray((((around != codes[:, None]) & (around >= 0)).mean(axis=1) >= _NEAR) & (codes >= 0))


def _verdict(kind: Kind, k: int, standing: int, reproducibility: float, near: float) -> str:
    mixed = kind != "natural groups" and 0 < standing < k
    some = f"But {standing:,} of them {'is a natural group' if standing == 1 else 'are natural groups'}."
    again = (
        "They could not be fitted again on half of the rows."
        if math.isnan(reproducibility)
        else f"Found afresh in two separate halves of the rows, {'the others' if mixed else 'they'} overlap by "
        f"{percent(reproducibility)}, where {percent(REPRODUCIBLE)} counts as reproducible."
    )
    border = f"The share of rows near a border is {percent(near)}."
    return " ".join([f"The {k:,} segments are {_KINDS[kind]}.", *[some] * mixed, again, border])
