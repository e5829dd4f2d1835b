"""Is there structure in the data at all?"""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, get_args

import numpy as np

from clustervet.analyses.hopkins import Frame, framed, hopkins_pvalue, hopkins_samples
from clustervet.arrays import Floats, Seed
from clustervet.clusterers import Pool
from clustervet.display import Result, Table, chance, show
from clustervet.errors import InputError
from clustervet.evidence import LEVEL, Judge, is_borderline
from clustervet.geometry import FEWEST_ROWS, Geometry
from clustervet.geometry.columns import has_columns
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.settings import as_generator, check_count
from clustervet.spaces import Metric, as_space


@dataclass(frozen=True, repr=False, eq=False)
class Tendency(Result):
    """Whether the data hold separated groups, and whether they are uniform.

    Attributes
    ----------
    pvalue : float
        The p-value of the test for separated groups. It errs on the high side, and is never below 0.0001.
    clustered : bool
        Whether `pvalue` is 0.05 or less. False is no proof that there is only one group.
    borderline : bool
        Whether `pvalue` is so near 0.05 that other rows from the same source might give the other answer.
    verdict : str
        The answer in words.
    found : str or None
        The clustering in which the groups showed, if they did.
    hopkins, hopkins_sd : float
        The mean and the standard deviation of the Hopkins statistic. It is about 0.5 for uniform data and
        nearer 1 for concentrated data, even a single Gaussian. It is NaN if all rows are equal.
    hopkins_samples : ndarray of shape (repeats,)
        The Hopkins statistic of each repeat.
    hopkins_pvalue : float
        The p-value of the test against uniform data, or NaN if none were simulated.
    uniform : bool or None
        Whether `hopkins_pvalue` is above 0.05, or None if it is NaN.
    rows, total_rows : int
        The number of rows that were sampled for the analysis, and the number in the data.
    notes : tuple of str
        Remarks on what was done to the input, and on what limits the answer.
    """

    pvalue: float
    clustered: bool
    borderline: bool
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
            hopkins += f": {answer} ({chance(self.hopkins_pvalue)})"
        return [self.verdict, hopkins + ". It measures uniformity only, not groups.", *self.notes]


@takes_anndata
def tendency(
    X: Any,
    *,
    metric: Metric = "euclidean",
    rng: Seed = 0,
    exponent: float | None = None,
    frame: Frame = "box",
    sample_size: int | None = None,
    repeats: int = 100,
    n_resamples: int = 99,
) -> Tendency:
    """Test whether the data hold separated groups at all.

    A group is a dense region that is separated from others by a sparser one. A single skewed, heavy-tailed or
    curved cloud does not count as groups, and neither do the steps between whole numbers or categories, a
    pile at zero, or repeated rows. At most 5,000 rows are read.

    The result also has the Hopkins statistic, the classic measure of clustering tendency. That only says
    whether the data are uniform, so it has no part in the test for groups.

    Parameters
    ----------
    X : array-like, frame, sparse matrix or AnnData
        The data, with one row for each observation, as for `evaluate`.
    metric : str, Gower, DTW or callable, default="euclidean"
        How the distance between two rows is measured, as for `evaluate`.
    rng : int, Generator or None, default=0
        The seed for the Hopkins statistic. The test for groups depends on the data alone.
    exponent : float, optional
        The power to which the Hopkins statistic raises distances. The default is the number of columns, and 1
        gives the plain form.
    frame : {"box", "pca"}, default="box"
        Whether the uniform points of the Hopkins statistic fall in the bounding box of the columns, or in
        that of the principal components.
    sample_size : int, optional
        The number of rows in each Hopkins statistic. The default is a tenth of the rows, up to 100.
    repeats : int, default=100
        How many times the Hopkins statistic is computed.
    n_resamples : int, default=99
        The number of uniform tables that are simulated for the p-value of the Hopkins statistic. 0 skips that
        test.

    Returns
    -------
    Tendency
        The answer in `clustered`, with its `pvalue`.

    See Also
    --------
    choose_k : Find the groups.
    separation : Test the clusters that you have.

    References
    ----------
    .. [1] Hopkins and Skellam (1954). A new method for determining the type of distribution of plant
       individuals.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> one = cv.tendency(X)
    >>> one.clustered, one.uniform
    (False, False)
    >>> X[:100] += 5
    >>> cv.tendency(X).clustered
    True
    """
    _check_options(exponent, frame, sample_size, repeats, n_resamples)
    pool = Pool(Judge(Geometry(as_space(X, metric))))
    return tendency_of(pool, as_generator(rng), exponent, frame, sample_size, repeats, n_resamples)


def tendency_of(
    pool: Pool,
    rng: np.random.Generator,
    exponent: float | None = None,
    frame: Frame = "box",
    sample_size: int | None = None,
    repeats: int = 100,
    n_resamples: int = 99,
) -> Tendency:
    geometry, values = pool.geometry, pool.geometry.columns.values
    size = int(np.clip(len(values) // 10, 1, 100)) if sample_size is None else sample_size
    if size > len(values):
        raise InputError(f"sample_size must be at most the {len(values):,} rows that are read; got {size!r}.")
    pvalue, strongest = pool.groups

    # An embedding's axes are its principal components.
    frame = frame if has_columns(geometry.space) else "pca"
    points, samples, uniformity = framed(values, frame), np.full(repeats, math.nan), math.nan
    if points.size:
        samples = hopkins_samples(points, exponent or points.shape[1], size, repeats, rng)
        uniformity = hopkins_pvalue(points, frame, n_resamples, rng) if n_resamples else math.nan
    notes = {
        f"Fewer than {2 * FEWEST_ROWS} distinct rows cannot show groups.": len(geometry.rows)
        < 2 * FEWEST_ROWS,
        "The Hopkins statistic is undefined: all rows are equal.": not points.size,
    }
    return Tendency(
        pvalue=pvalue,
        clustered=pvalue <= LEVEL,
        borderline=is_borderline(pvalue),
        verdict=groups_sentence(pvalue),
        found=f"in the clusters of {strongest.clusterer}" if strongest and pvalue <= LEVEL else None,
        hopkins=float(samples.mean()),
        hopkins_sd=float(samples.std()),
        hopkins_pvalue=uniformity,
        uniform=None if math.isnan(uniformity) else uniformity > LEVEL,
        hopkins_samples=samples,
        rows=len(geometry.drawn),
        total_rows=geometry.space.n,
        notes=(*geometry.notes, *(note for note, applies in notes.items() if applies)),
    )


def groups_sentence(pvalue: float) -> str:
    answer = "Evidence" if pvalue <= LEVEL else "No evidence"
    hedge = ", but this is a borderline case" * is_borderline(pvalue)
    return f"{answer} of separated groups ({chance(pvalue)}){hedge}."


def _check_options(exponent: Any, frame: Any, size: Any, repeats: Any, n_resamples: Any) -> None:
    if exponent is not None and not (isinstance(exponent, Real) and 0 < float(exponent) < math.inf):
        raise InputError(f"exponent must be above 0, or None for the number of columns; got {exponent!r}.")
    if frame not in get_args(Frame):
        raise InputError(f"frame must be 'box' or 'pca'; got {frame!r}.")
    check_count("sample_size", 1 if size is None else size)
    check_count("repeats", repeats)
    check_count("n_resamples", n_resamples, 0)
