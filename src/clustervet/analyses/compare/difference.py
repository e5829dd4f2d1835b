"""Paired intervals for a difference, by the grouped jackknife."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustervet.arrays import Floats, Ints, Seed
from clustervet.display import Result, Table, as_text, chance, show
from clustervet.errors import InputError, Undefined
from clustervet.indices import INDICES
from clustervet.inputs.settings import as_generator
from clustervet.runtime.replicates import Failure, attempts

_GROUPS, _GROUPS_IF_LARGE, _LARGE = 50, 20, 5000
UNSMOOTH = ("dunn", "dbcv", "diameter", "gap")
"""Figures that rest on a few extreme distances, for which resampling gives no valid interval."""


@dataclass(frozen=True, repr=False, eq=False)
class Difference(Result):
    """The difference between two values of an index, with its uncertainty.

    Attributes
    ----------
    first, second : key or label
        The two candidates or clusters that were compared.
    index : str
        The name of the index.
    values : tuple of float
        Their two values, after any penalty for noise.
    difference : float
        The first value minus the second.
    standard_error : float
        The jackknife's standard error of the difference.
    interval : tuple of float
        The confidence interval of the difference.
    level : float
        The confidence level of that interval.
    pvalue : float
        The two-sided p-value for no difference.
    verdict : str
        The answer in words. If the figures are NaN, it says why.
    """

    first: Any
    second: Any
    index: str
    values: tuple[float, float]
    difference: float
    standard_error: float
    interval: tuple[float, float]
    level: float
    pvalue: float
    verdict: str

    def sections(self) -> list[str | Table]:
        return [self.verdict]


def jackknife(
    names: tuple[Any, Any],
    index: str,
    measure: Callable[[Ints], tuple[float, float]],
    n: int,
    behind: int,
    level: float,
    rng: Seed,
) -> Difference:
    """Measure both on all `n` rows, and again without each random group. `behind` rows back the scarcer value."""
    from scipy.special import stdtr, stdtrit

    _check(index, level)
    size = math.ceil(n / (_GROUPS if n <= _LARGE else _GROUPS_IF_LARGE))
    values, error, skew, reason = (math.nan, math.nan), math.nan, 0.0, ""
    try:
        values = measure(np.arange(n))
        if not np.isfinite(values).all() or behind < 3:
            raise Undefined("a value is infinite, or rests on fewer than three rows")
        error, skew = _error_and_skew(measure, n, size, rng)
    except Undefined as undefined:
        reason = str(undefined)
    # Skew widens a two-sided interval about as much as this loss of degrees of freedom does.
    freedom, difference = max((min(n // size, behind) - 1) / (1 + skew**2), 1), values[0] - values[1]
    margin = float(stdtrit(freedom, (1 + level) / 2)) * error
    pvalue = float(2 * stdtr(freedom, -abs(difference) / error)) if error else float(not difference)
    low, high = INDICES[index].range if index in INDICES else (-math.inf, math.inf)
    interval = (max(difference - margin, low - high), min(difference + margin, high - low))
    first, second = map(as_text, names)
    verdict = (
        f"{index} is {show(values[0])} for {first} and {show(values[1])} for {second}. The difference, "
        f"{show(difference)}, is {'more than' if pvalue <= 1 - level else 'within'} chance ({100 * level:g}% interval "
        f"{show(interval[0])} to {show(interval[1])}, {chance(pvalue)})."
    )
    if reason:
        verdict = f"The difference in {index} between {first} and {second} has no interval: {reason}."
    return Difference(*names, index, values, difference, error, interval, level, pvalue, verdict)


def _error_and_skew(
    measure: Callable[[Ints], tuple[float, float]], n: int, size: int, rng: Seed
) -> tuple[float, float]:
    # The last group wraps round: some indices grow with the rows, and any one row may be the whole difference.
    left_out = np.resize(as_generator(rng).permutation(n), (math.ceil(n / size), size))
    outcomes = attempts(lambda rows: measure(np.delete(np.arange(n), rows)), list(left_out), "Jackknife")
    pairs: Floats = np.array([outcome for outcome in outcomes if not isinstance(outcome, Failure)])
    if len(pairs) < len(left_out) or not np.isfinite(pairs).all():
        raise Undefined("leaving out a few rows makes a value undefined")
    scale = np.abs(pairs).max() or 1  # squares of the values themselves could overflow
    gaps = (pairs[:, 0] - pairs[:, 1]) / scale
    spread = gaps.std(ddof=1)
    skew = np.mean(((gaps - gaps.mean()) / (spread or 1)) ** 3)
    return float(spread * scale * (n - size) / math.sqrt(n * size)), float(skew)


def _check(index: str, level: Any) -> None:
    if not (isinstance(level, float) and 0 < level < 1):
        raise InputError(f"level must be between 0 and 1, such as 0.95; got {level!r}.")
    if index in UNSMOOTH:
        raise InputError(
            f"{index} rests on a few extreme distances, so resampling gives it no valid interval. Use silhouette."
        )
