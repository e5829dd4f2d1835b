"""What `choose_k` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from clustervet.arrays import Ints
from clustervet.display import Result, Table, show
from clustervet.display.result import HIDDEN

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Choice(Result):
    """The chosen clustering, why, and what the usual criteria say.

    Attributes
    ----------
    k : int
        The number of clusters: 1 where there is no evidence of groups.
    labels : array
        For every row, from 0 for the largest cluster. Only a given clusterer can mark noise, as -1.
    method, verdict : str
        What made the clustering, and the answer with its reason.
    parameter, value
        What was swept ("k" by default), and its chosen value.
    merit : float
        The information, in nats, carried by boundaries that lie in valleys; 0 if there are none.
    pvalue : float
        Of the test for separated groups, `tendency`.
    elbows : list of int
        Every k at which the SSE turns.
    choices : dict
        The value that each other criterion prefers.
    curves : Table
        The criteria at each value. With no clusterer given, `merit` and `method` are those of the best
        candidate at each k, and the others are those of k-means.
    shortlist : Table
        The answer and the best different candidates, with each one's adjusted Rand index against the answer.
    labellings, rows : array
        The labels behind each row of `curves` (all -1 for a failed fit), on the fitted rows; and their numbers.
    """

    k: int
    method: str
    verdict: str
    parameter: str
    value: Any
    merit: float
    pvalue: float
    elbows: list[int]
    choices: dict[str, Any]
    curves: Table
    shortlist: Table
    notes: tuple[str, ...]
    total_rows: int
    labels: Ints
    labellings: Ints = field(metadata=HIDDEN)
    rows: Ints = field(metadata=HIDDEN)

    def sections(self) -> list[str | Table]:
        others = [f"{name} {show(value)}" for name, value in self.choices.items()]
        if "sse" in self.curves.columns:
            others.append(f"elbows {' and '.join(map(str, self.elbows)) or 'none'}")
        summary = [f"Other criteria's {self.parameter}: {', '.join(others)}."] if others else []
        return [self.verdict, *self.notes, self.shortlist, *summary, self.curves]

    def to_frame(self) -> "pd.DataFrame":
        """The curves, as a pandas frame."""
        return self.curves.to_frame()
