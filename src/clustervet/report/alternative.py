"""The clustering that the search finds, beside the one given."""

from dataclasses import dataclass, field

from clustervet.analyses.choose_k import Choice
from clustervet.analyses.compare import Comparison, comparison_of
from clustervet.analyses.evaluate import agreement
from clustervet.analyses.merge import Merging
from clustervet.clusterers import Pool
from clustervet.display import HIDDEN
from clustervet.inputs.partition import Partition

ALIKE = 0.9  # adjusted Rand


@dataclass(frozen=True)
class Alternative:
    """What the search found, its merit and the given clustering's, and the adjusted Rand index of the two.

    `is_merge` says whether merging the given clusters leads to much the same.
    """

    method: str
    k: int
    merit: float
    reason: str
    own_merit: float
    own_reason: str
    agreement: float
    rows: int
    comparison: Comparison = field(metadata=HIDDEN)
    is_merge: bool = field(metadata=HIDDEN)

    @classmethod
    def of(cls, pool: Pool, choice: Choice, partition: Partition, merging: Merging | None) -> Alternative:
        candidates = {f"the search's {choice.k}": choice.labels, "these labels": partition.codes}
        both = comparison_of(pool, candidates)
        found, own = (both.ranking.index(name) for name in candidates)
        merits, notes = both.table["merit"].tolist(), both.table["note"]
        judged = merits[found], notes[found], merits[own], notes[own]
        rows, is_merge = pool.geometry.drawn, False
        if merging and merging.k == choice.k > 1:
            scores = agreement(choice.labels[rows], merging.labels[rows], indices="adjusted_rand")
            is_merge = scores["adjusted_rand"] >= ALIKE
        return cls(choice.method, choice.k, *judged, both.agreement_matrix[0, 1], len(rows), both, is_merge)
