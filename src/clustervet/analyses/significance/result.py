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
from clustervet.clusterers import in_words
from clustervet.display import Result, Table, chance, show
from clustervet.evidence import LEVEL
from clustervet.indices import Index

if TYPE_CHECKING:
    import pandas as pd

PERMUTATION, CUSTOM = "permutation", "custom"
_DRAWS = NULLS | {PERMUTATION: "shuffled labels", CUSTOM: "the null data given"}


@dataclass(frozen=True, repr=False, eq=False)
class Significance(Result):
    """The value of an index, beside the values that chance gives.

    Attributes
    ----------
    index : str
        The name of the index.
    direction : {"higher", "lower"}
        Which values of the index are better.
    clusterer : str
        The clusterer that was tested, with its parameters.
    statistic : float
        The value of the index on the data. If it is undefined, both it and `pvalue` are NaN.
    pvalue : float
        The largest p-value among the null models and, if there is one, `tendency_pvalue`.
    significant : bool
        Whether `pvalue` is 0.05 or less.
    null : str
        The null model that was the hardest to beat.
    null_distribution : ndarray
        The values of the index on the draws from that model.
    effect_size : float
        By how many standard deviations of `null_distribution` the statistic is better than its mean.
    nulls : Table
        One row for each `null` model, with the `mean` and `sd` of the index, the `effect_size`, the `pvalue`,
        and the numbers of draws that were `undefined` or `failed`.
    distributions : dict
        The values of the index under each null model.
    tendency_pvalue : float or None
        The p-value of the test for separated groups, which only `null="safe"` requires.
    n_resamples : int
        The number of draws from each null model.
    failed : int
        How many of all the draws raised an error and were left out.
    rows, total_rows : int
        The number of rows that were sampled for the analysis, and the number in the data.
    verdict : str
        The answer in words.
    notes : tuple of str
        Remarks on what was done to the input, and on what limits the answer.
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
        """Return `nulls` as a pandas frame.

        Returns
        -------
        DataFrame
            One row for each null model.
        """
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
    def of(cls, null: str, index: Index, statistic: float, drawn: Floats, failed: int) -> Trial:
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
        also = ", and there is no evidence of separated groups" * (pvalue > hardest.pvalue)
        return f"Not significant ({chance(pvalue)}): {subject} is no better than on {_DRAWS[hardest.null]}{also}."
    beaten = f"{subject} is better than on {', and on '.join(_DRAWS[trial.null] for trial in trials)}"
    if groups is not None and groups > LEVEL:
        return f"Not significant ({chance(groups)}): {beaten}, but there is no evidence of separated groups."
    if groups is not None:
        return f"Significant ({chance(max(hardest.pvalue, groups))}): {beaten}, and the data hold separated groups."
    if all(trial.null in ("uniform", "pca", "flat") for trial in trials):
        return f"The data are not uniform ({chance(hardest.pvalue)}): {beaten}. One Gaussian is not uniform either."
    return f"Significant ({chance(hardest.pvalue)}): {beaten}."


def subject(index: Index, statistic: float, clusterer: str) -> str:
    return f"the {index.name} of {in_words(str(clusterer))}, {show(statistic)},"
