"""From scored candidates to one answer and a shortlist."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustervet.analyses.evaluate import agreement
from clustervet.analyses.ranking import Merit
from clustervet.analyses.ranking.merit import DEGENERATE
from clustervet.analyses.ranking.views import View
from clustervet.analyses.tendency import Tendency
from clustervet.arrays import Ints
from clustervet.display import Table

_SHORTLIST = 5
_ALIKE = 0.95  # the adjusted Rand index above which two candidates are one answer


@dataclass(frozen=True, eq=False)
class Candidate:
    """A clustering of the fitted rows. `view` is where a default candidate was fitted."""

    method: str
    labels: Ints
    merit: Merit
    bic: float = math.nan
    view: View | None = None

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def noise(self) -> float:
        return float(np.mean(self.labels < 0))


def by_size(labels: Ints) -> Ints:
    """Codes from 0 for the largest cluster, with -1 kept for noise."""
    names, firsts, slots, sizes = np.unique(labels, True, True, True)
    return np.where(names < 0, -1, np.lexsort((firsts, -sizes, names < 0)).argsort())[slots]


def best_of(candidates: Sequence[Candidate]) -> Candidate:
    """The first with the highest merit. Rounding does not break a tie."""
    return max(candidates, key=lambda candidate: round(candidate.merit.score, 9))


def decide(candidates: Sequence[Candidate], tendency: Tendency) -> tuple[Candidate, str]:
    """The answer and its reason.

    So many candidates can show a faint valley by chance. The less `tendency` sees, the more merit is asked for,
    up to 1 nat: about three equal clusters with clear valleys.
    """
    best, wholes = best_of(candidates), [candidate for candidate in candidates if candidate.k == 1]
    if best.merit.score > (0 if tendency.clustered else math.sqrt(tendency.pvalue)):
        return best, best.merit.reason
    if best.merit.score <= 0:
        modelled = [c for c in candidates if c.view is best.view and not math.isnan(c.bic)]
        best = min(modelled, key=lambda candidate: candidate.bic, default=best)
    if wholes and not (tendency.clustered and best.merit.score > DEGENERATE):
        unmet = "The data hold groups, but no candidate separates them."
        return min(
            wholes, key=lambda candidate: candidate.noise
        ), unmet if tendency.clustered else tendency.verdict
    rule = "merit" if best.merit.score > 0 else "variance ratio" if math.isnan(best.bic) else "BIC"
    if tendency.clustered:
        return (
            best,
            f"The data hold groups, but no candidate lies in clear valleys. This one has the best {rule}.",
        )
    return best, f"{tendency.verdict} One cluster was not among the candidates; this one has the best {rule}."


def shortlist(answer: Candidate, reason: str, candidates: Sequence[Candidate]) -> Table:
    """The answer, then the best candidates that differ from it and from each other."""
    listed, agreements, floor = [answer], [1.0], 0 if answer.merit.score > 0 else DEGENERATE
    for candidate in sorted(candidates, key=lambda candidate: -round(candidate.merit.score, 9)):
        if len(listed) == _SHORTLIST or candidate.merit.score <= floor:
            break
        alike = [_adjusted_rand(candidate, other) for other in listed]
        if max(alike) < _ALIKE:
            listed.append(candidate)
            agreements.append(alike[0])
    columns = {
        "method": [candidate.method for candidate in listed],
        "k": [candidate.k for candidate in listed],
        "merit": [shown_merit(candidate) for candidate in listed],
        "agreement": agreements,
        "reason": [reason, *(candidate.merit.reason for candidate in listed[1:])],
    }
    return Table(columns, "Shortlist")


def shown_merit(candidate: Candidate) -> float:
    """The information in nats. Scores below 0 only order the candidates that have none."""
    return max(candidate.merit.score, 0.0)


def _adjusted_rand(one: Candidate, other: Candidate) -> float:
    return agreement(one.labels, other.labels, indices="adjusted_rand")["adjusted_rand"]
