"""Is there structure in the data at all?"""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np

from clustervet.analyses.subsample import LEVEL
from clustervet.analyses.tendency.columns import affordable_rows, columns_of, has_columns
from clustervet.analyses.tendency.hopkins import Frame, framed, hopkins_pvalue, hopkins_samples
from clustervet.analyses.tendency.search import FEWEST_ROWS, SMALLEST_PVALUE, findings, strongest
from clustervet.analyses.tendency.table import as_table
from clustervet.arrays import Floats, Seed
from clustervet.display import Result, Table, show
from clustervet.errors import InputError
from clustervet.inputs.settings import as_generator
from clustervet.spaces import Metric, as_space

MOST_ROWS = 5000


@dataclass(frozen=True, repr=False, eq=False)
class Tendency(Result):
    """Whether the data hold separated groups, and whether they are uniform.

    Attributes
    ----------
    pvalue : float
        Of the test for separated groups. It errs on the high side, and is never below 0.0001.
    clustered : bool
        Whether `pvalue` is 0.05 or less.
    verdict, found : str
        The answer as a sentence, and where the groups showed (None if they did not).
    hopkins, hopkins_sd, hopkins_samples
        The mean, spread and values of the Hopkins statistic: about 0.5 for uniform data, and near 1 for any
        other, one Gaussian included. NaN if all rows are equal.
    hopkins_pvalue, uniform
        Against uniform data in the same frame; NaN and None if nothing was simulated.
    rows, total_rows : int
        How many rows were sampled, of how many.
    notes : tuple of str
        What limits the answer.
    """

    pvalue: float
    clustered: bool
    verdict: str
    found: str | None
    hopkins: float
    hopkins_sd: float
    hopkins_pvalue: float
    uniform: bool | None
    hopkins_samples: Floats
    rows: int
    total_rows: int
    notes: tuple[str, ...]

    def sections(self) -> list[str | Table]:
        if math.isnan(self.hopkins):
            return [self.verdict, *self.notes]
        hopkins = f"Hopkins statistic {show(self.hopkins)} (standard deviation {show(self.hopkins_sd)})"
        if self.uniform is not None:
            answer = "consistent with uniform data" if self.uniform else "not uniform"
            hopkins += f": {answer} (p = {self.hopkins_pvalue:.2g})"
        return [self.verdict, hopkins + ". It measures uniformity only, not groups.", *self.notes]


def tendency(
    X: Any,
    *,
    metric: Metric = "euclidean",
    rng: Seed = None,
    exponent: float | None = None,
    frame: Frame = "box",
    sample_size: int | None = None,
    repeats: int = 100,
    n_resamples: int = 99,
) -> Tendency:
    """Test for separated groups, and compute the Hopkins statistic (Hopkins and Skellam 1954).

    Groups are dense regions with a sparser one between them. One skewed, heavy-tailed or bent cloud is not
    groups, nor are the steps of whole numbers or categories, a pile at zero, or repeated rows.

    Parameters
    ----------
    X, metric
        As for `evaluate`. At most 5,000 rows are read.
    rng : int or Generator, optional
    exponent : float, optional
        The power of the distances in the Hopkins statistic: the number of columns by default, 1 for its
        plain form.
    frame : "box" or "pca"
        Where its uniform probes fall: the bounding box of the columns, or of the principal components.
    sample_size, repeats : int
        The rows in each Hopkins statistic (a tenth of them by default, up to 100), and how many are computed.
    n_resamples : int
        Uniform tables simulated for its p-value; 0 skips that.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> one = cv.tendency(X, rng=0)
    >>> one.clustered, one.uniform
    (False, False)
    >>> X[:100] += 5
    >>> cv.tendency(X, rng=0).clustered
    True
    """
    space, rng = as_space(X, metric), as_generator(rng)
    rows = np.sort(rng.choice(space.n, min(space.n, affordable_rows(space, MOST_ROWS)), replace=False))
    size = int(np.clip(len(rows) // 10, 1, 100)) if sample_size is None else sample_size
    _check_options(exponent, frame, size, len(rows), repeats, n_resamples)
    values = columns_of(space, rows, rng)
    table, _ = as_table(values, rng)
    best = strongest(findings(table, rng))
    clustered = best.pvalue <= LEVEL

    frame = frame if has_columns(space) else "pca"  # an embedding's axes are its principal components
    points, samples, uniformity = framed(values, frame), np.full(repeats, math.nan), math.nan
    if points.size:
        samples = hopkins_samples(points, exponent or points.shape[1], size, repeats, rng)
        uniformity = hopkins_pvalue(points, frame, n_resamples, rng) if n_resamples else math.nan
    return Tendency(
        pvalue=best.pvalue,
        clustered=clustered,
        verdict=f"{'Evidence' if clustered else 'No evidence'} of separated groups ({p_text(best.pvalue)}).",
        found=best.where if clustered else None,
        hopkins=float(samples.mean()),
        hopkins_sd=float(samples.std()),
        hopkins_pvalue=uniformity,
        uniform=None if math.isnan(uniformity) else uniformity > LEVEL,
        hopkins_samples=samples,
        rows=len(rows),
        total_rows=space.n,
        notes=_notes(space.n, len(rows), len(table), varied=points.size > 0),
    )


def p_text(pvalue: float) -> str:
    return f"p < {SMALLEST_PVALUE:g}" if pvalue <= SMALLEST_PVALUE else f"p = {pvalue:.2g}"


def _notes(total: int, sampled: int, tested: int, varied: bool) -> tuple[str, ...]:
    notes = {
        f"Tested on a random sample of {sampled:,} of the {total:,} rows.": sampled < total,
        f"{sampled - tested:,} repeated rows were counted once in the test for groups.": tested < sampled,
        f"Fewer than {FEWEST_ROWS} rows cannot show groups.": tested < FEWEST_ROWS,
        "The Hopkins statistic is undefined: all rows are equal.": not varied,
    }
    return tuple(note for note, applies in notes.items() if applies)


def _check_options(exponent: Any, frame: Any, size: Any, rows: int, repeats: Any, n_resamples: Any) -> None:
    if exponent is not None and not (isinstance(exponent, Real) and 0 < float(exponent) < math.inf):
        raise InputError(f"exponent must be above 0, or None for the number of columns; got {exponent!r}.")
    if frame not in get_args(Frame):
        raise InputError(f"frame must be 'box' or 'pca'; got {frame!r}.")
    for name, value, least in (
        ("sample_size", size, 1),
        ("repeats", repeats, 1),
        ("n_resamples", n_resamples, 0),
    ):
        if not (isinstance(value, Integral) and int(value) >= least):
            raise InputError(f"{name} must be a whole number of at least {least}; got {value!r}.")
    if size > rows:
        raise InputError(f"sample_size must be at most the {rows:,} rows that are read; got {size!r}.")
