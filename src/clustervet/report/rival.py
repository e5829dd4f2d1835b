"""The best clustering that a search finds, beside the one given, on a sample of the rows."""

from dataclasses import dataclass, field

import numpy as np

from clustervet.analyses.choose_k import Choice, choose_k
from clustervet.analyses.compare import Comparison, compare
from clustervet.analyses.subsample import some_rows
from clustervet.analyses.tendency import Tendency
from clustervet.display import HIDDEN
from clustervet.inputs.partition import Partition
from clustervet.spaces import Space

_ROWS = 2000
_CLEAR_LEAD = 0.1  # nats
_ALIKE = 0.9  # adjusted Rand


@dataclass(frozen=True)
class Rival:
    """What the search found, its merit and the given clustering's, and the adjusted Rand of the two."""

    method: str
    k: int
    merit: float
    reason: str
    own_merit: float
    own_reason: str
    agreement: float
    rows: int
    comparison: Comparison = field(metadata=HIDDEN)

    @property
    def is_alike(self) -> bool:
        return self.agreement >= _ALIKE

    def leads(self, pardon: float = 1.0) -> bool:
        """Whether it is clearly better. `pardon` multiplies the other's merit, to undo the charge for noise."""
        return bool(self.merit > np.fmax(self.own_merit, 0) * pardon + _CLEAR_LEAD)


def search(
    space: Space, partition: Partition, tendency: Tendency | None, rng: np.random.Generator
) -> tuple[Choice, Rival]:
    rows = some_rows(space.n, _ROWS, rng)
    sample = space.subset(rows)
    choice = choose_k(sample, tendency=tendency, rng=rng)
    candidates = {f"{choice.method}, k = {choice.k}": choice.labels, "these labels": partition.codes[rows]}
    both = compare(sample, candidates, indices=[], rng=rng)
    found, own = (both.ranking.index(name) for name in candidates)
    merits, notes = both.table["merit"].tolist(), both.table["note"]
    judged = merits[found], notes[found], merits[own], notes[own]
    return choice, Rival(choice.method, choice.k, *judged, both.agreement_matrix[0, 1], len(rows), both)
