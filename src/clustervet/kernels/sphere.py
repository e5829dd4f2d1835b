"""From chords of the unit sphere to arcs."""

import math

import numpy as np

from clustervet.arrays import Floats
from clustervet.kernels.jit import kernel

# Taylor's series of arcsin(x) / x in x ** 2, last term first. Up to x = 1/2, more terms would change no digit.
_SERIES = np.array([math.comb(2 * n, n) / (4**n * (2 * n + 1)) for n in reversed(range(23))])


@kernel
def to_arcs(squares: Floats) -> None:
    """Replace each squared chord by its angle, 2 arcsin(chord / 2). Unlike the library's arcsin, this vectorises."""
    for i in range(len(squares)):
        square = min(squares[i] / 4, 1.0)
        far = square > 0.25  # there, arcsin(x) = pi / 2 - 2 arcsin(sqrt((1 - x) / 2))
        square = (1 - math.sqrt(square)) / 2 if far else square
        series = 0.0
        for n in range(len(_SERIES)):
            series = series * square + _SERIES[n]
        arcsin = math.sqrt(square) * series
        squares[i] = math.pi - 4 * arcsin if far else 2 * arcsin
