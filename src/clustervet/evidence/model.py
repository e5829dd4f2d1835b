"""The constants that decide answers. `python -m benchmarks.judge` fits them, and shows what each is worth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clustervet.arrays import Floats
from clustervet.evidence.measures import LINE_SHARE, Measures

LEVEL = 0.05
SMALLEST_PVALUE = 1e-4  # the simulations behind the p-values say nothing of rarer events
USUAL_ROWS = 500
MARGIN = 4  # a p-value within this factor of the level often crosses it on other rows


@dataclass(frozen=True)
class Model:
    # Fitted: the weights of the log odds that two clusters are distinct groups.
    intercept: float = -1.9
    valley: float = 2.43
    hollow: float = 1.84
    bend: float = 1.82
    path: float = 0.87
    saddle: float = 1.19
    cut: float = 0.31
    contrast: float = 1.19
    rows: float = 4.79
    # Fitted: how much stronger chance makes the best boundary when there are e times the rows to search.
    places: float = 0.42

    # Quantiles of simulations without groups, at which the p-values reach 0.05.
    stands: float = -1.24  # the log odds of a cluster's weakest boundary, in k-means slices
    island: float = -0.4  # the strength of such slices, which those inside a far island must reach too
    given: float = 1.32  # their strength as given labels
    searched: float = 2.03  # the strength of the best clustering in the pool
    joint: float = 2.85  # the joint evidence of the roundest k-means clustering

    # Set by hand.
    sharpness: float = (
        3.0  # a clustering's strength is near that of its best boundary, and nearer as this grows
    )
    given_cut: float = 0.6  # what the graph's cut gains in weight where the labels were given
    even: float = -1.0  # the log odds above which a boundary adds to joint evidence
    empty: float = 0.05  # the density in a gap, against the clusters'
    enough_rows: int = 20  # with fewer on a side, a boundary that does not stand may only lack the rows
    satellite: float = 1 / 3  # a cluster stands though one of this share of its size is cut from it
    stray: float = 0.4  # the share of a row's edges in its own cluster, below which it has strayed
    bars: tuple[float, ...] = (-1, 0, 1, 2)  # the log odds from which users may take a boundary for real
    temperature: float = 0.2  # nats of merit that make one clustering e times as likely as another

    def valleys(self, m: Measures) -> tuple[Floats, Floats]:
        """The evidence of a valley along the line, less the depth that a bend explains; and along the graph."""
        depth = np.log(np.maximum(LINE_SHARE / (m.line_floor + 0.01), 1.05))
        unexplained = 1 - (self.hollow * m.hollow + self.bend * m.bend) / depth
        return np.maximum(m.line, 0) * unexplained, m.path - self.path

    def log_odds(self, m: Measures) -> Floats:
        return np.asarray(
            self.intercept
            + self.valley * np.maximum(*self.valleys(m)).clip(0)
            + self.saddle * m.saddle
            + self.cut * m.cut
            + self.contrast * m.contrast
            - self.rows / np.sqrt(m.rows)
        )

    def strength(self, log_odds: Floats, parts: Floats) -> float:
        """A clustering's evidence of groups: a soft maximum of its boundaries' log odds, weighed by their entropy."""
        terms = self.sharpness * log_odds[parts > 0] + np.log(parts[parts > 0])
        return float(np.logaddexp.reduce(terms) / self.sharpness)

    def searched_pvalue(self, strength: Any, rows: Any, searches: float = 1) -> Any:
        bar = self.searched + self.places * np.log(rows / USUAL_ROWS) + np.log(searches) / self.sharpness
        return self.pvalue(strength, bar, self.sharpness)

    def pvalue(self, evidence: Any, bar: float, rate: float) -> Any:
        """0.05 at the `bar`, and falling beyond it at the `rate` of the simulations' exponential tail."""
        return np.clip(LEVEL * np.exp(np.minimum(rate * (bar - evidence), 50)), SMALLEST_PVALUE, 1)


MODEL = Model()


def is_borderline(pvalue: float) -> bool:
    return LEVEL / MARGIN < pvalue < LEVEL * MARGIN
