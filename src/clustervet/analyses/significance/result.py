"""The result of a significance test, and its wording."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from clustervet.analyses.noise_penalty import sign
from clustervet.analyses.nulls import NULLS
from clustervet.analyses.subsample import simulated_pvalue
from clustervet.arrays import Floats
from clustervet.display import Result, Table, show
from clustervet.evidence import LEVEL
from clustervet.indices import Index

if TYPE_CHECKING:
    import pandas as pd

PERMUTATION, CUSTOM = "permutation", "custom"
_DRAWS = NULLS | {PERMUTATION: "shuffled labels", CUSTOM: "the null data given"}


@dataclass(frozen=True, repr=False, eq=False)
class Significance(Result):
    """An index value beside those that chance gives.

    Attributes
    ----------
    statistic : float
        The index on the data. NaN if it is undefined, and then `pvalue` is NaN too.
    pvalue : float
        The largest p-value among the nulls and, under the default, `tendency_pvalue`.
    significant : bool
        Whether `pvalue` is 0.05 or less.
    null, null_distribution, effect_size
        The null that was hardest to beat, its index values, and by how many of their standard deviations the
        statistic is better than their mean.
    nulls, distributions
        A table of all the nulls, and the index values of each.
    tendency_pvalue : float or None
        Of the test for separated groups, which only the default requires.
    n_resamples, failed : int
        Draws from each null, and how many of all draws raised an error.
    rows, total_rows : int
        How many rows were sampled, of how many.
    verdict, notes
        The answer as a sentence, and what limits it.
    """

    index: str
    direction: str | None
    clusterer: str
    statistic: float
    pvalue: float
    significant: bool
    null: str
    null_distribution: Floats
    effect_size: float
    nulls: Table
    distributions: Mapping[str, Floats]
    tendency_pvalue: float | None
    n_resamples: int
    failed: int
    rows: int
    total_rows: int
    verdict: str
    notes: tuple[str, ...]

    def to_frame(self) -> "pd.DataFrame":
        """One row for each null."""
        return self.nulls.to_frame()

    def sections(self) -> list[str | Table]:
        return [self.verdict, *([] if math.isnan(self.statistic) else [self.nulls]), *self.notes]


class Trial(NamedTuple):
    """The statistic against one null. A draw whose index is undefined found no clusters, and counts as worse."""

    null: str
    values: Floats
    mean: float
    sd: float
    effect_size: float
    pvalue: float
    undefined: int
    failed: int

    @classmethod
    def of(cls, null: str, index: Index, statistic: float, drawn: Floats, failed: int) -> "Trial":
        finite, values = drawn[np.isfinite(drawn)], drawn[~np.isnan(drawn)]
        scale = np.abs(finite).max(initial=0) or 1  # squares of the values themselves could overflow
        mean = float(finite.mean()) if len(finite) else math.nan
        sd = float((finite / scale).std(ddof=1) * scale) if len(finite) > 1 else math.nan
        gain = sign(index) * (statistic - mean)
        effect = gain / sd if sd else math.copysign(math.inf, gain) if gain else 0.0
        pvalue = simulated_pvalue(sign(index) * statistic, sign(index) * drawn)
        pvalue = math.nan if math.isnan(statistic) else pvalue
        return cls(null, values, mean, sd, effect, pvalue, len(drawn) - len(values), failed)


def trials_table(trials: list[Trial]) -> Table:
    shown = [name for name in Trial._fields if name != "values"]
    return Table({name: [getattr(trial, name) for trial in trials] for name in shown}, "Under each null")


def verdict(subject: str, trials: list[Trial], hardest: Trial, groups: float | None) -> str:
    """What the test allows one to say. `groups` is the p-value for separated groups, if they were required."""
    if hardest.pvalue > LEVEL:
        pvalue = max(hardest.pvalue, groups or 0)
        return f"Not significant (p = {pvalue:.2g}): {subject} is no better than on {_DRAWS[hardest.null]}."
    beaten = f"{subject} is better than on {', and on '.join(_DRAWS[trial.null] for trial in trials)}"
    if groups is not None and groups > LEVEL:
        return f"Not significant (p = {groups:.2g}): {beaten}, but there is no evidence of separated groups."
    if groups is not None:
        return f"Significant (p = {max(hardest.pvalue, groups):.2g}): {beaten}, and the data hold separated groups."
    if all(trial.null in ("uniform", "pca", "flat") for trial in trials):
        return f"The data are not uniform (p = {hardest.pvalue:.2g}): {beaten}. One Gaussian is not uniform either."
    return f"Significant (p = {hardest.pvalue:.2g}): {beaten}."


def subject(index: Index, statistic: float, clusterer: str) -> str:
    return f"the {index.name} of {clusterer}, {show(statistic)},"
