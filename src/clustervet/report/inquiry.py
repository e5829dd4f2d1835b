"""Run every analysis that applies. One that fails is recorded, and the others go on."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from clustervet.analyses.choose_k import Choice, choice_of
from clustervet.analyses.hierarchy import Hierarchy, hierarchy
from clustervet.analyses.merge import merging_of
from clustervet.analyses.profiles import profiles, typical_rows
from clustervet.analyses.separation import separation_of
from clustervet.analyses.significance import significance
from clustervet.analyses.silhouette import Silhouette
from clustervet.analyses.stability import stability
from clustervet.analyses.subsample import rows_to_refit
from clustervet.analyses.tendency import Tendency, tendency_of
from clustervet.arrays import Floats, Ints
from clustervet.clusterers import Clusterer, Pool
from clustervet.clusterers.sweep import FIRST_KS, Sweep, as_ks
from clustervet.engine import Scores
from clustervet.evidence import LEVEL, Judge, mingles
from clustervet.geometry import MOST_ROWS, Geometry, rows_to_see
from clustervet.inputs.labels import Labels
from clustervet.inputs.partition import Partition
from clustervet.inputs.points import is_sparse
from clustervet.plots.sketch import Sketch
from clustervet.report import causes
from clustervet.report.alternative import Alternative
from clustervet.report.evidence import SHOWN, Evidence, Example
from clustervet.report.neighbourhood import neighbourhood
from clustervet.report.subject import Subject
from clustervet.summaries.linkage import LINKAGES
from clustervet.summaries.moments import moments

_TREE_ROWS, _REFITTED_ROWS = 3000, 2000
_NULL_DRAWS = 99
_QUOTED = 300  # characters of a text


class Inquiry:
    """The analyses share one geometry and one pool. Each has a generator of its own, so none depends on which ran."""

    def __init__(
        self, subject: Subject, clusterer: Clusterer | None, seed: int, weights: Floats | None
    ) -> None:
        self.subject, self.space, self.clusterer = subject, subject.space, clusterer
        self.seed, self.weights, self.sample_size = seed, weights, MOST_ROWS
        self.failures: dict[str, str] = {}
        self.choice: Choice | None = None
        self.method: str | None = None

    def rng(self, name: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, *name.encode()])

    def attempt[T](
        self, name: str, analysis: Callable[..., T], *arguments: Any, when: object = True
    ) -> T | None:
        """`analysis(*arguments)`; or None if it does not apply, or fails."""
        try:
            return analysis(*arguments) if when else None
        except Exception as error:
            self.failures[name] = f"{type(error).__name__}: {error}"
            return None

    @cached_property
    def pool(self) -> Pool:
        return Pool(Judge(Geometry(self.space, self.sample_size, self.weights)))

    def find_labels(self, ks: list[int] | None) -> Any:
        """The clusterer's labels, at the best of `ks` if it has no k; or the best of any algorithm."""
        if self.clusterer and not self.clusterer.lacks_k and ks is None:
            self.method = str(self.clusterer)
            return self.clusterer.labels(self.space, self.rng("labels"))
        sweep = Sweep(self.clusterer, "k", ks or as_ks(FIRST_KS, self.space.n)) if self.clusterer else None
        self.choice = choice_of(self.pool, self.rng("labels"), sweep, ks)
        self.method = self.choice.method
        if sweep and ks:
            self.clusterer = sweep.at(self.choice.value)
        return self.choice.labels

    def evidence(
        self, partition: Partition, labels: Labels, scores: Scores, silhouette: Silhouette
    ) -> Evidence:
        self.sample_size = rows_to_see(partition.mass)
        subject, space, attempt, geometry = self.subject, self.space, self.attempt, self.pool.geometry
        scored = partition.k > 1 and not silhouette.reason
        tendency = attempt("tendency", tendency_of, self.pool, self.rng("tendency"), when=not subject.picture)
        return Evidence(
            rows=space.n,
            columns=space.data.shape[1] if space.has_features else None,
            metric=space.metric,
            sparse=is_sparse(space.data),
            context=list(subject.context),
            picture=subject.picture,
            is_nameless=subject.is_nameless,
            method=self.method,
            is_own_pick=bool(self.choice and not self.clusterer and not self.choice.segmentation),
            partition=partition,
            scores=scores,
            silhouette=silhouette,
            sketch=Sketch.of(space, partition, subject.embedding),
            tendency=tendency,
            **({} if subject.picture else self._boundaries(partition, labels, tendency)),
            neighbourhood=attempt(
                "neighbours", neighbourhood, subject, partition, silhouette, geometry, when=scored
            ),
            **self._columns(partition),
            **({} if subject.picture else self._refits(partition, tendency)),
            failures=self.failures,
        )

    def _boundaries(self, partition: Partition, labels: Labels, tendency: Tendency | None) -> dict[str, Any]:
        """The labels may show groups that the blind search misses, unless they come from that search."""
        judge, attempt, given = self.pool.judge, self.attempt, self.choice is None
        codes = judge.geometry.read(partition.codes)
        found = judge.assess(codes)
        pvalue = min(tendency.pvalue if tendency else 1.0, found.pvalue(searched=not given))
        has_groups = pvalue <= LEVEL
        may_overlap = given and not self.clusterer and (has_groups or found.support > 0.5)
        choice = self.choice or attempt("search", choice_of, self.pool, self.rng("search"))
        separation = attempt(
            "separation", separation_of, judge, partition, found, has_groups, when=partition.k
        )
        to_join = (
            has_groups and not (choice and choice.segmentation) and separation and len(separation.joined)
        )
        merging = attempt("merge", merging_of, judge, labels, partition, True, when=to_join)
        return {
            "pvalue": pvalue,
            "has_groups": has_groups,
            "overlapping": may_overlap and mingles(judge.geometry, codes),
            "separation": separation,
            "merging": merging,
            "choice": choice,
            "alternative": attempt(
                "alternative", Alternative.of, self.pool, choice, partition, merging, when=given and choice
            ),
        }

    def _columns(self, partition: Partition) -> dict[str, Any]:
        """How the columns make the clusters."""
        subject, attempt, geometry, several = self.subject, self.attempt, self.pool.geometry, partition.k > 1
        shown = partition.largest(SHOWN)
        numeric = subject.numbers is not None and partition.k
        outliers, codes = attempt("outliers", causes.outliers, subject), partition.codes.copy()
        wild = [outlier.place for outlier in outliers or ()]
        codes[wild] = -1  # they would swamp the means and variances
        tame = replace(partition, codes=codes)
        spreads = attempt("means", moments, subject.numbers, tame, shown, when=numeric)
        return {
            "profiles": attempt(
                "profiles", profiles, subject.descriptors, tame, when=several and subject.descriptors
            ),
            "examples": attempt("examples", self._examples, partition, shown, when=several),
            "outliers": outliers,
            "skew": attempt("skew", causes.skew, subject, np.setdiff1d(geometry.drawn, wild)),
            "dominance": attempt("units", causes.dominance, subject, spreads, when=spreads),
            "category_share": attempt("mixture", causes.category_share, geometry),
            "restatement": attempt(
                "categories", causes.restatement, subject, partition, geometry, when=several
            ),
        }

    def _examples(self, partition: Partition, shown: Ints) -> list[Example]:
        texts, found = self.subject.descriptors.texts, typical_rows(self.pool.geometry, partition, shown)
        return [
            Example(name, self.subject.row_name(row), None if texts is None else texts[row][:_QUOTED])
            for name, rows in zip(partition.names[shown].tolist(), found, strict=True)
            for row in rows.tolist()
        ]

    def _refits(self, partition: Partition, tendency: Tendency | None) -> dict[str, Any]:
        """What takes the algorithm, to run it again."""
        if self.clusterer and self.clusterer.lacks_k:
            self.clusterer = self.clusterer.with_params(k=max(partition.k, 1))
        attempt, given, linkage = (
            self.attempt,
            (self.space, self.clusterer),
            self.clusterer and self.clusterer.name,
        )
        wanted = self.clusterer and partition.k > 1
        rows = attempt(
            "refits", rows_to_refit, *given, _REFITTED_ROWS, self.rng("rows"), partition.codes, when=wanted
        )
        size = _REFITTED_ROWS if rows is None else max(len(rows), 2)
        against_nulls = partial(
            significance,
            index="silhouette",
            n_resamples=_NULL_DRAWS,
            max_rows=size,
            tendency=tendency,
            rng=self.rng("significance"),
        )
        resampled = partial(stability, labels=partition, max_rows=size, rng=self.rng("stability"))
        has_nulls = rows is not None and self.space.metric != "precomputed"
        return {
            "significance": attempt("significance", against_nulls, *given, when=has_nulls),
            "stability": attempt("stability", resampled, *given, when=rows is not None),
            "hierarchy": attempt("tree", self._tree, linkage, when=linkage in LINKAGES),
        }

    def _tree(self, linkage: str) -> Hierarchy:
        return hierarchy(self.space.subset(np.sort(self.pool.geometry.drawn[:_TREE_ROWS])), linkage)
