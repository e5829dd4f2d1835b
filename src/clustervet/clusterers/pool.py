"""The search for a clustering: the registry's pool, fitted in each view and assessed by the judge."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from clustervet.arrays import Ints
from clustervet.clusterers.base import Clusterer
from clustervet.clusterers.named import POOL_SEED, Named
from clustervet.clusterers.registry import METHODS, Settings
from clustervet.clusterers.sweep import Fitted, Sweep
from clustervet.evidence import LEVEL, SMALLEST_PVALUE, Assessment, Judge, merged, settled
from clustervet.evidence.assessment import variance_ratio
from clustervet.geometry import FEWEST_ROWS, Geometry, View
from clustervet.runtime.blocks import in_order, stay_serial
from clustervet.runtime.libraries import single_blas_thread
from clustervet.spaces import as_space

_FINE, _MERGES = 3.3, (0.0, 1.5, 3.0)  # a resolution, and the log odds up to which its clusters are merged
_LADDER = (25, 31, 39, 49, 61, 76, 95, 119)  # numbers of round clusters
_PAST_THE_PEAK = 0.8  # of the highest variance ratio so far
_JOINT_TAIL = 1.5  # the rate at which joint evidence thins out where there are no groups


class Candidate(NamedTuple):
    """A clustering of the sampled rows, with the clusterer that makes it again."""

    clusterer: Clusterer
    labels: Ints
    assessment: Assessment
    k: int


class Pool:
    """Yields the candidates. They are assessed as they are first asked for, since the test for groups may need few."""

    def __init__(self, judge: Judge) -> None:
        self.judge, self.geometry = judge, judge.geometry
        self._most = min(len(self.geometry.rows) // FEWEST_ROWS + 1, len(np.unique(self.geometry.originals)))
        self._made: list[Candidate] = []
        self._assessments: dict[bytes, Assessment] = {}
        self.roundest: list[Candidate] = []
        self._rest = self._candidates()

    def __iter__(self) -> Iterator[Candidate]:
        yield from self._made
        for candidate in self._rest:
            self._made.append(candidate)
            yield candidate

    @cached_property
    def groups(self) -> tuple[float, Candidate | None]:
        """The test for separated groups: its p-value, and the candidate with the strongest boundaries."""
        return strongest_of(self, self.roundest)

    def confirms(self, found: Assessment) -> bool:
        """Whether given labels' standing boundaries are more than chance: by their own test, or the search's."""
        if found.pvalue(searched=False) <= LEVEL:
            return True
        return bool(settled(self.judge, found).support and self.groups[0] <= LEVEL)

    @property
    def touching_blobs(self) -> list[Candidate]:
        """The roundest k-means clusterings, where their boundaries together are more than chance."""
        return [
            one
            for one in self
            if any(one is other for other in self.roundest) and _joint_pvalue(one) <= LEVEL
        ]

    def at(self, ks: Sequence[int]) -> list[Candidate]:
        """The candidates with these numbers of clusters, and k-means at those that the pool does not reach."""
        (usual,) = METHODS["kmeans"].pool
        others = usual._replace(values=[k for k in ks if k > 1 and k not in self._within_reach(usual).values])
        more = self._fitted([(view, "kmeans", others) for view in self.geometry.views])
        return [candidate for candidate in (*self, *more) if candidate.k in ks]

    def candidate(self, clusterer: Clusterer, labels: Ints, view: View | None = None) -> Candidate:
        labels = self.geometry.tidied(labels, view)
        if (key := labels.tobytes()) not in self._assessments:
            self._assessments[key] = self.judge.assess(labels)
        return Candidate(clusterer, labels, self._assessments[key], int(labels.max()) + 1)

    def _candidates(self) -> Iterator[Candidate]:
        views = self.geometry.views if len(self.geometry.rows) >= 2 * FEWEST_ROWS else []
        pooled = [
            (name, self._within_reach(settings))
            for name, method in METHODS.items()
            for settings in method.pool
        ]
        yield from self._fitted([(view, *entry) for entry in pooled for view in views])
        for view in views:
            yield from self._merges(view)
            yield from self._rounded(view)

    def _within_reach(self, settings: Settings) -> Settings:
        return settings._replace(
            values=[v for v in settings.values if settings.parameter != "k" or v <= self._most]
        )

    def _fitted(self, tasks: list[tuple[View, str, Settings]]) -> Iterator[Candidate]:
        for view, _, _ in tasks:
            view.graph.adjacency  # noqa: B018  # built once, before the threads ask for it
        _load_methods()
        with single_blas_thread():
            fitted = list(in_order(lambda task: _fits(*task), tasks, "Searching"))
        for (view, _, _), fits in zip(tasks, fitted, strict=True):
            yield from (self.candidate(clusterer, labels, view) for clusterer, labels in fits)

    def _merges(self, view: View) -> Iterator[Candidate]:
        """Merging lets each region keep a resolution of its own."""
        ((clusterer, labels),) = _fits(view, "leiden", Settings("resolution", [_FINE]))
        for bar in _MERGES:
            found = merged(self.judge, self.geometry.tidied(labels, view), bar)
            yield self.candidate(clusterer.with_params(merge=bar), found.labels, view)

    def _rounded(self, view: View) -> Iterator[Candidate]:
        """Many touching blobs: k-means where the variance ratio peaks, if it does."""
        (usual,), ratios = METHODS["kmeans"].pool, dict[int, tuple[float, Clusterer, Ints]]()

        def tried(fits: Iterable[tuple[Clusterer, Ints]]) -> int:
            ratios.update({fit[0].params["k"]: (variance_ratio(view.points, fit[1]), *fit) for fit in fits})
            return max(ratios, key=lambda k: ratios[k][0], default=0)

        means = (one for one in self._made if one.clusterer.name == "kmeans")
        peak = tried(one[:2] for one in means if one.clusterer.params["view"] == view.name)
        for k in self._within_reach(usual._replace(values=_LADDER)).values:
            if not ratios or ratios[max(ratios)][0] < _PAST_THE_PEAK * ratios[peak][0]:
                break
            peak = tried(_fits(view, "kmeans", usual._replace(values=[k])))
        above = [k for k in ratios if k > peak] or [self._most + 1] * (self._most < _LADDER[-1])
        if ratios and above:
            near = range(max((k for k in ratios if k < peak), default=1) + 1, min(above))
            if len(near) > 1:
                peak = tried(_fits(view, "kmeans", Settings("k", near)))
            self.roundest.append(self.candidate(*ratios[peak][1:], view))
            yield self.roundest[-1]


def strongest_of(
    candidates: Iterable[Candidate], roundest: Sequence[Candidate]
) -> tuple[float, Candidate | None]:
    """The least p-value and its candidate. It reads no more candidates once that cannot fall any further."""
    pvalue, strongest = 1.0, None
    for candidate in candidates:
        if strongest is None or candidate.assessment.strength > strongest.assessment.strength:
            pvalue, strongest = candidate.assessment.pvalue(searched=True), candidate
        if pvalue <= SMALLEST_PVALUE:
            return pvalue, strongest
    return min([(pvalue, strongest), *((_joint_pvalue(one), one) for one in roundest)], key=lambda x: x[0])


def _joint_pvalue(candidate: Candidate) -> float:
    model = candidate.assessment.model
    return float(model.pvalue(candidate.assessment.joint_evidence, model.joint, _JOINT_TAIL))


@cache
@stay_serial()
def _load_methods() -> None:
    """Fit each once, in this thread. A library that looks for BLAS as another thread imports one can deadlock."""
    view = Geometry(as_space(np.random.default_rng(0).normal(size=(20, 2)))).views[0]
    for name, method in METHODS.items():
        for settings in method.pool[:1]:
            _fits(view, name, settings._replace(values=settings.values[:1]))


def _fits(view: View, name: str, settings: Settings) -> list[tuple[Clusterer, Ints]]:
    """A fit that fails is one candidate fewer."""
    sweep = Sweep(Named(name=name, params=settings.fixed), settings.parameter, list(settings.values))
    fits = sweep.fits(METHODS[name].sees(view), POOL_SEED) if sweep.values else []
    return [
        (
            Named(name=name, params={settings.parameter: value, **settings.fixed, "view": view.name}),
            fit.labels,
        )
        for value, fit in zip(sweep.values, fits, strict=True)
        if isinstance(fit, Fitted)
    ]
