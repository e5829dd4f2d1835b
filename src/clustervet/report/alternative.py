"""The clustering that the search finds, beside the one given."""

from dataclasses import dataclass, field

from clustervet.analyses.choose_k import Choice
from clustervet.analyses.compare import Comparison, comparison_of
from clustervet.clusterers import Pool
from clustervet.display import HIDDEN
from clustervet.inputs.partition import Partition


@dataclass(frozen=True)
class Alternative:
    """What the search found, its merit and the given clustering's, and the adjusted Rand index of the two."""

    method: str
    k: int
    merit: float
    reason: str
    own_merit: float
    own_reason: str
    agreement: float
    rows: int
    comparison: Comparison = field(metadata=HIDDEN)

    @classmethod
    def of(cls, pool: Pool, choice: Choice, partition: Partition) -> Alternative:
        candidates = {f"the search's {choice.k}": choice.labels, "these labels": partition.codes}
        both = comparison_of(pool, candidates)
        found, own = (both.ranking.index(name) for name in candidates)
        merits, notes = both.table["merit"].tolist(), both.table["note"]
        judged = merits[found], notes[found], merits[own], notes[own]
        return cls(
            choice.method, choice.k, *judged, both.agreement_matrix[0, 1], len(pool.geometry.drawn), both
        )
