"""From assessed candidates to one answer, and the levels around it.

Merit says how likely each candidate is to be the clustering that the user has in mind. The answer is the one that
is expected to agree best with that; each further level is the one that most raises the agreement of the best level.
"""

from collections.abc import Sequence

import numpy as np

from clustervet.arrays import Floats
from clustervet.clusterers import Candidate
from clustervet.indices.pair_counting import adjusted_rand
from clustervet.summaries.contingency import PairCounts

MOST_LEVELS = 4
_BREADTH = 2.0  # the levels hedge, and so weigh the candidates at this multiple of the temperature
_GAIN = 0.01  # in expected adjusted Rand: a level that adds less is not worth reading
_STANDING = 0.5  # the share of a level's rows that must be in clusters that stand
_SHORTLIST, _ALIKE = 5, 0.95  # candidates, and the adjusted Rand index above which two are one answer
_ROWS = 1000  # on which candidates are compared


def distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each clustering once, under the first clusterer that made it."""
    firsts: dict[bytes, Candidate] = {}
    for candidate in candidates:
        firsts.setdefault(candidate.labels.tobytes(), candidate)
    return list(firsts.values())


def most_agreeable(candidates: Sequence[Candidate]) -> Candidate:
    return candidates[int(np.argmax(_agreements(candidates) @ _chances(candidates, 1.0)))]


def levels_around(chosen: Sequence[Candidate], candidates: Sequence[Candidate]) -> list[Candidate]:
    """Coarse to fine, each with its own number of clusters. Those `chosen` come first in line."""
    candidates = [one for one in candidates if one.assessment.support >= _STANDING] or candidates
    everyone, chances = [*candidates, *chosen], _chances(candidates, _BREADTH)
    agreements, ks = _agreements(everyone)[:, : len(candidates)], np.array([one.k for one in everyone])
    taken = list({ks[at]: at for at in reversed(range(len(candidates), len(everyone)))}.values())
    taken = sorted(taken)[:MOST_LEVELS]
    while len(taken) < MOST_LEVELS:
        gains = np.maximum(agreements - agreements[taken].max(axis=0), 0) @ chances * ~np.isin(ks, ks[taken])
        if gains.max() < _GAIN:
            break
        taken.append(int(gains.argmax()))
    return [everyone[at] for at in sorted(taken, key=lambda at: ks[at])]


def shortlisted(answer: Candidate, candidates: Sequence[Candidate]) -> tuple[list[Candidate], list[float]]:
    """The answer and the best candidates with any merit that differ from each other; and their agreement with it."""
    worthy = [one for one in distinct(candidates) if one.assessment.information > 0]
    ranked = [answer, *sorted(worthy, key=lambda one: -one.assessment.information)]
    agreements, taken = _agreements(ranked), [0]
    for at in range(len(ranked)):
        if len(taken) < _SHORTLIST and agreements[at, taken].max() < _ALIKE:
            taken.append(at)
    return [ranked[at] for at in taken], agreements[0, taken].tolist()


def _chances(candidates: Sequence[Candidate], breadth: float) -> Floats:
    """Users differ in how clear a boundary must be, so these are averaged over the bars that any candidate clears."""
    from scipy.special import softmax

    model = candidates[0].assessment.model
    merits = np.array([[one.assessment.information_above(bar) for one in candidates] for bar in model.bars])
    cleared = (merits.max(axis=1) > 0) | (np.array(model.bars) <= 0)
    return np.asarray(softmax(merits[cleared] / (breadth * model.temperature), axis=1).mean(axis=0))


def _agreements(candidates: Sequence[Candidate]) -> Floats:
    """The adjusted Rand index of every two, with all their tables of counts from one product."""
    from scipy.sparse import csr_array

    codes = np.array([candidate.labels[:_ROWS] + 1 for candidate in candidates])
    count, n = codes.shape
    widths = codes.max(axis=1) + 1
    owners = csr_array(np.repeat(np.eye(count), widths, axis=1))
    cells = (codes + (widths.cumsum() - widths)[:, None]).ravel(), np.tile(np.arange(n), count)
    members = csr_array((np.ones(codes.size), cells), (widths.sum(), n))
    together = ((owners @ (members @ members.T).power(2) @ owners.T).toarray() - n) / 2
    own, pairs = together.diagonal().tolist(), n * (n - 1) / 2
    return np.array(
        [
            [
                adjusted_rand(PairCounts(both, a - both, b - both, pairs - a - b + both))
                for b, both in zip(own, row, strict=True)
            ]
            for a, row in zip(own, together.tolist(), strict=True)
        ]
    )
