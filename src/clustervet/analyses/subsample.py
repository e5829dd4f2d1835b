"""What the analyses that refit a clusterer many times share: a sample of rows, and an account of failures."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from clustervet.arrays import Ints
from clustervet.errors import InputError
from clustervet.inputs.settings import check_count
from clustervet.runtime.replicates import Failure

T = TypeVar("T")
LEVEL = 0.05


def some_rows(n: int, max_rows: int | None, rng: np.random.Generator) -> Ints:
    """All rows, or `max_rows` of them at random, in order."""
    if max_rows is None or n <= check_count("max_rows", max_rows, 2):
        return np.arange(n)
    return np.sort(rng.choice(n, max_rows, replace=False))


def sample_note(rows: int, total: int) -> list[str]:
    if rows == total:
        return []
    return [
        f"These figures come from {rows:,} of the {total:,} rows, drawn at random; max_rows sets how many."
    ]


def successes(outcomes: Sequence[T | Failure], what: str, notes: list[str]) -> list[T]:
    """The outcomes that did not fail. Failures go in `notes`; if all failed, the fault is in the input."""
    failures = [outcome for outcome in outcomes if isinstance(outcome, Failure)]
    if len(failures) == len(outcomes):
        raise InputError(f"All {len(outcomes):,} {what} failed. The first: {failures[0].reason}")
    if failures:
        notes.append(
            f"{len(failures):,} of {len(outcomes):,} {what} failed and were left out. "
            f"The first: {failures[0].reason}"
        )
    return [outcome for outcome in outcomes if not isinstance(outcome, Failure)]


def simulated_pvalue(observed: float, simulated: Any) -> float:
    """(b + 1) / (B + 1), where b of B simulated values are as high. Rounding does not break a tie."""
    slack = 1e-12 * abs(observed) if np.isfinite(observed) else 0.0
    return float((np.count_nonzero(np.asarray(simulated) >= observed - slack) + 1) / (len(simulated) + 1))
