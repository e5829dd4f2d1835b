"""One column's distribution with its valleys filled in."""

from typing import NamedTuple

import numpy as np

from clustervet.arrays import Floats

_MODES_TRIED = 17


class Margin(NamedTuple):
    """Sorted values that stand for a distribution. A discrete one takes no values between them."""

    values: Floats
    discrete: bool

    @classmethod
    def of(cls, column: Floats, nominal: bool = False) -> Margin:
        """Codes, ratings and small counts keep their frequencies: the gaps between them are no valleys."""
        values = np.sort(column)
        if nominal or np.count_nonzero(np.diff(values)) < np.sqrt(len(values)):
            return cls(values, True)
        return cls(_one_mode(values), False)

    def at(self, shares: Floats) -> Floats:
        """The quantiles."""
        n = len(self.values)
        if self.discrete:
            return self.values[np.minimum((shares * n).astype(np.intp), n - 1)]
        at = shares * (n - 1)
        below = np.minimum(at.astype(np.intp), n - 2)
        return np.asarray(self.values[below] + (at - below) * np.diff(self.values)[below])


def _one_mode(values: Floats) -> Floats:
    """The nearest sorted values whose spacings shrink and then grow (Grenander's estimate).

    Unlike a kernel estimate it needs no bandwidth, and keeps skew, spikes and heavy tails as they are.
    """
    from scipy.optimize import isotonic_regression

    spacings = np.diff(values)

    def peaked_at(mode: int) -> Floats:
        rising = isotonic_regression(spacings[:mode], increasing=False).x if mode else []
        falling = isotonic_regression(spacings[mode:]).x if mode < len(spacings) else []
        return np.concatenate((values[:1], rising, falling)).cumsum()

    fits = map(peaked_at, np.linspace(0, len(spacings), _MODES_TRIED).astype(int).tolist())
    return min(fits, key=lambda fit: float(np.abs(fit - values).sum()))
