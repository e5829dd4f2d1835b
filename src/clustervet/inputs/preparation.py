"""Scaling and missing cells: learnt from one table, and done alike to any other."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.display import counted, listed
from clustervet.errors import InputError
from clustervet.inputs.points import (
    as_floats,
    as_frame,
    as_points,
    check_shape,
    is_amount,
    is_numeric,
    is_sparse,
)

if TYPE_CHECKING:
    import pandas as pd

MISSING_CHOICES = ("drop-rows", "drop-columns", "fill")
SCALES = {
    "standard": "mean 0 and standard deviation 1",
    "range": "the range 0 to 1",
    "robust": "median 0 and interquartile range 1",
    "log": "a logarithmic scale, with mean 0 and standard deviation 1",
    "rank": "the normal scores of its ranks, with mean 0 and standard deviation 1",
}


@dataclass(frozen=True)
class Scaler:
    """One column's scaling: over `unit`, through `curve` if it has one, less `centre`, over `spread`."""

    unit: float
    curve: Callable[[Floats], Floats] | None
    centre: float
    spread: float

    @classmethod
    def of(cls, values: Floats, how: str) -> Scaler:
        """Missing values have no say, and a constant column becomes 0."""
        known = values[~np.isnan(values)]
        if not len(known) or known.min() == known.max():
            return cls(1.0, None, float(known[0]) if len(known) else 0.0, 1.0)
        unit = 2.0 ** (math.frexp(np.abs(known).max())[1] - 1)  # or squares could overflow
        known = known / unit
        if how == "range":
            return cls(unit, None, float(known.min()), float(np.ptp(known)))
        if how == "robust":
            low, median, high = np.percentile(known, [25, 50, 75])
            return cls(unit, None, float(median), float(high - low or known.std()))
        curve = _logarithm(known) if how == "log" else _normal_scores(known) if how == "rank" else None
        known = curve(known) if curve else known
        return cls(unit, curve, float(known.mean()), float(known.std()) or 1.0)

    def __call__(self, values: Floats) -> Floats:
        values = values / self.unit
        return ((self.curve(values) if self.curve else values) - self.centre) / self.spread


def _logarithm(known: Floats) -> Callable[[Floats], Floats]:
    """The inverse hyperbolic sine: straight from zero up to a knee, and a logarithm beyond, on either side.

    With a lower knee, zeros would lie far from small amounts, and a column of both signs would part at zero.
    """
    knee = max(np.median(np.abs(known[known != 0])) / 2, -np.percentile(known, 5))
    return lambda values: np.arcsinh(values / knee)


def _normal_scores(known: Floats) -> Callable[[Floats], Floats]:
    """Ranks as quantiles of a Gaussian. Left uniform, those of correlated columns would crowd into two corners.

    The step between two values is only as long as the rarer one makes it, so that a pile of zeros stays beside the
    smallest amounts. scikit-learn's QuantileTransformer sends it five standard deviations away.
    """
    from scipy.special import ndtri

    levels, counts = np.unique(known, return_counts=True)
    steps = np.diff(ndtri((counts.cumsum() - counts / 2) / len(known)))
    steps *= 2 * np.minimum(counts[:-1], counts[1:]) / (counts[:-1] + counts[1:])
    scores = np.append(0, steps.cumsum())
    return lambda values: np.interp(values, levels, scores)


def median_of(values: Floats) -> float:
    """Of the values that are not missing."""
    return 2 * float(np.nanmedian(values / 2))  # the sum of the two middle ones could overflow


@dataclass(frozen=True, eq=False)
class Preparation:
    """What was learnt from a table. Columns go by position: those kept, and each one's filling and scaler."""

    drops_rows: bool = False
    columns: list[int] | None = None
    fillings: dict[int, Any] = field(default_factory=dict)
    scalers: dict[int, Scaler] = field(default_factory=dict)

    def apply(self, X: Any, argument: str = "X") -> tuple[Any, Ints]:
        """Another table with the same columns, prepared as the first was; and which of its rows are kept."""
        if self.columns is None:
            return X, np.arange(X.shape[0] if hasattr(X, "shape") else len(X))
        frame = _as_table(X, argument)
        rows = _complete_rows(frame, argument) if self.drops_rows else np.arange(len(frame))
        table = frame.iloc[rows, self.columns]
        for place, j in enumerate(self.columns):
            column = _filled(table.iloc[:, place], self.fillings.get(j))
            table.isetitem(place, self.scalers[j](as_floats(column)) if j in self.scalers else column)
        is_array = as_frame(X) is None and all(is_numeric(column) for _, column in table.items())
        return table.to_numpy(np.float64, na_value=np.nan) if is_array else table, rows


