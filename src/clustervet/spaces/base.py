"""What every space offers."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels.distances import EUCLIDEAN, GIVEN, SQUARED, Operands, distances


def unit_of(magnitude: float) -> float:
    """What data whose largest cell has this size are divided by."""
    return 1.0 if 1e-30 < magnitude < 1e30 or not magnitude else 2.0 ** (math.frexp(magnitude)[1] - 1)


def cost_of(differences: float) -> float:
    """The `pair_cost` of a compiled distance. Its root and its sums take as long as 48 differences."""
    return max(1, (48 + differences) / 64)


@dataclass(frozen=True, eq=False)
class Space:
    """Checked rows under one metric.

    Data whose squares would overflow or vanish are divided by `unit`, a power of two, as they are read.
    It is 1 for all other data. Under a metric for mixed tables, `nominal` marks the columns of categories, and
    `weights` says what each column counts; otherwise both are empty.
    """

    data: Any
    metric: str
    columns: list[Any] | None = None
    unit: float = 1.0
    nominal: list[bool] = field(default_factory=list, kw_only=True)
    weights: Floats = field(default_factory=lambda: np.empty(0), kw_only=True)

    @property
    def n(self) -> int:
        return int(self.data.shape[0])

    @property
    def distance_unit(self) -> float:
        """What this space's distances are multiplied by to give the user's."""
        return self.unit * self.unit if self.metric == "sqeuclidean" else self.unit

    @property
    def has_distances(self) -> bool:
        """All spaces have them but graphs."""
        return True

    @property
    def has_features(self) -> bool:
        """Whether each column of `data` measures the same thing in every row, as times that may be warped do not."""
        return True

    @property
    def has_means(self) -> bool:
        """Whether the means of the columns describe a cluster."""
        return self.has_features

    @property
    def kind(self) -> int:
        """How distances follow from `features`, as the kernels name it. `GIVEN` if they do not."""
        return GIVEN

    @property
    def has_coordinates(self) -> bool:
        """Whether `features` can be read."""
        return self.kind != GIVEN

    @property
    def has_centres(self) -> bool:
        """Whether the mean of `features` is a cluster's centre. Under the angular metrics, it is that of directions."""
        return self.kind in (EUCLIDEAN, SQUARED)

    @property
    def is_sparse(self) -> bool:
        """Whether `features` are sparse."""
        return False

    @property
    def is_mixed(self) -> bool:
        """Whether each column is compared by its type, and `data` holds codes for categories."""
        return bool(self.nominal)

    @property
    def is_precomputed(self) -> bool:
        """Whether the distances are stored, and nothing else is known of the rows."""
        return False

    @property
    def width(self) -> int:
        """The numbers stored for a row, on average."""
        return int(self.data.shape[1])

    @property
    def pair_cost(self) -> float:
        """About how long a distance takes, against one between rows of a few columns."""
        return cost_of(self.width)

    @property
    def block_side(self) -> int:
        """The most rows on either side of a block, so that it takes little memory and about 100 ms at most."""
        return min(max(math.isqrt(2**30 // self.data.shape[1]), 64), 2048)

    @property
    def reads_along_rows(self) -> bool:
        """Whether distances are stored, so that reading each twice in order beats reading it once at random."""
        return False

    def features(self, rows: Ints | slice, dtype: Any = np.float64) -> Any:
        """The coordinates of `rows`, in which the metric is (squared) Euclidean or Manhattan. Read only."""
        raise NotImplementedError

    def in_place(self, rows: Ints) -> tuple[Floats, Ints]:
        """Dense `features` for the kernels, and where `rows` are in them: the data themselves, if they will do."""
        raise NotImplementedError

    def operands(self, rows: Ints, cols: Ints) -> Operands:
        """The block between `rows` and `cols`, as the kernels take it."""
        raise NotImplementedError

    @property
    def uses_products(self) -> bool:
        """Whether `operands_to_sum` calls BLAS."""
        return False

    def operands_to_sum(self, rows: Ints, cols: Ints) -> Operands:
        """`operands`, where the last digits may depend on the block, so that equal distances need not tie."""
        return self.operands(rows, cols)

    def block(self, rows: Ints, cols: Ints) -> Floats:
        """The distances from each of `rows` to each of `cols`. Read only."""
        return distances(self.operands(rows, cols))

    def divided(self, unit: float) -> Self:
        """The space of the data over `unit`."""
        return self if unit == 1 else replace(self, data=self.data / unit, unit=self.unit / unit)

    def subset(self, rows: Ints) -> Self:
        """The space of some rows, in the order given, with the same distances between them."""
        return replace(self, data=self.data[rows])

    def in_row_order(self, labels: Any, argument: str = "labels") -> Any:
        """Labels with one entry for each row. Those of a graph may come by the names of its nodes."""
        return labels

    def as_given(self) -> Any:
        """A copy of `data` in the form in which it came, for other people's code."""
        if self.columns is None:
            return self.data.copy()
        import pandas as pd

        return pd.DataFrame(self.data, columns=self.columns, copy=True)
