"""What the analyses that refit a clusterer many times share: a sample of rows, and an account of failures."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clustervet.analyses.evaluate import agreement
from clustervet.arrays import Ints
from clustervet.clusterers import Clusterer
from clustervet.display import spelled
from clustervet.errors import InputError
from clustervet.geometry import some_rows
from clustervet.runtime.replicates import Failure
from clustervet.spaces import Space

_ALIKE = 0.9  # adjusted Rand
_MOST_REFITTED = 50_000


def rows_to_refit(
    space: Space, method: Clusterer, max_rows: int | None, rng: np.random.Generator, codes: Ints | None = None
) -> Ints:
    """A sample of `max_rows` rows; or more, if the clusterer's settings need them to find what it finds on all.

    A radius that holds ten neighbours in the whole table holds one in a tenth of it. `codes` are its labels for
    all rows, if they are at hand.
    """
    rows = some_rows(
        space.n, max_rows if space.has_distances else None, rng
    )  # a sample would tear a graph apart
    if len(rows) == space.n or not method.counts_rows:
        return rows
    codes = method.labels(space, rng) if codes is None else codes
    while len(rows) < space.n:
        again = method.labels(space.subset(rows), rng)
        if agreement(codes[rows], again, indices="adjusted_rand")["adjusted_rand"] >= _ALIKE:
            break
        if len(rows) >= _MOST_REFITTED:
            raise InputError(
                f"{method} finds other clusters in {len(rows):,} of the rows than in all of them. Give "
                f"{spelled('max_rows', space.n)} to refit it on all rows, or settings that suit a sample."
            )
        rows = some_rows(space.n, 2 * len(rows), rng)
    return rows


def sample_note(rows: int, total: int, analysis: str) -> list[str]:
    """It names the `analysis`, since a report quotes the note and has no such argument."""
    if rows == total:
        return []
    return [
        f"These figures come from {rows:,} of the {total:,} rows, drawn at random; "
        f"in {analysis}, {spelled('max_rows')} sets how many."
    ]


def successes[T](outcomes: Sequence[T | Failure], what: str, notes: list[str]) -> list[T]:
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