class Scaled(NamedTuple):
    """A `table` that was scaled before it came here, and the same cells in their `own_units`."""

    table: Any
    own_units: Any


class Prepared(NamedTuple):
    """A prepared `table`, which `rows` of the given one it holds, how to prepare others, and what was done."""

    table: Any
    rows: Ints
    preparation: Preparation
    notes: list[str]


def prepared(X: Any, scale: str | None = None, missing: str | None = None) -> Prepared:
    """`X` with its missing cells settled, and then its numeric columns scaled.

    A frame stays a frame, and its text, categories, booleans and times keep their values. With neither option,
    `X` is handed back as it is. `prepared(X, None, missing)` gives the same rows and columns in their own units.
    """
    _check_among(scale, tuple(SCALES), "scale")
    _check_among(missing, MISSING_CHOICES, "missing")
    if is_sparse(X) and scale:
        raise InputError('scale would make the sparse X dense. Leave it out, and consider metric="cosine".')
    if is_sparse(X) or not (scale or missing):
        return Prepared(*Preparation().apply(X), Preparation(), [])
    frame = _as_table(X, "X")
    rows = _complete_rows(frame, "X") if missing == "drop-rows" else np.arange(len(frame))
    gaps = frame.isna().sum().to_numpy()
    columns = np.flatnonzero((gaps == 0) | (missing != "drop-columns")).tolist()
    if not columns:
        raise InputError('missing="drop-columns" leaves no column of X. Use missing="fill".')
    fillings = {j: _filling(frame.iloc[:, j]) for j in columns if missing == "fill"}
    scalers = {
        j: Scaler.of(as_floats(_filled(frame.iloc[rows, j], fillings.get(j))), scale)
        for j in columns
        if scale and is_amount(frame.iloc[:, j])
    }
    preparation = Preparation(missing == "drop-rows", columns, fillings, scalers)
    settled = {
        "drop-rows": f"Dropped {counted(len(frame) - len(rows), 'row')} with missing cells.",
        "drop-columns": f"Left out for their missing cells: {listed(frame.columns[gaps > 0])}.",
        "fill": filling_note(gaps.sum()),
    }
    notes = [settled[missing]] if missing and gaps.any() else []
    return Prepared(*preparation.apply(X), preparation, notes + ([scaling_note(scale)] if scale else []))


def filling_note(cells: int) -> str:
    return f"Filled {counted(cells, 'missing cell')} with the column's median, or its commonest category."


def scaling_note(scale: str) -> str:
    return f"Scaled each numeric feature to {SCALES[scale]}."


def _check_among(value: Any, choices: tuple[str, ...], argument: str) -> None:
    if value is not None and not (isinstance(value, str) and value in choices):
        raise InputError(f"{argument} must be {', '.join(map(repr, choices))} or None; got {value!r}.")


def _as_table(X: Any, argument: str) -> "pd.DataFrame":
    import pandas as pd

    frame = as_frame(X)
    if frame is None:
        try:
            frame = pd.DataFrame(X).infer_objects()
        except TypeError, ValueError:
            frame = pd.DataFrame(as_points(X).data)  # raises, naming the cause
    check_shape(frame.shape)
    for name, column in frame.items():
        if is_amount(column) and (infinite := np.isinf(as_floats(column))).any():
            raise InputError(
                f"{argument} is infinite at row {infinite.argmax()}, column {name!r}. Correct or empty the cell."
            )
    return frame


def _complete_rows(frame: "pd.DataFrame", argument: str) -> Ints:
    rows = np.flatnonzero(frame.notna().all(axis=1))
    if not len(rows):
        raise InputError(
            f'missing="drop-rows" leaves no row of {argument}. Use missing="fill", or drop the emptiest columns.'
        )
    return rows


def _filling(column: "pd.Series") -> Any:
    """The median of numbers, and the commonest of anything else."""
    if column.isna().all():
        raise InputError(f"X column {column.name!r} is empty, so nothing can fill it. Leave the column out.")
    if is_amount(column):
        return median_of(as_floats(column))
    counts = column.value_counts()
    return min(counts.index[counts == counts.max()], key=str)  # the same in any order of the rows


def _filled(column: "pd.Series", filling: Any) -> "pd.Series":
    import pandas as pd

    if filling is None or not column.hasnans:
        return column
    if is_amount(column) and isinstance(filling, float):  # the median of whole numbers need not be one
        column = pd.Series(as_floats(column), column.index)
    elif column.dtype == "category" and filling not in column.cat.categories:
        column = column.cat.add_categories([filling])
    return column.where(column.notna(), filling)
