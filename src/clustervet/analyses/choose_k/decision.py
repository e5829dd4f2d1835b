"""From assessed candidates to the answer and its levels."""

from collections.abc import Sequence

import numpy as np

from clustervet.analyses.choose_k.elbows import elbows
from clustervet.analyses.choose_k.levels import distinct, levels_around, most_agreeable
from clustervet.clusterers import Candidate, Pool
from clustervet.evidence import Grade, mended
from clustervet.evidence.assessment import variance_ratio


def from_pool(
    pool: Pool, candidates: Sequence[Candidate], ks: Sequence[int] | None
) -> tuple[Candidate, list[Candidate]]:
    """The answer among candidates of several clusters, where the data hold groups; and the levels.

    The answer is mended, so that it has no fault to be warned of, unless that takes it out of `ks`.
    """
    different = credible(candidates)
    for first in (most_agreeable(different), max(different, key=lambda one: one.assessment.strength)):
        labels = mended(pool.judge, first.labels)
        answer = (
            first
            if np.array_equal(labels, first.labels)
            else pool.candidate(first.clusterer.with_params(mend=True), labels)
        )
        if answer.k > 1 and (ks is None or answer.k in ks):
            break
    else:
        answer = best_of(candidates)
    blobs = [one for one in pool.touching_blobs if ks is None or one.k in ks]
    islands = pool.geometry.tidied(np.append(answer.assessment.islands, -1)[answer.assessment.labels])
    at_gaps = [one for one in different if np.array_equal(one.labels, islands)]
    return answer, levels_around([answer, *_families(candidates), *blobs, *at_gaps], different)


def from_sweep(candidates: Sequence[Candidate]) -> tuple[Candidate, list[Candidate]]:
    """Of several resolutions that give the best clustering, the middle one: it carries over best to another graph."""
    answer = best_of(candidates)
    if "resolution" in answer.clusterer.params:
        alike = [one for one in candidates if np.array_equal(one.labels, answer.labels)]
        answer = alike[(len(alike) - 1) // 2]
    return answer, levels_around([answer], credible(candidates))


def hedged(single: Candidate, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The levels where the answer is one cluster, but only just."""
    return levels_around([single], credible(candidates))


def credible(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each once, less those that split an island with no evidence at all."""
    different = distinct(candidates)
    return [one for one in different if (one.assessment.island_pvalues < 1).all()] or different


def best_of(candidates: Sequence[Candidate]) -> Candidate:
    """The first with the highest score. Rounding does not break a tie."""
    return max(candidates, key=lambda candidate: round(candidate.assessment.score, 9))


def _families(candidates: Sequence[Candidate]) -> list[Candidate]:
    """K-means at each elbow of its spread, if gaps part those clusters. Between gaps, merit has no preference."""
    means = [one for one in candidates if one.clusterer.name == "kmeans" and one.assessment.view]
    path = sorted({one.k: one for one in reversed(means)}.values(), key=lambda one: one.k)
    if not path or (view := path[-1].assessment.view) is None:
        return []
    ks = np.array([one.k for one in path])
    ratios = np.array([variance_ratio(view.points, one.labels) for one in path])
    turns = elbows([1, *ks], [1, *(1 / (1 + ratios * (ks - 1) / np.maximum(len(view.points) - ks, 1)))])
    return [one for one in path if one.k in turns and (one.assessment.grades == Grade.GAP).all()]
