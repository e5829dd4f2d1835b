"""Run every analysis that applies. One that fails is recorded, and the others go on."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from clustervet.analyses.choose_k import Choice, choose_k
from clustervet.analyses.hierarchy import Hierarchy, hierarchy
from clustervet.analyses.separation import separation
from clustervet.analyses.significance import significance
from clustervet.analyses.silhouette import Silhouette
from clustervet.analyses.stability import stability
from clustervet.analyses.subsample import some_rows
from clustervet.analyses.tendency import Tendency, tendency
from clustervet.clusterers import Clusterer
from clustervet.clusterers.named import Named
from clustervet.engine import Scores
from clustervet.inputs.partition import Partition
from clustervet.inputs.points import is_sparse
from clustervet.plots.sketch import Sketch
from clustervet.report import causes, profiles, rival
from clustervet.report.evidence import Evidence, shown_clusters
from clustervet.report.neighbourhood import neighbourhood
from clustervet.report.subject import Subject

T = TypeVar("T")
_LINKAGES = ("ward", "average", "complete", "single", "weighted", "centroid", "median")
_TREE_ROWS = 3000
_NULL_DRAWS = 99
_WEIGHTED = "Weights count in the indices and the clusters' means. The tests for groups take each row once."


class Inquiry:
    """Each analysis has a generator of its own, so that none depends on which others ran."""

    def __init__(self, subject: Subject, clusterer: Clusterer | None, seed: int) -> None:
        self.subject, self.space, self.clusterer, self.seed = subject, subject.space, clusterer, seed
        self.failures: dict[str, str] = {}
        self.choice: Choice | None = None
        self.method: str | None = None

    def rng(self, name: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, *name.encode()])

    def attempt(
        self, name: str, analysis: Callable[..., T], *arguments: Any, when: object = True
    ) -> T | None:
        """`analysis(*arguments, rng=...)`; or None if it does not apply, or fails."""
        try:
            return analysis(*arguments, rng=self.rng(name)) if when else None
        except Exception as error:
            self.failures[name] = f"{type(error).__name__}: {error}"
            return None

    @cached_property
    def tendency(self) -> Tendency | None:
        return self.attempt("tendency", tendency, self.space)

    def find_labels(self) -> Any:
        """The clusterer's labels, at the best k if it has none; or the best of any algorithm."""
        if self.clusterer and not self._lacks_k():
            self.method = str(self.clusterer)
            return self.clusterer.labels(self.space, self.rng("labels"))
        self.choice = choose_k(self.space, self.clusterer, tendency=self.tendency, rng=self.rng("labels"))
        self.method = self.choice.method
        return self.choice.labels

    def evidence(self, partition: Partition, scores: Scores, silhouette: Silhouette) -> Evidence:
        subject, space, attempt = self.subject, self.space, self.attempt
        scored = partition.k > 1 and not silhouette.reason
        searched = attempt("search", rival.search, space, partition, self.tendency, when=not self.choice)
        choice, other = searched or (self.choice, None)
        return Evidence(
            rows=space.n,
            columns=None if space.metric == "precomputed" else space.data.shape[1],
            metric=space.metric,
            sparse=is_sparse(space.data),
            context=list(subject.context),
            method=self.method,
            partition=partition,
            scores=scores,
            silhouette=silhouette,
            sketch=Sketch.of(space, partition),
            tendency=self.tendency,
            separation=attempt("separation", separation, space, partition, when=partition.k),
            neighbourhood=attempt("neighbours", neighbourhood, subject, partition, silhouette, when=scored),
            choice=choice,
            rival=other,
            **self._columns(partition),
            **self._refits(partition),
            notes=subject.notes + [_WEIGHTED] * (partition.weights is not None),
            failures=self.failures,
        )

    def _columns(self, partition: Partition) -> dict[str, Any]:
        """How the columns make the clusters."""
        subject, attempt, several = self.subject, self.attempt, partition.k > 1
        shown, has_columns = shown_clusters(partition), self.space.metric != "precomputed"
        numeric = subject.numbers is not None and partition.k
        moments = attempt(
            "means", lambda rng: profiles.moments(subject.numbers, partition, shown), when=numeric
        )
        described = several and (has_columns or subject.context)
        return {
            "traits": attempt(
                "profiles", lambda rng: profiles.traits(subject, partition, shown, moments), when=described
            ),
            "dominance": attempt("units", lambda rng: moments and causes.dominance(subject, moments)),
            "category_share": attempt("mixture", causes.category_share, self.space),
            "restatement": attempt("categories", causes.restatement, subject, partition, when=several),
        }

    def _refits(self, partition: Partition) -> dict[str, Any]:
        """What takes the algorithm, to run it again."""
        if self.clusterer and self._lacks_k():
            self.clusterer = self.clusterer.with_params(k=max(partition.k, 1))
        given, when = (self.space, self.clusterer), self.clusterer and partition.k > 1
        against_nulls = partial(
            significance, index="silhouette", n_resamples=_NULL_DRAWS, tendency=self.tendency
        )
        linkage = self.clusterer and self.clusterer.name
        return {
            "significance": self.attempt("significance", against_nulls, *given, when=when),
            "stability": self.attempt("stability", partial(stability, labels=partition), *given, when=when),
            "hierarchy": self.attempt("tree", self._tree, linkage, when=linkage in _LINKAGES),
        }

    def _tree(self, linkage: str, rng: np.random.Generator) -> Hierarchy:
        return hierarchy(self.space.subset(some_rows(self.space.n, _TREE_ROWS, rng)), linkage)

    def _lacks_k(self) -> bool:
        """An estimator has a k of its own; a name need not."""
        return (
            isinstance(self.clusterer, Named)
            and self.clusterer.takes("k")
            and "k" not in self.clusterer.params
        )
