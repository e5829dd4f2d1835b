"""The gap statistic (Tibshirani, Walther and Hastie, 2001)."""

import math
from typing import Any

import numpy as np

from clustervet.analyses.nulls import as_null
from clustervet.arrays import Floats
from clustervet.clusterers.sweep import Fitted, Sweep
from clustervet.geometry import some_rows
from clustervet.inputs.partition import as_partition
from clustervet.runtime.replicates import Failure, replicates
from clustervet.spaces import Space
from clustervet.summaries.scatter import scatter

REFERENCES = 10
GAP_ROWS = 1000


def gap_statistic(
    space: Space, sweep: Sweep, references: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """At each k: how far the log SSE is below that of uniform data in the principal box, and the standard error."""
    space = space.subset(some_rows(space.n, GAP_ROWS, rng))
    draw = as_null("pca", space)
    drawn = replicates(lambda rng: _log_sse(draw(rng), sweep, rng), references, rng, "Gap statistic")
    null = np.array(
        [logs for logs in drawn if not isinstance(logs, Failure)] or [np.full(len(sweep.values), math.nan)]
    )
    with np.errstate(invalid="ignore"):  # an SSE of 0 on both sides
        return null.mean(axis=0) - _log_sse(space, sweep, rng), null.std(axis=0) * math.sqrt(
            1 + 1 / len(null)
        )


def gap_choices(ks: list[Any], gap: Floats, errors: Floats) -> dict[str, Any]:
    """The published rule, the first k within an error of the next; and the first within an error of the maximum.

    The published rule stops at any plateau, so it answers 1 for clear blobs on a grid.
    """
    if np.isnan(gap + errors).all():
        return {}
    settled, top = gap[:-1] >= gap[1:] - errors[1:], np.nanargmax(gap + 0 * errors)
    return {
        "gap": ks[np.append(settled, True).argmax()],
        "gap_max": ks[(gap >= gap[top] - errors[top]).argmax()],
    }


def _log_sse(space: Space, sweep: Sweep, rng: np.random.Generator) -> Floats:
    sums = [
        scatter(space, as_partition(fit.labels, noise_label=None)).sse.sum()
        if isinstance(fit, Fitted)
        else math.nan
        for fit in sweep.fits(space, int(rng.integers(2**63)))
    ]
    with np.errstate(divide="ignore"):
        return np.log(np.array(sums))
